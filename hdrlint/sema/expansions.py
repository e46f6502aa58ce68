"""All the names that some macros may expand to, under any of their definitions.

    #define USE(feature) (USE_##feature)
    #if USE(CACHE)  // reads USE_CACHE

The scanner expands a macro with one choice of definitions, and only in code. Here nothing is
expanded: every word of every definition counts, and so do those of the macros among them. A paste
is tried with every word that stands as an argument anywhere on the way. That makes far more names
than any build does, but few of those are anybody's.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import lru_cache
from itertools import product

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.preprocessor.records import Macro
from hdrlint.preprocessor.replacements import body_tokens, parameter_names
from hdrlint.scanner.keywords import ISO_C
from hdrlint.scanner.loose_code import loose_names
from hdrlint.scanner.macro_index import MacroView

# The fixed text around the arguments that are pasted: `DBL_##name` is ("DBL_", "").
Paste = tuple[str, ...]

_CHAIN = re.compile(r"\b\w+(?:\s*##\s*\w+)+")
_PIECE = re.compile(r"\w+")
_JOIN_TWO, _JOIN_THREE = ("",) * 3, ("",) * 4


class Body(Struct, frozen=True):
    """What one definition of a macro holds."""

    names: frozenset[str]
    members: frozenset[str]
    pieces: frozenset[str]  # words and numbers that another macro may paste
    pastes: frozenset[Paste]


def is_number(body: str) -> bool:
    """Match the body of most macros, which is not worth lexing."""
    return body[0].isdigit() and body.isalnum()


@lru_cache(maxsize=1 << 16)
def body_of(macro: Macro) -> Body:
    text, parameters = macro.body or "", parameter_names(macro)
    tokens = body_tokens(text)
    names, members = loose_names(tokens)
    pastes = set()
    for chain in _CHAIN.findall(text) if "##" in tokens else ():
        parts = (part.strip() for part in chain.split("##"))
        fixed = "".join(" " if part in parameters else part for part in parts).split(" ")
        if len(fixed) > 1:
            pastes.add(tuple(fixed))
        else:
            names.add(fixed[0])
    # An argument, or all that a macro stands for, which may then be one.
    edges = zip(("(", *tokens), tokens, (*tokens[1:], ")"), strict=False)
    pieces = pieces_among(t for left, t, right in edges if left in "(," and right in ",)")
    return Body(
        frozenset(names.difference(ISO_C, parameters)),
        frozenset(members),
        frozenset(pieces.difference(parameters)),
        frozenset(pastes),
    )


def pieces_among(tokens: Iterable[str]) -> set[str]:
    return set(filter(_PIECE.fullmatch, tokens))


class Expansion:
    """The words that some macros lead to. `known` sifts the pasted ones for those that exist."""

    def __init__(
        self,
        macros: MacroView,
        defines: Mapping[str, list[Macro]],
        known: Callable[[Set[str]], Set[str]],
    ) -> None:
        self.names: set[str] = set()
        self.members: set[str] = set()
        self._macros = macros
        self._defines = defines
        self._known = known
        self._followed: set[str] = set()
        self._pieces: set[str] = set()
        self._pastes: set[Paste] = set()

    def follow(self, names: Set[str], pieces: Iterable[str]) -> None:
        """Expand the macros among some names, which are given some pieces as arguments."""
        self._gather(names)
        self._pieces.update(pieces if self._pastes else ())
        done = 0, 0
        while self._pastes and done != (done := (len(self._pastes), len(self._pieces))):
            pasted = self._known({name for paste in self._pastes for name in self._made(paste)})
            self.names |= pasted
            self._gather(pasted)

    def _gather(self, names: Set[str]) -> None:
        macros, defines = self._macros, self._defines
        while names := names - self._followed:
            self._followed |= names
            found = [macro for name in macros.candidates(names) for _, macro in macros[name]]
            found += [macro for name in defines.keys() & names for macro in defines[name]]
            names = set()
            for macro in found:
                if macro.body and is_number(macro.body):
                    self._pieces.add(macro.body)
                elif macro.body:
                    body = body_of(macro)
                    names |= body.names
                    self._pieces |= body.pieces
                    self._pastes |= body.pastes
                    if body.members:
                        self.members |= body.members
                        names.update(filter(macros.__getitem__, body.members))
            self.names |= names

    def _made(self, paste: Paste) -> Iterator[str]:
        holes = len(paste) - 1
        if holes == 1:
            yield from (paste[0] + piece + paste[1] for piece in self._pieces)
        elif len(self._pieces) ** holes <= limits.PASTED_NAMES:
            choices = [[piece + text for piece in self._pieces] for text in paste[1:]]
            yield from map("".join, product(paste[:1], *choices))
            if paste == _JOIN_TWO:  # `JOIN(JOIN(a, b), c)`
                yield from self._made(_JOIN_THREE)
