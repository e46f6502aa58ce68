"""Questions about the include graph: why a header is here, what it costs, how it all hangs."""
