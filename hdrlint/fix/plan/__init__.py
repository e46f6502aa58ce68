"""Which edits to make, and whether each is safe."""
