"""Where a file's text stands among its includes, and what it has read by then."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.graph.trace import is_reread
from hdrlint.impact.replay import Replay
from hdrlint.preprocessor.builds import Builds, builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE, NAME, Position, position_at
from hdrlint.project.conventions import may_be_flag
from hdrlint.scanner.records import Form, Use
from hdrlint.sema.project_facts import ProjectFacts


class Place(NamedTuple):
    position: Position
    builds: Builds


class Places:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self.code = facts.derived.memo(_code_places).__getitem__
        self.settled = facts.derived.memo(self._find_settled).__getitem__
        self.is_in_loop = cache(self._reach.is_in_loop)
        self.stands_alone = cache(self._find_stands_alone)

    def of_word(self, node: Node, word: str) -> list[Place]:
        """Return where a file's code may hold a word: from its first use on, if it is used."""
        uses = [use for use in self._facts[node].uses_of.get(word, ()) if _is_in_code(use)]
        if not uses:
            return self.code(node)
        first, builds = min(use.position for use in uses), 0
        for use in uses:
            builds |= builds_of(use.condition + node.platform_condition)
        later = [place.position for place in self.code(node) if place.position > first]
        return [Place(position, builds) for position in (first, *later)]

    def of_test(self, node: Node, word: str) -> list[Place]:
        """Return the directives that may read a macro: those that name it, or else all."""
        outline = node.outline
        tests = [(b.position, b.condition[:-1], b.test) for b in outline.branches if b.test]
        # Just above the line, for the header that it reads is no part of what it sees.
        tests += [
            (i.position - 1, i.condition, i.name) for i in outline.includes if not i.delimiter
        ]
        naming = [test for test in tests if word in test[2] and word in re.findall(NAME, test[2])]
        return [Place(position, builds_of(given)) for position, given, _ in naming or tests]

    def lost_name(
        self, replay: Replay, user: Node, position: Position, providers: Sequence[Node], name: str
    ) -> Builds:
        """Return the builds in which a name was declared by a point of a file, and is not."""
        # A file that is half read, as in a loop, may have come to the declaration or not.
        first, last = (partial(self._declared_at, name, end) for end in (0, -1))
        lost = replay.lost(user, position, providers, last)
        if any(node is replay.root or self.is_in_loop(node) for node in providers):
            lost |= replay.lost(user, position, providers, first)
        return lost

    def _declared_at(self, symbol: str, which: int, node: Node) -> Position:
        name = symbol.rpartition("::")[2].removeprefix("struct ")
        found = [each.position for each in self._facts[node].declarations_of.get(name, ())]
        found += [macro.position for macro in node.outline.definitions.get(name, ())]
        return sorted(found)[which] if found else END_OF_FILE

    def does_without(self, replay: Replay, user: Node, providers: Sequence[Node]) -> bool:
        is_root_involved = user is replay.root or replay.root in providers
        return not is_root_involved and self.is_vouched_for(replay, user, mask_of(providers))

    def is_vouched_for(self, replay: Replay, user: Node, providers: Mask) -> bool:
        """Whether a header is only read from inside one that compiles without some providers."""
        reach = self._reach
        return all(
            any(
                self.stands_alone(edge.target)
                and reach.always(edge.target) & user.bit
                and not reach.maybe(edge.target) & providers
                for edge in read.edges()
            )
            for read in replay.after.reads.get(user, ())
        )

    def _find_settled(self, node: Node) -> Mask:
        """Return the headers that one has read to their end, in every build, above its code."""
        if self.is_in_loop(node):
            return 0
        code = self.code(node)
        first, mask = code[0].position if code else END_OF_FILE, 0
        for edge in node.edges:
            if not edge.condition and edge.include.position < first:
                mask |= self._reach.always(edge.target)
        return mask & ~self._graph.mask_where(is_reread)

    def _find_stands_alone(self, node: Node) -> bool:
        """Whether some source reads a header first, which shows that it compiles alone."""
        leading, seen = [node], {node}
        for header in leading:
            for edge in header.includers:
                first = edge.source
                if edge is first.edges[0] and first not in seen and _opens_with_include(first):
                    if not first.is_header:
                        return not self.is_in_loop(node)
                    seen.add(first)
                    leading.append(first)
        return False


def _is_in_code(use: Use) -> bool:
    return use.form not in (Form.TEST, Form.IN_OWN_MACRO)


def _opens_with_include(node: Node) -> bool:
    """Whether nothing but what a `-D` might set as well stands above a file's first include."""
    first, outline = node.edges[0], node.outline
    if first.condition or first.include.line > outline.code_line:
        return False
    above = takewhile(lambda macro: macro.position < first.include.position, outline.macros)
    names = {macro.name for macro in above} - {outline.guard and outline.guard.defined}
    return all(may_be_flag(name) and not stdlib.lookup(name) for name in names)


def _code_places(node: Node) -> list[Place]:
    """Return the start of each stretch of code that no include interrupts."""
    includes = [include.position for include in node.outline.includes]
    stretches: dict[int, Place] = {}
    for span in node.outline.code_spans:
        position = position_at(span.start)
        number = bisect_left(includes, position)
        start, builds = stretches.get(number, (position, 0))
        builds |= builds_of(span.condition + node.platform_condition)
        stretches[number] = Place(start, builds)
    return list(stretches.values())
