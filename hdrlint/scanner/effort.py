"""A bound on the work of one scan, so that no arrangement of tokens makes it quadratic."""

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError


class Effort:
    def __init__(self, file_size: int) -> None:
        self._most_passed = limits.LOOK_AHEAD_TOKENS + limits.LOOK_AHEAD_PER_BYTE * file_size
        self._passed = 0
        self._produced = 0

    def look_ahead(self, tokens: int) -> None:
        """Count the tokens that a search for a closing bracket has passed."""
        self._passed += tokens
        if self._passed > self._most_passed:
            raise UnreadableError(
                "brackets are so deep or so often unclosed that matching them goes past the "
                f"limit of {self._most_passed:,} steps"
            )

    def expand(self, tokens: int) -> None:
        """Count the tokens that an expansion has made, those that it then dropped too."""
        self._produced += tokens
        if self._produced > limits.MACRO_TOKENS_IN_FILE:
            raise UnreadableError(
                f"macros expand past the limit of {limits.MACRO_TOKENS_IN_FILE:,} tokens in a file"
            )
