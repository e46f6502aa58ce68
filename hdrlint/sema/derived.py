"""The owner of what is worked out about single files, and of who has looked at which source.

A *main file* is a source that nothing includes. Most edits are to one, and concern no other file.
To show that, all that is known of its code lies behind one door, `Derived.about`:

- A query that has *opened* the file, as the check of that file has, may read it. Its answer
  depends on the file, and is dropped with it.
- Any other reading may end up in a memo that all files share, and so *exposes* the file. After an
  edit to an exposed file no answer stands.
- A question that is put to sources by name, such as who defines `count`, is noted with its answer
  as an `Inquiry`. The other answers stand if the edited file answers the same.

So a memo whose key may be a main file is a `FileMemo`, unless it reads only the graph.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from hdrlint.graph.model import FileKind, Node

V = TypeVar("V")

EVERY_SOURCE = ""  # as a path


class Topic(IntEnum):
    ANYTHING = 0  # the file is exposed
    MENTIONS = 1
    DECLARES = 2
    DEFINES = 3
    HABIT = 4  # what the words of many files show together


class Inquiry(NamedTuple):
    topic: Topic
    name: str = ""
    answer: str = ""


Inquiries = dict[str, set[Inquiry]]  # by the path of the source that was asked


class Derived:
    def __init__(self) -> None:
        self.inquiries: Inquiries = defaultdict(set)
        self._unsent: list[tuple[str, Inquiry]] = []
        self._opened: set[Node] | None = None  # by the innermost query
        self._of_main_files: dict[Node, dict[int, Any]] = defaultdict(dict)
        self._bulky: list[FileMemo[Any]] = []

    def memo(self, compute: Callable[[Node], V], is_bulky: bool = False) -> "FileMemo[V]":
        return FileMemo(self, compute, is_bulky)

    def recent(self, compute: Callable[[Node], V], headers: int) -> Callable[[Node], V]:
        """Like `memo`, for values that are too large to keep for more than so many headers."""
        of_header, of_main_file = lru_cache(headers)(compute), self.memo(compute)
        return lambda node: of_header(node) if node.kind.is_includable else of_main_file[node]

    def about(self, main_file: Node) -> dict[int, Any]:
        """Return the values of a main file, by the identity of their memo."""
        self.look_at(main_file)
        return self._of_main_files[main_file]

    def look_at(self, node: Node) -> None:
        if self._opened is None or node not in self._opened:
            self.expose(node)

    def expose(self, node: Node) -> None:
        if node.kind is FileKind.MAIN_FILE:
            self.note(node.path, Inquiry(Topic.ANYTHING))

    def open(self, nodes: Iterable[Node]) -> None:
        """Make the running query, if there is one, depend on some files."""
        if self._opened is not None:
            self._opened.update(node for node in nodes if node.kind is FileKind.MAIN_FILE)

    @contextmanager
    def query(self, *subjects: Node) -> Iterator[set[Node]]:
        """Collect the main files that are opened. Whoever keeps the answer keeps those too."""
        outer, self._opened = self._opened, set()
        try:
            self.open(subjects)
            yield self._opened
        finally:
            self._opened = outer

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Work something out for all files, so that none counts as open."""
        outer, self._opened = self._opened, None
        try:
            yield
        finally:
            self._opened = outer

    def note(self, path: str, inquiry: Inquiry) -> None:
        if inquiry not in (known := self.inquiries[path]):
            known.add(inquiry)
            self._unsent.append((path, inquiry))

    def news(self) -> list[tuple[str, Inquiry]]:
        """Return what has been noted since the last call, which a worker must tell its parent."""
        unsent, self._unsent = self._unsent, []
        return unsent

    def forget(self, node: Node) -> None:
        """Drop all that is known of a main file, or what is bulky of a header."""
        self._of_main_files.pop(node, None)
        for memo in self._bulky:
            memo.pop(node, None)

    def forget_all_main_files(self) -> None:
        self._of_main_files.clear()


class FileMemo(dict[Node, V]):
    """A value for each file. That of a header costs one dictionary access, as in `Memo`."""

    def __init__(self, owner: Derived, compute: Callable[[Node], V], is_bulky: bool) -> None:
        self._owner = owner
        self._compute = compute
        if is_bulky:
            owner._bulky.append(self)

    def __missing__(self, node: Node) -> V:
        if node.kind is not FileKind.MAIN_FILE:
            with self._owner.shared():
                value = self[node] = self._compute(node)
            return value
        values = self._owner.about(node)
        if id(self) not in values:
            with self._owner.query(node):
                values[id(self)] = self._compute(node)
        known: V = values[id(self)]
        return known
