"""Where the scanner is, and what it has learnt so far of the declaration in hand."""

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.scanner.records import Trait, qualify

_INHERITED = Trait.UNNAMED_NAMESPACE | Trait.C_LINKAGE | Trait.TEMPLATE


def check_depth(depth: int) -> None:
    if depth > limits.SCOPE_NESTING:
        raise UnreadableError(f"scopes nested deeper than the limit of {limits.SCOPE_NESTING}")


class Scope(Struct, frozen=True):
    name: str = ""
    traits: int = 0  # that all declarations in it have
    class_name: str = ""
    members: dict[str, str] | None = None  # set inside a class
    depth: int = 0

    def __post_init__(self) -> None:
        check_depth(self.depth)

    def block(self, name: str = "", traits: int = 0) -> "Scope":
        """Return the scope inside a namespace or `extern "C"`."""
        return Scope(qualify(self.name, name), self.traits | traits, depth=self.depth + 1)

    def class_body(self, name: str, traits: int, members: dict[str, str], cxx: bool) -> "Scope":
        """Return the scope inside a class. In C, what it nests belongs to the file."""
        return Scope(
            qualify(self.name, name) if cxx else self.name,
            (self.traits | traits) & _INHERITED | (Trait.NESTED if cxx else 0),
            name.rpartition("::")[2],
            members,
            self.depth + 1,
        )


class Head(Struct):
    """The specifiers of a declaration: `static const struct point` in front of `origin`."""

    start: int
    traits: int
    end: int = 0
    walked: int = 0  # uses before this index have been recorded
    has_type: bool = False
    type_name: str = ""  # empty for a built-in type
    is_const: bool = False
    tag: str = ""  # `struct name`, if the specifiers define it
    members: dict[str, str] | None = None  # of a class that has no name
