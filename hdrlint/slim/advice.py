"""What would save more, and needs a person. Each saving is an estimate, on top of the plan's."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from hdrlint.fix.plan.planner import Fix
from hdrlint.slim.build import Build, Link
from hdrlint.slim.cuts import Cut
from hdrlint.slim.inline_code import InlineCode


class Move(Struct, frozen=True):
    """Function bodies that could go into a source."""

    code: InlineCode
    saving: int


class Refusal(Struct, frozen=True):
    cut: Cut
    fix: Fix
    saving: int


class HeldBack(Struct, frozen=True):
    """The cuts that are not shown to be safe."""

    cuts: int
    saving: int  # of all together
    best: list[Refusal]  # those that save something alone


def advise(
    build: Build, inline_code: Sequence[InlineCode], refused: Mapping[Cut, Fix]
) -> tuple[list[Move], HeldBack]:
    moves = [Move(code, _saving_of_move(build, code)) for code in inline_code]
    refusals = [Refusal(cut, fix, _saving(build, [cut.link])) for cut, fix in refused.items()]
    together = _saving(build, [cut.link for cut in refused])
    moves.sort(key=lambda move: -move.saving)
    refusals.sort(key=lambda refusal: -refusal.saving)
    best = [refusal for refusal in refusals if refusal.saving]
    return [move for move in moves if move.saving > 0], HeldBack(len(refused), together, best)


def _saving_of_move(build: Build, code: InlineCode) -> int:
    header = code.edge.target
    kept = [(code.source, header)] if code.source else []
    saving = -sum(map(build.add, kept)) + _saving(build, [(code.edge.source, header)])
    for link in kept:
        build.remove(link)
    return saving


def _saving(build: Build, links: Sequence[Link]) -> int:
    saving = sum(map(build.remove, links))
    for link in links:
        build.add(link)
    return saving
