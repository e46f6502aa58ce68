"""What a run leaves in the cache about the project as a whole: its graph, and its answers."""
