"""The same names: a header that a build did not read before gives no name a new meaning.

    #include "list.h"    // now brings <unistd.h>
    static int link(void);  // which has a `link` of its own

Nor is a provider a guess. Old C may call a function that nothing declares, and mean the one that
it is linked with, whatever a header of the same tree defines under that name.
"""

from collections.abc import Iterator
from itertools import zip_longest

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.trace import Trace, is_reread
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.replay import Loss, Replay, precede
from hdrlint.impact.roster import Roster
from hdrlint.preprocessor.builds import ALL, Builds, builds_of
from hdrlint.scanner.records import Form, Kind, Trait
from hdrlint.sema.index import Entry, provides
from hdrlint.sema.linkage import is_external_definition, is_internal
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.signatures import TypeReader, differ, parameters_match

_REPEATABLE = (Kind.FORWARD, Kind.NAMESPACE, Kind.USING, Kind.DIRECTIVE, Kind.NAMESPACE_ALIAS)
_Namesake = tuple[str, Mask, Builds]  # a name, its system headers, and where the project has it


class Newcomers:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._with_namesakes = Roster(facts.graph, self._namesakes_in)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        for node, builds in replay.new.items():
            if node.kind.has_text:
                yield from self._clashes(replay, node, builds)
                yield from self._guesses(replay, node, builds)
                yield from self._needs(replay, node, builds)
        for node in filter(is_reread, replay.moved):
            yield from self._repeats(replay, node)
        if any(node.system for node in replay.new):
            yield from self._library_clashes(replay)

    def _repeats(self, replay: Replay, header: Node) -> Iterator[Loss]:
        """With no guard, a header clashes with itself when it is read once more."""
        if header.outline.code_spans and not header.outline.guard:
            then, now = (_read_again(trace, header) for trace in (replay.before, replay.after))
            more = (after & ~before for before, after in zip_longest(then, now, fillvalue=0))
            if builds := next(filter(None, more), 0):
                hazard = Hazard(HazardKind.UNGUARDED, replay.root, header=header)
                yield replay.loss(hazard, builds, [header])

    def _clashes(self, replay: Replay, header: Node, builds: Builds) -> Iterator[Loss]:
        root, maybe = replay.root, self._graph.reach.maybe
        strangers = replay.after.headers & ~maybe(header) & ~root.bit
        for name, declarations in self._facts[header].declarations_of.items():
            others = [(root, each) for each in self._facts[root].declarations_of.get(name, ())]
            others += [e for e in self._facts.index.entries.get(name, ()) if e[0].bit & strangers]
            for node, other in others:
                for ours in () if maybe(node) & header.bit else declarations:
                    both = builds_of(ours.condition + other.condition) & replay.after.builds(node)
                    if both & builds and self._clash((header, ours), (node, other), root):
                        hazard = Hazard(HazardKind.NAME_CLASH, node, header=header, name=name)
                        yield replay.loss(hazard, both & builds, [header])
                        return

    def _clash(self, first: Entry, second: Entry, root: Node) -> bool:
        """Whether one translation unit may be unable to hold two declarations of a name."""
        one, other, is_cxx = first[1], second[1], root.has_cxx_syntax
        if one.scope != other.scope or one.kind in _REPEATABLE or other.kind in _REPEATABLE:
            return False
        if one.kind is not other.kind:  # a tag can share its name with anything but a type in C++
            kinds = {one.kind, other.kind}
            return Kind.CLASS not in kinds or (is_cxx and Kind.ALIAS in kinds)
        if one.kind in (Kind.CLASS, Kind.ENUMERATOR):
            return True
        types = [TypeReader(self._facts[n]).read(each.signature) for n, each in (first, second)]
        if is_cxx and one.kind is Kind.FUNCTION and not parameters_match(*types):
            return False
        is_twice = one.kind is not Kind.ALIAS and one.traits & other.traits & Trait.DEFINITION
        return bool(is_twice) or differ(*types) or is_internal(one) != is_internal(other)

    def _guesses(self, replay: Replay, header: Node, builds: Builds) -> Iterator[Loss]:
        facts, root = self._facts, replay.root
        declared = facts[header].declarations_of
        unknown = () if root.is_header else facts[root].unknown_uses
        names = {u.name for u in unknown if any(map(is_internal, declared.get(u.name, ())))}
        for use in unknown:
            if use.name in declared and use.name in self._graph.defines:
                hazard = Hazard(HazardKind.OTHER_MACRO, root, name=use.name)
                yield replay.loss(hazard, builds, [header])
        sources = [node for node in self._graph.files.values() if names and not node.is_header]
        for source in facts.words.mentioning(names, sources):
            for each in facts.index.peek(source).declarations:
                if each.name in names and is_external_definition(each, source):
                    hazard = Hazard(
                        HazardKind.GUESSED, root, header=header, other=source, name=each.name
                    )
                    yield replay.loss(hazard, builds, [header])
                    return

    def _needs(self, replay: Replay, header: Node, builds: Builds) -> Iterator[Loss]:
        """A header that takes names from its includers must get them from this one too."""
        facts, context = self._facts, self._graph.context(header)
        uses = facts[header].unknown_uses if context and not replay.root.includers else ()
        for use in (use for use in uses if use.form not in (Form.TEST, Form.IN_OWN_MACRO)):
            names = {use.name.rpartition("::")[2]}
            if facts.words.load_declaring(names, context):
                declarers = self._graph.nodes(facts.words.load_declaring(names, replay.within))
                declarers += [replay.root] if names <= facts[replay.root].declared else []
                served = precede(replay.after, declarers, header, use.position, lambda _: 0)
                if lacking := builds & builds_of(use.condition) & ~served:
                    kind = HazardKind.LOST_NAME_FOR_HEADER
                    hazard = Hazard(kind, replay.root, other=header, name=use.name)
                    yield replay.loss(hazard, lacking, [header])
                    return

    def _library_clashes(self, replay: Replay) -> Iterator[Loss]:
        declarers = self._with_namesakes.among(replay.within)
        for node, namesakes in {replay.root: self._namesakes_in(replay.root), **declarers}.items():
            for name, mask, builds in namesakes:
                providers = self._graph.nodes(mask & replay.within)
                for provider in providers:
                    builds &= ~replay.before.builds(provider)  # there the two are known to agree
                for provider in providers:
                    if both := builds & replay.new.get(provider, 0) & replay.after.builds(node):
                        hazard = Hazard(HazardKind.NAME_CLASH, node, header=provider, name=name)
                        yield replay.loss(hazard, both, [provider])

    def _namesakes_in(self, node: Node) -> list[_Namesake]:
        """Return the library's names that a file declares for itself."""
        found = []
        for each in self._facts[node].symbols.declarations:
            name = f"struct {each.name}" if each.kind is Kind.CLASS else each.name
            # Under a condition, a function stands in where the library has none.
            is_stand_in = each.kind is Kind.FUNCTION and each.condition
            if not (each.scope or is_stand_in or each.kind in _REPEATABLE or not provides(each)):
                known = stdlib.lookup(name) or (node.has_cxx_syntax and stdlib.lookup(each.name))
                providers = self._facts.masks.of(known.providers) if known else 0
                if providers and not providers & self._graph.reach.maybe(node):
                    found.append((each.name, providers, builds_of(each.condition)))
        return found


def _read_again(trace: Trace, header: Node) -> list[Builds]:
    """Return the builds that read a header at least twice, at least three times, and so on."""
    levels: list[Builds] = []
    for read in trace.reads.get(header, ()):
        below = [ALL, *levels]
        levels = [
            this | (under & read.builds) for this, under in zip([*levels, 0], below, strict=True)
        ]
    return levels[1:]
