"""Reads the errors and warnings that GCC, Clang and MSVC print."""

import re
from collections.abc import Mapping

Warnings = Mapping[str, str]  # each message without its place, and a whole line that gave it

# A quoted line of source is indented, or has no colon before the word.
_MESSAGE = r"^(?:\S.*?: ?)?(?:fatal |Command line )?{}(?: [A-Z]+\d+ ?)?: (.*?)\r?$"
_ERROR = re.compile(_MESSAGE.format("error"), re.MULTILINE)
_WARNING = re.compile(_MESSAGE.format("warning"), re.MULTILINE)


def first_error(messages: str) -> str:
    found = _ERROR.search(messages)
    return found[0].strip() if found else ""


def warnings_in(messages: str) -> dict[str, str]:
    return {found[1]: found[0].strip() for found in _WARNING.finditer(messages)}


def first_new_warning(before: Warnings, after: Warnings) -> str:
    return next((line for message, line in after.items() if message not in before), "")
