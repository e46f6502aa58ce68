"""Generates the tables of `hdrlint.stdlib`. See docs/standard-library.md."""
