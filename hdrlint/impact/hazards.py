"""Why an edit is not known to be safe. `report.reasons` has the words for each kind."""

from enum import Enum, IntEnum, auto

from msgspec import Struct

from hdrlint.graph.model import Node
from hdrlint.impact.edits import AddInclude


class Level(IntEnum):
    DOUBT = 1  # harm cannot be ruled out: the finding stands, and its fix is unsafe
    HARM = 2  # the code shows the harm: an include that this keeps is not called unused
    NEVER = 3  # not even `--unsafe-fixes` makes the edit


class HazardKind(Enum):
    # The edit is not ours to make.
    OUTSIDE_PATHS = auto()
    NOT_OURS = auto()
    GENERATED = auto()
    CYCLE = auto()
    FUTURE_CYCLE = auto()

    # Some reader of the edited file is not known.
    PUBLIC_HEADER = auto()
    AMBIGUOUS_READERS = auto()
    UNREADABLE_READER = auto()
    ABSENT_READER = auto()
    COMPUTED_READER = auto()
    FOREIGN_READER = auto()

    # A removal takes something from a reader.
    LOST_NAME = auto()
    LOST_NAME_FOR_HEADER = auto()
    LOST_EFFECT = auto()
    LOST_OPTIONS = auto()
    LOST_COMPLETIONS = auto()
    LOST_OVERLOADS = auto()
    LOST_CLASSES = auto()
    LOST_CLASSES_FOR_OPAQUE = auto()
    LOST_UNKNOWN_NAMES = auto()
    LOST_OPAQUE = auto()
    LOST_FOR_IMPORT = auto()
    LOST_PREREQUISITE = auto()
    LOST_BEFORE_OPAQUE = auto()
    UNSAFE_REPAIR = auto()

    # A reader would see other text, or its names would mean other things.
    OTHER_MACRO = auto()
    OTHER_MACRO_IN_HEADER = auto()
    FEATURE_MACRO_TIMING = auto()
    OTHER_STATE = auto()
    TESTED_TOO_EARLY = auto()
    OTHER_OVERLOADS = auto()
    NAME_CLASH = auto()
    GUESSED = auto()
    NEW_EFFECT = auto()

    # An added include may not be found, or may mean something else.
    MAY_NOT_EXIST = auto()
    MAY_NOT_BE_FOUND = auto()
    MAY_MEAN_LIBRARY = auto()
    BEHIND_RIVAL = auto()
    FOR_SOME_BUILDS = auto()
    TOO_NEW = auto()
    NEW_CONDITION = auto()
    NOT_ON_TARGETS = auto()
    DEPRECATED = auto()
    NEVER_REACHED = auto()
    REACHED_SOMETIMES = auto()
    REACHED_AMBIGUOUSLY = auto()
    CONDITION_SET_LATER = auto()
    UNGUARDED = auto()
    EXPOSES_PRIVATE = auto()

    # A rewrite may change what is compiled.
    OTHER_HEADER = auto()
    REPEATED_CODE = auto()
    HIDDEN_HEADER = auto()
    GUARD_IN_USE = auto()
    MAY_BE_REREAD = auto()
    PUBLIC_GUARD = auto()

    # `--verify` has seen it fail, or could not try it.
    REJECTED = auto()
    UNCONFIRMED = auto()


class Hazard(Struct, frozen=True):
    """It holds no mask, so it can travel between processes."""

    kind: HazardKind
    file: Node  # where the harm would show
    level: Level = Level.DOUBT
    header: Node | None = None
    other: Node | None = None  # a second header, where order is the matter
    name: str = ""
    repair: AddInclude | None = None  # what would put it right
    cause: "Hazard | None" = None  # why the repair is no way out
