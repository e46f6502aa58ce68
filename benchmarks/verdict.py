"""What the accuracy benchmark concludes about one finding, or one piece of the peers' advice."""

from enum import Enum

from msgspec import Struct


class Score(Enum):
    RIGHT = "right"
    WRONG = "wrong"
    UNJUDGED = "unjudged"


class Verdict(Struct, frozen=True):
    rule: str
    score: Score
    description: str


class Excuse(Enum):
    """The only reasons for which advice that both peers give is left out of recall."""

    CONFIGURATION = "other configuration"
    FACADE = "facade"
    EFFECT = "by effect"


class Agreed(Struct, frozen=True):
    """Advice on which both peers agree."""

    kind: str
    found: bool
    excuse: Excuse | None
    description: str
