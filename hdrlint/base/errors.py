"""The errors that users are meant to see, as one line and without a traceback."""

from collections.abc import Iterable

from hdrlint import __version__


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


def internal_error_text(error: Exception) -> str:
    what = error if isinstance(error, InternalError) else f"{type(error).__name__}: {error}"
    return (
        f"internal error in hdrlint {__version__}: {what}. Please report it to the project's "
        "issue tracker, with the output of a run with HDRLINT_TRACEBACK=1"
    )


def did_you_mean(wrong: str, valid: Iterable[str], count: int = 1) -> str:
    """Return the end of a message that offers the valid names nearest to a wrong one."""
    from difflib import get_close_matches

    nearest = get_close_matches(wrong, list(valid), n=count, cutoff=0)
    return f"; did you mean {' or '.join(f'`{name}`' for name in nearest)}?" if nearest else ""
