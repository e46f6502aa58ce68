"""Which headers use a name that another one defines, and do not include that one first.

    // ring.h                       // small.h
    struct ring { char b[CAP]; };   #define CAP 4

ring.h is coupled to small.h: what it means depends on who includes it, and after what. A header
that includes small.h above its code is not. It means the same to every includer, so it is enough to
replay it alone. Couplings are rare, which is what makes a replay cheap.

Each mechanism has an index of its own, and says what "use" and "define" mean: for macros any word
and a `#define`, for overloads a call and a declaration. The index takes in a header when a replay
first meets it, and couples it in both directions with those that came before.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set

from hdrlint.graph.model import Mask, Node
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Replay
from hdrlint.sema.project_facts import ProjectFacts, Visits

Names = Callable[[Node], Set[str]]
LibraryNames = Callable[[Node], Iterable[tuple[str, Mask]]]  # with their system headers


class Couplings:
    def __init__(
        self,
        facts: ProjectFacts,
        places: Places,
        used_by: Names,
        defined_by: Names,
        used_of_library: LibraryNames = lambda node: (),
    ) -> None:
        self._graph = facts.graph
        self._settled = places.settled
        self._used_by = used_by
        self._defined_by = defined_by
        self._used_of_library = used_of_library
        self._visits = Visits(facts.graph)
        self._users_by_name: dict[str, list[Node]] = defaultdict(list)
        self._definers_by_name: dict[str, list[Node]] = defaultdict(list)
        self._names: dict[tuple[Node, Node], list[str]] = defaultdict(list)  # by user and definer
        self._depends_on: dict[Node, Mask] = defaultdict(int)
        self._dependents: dict[Node, Mask] = defaultdict(int)
        # A table defines too many names to index. It is compared with each header that it meets.
        self._tables: Mask = 0
        self._compared: dict[Node, Mask] = defaultdict(int)
        self._indexed: Replay | None = None

    def suspects(self, replay: Replay, with_root: bool = True) -> dict[str, list[Node]]:
        """Return each name whose user or definer has moved, with those users."""
        root, within, nodes = replay.root, replay.within, self._graph.nodes
        self._index(replay)
        found: dict[str, set[Node]] = defaultdict(set)
        for node in replay.moved:
            pairs = [(node, other) for other in nodes(self._depends_on.get(node, 0) & within)]
            pairs += [(other, node) for other in nodes(self._dependents.get(node, 0) & within)]
            for pair in pairs:
                for name in self._names[pair]:
                    found[name].add(pair[0])
        for name in self._defined_by(root) & self._users_by_name.keys():
            for user in self._users_by_name[name]:
                if user.bit & replay.moved_mask:
                    found[name].add(user)
        for name in self._suspects_in_root(replay) if with_root else ():
            found[name].add(root)
        return {name: _in_order(found[name]) for name in sorted(found)}

    def definers(self, replay: Replay, name: str) -> list[Node]:
        """Return all the project's files in a replay that define a name."""
        self._index(replay)
        found = [node for node in self._definers_by_name.get(name, ()) if node.bit & replay.within]
        others = (replay.root, *self._graph.nodes(self._tables & replay.within))
        return [*_in_order(found), *(node for node in others if name in self._defined_by(node))]

    def users(self, replay: Replay, name: str) -> list[Node]:
        """Return all the files in a replay that may use a name, coupled or not."""
        self._index(replay)
        found = (node for node in self._users_by_name.get(name, ()) if node.bit & replay.within)
        return [replay.root, *_in_order(found)]

    def _suspects_in_root(self, replay: Replay) -> set[str]:
        """The root's own includes are among what is edited, so none of its names is settled."""
        used, of_library = self._used_by(replay.root), self._used_of_library(replay.root)
        names = {name for name, headers in of_library if headers & replay.moved_mask}
        for node in replay.moved if used else ():
            if node.kind.has_text:
                names.update(self._defined_by(node) & used)
        return names

    def _index(self, replay: Replay) -> None:
        if replay is self._indexed:
            return
        self._indexed = replay
        for node in self._visits.fresh(replay.within):
            self._add(node)
        for table in self._graph.nodes(self._tables & replay.within):
            if fresh := replay.within & ~self._compared[table] & ~table.bit:
                self._compared[table] |= fresh
                self._couple_to_users(table, among=fresh)

    def _add(self, node: Node) -> None:
        used = self._used_by(node)
        for name in self._definers_by_name.keys() & used:
            for definer in self._definers_by_name[name]:
                self._couple(node, definer, name)
        for name, headers in self._used_of_library(node):
            for header in self._graph.nodes(headers):
                self._couple(node, header, name)
        if node.outline.is_table:
            self._tables |= node.bit
        else:
            self._couple_to_users(node, among=~node.bit)
            for name in self._defined_by(node):
                self._definers_by_name[name].append(node)
        for name in used:
            self._users_by_name[name].append(node)

    def _couple_to_users(self, definer: Node, among: Mask) -> None:
        for name in self._users_by_name.keys() & self._defined_by(definer):
            for user in self._users_by_name[name]:
                if user.bit & among:
                    self._couple(user, definer, name)

    def _couple(self, user: Node, definer: Node, name: str) -> None:
        if not definer.bit & self._settled(user):
            self._names[user, definer].append(name)
            self._depends_on[user] |= definer.bit
            self._dependents[definer] |= user.bit


def _in_order(nodes: Iterable[Node]) -> list[Node]:
    """The index grows in the order of the questions, which must not show in the answers."""
    return sorted(nodes, key=lambda node: node.name)
