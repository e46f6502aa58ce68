"""Macro expansion.

Tokens wait on a stack. When a macro's name comes off it, the replacement goes on, above a marker
that says where the replacement ends. Until that marker comes off, the macro is disabled, and its
name is *painted* wherever it turns up: a painted name never expands again, even after it has been
passed on as an argument. Since rescanning just goes on popping, a replacement that ends in a
function-like name finds its arguments in the text that follows, as the standard asks.

`SPACE` tokens are optional. They matter only to `#`, and only the `preprocess` command cares.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from hdrlint import limits
from hdrlint.errors import UnreadableError
from hdrlint.preprocessor.lexer import DIGRAPHS, SPACE, tokenize, tokenize_spaced
from hdrlint.preprocessor.records import Macro

Lookup = Callable[[str], Macro | None]

_PLACEMARKER = ""
_OMITTED: list[str] = []  # an argument that is not even there as an empty one


class _Painted(str):
    __slots__ = ()


class _EndOf(str):
    """Marks the end of the replacement of the macro that it names."""

    __slots__ = ()


class Placed(str):
    """A macro's name that knows its line in the file, for `__LINE__`."""

    line: int


@lru_cache(maxsize=1 << 16)
def body_tokens(body: str, spaced: bool = False) -> tuple[str, ...]:
    tokens = tokenize_spaced(body) if spaced else tokenize(body)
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


class Expander:
    def __init__(self, lookup: Lookup, spaced: bool = False) -> None:
        self._lookup = lookup
        self._spaced = spaced
        self._disabled: set[str] = set()
        self._depth = 0
        self._produced = 0
        self.line = 0  # of the outermost invocation that is under way

    @property
    def produced(self) -> int:
        """Return how many tokens the last expansion made on its way."""
        return self._produced

    def expand(self, tokens: Sequence[str]) -> list[str]:
        """Replace every macro. An invocation that the tokens do not complete stays as it is."""
        self._produced = 0
        return self._expand(tokens)

    def expand_first(self, stack: list[str]) -> list[str]:
        """Pop one token and expand it, taking only as many more as it needs for arguments."""
        self._produced = self._depth = 0
        self._disabled.clear()
        return self._drain(stack, only_first=True)

    def _expand(self, tokens: Sequence[str]) -> list[str]:
        line = self.line
        output = self._drain(list(reversed(tokens)))
        self.line = line
        return output

    def _drain(self, stack: list[str], only_first: bool = False) -> list[str]:
        self._depth += 1
        if self._depth > limits.MACRO_NESTING:
            raise UnreadableError(f"macros nested deeper than the limit of {limits.MACRO_NESTING}")
        lookup, disabled = self._lookup, self._disabled
        output: list[str] = []
        while stack:
            token = stack.pop()
            if type(token) is _EndOf:
                disabled.discard(token)
                if only_first and not disabled:
                    break
            elif type(token) is _Painted or (macro := lookup(token)) is None:
                output.append(token)
            elif token in disabled:
                output.append(_Painted(token))
            elif (replacement := self._invoke(token, macro, stack)) is None:
                output.append(str(token))
                if only_first and not disabled:
                    break
            else:
                self._count(macro, replacement)
                disabled.add(token)
                stack.append(_EndOf(token))
                stack += reversed(replacement)
        self._depth -= 1
        return output

    def _count(self, macro: Macro, replacement: Sequence[str]) -> None:
        self._produced += len(replacement) + 1
        if self._produced > limits.MACRO_TOKENS:
            raise UnreadableError(
                f"`{macro.name}` expands past the limit of {limits.MACRO_TOKENS:,} tokens"
            )

    def _invoke(self, name: str, macro: Macro, stack: list[str]) -> Sequence[str] | None:
        if type(name) is Placed:
            self.line = name.line
        body = body_tokens(macro.body or "", self._spaced)
        if macro.parameters is None:
            return self._substitute(body, {}, "") if "##" in body else body
        names = parameter_names(macro)
        is_variadic = bool(names) and macro.parameters[-1].endswith("...")
        arguments = self._take_arguments(stack, len(names) if is_variadic else 0)
        if arguments is None:
            return None
        if len(arguments) != len(names):
            self._miscounted(macro, arguments)
        elif is_variadic and arguments == [[]]:
            arguments = []
        arguments += [_OMITTED] * (len(names) - len(arguments))
        bound = dict(zip(names, arguments, strict=False))
        return self._substitute(body, bound, names[-1] if is_variadic else "")

    def _miscounted(self, macro: Macro, arguments: list[list[str]]) -> None:
        """Hear that parameters and arguments differ in number. The linter makes do."""

    def _unclosed(self) -> None:
        """Hear that the tokens end among a macro's arguments. The linter leaves them alone."""

    def _take_token(self, stack: list[str]) -> str:
        """Pop the next token as it is written; "" if there is none."""
        while stack:
            token = stack.pop()
            if type(token) is _EndOf:
                self._disabled.discard(token)
            elif token != SPACE:
                return token
        return ""

    def _take_arguments(self, stack: list[str], most: int) -> list[list[str]] | None:
        """Pop `(a, b)` off the stack. From argument number `most` on, commas do not split."""
        opening = len(stack) - 1
        while opening >= 0 and (type(stack[opening]) is _EndOf or stack[opening] == SPACE):
            opening -= 1
        if opening < 0 or stack[opening] != "(":
            return None
        disabled = self._disabled
        ended = [token for token in stack[opening:] if type(token) is _EndOf]
        arguments: list[list[str]] = [[]]
        depth = 0
        for index in range(opening - 1, -1, -1):
            token = stack[index]
            if type(token) is _EndOf:
                ended.append(token)
            elif token == ")" and depth == 0:
                del stack[index:]
                disabled.difference_update(ended)
                return [_trimmed(argument) for argument in arguments] if self._spaced else arguments
            elif token == "," and depth == 0 and len(arguments) != most:
                arguments.append([])
            else:
                depth += (token == "(") - (token == ")")
                is_painted = token in disabled and token not in ended
                arguments[-1].append(_Painted(token) if is_painted else token)
        self._unclosed()
        return None

    def _substitute(
        self, body: Sequence[str], arguments: dict[str, list[str]], variadic: str
    ) -> list[str]:
        expanded: dict[str, list[str]] = {}

        def expansion(name: str) -> list[str]:
            if name not in expanded:
                expanded[name] = self._expand(arguments[name])
            return expanded[name]

        def operand(index: int, raw: bool) -> tuple[list[str], int]:
            """Return what the body has at an index, and the index after it."""
            token = body[index]
            if token == "#" and arguments and index + 1 < len(body):
                tokens, end = operand(index + 1, raw=True)
                return [_stringize(tokens)], end
            if token == "__VA_OPT__" and variadic:
                inner, end = _bracketed(body, index + 1)
                is_present = any(item != SPACE for item in expansion(variadic))
                return self._substitute(inner, arguments, variadic) if is_present else [], end
            if token not in arguments:
                return [token], index + 1
            is_pasted = raw or (index + 1 < len(body) and body[index + 1] == "##")
            return arguments[token] if is_pasted else expansion(token), index + 1

        result: list[str] = []
        index = 0
        while index < len(body):
            token = body[index]
            if token == "##" and result and index + 1 < len(body):
                is_gnu_comma = result[-1] == "," and body[index + 1] == variadic
                tokens, index = operand(index + 1, raw=True)
                if is_gnu_comma:  # `, ## __VA_ARGS__` drops the comma if they are left out
                    result[-1:] = [_PLACEMARKER] if tokens is _OMITTED else [",", *tokens]
                elif tokens:
                    result[-1:] = [*_paste(result[-1], tokens[0]), *tokens[1:]]
            elif token in arguments or token in ("#", "__VA_OPT__"):
                tokens, index = operand(index, raw=False)
                result += tokens or [_PLACEMARKER]
                if len(result) > limits.MACRO_TOKENS:
                    break
            else:
                result.append(token)
                index += 1
        return list(filter(None, result))


