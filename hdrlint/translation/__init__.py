"""A preprocessor for one configuration, as GCC is. Only the commands that explain use it."""
