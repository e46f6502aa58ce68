"""What would break if some includes were gone.

One question serves both `unused-include` (may this file drop its own line?) and the fix planner
(does every file that reached a line survive the whole plan?). It is asked at each point of the
file where something could notice: in the code, at each remaining include, and at the end.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from hdrlint.analysis.effects import Effect, describes_options, only_sets_switches
from hdrlint.analysis.facts import ANYWHERE, FactBase, Facts, Want
from hdrlint.analysis.leaning import Leaning
from hdrlint.analysis.needs import Strength
from hdrlint.preprocessor.conditions import ALWAYS, Condition, excludes, implies_any
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, position_at
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.reach import Reach, mask_of
from hdrlint.symbols.records import Form

# Macros that describe the standard library. Any hosted header defines the first kind.
_LIBRARY_VERSION = re.compile(
    r"__GLIBC\w+|_GLIBCXX_\w+|_LIBCPP_\w+|_MSVC_STL_\w+|_CPPLIB_VER|__GNU_LIBRARY__|_HAS_\w+"
    r"|__(?:UCLIBC|BIONIC|NEWLIB)__|__MINGW\w+_VERSION\w*|__USE_\w+"
)
_HEADER_FEATURE = re.compile(
    r"__cpp_lib_\w+|__WORDSIZE|_POSIX_(?!C_SOURCE|SOURCE)\w+|_{0,2}(?:BYTE_ORDER|(?:BIG|LITTLE)_ENDIAN)"
    r"|__(?:Free|Net)BSD_[Vv]ersion_*"
)
# On the BSDs, many system headers compile only after these.
_PREREQUISITES = frozenset({"sys/types.h", "sys/param.h", "sys/socket.h", "netinet/in.h"})
# In every C library these declare little but their own names, and a few basic types.
_SELF_CONTAINED = frozenset(
    {"assert.h", "ctype.h", "errno.h", "fenv.h", "float.h", "iso646.h", "limits.h", "locale.h",
     "setjmp.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h"}
)  # fmt: skip
_DEEPEST = 8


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
        self._facts = facts
        self._leaning = leaning

    def after_removing(self, node: Node, after: Reach, removed: Sequence[Edge]) -> Iterator[Break]:
        before = self._facts.graph.reach
        yield from _Trial(self._facts, self._leaning, node, before, after, removed).breaks()
        # In a loop, a header may be read while the others are half read: only their tops count.
        if stops := self._reentries(node):
            before, after = (
                view.with_edges(
                    {
                        other: [edge for edge in view.edges(other) if edge.include.position <= stop]
                        for other, stop in stops.items()
                    }
                )
                for view in (before, after)
            )
            removed = [edge for edge in removed if edge in before.edges(edge.source)]
            yield from _Trial(self._facts, self._leaning, node, before, after, removed).breaks()

    def _reentries(self, node: Node) -> dict[Node, Position]:
        """Return where each other header of a file's loops first leads back to it."""
        graph = self._facts.graph
        behind = graph.reach.maybe_through(node.edges)
        stops = {}
        for other in graph.nodes(behind & ~node.bit) if behind & node.bit else ():
            back = [edge for edge in other.edges if graph.reach.maybe(edge.target) & node.bit]
            if back:
                sure = (edge for edge in back if not edge.condition)
                stops[other] = next(sure, back[0]).include.position
        return stops


