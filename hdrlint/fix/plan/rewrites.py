"""Fixes that leave the include graph as it is: what each does, and when it is unsafe."""

from hdrlint.analysis import Analysis
from hdrlint.impact.edits import Intent, RespellInclude, SetGuard, SortIncludes
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.include_order import IncludeOrder
from hdrlint.preprocessor.records import GuardFault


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
    if isinstance(intent, RespellInclude) and not intent.is_same_header:
        return Hazard(HazardKind.OTHER_HEADER, intent.edge.source)
    if isinstance(intent, SortIncludes):
        return _sorting_hazard(intent, analysis.impact.order)
    return _guard_hazard(intent, analysis) if isinstance(intent, SetGuard) else None


def _sorting_hazard(intent: SortIncludes, order: IncludeOrder) -> Hazard | None:
    for number, edge in enumerate(intent.order):
        for later in intent.order[number + 1 :]:
            is_overtaking = later.include.position < edge.include.position
            if is_overtaking and not order.may_precede(edge.target, later):
                kind = HazardKind.OUT_OF_ORDER
                return Hazard(kind, intent.file, header=edge.target, other=later.target)
    return None


def _guard_hazard(intent: SetGuard, analysis: Analysis) -> Hazard | None:
    node, guards = intent.file, analysis.guards
    guard = node.outline.guard
    if guard is None:
        return None
    if guard.fault is GuardFault.CODE_OUTSIDE:
        return Hazard(HazardKind.REPEATED_CODE, node)
    if len(guards.owners.get(guard.tested, ())) > 1:
        return Hazard(HazardKind.HIDDEN_HEADER, node)
    for name in (guard.tested, guard.defined, intent.name):
        if guards.is_referred_to(name, node):
            return Hazard(HazardKind.GUARD_IN_USE, node, name=name)
    if guard.fault is GuardFault.NONE and analysis.visibility.is_public(node):
        return Hazard(HazardKind.PUBLIC_GUARD, node)
    return None
