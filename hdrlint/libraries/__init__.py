"""What third-party libraries declare, from tables, so that none of them need be installed."""
