"""The arithmetic of `#if`: 64-bit integers that are signed unless one operand is not."""

import codecs
import operator
import re
from collections.abc import Callable, Sequence

from hdrlint.preprocessor.lexer import is_name

_BITS = 64
_MASK = (1 << _BITS) - 1
_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|\d+)([uUlLzZ]*|[uU]?[iI]64)")
_CHARACTER = re.compile(r"(u8|[uUL]|)'(.+)'")

ALTERNATIVE_TOKENS = {
    "and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^",
    "compl": "~",
}  # fmt: skip
_LEVELS = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: level for level, row in enumerate(_LEVELS, 1) for symbol in row.split()}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le,
    ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_, "^": operator.xor, "&": operator.and_, "+": operator.add,
    "-": operator.sub, "*": operator.mul,
}  # fmt: skip

_Value = tuple[int, bool]  # the number, and whether it is unsigned


class ExpressionError(ValueError):
    pass


def evaluate(tokens: Sequence[str]) -> int:
    """Evaluate an expression whose macros and `defined` have been replaced. Names count as 0."""
    parser = _Parser(tokens)
    try:
        number, _ = parser.expression(1, live=True)
    except RecursionError as error:
        raise ExpressionError("the expression is nested too deeply") from error
    parser.expect("")
    return number


class _Parser:
    """Precedence climbing. `live` is false in an operand that `&&`, `||` or `?:` skips."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self._rest = ["", *(ALTERNATIVE_TOKENS.get(token, token) for token in reversed(tokens))]

    def expect(self, token: str) -> None:
        if (found := self._rest.pop()) != token:
            raise ExpressionError(f"unexpected `{found}`" if found else f"missing `{token}`")

    def expression(self, lowest: int, live: bool) -> _Value:
        left = self._operand(live)
        while (level := _PRECEDENCE.get(self._rest[-1], 0)) >= lowest:
            symbol = self._rest.pop()
            truth = bool(left[0])
            if symbol == "?":
                chosen = self.expression(1, live and truth)
                self.expect(":")
                other = self.expression(level, live and not truth)
                left = _wrap((chosen if truth else other)[0], chosen[1] or other[1])
            elif symbol in ("&&", "||"):
                decided = truth == (symbol == "||")
                right = self.expression(level + 1, live and not decided)
                left = int(truth if decided else bool(right[0])), False
            else:
                left = _apply(symbol, left, self.expression(level + 1, live), live)
        return left

    def _operand(self, live: bool) -> _Value:
        token = self._rest.pop()
        if token == "(":
            value = self.expression(1, live)
            self.expect(")")
            return value
        if token in ("+", "-", "~", "!"):
            number, unsigned = self._operand(live)
            if token == "!":
                return int(not number), False
            return _wrap({"+": number, "-": -number, "~": ~number}[token], unsigned)
        return _literal(token)


def _wrap(number: int, unsigned: bool) -> _Value:
    number &= _MASK
    return (number - _MASK - 1 if not unsigned and number >> (_BITS - 1) else number), unsigned


def _apply(symbol: str, left: _Value, right: _Value, live: bool) -> _Value:
    if symbol == ",":
        return right
    if symbol in ("<<", ">>"):
        count = max(-_BITS, min(_BITS, right[0] if symbol == "<<" else -right[0]))
        return _wrap(left[0] << count if count >= 0 else left[0] >> -count, left[1])
    unsigned = left[1] or right[1]
    a, b = _wrap(left[0], unsigned)[0], _wrap(right[0], unsigned)[0]
    if symbol in _COMPARISONS:
        return int(_COMPARISONS[symbol](a, b)), False
    if symbol in _ARITHMETIC:
        return _wrap(_ARITHMETIC[symbol](a, b), unsigned)
    if b == 0:
        if live:
            raise ExpressionError("division by zero")
        return 0, unsigned
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return _wrap(quotient if symbol == "/" else a - quotient * b, unsigned)


def _literal(token: str) -> _Value:
    try:
        if match := _INTEGER.fullmatch(token.replace("'", "")) if token[:1].isdigit() else None:
            digits = match[1]
            number = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
            return _wrap(number, "u" in match[2].lower() or number > _MASK >> 1)
        if match := _CHARACTER.fullmatch(token):
            codes = codecs.decode(match[2].encode("latin-1"), "unicode_escape")
            if match[1]:
                return ord(codes[-1]), False
            return int.from_bytes(codes.encode("latin-1"), "big", signed=len(codes) == 1), False
    except ValueError as error:
        raise ExpressionError(f"invalid literal `{token}`") from error
    if is_name(token):
        return int(token == "true"), False
    raise ExpressionError(f"unexpected `{token}`" if token else "missing operand")
