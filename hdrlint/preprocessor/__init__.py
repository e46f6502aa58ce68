"""The first pass: tokens, directives, conditions and macros, from one file alone."""
