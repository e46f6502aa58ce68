"""One file's code as a single list of tokens, with the shaping macros expanded.

All `#if` branches follow each other in the list. The exception is a group whose branches each
open or close the same bracket, as in `#if A / if (a) { / #else / if (b) { / #endif`: only the
first can stay, and the others are set aside, to be searched for uses alone.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import compress, count, pairwise

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import (
    DIGRAPHS,
    END_OF_FILE,
    Position,
    Text,
    is_name,
    open_string,
    position_at,
    tokenize,
)
from hdrlint.preprocessor.macros import Expander
from hdrlint.preprocessor.records import Branch, Macro, Outline
from hdrlint.scanner.effort import Effort
from hdrlint.scanner.keywords import BRACKETS, C
from hdrlint.scanner.records import Form, Use
from hdrlint.scanner.visible_macros import VisibleMacros

_PADDING = [""] * 4  # lets the scanner look around without checking bounds
_SHORT_SEARCH = 64  # tokens; not worth counting
_LONG_EXPANSION = 200  # tokens; a short one may open a bracket on purpose


class Piece(Struct, frozen=True):
    """Tokens as they were written."""

    tokens: Sequence[str]
    position: Position
    condition: Condition


class _Span(Struct, frozen=True):
    position: Position
    condition: Condition
    invocation: Sequence[str] | None = None  # set if the span is a macro's expansion


class UnbalancedError(Exception):
    """A bracket is never closed."""

    def __init__(self, opening: int) -> None:
        self.opening = opening


class Stream:
    def __init__(self, pieces: Sequence[Piece], macros: VisibleMacros, effort: Effort) -> None:
        self.effort = effort
        self.tokens: list[str] = []
        self.macro_uses: dict[tuple[str, Condition], Use] = {}
        # The arguments of expanded macros, which another definition may treat otherwise.
        self.dropped: list[Sequence[str]] = []
        self.pasted: set[str] = set()
        self._macros = macros
        self._starts = [0]
        self._spans = [_Span(0, ALWAYS)]
        self._expanded: list[tuple[int, str]] = []
        for piece in pieces:
            self._append(piece)
        self.end = len(self.tokens)
        self.tokens += _PADDING

    def place(self, index: int) -> tuple[Position, Condition, bool]:
        """Return a token's position and condition, and whether the file itself spells it."""
        number = bisect_right(self._starts, index) - 1
        span = self._spans[number]
        if span.invocation is None:
            return span.position + index - self._starts[number], span.condition, True
        token = self.tokens[index]
        if token in span.invocation:
            return span.position + span.invocation.index(token), span.condition, True
        return span.position, span.condition, False

    def position(self, index: int) -> Position:
        return self.place(index)[0] if index < self.end else END_OF_FILE

    def is_doubtful(self, start: int, end: int) -> bool:
        """Whether some tokens would have other specifiers in another configuration."""
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end)
        if len({span.condition for span in self._spans[first:last]}) > 1:
            return True
        expanded = self._expanded
        within = expanded[bisect_left(expanded, (start,)) : bisect_left(expanded, (end + 1,))]
        invocation = self._spans[first].invocation or ()
        names = {name for _, name in within}.union(invocation[:1])
        return any(map(self._macros.is_doubtful, names))

    def closer(self, opening: int) -> int:
        closing = find_closer(self.tokens, opening)
        if closing - opening > _SHORT_SEARCH:
            self.effort.look_ahead(closing - opening)
        return closing

    def _append(self, piece: Piece) -> None:
        tokens, macros = piece.tokens, self._macros
        names = macros.names_among(tokens)
        uses, condition = self.macro_uses, piece.condition
        copied = 0
        for index in compress(count(), map(names.__contains__, tokens)) if names else ():
            name = tokens[index]
            is_call = index + 1 < len(tokens) and tokens[index + 1] == "("
            macros.position = piece.position + index
            if (name, condition) not in uses and (
                is_call or any(macro.parameters is None for macro in macros.alternatives(name))
            ):
                uses[name, condition] = Use(name, "", Form.MACRO, macros.position, condition)
            if index >= copied and (macro := macros.shaping(name)):
                if macro.parameters is None:
                    end = self._invocation_end(tokens, index) if macros.pastes(name) else 0
                    end = end or index + 1
                else:
                    end = self._invocation_end(tokens, index)
                    is_function = end and _is_stubbed(macro, tokens, index, end)
                    if not end or is_function or macros.is_absent(name, condition):
                        continue
                self._copy(piece, copied, index)
                self._expand(piece, index, end)
                copied = end
        self._copy(piece, copied, len(tokens))

    def _invocation_end(self, tokens: Sequence[str], name: int) -> int:
        """Return the index after a macro's arguments, or 0 if it has none in this piece."""
        if name + 1 == len(tokens) or tokens[name + 1] != "(":
            return 0
        try:
            return find_closer(tokens, name + 1) + 1
        except UnbalancedError:
            self.effort.look_ahead(len(tokens) - name)
            return 0

    def _copy(self, piece: Piece, start: int, end: int) -> None:
        if start < end:
            self._starts.append(len(self.tokens))
            self._spans.append(_Span(piece.position + start, piece.condition))
            self.tokens += piece.tokens[start:end]

    def _expand(self, piece: Piece, start: int, end: int) -> None:
        macros = self._macros
        invocation = piece.tokens[start:end]
        pastes = macros.pastes(invocation[0])
        lookup = macros.any_definition if pastes else macros.shaping
        expander = Expander(lookup, inert=macros.plain)
        expansion = expander.expand(invocation)
        self.effort.expand(expander.produced)
        self.pasted.update(invocation[2:] if pastes else ())
        if _is_derailed(expansion):
            self._copy(piece, start, end)
            return
        self._expanded.append((len(self.tokens), invocation[0]))
        if lost := set(filter(is_name, invocation[2:])).difference(expansion):
            self.dropped.append(_without_names(invocation[2:], set(invocation) - lost))
        if expansion:
            self._starts.append(len(self.tokens))
            self._spans.append(_Span(piece.position + start, piece.condition, invocation))
            self.tokens += map(str, expansion)


