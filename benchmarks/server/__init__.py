"""Measures `hdrlint server` over the wire."""
