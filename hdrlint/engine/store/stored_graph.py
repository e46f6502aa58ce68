"""The include graph in the cache, with the facts that follow from it alone, such as house style.

It holds while the tree lists the same files, the disk gives the same answers, files that are not
scanned have the same includes, and the others have the same faces.
"""

import os
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.base import disk
from hdrlint.engine.loader import Loader
from hdrlint.engine.store.basis import Basis, Page, basis_of
from hdrlint.engine.store.codec import Codec
from hdrlint.graph.build import Graph
from hdrlint.graph.snapshot import Snapshot
from hdrlint.preprocessor.records import Include
from hdrlint.project.project import Project

if TYPE_CHECKING:
    from hdrlint.engine.cache import Cache


class _GraphPage(Struct, array_like=True):
    basis: Basis
    loose_includes: dict[bytes, tuple[Include, ...]]
    snapshot: Snapshot
    facts: bytes


class StoredGraph:
    def __init__(self, cache: "Cache", loader: Loader, project: Project) -> None:
        self._loader = loader
        self._project = project
        self._facts: int | None = None  # how many the page has
        scope = [settings.folder for settings in project.reported_settings]
        options = replace(project.options, force_exclude=False)  # a hook shares the page
        inputs = project.listing(), sorted(disk.observed().items())
        self._page = Page(cache, loader, _GraphPage, (options, scope), inputs)

    def read(self) -> Graph | None:
        loader, page = self._loader, self._page.read()
        # What stands in for any other file, such as a build script, is not compared.
        if page is None or not self._project.sources.overlay.keys() <= set(self._project.files):
            return None
        written = {os.fsdecode(path): each for path, each in page.loose_includes.items()}
        if loader.loose_includes(list(written)) != written:
            return None
        if page.basis.edited([node.path for node in page.snapshot.nodes], loader) is None:
            return None
        loader.written = written
        graph = Graph(self._project, loader.outlines, loader.loose_includes, page.snapshot)
        graph.facts = Codec(graph).decode(page.facts)
        self._facts = len(graph.facts)
        return graph

    def write(self) -> None:
        """A run on an editor's buffer or an old revision leaves the real files' graph alone."""
        graph = self._loader.graph
        if self._facts != len(graph.facts) and not self._project.sources.overlay:
            self._facts = len(graph.facts)
            self._page.write(self._fill)

    def _fill(self) -> _GraphPage:
        loader, graph = self._loader, self._loader.graph
        written = {os.fsencode(path): each for path, each in loader.written.items()}
        return _GraphPage(
            basis_of(loader), written, graph.snapshot(), Codec(graph).encode(graph.facts)
        )
