"""Regular expressions that a project supplies.

With `re`, a pattern such as `(a*)*b` can take for ever. RE2 takes time in proportion to the text,
and for that does without look-around and back-references, as POSIX's extended expressions do.
"""

import re
from collections.abc import Sequence
from typing import Any

from hdrlint.base import limits

# Repetition lets a short pattern compile to a long program. These keep it in proportion.
_BASE_MEMORY = 1 << 20
_MEMORY_PER_CHARACTER = 256

_ESCAPE = r"\\(?:(\d+)|(.))"
_POSIX_TOKEN = r"\\.|\[\^?\]?(?:\[:\w{1,9}:\]|[^]])*\]?|\{\d[\d,]*\}|."
_OPERATORS = frozenset("()|*+?^")
# An empty alternative, or a repetition of nothing or of another repetition.
_MALFORMED = r"^$|(?:^|[(|^*+?])[*+?]|(?:^|[(|])\||\|(?:\)|$)"
_NOTHING = r"[^\s\S]"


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

        self._set = (re2.Set.FullMatchSet if whole else re2.Set.SearchSet)(_options(size))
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


def substitute(pattern: str, text: str, template: str) -> str:
    """Return a template with each `\\1` filled from a valid pattern's match of a whole text."""
    import re2

    match = re2.fullmatch(_encoded(pattern), _encoded(text), _options(len(pattern)))
    groups = [match[0], *match.groups(b"")] if match else []
    values = {str(number): group.decode(errors="replace") for number, group in enumerate(groups)}
    return re.sub(_ESCAPE, lambda escape: escape[2] or values.get(escape[1], ""), template)


def as_llvm_reads(pattern: str) -> str:
    """Rewrite a strict POSIX expression for RE2. One that LLVM cannot compile matches nothing.

    To LLVM `\\d` is the letter d, a backslash in brackets is itself, and `(?!x)` is an error.
    """
    import re2

    tokens = re.findall(_POSIX_TOKEN, pattern, re.DOTALL)
    shape = "".join(token if token in _OPERATORS else _class_of(token) for token in tokens)
    if re.search(_MALFORMED, shape):
        return _NOTHING
    rewritten = "".join(map(_for_re2, tokens))
    try:
        re2.compile(_encoded(rewritten), _options(len(rewritten)))
    except re2.error:
        return _NOTHING
    return rewritten


def _class_of(token: str) -> str:
    return "*" if token[0] == "{" and token != "{" else "a"


def _for_re2(token: str) -> str:
    if token[0] == "[":
        return token.replace("\\", "\\\\")
    return token[1] if token[0] == "\\" and token[1:].isalpha() else token


def _options(size: int) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # byte by byte, as LLVM's tools match
    options.log_errors = False
    options.max_mem = _BASE_MEMORY + _MEMORY_PER_CHARACTER * size
    return options


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # a file's name need not be Unicode
