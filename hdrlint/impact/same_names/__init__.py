"""The same names: each resolves to the declarations that it resolved to."""
