"""What would break if some includes were gone.

One question serves both `unused-include` (may this file drop its own line?) and the fix planner
(does every file that reached a line survive the whole plan?). It is asked at each point of the
file where something could notice: before each remaining include, and at the end.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from hdrlint.analysis.effects import Effect, completions
from hdrlint.analysis.facts import ANYWHERE, FactBase, Want
from hdrlint.analysis.needs import Strength
from hdrlint.preprocessor.conditions import ALWAYS, Condition, excludes, implies_any
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, position_at
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.reach import Reach, mask_of
from hdrlint.preprocessor.search import is_configuration_name
from hdrlint.project.project import Origin
from hdrlint.symbols.records import Form, Kind

# Names that nearly every standard header brings along, on every platform.
_UBIQUITOUS = frozenset({"size_t", "NULL", "std::size_t"})
_LIBRARY_VERSION = re.compile(
    r"__cpp_lib_\w+|__GLIBC\w+|_GLIBCXX_\w+|_LIBCPP_\w+|_MSVC_STL_\w+|_CPPLIB_VER|__GNU_LIBRARY__"
    r"|__(?:UCLIBC|BIONIC|NEWLIB)__|__MINGW\w+_VERSION\w*|__WORDSIZE|__USE_\w+|_POSIX_[A-Z_]+"
    r"|_*(?:BYTE_ORDER|(?:BIG|LITTLE)_ENDIAN)|_HAS_\w+|__\w+_VERSION_M\w+|__(?:Free|Net)BSD_\w+n_*"
)
# On the BSDs, many system headers compile only after these.
_PREREQUISITES = frozenset({"sys/types.h", "sys/param.h", "sys/socket.h", "netinet/in.h"})


class Break(Struct, frozen=True):
    """A reason why a file might not survive an edit."""

    file: Node  # where an include could mend it
    lost: Mask
    reason: str
    want: Want | None = None
    is_evident: bool = True  # False if nothing suggests it, except that a header is opaque


class Breakage:
    def __init__(self, facts: FactBase) -> None:
        self.facts = facts
        self.graph = facts.graph
        self._leaners: dict[str, Mask] = defaultdict(int)
        self._library_leans: dict[Node, list[Want]] = {}
        self._library_leaners: Mask = 0
        self._indexed: Mask = 0

    def after_removing(self, node: Node, after: Reach, removed: Sequence[Edge]) -> Iterator[Break]:
        return _Trial(self, node, after, removed).breaks()

    def leaners(self, lender: Node, within: Mask) -> Iterator[tuple[str, Node]]:
        """Yield the headers that use a name of another without including it, with the name."""
        self._index(within)
        always = self.graph.reach.always
        for name in sorted(self.facts[lender].declared & self._leaners.keys()):
            for leaner in self.graph.nodes(self._leaners[name] & within):
                if not always(leaner) & lender.bit:
                    yield name, leaner

    def library_leans(self, within: Mask) -> Iterator[tuple[Node, Want]]:
        """Yield the standard names that headers use without including a provider."""
        self._index(within)
        for node in self.graph.nodes(self._library_leaners & within):
            for want in self._library_leans[node]:
                yield node, want

    @cached_property
    def system(self) -> Mask:
        return self.graph.mask_where(lambda node: node.system and node.includers)

    @cached_property
    def opaque(self) -> Mask:
        return self.graph.mask_where(lambda node: node.is_opaque)

    @cached_property
    def hosted(self) -> Mask:
        """Return the system headers that bring along `size_t` and `NULL`."""
        names = ("stddef.h", "stdio.h", "stdlib.h", "string.h", "time.h", "unistd.h", "wchar.h")
        bare = ("cassert", "cerrno", "cfloat", "climits", "cstdarg", "cctype", "cstdint", "limits")
        return self.graph.mask_where(
            lambda node: (
                node.system
                and (node.name in names or (node.system.family == "c++" and node.name not in bare))
            )
        )

    def _index(self, mask: Mask) -> None:
        fresh = mask & ~self._indexed
        self._indexed |= fresh
        for node in self.graph.nodes(fresh):
            if not node.path or node.is_opaque:
                continue
            facts = self.facts[node]
            for name in facts.unmet:
                self._leaners[name] |= node.bit
            if not self._stands_alone(node) and (leans := self._unprovided(node)):
                self._library_leans[node] = leans
                self._library_leaners |= node.bit

    def _unprovided(self, node: Node) -> list[Want]:
        reach, facts = self.graph.reach, self.facts[node]
        always = reach.always(node)
        return [
            want
            for want in facts.library_wants
            if not want.providers & always
            and not self.is_ubiquitous(want, always)
            and not reach.assures(node.edges, want.providers, want.condition + node.ambient)
        ]

    def _stands_alone(self, node: Node) -> bool:
        """Whether some source file includes a header first, which shows that it compiles alone."""
        return any(
            not edge.source.is_header and edge is edge.source.edges[0] and not edge.condition
            for edge in node.includers
        )

    def is_ubiquitous(self, want: Want, always: Mask) -> bool:
        return want.symbol in _UBIQUITOUS and bool(always & self.hosted)


class _Trial:
    """One file, before and after."""

    def __init__(self, owner: Breakage, node: Node, after: Reach, removed: Sequence[Edge]) -> None:
        self.owner = owner
        self.graph = owner.graph
        self.node = node
        self.facts = owner.facts[node]
        self.before = owner.graph.reach
        self.after = after
        self.removed = removed
        self.old: list[Edge] = []  # the includes above the point in question
        self.new: list[Edge] = []
        self.kept: Mask = 0  # what the new ones always reach
        self._verdicts: dict[tuple[Mask, Condition], bool] = {}

    def breaks(self) -> Iterator[Break]:
        after_edges = set(self.after.edges(self.node))
        before_edges = set(self.node.edges)
        edges = sorted(
            dict.fromkeys([*self.after.edges(self.node), *self.node.edges]),
            key=lambda edge: edge.include.position,
        )
        stretches = self.node.outline.stretches
        first_code = position_at(stretches[0].start) if stretches else END_OF_FILE
        previous, reached, gone = ANYWHERE, 0, 0
        cuts: list[Node] = []
        pending = list(self.removed)
        for edge in edges:
            position = edge.include.position
            if gone:
                yield from self._own_wants(gone, previous, position, first_code < position)
                if edge in after_edges:
                    yield from self._before_include(gone, edge)
            previous = position
            self._verdicts.clear()
            if edge in after_edges:
                self.new.append(edge)
                self.kept |= 0 if edge.condition else self.after.always(edge.target)
            if edge in before_edges:
                self.old.append(edge)
                reached |= self.before.maybe(edge.target)
                met = [cut for cut in pending if cut is edge or cut.source.bit & reached]
                pending = [cut for cut in pending if cut not in met] if met else pending
                cuts += [cut.target for cut in met]
            cuts = [target for target in cuts if not target.bit & self.kept]
            gone = self._gone(cuts)
            if gone and edge in after_edges and edge in before_edges:
                yield from self._within_include(gone, edge)
        if gone:
            yield from self._own_wants(gone, previous, END_OF_FILE, True)
            yield from self._at_end(gone)

    def _gone(self, cuts: Sequence[Node]) -> Mask:
        """Return what the cut includes led to, short of what is certainly still there."""
        gone = 0
        pending = list(cuts)
        closed = self.kept | self.node.bit
        while pending:
            node = pending.pop()
            if not node.bit & (closed | gone):
                gone |= node.bit
                pending += [edge.target for edge in node.edges]
        return gone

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

    def _own_wants(self, gone: Mask, start: Position, end: Position, code: bool) -> Iterator[Break]:
        uses = self.facts.symbols.uses
        if not code and not (uses and uses[0].position < end):
            return
        system = gone & (self.owner.system | self.owner.opaque)
        for want in self.facts.wants:
            if not (want.providers & gone or (system and want.library)):
                continue
            if not (code if want.position == ANYWHERE else start < want.position < end):
                continue
            if lost := self._lost_for(want, gone):
                yield Break(self.node, lost, f"`{want.symbol}`", want)

    def _lost_for(self, want: Want, gone: Mask) -> Mask:
        if want.providers & self.kept:
            return 0
        if want.providers & gone and self._is_lost(want.providers, want.condition):
            return want.providers & gone
        given = want.condition + self.node.ambient
        if (
            want.library is None
            or self.owner.is_ubiquitous(want, self.kept)
            or self.after.assures(self.new, want.providers, given)
        ):
            return 0
        # With no provider in sight, the name came through some system header: any may be the one.
        suspects = self.graph.nodes(gone & (self.owner.system | self.owner.opaque))
        return mask_of(
            node
            for node in suspects
            if _may_bring(node, want) and self._is_lost(node.bit, want.condition)
        )

    def _within_include(self, gone: Mask, edge: Edge) -> Iterator[Break]:
        """A header that lost an include may have been lending it to a later one of its own."""
        if any(cut.source.bit & self.before.maybe(edge.target) for cut in self.removed):
            yield from self._leaning(gone, self.after.maybe(edge.target), edge.condition)

    def _before_include(self, gone: Mask, edge: Edge) -> Iterator[Break]:
        following = self.after.maybe(edge.target)
        yield from self._leaning(gone, following, edge.condition)
        opaque = following & self.owner.opaque & ~self.kept
        unknown = next((n for n in self.graph.nodes(opaque) if not n.system), None)
        for node in self.graph.nodes(gone):
            if node.path:
                effect = self.owner.facts[node].effect
                if effect is Effect.CONFIGURES and self._is_lost(node.bit, edge.condition):
                    yield Break(self.node, node.bit, f"the effect of {node.label}")
                elif opaque and _only_defines(node) and self._is_lost(node.bit, edge.condition):
                    yield Break(self.node, node.bit, f"the settings in {node.label}")
            elif node.name in _PREREQUISITES and _is_unportable(edge.target):
                if self._is_lost(node.bit, edge.condition):
                    yield Break(self.node, node.bit, f"{node.label} before {edge.target.label}")
            elif unknown and _may_precede(node, unknown):
                if self._is_lost(node.bit, edge.condition):
                    reason = f"{node.label} before {unknown.label}, which is not in the project"
                    yield Break(self.node, node.bit, reason, is_evident=False)

    def _leaning(self, gone: Mask, following: Mask, condition: Condition) -> Iterator[Break]:
        following &= ~self.node.bit
        for lender in self.graph.nodes(gone):
            for name, leaner in self.owner.leaners(lender, following) if lender.path else ():
                if self._is_lost(lender.bit, condition) and self._leans(leaner, lender, name):
                    yield Break(self.node, lender.bit, f"`{name}` for {leaner.label}")
                    break
        if gone & self.owner.system:
            for leaner, want in self.owner.library_leans(following):
                is_mended = self.after.assures(
                    self.after.edges(leaner), want.providers, want.condition + leaner.ambient
                )
                if not is_mended and (lost := self._lost_for(want, gone)):
                    yield Break(leaner, lost, f"`{want.symbol}`", want)

    def _leans(self, leaner: Node, lender: Node, name: str) -> bool:
        if self.after.always(leaner) & lender.bit:
            return False
        # One that includes the lender itself, where it needs it, leans on nobody.
        return not (
            self.after.maybe(leaner) & lender.bit
            and all(
                self.after.assures(
                    self.after.edges(leaner), lender.bit, u.condition + leaner.ambient
                )
                for u in self.owner.facts[leaner].symbols.uses
                if u.name.rpartition("::")[2] == name
            )
        )

    def _at_end(self, gone: Mask) -> Iterator[Break]:
        for node in self.graph.nodes(gone):
            if node.path and not node.is_opaque:
                if (reason := self._silent_role(node, gone)) and self._is_lost(node.bit):
                    yield Break(self.node, node.bit, reason)
            elif node.is_opaque or _is_unportable(node):
                conditions = self._unknown_conditions
                if any(self._is_lost(node.bit, condition) for condition in conditions):
                    yield Break(self.node, node.bit, f"whatever {node.label} declares")
                elif node.is_opaque and self._is_lost(node.bit):
                    reason = f"the only route to {node.label}, which is not in the project"
                    yield Break(self.node, node.bit, reason, is_evident=False)
            elif self._needs_library(node) and self._is_lost(node.bit):
                yield Break(self.node, node.bit, f"whatever {node.label} declares")

    def _silent_role(self, node: Node, gone: Mask) -> str:
        """Return why a header matters although nothing names what it declares, or ""."""
        facts = self.owner.facts[node]
        if facts.effect:
            return f"the effect of {node.label}"
        if is_configuration_name(node.name) and any(
            use.form is Form.TEST and not use.name.startswith("_")
            for use in self.facts.resolution.unresolved
        ):
            return f"the options in {node.label}"
        visible = facts.lookup.visible
        for words in completions(facts.symbols):
            types = [e for word in words for e in visible(word) if e[1].kind is Kind.CLASS]
            if not any(entry[0].bit & gone and not entry[1].condition for entry in types):
                return f"the operators, specialisations or member bodies in {node.label}"
        return ""

    @cached_property
    def _unknown_conditions(self) -> set[Condition]:
        ambient = self.node.ambient
        conditions = {use.condition for use in self.facts.unknown_uses}
        return {condition for condition in conditions if not excludes(condition, ambient)}

    def _needs_library(self, node: Node) -> bool:
        """Whether the file uses a name of the standard library that the table lacks."""
        for use in self.facts.resolution.unresolved:
            if use.name.startswith("std::") and node.system and node.system.family == "c++":
                return True
            if use.form is Form.TEST and _LIBRARY_VERSION.fullmatch(use.name):
                return True
        return False


def _may_bring(header: Node, want: Want) -> bool:
    """Whether a system header might declare a name by accident. No C header has `std::` names."""
    system = header.system
    return not (system and system.family != "c++" and want.symbol.startswith("std::"))


def _is_unportable(node: Node) -> bool:
    return bool(node.system and node.system.family in ("posix", "system"))


def _may_precede(node: Node, unknown: Node) -> bool:
    """Whether an opaque header might need a header first, as <jpeglib.h> does <stdio.h>."""
    if node.system is None:
        return node is not unknown
    return node.system.family != "c++" or bool(node.system.twin)


def _only_defines(node: Node) -> bool:
    """Whether a header holds nothing but switches, which the next header may read."""
    outline = node.outline
    switches = [m for m in outline.macros if m.parameters is None and len(m.body or "") < 2]
    is_own = node.origin is not Origin.EXTERNAL
    return (
        is_own
        and not outline.stretches
        and len(switches) > bool(outline.guard)
        and (len(switches) == len(outline.macros))
    )


def is_mendable(broken: Break) -> bool:
    """Whether adding an include is known to be the right answer to a break."""
    return broken.want is not None and broken.want.strength > Strength.POSSIBLE
