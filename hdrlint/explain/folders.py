"""Folders in layers, and the cycles that keep them from being so.

Each folder stands below those that it includes from, wherever that can be. So an include that runs
against the layers is always on a cycle, and the shortest such cycle says why it is there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from hdrlint.explain.views import components, folder_of

_MOST_FOLDERS = 40  # that a matrix can show

Pair = tuple[str, str]  # what includes, and what is included


class Level(Struct, frozen=True):
    """The folders, collapsed to some depth."""

    count: int
    layers: list[str]  # the busiest folders, each after those that it needs
    cycles: list[list[str]]  # each folder includes the next, and the last includes the first


def levels(includes: Iterable[Pair]) -> list[Level]:
    """Return a level for each depth from 1, given the names of the two files of each include."""
    pairs = Counter((folder_of(source), folder_of(target)) for source, target in includes)
    deepest = max((folder.count("/") for pair in pairs for folder in pair), default=1)
    return [_level(pairs, depth) for depth in range(1, deepest + 1)]


def _level(pairs: Counter[Pair], depth: int) -> Level:
    links: Counter[Pair] = Counter()
    traffic: Counter[str] = Counter()
    for pair, count in sorted(pairs.items()):
        source, target = (folder_of(folder, depth) for folder in pair)
        traffic[source] += count
        traffic[target] += count
        if source != target:
            links[source, target] += count
    component = {folder: folder for folder in traffic} | components(links)
    busiest = sorted(folder for folder, _ in traffic.most_common(_MOST_FOLDERS))
    layers = list(_layered(busiest, links, component))
    return Level(len(traffic), layers, _cycles(layers, links, component))


def _layered(rest: list[str], links: Counter[Pair], component: Mapping[str, str]) -> Iterator[str]:
    """Take next, each time, the folder that needs least of the rest for how much it is needed.

    It waits for all that it needs outside its own cycles, and the folders of those stay together.
    """
    last = None

    def claim(folder: str) -> tuple[bool, bool, float]:
        needs = {other: links[folder, other] for other in rest if (folder, other) in links}
        is_ready = all(component[other] == component[folder] for other in needs)
        needed = sum(links[other, folder] for other in rest)
        ratio = needed / sum(needs.values()) if needs else float("inf")
        return is_ready, component[folder] == last, ratio

    while rest:
        yield (folder := max(rest, key=claim))
        rest.remove(folder)
        last = component[folder]


def _cycles(
    layers: Sequence[str], links: Counter[Pair], component: Mapping[str, str]
) -> list[list[str]]:
    """Return one through each link against the layers, and one for each knot that has none such."""
    cyclic = [link for link in links if component[link[0]] == component[link[1]]]
    cyclic.sort(key=links.__getitem__)  # the fewer its includes, the likelier a link is the mistake
    needs = defaultdict(list)
    for source, target in cyclic:
        needs[source].append(target)
    rank = {folder: index for index, folder in enumerate(layers)}
    starts = [(s, t) for s, t in cyclic if s in rank and t in rank and rank[s] < rank[t]]
    shown = {component[source] for source, _ in starts}
    starts += {component[s]: (s, t) for s, t in cyclic[::-1] if component[s] not in shown}.values()
    cycles: dict[frozenset[Pair], list[str]] = {}
    for start in starts:
        cycle = _shortest_cycle(start, needs)
        cycles.setdefault(frozenset(zip(cycle, [*cycle[1:], cycle[0]], strict=True)), cycle)
    return list(cycles.values())


def _shortest_cycle(link: Pair, needs: Mapping[str, Sequence[str]]) -> list[str]:
    first, second = link
    seen = {first, second}
    paths = [[first, second]]
    for path in paths:
        if first in needs[path[-1]]:
            break
        paths += ([*path, folder] for folder in needs[path[-1]] if folder not in seen)
        seen.update(needs[path[-1]])
    return path
