"""The rows of a library's table, and their text.

A table is a preamble, a blank line, and sorted rows with tabs between the columns. The first
character of a row tells its kind:

    #00007      qtimer.h  public  1840  3 12  …    a part, by its number
    .setFont    QFont  QLabel QWidget              a member: what it leads to, and its classes
    <QTimer>    6                                  a spelling, and the part that it finds
    QTimer      class    7  QObject                a name: its kind, scope, part and leads
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum

from msgspec import Struct

TITLE = "hdrlint library table"
VERSION = 1
SUFFIX = ".hdrlib"
CONSTRUCTOR = "()"  # as the name of a member
ANY_CLASS = "*"  # as what a part completes

Parts = int  # a set of the parts of one library, one bit each


class Role(Enum):
    PUBLIC = "public"  # users may include it
    PRIVATE = "private"
    SYSTEM = "system"  # a standard or system header that the library includes
    FOREIGN = "foreign"  # another library's


class Part(Struct, frozen=True):
    """One file of a library. Other parts are given by their numbers."""

    name: str
    role: Role
    weight: int = 0  # bytes of its own code, without comments and directives
    always: Sequence[int] = ()  # what it includes in every configuration
    sometimes: Sequence[int] = ()
    exports: Sequence[int] = ()  # what counts as its own content
    bases: Sequence[int] = ()  # where the bases of its classes are defined
    # The classes of other parts to which it adds operators or specialisations.
    completes: Sequence[str] = ()
    acts: bool = False  # it may matter to a file that names nothing in it
    leans: bool = False  # it compiles only after some other header of the library
    is_basic: bool = False  # nearly every header brings it
    has_classes: bool = False

    def row(self, number: int) -> str:
        links = (self.always, self.sometimes, self.exports, self.bases, self.completes)
        traits = (trait for trait in _TRAITS if getattr(self, trait))
        columns = self.name, self.role.value, self.weight, *map(_joined, (*links, traits))
        return _row(part_key(number), *columns)

    @classmethod
    def parse(cls, columns: Sequence[str]) -> "Part":
        name, role, weight, *links, completes, traits = columns
        always, sometimes, exports, bases = (tuple(map(int, each.split())) for each in links)
        flags = (trait in traits.split() for trait in _TRAITS)
        rest = always, sometimes, exports, bases, completes.split()
        return cls(name, Role(role), int(weight), *rest, *flags)


_TRAITS = ("acts", "leans", "is_basic", "has_classes")


class NameKind(Enum):
    CLASS = "class"  # a struct, union or enum too
    ALIAS = "alias"
    FUNCTION = "function"
    VALUE = "value"
    MACRO = "macro"
    OPTION = "option"  # a macro that the library tests, and leaves to its users to define
    NAMESPACE = "namespace"


class Name(Struct, frozen=True, eq=False):
    """What some parts declare under one name, in one scope. A table makes each only once."""

    name: str
    kind: NameKind
    scope: str
    parts: Parts
    leads: Sequence[str] = ()  # the qualified names that a use brings into play, unspelled
    accessed: Sequence[str] = ()  # the members that a macro names

    @property
    def qualified_name(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name

    def row(self) -> str:
        leads = _joined([*map(member_key, self.accessed), *self.leads])
        return _row(self.name, self.kind.value, self.scope, _joined(numbers_in(self.parts)), leads)

    @classmethod
    def parse(cls, name: str, columns: Sequence[str]) -> "Name":
        kind, scope, parts, words = columns
        leads = [word for word in words.split() if word[0] != "."]
        accessed = [word[1:] for word in words.split() if word[0] == "."]
        return cls(name, NameKind(kind), scope, parts_of(map(int, parts.split())), leads, accessed)


class Member(Struct, frozen=True):
    """The types in the signatures that a member has in some classes."""

    leads: Sequence[str]
    owners: Sequence[str]

    def row(self, name: str) -> str:
        return _row(member_key(name), _joined(self.leads), _joined(self.owners))

    @classmethod
    def parse(cls, columns: Sequence[str]) -> "Member":
        leads, owners = columns
        return cls(leads.split(), owners.split())


def part_key(number: int) -> str:
    return f"#{number:05}"


def member_key(name: str) -> str:
    return f".{name}"


def spelling_key(name: str) -> str:
    return f"<{name}>"


def spelling_row(name: str, part: int) -> str:
    return _row(spelling_key(name), part)


def parts_of(numbers: Iterable[int]) -> Parts:
    return sum({1 << number for number in numbers})


def numbers_in(parts: Parts) -> list[int]:
    return [match.start() for match in re.finditer("1", bin(parts)[:1:-1])]


def _joined(values: Iterable[object]) -> str:
    return " ".join(map(str, values))


def _row(*columns: object) -> str:
    return "\t".join(map(str, columns))
