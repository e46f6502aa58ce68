"""Collecting the names that a stretch of code uses, past locals, members and labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, islice

from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import NAME_START, Position, is_name
from hdrlint.scanner import keywords
from hdrlint.scanner.keywords import SELECTORS, Dialect, looks_like_macro
from hdrlint.scanner.locals import AFTER_DECLARED_NAME, LocalDeclarations
from hdrlint.scanner.loose_code import (
    LANGUAGE_SUPPORT,
    literal_operator,
    literal_suffix,
    loose_names,
)
from hdrlint.scanner.records import Form, Use
from hdrlint.scanner.stream import Stream

# One header has each of these. `s` has two, and compilers have their own use for `h`, `d` and `i`.
_TELLING_SUFFIXES = frozenset({"ns", "us", "ms", "min", "sv"})


class Gathered:
    """What the walkers over one file have gathered."""

    def __init__(self) -> None:
        self.uses: dict[tuple[str, str, Form, Condition, int], Use] = {}
        self.internal: set[str] = set()  # each shared function's use of these is kept
        self.members: set[str] = set()
        self.mentions: set[str] = set()
        self.implied: set[str] = set()
        self.directives: dict[str, None] = {}

    def add(self, use: Use) -> None:
        owner = use.owner if use.name in self.internal else bool(use.owner)
        key = use.name, use.scope, use.form, use.condition, owner
        self.uses.setdefault(key, use)


class Walker:
    def __init__(self, stream: Stream, dialect: Dialect, found: Gathered) -> None:
        self.owner: Position = 0
        self._stream = stream
        self._tokens = tokens = stream.tokens
        self._dialect = dialect
        self._found = found
        self._locals: set[str] = set()
        self._blocks: list[list[str]] = [[]]
        self._heading: list[str] = []  # declared in `for (...)`, for the block that follows
        self._declarations = LocalDeclarations(tokens, dialect, self._locals)
        self._seen: dict[tuple[str, bool], set[str]] = defaultdict(set)
        self._attribute_names: set[int] = set()
        self._scope = ""
        self._handlers = _CXX_HANDLERS if dialect.cxx else _C_HANDLERS
        self._inert = set(_inert_words(dialect))
        for use in stream.macro_uses.values():
            found.add(use)
            if not use.condition and not use.name.islower():
                self._inert.add(use.name)
        found.members.update(compress(islice(tokens, 1, None), map(SELECTORS.__contains__, tokens)))

    def is_identifier(self, token: str) -> bool:
        return is_name(token) and token not in self._dialect.keywords

    def open_scope(self) -> int:
        self._blocks.append([])
        return len(self._blocks) - 1

    def close_scope(self, depth: int) -> None:
        while len(self._blocks) > depth:
            self._locals.difference_update(self._blocks.pop())
        self._heading.clear()

    def declare(self, name: str) -> None:
        if name not in self._locals:
            self._locals.add(name)
            self._blocks[-1].append(name)

    def mention(self, tokens: Sequence[str]) -> None:
        """Record that any name in some code that is not parsed may be a use."""
        names, members = loose_names(tokens)
        self._found.members |= members
        self._found.mentions |= names.union(filter(is_name, tokens)) - self._dialect.keywords

    def walk(self, start: int, end: int, scope: str, in_parameters: bool = False) -> None:
        """Record the uses in a range of tokens. This is the hot loop: most tokens stop at once."""
        inert, local, handlers = self._inert, self._locals, self._handlers
        seen = self._seen[scope, bool(self.owner)]
        if in_parameters:  # one may shadow a static, and must then be seen to be declared
            seen -= self._found.internal.intersection(self._tokens[start:end])
        self._scope = scope
        for index, token in enumerate(self._tokens[start:end], start):
            if token in inert or token in local or token in seen:
                continue
            if token in handlers:
                handlers[token](self, index)
            elif token[0] not in NAME_START or not (token.isidentifier() or is_name(token)):
                self._literal(token, index)
            elif self._name(index, start, scope, in_parameters):
                seen.add(token)

    def record(self, name: str, index: int, scope: str, form: Form) -> bool:
        """Record a use. Return whether it makes every later use of the name redundant."""
        position, condition, is_spelled = self._stream.place(index)
        if not is_spelled:
            form = Form.FROM_MACRO
        self._found.add(Use(name, scope, form, position, condition, self.owner))
        is_exposed = self.owner and name in self._found.internal
        return not condition and form <= Form.CALL and not is_exposed

    def note_internal(self, name: str) -> None:
        self._found.internal.add(name)

    def _name(self, index: int, start: int, scope: str, in_parameters: bool) -> bool:
        tokens = self._tokens
        token, after = tokens[index], tokens[index + 1]
        before = tokens[index - 1] if index > start else ""
        if before == "." or before == "->" or before == "goto":
            return False
        if index in self._attribute_names or (before == "[" and tokens[index - 2] == "["):
            return False
        if before == "::" or after == "::":
            return False
        if before in self._dialect.tags or before == "typename":
            self._tag(index, scope, in_parameters)
            return False
        if before in ("template", "~") and tokens[index - 2] in SELECTORS:
            self._found.members.add(token)
            if before == "~":  # `p->~Alias()`
                self._found.mentions.add(token)
            return False
        if after == ":" and before in (";", "{", "}"):  # a label
            return False
        if after in AFTER_DECLARED_NAME and self._is_declared(index, start, in_parameters):
            return False
        return self.record(token, index, scope, self._form(index + 1))

    def _is_declared(self, index: int, start: int, in_parameters: bool) -> bool:
        tokens, declarations = self._tokens, self._declarations
        token, before = tokens[index], tokens[index - 1]
        is_capture = before in ("[", "&") and tokens[index + 1] == "=" and self._dialect.cxx
        if not is_capture and not declarations.declares(index, start, in_parameters):
            return False
        self.declare(token)
        if not in_parameters:
            is_doubtful = before[0] in NAME_START and looks_like_macro(before)
            if is_capture or tokens[index + 1] == ":":  # `[n = n]`, `for (int n : n)`
                is_doubtful |= token in self._initialiser(index + 2)
            if (opening := declarations.round_bracket(index, start)) is not None:
                self._heading.append(token)
                # With no block to end with, it hides its namesakes for longer than it should.
                is_doubtful |= tokens[self._stream.closer(opening) + 1] != "{"
            if is_doubtful:
                self._found.mentions.add(token)
        return True

    def _initialiser(self, start: int) -> list[str]:
        end = start
        while self._tokens[end] not in ("]", ";", "{", "=", ""):
            end += 1
        return self._tokens[start:end]

    def _form(self, after: int) -> Form:
        token = self._tokens[after]
        if token == "(":
            return Form.CALL
        if token == "const":
            token = self._tokens[after + 1]
        return Form.POINTER if token == "*" or token == "&" or token == "&&" else Form.PLAIN

    def _qualified_name(self, colons: int) -> None:
        """Handle a name at its first `::`, since its parts may look like locals or known names."""
        tokens, scope = self._tokens, self._scope
        head, before = tokens[colons - 1], tokens[colons - 2]
        is_global = not self.is_identifier(head)
        if before == "::" and not is_global:
            return
        if head in self._locals or before == "template":
            # A local hides a namespace or a class only if it is a type itself.
            last = colons + 1
            while tokens[last + 1] == "::":
                last += 2
            self.mention(tokens[colons - 1 : last + 1])
            return
        if head in (">", ">>") or (head == ")" and tokens[colons + 1].endswith(("type", "value"))):
            return
        index = last = colons + 1 if is_global else colons - 1
        if not self.is_identifier(tokens[index]):
            return
        while tokens[last + 1] == "::" and self.is_identifier(tokens[last + 2]):
            last += 2
        name = "".join(tokens[index - is_global : last + 1])
        if name.startswith("std::"):
            scope = ""
            if name == "std::move" and self._has_second_argument(last + 1):
                self._found.implied.add("std::move_backward")  # the one from <algorithm>
                return
        if tokens[last + 1] != "::" or tokens[last + 2] != "operator":
            # Where a macro supplies only the namespace, the name is still the file's own use.
            is_spelled = self._stream.place(index)[2] and self._stream.place(last)[2]
            self.record(name, index if is_spelled else last, scope, self._form(last + 1))

    def _has_second_argument(self, opening: int) -> bool:
        tokens = self._tokens
        index = opening + 1
        while tokens[opening] == "(" and (token := tokens[index]) not in (",", ")", "<", ";", ""):
            index = (self._stream.closer(index) if token in keywords.BRACKETS else index) + 1
        return tokens[opening] == "(" and tokens[index] == ","

    def _tag(self, index: int, scope: str, in_parameters: bool) -> None:
        """Handle the name after `struct`, `class` or `typename`."""
        tokens = self._tokens
        token, keyword, after = tokens[index], tokens[index - 1], tokens[index + 1]
        is_parameter = keyword in ("class", "typename") and after in (",", ">", "=", ">>")
        if is_parameter or (after in ("{", ":", "final") and not in_parameters):
            self.declare(token)
        elif keyword == "typename":
            self.record(token, index, scope, Form.PLAIN)
        else:
            is_indirect = self._form(index + 1) is Form.POINTER or after == ";"
            is_indirect = is_indirect or tokens[index - 2] in ("typedef", "extern")
            self.record(token, index, scope, Form.TAG_POINTER if is_indirect else Form.TAG)

    def _literal(self, token: str, index: int) -> None:
        self._inert.add(token)
        if suffix := literal_suffix(token):
            self._found.mentions.add(suffix)  # `"%"PRIu64`
        if suffix and self._dialect.cxx:
            self._found.implied.add(literal_operator(suffix))
            if suffix in _TELLING_SUFFIXES:
                self.record(literal_operator(suffix), index, "", Form.CALL)

    def _enter_block(self, index: int) -> None:
        block: list[str] = []
        if self._heading and self._tokens[index - 1] in (")", "else"):
            block = [name for name in self._heading if name in self._blocks[-1]]
            self._blocks[-1] = [name for name in self._blocks[-1] if name not in block]
            self._heading.clear()
        self._blocks.append(block)

    def _leave_block(self, index: int) -> None:
        if len(self._blocks) > 1:
            block = self._blocks.pop()
            if self._tokens[index + 1] == "else":  # `if (auto x = f()) {...} else {x}`
                self._blocks[-1] += block
                self._heading += block
            else:
                self._locals.difference_update(block)

    def _hidden_tag(self, index: int) -> None:
        """A local hides no tag, but `walk` passes over the name in `sizeof(struct name)`."""
        if (name := self._tokens[index + 1]) in self._locals:
            self._found.mentions.add(f"struct {name}")

    def _enumerators(self, index: int) -> None:
        tokens = self._tokens
        self._hidden_tag(index)
        if "{" in (head := tokens[index : index + 6]) and "(" not in head and "=" not in head:
            opening = index + head.index("{")
            for item in range(opening + 1, self._stream.closer(opening)):
                if tokens[item - 1] in ("{", ","):
                    self.declare(tokens[item])
                    if head[1] in ("class", "struct"):  # it hides nothing outside the braces
                        self._found.mentions.add(tokens[item])

    def _attribute(self, index: int) -> None:
        """In `__attribute__((noreturn, aligned(N)))` only `N` is a use."""
        tokens = self._tokens
        index += 1 + (tokens[index] == "__attribute__")
        while tokens[index] in ("(", ","):
            self._attribute_names.add(index + 1)
            index = self._stream.closer(index + 2) + 1 if tokens[index + 2] == "(" else index + 2

    def _language_support(self, index: int) -> None:
        self._found.implied.add(LANGUAGE_SUPPORT[self._tokens[index]])

    def _new(self, index: int) -> None:
        if self._tokens[index + 1] == "(":
            self._found.implied.add("std::nothrow_t")

    def _for(self, index: int) -> None:
        """Match `for (int x : {1, 2})`."""
        tokens = self._tokens
        if tokens[index + 1] == "(":
            head = tokens[index : self._stream.closer(index + 1)]
            if head[-1] == "}" and "{" in head and head[head.index("{") - 1] == ":":
                self._found.implied.add("std::initializer_list")

    def _auto(self, index: int) -> None:
        """Match `auto &[a, b] = ...` and `auto x = {1, 2}`."""
        tokens = self._tokens
        opening = index + 1 + (tokens[index + 1] in keywords.POINTERS)
        if tokens[opening] == "[":
            for name in filter(is_name, tokens[opening : self._stream.closer(opening)]):
                self.declare(name)
            self._found.members.add("get")
        elif tokens[opening + 1 : opening + 3] == ["=", "{"]:
            self._found.implied.add("std::initializer_list")

    def _using(self, index: int) -> None:
        tokens = self._tokens
        if tokens[index + 2] == "=":
            self.declare(tokens[index + 1])
            return
        last = index + 1
        while tokens[last + 1] == "::" or (tokens[last] in ("::", "namespace", "enum")):
            last += 1
        if tokens[index + 1] == "namespace":
            self._found.directives["".join(tokens[index + 2 : last + 1])] = None
            self._found.mentions.add(tokens[last])
        else:
            # The name is a local from here on, but overloads elsewhere still count.
            self._found.mentions.add(tokens[last])
            self.declare(tokens[last])

    def _namespace_alias(self, index: int) -> None:
        if self._tokens[index + 2] == "=":
            self.declare(self._tokens[index + 1])


_C_HANDLERS: dict[str, Callable[[Walker, int], None]] = {
    "{": Walker._enter_block,
    "}": Walker._leave_block,
    "enum": Walker._enumerators,
    **dict.fromkeys(("struct", "union"), Walker._hidden_tag),
    **dict.fromkeys(("__attribute__", "__declspec"), Walker._attribute),
}
_CXX_HANDLERS = {
    **_C_HANDLERS,
    **dict.fromkeys(LANGUAGE_SUPPORT, Walker._language_support),
    "::": Walker._qualified_name,
    "using": Walker._using,
    "new": Walker._new,
    "auto": Walker._auto,
    "for": Walker._for,
    "namespace": Walker._namespace_alias,
}


@cache
def _inert_words(dialect: Dialect) -> frozenset[str]:
    handled = _CXX_HANDLERS if dialect.cxx else _C_HANDLERS
    return (keywords.PUNCTUATION | dialect.keywords).difference(handled)
