"""Comparing the types of two declarations that no compiler ever sees together.

A type is a tuple, outermost first: `const char *argv[]` is `("[]", "*", "const", "char")`. Only a
difference that holds on every platform and in every configuration counts. Whatever cannot be
resolved, or has several definitions, is `?`, which matches anything.
"""

from collections.abc import Sequence
from functools import cached_property

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.preprocessor.lexer import is_name
from hdrlint.scanner import keywords
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.scanner.stream import UnbalancedError, find_closer
from hdrlint.sema.file_facts import FileFacts

# A function is a tuple of its parameters' types, or None if they are not stated.
Type = tuple["str | tuple[Type, ...] | None", ...]

_UNKNOWN: Type = ("?",)
_WORDS = keywords.CXX
# What each standard typedef is on some platform or other.
_STANDARD_TYPES = {
    "int8_t": "signed char|char",
    "uint8_t": "unsigned char",
    "int16_t": "short|int",
    "uint16_t": "unsigned short|unsigned int",
    "int32_t": "int|long",
    "uint32_t": "unsigned int|unsigned long",
    "int64_t": "long|long long",
    "uint64_t": "unsigned long|unsigned long long",
    **dict.fromkeys(("ptrdiff_t", "intptr_t", "ssize_t"), "int|long|long long"),
    **dict.fromkeys(("size_t", "uintptr_t"), "unsigned int|unsigned long|unsigned long long"),
}


def differ(one: Type, other: Type) -> bool:
    for a, b in zip(one, other, strict=False):
        if a == "?" or b == "?":
            return False
        if isinstance(a, tuple) and isinstance(b, tuple):
            if len(a) != len(b) or any(map(differ, a, b)):
                return True
        elif isinstance(a, str) and isinstance(b, str):
            if a != b and not _may_be_same(a, b):
                return "?" not in (one[-1], other[-1]) or "const" not in (a, b)
        elif isinstance(a, str) or isinstance(b, str):
            return True
    return False


def parameters_match(one: Type, other: Type) -> bool:
    """Whether two C++ functions are surely the same overload."""
    return one[0] == other[0] and not {"?", "|"}.intersection(repr(one[0]))


def readable(signature: str) -> str:
    """Return a signature as a programmer would write the type."""
    words = [word for word in signature.split() if word not in ("extern", "inline", "@")]
    text = " ".join(words)
    for spaced, tight in ((" ,", ","), ("( ", "("), (" )", ")"), ("[ ", "["), (" ]", "]")):
        text = text.replace(spaced, tight)
    return text.replace("* ", "*").replace(" :: ", "::")


def _may_be_same(a: str, b: str) -> bool:
    if a[0] == b[0] == "[":
        return "[]" in (a, b)
    ours, theirs = set(a.split("|")), set(b.split("|"))
    if "enum" in (a, b):
        return not (ours | theirs).isdisjoint(("int", "unsigned int"))
    return not ours.isdisjoint(theirs)


