"""The same definitions: a source emits what it emitted, and has the bodies that it comes to call.

    #include "timer-inl.h"  // nothing here calls it: this file is where its functions are compiled

A header can matter though no name leads to it. It may define a symbol or run code at start-up
(`headers.effects`), complete a class with an operator or a member's body, or serve a template that
is instantiated later. Such a header may neither go nor come, and initialisers keep their order.
"""

from collections.abc import Iterator
from functools import cache

from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.effects import Effect, Effects, describes_options
from hdrlint.impact.constants import constructs_objects
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.roster import Roster
from hdrlint.impact.templates import Templates
from hdrlint.preprocessor.builds import Builds
from hdrlint.scanner.records import Kind, Trait
from hdrlint.sema.completions import is_shared_body
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import STARTS_STREAMS


class SameDefinitions:
    def __init__(self, facts: ProjectFacts, effects: Effects, places: Places) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._effects = effects
        self._places = places
        self._templates = Templates(facts)
        self._constructs_objects = facts.derived.memo(lambda node: constructs_objects(facts[node]))
        self._initialisers = Roster(facts.graph, self._runs_code)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root = replay.root

        @cache
        def gone_from(builds: Builds) -> Mask:
            return mask_of(node for node in replay.gone if not replay.after.builds(node) & builds)

        for node, builds in replay.gone.items():
            if kind := self._silent_role(replay, node, gone_from(builds)):
                level = Level.HARM if node.kind.has_text else Level.DOUBT
                yield replay.loss(Hazard(kind, root, level, node), builds, [node])
            elif not root.is_header and self._constructs_objects[node]:
                yield replay.loss(Hazard(HazardKind.LOST_EFFECT, root, header=node), builds, [node])
        for node, builds in () if root.is_header else replay.new.items():
            acts = node.kind.has_text and self._effects[node] is Effect.ACTS
            if acts or self._constructs_objects[node]:
                yield replay.loss(Hazard(HazardKind.NEW_EFFECT, root, header=node), builds, [node])
        if root.has_cxx_syntax:
            yield from self._initialisers_out_of_order(replay)
            yield from self._late_operators(replay)

    def _silent_role(self, replay: Replay, node: Node, gone: Mask) -> HazardKind | None:
        """Return why a header matters although nothing names what it declares. `gone` is what
        goes with it, in all the builds that lose it."""
        root, staying = replay.root, replay.after.headers & ~gone
        if node.is_opaque or not node.kind.has_text:
            if root.has_cxx_syntax and self._templates.call_into_library(node, staying):
                return HazardKind.LOST_OVERLOADS
            is_needed = node.name == STARTS_STREAMS and self._constructs_early(root)
            return HazardKind.LOST_EFFECT if is_needed else None
        if self._effects[node]:
            return HazardKind.LOST_EFFECT
        if describes_options(node) and self._facts[root].tests_unknown_options:
            return HazardKind.LOST_OPTIONS
        if self._keeps_promises(node, staying):
            return HazardKind.LOST_COMPLETIONS
        if not node.has_cxx_syntax and not root.has_cxx_syntax:
            return None
        if self._makes_namespace_inline(node, staying) or self._registers_a_class(node):
            return HazardKind.LOST_EFFECT
        if any(not owners & gone for owners in self._facts[node].completions):
            return HazardKind.LOST_COMPLETIONS
        if self._templates.call_into(node, staying, gone):
            return HazardKind.LOST_OVERLOADS
        if self._templates.lack_classes_of(node, staying, self._facts[root].symbols.members):
            return HazardKind.LOST_CLASSES
        return None

    def _keeps_promises(self, header: Node, staying: Mask) -> bool:
        """Whether a header has the body of an inline function or template that another declares."""
        entries = self._facts.index.entries
        return any(
            node.bit & staying
            and (other.kind, other.scope) == (body.kind, body.scope)
            and not other.traits & Trait.DEFINITION
            and other.traits & Trait.TEMPLATE == body.traits & Trait.TEMPLATE
            for body in filter(is_shared_body, self._facts[header].symbols.declarations)
            for node, other in entries.get(body.name, ())
        )

    def _makes_namespace_inline(self, header: Node, staying: Mask) -> bool:
        """Whether a header opens with `inline` a namespace that another reopens without."""
        entries = self._facts.index.entries
        return any(
            node.bit & staying and other.kind is Kind.NAMESPACE and not other.traits & Trait.INLINE
            for each in self._facts[header].symbols.declarations
            if each.kind is Kind.NAMESPACE and each.traits & Trait.INLINE
            for node, other in entries.get(each.name, ())
            if not self._graph.reach.always(node) & header.bit
        )

    def _registers_a_class(self, header: Node) -> bool:
        """Match `struct Png : Codec<Png>`, where the template has a member that runs code."""
        facts = self._facts[header]
        bases = (
            self._facts[owner].symbols
            for each in facts.symbols.declarations
            if each.kind is Kind.CLASS and "<" in each.signature
            for owner in self._graph.nodes(facts.owners(type_words(each.signature)))
        )
        return any(each.has_running_template or each.runs_code for each in bases)

    def _constructs_early(self, source: Node) -> bool:
        """Whether a source may run the project's own code before `main`."""
        facts = self._facts[source]
        return not source.is_header and any(
            each.traits & Trait.RUNS_CODE
            and each.kind is Kind.VARIABLE
            and not any(word.startswith("std::") for word in type_words(each.signature))
            for each in facts.symbols.declarations
        )

    def _runs_code(self, header: Node) -> bool:
        return any(
            each.traits & Trait.RUNS_CODE for each in self._facts[header].symbols.declarations
        )

    def _initialisers_out_of_order(self, replay: Replay) -> Iterator[Loss]:
        headers = self._initialisers.among(replay.within)
        for second in () if replay.root.is_header else headers:
            for position, _ in self._places.code(second)[-1:]:
                for first in headers:
                    is_moved = first is not second and (first.bit | second.bit) & replay.moved_mask
                    if is_moved and (lost := replay.lost(second, position, [first])):
                        kind = HazardKind.LOST_PREREQUISITE
                        hazard = Hazard(kind, replay.root, header=first, other=second)
                        yield replay.loss(hazard, lost, [first], second)

    def _late_operators(self, replay: Replay) -> Iterator[Loss]:
        """Yield the headers that complete another's class, and now come after code that has it."""
        maybe = self._graph.reach.maybe
        for node in replay.moved:
            has_text = node.kind.has_text and not node.is_opaque
            completions = self._facts[node].completions if has_text else ()
            owners = [each for each in completions if each and not each & node.bit]
            for user in replay.after.reads if owners else ():
                is_user = user.kind.has_text and any(maybe(user) & each for each in owners)
                if not is_user or user.bit & maybe(node):
                    continue
                is_proven = user is not replay.root and self._places.stands_alone(user)
                for position, builds in () if is_proven else self._places.code(user):
                    if lost := replay.lost(user, position, [node]) & builds:
                        hazard = Hazard(HazardKind.LOST_COMPLETIONS, replay.root, header=node)
                        yield replay.loss(hazard, lost, [node], user)
                        break
