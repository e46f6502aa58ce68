"""Measures hdrlint's speed, accuracy and fixes on real projects: `python -m benchmarks --help`."""
