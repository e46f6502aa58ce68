"""Where the bytes that a build compiles come from, and which includes would take most with them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from hdrlint.engine import Session
from hdrlint.explain.dominance import Dominance, Place, closure
from hdrlint.explain.remedies import remedies
from hdrlint.explain.translation_units import Units
from hdrlint.graph.model import Edge
from hdrlint.project.project import Origin
from hdrlint.project.source import display
from hdrlint.translation.compiler import Compiler
from hdrlint.translation.survey import Visit

_PRECOMPILED_SHARE = 0.5  # of the sources, which a candidate must reach
_PRECOMPILED_GAIN = 0.01  # of the build, which it must add to those before it
_FIRST_BATCH = 32


class SourceCost(Struct, frozen=True):
    path: str
    size: int
    own_size: int
    headers: int


class HeaderCost(Struct, frozen=True):
    path: str
    name: str  # from the root, or as the project includes it
    in_project: bool
    own_size: int
    size: int  # with all that it pulls in, in the first source that reaches it
    sources: int
    compiled: int  # its own bytes, over the whole build
    rebuild: int  # the bytes of the sources that reach it

    @property
    def is_actionable(self) -> bool:
        """A project can do nothing about a header that only other libraries' headers include."""
        return self.in_project or self.name[0] in '<"'


class Cut(Struct, frozen=True):
    path: str
    line: int
    header: str
    saving: int
    sources: int
    remedy: str | None  # the rule that says the line can go


class Candidate(Struct, frozen=True):
    """A header to precompile, and what it would save beyond the candidates before it."""

    header: str
    sources: int
    saving: int


class Costs(Struct, frozen=True):
    """Sizes are bytes of code, without comments, blank lines and directives."""

    total: int
    sources: list[SourceCost]
    headers: list[HeaderCost]
    cuts: list[Cut]
    precompiled: list[Candidate]
    notes: list[str]


def measure(session: Session, compiler: Compiler, top: int | None = None) -> Costs:
    """With `top`, the cuts end after that many, and as many more that have a remedy."""
    units = Units(session, compiler)
    tally = _Tally(session)
    for root in units:
        tally.add(root)
    total = sum(source.size for source in tally.sources)
    return Costs(
        total,
        sorted(tally.sources, key=lambda source: (-source.size, source.path)),
        sorted(tally.headers(), key=lambda header: (-header.size * header.sources, header.path)),
        list(tally.cuts() if top is None else _foremost(tally.cuts(), top)),
        list(tally.precompiled(total)),
        units.notes,
    )


def _foremost(cuts: Iterator[Cut], top: int) -> Iterator[Cut]:
    yield from islice(cuts, top)
    yield from islice((cut for cut in cuts if cut.remedy), top)


class _Tally:
    def __init__(self, session: Session) -> None:
        self.sources: list[SourceCost] = []
        self._graph = session.graph
        self._session = session
        self._selected = {node.path for node in session.files}
        self._first: dict[str, Visit] = {}
        self._reached: Counter[str] = Counter()
        self._compiled: Counter[str] = Counter()
        self._rebuild: Counter[str] = Counter()
        self._savings: dict[Place, Counter[str]] = defaultdict(Counter)  # by source
        self._spellings: dict[str, str] = {}  # of the headers that the project's files include
        self._edges: Mapping[Place, Edge] = {
            (node.path, edge.include.line): edge
            for node in self._graph.files.values()
            if node.origin is not Origin.EXTERNAL
            for edge in node.edges
            if not edge.is_guess and not edge.is_forced
        }

    def add(self, root: Visit) -> None:
        dominance = Dominance(root)
        size, headers = dominance.weights[-1], dominance.visits[:-1]
        paths = {visit.path for visit in headers}
        self.sources.append(SourceCost(root.path, size, root.size, len(paths)))
        self._reached.update(paths)
        for path in paths:
            self._rebuild[path] += size
        for visit in dominance.visits:
            if visit is not root:
                self._compiled[visit.path] += visit.size
            if self._first.setdefault(visit.path, visit) is visit:
                self._note_spellings(visit)
        for place, saving in dominance.sole_entries():
            if saving and place in self._edges and place[0] in self._selected:
                self._savings[place][root.path] += saving

    def _note_spellings(self, visit: Visit) -> None:
        for line, target in visit.includes:
            if edge := self._edges.get((visit.path, line)):
                self._spellings.setdefault(target.path, display(edge.include.spelling))

    def _origin(self, path: str) -> Origin:
        node = self._graph.files.get(path)
        return node.origin if node else Origin.EXTERNAL

    def headers(self) -> Iterator[HeaderCost]:
        for path, sources in self._reached.items():
            visit = self._first[path]
            in_project = self._origin(path) is not Origin.EXTERNAL
            outside = self._spellings.get(path) or path.replace(os.sep, "/")
            yield HeaderCost(
                path,
                self._graph.project.home.name(path) if in_project else outside,
                in_project,
                visit.size,
                sum(pulled.size for pulled in closure(visit)),
                sources,
                self._compiled[path],
                self._rebuild[path],
            )

    def cuts(self) -> Iterator[Cut]:
        """Yield the best first. A remedy takes an analysis, so files are loaded as it goes."""
        places = sorted(self._savings, key=lambda place: (-self._savings[place].total(), place))
        loaded = 0
        for rank, place in enumerate(places):
            if rank == loaded:  # in growing batches, for the workers' sake
                loaded = 2 * loaded + _FIRST_BATCH
                self._session.analysis.index.prepare(
                    self._edges[p].source for p in places[rank:loaded]
                )
            edge, savings = self._edges[place], self._savings[place]
            file = self._session.analysis.file(edge.source)
            header, remedy = display(edge.include.spelling), remedies(file).get(edge)
            yield Cut(*place, header, savings.total(), len(savings), remedy)

    def precompiled(self, total: int) -> Iterator[Candidate]:
        """Choose greedily among widely used headers. Other people's seldom change, so suit best."""
        enough = max(2, _PRECOMPILED_SHARE * len(self.sources))
        common = [path for path in self._spellings if self._reached[path] >= enough]
        stable = [
            path for path in common if self._origin(path) in (Origin.VENDORED, Origin.EXTERNAL)
        ]
        pulled = {
            path: {visit.path: visit.size for visit in closure(self._first[path])}
            for path in stable or common
        }
        covered: set[str] = set()

        def gain(path: str) -> int:
            fresh = pulled[path].keys() - covered
            return sum(pulled[path][other] * (self._reached[other] - 1) for other in fresh)

        while (
            pulled and (saving := gain(best := max(pulled, key=gain))) > _PRECOMPILED_GAIN * total
        ):
            yield Candidate(self._spellings[best], self._reached[best], saving)
            covered.update(pulled.pop(best))
