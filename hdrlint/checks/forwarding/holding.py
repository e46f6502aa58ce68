"""How a type that is written out holds a class."""

from collections.abc import Iterator
from enum import IntEnum

from hdrlint.checks.forwarding.entities import Tokens
from hdrlint.scanner import keywords

# Any other template may look into its arguments once it is named, or delete what they point to.
_SHARING = frozenset({"shared_ptr", "weak_ptr", "QSharedPointer", "QWeakPointer"})
_TOLERANT = _SHARING | {"unique_ptr", "vector", "list", "forward_list", "QList", "QVector"}
_KNOWN = _TOLERANT | {
    *("deque", "set", "multiset", "map", "multimap", "unordered_set", "unordered_map", "queue"),
    *("stack", "array", "pair", "tuple", "optional", "span", "atomic", "function"),
    *("initializer_list", "QSet", "QMap", "QHash", "QMultiMap", "QMultiHash", "QPair", "QQueue"),
}
_INDIRECTIONS = ("*", "&", "&&")


class Holding(IntEnum):
    POINTER = 0  # `T *`, `shared_ptr<T>`, `vector<T *>`
    REFERENCE = 1  # `T &`, `vector<T> &`: an argument may be converted to it
    OWNER = 2  # `unique_ptr<T>`: whoever destroys it needs the class
    VALUE = 3  # `T`, `vector<T>`
    FRAGILE = 4  # `optional<T> &`: even to rule it out as an overload takes the class
    WHOLE = 5  # `T::size_type`, `T[2]`, `Unknown<T>`


def holdings(written: Tokens, name: str) -> Iterator[Holding]:
    """Yield one for each time that a type names a class."""
    parts = (part for token in written for part in ((">", ">") if token == ">>" else (token,)))
    tokens = [part for part in parts if part not in keywords.QUALIFIERS]
    opened: list[int] = []
    closers: dict[int, int] = {}
    found = []
    for index, token in enumerate(tokens):
        if token == "<":
            opened.append(index)
        elif token == ">" and opened:
            closers[opened.pop()] = index
        elif token == name:
            found.append((index, opened[::-1]))
    is_plain = not opened and "[" not in tokens and ("(" not in tokens or "function" in tokens)
    for index, around in found:
        yield _holding([*tokens, ""], index, around, closers) if is_plain else Holding.WHOLE


def _holding(tokens: Tokens, index: int, around: list[int], closers: dict[int, int]) -> Holding:
    """Work outwards from the name, through the templates around it."""
    after = tokens[closers.get(index + 1, index) + 1]
    if after == "::" or not _KNOWN.issuperset(tokens[opening - 1] for opening in around):
        return Holding.WHOLE
    if after == "*" or (around and after in _INDIRECTIONS):
        return Holding.POINTER
    holding = Holding.REFERENCE if after in _INDIRECTIONS else Holding.VALUE
    for opening in around:
        template, closing = tokens[opening - 1], closers[opening]
        if template in _SHARING and opening == around[0] and after == ">":
            return Holding.POINTER
        if tokens[closing + 1] == "::":
            return Holding.WHOLE
        if template not in _TOLERANT and holding is not Holding.OWNER:
            holding = Holding.FRAGILE
        elif template == "unique_ptr" and opening == around[0] and after == ">":
            holding = Holding.OWNER
    if around and holding is not Holding.FRAGILE and tokens[closing + 1] in _INDIRECTIONS:
        return Holding.REFERENCE
    return holding


def is_indirect(written: Tokens) -> bool:
    """Whether a type is itself a pointer or a reference."""
    return bare(written, keeps_references=True)[-1:] in (["*"], ["&"], ["&&"])


def is_pointer(written: Tokens) -> bool:
    """Whether copying or testing a value of some type leaves its class alone."""
    tokens = bare(written)
    is_shared = "<" in tokens and tokens[tokens.index("<") - 1] in _SHARING
    return is_shared or tokens[-1:] == ["*"]


def bare(written: Tokens, keeps_references: bool = False) -> Tokens:
    """Return a type without what makes no difference to the class that it leads to."""
    dropped = () if keeps_references else ("&", "&&")
    return [t for t in written if t not in keywords.CXX.specifiers and t not in dropped]
