"""What would break if some includes were gone.

One question serves both `unused-include` (may this file drop its own line?) and the fix planner
(does every file that reached a line survive the whole plan?). It is asked at each point of the
file where something could notice: in the code, at each remaining include, and at the end.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import Reach, mask_of
from hdrlint.headers.effects import Effects, describes_options
from hdrlint.headers.exports import Exports
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.implicit_deps import ImplicitDependencies
from hdrlint.impact.implicit_stdlib_deps import ImplicitStdlibDependencies
from hdrlint.impact.include_order import IncludeOrder
from hdrlint.impact.paths import IncludeSubtree, OrderProver
from hdrlint.impact.reach_diff import ReachDiff
from hdrlint.impact.system_headers import is_prerequisite, may_bring, may_explain, may_prepare
from hdrlint.impact.templates import Templates
from hdrlint.preprocessor.conditions import ALWAYS, Condition, excludes, implies_any
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, position_at
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import ANYWHERE, Requirement, Requirements


class Loss(Struct, frozen=True):
    """A hazard, with the headers whose absence brings it about."""

    hazard: Hazard
    lost: Mask
    requirement: Requirement | None = None
    before: Position = END_OF_FILE  # the point in the file by which it is needed

    @property
    def is_mendable(self) -> bool:
        """Whether adding an include is known to be the right answer."""
        return self.requirement is not None and self.requirement.strength > Strength.POSSIBLE


class Impact:
    def __init__(self, facts: ProjectFacts, exports: Exports, effects: Effects) -> None:
        self.facts = facts
        self.effects = effects
        self.implicit = implicit = ImplicitDependencies(facts, exports)
        self.stdlib = ImplicitStdlibDependencies(facts, implicit)
        self.paths = OrderProver(facts, implicit)
        self.order = IncludeOrder(facts, exports, effects, implicit, self.stdlib)
        self.templates = Templates(facts)

    def after_removing(self, node: Node, after: Reach, removed: Sequence[Edge]) -> Iterator[Loss]:
        before = self.facts.graph.reach
        yield from _Trial(self, ReachDiff(node, before, after, removed)).losses()
        # In a loop, a header may be read while the others are half read: only their tops count.
        if stops := self._reentries(node):
            before, after = (_cut_short(view, stops) for view in (before, after))
            removed = [edge for edge in removed if edge in before.edges(edge.source)]
            yield from _Trial(self, ReachDiff(node, before, after, removed)).losses()

    def _reentries(self, node: Node) -> dict[Node, Position]:
        """Return where each other header of a file's loops first leads back to it."""
        graph = self.facts.graph
        stops = {}
        is_in_loop = graph.reach.is_in_loop(node)
        for other in graph.nodes(graph.reach.maybe(node) ^ node.bit) if is_in_loop else ():
            if graph.reach.maybe(other) & node.bit:
                back = [edge for edge in other.edges if graph.reach.maybe(edge.target) & node.bit]
                sure = (edge for edge in back if not edge.condition)
                stops[other] = next(sure, back[0]).include.position
        return stops


def _cut_short(view: Reach, stops: dict[Node, Position]) -> Reach:
    return view.with_edges(
        {
            node: [edge for edge in view.edges(node) if edge.include.position <= stop]
            for node, stop in stops.items()
        }
    )


