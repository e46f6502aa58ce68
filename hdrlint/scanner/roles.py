"""What a macro does to the code around it, as far as its own body shows."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from hdrlint.preprocessor.lexer import is_name
from hdrlint.preprocessor.records import Macro
from hdrlint.preprocessor.replacements import body_tokens, parameter_names
from hdrlint.scanner import keywords
from hdrlint.scanner.keywords import CXX

_DECLARING = (
    CXX.types
    | CXX.specifiers.keys()
    | CXX.tags
    | keywords.ATTRIBUTES
    | {"namespace", "template", "using", "operator", "noexcept", "override", "final", ";"}
    | {"public", "private", "protected", "{", "}"}
)


class MacroRole(Struct, frozen=True, gc=False):
    shapes: bool  # it changes how a declaration reads
    pastes: bool  # it makes names out of its arguments
    outer: tuple[str, ...]  # names outside brackets, through which it may still shape
    called: tuple[str, ...]  # names through which it may still paste


@lru_cache(maxsize=1 << 16)
def role_of(text: str, parameters: tuple[str, ...] | None, cxx: bool) -> MacroRole:
    body = body_tokens(text)
    names = parameter_names(Macro("", parameters, text))
    pairs = list(pairwise(body))
    pastes = any(
        (left == "##" and right in names and right != "__VA_ARGS__")
        or (right == "##" and left in names)
        or (left in keywords.SELECTORS and right in names)
        for left, right in pairs
    )
    called = tuple(left for left, right in pairs if right == "(")
    if is_half_of_pair(body):
        return MacroRole(True, pastes, (), called)
    if body and (body[0] in keywords.STATEMENTS or body[0] == "{"):
        # `for (T item = ...` declares an argument.
        return MacroRole(body[0] == "for", pastes, (), called)
    outer = _outside_round_brackets(body)
    is_alias = len(body) == 1 and (body[0] in names or (cxx and is_name(body[0])))
    shapes = (  # the third test is for `#define CALLBACK(name) (CDECL *name)`
        not body
        or is_alias
        or (len(body) < 6 and body[:1] + body[-3::2] == ("(", "*", ")") and body[-2] in names)
        or outer[:2] == ["[", "["]
        or (body[0] != "(" and not _DECLARING.isdisjoint(outer))
        or any(is_name(a) and is_name(b) for a, b in pairwise(outer))
    )
    return MacroRole(shapes, pastes, tuple(filter(is_name, outer)), called or tuple(outer[-1:]))


def is_half_of_pair(body: Sequence[str]) -> bool:
    """Whether a macro opens a brace that another closes, or the reverse. Both must be expanded."""
    return body.count("{") != body.count("}")


def _outside_round_brackets(body: Sequence[str]) -> list[str]:
    outer = []
    depth = 0
    for token in body:
        if depth == 0:
            outer.append(token)
        depth += (token == "(") - (token == ")")
    return outer
