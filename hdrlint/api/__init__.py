"""All that a rule imports, besides its own check."""
