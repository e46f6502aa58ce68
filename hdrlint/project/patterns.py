"""Lists of file patterns, all in the syntax of `.gitignore`."""

import re
import warnings
from collections.abc import Iterable

from hdrlint.base.errors import UserError
from hdrlint.project.source import from_path


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        self._spec = None
        if patterns := [line for line in lines if line.strip() and not line.startswith("#")]:
            import re2
            from pathspec import GitIgnoreSpec

            try:
                with warnings.catch_warnings():  # of `re`, about `[[:digit:]]`; RE2 does the work
                    warnings.simplefilter("ignore", FutureWarning)
                    self._spec = GitIgnoreSpec.from_lines(map(from_path, patterns), backend="re2")
            except (ValueError, re.error, re2.error) as error:
                raise UserError(str(error)) from error

    def __bool__(self) -> bool:
        return self._spec is not None

    def __contains__(self, relative_path: str) -> bool:
        return bool(self.match(relative_path))

    def match(self, relative_path: str) -> bool | None:
        """Return True for a match, False for a `!` match, and None if no pattern applies."""
        # Byte by byte, as git matches: a name need not be Unicode, and RE2 takes nothing else.
        return self._spec.check_file(from_path(relative_path)).include if self._spec else None
