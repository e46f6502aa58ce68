"""Macro expansion.

Tokens wait on a stack. When a macro's name comes off it, the replacement goes on, above a marker
that says where the replacement ends. Until that marker comes off, the macro is disabled, and its
name is *painted* wherever it turns up: a painted name never expands again, even after it has been
passed on as an argument. Since rescanning just goes on popping, a replacement that ends in a
function-like name finds its arguments in the text that follows, as the standard asks.

`SPACE` tokens are optional. They matter only to `#`, and only the `preprocess` command cares.
"""

from collections.abc import Callable, Sequence, Set
from itertools import count

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.lexer import SPACE, tokenize
from hdrlint.preprocessor.records import Macro
from hdrlint.preprocessor.replacements import Part, parts_of, trimmed

MacroLookup = Callable[[str], Macro | None]

_ARGUMENT_PUNCTUATION = frozenset("(,)")
_OMITTED: list[str] = []  # an argument that is not even there as an empty one


class _Painted(str):
    __slots__ = ()


class _EndOf(str):
    """Marks the end of the replacement of the macro that it names."""

    __slots__ = ()


class Placed(str):
    """A macro's name that knows its line in the file, for `__LINE__`."""

    line: int


class _Call(Struct, gc=False):
    arguments: list[list[str]]
    variadic: int  # the index of the variable ones, or -1
    expanded: dict[int, list[str]] = {}


def bounded(lookup: MacroLookup, most: int) -> MacroLookup:
    """Return a lookup that gives up after so many calls, for an expansion that is only a guess."""
    calls = count()

    def counted(name: str) -> Macro | None:
        if next(calls) > most:
            raise UnreadableError
        return lookup(name)

    return counted


class Expander:
    def __init__(
        self, lookup: MacroLookup, spaced: bool = False, inert: Set[str] = frozenset()
    ) -> None:
        """`inert` holds tokens that need not be looked up, and may grow."""
        self._lookup = lookup
        self._inert = inert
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
        lookup, disabled, inert = self._lookup, self._disabled, self._inert
        output: list[str] = []
        while stack:
            token = stack.pop()
            if token in inert:
                output.append(token)
            elif type(token) is _EndOf:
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
        parts = parts_of(macro.body or "", macro.parameters, self._spaced)
        if (parameters := macro.parameters) is None:
            return parts[0].tokens if len(parts) == 1 else self._substitute(parts, _Call([], -1))
        wanted = len(parameters)
        is_variadic = wanted > 0 and parameters[-1].endswith("...")
        arguments = self._take_arguments(stack, wanted if is_variadic else 0)
        if arguments is None:
            return None
        if len(arguments) != wanted:
            self._miscounted(macro, arguments)
        elif is_variadic and arguments == [[]]:
            arguments = []
        arguments += [_OMITTED] * (wanted - len(arguments))
        return self._substitute(parts, _Call(arguments, wanted - 1 if is_variadic else -1))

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
            if token not in _ARGUMENT_PUNCTUATION and token not in disabled:
                arguments[-1].append(token)
            elif type(token) is _EndOf:
                ended.append(token)
            elif token == ")" and depth == 0:
                del stack[index:]
                disabled.difference_update(ended)
                return [trimmed(argument) for argument in arguments] if self._spaced else arguments
            elif token == "," and depth == 0 and len(arguments) != most:
                arguments.append([])
            else:
                depth += (token == "(") - (token == ")")
                is_painted = token in disabled and token not in ended
                arguments[-1].append(_Painted(token) if is_painted else token)
        self._unclosed()
        return None

    def _substitute(self, parts: Sequence[Part], call: _Call) -> list[str]:
        result: list[str] = []
        is_open = False  # whether the last token of the result may be pasted to
        for part in parts:
            tokens = self._operand(part, call)
            if not part.is_pasted:
                result += tokens
                is_open = bool(tokens)
            elif is_open and result[-1] == "," and part.parameter == call.variadic:
                # `, ## __VA_ARGS__` drops the comma if they are left out.
                is_open = tokens is not _OMITTED
                result[-1:] = [",", *tokens] if is_open else []
            elif is_open and tokens:
                result[-1:] = [*_paste(result[-1], tokens[0]), *tokens[1:]]
            elif tokens:
                result += tokens
                is_open = True
            if len(result) > limits.MACRO_TOKENS:
                break
        return result

    def _operand(self, part: Part, call: _Call) -> Sequence[str]:
        tokens: Sequence[str]
        if part.optional is not None:
            is_present = any(token != SPACE for token in self._argument(call.variadic, call))
            tokens = self._substitute(part.optional, call) if is_present else ()
        elif part.parameter is None:
            tokens = part.tokens
        elif part.is_raw:
            tokens = call.arguments[part.parameter]
        else:
            tokens = self._argument(part.parameter, call)
        return [_stringize(tokens)] if part.is_quoted else tokens

    def _argument(self, number: int, call: _Call) -> list[str]:
        """Return an argument with its own macros replaced."""
        tokens = call.arguments[number]
        if all(map(self._inert.__contains__, tokens)):
            return tokens
        if number not in call.expanded:
            call.expanded[number] = self._expand(tokens)
        return call.expanded[number]


def _paste(left: str, right: str) -> list[str]:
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
