"""What is wrong with a header's guard."""

import re
from functools import reduce
from operator import or_

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile
from hdrlint.checks.rereading import Rereading, rereading
from hdrlint.checks.sharing import may_be_reincluded
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.guards import covers_everything, guards_itself, is_reserved
from hdrlint.impact.edits import SetGuard
from hdrlint.preprocessor.conditions import excludes
from hdrlint.preprocessor.lexer import offset_of
from hdrlint.preprocessor.records import Guard, GuardFault, Outline
from hdrlint.project.platforms import are_ports
from hdrlint.scanner.records import Symbols
from hdrlint.sema.project_facts import ProjectFacts

_LIBC_GUARD = re.compile(r"_[A-Z][A-Z_]*_H_?")  # as glibc and the BSDs spell theirs
_SHARE_OF_AN_ALTERNATIVE = 0.5  # of the smaller header's names


def lacks_guard(file: AnalysedFile) -> bool:
    is_guarded = file.outline.is_guarded or guards_itself(file.outline)
    if not file.is_whole_header or is_guarded or may_be_reincluded(file):
        return False
    return rereading(file) is not Rereading.INTENDED


def faulty_guard(file: AnalysedFile) -> Guard | None:
    outline, guard = file.outline, file.outline.guard
    if not guard or guard.fault is GuardFault.NONE or not file.node.is_header:
        return None
    is_harmless = guard.fault is GuardFault.CODE_OUTSIDE and (
        outline.once_line or file.is_fragment or not _declares_outside_guard(outline, file.symbols)
    )
    return None if is_harmless else guard


def restyled_guard(file: AnalysedFile) -> SetGuard | None:
    """Return the guard that a header should have, if its own is not in the project's style."""
    node, outline, guards = file.node, file.outline, file.analysis.guards
    if not file.is_whole_header or not outline.is_guarded:
        return None
    guard, name = outline.guard, guards.configured_name(node)
    if guard is None:
        is_odd = guards.style(node) == "ifndef" and not guards_itself(outline)
        return SetGuard(node, "ifndef", name) if is_odd else None
    if guards.style(node) == "pragma-once" and not outline.once_line:
        # `#pragma once` would shut out an implementation block.
        return SetGuard(node, "pragma-once") if covers_everything(outline) else None
    is_misnamed = name != guard.tested if name else is_reserved(guard.tested, node)
    return SetGuard(node, name=name) if is_misnamed else None


def rival_of(file: AnalysedFile) -> Node | None:
    """Return a header that has a better claim to a header's guard, and is no alternative to it."""
    node, guards, facts = file.node, file.analysis.guards, file.analysis.facts
    owners = guards.owners.get(node.outline.guard.tested, []) if node.outline.guard else []
    earlier = owners[: owners.index(node)] if node in owners else []
    met, name = _surely_met(node, facts) if earlier else 0, "/" + node.basename
    # A namesake that it never meets is another program's.
    near = (other for other in earlier if other.bit & met or not f"/{other.name}".endswith(name))
    rivals = (other for other in near if not _are_alternatives(node, other, facts))
    return next(rivals, None) or _rival_in_libc(node, facts)


def _rival_in_libc(node: Node, facts: ProjectFacts) -> Node | None:
    """Return the system header that has a header's guard, if some file reads both."""
    guard = node.outline.guard.tested if node.outline.guard else ""
    name = stdlib.guarded_by(guard) if _LIBC_GUARD.fullmatch(guard) else None
    rival = facts.graph.included_header(name.providers[0]) if name else None
    if rival is None or (f"/{node.name}".endswith(f"/{rival.name}") and _stands_in(node, facts)):
        return None
    return rival if rival.bit & _surely_met(node, facts) else None


def _stands_in(node: Node, facts: ProjectFacts) -> bool:
    """Whether a header may take the place of its namesake in the C library."""
    names = facts[node].declared
    is_searched = any(edge.include.delimiter == "<" for edge in node.includers)
    return is_searched or len(stdlib.names_among(names)) > _SHARE_OF_AN_ALTERNATIVE * (
        len(names) - 1
    )


def _surely_met(header: Node, facts: ProjectFacts) -> Mask:
    """Return the headers that some file always reads together with one."""
    masks = map(facts.graph.reach.always, includers_of([header]))
    return reduce(or_, (mask for mask in masks if mask & header.bit), 0)


def _are_alternatives(one: Node, other: Node, facts: ProjectFacts) -> bool:
    if not facts.graph.may_rely_on(one, other) and _never_meet(one, other):
        return True
    if one.platform and other.platform and one.platform != other.platform:
        return True
    if are_ports(one.name, other.name):
        return True
    pairs = [(a, b) for a in one.includers for b in other.includers]
    if pairs and all(excludes(a.condition, b.condition) for a, b in pairs):
        return True
    ours, theirs = facts[one].declared, facts[other].declared
    # Both define the guard, which says nothing.
    return len(ours & theirs) - 1 > _SHARE_OF_AN_ALTERNATIVE * (min(len(ours), len(theirs)) - 1)


def _never_meet(one: Node, other: Node) -> bool:
    return set(includers_of([one])).isdisjoint(includers_of([other]))


def _declares_outside_guard(outline: Outline, symbols: Symbols) -> bool:
    """Whether the code outside a guard is more than macros that expand to nothing."""
    guard = outline.guard
    inside = range(guard.line, guard.end_line) if guard else ()
    outside = {s.start for s in outline.code_spans if s.line not in inside and not s.condition}
    return symbols.has_unknown_macro_call or any(
        offset_of(d.position) in outside for d in symbols.declarations
    )