def _trimmed(tokens: list[str]) -> list[str]:
    solid = [index for index, token in enumerate(tokens) if token != SPACE]
    return tokens[solid[0] : solid[-1] + 1] if solid else []


def _bracketed(body: Sequence[str], start: int) -> tuple[Sequence[str], int]:
    """Return what the next pair of round brackets holds, and the index after it."""
    depth = 0
    for index in range(start, len(body)):
        depth += (body[index] == "(") - (body[index] == ")")
        if depth == 0 and body[index] == ")":
            return _trimmed(list(body[body.index("(", start) + 1 : index])), index + 1
    return (), len(body)


def _paste(left: str, right: str) -> list[str]:
    if not left:
        return [right]
    joined = left + right
    if len(joined) > limits.MACRO_TOKENS:
        raise UnreadableError(f"`##` makes a token past the limit of {limits.MACRO_TOKENS:,} bytes")
    return [joined] if joined.isidentifier() else tokenize(joined) or [left, right]


def _stringize(tokens: Sequence[str]) -> str:
    parts: list[str] = []
    for token in tokens:
        if '"' in token or "'" in token:
            parts.append(token.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))
        elif token != SPACE or parts[-1:] != [SPACE]:
            parts.append(token)
    if sum(map(len, parts)) > limits.MACRO_TOKENS:
        raise UnreadableError(f"`#` makes a string past the limit of {limits.MACRO_TOKENS:,} bytes")
    return f'"{"".join(parts)}"'