class _Trial:
    """One file, before and after, walked from top to bottom."""

    def __init__(
        self,
        base: FactBase,
        leaning: Leaning,
        node: Node,
        before: Reach,
        after: Reach,
        removed: Sequence[Edge],
    ) -> None:
        self.base = base
        self.leaning = leaning
        self.nodes = base.graph.nodes
        self.node = node
        self.before = before
        self.after = after
        self.removed = removed
        self.shortened = mask_of(edge.source for edge in removed)
        self.old: list[Edge] = []  # the includes above the point in question
        self.new: list[Edge] = []
        self.kept: Mask = 0  # what the new ones always reach
        self.gone: Mask = 0  # what the old ones reached, and the new ones may not
        self._verdicts: dict[tuple[Mask, Condition], bool] = {}

    @cached_property
    def facts(self) -> Facts:
        return self.base[self.node]

    def breaks(self) -> Iterator[Break]:
        had, has = set(self.node.edges), set(self.after.edges(self.node))
        edges = dict.fromkeys([*self.after.edges(self.node), *self.node.edges])
        stretches = self.node.outline.stretches
        first_code = position_at(stretches[0].start) if stretches else END_OF_FILE
        previous, reached, walked = ANYWHERE, 0, 0
        cuts: list[Node] = []
        for edge in sorted(edges, key=lambda edge: edge.include.position):
            position = edge.include.position
            if self.gone:
                yield from self._in_code(previous, position, has_code=first_code < position)
                if edge in has:
                    yield from self._before_include(edge)
            previous = position
            self._verdicts.clear()
            fresh = 0
            if edge in has:
                self.new.append(edge)
                self.kept |= 0 if edge.condition else self.after.always(edge.target)
            else:
                cuts.append(edge.target)
            if edge in had:
                self.old.append(edge)
                if fresh := self.before.maybe(edge.target) & self.shortened & ~reached:
                    cuts += [cut.target for cut in self.removed if cut.source.bit & fresh]
                    reached |= fresh
            if self.gone & self.kept:
                cuts = [target for target in cuts if not target.bit & self.kept]
                self.gone = walked = 0
            self.gone |= self._behind(cuts[walked:])
            walked = len(cuts)
            if self.gone and fresh and edge in has:
                # A header that lost an include may have lent it to a later one of its own.
                yield from self._lent(edge)
        if self.gone:
            yield from self._in_code(previous, END_OF_FILE, has_code=True)
            yield from self._at_end()

    def _behind(self, cuts: Sequence[Node]) -> Mask:
        """Return what the cut includes led to, short of what is certainly still there."""
        closed = start = self.kept | self.gone | self.node.bit
        pending = list(cuts)
        while pending:
            node = pending.pop()
            if not node.bit & closed:
                closed |= node.bit
                pending += [edge.target for edge in self.before.edges(node)]
        return closed & ~start

    def _is_lost(self, providers: Mask, condition: Condition = ALWAYS) -> bool:
        """Whether some configuration had one of the providers here, and would have none."""
        if providers & self.kept:
            return False
        key = providers, condition
        if key not in self._verdicts:
            had, is_complete = self.before.conditions(self.old, providers)
            has, _ = self.after.conditions(self.new, providers)
            given = condition + self.node.ambient
            routes = had - has if is_complete else {ALWAYS}
            self._verdicts[key] = not all(implies_any(given + route, has) for route in routes)
        return self._verdicts[key]

    def _in_code(self, start: Position, end: Position, has_code: bool) -> Iterator[Break]:
        outline = self.node.outline
        if not has_code and not any(start < b.position < end for b in outline.branches):
            return
        gone, kept = self.gone, self.kept
        loses_system = gone & (self.leaning.system | self.leaning.opaque)
        for want in self.facts.wants if has_code else self.facts.tested_wants:
            if want.providers & kept or not (
                want.providers & gone or (loses_system and want.library)
            ):
                continue
            is_here = want.position == ANYWHERE or start < want.position < end
            if is_here and (lost := self._lost_for(want)):
                yield Break(self.node, lost, f"`{want.symbol}`", want, before=end)

    def _lost_for(self, want: Want) -> Mask:
        if want.providers & self.kept:
            return 0
        if want.providers & self.gone and self._is_lost(want.providers, want.condition):
            return want.providers & self.gone
        if want.library is None or self.leaning.is_ubiquitous(want, self.kept):
            return 0
        is_plain = want.is_standard and not want.condition and want.position != ANYWHERE
        if want.providers & self.after.maybe_through(self.new) and (
            not is_plain or self.after.assures(self.new, want.providers, self.node.ambient)
        ):
            return 0
        if self.facts.may_reach_namesakes:
            return 0
        # With no provider in sight, the name came through some system header: any may be the one.
        suspects = self.nodes(self.gone & (self.leaning.system | self.leaning.opaque))
        return mask_of(
            node
            for node in suspects
            if _may_bring(node, want) and self._is_lost(node.bit, want.condition)
        )

    def _before_include(self, edge: Edge) -> Iterator[Break]:
        yield from self._lent(edge)
        target = edge.target
        opaque = self.after.always(target) & self.leaning.opaque & ~self.kept
        unknowns = self.nodes(opaque & ~self.leaning.system) if opaque else ()
        unknown = next((node for node in unknowns if not self.leaning.stands_alone(node)), None)
        unknown = None if self.leaning.stands_alone(target) else unknown
        for node in self.nodes(self.gone):
            reason, is_evident = "", True
            if node.path:
                if self.base[node].effect is Effect.CONFIGURES and not self._leads_with(edge, node):
                    reason = f"the effect of {node.label}"
                elif opaque and only_sets_switches(node):
                    reason = f"the settings in {node.label}"
            elif node.name in _PREREQUISITES and _is_bsd_header(target):
                reason = f"{node.label} before {target.label}"
            elif unknown and _may_precede(node, unknown, target):
                reason = f"{node.label} before {unknown.label}, which is not in the project"
                is_evident = False
            if reason and self._is_lost(node.bit, edge.condition):
                yield Break(self.node, node.bit, reason, None, edge.include.position, is_evident)

    def _leads_with(self, edge: Edge, setting: Node) -> bool:
        """Whether an include brings a configuring header itself, in good time."""
        had, _ = self.before.conditions(self.old, setting.bit)
        has, _ = self.after.conditions([edge], setting.bit)
        if not all(implies_any(route + edge.condition, has) for route in had):
            return False
        if self.kept & self.leaning.system or self.leaning.stands_alone(edge.target):
            return True  # too late for feature-test macros either way, or known to work
        route = self.after.route([edge], setting.bit)
        return all(link is self.after.edges(link.source)[0] for link in route[1:])

    def _lent(self, edge: Edge) -> Iterator[Break]:
        """Yield what the headers behind an include were taking from the ones that are gone."""
        following = self.after.maybe(edge.target) & ~self.node.bit
        if not edge.target.path:
            return
        # A header that compiles alone needs no names from above, though it may heed macros.
        is_proven = self.leaning.stands_alone(edge.target) and not following & self.shortened
        lenders = self.gone & ~self.leaning.system & ~self.leaning.opaque
        for lender in self.nodes(lenders) if lenders and self.leaning.askers(following) else ():
            for borrower in self.nodes(self.leaning.borrowers(lender, following)):
                is_served = is_proven and lender.bit & following
                is_served = is_served or self._is_served(borrower, lender.bit, edge, following, 0)
                if not is_served and self._is_lost(lender.bit, edge.condition):
                    name = self.leaning.borrowed(borrower, lender)
                    reason = f"`{name}` for {borrower.label}"
                    yield Break(self.node, lender.bit, reason, before=edge.include.position)
                    break
        if self.gone & self.leaning.system:
            yield from self._library_tests(edge, following)
            if not is_proven:
                yield from self._library_leans(edge, following)

    def _library_tests(self, edge: Edge, following: Mask) -> Iterator[Break]:
        for tester, want in self.leaning.library_tests(following):
            lost = want.providers & self.gone
            is_lost = lost and self._is_lost(want.providers, edge.condition)
            if is_lost and not self._is_served(tester, want.providers, edge, following, 0):
                reason = f"`{want.symbol}` for {tester.label}"
                yield Break(self.node, lost, reason, before=edge.include.position)

    def _library_leans(self, edge: Edge, following: Mask) -> Iterator[Break]:
        for borrower, want in self.leaning.library_leans(following):
            lost = self._lost_for(want)
            if want.providers & self.after.maybe(borrower):
                lost &= want.providers
            if lost and not self._is_served(borrower, want.providers, edge, following, 0):
                yield Break(borrower, lost, f"`{want.symbol}`", want)

    def _is_served(self, header: Node, lenders: Mask, top: Edge, within: Mask, depth: int) -> bool:
        """Whether, below an include, a lender comes before a header on every way to it."""
        if header.bit & lenders or (not depth and self._brings(header, lenders)):
            return True
        behind = self.after.maybe(header)
        if behind & lenders and not behind & self.shortened and self.leaning.stands_alone(header):
            return True
        if header is top.target or depth > _DEEPEST:
            return False
        for entry in header.includers:
            includer = entry.source
            if includer.bit & within:
                position = entry.include.position
                above = [e for e in self.after.edges(includer) if e.include.position < position]
                if not (
                    self.after.assures(above, lenders, entry.condition + header.ambient)
                    or self._is_served(includer, lenders, top, within & ~header.bit, depth + 1)
                ):
                    return False
        return True

    def _brings(self, header: Node, lenders: Mask) -> bool:
        """Whether a header includes a lender itself, or will once its own finding is fixed."""
        edges = self.after.edges(header)
        added = (edge.target for edge in edges if edge not in header.edges)
        return bool((self.after.always(header) | mask_of(added)) & lenders)

    def _at_end(self) -> Iterator[Break]:
        for node in self.nodes(self.gone):
            if node.path and not node.is_opaque:
                if (reason := self._silent_role(node)) and self._is_lost(node.bit):
                    yield Break(self.node, node.bit, reason)
            elif self._may_explain_unknowns(node):
                yield Break(self.node, node.bit, f"whatever {node.label} declares")
            elif node.is_opaque and self._is_lost(node.bit):
                reason = f"the only route to {node.label}, which is not in the project"
                yield Break(self.node, node.bit, reason, is_evident=False)

    def _silent_role(self, node: Node) -> str:
        """Return why a header matters although nothing names what it declares, or ""."""
        facts = self.base[node]
        if facts.effect:
            return f"the effect of {node.label}"
        if describes_options(node) and self.facts.tests_unknown_options:
            return f"the options in {node.label}"
        if any(not owners & self.gone for owners in facts.completions):
            return f"the operators, specialisations or member bodies in {node.label}"
        staying = self.after.maybe(self.node) & ~self.gone
        if self.leaning.is_called_by_templates(node, staying, self.gone):
            return f"the overloads in {node.label}"
        if self.leaning.completes_templates(node, staying, self.facts.symbols.members):
            return f"the classes in {node.label}, for templates"
        return ""

    def _may_explain_unknowns(self, node: Node) -> bool:
        """Whether a header that is gone may be the source of a name that resolves nowhere."""
        family = node.system.family if node.system else ""
        if node.is_opaque or family in ("posix", "system"):
            conditions = self._unknown_conditions
            if any(self._is_lost(node.bit, condition) for condition in conditions):
                return True
        for use in self.facts.resolution.unresolved if family else ():
            if use.form is Form.TEST:
                is_version = (
                    _LIBRARY_VERSION.fullmatch(use.name) and not self.kept & self.leaning.hosted
                )
                is_suspect = bool(is_version or _HEADER_FEATURE.fullmatch(use.name))
                is_suspect = is_suspect and (family == "c++" or not use.name.startswith("__cpp"))
            else:
                is_suspect = family == "c++" and use.name.startswith("std::")
            if is_suspect and self._is_lost(node.bit, use.condition):
                return True
        return False

    @cached_property
    def _unknown_conditions(self) -> set[Condition]:
        conditions = {use.condition for use in self.facts.unknown_uses}
        return {c for c in conditions if not excludes(c, self.node.ambient)}


def _may_bring(header: Node, want: Want) -> bool:
    """Whether a system header might declare a name by accident. No C header has `std::` names."""
    system = header.system
    if system and {system.name, system.twin} & _SELF_CONTAINED:
        return want.symbol.endswith(("_t", "NULL")) or bool(
            want.library and want.library.origin != "iso"
        )
    return not (system and system.family != "c++" and want.symbol.startswith("std::"))


def _is_bsd_header(node: Node) -> bool:
    system = node.system
    if system is None or node.name in _PREREQUISITES:
        return False
    return system.family == "system" and any(name.endswith("bsd") for name in system.platforms)


def _may_precede(node: Node, unknown: Node, included: Node) -> bool:
    """Whether an opaque header might need a header first, as <jpeglib.h> does <stdio.h>."""
    if node.system is None:
        return unknown is included and node is not unknown
    return node.system.family != "c++" or bool(node.system.twin)
