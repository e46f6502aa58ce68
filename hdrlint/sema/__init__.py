"""Name resolution: from the uses in a file to the headers that provide them."""
