"""Whether two includes may change places."""

from functools import cache

from hdrlint import stdlib
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.effects import FEATURE_MACRO, Effect, Effects, sets_feature_macro
from hdrlint.headers.exports import Exports
from hdrlint.impact.implicit_deps import ImplicitDependencies
from hdrlint.impact.implicit_stdlib_deps import ImplicitStdlibDependencies
from hdrlint.sema.project_facts import ProjectFacts

_BEFORE_WINDOWS = ("winsock2.h", "ws2tcpip.h")


class IncludeOrder:
    def __init__(
        self,
        facts: ProjectFacts,
        exports: Exports,
        effects: Effects,
        implicit: ImplicitDependencies,
        implicit_stdlib: ImplicitStdlibDependencies,
    ) -> None:
        self._facts = facts
        self._exports = exports
        self._effects = effects
        self._implicit = implicit
        self._graph = facts.graph
        self._stdlib_uses = implicit_stdlib.uses
        self._reach = facts.graph.reach
        self._sensitive_to = cache(self._find_sensitive_to)
        self._is_in_loop = cache(self._reach.is_in_loop)
        self._sets_features = cache(lambda node: sets_feature_macro(node.outline))

    def may_precede(self, header: Node, other: Edge) -> bool:
        """Whether a header that now comes after, or from inside, an include may come before it."""
        above = self._always_above(other)
        return bool(header.bit & above) or self._commute(header, other, above)

    def _commute(self, header: Node, other: Edge, above: Mask) -> bool:
        """Whether the order of two includes is all one, given what has been read above them."""
        theirs = self._reach.maybe(other.target) & ~above
        ours = self._reach.maybe(header) & ~above
        passed = theirs & ~self._reach.always(header)
        # An unknown header that comes first may have to, like <Python.h>.
        is_unknown = other.target.is_opaque and not other.target.system
        if is_unknown and (
            not above or (header.kind.has_text and not self._is_self_contained(header))
        ):
            return False
        if not all(self._may_pass(header, ours, node) for node in self._graph.nodes(passed)):
            return False
        return not header.kind.has_text or not self._are_entangled(ours, passed)

    def may_follow(self, header: Node, other: Edge) -> bool:
        """Whether a header that now comes before an include may come after it."""
        implicit, target = self._implicit, other.target
        if target.is_opaque and not target.system and not implicit.stands_alone(target):
            return False
        taken = self._stdlib_uses.within(self._reach.maybe(target))
        is_relied_on = any(
            requirement.providers & self._reach.maybe(header) for _, requirement in taken
        )
        # What is above may be about to go, so it cannot be counted on to bring the header.
        above = self._always_above(other) & ~self._reach.maybe(header)
        return not is_relied_on and self._commute(header, other, above)

    def sets_features_after(self, entry: Edge) -> bool:
        """Whether an include is followed by feature-test macros, and by no system header before."""
        node, position = entry.source, entry.include.position
        if (self._always_above(entry) | self._reach.always(entry.target)) & self._facts.system:
            return False
        later = self._reach.maybe_through(e for e in node.edges if e.include.position > position)
        return any(map(self._sets_features, self._graph.nodes(later))) or any(
            macro.position > position and FEATURE_MACRO.fullmatch(macro.name)
            for macro in node.outline.macros
        )

    def _always_above(self, edge: Edge) -> Mask:
        mask = 0
        for other in edge.source.edges:
            if other.include.position < edge.include.position and not other.condition:
                mask |= self._reach.always(other.target)
        return mask

    def _may_pass(self, header: Node, ours: Mask, node: Node) -> bool:
        if node.system:
            # Platform headers are often particular about their order; standard ones are not.
            if header.system:
                return header.system.family != "system" or node.system.family in ("c", "c++")
            brings_windows = any(n.name.lower() == "windows.h" for n in self._graph.nodes(ours))
            return not (node.name.lower() in _BEFORE_WINDOWS and brings_windows)
        if not node.kind.has_text:
            is_quoted = any(edge.include.delimiter == '"' for edge in node.includers)
            return not (is_quoted and self._graph.search.is_generated(node.name))
        if self._sets_features(node):
            return False
        if header.kind.has_text:
            return self._effects[node] is not Effect.CONFIGURES
        return header.name not in self._sensitive_to(node)

    def _are_entangled(self, ours: Mask, theirs: Mask) -> bool:
        """Whether either side leans on the other, has an effect on it, or is part of a loop."""
        implicit = self._implicit
        for providers, within in ((ours, theirs), (theirs, ours)):
            if any(map(self._is_in_loop, self._graph.nodes(providers))):
                return True
            dependencies = implicit.dependencies(providers & ~self._facts.unread, within)
            if any(
                self._depends_on(b, provider)
                for provider, dependents in dependencies
                for b in dependents
            ):
                return True
        configuring, _ = self._effects.settings(ours)
        return bool(configuring) or any(
            w.providers & theirs for _, w in self._stdlib_uses.within(ours)
        )

    def _depends_on(self, dependent: Node, provider: Node) -> bool:
        """Whether a loan counts: a fragment's does not, if its own includers supply it."""
        return not self._exports.is_fragment(dependent) or not all(
            self._reach.maybe(edge.source) & provider.bit for edge in dependent.includers
        )

    def _is_self_contained(self, header: Node) -> bool:
        """Whether nothing suggests that a header takes names from an opaque one above it."""
        facts = self._facts
        behind = self._graph.nodes(self._reach.maybe(header))
        return self._implicit.stands_alone(header) or not any(
            node.kind.has_text
            and facts[node].unknown_uses
            and not facts[node].reach & self._facts.opaque
            for node in behind
        )

    def _find_sensitive_to(self, node: Node) -> set[str]:
        """Return the system headers whose names a header tests or defines, but lacks."""
        defined = {macro.name for macro in node.outline.macros}
        names = self._facts[node].tested_macros | defined
        always = self._reach.always(node)
        return {
            name
            for stdlib_name in filter(None, map(stdlib.lookup, names))
            if not mask_of(map(self._graph.header, stdlib_name.providers)) & always
            for name in stdlib_name.providers
        }
