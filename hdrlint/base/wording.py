"""Phrases that messages of several layers share."""

from collections.abc import Sequence

_MOST_NAMES = 3


def some_of(names: Sequence[str]) -> str:
    """Return `a, b, c and 12 more`."""
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
