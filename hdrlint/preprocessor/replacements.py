"""A macro's replacement list, cut once into the parts that each expansion puts together."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from hdrlint.preprocessor.lexer import DIGRAPHS, SPACE, tokenize, tokenize_spaced
from hdrlint.preprocessor.records import Macro


class Part(Struct, gc=False):
    """Fixed tokens, or else an argument, or else the contents of `__VA_OPT__`."""

    tokens: tuple[str, ...] = ()
    parameter: int | None = None
    optional: "Sequence[Part] | None" = None
    is_quoted: bool = False  # after `#`
    is_pasted: bool = False  # after `##`
    is_raw: bool = False  # beside either, where an argument is not expanded first


@lru_cache(maxsize=1 << 16)
def body_tokens(body: str, spaced: bool = False) -> tuple[str, ...]:
    tokens = tokenize_spaced(body) if spaced else tokenize(body)
    if "%:" in body:
        tokens = [DIGRAPHS[token] if token.startswith("%:") else token for token in tokens]
    if not spaced:
        return tuple(tokens)
    return tuple(
        token
        for index, token in enumerate(tokens)
        if token != SPACE or (index and tokens[index - 1] not in ("#", "##")
                              and tokens[index + 1] != "##")
    )  # fmt: skip


def parameter_names(macro: Macro) -> list[str]:
    """Return the names that stand for arguments: `...` is `__VA_ARGS__`, and `rest...` `rest`."""
    return [name.removesuffix("...") or "__VA_ARGS__" for name in macro.parameters or ()]


@lru_cache(maxsize=1 << 14)
def parts_of(body: str, parameters: tuple[str, ...] | None, spaced: bool) -> Sequence[Part]:
    names = parameter_names(Macro("", parameters, body))
    is_variadic = bool(parameters and parameters[-1].endswith("..."))
    numbers = {name: number for number, name in enumerate(names)}
    return _cut(body_tokens(body, spaced), numbers, is_variadic)


def _cut(body: Sequence[str], numbers: dict[str, int], is_variadic: bool) -> list[Part]:
    parts: list[Part] = []
    special = {*numbers, "#", "##", "__VA_OPT__"}
    index = 0
    while index < len(body):
        is_pasted = body[index] == "##" and bool(parts) and index + 1 < len(body)
        index += is_pasted
        is_quoted = body[index] == "#" and bool(numbers) and index + 1 < len(body)
        index += is_quoted
        start, index = index, index + 1
        if body[start] in numbers:
            part = Part(parameter=numbers[body[start]])
        elif body[start] == "__VA_OPT__" and is_variadic:
            inner, index = _bracketed(body, index)
            part = Part(optional=_cut(inner, numbers, is_variadic=False))
        else:
            while not is_quoted and index < len(body) and body[index] not in special:
                index += 1
            part = Part(tuple(body[start:index]))
        part.is_quoted, part.is_pasted = is_quoted, is_pasted
        part.is_raw = is_quoted or is_pasted or (index < len(body) and body[index] == "##")
        parts.append(part)
    return parts


def trimmed(tokens: list[str]) -> list[str]:
    solid = [index for index, token in enumerate(tokens) if token != SPACE]
    return tokens[solid[0] : solid[-1] + 1] if solid else []


def _bracketed(body: Sequence[str], start: int) -> tuple[Sequence[str], int]:
    """Return what the next pair of round brackets holds, and the index after it."""
    depth = 0
    for index in range(start, len(body)):
        depth += (body[index] == "(") - (body[index] == ")")
        if depth == 0 and body[index] == ")":
            return trimmed(list(body[body.index("(", start) + 1 : index])), index + 1
    return (), len(body)
