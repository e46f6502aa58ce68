"""Fixes that leave the include graph as it is: what each does, and when it is unsafe."""

from hdrlint.api.intents import Intent, RespellInclude, SetGuard, SortIncludes
from hdrlint.fix.plan.additions import Adder
from hdrlint.preprocessor.records import GuardFault
from hdrlint.usage.analysis import Analysis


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


def hazard_of(intent: Intent, adder: Adder, analysis: Analysis) -> str:
    if isinstance(intent, RespellInclude):
        return intent.unsafe
    if isinstance(intent, SortIncludes):
        return _sorting_hazard(intent, adder)
    return _guard_hazard(intent, analysis) if isinstance(intent, SetGuard) else ""


def _sorting_hazard(intent: SortIncludes, adder: Adder) -> str:
    for number, edge in enumerate(intent.order):
        for later in intent.order[number + 1 :]:
            is_overtaking = later.include.position < edge.include.position
            if is_overtaking and not adder.ordering.may_precede(edge.target, later):
                return f"{edge.target.label} may have to follow {later.target.label}"
    return ""


def _guard_hazard(intent: SetGuard, analysis: Analysis) -> str:
    node, guards = intent.file, analysis.guards
    guard = node.outline.guard
    if guard is None:
        return ""
    if guard.fault is GuardFault.CODE_OUTSIDE:
        return "the code outside the guard may be meant to repeat"
    if len(guards.owners.get(guard.tested, ())) > 1:
        return "the header that the shared guard was hiding will be compiled"
    for name in (guard.tested, guard.defined, intent.name):
        if guards.is_referred_to(name, node):
            return f"other code refers to `{name}`"
    if guard.fault is GuardFault.NONE and analysis.visibility.is_public(node):
        return "public header: code outside the project may test its guard"
    return ""
