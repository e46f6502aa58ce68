"""`--verify`: a compiler judges the fixes."""
