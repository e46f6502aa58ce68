"""Telling new findings from old: baselines and `--since`."""
