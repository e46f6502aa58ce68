"""Whether a header could do without the body of a class that it names.

    Engine *engine() const { return engine_; }  // it could
    Part *part() const { return engine_; }      // it could not: that converts to a base

Each type that names the class must be one that the language allows of an incomplete class. What is
declared with such a type is a *handle*, and code needs the class for almost anything that it does
with one: `delete p`, `++p`, `a = b`. So code may only copy a handle to its like, or test it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.checks.forwarding.entities import ClassBody, Entities, Entity, Tokens
from hdrlint.checks.forwarding.holding import Holding, bare, holdings, is_indirect, is_pointer
from hdrlint.scanner.records import Declaration, Kind, qualify
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.index import Entry
from hdrlint.sema.lookup import base_names

_NULL = frozenset({"nullptr", "NULL", "0"})
_FORBIDS_COPIES = re.compile("DISABLE|DISALLOW|DELETE|NO(?:N|T)?_?COPY")
_NEEDS_BODY_IN_SIGHT = frozenset({"constexpr", "consteval", "auto"})
_MAY_MAKE_OBJECT = frozenset({"static", "inline", "const", "constexpr"})  # `static Engine e(x);`


class Nature(Struct, frozen=True):
    """What matters about a type, of all that its own header says."""

    has_bases: bool = False
    is_alias: bool = False  # so it may be a pointer
    is_known_to_moc: bool = False


class Bodies:
    def __init__(self, facts: FileFacts, entities: Entities) -> None:
        self._facts = facts
        self._entities = entities
        self._loose = {*entities.loose, *facts.implicit_uses.from_macros}
        self._loose.update(w for m in facts.node.outline.macros for w in _words(m.body or ""))
        self._macro_arguments = set(entities.macro_arguments)
        self._typed: dict[str, list[tuple[Entity, Entity]]] = defaultdict(list)  # by each word
        self._computing: dict[str, list[Entity]] = defaultdict(list)
        self._members: dict[ClassBody | None, list[Entity]] = defaultdict(list)
        self._fields: dict[str, list[Entity]] = defaultdict(list)
        for entity in entities.declared:
            self._members[entity.owner].append(entity)
            if entity.parameters is None:
                self._fields[entity.name].append(entity)
            for part in (entity, *(entity.parameters or ())):
                for word in set(part.type):
                    self._typed[word].append((part, entity))
                for word in set(part.code):
                    self._computing[word].append(entity)

    def can_spare(self, name: str, nature: Nature) -> bool:
        """Whether nothing in the header needs more of a class than a declaration."""
        return not self._is_in_code(name) and all(
            self._allows(holding, part, entity)
            and not (entity.is_for_moc and (nature.is_known_to_moc or not _is_plain(part)))
            and not (part is entity and self._may_be_covariant(entity, name, nature))
            for part, entity in self._typed.get(name, ())
            for holding in holdings(part.type, name)
        )

    def can_spare_enumerators(self, name: str) -> bool:
        """An enum that is declared with its type is complete, and lacks nothing else."""
        return name not in self._loose and name not in self._macro_arguments

    def handles(self, name: str) -> set[str]:
        """Return the members and functions by which other code may come by a class."""
        return {
            entity.name
            for part, entity in self._typed.get(name, ())
            if part is entity or not is_pointer(part.type)
        }

    def movable_users(self, names: Set[str], declarable: Set[str]) -> list[str]:
        """Return the functions without whose bodies some names would need at most a declaration."""
        words = set(names).union(*map(self.handles, names))
        users = (each for word in words for each in self._computing.get(word, ()))
        # Branches of an `#if` may share one `template <...>`.
        generic = {each.name for each in self._entities.declared if each.is_template}
        movable = {each for each in users if _is_movable(each) and each.name not in generic}
        if not movable or any(name in self._typed for name in names - declarable):
            return []
        declared = [replace(e, code=[]) if e in movable else e for e in self._entities.declared]
        rest = Bodies(self._facts, replace(self._entities, declared=declared))
        if not all(rest.can_spare(name, Nature()) for name in names):
            return []
        owners = ((each.owner.name if each.owner else each.qualifier, each) for each in movable)
        return sorted({qualify(owner, each.name) for owner, each in owners})

    def _is_in_code(self, word: str) -> bool:
        return word in self._loose or word in self._macro_arguments or word in self._computing

    def _allows(self, holding: Holding, part: Entity, entity: Entity) -> bool:
        if holding is Holding.WHOLE:
            return False
        if entity.is_alias:
            is_named = entity.name in self._typed or self._is_in_code(entity.name)
            return holding is Holding.POINTER and not is_named
        if entity.parameters is None:
            return self._allows_variable(holding, entity)
        is_light = holding <= Holding.REFERENCE or is_indirect(part.type)
        if entity.code and not is_light:
            return False
        if holding is Holding.FRAGILE and _is_called_unnamed(entity):
            return False  # by any reader, with any operands
        if part is entity:
            may_be_object = not entity.owner and not _MAY_MAKE_OBJECT.isdisjoint(entity.type)
            return (is_light or not may_be_object) and not self._may_be_called(entity)
        if part.code and not (holding is Holding.POINTER and _is_null(part.code)):
            return False
        if entity.code and not self._is_left_alone(part, [entity]):
            return False
        return holding is Holding.POINTER or not self._may_be_called(entity)

    def _allows_variable(self, holding: Holding, variable: Entity) -> bool:
        if holding is Holding.OWNER:
            is_allowed = not variable.code and self._is_managed_elsewhere(variable)
        elif variable.code:
            is_allowed = holding is Holding.POINTER and _is_null(variable.code)
        else:
            is_allowed = holding <= Holding.REFERENCE or is_indirect(variable.type)
        return (
            is_allowed
            and variable.name not in self._macro_arguments
            and self._is_left_alone(variable, self._computing.get(variable.name, ()))
        )

    def _is_managed_elsewhere(self, member: Entity) -> bool:
        """Whether all the code that may destroy a member is outside the header."""
        owner = member.owner
        if owner is None or owner.is_template or owner.inherits_constructors:
            return False
        if any(owner.name in c and not _FORBIDS_COPIES.search(c[0]) for c in owner.macro_calls):
            return False
        names = owner.name, f"~{owner.name}", "operator="
        outside = (each for each in self._members[None] if each.qualifier == owner.name)
        special = [each for each in (*self._members[owner], *outside) if each.name in names]
        return (
            "static" not in member.type
            and {each.name for each in special}.issuperset(names[:2])
            and not any(each.code for each in special)
        )

    def _may_be_called(self, function: Entity) -> bool:
        name = function.name
        if function.owner and name == function.owner.name:
            return name in self._loose or name in self._computing or name in self._types_in_play
        if name.startswith("operator") and not name.isidentifier():
            symbol = name.removeprefix("operator")
            return self._is_in_code(symbol[0] if symbol in ("()", "[]") else symbol)
        return self._is_in_code(name) or (name in ("begin", "end") and "for" in self._computing)

    @cached_property
    def _types_in_play(self) -> set[str]:
        """Return the words of the types that the header's code may make a value of."""
        return {
            word
            for word, typed in self._typed.items()
            if any(
                not is_indirect(part.type) and (entity.code or entity.parameters is None)
                for part, entity in typed
            )
        }

    def _is_left_alone(self, handle: Entity, users: Sequence[Entity]) -> bool:
        name = handle.name
        defaults = (each.code for user in users for each in user.parameters or ())
        if name in self._loose or any(name in code for code in defaults):
            return False
        padded = ((["", "", *user.code, *[""] * 5], user) for user in users if name)
        return all(
            self._is_harmless(code, index, user)
            for code, user in padded
            for index, token in enumerate(code)
            if token == name
        )

    def _is_harmless(self, code: Tokens, index: int, function: Entity) -> bool:
        """Match `return p;`, `return p.get();`, a test of `p`, and either side of a copy."""
        before, after = code[index - 1], code[index + 1]
        if (written := self._type_of(code[index], function)) is None:
            return False
        if before == "return" and after == ";":
            return bare(function.type) == bare(written)
        if before == "return" and code[index + 1 : index + 6] == [".", "get", "(", ")", ";"]:
            return bare(function.type) == [*_pointee(written), "*"]
        is_test = (after in ("==", "!=") and code[index + 2] in _NULL and before != "*") or (
            code[index - 2 : index] == ["if", "("] and after == ")"
        )
        if is_test:
            return is_pointer(written) or "unique_ptr" in written
        return self._is_copy(code, index, function) or self._is_copy(code, index - 2, function)

    def _is_copy(self, code: Tokens, index: int, function: Entity) -> bool:
        """Match `p = q;`, and `p(q)` among a constructor's initialisers, from `p` on."""
        before, (left, sign, right, end) = code[index - 1], code[index : index + 4]
        is_assigned = before in ("{", ";", "}") and (sign, end) == ("=", ";")
        is_initialised = before in (":", ",") and sign + end in ("()", "{}") and code[2] == ":"
        if not (is_assigned or is_initialised):
            return False
        target = self._type_of(left, function, is_member=is_initialised)
        source = self._type_of(right, function)
        if target is None or not (is_pointer(target) or (is_initialised and is_indirect(target))):
            return False
        return right in _NULL or (source is not None and bare(source) == bare(target))

    def _type_of(self, name: str, function: Entity, is_member: bool = False) -> Tokens | None:
        """Return the type of a function's parameter, or else of a member of its own class."""
        owner = function.owner.name if function.owner else function.qualifier
        members = [e for e in self._fields.get(name, ()) if e.owner and e.owner.name == owner]
        parameters = () if is_member else function.parameters or ()
        found = [each for each in parameters if each.name == name] or members
        return found[0].type if found and all(e.type == found[0].type for e in found) else None

    def _may_be_covariant(self, function: Entity, name: str, nature: Nature) -> bool:
        """An override may return another class than its base does only if that is complete."""
        owner = function.owner
        if function.parameters is None or owner is None or "static" in function.type:
            return False
        if not (nature.is_alias or (nature.has_bases and is_indirect(function.type))):
            return False
        # `mp4::Tag *tag()` may override `Tag *tag()`.
        is_telling = len({each.scope for _, each in self._facts.lookup.visible(name)}) == 1
        same = rf"\b{re.escape(name)} (?:[*&] )?@"
        for base in self._bases(owner.name):
            if base is None:
                return True
            overloads = (base.members or {}).get(function.name, "")
            if (len(re.findall(same, overloads)) if is_telling else 0) < overloads.count("@"):
                return True
        return False

    def _bases(self, name: str) -> Iterator[Declaration | None]:
        """Yield a class's bases and theirs, with None for one that is not known."""
        own = [each for node, each in self._classes(name) if node is self._facts.node]
        pending = [base for each in own for base in _names_of_bases(each)]
        yield from own if len(own) > 1 else ()  # one may be the other's base
        for word in pending:
            found = [each for _, each in self._classes(word) if not any(each is d for d in own)]
            if not found or any(each.kind is not Kind.CLASS for each in found):
                yield None
                return
            yield from found
            pending += {b for each in found for b in _names_of_bases(each)}.difference(pending)
        if not own:
            yield None

    def _classes(self, name: str) -> list[Entry]:
        return [e for e in self._facts.lookup.visible(name) if e[1].kind is not Kind.FORWARD]


def _names_of_bases(declaration: Declaration) -> list[str]:
    return [base.rpartition("::")[2] for base in base_names(declaration.signature)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _is_movable(entity: Entity) -> bool:
    return entity.parameters is not None and _NEEDS_BODY_IN_SIGHT.isdisjoint(entity.type)


def _is_null(initialiser: Tokens) -> bool:
    return all(token in _NULL or token in ("=", "{", "}") for token in initialiser)


def _is_plain(part: Entity) -> bool:
    return is_indirect(part.type) and "<" not in part.type


def _is_called_unnamed(function: Entity) -> bool:
    is_constructor = function.owner is not None and function.name == function.owner.name
    return is_constructor or function.name.startswith("operator")


def _pointee(smart_pointer: Tokens) -> Tokens:
    tokens = bare(smart_pointer)
    return tokens[tokens.index("<") + 1 : -1] if "<" in tokens else []
