"""The small pieces of a declaration: names, template arguments, attributes, declarators."""

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.lexer import is_name
from hdrlint.scanner import keywords
from hdrlint.scanner.keywords import BRACKETS, Dialect, looks_like_macro
from hdrlint.scanner.records import Trait
from hdrlint.scanner.stream import Stream

_STEPS_PER_TOKEN = 8  # a search for `>` is that much slower than one for `)`
_VALUE_STARTS = frozenset({"&", "-", "!", "{", "new", "sizeof", "true", "false", "nullptr", "["})


class Name(Struct, frozen=True):
    """`a::b<T>::c`, `~c` or `operator+`, as the tokens from `start` up to `end`."""

    start: int
    end: int
    last: int  # index of the final part
    text: str
    qualifier: str = ""
    has_arguments: bool = False  # on the final part


class Declarator(Struct, frozen=True):
    name: Name | None
    end: int
    is_function: bool = False
    is_bare: bool = True  # neither a pointer, nor an array, nor a function
    pointer: str = ""  # "const" or "mutable" if what is declared is a pointer
    parameters: int = 0  # index of the bracket that opens them


class Syntax:
    """Reads pieces of syntax. Each method takes the index where its piece starts."""

    def __init__(self, stream: Stream, dialect: Dialect) -> None:
        self.tokens = stream.tokens
        self.closer = stream.closer
        self._effort = stream.effort
        self._dialect = dialect
        self._keywords = dialect.keywords

    def is_identifier(self, token: str) -> bool:
        return token not in self._keywords and (token.isidentifier() or is_name(token))

    def starts_name(self, index: int) -> bool:
        token = self.tokens[index]
        return self.is_identifier(token) or (self._dialect.cxx and token in ("::", "~", "operator"))

    def name(self, start: int) -> Name:
        tokens = self.tokens
        if not self._dialect.cxx:
            return Name(start, start + 1, start, tokens[start])
        parts: list[str] = []
        index = start + (tokens[start] == "::")
        while True:
            last = index = index + (tokens[index] == "template")
            if tokens[index] == "operator":
                text, index = self._operator_name(index)
            elif tokens[index] == "~":
                text, index = "~" + tokens[index + 1], index + 2
            else:
                text, index = tokens[index], index + 1
            end = self.after_arguments(index) if tokens[index] == "<" else index
            if tokens[end] != "::" or tokens[end + 1] in ("*", ""):
                return Name(start, end, last, text, "::".join(parts), end > index)
            parts.append(text)
            index = end + 1

    def _operator_name(self, start: int) -> tuple[str, int]:
        tokens = self.tokens
        end = start + 2
        while tokens[end] not in ("(", ";", "{", ",", ""):
            is_type = tokens[end] == "<" and is_name(tokens[end - 1])
            end = max(self.after_arguments(end) if is_type else 0, end + 1)
        end += tokens[end - 1] == "("  # `operator()`
        return "".join(tokens[start:end]), end

    def after_arguments(self, opening: int) -> int:
        """Return the index after `<...>`, or that of the `<` if it opens nothing."""
        return self._angles(opening, False) or self._angles(opening, True) or opening

    def _angles(self, opening: int, expect_comparisons: bool) -> int:
        tokens = self.tokens
        depth = 1
        index = opening
        while index < opening + limits.TEMPLATE_ARGUMENT_TOKENS:
            index += 1
            token = tokens[index]
            if token == "<":
                before, after = tokens[index - 1], tokens[index + 1]
                compares = before == "value" or after == "sizeof" or after[:1].isdigit()
                depth += is_name(before) and not (expect_comparisons and compares)
            elif token == ">" or token == ">>":
                depth -= len(token)
                if depth <= 0:
                    return index + 1
            elif token == "(" or token == "[" or (token == "{" and tokens[index + 1] == "}"):
                index = self.closer(index)
            elif token in (";", "{", "}", ")", "]", ""):
                break
        self._effort.look_ahead(_STEPS_PER_TOKEN * (index - opening))
        return 0

    def attributes(self, index: int) -> tuple[int, int]:
        """Skip any attributes. Return the index after them, and the traits that they give."""
        tokens = self.tokens
        traits = 0
        while True:
            if tokens[index] == "[" and tokens[index + 1] == "[":
                end = self.closer(index)
            elif tokens[index] in keywords.ATTRIBUTES and tokens[index + 1] == "(":
                end = self.closer(index + 1)
            else:
                return index, traits
            for word in tokens[index:end]:
                traits |= keywords.ATTRIBUTE_TRAITS.get(word, 0)
            index = end + 1

    def declarator(self, index: int, depth: int = 0) -> Declarator:
        """Read `*const name[3]`, `(*name)(int)` or `name(int)`."""
        if depth > limits.SCOPE_NESTING:
            raise UnreadableError(
                f"brackets nested deeper than the limit of {limits.SCOPE_NESTING}"
            )
        tokens = self.tokens
        index, pointer = self._pointers(index)
        if tokens[index] == "(":
            inner = self.declarator(index + 1, depth + 1)
            index = self.closer(index) + 1
        elif self.starts_name(index):
            name = self.name(index)
            inner, index = Declarator(name, name.end), name.end
        else:
            inner = Declarator(None, index)
        first_suffix = index
        is_function = tokens[index] == "(" and not self._holds_values(index)
        while (tokens[index] == "[" and tokens[index + 1] != "[") or (
            tokens[index] == "(" and is_function
        ):
            index = self.closer(index) + 1
        if not inner.is_bare:
            return Declarator(
                inner.name, index, inner.is_function, False, inner.pointer, inner.parameters
            )
        is_bare = not pointer and index == first_suffix
        return Declarator(inner.name, index, is_function, is_bare, pointer, first_suffix)

    def _pointers(self, index: int) -> tuple[int, str]:
        tokens = self.tokens
        pointer = ""
        while True:
            token = tokens[index]
            if token in keywords.POINTERS:
                pointer = "mutable" if token in ("*", "^") else "const"
            elif token == "const":
                pointer = pointer and "const"
            elif token in keywords.ATTRIBUTES and tokens[index + 1] == "(":
                index = self.closer(index + 1)
            elif self.is_identifier(token):
                end = self.name(index).end
                if tokens[end] == "::":  # a pointer to member
                    index = end
                elif not self._is_stray_macro(index):
                    return index, pointer
            elif token not in self._dialect.specifiers and token != "...":
                return index, pointer
            index += 1

    def _is_stray_macro(self, index: int) -> bool:
        """Match `WINAPI` in `char *WINAPI name(void)` and `(WINAPI *name)`."""
        after = self.tokens[index + 1]
        return after == "*" or (looks_like_macro(self.tokens[index]) and self.is_identifier(after))

    def _holds_values(self, opening: int) -> bool:
        """Whether `name(...)` constructs an object: no parameter starts like a value."""
        if not self._dialect.cxx:
            return False
        first, second = self.tokens[opening + 1], self.tokens[opening + 2]
        if first in _VALUE_STARTS:
            return (first, second) != ("[", "[")
        return first not in (")", "::", "...") and not is_name(first)

    def expression_end(self, index: int) -> int:
        """Return the index of the `,`, `;` or closing bracket that ends an expression."""
        tokens = self.tokens
        while (token := tokens[index]) not in (",", ";", "}", ")", ""):
            if token in BRACKETS:
                index = self.closer(index) + 1
            elif token == "<" and self._dialect.cxx and is_name(tokens[index - 1]):
                index = max(self.after_arguments(index), index + 1)
            else:
                index += 1
        return index

    def statement_end(self, index: int) -> int:
        """Return the index after the next `;` or block: where to go on after strange code."""
        tokens = self.tokens
        while (token := tokens[index]) not in ("}", ""):
            index = (self.closer(index) if token in BRACKETS else index) + 1
            if token in (";", "{"):
                break
        return index

    def trailer(self, index: int) -> tuple[int, int]:
        """Skip what may follow a declarator: `const noexcept -> T requires C<T> GUARDED_BY(m)`.

        Return the index after it, and the traits that it gives.
        """
        tokens = self.tokens
        traits = 0
        while (token := tokens[index]) not in (";", ",", "=", "{", ":", "}", "", "try"):
            end, found = self.attributes(index)
            if end > index:
                index, traits = end, traits | found
            elif token in ("->", "requires") and self._dialect.cxx:
                return self._constraint_end(index), traits
            elif token in keywords.FUNCTION_SUFFIXES or (
                self.is_identifier(token) and looks_like_macro(token)
            ):
                traits |= 0 if token in keywords.FUNCTION_SUFFIXES else Trait.UNSURE
                index = self.closer(index + 1) + 1 if tokens[index + 1] == "(" else index + 1
            else:
                break
        return index, traits

    def _constraint_end(self, index: int) -> int:
        tokens = self.tokens
        while (token := tokens[index]) not in (";", ",", "=", "{", ":", "}", ""):
            if token == "requires" and tokens[index - 1] in ("requires", "&&", "||"):
                index = self.statement_end(index)
            elif token == "<":
                index = max(self.after_arguments(index), index + 1)
            else:
                index = (self.closer(index) if token in BRACKETS else index) + 1
        return index

    def after_requires(self, index: int) -> int:
        """Return the index after `requires A<T> && (B<T> || C<T>)`, which a declaration follows."""
        tokens = self.tokens
        while True:
            index += 1
            if tokens[index] == "requires":
                index = self.statement_end(index)
            elif tokens[index] == "(":
                index = self.closer(index) + 1
            elif tokens[index]:
                index = self.name(index).end
            if tokens[index] not in ("&&", "||"):
                return index

    def body_start(self, index: int) -> int:
        """Return the index of a function's `{`, past `try` and `: member(1), other{2}`."""
        tokens = self.tokens
        while (token := tokens[index]) not in (";", "}", ""):
            if token == "{" and not (
                self.is_identifier(tokens[index - 1]) or tokens[index - 1] in (">", ">>")
            ):
                break
            index = (self.closer(index) if token in BRACKETS else index) + 1
        return index
