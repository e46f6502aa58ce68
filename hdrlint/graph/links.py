"""The other paths that symbolic links give to the project's files."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from hdrlint.base import disk
from hdrlint.project.project import Project


class Links:
    def __init__(self, project: Project) -> None:
        # A compiler looks for a file's quoted includes beside the link that it was reached by.
        self.folders: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for link in project.tree.links:
            real = disk.real_path(link)
            for path in _at_or_below(real, project.files):
                alias = link + path[len(real) :]
                self._by_name[os.path.basename(alias)].append((alias, path))
                if path == real and os.path.dirname(link) != os.path.dirname(path):
                    self.folders[path].append(os.path.dirname(link))

    def behind(self, name: str) -> list[str]:
        """Return the files that have another path which ends in a name."""
        aliases = self._by_name.get(name.rpartition("/")[2], ())
        return [path for alias, path in aliases if alias.endswith(os.sep + os.path.normpath(name))]


def _at_or_below(top: str, ordered: Sequence[str]) -> Iterator[str]:
    following = islice(ordered, bisect_left(ordered, top), None)
    for path in takewhile(lambda path: path.startswith(top), following):
        if path[len(top) : len(top) + 1] in ("", os.sep):
            yield path
