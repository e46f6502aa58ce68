"""Translation phases 1 to 4, for every `#if` branch at once, and the include graph."""
