"""What would break if some includes were gone.

One question serves both `unused-include` (may this file drop its own line?) and the fix planner
(does every file that reached a line survive the whole plan?). It is asked at each point of the
file where something could notice: in the code, at each remaining include, and at the end.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from hdrlint.analysis.effects import describes_options
from hdrlint.analysis.factbase import FactBase
from hdrlint.analysis.facts import Facts
from hdrlint.analysis.leaning import Leaning
from hdrlint.analysis.library_leaning import LibraryLeaning
from hdrlint.analysis.losses import Losses
from hdrlint.analysis.needs import Strength
from hdrlint.analysis.serving import Below, Serving
from hdrlint.analysis.system_headers import is_prerequisite, may_bring, may_explain, may_prepare
from hdrlint.analysis.templates import Templates
from hdrlint.analysis.wants import ANYWHERE, Want
from hdrlint.preprocessor.conditions import ALWAYS, Condition, excludes, implies_any
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, position_at
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.reach import Reach, mask_of


class Break(Struct, frozen=True):
    """A reason why a file might not survive an edit."""

    file: Node  # where an include could mend it
    lost: Mask
    reason: str
    want: Want | None = None
    before: Position = END_OF_FILE  # the point in the file by which it is needed
    is_evident: bool = True  # False if nothing suggests it, except that a header is opaque

    @property
    def is_mendable(self) -> bool:
        """Whether adding an include is known to be the right answer."""
        return self.want is not None and self.want.strength > Strength.POSSIBLE


class Breakage:
    def __init__(self, facts: FactBase, leaning: Leaning) -> None:
        self.facts = facts
        self.leaning = leaning
        self.library = LibraryLeaning(facts, leaning)
        self.serving = Serving(facts, leaning)
        self.templates = Templates(facts)

    def after_removing(self, node: Node, after: Reach, removed: Sequence[Edge]) -> Iterator[Break]:
        before = self.facts.graph.reach
        yield from _Trial(self, Losses(node, before, after, removed)).breaks()
        # In a loop, a header may be read while the others are half read: only their tops count.
        if stops := self._reentries(node):
            before, after = (_cut_short(view, stops) for view in (before, after))
            removed = [edge for edge in removed if edge in before.edges(edge.source)]
            yield from _Trial(self, Losses(node, before, after, removed)).breaks()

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

    def __init__(self, breakage: Breakage, losses: Losses) -> None:
        self.base = breakage.facts
        self.leaning = breakage.leaning
        self.nodes = breakage.facts.graph.nodes
        self.losses = losses
        self.node = losses.node
        self.after = losses.after
        self.library = breakage.library
        self.templates = breakage.templates
        self.serves = breakage.serving.serves

    @cached_property
    def facts(self) -> Facts:
        return self.base[self.node]

    def breaks(self) -> Iterator[Break]:
        losses, stretches = self.losses, self.node.outline.stretches
        first_code = position_at(stretches[0].start) if stretches else END_OF_FILE
        previous = ANYWHERE
        for edge, stays in losses.includes():
            position = edge.include.position
            if losses.gone:
                yield from self._in_code(previous, position, has_code=first_code < position)
                if stays:
                    yield from self._lent(edge)
                    yield from self._out_of_order(edge)
                    yield from self._postponed(edge)
            previous = position
            if losses.advance(edge) and stays and losses.gone:
                # A header that lost an include may have lent it to a later one of its own.
                yield from self._lent(edge)
        if losses.gone:
            yield from self._in_code(previous, END_OF_FILE, has_code=True)
            yield from self._at_end()

    def _in_code(self, start: Position, end: Position, has_code: bool) -> Iterator[Break]:
        if not has_code and not any(start < b.position < end for b in self.node.outline.branches):
            return
        gone, kept = self.losses.gone, self.losses.kept
        loses_system = gone & self.base.unread
        for want in self.facts.wants.all if has_code else self.facts.wants.tested:
            if not (want.providers & gone or (loses_system and want.library)):
                continue
            is_here = want.position == ANYWHERE or start < want.position < end
            if is_here and not want.providers & kept and (lost := self._lost_for(want)):
                yield Break(self.node, lost, f"`{want.symbol}`", want, before=end)

    def _lost_for(self, want: Want) -> Mask:
        losses = self.losses
        if want.providers & losses.kept:
            return 0
        if want.providers & losses.gone and losses.is_lost(want.providers, want.condition):
            return want.providers & losses.gone
        if want.library is None or self.base.is_ubiquitous(want, losses.kept):
            return 0
        is_plain = want.is_standard and not want.condition and want.position != ANYWHERE
        if want.providers & self.after.maybe_through(losses.new) and (
            not is_plain or self.after.assures(losses.new, want.providers, self.node.ambient)
        ):
            return 0
        if self.facts.may_reach_namesakes:
            return 0
        # With no provider in sight, the name came through some system header: any may be the one.
        return mask_of(
            node
            for node in self.nodes(losses.gone & self.base.unread)
            if may_bring(node, want) and losses.is_lost(node.bit, want.condition)
        )

    def _out_of_order(self, edge: Edge) -> Iterator[Break]:
        """Yield what has to come before an include, though nothing behind it names any of it."""
        losses, leaning, target = self.losses, self.leaning, edge.target
        opaque = self.after.always(target) & self.base.opaque & ~losses.kept
        unknowns = self.nodes(opaque & ~self.base.system) if opaque else ()
        unknown = next((node for node in unknowns if not leaning.stands_alone(node)), None)
        unknown = None if unknown and leaning.stands_alone(target) else unknown
        configuring, switches = self.base.settings(losses.gone)
        suspects = configuring | (switches if opaque else 0)
        suspects |= losses.gone & self.base.unread if unknown or target.system else 0
        for node in self.nodes(suspects):
            reason, is_evident = "", True
            if node.bit & configuring and not self._leads_with(edge, node):
                reason = f"the effect of {node.label}"
            elif node.path:
                reason = f"the settings in {node.label}" if opaque and node.bit & switches else ""
            elif is_prerequisite(node, target):
                reason = f"{node.label} before {target.label}"
            elif unknown and may_prepare(node, unknown, target):
                reason = f"{node.label} before {unknown.label}, which is not in the project"
                is_evident = False
            if reason and losses.is_lost(node.bit, edge.condition):
                yield Break(self.node, node.bit, reason, None, edge.include.position, is_evident)

    def _postponed(self, edge: Edge) -> Iterator[Break]:
        """Yield the headers that were read before a macro that they test, and may now see it."""
        losses, following = self.losses, self.after.maybe(edge.target)
        for tester in self.nodes(losses.gone & following & ~self.base.unread):
            names = self.base[tester].tested_macros
            heeded = mask_of(node for name in names for node, _ in self.facts.macros[name])
            if heeded := heeded & ~(self.after.always(tester) | tester.bit | self.node.bit):
                heeded &= self.after.maybe_through([*losses.new, edge])
            for definer in self.nodes(heeded):
                if self._may_swap(tester, definer, edge) and losses.is_lost(tester.bit):
                    reason = f"{tester.label} before the macros of {definer.label}"
                    yield Break(self.node, tester.bit, reason, before=edge.include.position)

    def _may_swap(self, tester: Node, definer: Node, edge: Edge) -> bool:
        """Whether some configuration has a definer, and did not have it before a tester."""
        losses, after = self.losses, self.after
        own, _ = after.conditions(after.edges(tester), definer.bit)
        has, is_complete = after.conditions([*losses.new, edge], definer.bit)
        had, _ = losses.before.conditions(losses.old, definer.bit)
        return not all(
            implies_any(route, own) or self._came_first(definer, tester, route)
            for route in (has | had if is_complete else {ALWAYS})
        )

    def _came_first(self, definer: Node, tester: Node, given: Condition) -> bool:
        """Whether one header was read before another on every way to it so far."""
        before, old = self.losses.before, self.losses.old
        for number, entry in enumerate(old):
            top, here = entry.target, given + entry.condition + self.node.ambient
            behind = before.maybe(top)
            if not behind & tester.bit or before.assures(old[:number], definer.bit, here):
                continue
            below = Below(before.layer_of(top), top, behind, 0, is_heeding=True, given=given)
            if not self.serves(below, tester, definer.bit):
                return False
            if not entry.condition and before.always(top) & tester.bit:
                break
        return True

    def _leads_with(self, edge: Edge, setting: Node) -> bool:
        """Whether an include brings a configuring header itself, in good time."""
        had, _ = self.losses.before.conditions(self.losses.old, setting.bit)
        has, _ = self.after.conditions([edge], setting.bit)
        if not all(implies_any(route + edge.condition, has) for route in had):
            return False
        if self.losses.kept & self.base.system or self.leaning.stands_alone(edge.target):
            return True  # too late for feature-test macros either way, or known to work
        route = self.after.route([edge], setting.bit)
        return all(link is self.after.edges(link.source)[0] for link in route[1:])

    def _lent(self, edge: Edge) -> Iterator[Break]:
        """Yield what the headers behind an include were taking from the ones that are gone."""
        losses, leaning, target = self.losses, self.leaning, edge.target
        if not target.path:
            return
        following = self.after.maybe(target) & ~self.node.bit
        shortened = self.after.maybe(target) & losses.shortened
        below = Below(self.after.layer_of(target), target, following, shortened)
        # A header that compiles alone needs no names from above, though it may heed macros.
        is_proven = leaning.stands_alone(target) and not following & shortened
        lenders = losses.gone & ~self.base.unread & ~(following if is_proven else 0)
        for lender, borrowers in leaning.loans(lenders, following):
            unserved = (node for node in borrowers if not self.serves(below, node, lender.bit))
            if (borrower := next(unserved, None)) and losses.is_lost(lender.bit, edge.condition):
                reason = f"`{leaning.borrowed(borrower, lender)}` for {borrower.label}"
                yield Break(self.node, lender.bit, reason, before=edge.include.position)
        if losses.gone & self.base.system:
            yield from self._library_tests(edge, below)
            if not is_proven:
                yield from self._library_leans(below)

    def _library_tests(self, edge: Edge, below: Below) -> Iterator[Break]:
        for tester, want in self.library.tests.within(below.headers):
            lost = want.providers & self.losses.gone
            is_lost = lost and self.losses.is_lost(want.providers, edge.condition)
            if is_lost and not self.serves(below, tester, want.providers):
                reason = f"`{want.symbol}` for {tester.label}"
                yield Break(self.node, lost, reason, before=edge.include.position)

    def _library_leans(self, below: Below) -> Iterator[Break]:
        kept = self.losses.kept
        for borrower, want in self.library.uses.within(below.headers):
            # The project may have its own, as a kernel has `size_t`.
            if want.providers & kept or self.facts.stand_ins(want.symbol) & kept:
                continue
            lost = self._lost_for(want)
            if lost and want.providers & self.after.maybe(borrower):
                lost &= want.providers
            if lost and not self.serves(below, borrower, want.providers):
                yield Break(borrower, lost, f"`{want.symbol}`", want)

    def _at_end(self) -> Iterator[Break]:
        losses = self.losses
        staying = self.after.maybe(self.node) & ~losses.gone
        for node in self.nodes(losses.gone):
            if node.path and not node.is_opaque:
                if (reason := self._silent_role(node, staying)) and losses.is_lost(node.bit):
                    yield Break(self.node, node.bit, reason)
            elif self._may_explain_unknowns(node):
                yield Break(self.node, node.bit, f"whatever {node.label} declares")
            elif node.is_opaque and losses.is_lost(node.bit):
                reason = f"the only route to {node.label}, which is not in the project"
                yield Break(self.node, node.bit, reason, is_evident=False)

    def _silent_role(self, node: Node, staying: Mask) -> str:
        """Return why a header matters although nothing names what it declares, or ""."""
        gone = self.losses.gone
        if self.base.effects[node]:
            return f"the effect of {node.label}"
        if describes_options(node) and self.facts.tests_unknown_options:
            return f"the options in {node.label}"
        if not node.has_cxx_syntax and not self.node.has_cxx_syntax:
            return ""
        if any(not owners & gone for owners in self.base[node].completions):
            return f"the operators, specialisations or member bodies in {node.label}"
        if self.templates.call_into(node, staying, gone):
            return f"the overloads in {node.label}"
        if self.templates.lack_classes_of(node, staying, self.facts.symbols.members):
            return f"the classes in {node.label}, for templates"
        return ""

    def _may_explain_unknowns(self, node: Node) -> bool:
        """Whether a header that is gone may be the source of a name that resolves nowhere."""
        is_lost, system = self.losses.is_lost, node.system
        may_declare_anything = node.is_opaque or (system and system.family in ("posix", "system"))
        if may_declare_anything and any(is_lost(node.bit, c) for c in self._unknown_conditions):
            return True
        keeps_hosted = bool(self.losses.kept & self.base.hosted)
        return system is not None and any(
            may_explain(node, use, keeps_hosted) and is_lost(node.bit, use.condition)
            for use in self.facts.resolution.unresolved
        )

    @cached_property
    def _unknown_conditions(self) -> set[Condition]:
        conditions = {use.condition for use in self.facts.unknown_uses}
        return {c for c in conditions if not excludes(c, self.node.ambient)}