def _is_stubbed(macro: Macro, tokens: Sequence[str], start: int, end: int) -> bool:
    """Match `void trace(int level) {`, where some other build has an empty macro `trace`."""
    is_defined = start > 0 and end < len(tokens) and tokens[end] == "{"
    return not macro.body and is_defined and tokens[start - 1] in C.types


def _without_names(tokens: Sequence[str], names: Set[str]) -> list[str]:
    """Blank some names out, but not those that qualify another."""
    pairs = pairwise((*tokens, ""))
    return ["" if t in names and is_name(t) and after != "::" else t for t, after in pairs]


def _is_derailed(expansion: Sequence[str]) -> bool:
    """Whether a metaprogram has gone wrong, as one does on definitions meant for two compilers."""
    return len(expansion) > _LONG_EXPANSION and expansion.count("(") != expansion.count(")")


def find_closer(tokens: Sequence[str], opening: int) -> int:
    """Return the index of the bracket that closes another. Jumps from closer to closer."""
    opener = tokens[opening]
    closer = BRACKETS[opener]
    depth, index = 1, opening
    try:
        while depth:
            start = index + 1
            index = tokens.index(closer, start)
            depth += tokens[start:index].count(opener) - 1
            if depth > limits.BRACKET_NESTING:
                raise UnreadableError(
                    f"brackets nested deeper than the limit of {limits.BRACKET_NESTING}"
                )
    except ValueError:
        raise UnbalancedError(opening) from None
    return index


def read_pieces(text: Text, outline: Outline) -> tuple[list[Piece], list[Piece]]:
    """Tokenize a file's code. Return the pieces that read as one text, and those set aside."""
    code = text.code
    has_digraphs = "<%" in code or "<:" in code
    pieces = []
    for span in outline.code_spans:
        written = code[span.start : span.end]
        tokens = tokenize(written)
        # Under a condition it may be prose, which compilers let pass.
        if not span.condition and '"' in written and (string := open_string(tokens)):
            position = position_at(span.start) + tokens.index(string)
            line, _, _ = text.locate([position])[position]
            raise UnreadableError(f"line {line}: unterminated string")
        if has_digraphs:
            tokens = [DIGRAPHS.get(token, token) for token in tokens]
        pieces.append(Piece(tokens, position_at(span.start), span.condition))
    aside = _unbalanced_alternatives(pieces, outline.branches)
    return (
        [piece for number, piece in enumerate(pieces) if number not in aside],
        [pieces[number] for number in sorted(aside)],
    )


def _unbalanced_alternatives(pieces: Sequence[Piece], branches: Sequence[Branch]) -> set[int]:
    positions = [piece.position for piece in pieces]
    groups: dict[int, list[range]] = defaultdict(list)
    for branch in branches:
        inside = range(bisect_left(positions, branch.position), bisect_left(positions, branch.end))
        if inside:
            groups[branch.group].append(inside)
    aside: set[int] = set()
    balances: dict[int, complex] = {}

    def balance(inside: range) -> complex:
        for number in inside:
            if number not in balances:
                times = pieces[number].tokens.count
                balances[number] = complex(times("{") - times("}"), times("(") - times(")"))
        return sum(balances[number] for number in inside if number not in aside)

    for alternatives in reversed(groups.values()):  # inner groups first
        if len(alternatives) > 1:
            unbalanced = [inside for inside in alternatives if balance(inside)]
            for inside in unbalanced[1:]:
                aside.update(inside)
    return aside
