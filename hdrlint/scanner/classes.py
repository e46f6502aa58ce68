"""Reading `struct`, `class`, `union` and `enum` specifiers."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from hdrlint.scanner.keywords import looks_like_macro
from hdrlint.scanner.recorder import Recorder
from hdrlint.scanner.records import TAG_TRAITS, Form, Kind, Trait, qualify
from hdrlint.scanner.scopes import Head, Scope
from hdrlint.scanner.syntax import Name

_NO_FIELD = ("static ", "typedef ")
# What holding a value of some type does not need the body of.
_POINTED_TO = re.compile(r"\w+(?: const)? [*&]|(?:shared|weak)_ptr < [\w: ]+")


class ClassReader:
    def __init__(self, recorder: Recorder, read_members: Callable[[int, Scope], int]) -> None:
        self._out = recorder
        self._syntax = recorder.syntax
        self._walker = recorder.walker
        self._tokens = recorder.stream.tokens
        self._read_members = read_members

    def read(self, keyword: int, scope: Scope, head: Head) -> int:
        """Read from the keyword on, note the type in the head, and return the index after."""
        tokens = self._tokens
        is_scoped = tokens[keyword] == "enum" and tokens[keyword + 1] in ("class", "struct")
        name, index = self._name(keyword + 1 + is_scoped, tokens[keyword])
        head.has_type, head.type_name = True, name.text if name else "struct"
        opening = self._body(index)
        is_forward = tokens[opening] == ";" and name and not head.traits & Trait.TYPEDEF
        if tokens[opening] != "{" and not is_forward:
            return index
        head.traits |= TAG_TRAITS.get(tokens[keyword], 0)
        self._walker.walk(head.walked, keyword, scope.name)
        self._walker.mention(tokens[keyword : name.start if name else opening])
        if name and (name.qualifier or name.has_arguments):
            self._use_primary(name, scope, head)
        self._walker.walk(index, opening, qualify(scope.name, name.qualifier if name else ""))
        if name and is_forward:
            self._forward(name, scope, head)
            head.walked = opening
        elif tokens[keyword] == "enum":
            head.walked = self._enumeration(name, opening, is_scoped, scope, head)
        else:
            head.walked = self._class(name, index, opening, scope, head)
        head.tag = f"{tokens[keyword]} {name.text if name else '{}'}"
        return head.walked

    def _name(self, index: int, keyword: str) -> tuple[Name | None, int]:
        """Find the name in `EXPORT ALIGNED(8) name final`, where the macros are unknown."""
        tokens, syntax = self._tokens, self._syntax
        first = index = syntax.attributes(index)[0]
        while syntax.is_identifier(tokens[index]) and looks_like_macro(tokens[index]):
            after = syntax.closer(index + 1) + 1 if tokens[index + 1] == "(" else index + 1
            after = syntax.attributes(after)[0]
            if not syntax.is_identifier(tokens[after]):
                break
            index = after
        if not syntax.is_identifier(tokens[index]) and tokens[index] != "::":
            return None, index
        name = syntax.name(index)
        end = name.end + (tokens[name.end] in ("final", "sealed"))
        if index > first and tokens[end] not in ("{", ":") and keyword != "class":
            name = syntax.name(first)  # `struct POINT origin;`
            return name, name.end
        after = syntax.trailer(end)[0]
        is_decorated = self._out.dialect.cxx and tokens[after] in ("{", ":") and after == end + 1
        return name, after if is_decorated else end

    def _body(self, index: int) -> int:
        """Return the index of the `{` after the bases, or of whatever stands in its place."""
        tokens = self._tokens
        if tokens[index] != ":" or tokens[index + 1][:1].isdigit():
            return index
        while tokens[index] not in ("{", ";", "}", ""):
            if tokens[index] == "<":
                index = max(self._syntax.after_arguments(index), index + 1)
            else:
                index = (self._syntax.closer(index) if tokens[index] == "(" else index) + 1
        return index

    def _use_primary(self, name: Name, scope: Scope, head: Head) -> None:
        """`struct hash<Tile>` and `class Outer::Inner` need what they complete."""
        if name.has_arguments:
            head.traits |= Trait.SPECIALISATION
            self._walker.walk(name.start, name.end, scope.name)
        else:
            self._walker.record(name.qualifier, name.start, scope.name, Form.PLAIN)

    def _forward(self, name: Name, scope: Scope, head: Head) -> None:
        if head.traits & Trait.FRIEND:
            self._walker.mention([name.text])
        else:
            self._out.declare(
                name.text, name.last, Kind.FORWARD, scope, head.traits, "", None, name.qualifier
            )

    def _class(self, name: Name | None, bases: int, opening: int, scope: Scope, head: Head) -> int:
        tokens = self._tokens
        members: dict[str, str] = {}
        declarations = self._out.declarations
        own = len(declarations)
        if name:
            start = name.last + 1 if name.has_arguments else bases
            traits = head.traits & ~(Trait.TYPEDEF | Trait.STATIC) | Trait.DEFINITION
            signature = " ".join(tokens[start:opening])
            self._out.declare(
                name.text, name.last, Kind.CLASS, scope, traits, signature, members, name.qualifier
            )
        path = qualify(name.qualifier, name.text) if name else ""
        inner = scope.class_body(path, head.traits, members, self._out.dialect.cxx)
        closing = self._read_members(opening + 1, inner)
        if name and self._out.dialect.cxx and (held := _held_by_value(name.text, members)):
            declarations[own] = replace(declarations[own], held=held)
        if not name:
            head.members = members
            if scope.members is not None:  # `outer.inner.x` reaches them through the outer class
                scope.members.update(members)
        if not tokens[closing]:
            self._out.note_fault(opening, "a class is never closed")
        return closing + bool(tokens[closing])

    def _enumeration(
        self, name: Name | None, opening: int, is_scoped: bool, scope: Scope, head: Head
    ) -> int:
        tokens, out, walker = self._tokens, self._out, self._walker
        members: dict[str, str] = {}
        if name:
            traits = head.traits & ~Trait.TYPEDEF | Trait.DEFINITION
            out.declare(
                name.text, name.last, Kind.CLASS, scope, traits, "", members, name.qualifier
            )
        closing = self._syntax.closer(opening)
        depth = walker.open_scope()
        index = opening + 1
        while index < closing:
            end = min(self._syntax.expression_end(index), closing)
            if tokens[index + 1] == "(":  # a macro that lists enumerators
                out.has_unknown_macro_call = True
                walker.mention(tokens[index:end])
            elif self._syntax.is_identifier(tokens[index]):
                members[tokens[index]] = ""
                if not is_scoped:
                    out.declare(tokens[index], index, Kind.ENUMERATOR, scope)
                walker.declare(tokens[index])
                if end > index + 1:
                    walker.walk(index + 1, end, scope.name)
            index = end + 1
        walker.close_scope(depth)
        return closing + 1


def _held_by_value(name: str, members: dict[str, str]) -> str:
    """Return the types that the compiler's own constructors and destructor deal with, in each file
    that calls them."""
    constructors = members.get("()", "")
    is_managed = bool(constructors) and f"~{name}" in members
    if is_managed and f"{name} &" in constructors:
        return ""
    fields = dict.fromkeys(each.partition("@") for each in members.values())
    return " ".join(
        _POINTED_TO.sub("", written)
        for written, is_declared, rest in fields
        if is_declared and not rest.startswith(" (") and not written.startswith(_NO_FIELD)
        if not (is_managed and "unique_ptr" in written)
    )
