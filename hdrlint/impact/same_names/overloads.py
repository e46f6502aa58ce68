"""The same names: a name in C++ is looked up among the declarations that it was looked up among.

    #include "to_text.h"  // nothing here calls it, but logger.h does, and has a fallback
    #include "logger.h"

One overload fewer or one more seldom stops a build, and nor does a name in a nearer namespace. The
code just means something else. The C library is no exception: <math.h> puts `abs(double)` in the
global namespace, and <cmath> need not.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import reduce
from operator import or_

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.impact.couplings import Couplings
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.preprocessor.builds import ALL, Builds
from hdrlint.preprocessor.lexer import Position
from hdrlint.scanner.records import Declaration, Form, Kind, Trait, Use, qualify
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import global_overloads

_LOOKED_UP = (Form.PLAIN, Form.CALL, Form.POINTER)
_Meaning = tuple[str, str]  # a qualified name, and the signature if it is a function's
_Declarers = dict[Node, Position]


class Overloads:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._places = places
        self._lookups = facts.derived.recent(self._find_lookups, 1 << 8)
        self._declared = facts.derived.recent(self._find_declared, 1 << 10)
        self._of_library = facts.derived.recent(lambda node: [*self._find_of_library(node)], 1 << 8)
        self._couplings = Couplings(
            facts, places, self._contestable, self._declared, self._of_library
        )

    def losses(self, replay: Replay) -> Iterator[Loss]:
        if not replay.root.has_cxx_syntax:
            return
        suspects = self._couplings.suspects(replay).items()
        pairs = ((user, name.rpartition("::")[2]) for name, users in suspects for user in users)
        for user, name in dict.fromkeys(pairs):
            for position, builds in self._places.of_word(user, name):
                yield from self._judge(replay, user, name, position, builds)

    def _judge(
        self, replay: Replay, user: Node, name: str, position: Position, builds: Builds
    ) -> Iterator[Loss]:
        meanings = self._meanings(replay, user, name)
        if len(meanings) < 2 and not self._of_library_named(user, name):
            return
        presence = {
            meaning: (ALL, ALL)
            if user in declarers
            else replay.had_and_has(user, position, [*declarers], declarers.__getitem__)
            for meaning, declarers in meanings.items()
        }
        of_library = self._of_library_named(user, name)
        found = {each.qualified_name for each in self._found(user, name)}
        meant = reduce(or_, (has for _, has in presence.values()), 0)
        for meaning, (had, has) in presence.items():
            # With nothing else to mean, a name that goes is simply lost, and one that comes is due.
            contested = ALL if of_library else 0
            if found and meaning[0] not in found:  # it serves where a nearer one is not in sight
                contested |= had & ~meant
            for other, (then, now) in presence.items():
                if other != meaning and len(other[0]) <= len(meaning[0]):
                    contested |= (then & has) | (now & had)
            if differing := (had ^ has) & contested & builds:
                declarers = [*meanings[meaning]]
                kind = HazardKind.OTHER_OVERLOADS
                hazard = Hazard(kind, replay.root, Level.HARM, declarers[0], user, name)
                yield replay.loss(hazard, differing, declarers, user)
                return

    def _of_library_named(self, user: Node, name: str) -> bool:
        return any(called == name for called, _ in self._of_library(user))

    def _found(self, user: Node, name: str) -> Iterator[Declaration]:
        """Yield what a file's own lookup finds, which takes every header in reach to be there."""
        for reference in self._facts[user].resolution.references:
            if reference.use.name.rpartition("::")[2] == name:
                yield from (declaration for _, declaration in reference.entries)

    def _meanings(self, replay: Replay, user: Node, name: str) -> dict[_Meaning, _Declarers]:
        """Return each thing that a file may mean by a name, with the files that declare it."""
        found: dict[_Meaning, _Declarers] = defaultdict(dict)
        for qualified in self._lookups(user).get(name, ()):
            for node in self._couplings.definers(replay, qualified):
                for each in self._facts[node].declarations_of[name]:
                    if each.qualified_name == qualified:
                        signature = each.signature if each.kind is Kind.FUNCTION else ""
                        found[qualified, signature].setdefault(node, each.position)
        for called, headers in self._of_library(user):
            for node in self._facts.graph.nodes(headers & replay.within if called == name else 0):
                found[name, node.name][node] = 0
        return found

    def _find_lookups(self, node: Node) -> dict[str, dict[str, bool]]:
        """Return the qualified names that each name may be, and whether one more could matter."""
        found: dict[str, dict[str, bool]] = defaultdict(dict)
        if not node.has_cxx_syntax:
            return found
        resolution, settled = self._facts[node].resolution, self._places.settled(node)
        resolved = ((reference.use, reference.entries) for reference in resolution.references)
        for use, entries in (*resolved, *((use, ()) for use in resolution.unresolved)):
            if use.form in _LOOKED_UP:
                name = use.name.rpartition("::")[2]
                sure = {each.scope for n, each in entries if n is node or n.bit & settled}
                for scope in (*_scopes_searched(use, sure), *(each.scope for _, each in entries)):
                    qualified = qualify(scope, name)
                    is_open = use.form is Form.CALL or scope not in sure
                    found[name][qualified] = is_open or found[name].get(qualified, False)
        return found

    def _contestable(self, node: Node) -> Set[str]:
        lookups = self._lookups(node).values()
        return {name for names in lookups for name, is_open in names.items() if is_open}

    def _find_declared(self, node: Node) -> Set[str]:
        return {
            each.qualified_name
            for declarations in self._facts[node].declarations_of.values()
            for each in declarations
            if not each.traits & (Trait.QUALIFIED | Trait.NESTED)
        }

    def _find_of_library(self, node: Node) -> Iterator[tuple[str, Mask]]:
        if not node.has_cxx_syntax:
            return
        facts = self._facts[node]
        # After `using namespace std` the symbol is `std::abs`, which has all its overloads.
        calls = (
            r for r in facts.resolution.references if r.stdlib_name and r.use.form is Form.CALL
        )
        unspelled = stdlib.names_among(facts.implicit_uses.from_macros | facts.symbols.mentions)
        for name in {call.symbol for call in calls} | unspelled:
            known = None if "::" in name else stdlib.lookup(name)
            if known and (headers := global_overloads(name, known)):
                yield name, self._facts.masks.of(headers)


def _scopes_searched(use: Use, found_in: Set[str]) -> Iterator[str]:
    """Yield the scopes around an unqualified name, as far out as the one that has it."""
    parts = use.scope.split("::") if use.scope else []
    for depth in () if "::" in use.name else range(len(parts), -1, -1):
        yield (scope := "::".join(parts[:depth]))
        if scope in found_in:
            return
