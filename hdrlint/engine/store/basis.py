"""What something stored was worked out from, and whether it still is so."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct

from hdrlint.base import disk, tuning
from hdrlint.base.packing import digest, pack, unpack
from hdrlint.engine.loader import Loader
from hdrlint.project.source import stamp_of

if TYPE_CHECKING:
    from hdrlint.engine.cache import Cache

T = TypeVar("T")


class Basis(Struct, array_like=True):
    """Files are given by their numbers in the graph."""

    observations: list[tuple[str, bytes, Any]]
    contents: list[bytes]
    faces: dict[int, bytes]  # but for tables of macros, which are slow to unpack

    def edited(self, paths: Sequence[str], loader: Loader) -> list[int] | None:
        """Return the files whose code differs, or None if anything else does."""
        now = loader.identify(paths)
        edited = [number for number, path in enumerate(paths) if now[path] != self.contents[number]]
        if not self.faces.keys() >= set(edited):
            return None
        faces = loader.faces([paths[number] for number in edited])
        if any(faces[paths[number]] != self.faces[number] for number in edited):
            return None
        observed = {(name, os.fsdecode(path)): answer for name, path, answer in self.observations}
        return edited if disk.still_hold(observed) else None


def basis_of(loader: Loader) -> Basis:
    files = loader.graph.files
    faces = loader.faces(
        [p for p, node in files.items() if node.is_scanned and not node.outline.is_table]
    )
    observed = (each for each in disk.observed().items() if not loader.vouches_for(*each[0]))
    return Basis(
        [(name, os.fsencode(path), answer) for (name, path), answer in observed],
        [loader.contents[path] for path in files],
        {number: faces[path] for number, path in enumerate(files) if path in faces},
    )


class Page(Generic[T]):
    """One row of the cache. Of each kind, those of the latest few requests are kept."""

    def __init__(
        self, cache: "Cache", loader: Loader, shape: type[T], request: object, inputs: object
    ) -> None:
        self._cache = cache
        self._loader = loader
        self._shape = shape
        self._observed = disk.observed()
        question = ascii((request, os.getcwd())).encode()
        self._name = digest(question).hex()
        self._key = digest(question + ascii(inputs).encode())

    def read(self) -> T | None:
        rows = self._cache.load(self._shape.__name__, [self._name], {self._name: self._key})
        return unpack(rows[self._name], self._shape) if rows else None

    def write(self, fill: Callable[[], T]) -> None:
        if disk.observed() is self._observed and self._is_undisturbed():
            with suppress(UnicodeError, TypeError):  # what cannot be encoded only costs time
                self._cache.store(self._shape.__name__, [(self._name, self._key, pack(fill()))])
                self._cache.keep_latest(self._shape.__name__, tuning.STORED_REQUESTS)

    def _is_undisturbed(self) -> bool:
        """A file that went during the run has had no findings."""
        graph = self._loader.graph
        stamps = graph.project.sources.stamps
        try:
            return all(stamp_of(os.stat(p)) == stamps[p] for p in stamps.keys() & graph.files)
        except OSError:
            return False
