"""The one build whose definitions give code its shape, where a macro has several."""

from collections.abc import Sequence
from functools import lru_cache

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.expressions import ExpressionError, evaluate
from hdrlint.preprocessor.lexer import is_name, tokenize
from hdrlint.preprocessor.macros import Expander, MacroLookup, bounded

_PREDEFINED = {"__GNUC__": "12", "__STDC__": "1", "__STDC_VERSION__": "201112"}
_PREDEFINED_IN_CXX = _PREDEFINED | {"__cplusplus": "201703"}


def holds_by_default(test: str, cxx: bool, lookup: MacroLookup) -> bool:
    """Evaluate a test. The project's macros have their values, but do not count as `defined`:
    most such tests guard the very definition."""
    tokens, value = _prepared(test, cxx)
    if value is not None:
        return value
    try:
        expansion = Expander(bounded(lookup, limits.DEFAULT_BUILD_LOOKUPS)).expand(tokens)
        return _is_true(_with_predefined(expansion, cxx))
    except UnreadableError:
        return False


@lru_cache(maxsize=1 << 14)
def _prepared(test: str, cxx: bool) -> tuple[list[str], bool | None]:
    """Return the tokens of a test, and its value if no macro of the project can change that."""
    tokens = _with_predefined(tokenize(test), cxx)
    return tokens, None if any(map(is_name, tokens)) else _is_true(tokens)


def _with_predefined(tokens: Sequence[str], cxx: bool) -> list[str]:
    values = _PREDEFINED_IN_CXX if cxx else _PREDEFINED
    result = []
    rest = list(reversed(tokens))
    while rest:
        token = rest.pop()
        if token == "defined":
            token = str(int(not values.keys().isdisjoint(_pop_operand(rest))))
        result.append(values.get(token, token))
    return result


def _is_true(tokens: Sequence[str]) -> bool:
    """Evaluate tokens, in which a call such as `__has_feature(x)` counts as 0."""
    result = []
    rest = list(reversed(tokens))
    while rest:
        result.append(rest.pop())
        if is_name(result[-1]) and rest[-1:] == ["("]:
            _pop_operand(rest)
    try:
        return bool(evaluate(result))
    except ExpressionError:
        return False


def _pop_operand(rest: list[str]) -> list[str]:
    operand = [rest.pop()] if rest else []
    while operand[:1] == ["("] and rest and operand[-1] != ")":
        operand.append(rest.pop())
    return operand
