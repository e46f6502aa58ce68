"""Fixes that neither add nor remove an include: what each does, and when it is unsafe."""

from hdrlint.analysis import Analysis
from hdrlint.fix.plan.guards import hazard_of_guarding
from hdrlint.graph.model import at_position
from hdrlint.graph.reach import includers_of
from hdrlint.impact.check import Impact
from hdrlint.impact.edits import Intent, RespellInclude, SetGuard, SortIncludes
from hdrlint.impact.hazards import Hazard


def describe(intent: Intent) -> str:
    if isinstance(intent, RespellInclude):
        return f"write {intent.spelling}"
    if isinstance(intent, SortIncludes):
        return "reorder the includes"
    if not isinstance(intent, SetGuard):
        return "remove the suppression"
    if not intent.file.outline.is_guarded:
        return "add a guard"
    if intent.style == "pragma-once":
        return "use #pragma once"
    return f"guard it with {intent.name}" if intent.name else "repair the guard"


def hazard_of(intent: Intent, analysis: Analysis) -> Hazard | None:
    if isinstance(intent, RespellInclude):
        return analysis.same_files.hazard_of_respelling(intent)
    if isinstance(intent, SortIncludes):
        return _sorting_hazard(intent, analysis.impact)
    return hazard_of_guarding(intent, analysis) if isinstance(intent, SetGuard) else None


def _sorting_hazard(intent: SortIncludes, impact: Impact) -> Hazard | None:
    node = intent.file
    slots = [edge for edge in node.edges if edge in intent.order]
    moved = {
        slot: at_position(e, slot.include.position)
        for slot, e in zip(slots, intent.order, strict=True)
    }
    edit = impact.edit({node: [moved.get(edge, edge) for edge in node.edges]})
    losses = (loss for reader in includers_of([node]) for loss in impact.losses(edit, reader))
    return next((loss.hazard for loss in losses), None)