class _Trial:
    """Finds who would notice one file's losses."""

    def __init__(self, impact: Impact, diff: ReachDiff) -> None:
        self.facts = impact.facts
        self.implicit = impact.implicit
        self.effects = impact.effects
        self.nodes = impact.facts.graph.nodes
        self.diff = diff
        self.node = diff.node
        self.after = diff.after
        self.stdlib = impact.stdlib
        self.templates = impact.templates
        self.precedes_on_all_paths = impact.paths.precedes_on_all_paths

    @cached_property
    def file(self) -> FileFacts:
        return self.facts[self.node]

    @cached_property
    def requirements(self) -> Requirements:
        return self.facts.requirements[self.node]

    def losses(self) -> Iterator[Loss]:
        diff, code_spans = self.diff, self.node.outline.code_spans
        first_code = position_at(code_spans[0].start) if code_spans else END_OF_FILE
        previous = ANYWHERE
        for edge, stays in diff.includes():
            position = edge.include.position
            if diff.gone:
                yield from self._in_code(previous, position, has_code=first_code < position)
                if stays:
                    yield from self._implicit_dependencies(edge)
                    yield from self._out_of_order(edge)
                    yield from self._postponed(edge)
            previous = position
            if diff.advance(edge) and stays and diff.gone:
                # A header that lost an include may have lent it to a later one of its own.
                yield from self._implicit_dependencies(edge)
        if diff.gone:
            yield from self._in_code(previous, END_OF_FILE, has_code=True)
            yield from self._at_end()

    def _harm(
        self,
        kind: HazardKind,
        header: Node | None = None,
        other: Node | None = None,
        name: str = "",
    ) -> Hazard:
        return Hazard(kind, self.node, Level.HARM, header, other, name)

    def _in_code(self, start: Position, end: Position, has_code: bool) -> Iterator[Loss]:
        if not has_code and not any(start < b.position < end for b in self.node.outline.branches):
            return
        gone, kept = self.diff.gone, self.diff.kept
        loses_system = gone & self.facts.unread
        for requirement in self.requirements.all if has_code else self.requirements.tested:
            if not (requirement.providers & gone or (loses_system and requirement.stdlib_name)):
                continue
            is_here = requirement.position == ANYWHERE or start < requirement.position < end
            if (
                is_here
                and not requirement.providers & kept
                and (lost := self._lost_for(requirement))
            ):
                hazard = self._harm(HazardKind.LOST_NAME, name=requirement.symbol)
                yield Loss(hazard, lost, requirement, end)

    def _lost_for(self, requirement: Requirement) -> Mask:
        diff = self.diff
        if requirement.providers & diff.kept:
            return 0
        if requirement.providers & diff.gone and diff.is_lost(
            requirement.providers, requirement.condition
        ):
            return requirement.providers & diff.gone
        if requirement.stdlib_name is None or self.facts.is_ubiquitous(requirement, diff.kept):
            return 0
        is_plain = (
            requirement.is_standard
            and not requirement.condition
            and requirement.position != ANYWHERE
        )
        if requirement.providers & self.after.maybe_through(diff.new) and (
            not is_plain
            or self.after.assures(diff.new, requirement.providers, self.node.platform_condition)
        ):
            return 0
        if self.file.may_reach_namesakes:
            return 0
        # With no provider in sight, the name came through some system header: any may be the one.
        return mask_of(
            node
            for node in self.nodes(diff.gone & self.facts.unread)
            if may_bring(node, requirement) and diff.is_lost(node.bit, requirement.condition)
        )

    def _out_of_order(self, edge: Edge) -> Iterator[Loss]:
        """Yield what has to come before an include, though nothing behind it names any of it."""
        diff, implicit, target = self.diff, self.implicit, edge.target
        opaque = self.after.always(target) & self.facts.opaque & ~diff.kept
        unknowns = self.nodes(opaque & ~self.facts.system) if opaque else ()
        unknown = next((node for node in unknowns if not implicit.stands_alone(node)), None)
        unknown = None if unknown and implicit.stands_alone(target) else unknown
        configuring, switches = self.effects.settings(diff.gone)
        suspects = configuring | (switches if opaque else 0)
        suspects |= diff.gone & self.facts.unread if unknown or target.system else 0
        for node in self.nodes(suspects):
            hazard = None
            if node.bit & configuring and not self._leads_with(edge, node):
                hazard = self._harm(HazardKind.LOST_EFFECT, node)
            elif node.kind.has_text:
                if opaque and node.bit & switches:
                    hazard = self._harm(HazardKind.LOST_SETTINGS, node)
            elif is_prerequisite(node, target):
                hazard = self._harm(HazardKind.LOST_PREREQUISITE, node, target)
            elif unknown and may_prepare(node, unknown, target):
                hazard = Hazard(
                    HazardKind.LOST_BEFORE_OPAQUE, self.node, header=node, other=unknown
                )
            if hazard and diff.is_lost(node.bit, edge.condition):
                yield Loss(hazard, node.bit, before=edge.include.position)

    def _postponed(self, edge: Edge) -> Iterator[Loss]:
        """Yield the headers that were read before a macro that they test, and may now see it."""
        diff, following = self.diff, self.after.maybe(edge.target)
        for tester in self.nodes(diff.gone & following & ~self.facts.unread):
            names = self.facts[tester].tested_macros
            heeded = mask_of(node for name in names for node, _ in self.file.macros[name])
            if heeded := heeded & ~(self.after.always(tester) | tester.bit | self.node.bit):
                heeded &= self.after.maybe_through([*diff.new, edge])
            for definer in self.nodes(heeded):
                if self._may_swap(tester, definer, edge) and diff.is_lost(tester.bit):
                    hazard = self._harm(HazardKind.READ_AFTER_MACROS, tester, definer)
                    yield Loss(hazard, tester.bit, before=edge.include.position)

    def _may_swap(self, tester: Node, definer: Node, edge: Edge) -> bool:
        """Whether some configuration has a definer, and did not have it before a tester."""
        diff, after = self.diff, self.after
        own, _ = after.conditions(after.edges(tester), definer.bit)
        has, is_complete = after.conditions([*diff.new, edge], definer.bit)
        had, _ = diff.before.conditions(diff.old, definer.bit)
        return not all(
            implies_any(route, own) or self._came_first(definer, tester, route)
            for route in (has | had if is_complete else {ALWAYS})
        )

    def _came_first(self, definer: Node, tester: Node, given: Condition) -> bool:
        """Whether one header was read before another on every way to it so far."""
        before, old = self.diff.before, self.diff.old
        for number, entry in enumerate(old):
            top, here = entry.target, given + entry.condition + self.node.platform_condition
            behind = before.maybe(top)
            if not behind & tester.bit or before.assures(old[:number], definer.bit, here):
                continue
            below = IncludeSubtree(
                before.layer_of(top), top, behind, 0, is_macro_test=True, given=given
            )
            if not self.precedes_on_all_paths(below, tester, definer.bit):
                return False
            if not entry.condition and before.always(top) & tester.bit:
                break
        return True

    def _leads_with(self, edge: Edge, setting: Node) -> bool:
        """Whether an include brings a configuring header itself, in good time."""
        had, _ = self.diff.before.conditions(self.diff.old, setting.bit)
        has, _ = self.after.conditions([edge], setting.bit)
        if not all(implies_any(route + edge.condition, has) for route in had):
            return False
        if self.diff.kept & self.facts.system or self.implicit.stands_alone(edge.target):
            return True  # too late for feature-test macros either way, or known to work
        route = self.after.route([edge], setting.bit)
        return all(link is self.after.edges(link.source)[0] for link in route[1:])

    def _implicit_dependencies(self, edge: Edge) -> Iterator[Loss]:
        """Yield what the headers behind an include were taking from the ones that are gone."""
        diff, implicit, target = self.diff, self.implicit, edge.target
        if not target.kind.has_text:
            return
        following = self.after.maybe(target) & ~self.node.bit
        shortened = self.after.maybe(target) & diff.shortened
        below = IncludeSubtree(self.after.layer_of(target), target, following, shortened)
        # A header that compiles alone needs no names from above, though it may heed macros.
        is_proven = implicit.stands_alone(target) and not following & shortened
        providers = diff.gone & ~self.facts.unread & ~(following if is_proven else 0)
        for provider, dependents in implicit.dependencies(providers, following):
            unmet = (
                node
                for node in dependents
                if not self.precedes_on_all_paths(below, node, provider.bit)
            )
            if (dependent := next(unmet, None)) and diff.is_lost(provider.bit, edge.condition):
                name = implicit.name_taken(dependent, provider)
                hazard = self._harm(HazardKind.LOST_NAME_FOR_HEADER, provider, dependent, name)
                yield Loss(hazard, provider.bit, before=edge.include.position)
        if diff.gone & self.facts.system:
            yield from self._stdlib_tests(edge, below)
            if not is_proven:
                yield from self._stdlib_uses(below)

    def _stdlib_tests(self, edge: Edge, below: IncludeSubtree) -> Iterator[Loss]:
        for tester, requirement in self.stdlib.tests.within(below.headers):
            lost = requirement.providers & self.diff.gone
            is_lost = lost and self.diff.is_lost(requirement.providers, edge.condition)
            if is_lost and not self.precedes_on_all_paths(below, tester, requirement.providers):
                hazard = self._harm(
                    HazardKind.LOST_NAME_FOR_HEADER, None, tester, requirement.symbol
                )
                yield Loss(hazard, lost, before=edge.include.position)

    def _stdlib_uses(self, below: IncludeSubtree) -> Iterator[Loss]:
        kept = self.diff.kept
        for dependent, requirement in self.stdlib.uses.within(below.headers):
            # The project may have its own, as a kernel has `size_t`.
            if requirement.providers & kept or self.file.own_providers(requirement.symbol) & kept:
                continue
            lost = self._lost_for(requirement)
            if lost and requirement.providers & self.after.maybe(dependent):
                lost &= requirement.providers
            if lost and not self.precedes_on_all_paths(below, dependent, requirement.providers):
                hazard = Hazard(
                    HazardKind.LOST_NAME, dependent, Level.HARM, name=requirement.symbol
                )
                yield Loss(hazard, lost, requirement)

    def _at_end(self) -> Iterator[Loss]:
        diff = self.diff
        staying = self.after.maybe(self.node) & ~diff.gone
        for node in self.nodes(diff.gone):
            if node.kind.has_text and not node.is_opaque:
                if (kind := self._silent_role(node, staying)) and diff.is_lost(node.bit):
                    yield Loss(self._harm(kind, node), node.bit)
            elif self._may_explain_unknowns(node):
                yield Loss(self._harm(HazardKind.LOST_UNKNOWN_NAMES, node), node.bit)
            elif node.is_opaque and diff.is_lost(node.bit):
                yield Loss(Hazard(HazardKind.LOST_OPAQUE, self.node, header=node), node.bit)

    def _silent_role(self, node: Node, staying: Mask) -> HazardKind | None:
        """Return why a header matters although nothing names what it declares."""
        gone = self.diff.gone
        if self.effects[node]:
            return HazardKind.LOST_EFFECT
        if describes_options(node) and self.file.tests_unknown_options:
            return HazardKind.LOST_OPTIONS
        if not node.has_cxx_syntax and not self.node.has_cxx_syntax:
            return None
        if any(not owners & gone for owners in self.facts[node].completions):
            return HazardKind.LOST_COMPLETIONS
        if self.templates.call_into(node, staying, gone):
            return HazardKind.LOST_OVERLOADS
        if self.templates.lack_classes_of(node, staying, self.file.symbols.members):
            return HazardKind.LOST_CLASSES
        return None

    def _may_explain_unknowns(self, node: Node) -> bool:
        """Whether a header that is gone may be the source of a name that resolves nowhere."""
        is_lost, system = self.diff.is_lost, node.system
        may_declare_anything = node.is_opaque or (system and system.family in ("posix", "system"))
        if may_declare_anything and any(is_lost(node.bit, c) for c in self._unknown_conditions):
            return True
        keeps_hosted = bool(self.diff.kept & self.facts.hosted)
        return system is not None and any(
            may_explain(node, use, keeps_hosted) and is_lost(node.bit, use.condition)
            for use in self.file.resolution.unresolved
        )

    @cached_property
    def _unknown_conditions(self) -> set[Condition]:
        conditions = {use.condition for use in self.file.unknown_uses}
        return {c for c in conditions if not excludes(c, self.node.platform_condition)}