class TypeReader:
    def __init__(self, file: FileFacts) -> None:
        self._file = file
        self._cxx = file.node.has_cxx_syntax

    def read(self, signature: str) -> Type:
        try:
            return self._type(signature.split(), 0)
        except UnbalancedError:
            return _UNKNOWN

    def _type(self, tokens: Sequence[str], depth: int) -> Type:
        if depth > limits.TYPE_DEPTH or "<" in tokens or "::" in tokens or "auto" in tokens:
            return _UNKNOWN
        words: list[str] = []
        named: Type = ()
        index = 0
        while index < len(tokens) and is_name(token := tokens[index]):
            if token in keywords.ATTRIBUTES and tokens[index + 1 : index + 2] == ["("]:
                index = find_closer(tokens, index + 1)
            elif token in _WORDS.tags:
                index += 1
                named = _tagged(token, "".join(tokens[index : index + 1]))
            elif token in _WORDS.types:
                words.append(token)
            elif token not in _WORDS.specifiers:
                if words or named:
                    break
                named = self._named(token, depth)
            index += 1
        if named and words:
            return _UNKNOWN
        base = named or (_built_in(words),)
        if "const" in tokens[:index] and base[0] != "const":
            arrays = next((n for n, part in enumerate(base) if str(part)[0] != "["), 0)
            base = (*base[:arrays], "const", *base[arrays:])
        return self._declarator(tokens[index:], depth) + base

    @cached_property
    def _macros(self) -> set[str]:
        return {
            reference.symbol for reference in self._file.resolution.references if reference.macros
        }

    def _named(self, name: str, depth: int) -> Type:
        if name in self._macros:
            return _UNKNOWN
        declarations = [entry[1] for entry in self._file.lookup.visible(name)]
        aliases = [d for d in declarations if d.kind is Kind.ALIAS]
        if len({alias.signature for alias in aliases}) == 1 and not aliases[0].condition:
            return self._type(aliases[0].signature.split(), depth + 1)
        if name in _STANDARD_TYPES and not declarations:
            return (_STANDARD_TYPES[name],)
        is_class = self._cxx and declarations and all(map(_is_class, declarations))
        if is_class and not stdlib.lookup(name):
            return (f"struct {name}",)
        return _UNKNOWN

    def _declarator(self, tokens: Sequence[str], depth: int) -> Type:
        pointers: list[str] = []
        index = 0
        while index < len(tokens):
            if tokens[index] in ("*", "&", "const"):
                pointers.append(tokens[index])
            elif tokens[index] in keywords.ATTRIBUTES and "(" in tokens[index + 1 : index + 2]:
                index = find_closer(tokens, index + 1)
            elif tokens[index] not in _WORDS.specifiers:
                break
            index += 1
        inner: Type = ()
        if tokens[index : index + 1] == ["("] and tokens[index + 1] in ("*", "&", "@"):
            closing = find_closer(tokens, index)
            inner, index = self._declarator(tokens[index + 1 : closing], depth + 1), closing + 1
        elif index < len(tokens) and (tokens[index] == "@" or is_name(tokens[index])):
            index += 1
        suffixes: list[str | tuple[Type, ...] | None] = []
        while index < len(tokens) and tokens[index] in ("(", "["):
            closing = find_closer(tokens, index)
            inside = tokens[index + 1 : closing]
            if tokens[index] == "(":
                suffixes.append(self._parameters(inside, depth))
            else:
                is_literal = len(inside) == 1 and inside[0].isdigit()
                suffixes.append(f"[{inside[0] if is_literal else ''}]")
            index = closing + 1
        if index < len(tokens) and tokens[index] not in (*keywords.ATTRIBUTES, "=", "noexcept"):
            return _UNKNOWN
        return (*inner, *suffixes, *reversed(pointers))

    def _parameters(self, tokens: Sequence[str], depth: int) -> tuple[Type, ...] | None:
        if list(tokens) == ["void"] or (not tokens and self._cxx):
            return ()
        parameters: list[Type] = []
        start = index = 0
        while index <= len(tokens):
            if index == len(tokens) or tokens[index] == ",":
                part = tokens[start:index]
                is_macro_call = len(part) > 1 and part[0].isupper() and part[1] == "("
                if not part or is_macro_call:
                    return None
                parameters.append(
                    ("...",) if part == ["..."] else _adjusted(self._type(part, depth + 1))
                )
                start = index + 1
            elif tokens[index] in keywords.BRACKETS:
                index = find_closer(tokens, index)
            index += 1
        # One unknown name might be a macro that stands for several parameters, or for `void`.
        return None if parameters == [_UNKNOWN] else tuple(parameters)


def _adjusted(parameter: Type) -> Type:
    """A parameter's own `const` is no part of the function's type, and arrays decay."""
    first = parameter[0]
    if first == "const":
        return parameter[1:]
    if isinstance(first, str):
        return ("*", *parameter[1:]) if first[0] == "[" else parameter
    return ("*", *parameter)


def _is_class(declaration: Declaration) -> bool:
    return declaration.kind in (Kind.CLASS, Kind.FORWARD) and not declaration.traits & Trait.ENUM


def _tagged(keyword: str, tag: str) -> Type:
    if keyword == "enum":
        return ("enum",)
    return _UNKNOWN if tag == "{}" else (f"struct {tag}",)


def _built_in(words: Sequence[str]) -> str:
    if any(word.startswith("_") or word == "wchar_t" for word in words):
        return "?"
    core = [word for word in sorted(words) if word not in ("signed", "unsigned", "int")]
    sign = (
        "unsigned" if "unsigned" in words else "signed" if {"signed", "char"} <= set(words) else ""
    )
    return " ".join([sign, *(core or ["int"])]).strip()
