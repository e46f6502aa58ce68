"""Which headers hold a name that another one gives a meaning, and do not include that one first.

    // ring.h                       // small.h
    struct ring { char b[CAP]; };   #define CAP 4

ring.h is linked to small.h: what it means depends on who includes it, and after what. A header that
includes small.h above its code has no such link. It means the same to every includer, so it is
enough to replay it alone. Links are rare, which is what makes a replay cheap.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set

from hdrlint.graph.model import Mask, Node
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Replay
from hdrlint.sema.project_facts import ProjectFacts, Visits

Names = Callable[[Node], Set[str]]
LibraryNames = Callable[[Node], Iterable[tuple[str, Mask]]]  # with their system headers
Suspects = dict[str, dict[Node, None]]  # the holders of each name, in a fixed order


class Links:
    def __init__(
        self,
        facts: ProjectFacts,
        places: Places,
        holds: Names,
        gives: Names,
        holds_of_library: LibraryNames = lambda node: (),
    ) -> None:
        self._graph = facts.graph
        self._settled = places.settled
        self._holds = holds
        self._gives = gives
        self._holds_of_library = holds_of_library
        self._visits = Visits(facts.graph)
        self._holders: dict[str, list[Node]] = defaultdict(list)
        self._givers: dict[str, list[Node]] = defaultdict(list)
        self._names: dict[tuple[Node, Node], list[str]] = defaultdict(list)
        self._givers_of: dict[Node, Mask] = defaultdict(int)
        self._holders_of: dict[Node, Mask] = defaultdict(int)
        # A table has too many names to index. Each is linked to the headers that it meets.
        self._tables: Mask = 0
        self._met: dict[Node, Mask] = defaultdict(int)

    def suspects(self, replay: Replay, with_root: bool = True) -> Suspects:
        """Return the names that may mean something else to their holders after an edit."""
        root, within, nodes = replay.root, replay.within, self._graph.nodes
        self._index(within)
        found: Suspects = defaultdict(dict)
        for node in replay.changes:
            pairs = [(node, giver) for giver in nodes(self._givers_of.get(node, 0) & within)]
            pairs += [(holder, node) for holder in nodes(self._holders_of.get(node, 0) & within)]
            for pair in pairs:
                for name in self._names[pair]:
                    found[name][pair[0]] = None
        for name in self._gives(root) & self._holders.keys():
            for holder in self._holders[name]:
                if holder.bit & replay.changed:
                    found[name][holder] = None
        for name in self._held_by_root(replay) if with_root else ():
            found[name][root] = None
        return {name: _by_name(found[name]) for name in sorted(found)}

    def givers(self, replay: Replay, name: str) -> list[Node]:
        """Return the project's files in a replay that give a name a meaning."""
        found = [node for node in self._givers.get(name, ()) if node.bit & replay.within]
        others = (replay.root, *self._graph.nodes(self._tables & replay.within))
        return [*_by_name(found), *(node for node in others if name in self._gives(node))]

    def holders(self, replay: Replay, name: str) -> list[Node]:
        found = (node for node in self._holders.get(name, ()) if node.bit & replay.within)
        return [replay.root, *_by_name(found)]

    def _held_by_root(self, replay: Replay) -> set[str]:
        held, root = self._holds(replay.root), replay.root
        names = {name for name, headers in self._holds_of_library(root) if headers & replay.changed}
        for node in replay.changes if held else ():
            if node.kind.has_text:
                names.update(self._gives(node) & held)
        return names

    def _index(self, within: Mask) -> None:
        for node in self._visits.fresh(within):
            held = self._holds(node)
            for name in self._givers.keys() & held:
                for giver in self._givers[name]:
                    self._link(node, giver, name)
            for name, headers in self._holds_of_library(node):
                for header in self._graph.nodes(headers):
                    self._link(node, header, name)
            if node.outline.is_table:
                self._tables |= node.bit
            else:
                self._offer(node, -1)
                for name in self._gives(node):
                    self._givers[name].append(node)
            for name in held:
                self._holders[name].append(node)
        for table in self._graph.nodes(self._tables & within):
            if strangers := within & ~self._met[table] & ~table.bit:
                self._met[table] |= strangers
                self._offer(table, strangers)

    def _offer(self, giver: Node, among: Mask) -> None:
        for name in self._holders.keys() & self._gives(giver):
            for holder in self._holders[name]:
                if holder.bit & among:
                    self._link(holder, giver, name)

    def _link(self, holder: Node, giver: Node, name: str) -> None:
        if not giver.bit & self._settled(holder):
            self._names[holder, giver].append(name)
            self._givers_of[holder] |= giver.bit
            self._holders_of[giver] |= holder.bit


def _by_name(nodes: Iterable[Node]) -> dict[Node, None]:
    """The index grows in the order of the questions, which must not show in the answers."""
    return dict.fromkeys(sorted(nodes, key=lambda node: node.name))
