"""What files need of the libraries that are known from tables."""
