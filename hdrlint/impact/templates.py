"""What a template takes from headers that may come after it, as it is read again at each use.

    template <class T> int measure(T shape) { return norm(shape); }  // measure.h
    namespace geo { int norm(Point); }                               // norm.h

No file names both, and order does not matter. So a header stays if it has a function that some
template in the same source calls by name, or the body of a class that such a template lacks.
"""

from collections import defaultdict
from collections.abc import Set

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.impact.roster import Roster
from hdrlint.scanner.records import Declaration, Kind
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.project_facts import ProjectFacts, Visits


class Templates:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._callers: dict[str, Mask] = defaultdict(int)
        self._caller_visits = Visits(facts.graph)
        self._library_callers = Roster(facts.graph, self._algorithms_of)
        self._generic = Roster(facts.graph, self._words_of_generic_code)
        self._lacking: dict[str, list[Node]] = defaultdict(list)  # a class's body, by its name
        self._lacking_visits = Visits(facts.graph)

    def call_into(self, header: Node, within: Mask, gone: Mask) -> bool:
        """Whether a header overloads a function that others call, for a class that stays."""
        facts = self._facts[header]
        functions = [d for d in facts.symbols.declarations if d.kind is Kind.FUNCTION]
        for node in self._caller_visits.fresh(within) if functions else ():
            for name in self._facts[node].open_calls:
                self._callers[name] |= node.bit
        for function in functions:
            if self._callers.get(function.name, 0) & within:
                words = type_words(function.signature.partition("@")[2])
                is_unknown = not words.isdisjoint(facts.unmet | facts.incomplete.keys())
                if is_unknown or facts.owners(words) & ~gone:
                    return True
        return False

    def call_into_library(self, header: Node, within: Mask) -> bool:
        """Whether a standard header is the last to have what a template calls with no `std::`."""
        return any(
            providers & header.bit and not providers & within
            for wanted in self._library_callers.among(within).values()
            for providers in wanted
        )

    def _algorithms_of(self, header: Node) -> list[Mask]:
        facts = self._facts[header]
        names = facts.open_calls.intersection(use.name for use in facts.resolution.unresolved)
        known = filter(None, (stdlib.lookup(f"std::{name}") for name in sorted(names)))
        return [self._facts.masks.of(each.providers) for each in known]

    def lack_classes_of(self, header: Node, within: Mask, members: Set[str]) -> bool:
        """Whether a header has the body of a class whose members others' templates may use."""
        classes = [d for d in self._facts[header].symbols.declarations if d.members]
        for node in self._lacking_visits.fresh(within) if classes else ():
            for name in self._facts[node].incomplete:
                self._lacking[name].append(node)
        return any(
            self._uses_itself(user, each, members) or self._hands_to_templates(user, each, within)
            for each in classes
            for user in self._lacking.get(each.name, ())
            if user.bit & within
        )

    def _uses_itself(self, header: Node, body: Declaration, members: Set[str]) -> bool:
        facts = self._facts[header]
        return facts.has_templates and (
            not (members | facts.symbols.members).isdisjoint(body.members or ())
            or self._passes_on(header, body.name)
        )

    def _hands_to_templates(self, header: Node, body: Declaration, within: Mask) -> bool:
        """Match `Entry *last()` in a header, and `owner.last()->size` in another's template."""
        handles = {
            name
            for each in self._facts[header].symbols.declarations
            for name, signature in (each.members or {each.name: each.signature}).items()
            if body.name in signature.split()
        }
        return bool(handles) and any(
            not words.isdisjoint(handles) and not words.isdisjoint(body.members or ())
            for words in self._generic.among(within).values()
        )

    def _words_of_generic_code(self, header: Node) -> Set[str]:
        facts = self._facts[header]
        is_generic = facts.has_templates or "auto" in facts.symbols.words.split()
        return facts.symbols.members | facts.open_calls if is_generic else frozenset()

    def _passes_on(self, header: Node, name: str) -> bool:
        """Whether a header's templates get an object of a class, which their callers may copy."""
        facts = self._facts[header]
        return any(
            f"{name} & @" in each.signature
            for called in facts.open_calls
            for _, each in facts.lookup.visible(called)
        )
