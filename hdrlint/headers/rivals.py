"""Headers that some build replaces, so that what lies behind them is not in every build.

    #include <doc/doc.hpp>   // from `include/`, or the amalgamation in `single_include/`
    #include <doc/node.hpp>  // only the first has this

A *rival* of a header is a namesake elsewhere in the tree that declares much the same: an
amalgamation, or a port's replacement. The system's copy of a bundled library is one too, where a
wrapper chooses between the two. Such a header is a *gate*: its users include it, and nothing that
they reach only through it.

The C library lies behind a gate only if the rival does without it, as in a kernel.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache, lru_cache
from itertools import tee

from hdrlint.base.memo import Memo
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.preprocessor.conditions import excludes
from hdrlint.project.discovery import is_inside
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import FREESTANDING


class Rivals:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self._rivals = Memo[Node, Iterator[Node]](self._find_rivals)
        self._is_bundled = cache(self._has_system_alternative)
        self._libc_wrapper = lru_cache(maxsize=1)(self._find_libc_wrapper)

    def gate(self, route: Sequence[Edge]) -> Node | None:
        """Return the header to include, if a file may not name the one at the end of a route."""
        file, header = route[0].source, route[-1].target
        if not header.kind.has_text:
            return None
        edge = next((edge for edge in route if self._bars(edge, file, header)), None)
        if edge is None or self._reached(file, lambda e: self._bars(e, file, header)) & header.bit:
            return None
        return edge.source if self._is_bundled(edge) and edge.source is not file else edge.target

    def libc_wrapper(self, file: Node, header: Node) -> Node | None:
        """Return the replaceable header that a file must take a system header from, if any."""
        wrapper, without = self._libc_wrapper(file)
        return wrapper if header.system and not without & header.bit else None

    def _bars(self, edge: Edge, file: Node, header: Node) -> bool:
        """Whether an include may lead to another copy, which does not bring a header along."""
        if not self._reach.maybe(edge.target) & header.bit:
            return False
        if self._is_bundled(edge):
            return not is_inside(file.path, edge.target.folder)
        return edge.target is not header and any(
            not self._reach.maybe(rival) & header.bit and not self._is_part(file, edge, rival)
            for rival in self._stand_ins(edge)
            if rival is not file
        )

    def _is_part(self, file: Node, edge: Edge, rival: Node) -> bool:
        """Whether a file is of the library that a rival amalgamates, and so has all its parts."""
        original = edge.target
        return is_inside(file.path, original.folder) and _overlap(
            self._names(edge.target for edge in original.edges), self._names([rival])
        )

    def _stand_ins(self, edge: Edge) -> Iterator[Node]:
        """Yield the rivals that a search may find first, or that are there to be copied over."""
        if not (header := edge.target).kind.has_text:
            return
        name = "/" + edge.include.name
        # There may be thousands, and the first often settles the question.
        self._rivals[header], rivals = tee(self._rivals[header])
        for rival in rivals:
            is_searched = edge.root and rival.path.endswith(name)
            if is_searched or all(other.root or other.is_guess for other in rival.includers):
                yield rival

    def _find_rivals(self, header: Node) -> Iterator[Node]:
        maybe, ours = self._reach.maybe, None
        for path in self._graph.search.candidates(header.basename).values():
            node = self._graph.files[path]
            # One that the header reaches, or that reaches it, is a layer and no replacement.
            if node is not header and not (maybe(node) & header.bit or maybe(header) & node.bit):
                if ours is None:
                    ours = self._names([header]) or self._names(self._graph.nodes(maybe(header)))
                if _overlap(ours, self._names([node])):
                    yield node

    def _names(self, headers: Iterable[Node]) -> set[str]:
        """Return what headers declare. That two have the same guard says nothing."""
        names: set[str] = set()
        for header in (header for header in headers if header.kind.has_text):
            guard = header.outline.guard
            names |= self._facts[header].declared - {guard and guard.defined}
        return names

    @staticmethod
    def _has_system_alternative(edge: Edge) -> bool:
        """Match `#if USE_SYSTEM / #include <doc/a.h> / #else / #include "bundled/doc/a.h"`."""
        condition = edge.include.condition
        return bool(condition and edge.target.kind.has_text) and any(
            other.include.spelling != edge.include.spelling
            and other.target.basename == edge.target.basename
            and excludes(other.include.condition, condition)
            for other in edge.source.edges
        )

    def _find_libc_wrapper(self, file: Node) -> tuple[Node | None, Mask]:
        """Return the wrapper of a file that has no other way to the C library, and what the file
        reaches without it."""
        wrappers: list[Node] = []

        def is_wrapper(edge: Edge) -> bool:
            is_one = self._is_hosted(edge.target) and any(
                rival is not file and not self._is_hosted(rival) for rival in self._stand_ins(edge)
            )
            wrappers.extend([edge.target] if is_one else [])
            return is_one

        if any(is_libc(edge.target) and not edge.condition for edge in file.edges):
            return None, 0
        if not self._reach.maybe(file) & self._graph.mask_where(self._has_namesake):
            return None, 0
        self._reached(file, is_wrapper)
        without = self._reached(file, lambda edge: bool(edge.condition) or edge.target in wrappers)
        is_hosted = without & self._graph.mask_where(is_libc)
        return (None if is_hosted else next(iter(wrappers), None)), without

    def _has_namesake(self, header: Node) -> bool:
        return header.kind.has_text and len(self._graph.search.candidates(header.basename)) > 1

    def _is_hosted(self, header: Node) -> bool:
        return bool(self._reach.maybe(header) & self._graph.mask_where(is_libc))

    @staticmethod
    def _reached(file: Node, is_barred: Callable[[Edge], bool]) -> Mask:
        """Return what a file reaches without some includes."""
        mask, pending = file.bit, [file]
        for node in pending:
            for edge in node.edges:
                if not edge.target.bit & mask and not is_barred(edge):
                    mask |= edge.target.bit
                    pending.append(edge.target)
        return mask


def is_libc(header: Node) -> bool:
    """Whether a header is one that only a hosted implementation has."""
    system = header.system
    return bool(system and system.family in ("c", "c++") and header.name not in FREESTANDING)


def _overlap(ours: Set[str], theirs: Set[str]) -> bool:
    """Whether most of the smaller of two sets is in the other."""
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
