"""One file per rule. The engine finds them here, and names none."""
