"""From a plan to the bytes of files."""
