"""A header's text as it is written, split into what declares and what computes.

    Engine *engine() const { return engine_; }
    ^type   ^name          ^body

The scan keeps only the first use of a name, and a forward declaration depends on every one. So the
text is read again here, with no macro expanded and every branch taken. Whatever has no plain shape
is *loose*, and counts as code that may do anything with the names in it.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct, field

from hdrlint.base import limits
from hdrlint.preprocessor.lexer import is_name
from hdrlint.scanner import keywords
from hdrlint.scanner.stream import UnbalancedError, find_closer

Tokens = list[str]

_ACCESS = frozenset({"public", "protected", "private"})
_MOC_SECTIONS = frozenset({"signals", "slots", "Q_SIGNALS", "Q_SLOTS"})
_MOC_MARKS = frozenset({"Q_INVOKABLE", "Q_SCRIPTABLE", "Q_SIGNAL", "Q_SLOT"})
_CLASS_KEYS = frozenset({"class", "struct", "union"})
_ENDS_HEAD = frozenset({"(", "=", "{", "[", ":", ",", ";", "}", ""})
_ENDS_SUFFIXES = frozenset({"=", "{", ":", ";", "}", ""})
_TAKE_OPERANDS = keywords.ATTRIBUTES | keywords.TYPE_OPERATORS | keywords.ASSERTIONS
_ANGLES = {"<": 1, ">": -1, ">>": -2}


class ClassBody(Struct, eq=False):
    name: str
    is_template: bool
    macro_calls: list[Tokens] = field(default_factory=list)
    inherits_constructors: bool = False


class Entity(Struct, eq=False):
    """A variable, a parameter, an alias or a function."""

    name: str
    type: Tokens  # with its specifiers; of a function, the result
    code: Tokens = field(default_factory=list)  # its initialiser, or its body
    parameters: "list[Entity] | None" = None  # if it is a function
    owner: ClassBody | None = None
    qualifier: str = ""  # `Car` in `Car::start`
    is_alias: bool = False
    is_template: bool = False  # or a member of one
    is_for_moc: bool = False  # Qt writes code that calls it


class Entities(Struct):
    declared: list[Entity] = field(default_factory=list)
    loose: Tokens = field(default_factory=list)
    macro_arguments: Tokens = field(default_factory=list)


def read_entities(tokens: Tokens, is_macro: Callable[[str], bool]) -> Entities:
    try:
        return _Reader(tokens, is_macro).read()
    except UnbalancedError:
        return Entities(loose=tokens)


class _Reader:
    def __init__(self, tokens: Tokens, is_macro: Callable[[str], bool]) -> None:
        self._tokens = [*tokens, "", "", "", ""]  # so that looking ahead needs no test
        self._is_macro = is_macro
        self._found = Entities()
        self._owner: ClassBody | None = None
        self._is_in_moc_section = False
        self._depth = 0

    def read(self) -> Entities:
        if self._tokens[end := self._sequence(0)]:
            raise UnbalancedError(end)
        return self._found

    def _sequence(self, index: int) -> int:
        while self._tokens[index] not in ("}", ""):
            index = self._statement(index)
        return index

    def _block(self, opening: int, owner: ClassBody | None) -> int:
        outer = self._owner, self._is_in_moc_section, self._depth
        self._owner, self._is_in_moc_section, self._depth = owner, False, self._depth + 1
        if (
            self._depth > limits.LOOKUP_DEPTH
            or not self._tokens[end := self._sequence(opening + 1)]
        ):
            raise UnbalancedError(opening)
        self._owner, self._is_in_moc_section, self._depth = outer
        return end + 1

    def _statement(self, start: int) -> int:
        head, index, is_template = self._head(start)
        is_template |= self._owner is not None and self._owner.is_template
        stop = self._tokens[index]
        if stop == ":" and head and head[-1] in _ACCESS | _MOC_SECTIONS:
            self._found.loose += head
            self._is_in_moc_section = head[-1] in _MOC_SECTIONS
            return index + 1
        if stop == "{" and ("namespace" in head or "".join(head[-1:]).startswith('"')):
            return self._block(index, None)
        if not head or "enum" in head or "template" in head:
            return self._loose(head, index)
        if stop in ("{", ":") and not _CLASS_KEYS.isdisjoint(head):
            return self._class(head, index, is_template)
        if stop == ";" and len(head) > 1 and head[-2] in _CLASS_KEYS:  # `friend class Engine;`
            self._found.loose += head[:-1]
            return index + 1
        if stop == "(":
            return self._function(head, index, is_template)
        return self._variable(head, index)

    def _head(self, index: int) -> tuple[Tokens, int, bool]:
        """Return the tokens up to and with a declared name, where they end, and if a template's."""
        tokens, head, depth, is_template = self._tokens, Tokens(), 0, False
        while (token := tokens[index]) not in (("{", "}", ";", "") if depth else _ENDS_HEAD) or (
            token == tokens[index + 1] == "["
        ):
            end = index + 1
            if token == "operator":
                end = index + 2
                while tokens[end] not in ("(", ";", ""):
                    end += 1
                self._found.loose += filter(is_name, tokens[index + 1 : end])
                head.append((" " if is_name(tokens[index + 1]) else "").join(tokens[index:end]))
            elif token == "[" or (tokens[end] == "(" and self._takes_arguments(token)):
                end = find_closer(tokens, index + (token != "[")) + 1
                self._note_call(tokens[index:end])
            else:
                head.append(token)
                depth = max(depth + _ANGLES.get(token, 0), 0)
                if not depth and token in _ANGLES and _opens_template(head):
                    self._found.loose += head
                    head, is_template = [], True
            index = end
        return head, index, is_template

    def _takes_arguments(self, token: str) -> bool:
        is_constructor = self._owner is not None and token == self._owner.name
        return token in _TAKE_OPERANDS or (self._is_macro(token) and not is_constructor)

    def _note_call(self, call: Tokens) -> None:
        if call[0] in _TAKE_OPERANDS:
            self._found.loose += call
            return
        self._found.macro_arguments += call
        if self._owner:
            self._owner.macro_calls.append(call)

    def _until(self, index: int, stops: frozenset[str] | tuple[str, ...]) -> int:
        tokens = self._tokens
        while tokens[index] not in stops:
            index = (
                find_closer(tokens, index) if tokens[index] in keywords.BRACKETS else index
            ) + 1
        return index

    def _loose(self, head: Tokens, index: int) -> int:
        end = self._until(index, (";", "{", "}", ""))
        if self._tokens[end] == "{":
            end = find_closer(self._tokens, end) + 1
        end += self._tokens[end] == ";"
        self._found.loose += [*head, *self._tokens[index:end]]
        return end

    def _class(self, head: Tokens, index: int, is_template: bool) -> int:
        opening = self._until(index, (";", "{", "}", ""))
        if self._tokens[opening] != "{":
            return self._loose(head, index)
        *front, name = [token for token in head if token != "final"]
        self._found.loose += [*front, *self._tokens[index:opening]]
        return self._block(opening, ClassBody(name, is_template))

    def _variable(self, head: Tokens, index: int) -> int:
        end = self._until(index, (";", ",", "}", ""))
        rest = self._tokens[index:end]
        if head[0] == "using" and not rest and self._owner:
            self._owner.inherits_constructors |= head.count(head[-1]) > 1
        if head[0] == "using" and rest[:1] == ["="] and self._tokens[end] == ";":
            self._add(Entity(head[-1], rest[1:], is_alias=True))
        elif self._tokens[end] != ";" or head[0] == "using" or not is_name(head[-1]):
            return self._loose(head, index)
        else:
            self._add(Entity(head[-1], head[:-1], rest, is_alias="typedef" in head))
        return end + 1

    def _function(self, head: Tokens, opening: int, is_template: bool) -> int:
        tokens, start = self._tokens, opening
        if tokens[opening + 1] == "*" and tokens[opening + 3 : opening + 5] == [")", "("]:
            head, opening = [*head, tokens[opening + 2]], opening + 4  # `void (*name)(int)`
        closing = find_closer(tokens, opening)
        body = self._until(closing + 1, _ENDS_SUFFIXES)
        suffixes = tokens[closing + 1 : body]
        if not is_name(head[-1]) or {"(", ","}.intersection(suffixes[:1]) or "typedef" in head:
            return self._loose(head, start)
        end = self._end_of_function(body)
        code = tokens[body:end]
        if code in ([";"], ["=", "0", ";"], ["=", "delete", ";"]):
            code = []
        if not keywords.FUNCTION_SUFFIXES.issuperset(suffixes):  # a macro may hold a body
            code = [*suffixes, *code]
        *result, name = head
        if result[-1:] == ["~"]:
            result, name = result[:-1], f"~{name}"
        qualifier = result[-2] if len(result) > 1 and result[-1] == "::" else ""
        parameters = list(map(_parameter, _split(tokens[opening + 1 : closing])))
        self._add(
            Entity(name, result, code, parameters, qualifier=qualifier, is_template=is_template)
        )
        return end

    def _end_of_function(self, index: int) -> int:
        """Pass over `;`, `= 0;`, or member initialisers and a body."""
        tokens = self._tokens
        while tokens[index := self._until(index, (";", "{", "}", ""))] == "{":
            index = find_closer(tokens, index) + 1
            if tokens[index] not in (",", "{", "catch"):
                return index
        return index + (tokens[index] == ";")

    def _add(self, entity: Entity) -> None:
        entity.owner = self._owner
        entity.is_for_moc = self._is_in_moc_section or not _MOC_MARKS.isdisjoint(entity.type)
        self._found.declared.append(entity)


def _opens_template(head: Tokens) -> bool:
    return "template" in head and head[head.index("template") + 1] == "<"


def _split(tokens: Sequence[str]) -> list[Tokens]:
    """Split at the commas that are in no kind of bracket."""
    parts: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth += _ANGLES.get(token, 0) + (token in "([{") - (token in ")]}")
        if token == "," and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def _parameter(tokens: Tokens) -> Entity:
    end = tokens.index("=") if "=" in tokens else len(tokens)
    written, default = tokens[:end], tokens[end:]
    before = [token for token in written[:-1] if token not in keywords.QUALIFIERS | _CLASS_KEYS]
    if before and before[-1] != "::" and is_name(written[-1]) and written[-1] != "const":
        return Entity(written[-1], written[:-1], default)
    return Entity("", written, default)
