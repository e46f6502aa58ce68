"""When a declaration could take the place of an include."""
