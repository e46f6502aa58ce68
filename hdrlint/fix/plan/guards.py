"""When a new guard, or a change to one, may change what is compiled."""

from hdrlint.analysis import Analysis
from hdrlint.checks.rereading import Rereading, rereading
from hdrlint.impact.edits import SetGuard
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.preprocessor.records import GuardFault


def hazard_of_guarding(intent: SetGuard, analysis: Analysis) -> Hazard | None:
    node, guards = intent.file, analysis.guards
    guard = node.outline.guard
    if guard and guard.fault is GuardFault.CODE_OUTSIDE:
        return Hazard(HazardKind.REPEATED_CODE, node)
    is_read_once = node.outline.once_line or (guard and guard.fault is not GuardFault.NAMES_DIFFER)
    if not is_read_once and rereading(analysis.file(node)) is not Rereading.NO_EFFECT:
        return Hazard(HazardKind.MAY_BE_REREAD, node)
    if guard and len(guards.owners.get(guard.tested, ())) > 1:
        return Hazard(HazardKind.HIDDEN_HEADER, node)
    if intent.name and guards.is_taken(intent.name, node):
        return Hazard(HazardKind.GUARD_IN_USE, node, name=intent.name)
    for name in (guard.tested, guard.defined) if guard else ():
        if guards.is_referred_to(name, node):
            return Hazard(HazardKind.GUARD_IN_USE, node, name=name)
    if guard and guard.fault is GuardFault.NONE and analysis.visibility.is_public(node):
        return Hazard(HazardKind.PUBLIC_GUARD, node)
    return None
