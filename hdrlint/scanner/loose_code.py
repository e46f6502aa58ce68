"""The names in code that is not parsed: a macro's body, a skipped statement, a `#pragma`.

    #pragma omp parallel num_threads(THREADS)
    - (int)count { std::vector<int> all; ... }

Nothing tells a use from a local there, so every word may be one. The neighbouring tokens still
show which are members, tags, or the standard library's.
"""

import re
from collections.abc import Iterator, Sequence

from hdrlint.preprocessor.lexer import is_name

# Syntax that does not compile without a standard header, and a name that stands for the header.
LANGUAGE_SUPPORT = {
    "typeid": "std::type_info",
    "<=>": "std::strong_ordering",
    "co_await": "std::coroutine_traits",
    "co_yield": "std::coroutine_traits",
    "co_return": "std::coroutine_traits",
}
_SUPPORT = {**LANGUAGE_SUPPORT, "new": "std::nothrow_t"}
# Each takes code or a symbol in the form of strings.
_QUOTING = frozenset({"_Pragma", "asm", "__asm", "__asm__", "alias", "ifunc", "weakref"})
_WORD = re.compile(r"(?<![\w\\%.])[A-Za-z_]\w*")
_PROSE_PRAGMA = re.compile(r"mark\b|(?:end)?region\b|(?:GCC|clang) diagnostic\b")
_LITERAL_SUFFIX = re.compile(
    r"(?:.*[\"']|0[xXbB][\dA-Fa-f']+|[\d.'][\d.']*(?:[eE][-+]?\d+)?)(\w*)", re.S
)
_BUILT_IN_SUFFIX = re.compile(r"[uUlLzZfF]*|[xXbB].*|[pP]\d+|[uU]?i\d+")


def loose_names(tokens: Sequence[str]) -> tuple[set[str], set[str]]:
    """Return the names among some tokens, and apart from them the members that they select."""
    names, members = set(quoted_names(tokens)), set()
    qualified = ""
    for before, token in zip(("", *tokens), tokens, strict=False):
        if not is_name(token):
            qualified = qualified if token == "::" else ""
            if suffix := literal_suffix(token):
                names.update((literal_operator(suffix), suffix))  # `"%"PRIu64`
        elif before in (".", "->"):
            members.add(token)
        elif (qualified and before == "::") or token == "std":
            qualified = f"{qualified}::{token}" if token != "std" else token
            names.add(qualified)
        else:
            qualified = ""
            names.add(f"struct {token}" if before in ("struct", "union") else token)
            if before == "::":
                members.add(token)
    names.update(_SUPPORT[token] for token in _SUPPORT.keys() & tokens)
    return names - {"std"}, members


def quoted_names(tokens: Sequence[str]) -> Iterator[str]:
    """Yield the words in the strings of `_Pragma("weak hook")` and `asm("call hook")`."""
    if _QUOTING.isdisjoint(tokens):
        return
    keyword = ""
    for token in tokens:
        if token in _QUOTING:
            keyword = token
        elif token in (")", ":", "::", ";"):
            keyword = ""
        elif keyword and token.endswith('"'):
            text = token.strip('" ')
            yield from pragma_names(text) if keyword == "_Pragma" else _WORD.findall(text)


def pragma_names(text: str) -> list[str]:
    """Return the words after a pragma's first. Whether it expands macros is up to the compiler."""
    return [] if _PROSE_PRAGMA.match(text) else _WORD.findall(text)[1:]


def literal_suffix(token: str) -> str:
    """Return `ms` for `10ms`, and "" for a token with no suffix or a built-in one."""
    match = _LITERAL_SUFFIX.fullmatch(token) if token[-1:].isalnum() else None
    return match[1] if match and not _BUILT_IN_SUFFIX.fullmatch(match[1]) else ""


def literal_operator(suffix: str) -> str:
    return f'operator""{suffix}' if suffix[0] == "_" else f'std::operator""{suffix}'
