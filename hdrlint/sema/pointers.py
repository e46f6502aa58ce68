"""Telling a C pointer that is only passed on from one that is used.

    commit *head = repo_head(repo);
    print(commit_id(head));          // no need for the body of `struct commit`
    copy = *head;                    // but here there is

C needs a struct's body to select a member, to have a value of it, and to step a pointer to it. No
conversion or operator hides any of those, so it is enough to find every name whose type leads to
the struct, and to count the `*`s and `[]`s around it. Names are not told from their namesakes, and
whatever is not understood needs the body.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.base.memo import Memo
from hdrlint.preprocessor.lexer import Text, is_name, tokenize
from hdrlint.scanner import keywords
from hdrlint.scanner.records import Declaration, Form, Kind
from hdrlint.sema.expansions import Expansion
from hdrlint.sema.file_facts import FileFacts

Depths = dict[str, int]  # how many pointers lie between a name and the struct, at the least

_STEPS = frozenset({"+", "-", "++", "--", "+=", "-="})
_MAY_TOUCH = re.compile(r"[*\[+]|-(?!>|\d)|[\w)](?<!return) *-\d|typeof|__auto_type|typedef")
_DEDUCING = keywords.TYPE_OPERATORS | {"auto", "__auto_type"}
_TESTS = frozenset({"if", "while", "for", "switch", "assert"})


class _UsedError(Exception):
    """The body may be needed."""


class Pointers:
    def __init__(self, file: FileFacts) -> None:
        self._file = file
        self._uses = file.implicit_uses
        self._answers: dict[int, bool] = {}

    def are_only_passed_on(self, struct: Declaration) -> bool:
        if id(struct) not in self._answers:
            self._answers[id(struct)] = self._has_all_its_code and self._passes_on(struct)
        return self._answers[id(struct)]

    @cached_property
    def _has_all_its_code(self) -> bool:
        """Whether it is C, and shares no name with an includer or with code that it includes."""
        file, outline = self._file, self._file.node.outline
        return not (
            file.node.has_cxx_syntax
            or file.symbols.is_malformed
            or any(include.line > outline.code_line for include in outline.includes)
            or (file.node.is_header and any(u.form is not Form.TEST for u in file.unknown_uses))
        )

    def _passes_on(self, struct: Declaration) -> bool:
        uses, members = self._uses, struct.members
        if not members or struct.tag == "enum" or uses.may_name_any(members) or not self._code:
            return False
        if not self._code.selected.isdisjoint(members):
            return False  # in a macro that only its users expand
        try:
            types = self._types_leading_to(struct)
            holders = self._declared_elsewhere(types)
            declarators = self._code.declarators(types)
            for index, depth in declarators.items():
                _lower(holders, self._code.tokens[index], depth)
            if uses.macros_name_any({*types, *holders, f"struct {struct.name}"}):
                return False
            for index, token in enumerate(self._code.tokens):
                if token in holders and not (index in declarators or self._code.declares(index)):
                    self._code.follow(index, holders[token])
        except _UsedError:
            return False
        return True

    @cached_property
    def _code(self) -> "_Code | None":
        try:
            text = Text(self._file.index.graph.project.sources.text(self._file.node.path))
            tokens = tokenize(text.code)
            return _Code(tokens, self._file) if _DEDUCING.isdisjoint(tokens) else None
        except (UnreadableError, _UsedError):
            return None

    def _types_leading_to(self, struct: Declaration) -> Depths:
        """Return the tag, and each typedef of it or of a pointer to it."""
        types, before = {struct.name: 0}, None
        aliases = [each for _, each in self._uses.followed if each.kind is Kind.ALIAS]
        while types != before:
            before = dict(types)
            for alias in aliases:
                for depth in _result_depths(alias.signature, before):
                    if "[" in alias.signature and not depth:
                        raise _UsedError
                    _lower(types, alias.name, depth)
        # A prototype's `struct s *` is a type of its own, unless the tag is declared above it.
        naming = re.compile(rf"\b(?:struct|union) {struct.name}\b")
        declarers = {
            node
            for node, each in self._uses.followed
            if each.name in types and each.kind >= Kind.CLASS
        }
        for node, each in self._uses.followed:
            if node not in declarers and naming.search(each.signature):
                raise _UsedError
        return types

    def _declared_elsewhere(self, types: Depths) -> Depths:
        holders: Depths = {}
        for _, declaration in self._uses.followed:
            is_entity = declaration.kind <= Kind.VARIABLE
            signatures = {declaration.name: declaration.signature} if is_entity else {}
            for name, signature in (*signatures.items(), *(declaration.members or {}).items()):
                tokens = signature.split()
                if not _DEDUCING.isdisjoint(tokens):
                    raise _UsedError
                if name not in signatures and not self._uses.may_name_any({name}):
                    continue
                if 0 in (_pointer_end(tokens, at, types)[1] for at in _places(tokens, types)):
                    raise _UsedError
                for depth in _result_depths(signature, types):
                    _lower(holders, name, depth)
        return holders


class _Code:
    """A file's tokens, directives included, with their brackets."""

    def __init__(self, tokens: Sequence[str], file: FileFacts) -> None:
        self.tokens = [";", *tokens, ";", ";"]
        self.selected = {name for left, name in pairwise(tokens) if left in ("->", ".")}
        self._file = file
        self._touching = Memo(self._may_touch_arguments)
        self._partner: dict[int, int] = {}
        self._around: list[int] = []  # the bracket that each token stands in, or 0
        opened = [0]
        for index, token in enumerate(self.tokens):
            if token in (")", "]", "}"):
                if keywords.BRACKETS.get(self.tokens[opening := opened.pop()]) != token:
                    raise _UsedError  # the branches of an `#if` share a bracket
                self._partner |= {opening: index, index: opening}
            self._around.append(opened[-1])
            if token in keywords.BRACKETS:
                opened.append(index)
            if len(opened) > limits.POINTER_NESTING:
                raise _UsedError
        if len(opened) > 1:
            raise _UsedError

    def declarators(self, types: Depths) -> dict[int, int]:
        """Return where names are declared with some types, and their depths. Check each cast."""
        tokens, found = self.tokens, {}
        for start in _places(tokens, types):
            index, depth = _pointer_end(tokens, start, types)
            if not depth or self._is_in_typedef(start):
                raise _UsedError
            if tokens[index] in (")", ","):
                self._follow_cast(self._around[start], depth)
                continue
            for name, stars in (
                (index, depth),
                *self._later_declarators(index, types[tokens[start]]),
            ):
                if not (stars and is_name(tokens[name])) or is_name(tokens[name + 1]):
                    raise _UsedError
                found[name] = stars
        return found

    def declares(self, index: int) -> bool:
        """Match the last of `other_t **name`, where the `*`s take no value."""
        index -= 1
        while self.tokens[index] == "*":
            index -= 1
        before, entries = self.tokens[index], self._file.lookup.visible(self.tokens[index])
        is_type = bool(entries) and all(each.kind >= Kind.CLASS for _, each in entries)
        return before in keywords.C.types or (is_type and not self._file.macros[before])

    def follow(self, index: int, depth: int) -> None:
        """Check all that is done to the value of a name."""
        self._follow_value(self._chain_start(index), index, depth)

    def _is_in_typedef(self, index: int) -> bool:
        while is_name(self.tokens[index]) and self.tokens[index] != "typedef":
            index -= 1
        return self.tokens[index] == "typedef"

    def _later_declarators(self, first: int, depth: int) -> Iterator[tuple[int, int]]:
        """Yield `b` of `T *a = f(x), *b;`."""
        tokens, opening = self.tokens, self._around[first]
        if tokens[opening] == "(" and tokens[opening - 1] != "for":
            return  # a parameter
        index = first
        while tokens[index] not in (";", ")", "}") and tokens[index - 1 : index + 1] != [")", "{"]:
            if tokens[index] == ",":
                yield _pointer_end(tokens, index, {",": depth})
            index = (self._partner[index] if tokens[index] in keywords.BRACKETS else index) + 1

    def _follow_cast(self, opening: int, depth: int) -> None:
        """A type with no name is a cast, a prototype's parameter or a macro's argument."""
        tokens = self.tokens
        if tokens[opening] != "(":
            raise _UsedError
        if self._is_call(opening):
            self._follow_argument(opening, depth, is_type=True)
            return
        end = self._partner[opening] + 1
        while tokens[end] in ("&", "*"):
            end += 1
        if not is_name(tokens[end]):
            raise _UsedError
        while tokens[end + 1] in ("(", "[", "->", "."):
            end = self._partner.get(end + 1, end + 2)
        self._follow_value(opening, end, depth)

    def _follow_value(self, start: int, end: int, depth: int) -> None:
        tokens = self.tokens
        while tokens[end + 1] in ("(", "["):
            depth -= tokens[end + 1] == "["
            end = self._partner[end + 1]
        if tokens[end + 1] in ("->", "."):
            return  # a namesake, since no member of the struct is named
        if tokens[end + 1] in ("#", "]"):
            raise _UsedError  # the expression goes on in a branch, or is `i[p]`
        while True:
            if depth <= (tokens[start - 1] in _STEPS or tokens[end + 1] in _STEPS):
                raise _UsedError
            if tokens[start - 1] not in ("*", "++", "--"):
                break
            depth -= tokens[start - 1] == "*"
            start -= 1
        if tokens[opening := self._around[start]] != "(":
            if tokens[opening] == "{" and tokens[opening - 1] == "(":
                raise _UsedError  # the value of a statement expression
        elif self._is_call(opening):
            self._follow_argument(opening, depth)
        else:  # the value of the brackets may be this one: `(c ? p : q)`
            self._follow_value(opening, self._partner[opening], depth)

    def _follow_argument(self, opening: int, depth: int, is_type: bool = False) -> None:
        callee = self.tokens[opening - 1]
        if self._file.macros[callee]:
            if is_type or self._touching[callee]:
                raise _UsedError
            self._follow_value(opening - 1, self._partner[opening], depth)
        elif callee not in _TESTS and not self._is_function(opening - 1):
            raise _UsedError  # it may be a macro that is out of sight

    def _is_call(self, opening: int) -> bool:
        before = self.tokens[opening - 1]
        return is_name(before) and before not in ("return", "sizeof", "else", "do", "case")

    def _is_function(self, index: int) -> bool:
        name = self.tokens[index]
        known = stdlib.lookup(name)
        return bool(
            self.tokens[index - 1] in ("->", ".")
            or any(each.kind is Kind.FUNCTION for _, each in self._file.lookup.visible(name))
            or (known and known.kind == "function" and known.origin == "iso" and name != "va_arg")
        )

    def _may_touch_arguments(self, name: str) -> bool:
        file = self._file
        expansion = Expansion(file.macros, file.index.graph.defines, lambda names: names)
        expansion.follow({name}, ())
        names = {name, *expansion.names}
        bodies = (macro.body or "" for each in names for _, macro in file.macros[each])
        return any("##" in body or _MAY_TOUCH.search(body) for body in bodies) or any(
            not (file.macros[each] or file.lookup.visible(each)) and each not in _TESTS
            for each in names
        )

    def _chain_start(self, index: int) -> int:
        """Return the start of `a.b(c)[d]->name`, given the index of the name."""
        tokens = self.tokens
        while tokens[index - 1] in ("->", "."):
            index -= 2
            while tokens[index] in (")", "]"):
                index = self._partner[index]
                index -= tokens[index] == "[" or tokens[index - 1] == "]" or self._is_call(index)
            if tokens[index - 1] == ")" and tokens[index] == "(":
                raise _UsedError  # a call, or a cast
        return index


def _lower(depths: Depths, name: str, depth: int) -> None:
    depths[name] = min(depth, depths.get(name, depth))


def _places(tokens: Sequence[str], types: Mapping[str, int]) -> Iterator[int]:
    """Yield where types are written. A member may have the name of one."""
    for index, token in enumerate(tokens):
        if token in types and (not index or tokens[index - 1] not in ("->", ".")):
            yield index


def _pointer_end(tokens: Sequence[str], index: int, types: Mapping[str, int]) -> tuple[int, int]:
    """Return the index after `T const **`, and its depth."""
    depth = types[tokens[index]]
    index += 1
    while index < len(tokens) and (tokens[index] == "*" or tokens[index] in keywords.QUALIFIERS):
        depth += tokens[index] == "*"
        index += 1
    return index, depth


def _result_depths(signature: str, types: Depths) -> Iterator[int]:
    """Yield the depths of the types that stand before the declared name."""
    tokens = signature.rpartition("@")[0].split()
    return (_pointer_end(tokens, index, types)[1] for index in _places(tokens, types))
