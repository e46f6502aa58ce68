"""Telling a name that a statement or parameter list declares from one that it uses.

C's grammar cannot say whether `a * b` declares `b` without knowing `a`. Its neighbours nearly
always can: nobody multiplies at the start of a statement, or assigns to a product.
"""

from collections.abc import Sequence, Set

from hdrlint.base import limits
from hdrlint.preprocessor.lexer import is_name
from hdrlint.scanner import keywords
from hdrlint.scanner.keywords import Dialect, looks_like_macro

AFTER_DECLARED_NAME = frozenset({"=", ";", ",", ")", "[", "(", "{", ":", ">", "__attribute__", ""})

_DECORATIONS = keywords.QUALIFIERS | {"*", "&", "&&", "..."}
_STATEMENT_EDGES = frozenset({";", "{", "}", ""})
_BEFORE_INITIALISER_LIST = frozenset({"=", ",", "(", "return"})
_OPENERS = {")": "(", "]": "[", "}": "{"}


class LocalDeclarations:
    def __init__(self, tokens: Sequence[str], dialect: Dialect, in_scope: Set[str]) -> None:
        self._tokens = tokens
        self._dialect = dialect
        self._in_scope = in_scope
        self._openers = dialect.openers

    def declares(self, index: int, start: int, in_parameters: bool) -> bool:
        """Whether the name at an index is being declared. Looks no further back than `start`."""
        tokens = self._tokens
        last = index - 1
        is_indirect = False
        while tokens[last] in _DECORATIONS and last >= start:
            is_indirect = is_indirect or tokens[last] in keywords.POINTERS
            last -= 1
        if last < start:
            return False
        before = tokens[last]
        if before in self._dialect.types:
            return True
        if before == ",":
            return not in_parameters and self._continues_declaration(last, start)
        if before == "(":
            return is_indirect and self._is_function_pointer(index, last, in_parameters)
        if before == ")":
            return tokens[self._opener(last, start) - 1] in keywords.TYPE_OPERATORS
        if before in (">", ">>") and self._dialect.cxx:
            last = self._template_name(last, start)
            return last >= start and self._type_starts_declaration(last, index, in_parameters)
        if not self._is_identifier(before):
            return False
        if is_indirect:
            return in_parameters or (
                not looks_like_macro(tokens[index])
                and self._type_starts_declaration(last, index, in_parameters)
            )
        # Two names in a row, unless the first is a macro: `"%" PRIu64 SUFFIX`, `UNLOCK run(x);`.
        if tokens[index + 1] == "(" and (looks_like_macro(before) or not self._dialect.cxx):
            return False
        return not tokens[last - 1].endswith('"')

    def round_bracket(self, index: int, start: int) -> int | None:
        """Return the index of the `(` that a token stands in, if it stands in one."""
        opening = self._enclosing(index, start)
        return opening if self._tokens[opening] == "(" else None

    def _is_identifier(self, token: str) -> bool:
        return is_name(token) and token not in self._dialect.keywords

    def _type_starts_declaration(self, type_name: int, index: int, in_parameters: bool) -> bool:
        tokens = self._tokens
        first = type_name
        while tokens[first - 1] == "::":
            first -= 1
            if tokens[first - 1] in (">", ">>"):
                first = max(self._template_name(first - 1, 0), 0)
            elif self._is_identifier(tokens[first - 1]):
                first -= 1
        before, after = tokens[first - 1], tokens[index + 1]
        if in_parameters or before in self._openers or after == "=":
            return True
        if before == "{" and after == ",":
            return tokens[first - 2] not in _BEFORE_INITIALISER_LIST and tokens[first - 2] != "{"
        if before in _STATEMENT_EDGES:
            return after not in (")", ">")
        if before in ("(", ","):
            introducer = tokens[self._enclosing(first, 0) - 1]
            return introducer in ("]", "catch", "requires") or (introducer, after) == ("for", ":")
        return False

    def _is_function_pointer(self, index: int, opening: int, in_parameters: bool) -> bool:
        """Match `int (*name)(...)` and `int (*name)[...]`."""
        tokens = self._tokens
        if tokens[index + 1] != ")" or tokens[index + 2] not in ("(", "["):
            return False
        before = tokens[opening - 1]
        if in_parameters or before in self._dialect.types:
            return True
        return (before == "*" or self._is_identifier(before)) and tokens[index + 2] == "("

    def _continues_declaration(self, comma: int, start: int) -> bool:
        """Match the comma in `int a = f(x), b;`."""
        tokens = self._tokens
        if tokens[comma - 2] == "," and tokens[comma - 1] not in self._in_scope:
            return False
        edge = self._enclosing(comma, start)
        if tokens[edge] == "[" or (tokens[edge] == "(" and tokens[edge - 1] != "for"):
            return False
        statement = tokens[edge + 1 : comma]
        if statement.count("<") > statement.count(">") + 2 * statement.count(">>"):
            return False
        first, second = tokens[edge + 1], tokens[edge + 2]
        if first in self._dialect.types or first in self._openers:
            return True
        if tokens[edge] == "{" and tokens[edge - 1] not in (")", ";", "else", "do", ":"):
            return False
        return self._is_identifier(first) and (second in ("*", "::", "<") or is_name(second))

    def _enclosing(self, index: int, start: int) -> int:
        """Return the index of the open bracket or the statement edge before an index."""
        tokens = self._tokens
        limit = max(start, index - limits.LOOK_BACK_TOKENS)
        while index > limit:
            index -= 1
            token = tokens[index]
            if token in (")", "]") or (token == "}" and tokens[index + 1] in (",", ")")):
                index = self._opener(index, limit)
            elif token in _STATEMENT_EDGES or token in ("(", "["):
                return index
        return limit - 1

    def _opener(self, closing: int, limit: int) -> int:
        tokens = self._tokens
        closer = tokens[closing]
        opener = _OPENERS[closer]
        depth = 0
        limit = max(limit, closing - limits.LOOK_BACK_TOKENS)
        for index in range(closing, limit - 1, -1):
            depth += (tokens[index] == closer) - (tokens[index] == opener)
            if depth == 0:
                return index
        return limit

    def _template_name(self, closing: int, start: int) -> int:
        """Return the index of the name whose template arguments end at an index, or -1."""
        tokens = self._tokens
        depth = 0
        index = closing
        while index > max(start, closing - limits.LOOK_BACK_TOKENS):
            token = tokens[index]
            if token in (")", "]"):
                index = self._opener(index, start)
            elif token in (">", ">>"):
                depth += len(token)
            elif token == "<":
                depth -= 1
                if depth == 0:
                    return index - 1 if self._is_identifier(tokens[index - 1]) else -1
            elif token in _STATEMENT_EDGES or token in ("(", "||", "?"):
                break
            index -= 1
        return -1
