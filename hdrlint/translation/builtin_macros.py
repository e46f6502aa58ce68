"""Macros and operators that no `#define` could spell: `__LINE__`, `defined`, `__has_include`."""

import os
import time
from collections.abc import Sequence
from typing import Protocol

from hdrlint.base.errors import UserError
from hdrlint.preprocessor.directives import split_header_name
from hdrlint.preprocessor.lexer import SPACE, is_name
from hdrlint.preprocessor.macros import Expander, MacroLookup, Placed
from hdrlint.preprocessor.records import Macro
from hdrlint.project.source import from_path

VALUES = (
    "__LINE__", "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__INCLUDE_LEVEL__", "__COUNTER__",
    "__DATE__", "__TIME__", "__TIMESTAMP__",
)  # fmt: skip
SEARCHES = ("__has_include", "__has_include_next")

_DEFINED = Macro("defined", None, None)


class ExpansionError(Exception):
    """The code misuses a macro or an operator."""


class UnclosedError(ExpansionError):
    """The tokens end among a macro's arguments. The code after a directive may go on with them."""


class Unit(Protocol):
    """What the built-in macros ask of the translation unit."""

    def value_of(self, name: str, line: int) -> str: ...

    def has_include(self, name: str, delimiter: str, is_next: bool) -> bool: ...

    def answer(self, operator: str, operand: str) -> str: ...


def builtin(name: str) -> Macro:
    """Return a built-in macro's entry in a table of macros. It is the only kind with no body."""
    return Macro(name, None, None)


def quoted(path: str) -> str:
    escaped = from_path(path).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def date_or_time(name: str) -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        now = time.asctime(time.gmtime(int(epoch)) if epoch else time.localtime())
    except (ValueError, OverflowError, OSError) as error:
        raise UserError("SOURCE_DATE_EPOCH is not a number of seconds") from error
    return f'"{now[4:10]} {now[20:]}"' if name == "__DATE__" else f'"{now[11:19]}"'


class StrictExpander(Expander):
    """Expands as a compiler does: with the built-in macros, and with errors."""

    def __init__(self, unit: Unit, lookup: MacroLookup, in_condition: bool = False) -> None:
        def with_defined(name: str) -> Macro | None:
            return _DEFINED if name == "defined" else lookup(name)

        super().__init__(with_defined if in_condition else lookup, spaced=True)
        self._unit = unit

    def _invoke(self, name: str, macro: Macro, stack: list[str]) -> Sequence[str] | None:
        if macro.body is not None:
            return super()._invoke(name, macro, stack)
        if macro is _DEFINED:
            return [str(int(self._is_defined(stack)))]
        if name in VALUES:
            return [self._unit.value_of(name, name.line if type(name) is Placed else self.line)]
        if (arguments := self._take_arguments(stack, 1)) is None:
            return None
        if name in SEARCHES:
            return [str(int(self._has_include(name, arguments[0])))]
        return [self._unit.answer(name, "".join(self._expand(arguments[0])).replace(SPACE, ""))]

    def _is_defined(self, stack: list[str]) -> bool:
        name = self._take_token(stack)
        if name == "(":
            name = self._take_token(stack)
            if self._take_token(stack) != ")":
                raise ExpansionError("missing `)` after `defined`")
        if not is_name(name):
            raise ExpansionError("`defined` needs a name")
        return name != "defined" and self._lookup(name) is not None

    def _has_include(self, operator: str, operand: list[str]) -> bool:
        name, delimiter = split_header_name("".join(operand))
        if not delimiter:
            name, delimiter = split_header_name("".join(self._expand(operand)).strip())
        if not delimiter:
            raise ExpansionError(f"`{operator}` needs the name of a header")
        return self._unit.has_include(name, delimiter, operator.endswith("next"))

    def _miscounted(self, macro: Macro, arguments: list[list[str]]) -> None:
        parameters = macro.parameters or ()
        required = sum(not name.endswith("...") for name in parameters)
        if len(arguments) != required and (parameters or arguments != [[]]):
            raise ExpansionError(
                f"`{macro.name}` is given {len(arguments)} arguments, but takes {required}"
            )

    def _unclosed(self) -> None:
        raise UnclosedError("a macro's arguments lack their `)`")
