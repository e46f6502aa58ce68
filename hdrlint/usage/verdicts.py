"""What becomes of an include. The rules, `why` and `cost` all read this one answer."""

from enum import Enum, auto

from msgspec import Struct

from hdrlint.graph.model import Node
from hdrlint.impact.hazards import Hazard
from hdrlint.sema.references import Reference


class KeepReason(Enum):
    """Why an include stays whatever the file uses. `usage.keeping` decides."""

    NOT_JUDGED = auto()
    IN_PRELUDE = auto()
    OWN_HEADER = auto()
    TESTED_HEADER = auto()
    PRAGMA = auto()
    EXPORTED = auto()
    ENCLOSED = auto()
    ABOVE_FRAGMENT = auto()
    FOR_MODULE = auto()
    OPAQUE = auto()
    ITSELF = auto()
    PRELUDE = auto()
    LAST = auto()
    LISTED = auto()
    SOURCE = auto()
    EFFECT = auto()
    BUILD_OPTIONS = auto()
    CONFIGURED = auto()
    SUPPRESSED = auto()  # `explain` alone says this: the rules must see what a comment hides


class Used(Struct, frozen=True):
    """The file uses something that it provides, and nothing else keeps it."""

    symbol: str


class Kept(Struct, frozen=True):
    """It stays for a standing reason, or because of what its removal would do."""

    reason: KeepReason | Hazard


class Unused(Struct, frozen=True):
    """Nothing keeps it. Its removal may still be unsafe: that is for the planner to say."""


class Leaked(Struct, frozen=True):
    """A header does not need it, and the source that implements the header does."""

    source: Node
    references: list[Reference]


Verdict = Used | Kept | Unused | Leaked
