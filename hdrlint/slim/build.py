"""The size of a build, kept up to date as includes come and go.

Each file holds the set of sources that read it, one bit each, and costs its size once for each.
So what an include adds is found by one walk below it, which stops wherever nothing is new.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hdrlint.base.memo import Memo
from hdrlint.explain.typical import TypicalHeaders, dialect_of, own_size
from hdrlint.graph.model import Node
from hdrlint.project.project import Project
from hdrlint.translation.survey import Visit

Sources = int  # one bit each
Item = Node | Visit  # a visit is a piece of a header that has no text
Link = tuple[Node, Node]  # an include, from and to


class Scales:
    """What several models of one build share: its sources, and what each thing weighs."""

    def __init__(self, project: Project, sources: Sequence[Node]) -> None:
        self.bits: dict[Item, Sources] = {
            source: 1 << number for number, source in enumerate(sources)
        }
        self.size: Memo[Item, int] = Memo(self._size)
        self.limits: dict[Item, Sources] = {}  # the sources that read a visit in its dialect
        self._project = project
        dialects: dict[str, Sources] = defaultdict(int)
        for source in sources:
            dialects[dialect_of(project, source)] |= self.bits[source]
        self._dialects = [(TypicalHeaders(name), users) for name, users in dialects.items()]

    def below(self, item: Item) -> Iterator[Item]:
        if isinstance(item, Visit):
            yield from (visit for _, visit in item.includes)
        elif item.kind.has_text:
            yield from (edge.target for edge in item.edges if not edge.is_guess)
        else:
            for headers, users in self._dialects:
                if visit := headers.of(item):
                    self.limits[visit] = users
                    yield visit

    def _size(self, item: Item) -> int:
        if isinstance(item, Visit):
            return item.size
        return own_size(self._project, item) if item.kind.has_text else 0


class Build:
    def __init__(self, scales: Scales) -> None:
        self.readers: dict[Item, Sources] = defaultdict(int)
        self._scales = scales
        self._above: dict[Item, set[Item]] = defaultdict(set)
        # Thousands of sources name one header, so those are kept as a set of bits too.
        self._named_by: dict[Item, Sources] = defaultdict(int, scales.bits)
        self._below: Memo[Item, Counter[Item]] = Memo(self._links_from)
        self._spread(dict(scales.bits))

    @property
    def total(self) -> int:
        return self.size_of(self.readers)

    def size_of(self, readers: dict[Item, Sources]) -> int:
        size = self._scales.size
        return sum(size[item] * sources.bit_count() for item, sources in readers.items())

    def gain(self, link: Link) -> dict[Item, Sources]:
        """Return what one more include would bring, and to which sources."""
        includer, header = link
        readers, limits = self.readers, self._scales.limits
        gained: dict[Item, Sources] = {}
        pending: list[tuple[Item, Sources]] = [(header, readers[includer])]
        for item, sources in pending:
            if item not in gained and (new := sources & ~readers[item]):
                gained[item] = new
                pending += [(other, new & limits.get(other, new)) for other in self._below[item]]
        return gained

    def add(self, link: Link) -> int:
        """Add an include, and return by how much the build grows."""
        includer, header = link
        self._below[includer][header] += 1
        self._connect(includer, header)
        return self._spread({header: self.readers[includer]})

    def remove(self, link: Link) -> int:
        """Remove an include, and return by how much the build shrinks."""
        includer, header = link
        links = self._below[includer]
        links[header] -= 1
        if links[header]:
            return 0
        del links[header]
        self._above[header].discard(includer)
        if not includer.kind.is_includable:
            self._named_by[header] &= ~self._scales.bits.get(includer, 0)
        # Take the includer's sources from all that is below, and give back what has another route.
        suspects = self.readers[includer] & ~self._named_by[header]
        taken: dict[Item, Sources] = {}
        pending: list[Item] = [header]
        for item in pending:
            if item not in taken and (
                lost := self.readers[item] & suspects & ~self._named_by[item]
            ):
                taken[item] = lost
                self.readers[item] ^= lost
                pending += self._below[item]
        return self.size_of(taken) - self._spread({item: self._arriving(item) for item in taken})

    def _arriving(self, item: Item) -> Sources:
        sources = 0
        for includer in self._above[item]:
            sources |= self.readers[includer]
        return sources

    def _spread(self, arrivals: dict[Item, Sources]) -> int:
        """Let sources read some items and all below them. Return the bytes that this adds."""
        readers, size, limits = self.readers, self._scales.size, self._scales.limits
        added = 0
        while arrivals:
            onward: dict[Item, Sources] = defaultdict(int)
            for item, sources in arrivals.items():
                if new := sources & limits.get(item, sources) & ~readers[item]:
                    readers[item] |= new
                    added += size[item] * new.bit_count()
                    for other in self._below[item]:
                        onward[other] |= new
            arrivals = onward
        return added

    def _links_from(self, item: Item) -> Counter[Item]:
        links = Counter(self._scales.below(item))
        for other in links:
            self._connect(item, other)
        return links

    def _connect(self, includer: Item, header: Item) -> None:
        if isinstance(includer, Node) and not includer.kind.is_includable:
            self._named_by[header] |= self._scales.bits.get(includer, 0)
        else:
            self._above[header].add(includer)
