"""Regular expressions that a project supplies.

With `re`, a pattern such as `(a*)*b` can take for ever. RE2 takes time in proportion to the text,
and for that does without look-around and back-references, as POSIX's extended expressions do.
"""

from collections.abc import Sequence

from hdrlint.base import limits

# Repetition lets a short pattern compile to a long program. These keep it in proportion.
_BASE_MEMORY = 1 << 20
_MEMORY_PER_CHARACTER = 256


class RegexError(ValueError):
    """A list of patterns cannot be used."""


class Regexes:
    """A list of patterns, all tried in one pass over a text."""

    def __init__(self, patterns: Sequence[str], *, whole: bool) -> None:
        """With `whole`, a pattern must match all of a text, and otherwise any part."""
        self._set = None
        if not patterns:
            return
        if (size := sum(map(len, patterns))) > limits.REGEX_CHARACTERS:
            raise RegexError(
                f"regular expressions past the limit of {limits.REGEX_CHARACTERS:,} characters"
            )
        import re2

        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1  # byte by byte, as LLVM's tools match
        options.log_errors = False
        options.max_mem = _BASE_MEMORY + _MEMORY_PER_CHARACTER * size
        self._set = (re2.Set.FullMatchSet if whole else re2.Set.SearchSet)(options)
        for pattern in patterns:
            try:
                self._set.Add(_encoded(pattern))
            except re2.error:
                raise RegexError(f"`{pattern}` is no POSIX extended regular expression") from None
        try:
            self._set.Compile()
        except re2.error:
            raise RegexError("regular expressions that repeat too much") from None

    def matching(self, text: str) -> list[int]:
        """Return the indexes of the patterns that match, in order."""
        return sorted(self._set.Match(_encoded(text)) or ()) if self._set else []


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # a file's name need not be Unicode
