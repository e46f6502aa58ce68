"""Fixes that leave the include graph as it is: what each does, and when it is unsafe."""

from hdrlint.analysis import Analysis
from hdrlint.fix.plan.guards import hazard_of_guarding
from hdrlint.impact.edits import Intent, RespellInclude, SetGuard, SortIncludes
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.include_order import IncludeOrder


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
        return _sorting_hazard(intent, analysis.impact.order)
    return hazard_of_guarding(intent, analysis) if isinstance(intent, SetGuard) else None


def _sorting_hazard(intent: SortIncludes, order: IncludeOrder) -> Hazard | None:
    for number, edge in enumerate(intent.order):
        for later in intent.order[number + 1 :]:
            is_overtaking = later.include.position < edge.include.position
            if is_overtaking and not order.may_precede(edge.target, later):
                kind = HazardKind.OUT_OF_ORDER
                return Hazard(kind, intent.file, header=edge.target, other=later.target)
    return None
