"""The lookups behind single rules."""
