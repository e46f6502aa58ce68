"""The errors that users are meant to see, as one line and without a traceback."""

from collections.abc import Iterable


class UserError(Exception):
    """Bad usage, configuration or environment: the run ends with exit code 2."""


class ChangedError(UserError):
    """A file was written between two readings."""

    def __str__(self) -> str:
        return f"{self.args[0]} changed while hdrlint was running; run it again"


class UnreadableError(Exception):
    """One file cannot be analysed. It becomes opaque, and the run goes on."""


class InternalError(Exception):
    """A fault in hdrlint, with the name of the file that brought it out."""


def did_you_mean(wrong: str, valid: Iterable[str], count: int = 1) -> str:
    """Return the end of a message that offers the valid names nearest to a wrong one."""
    from difflib import get_close_matches

    nearest = get_close_matches(wrong, list(valid), n=count, cutoff=0)
    return f"; did you mean {' or '.join(f'`{name}`' for name in nearest)}?" if nearest else ""
