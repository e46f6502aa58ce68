"""Facts about files, kept between runs. Any trouble with the cache only costs time.

Each project has one SQLite file, with one row for each kind of fact about each file. A row is used
only if its key still matches, and is replaced otherwise, so the cache never outgrows the project.
"""

import os
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import TypeVar
from zlib import crc32

import msgspec

import hdrlint

T = TypeVar("T")

_FOLDER_VARIABLE = "HDRLINT_CACHE_DIR"
_FACT_PACKAGES = ("project", "preprocessor", "symbols", "engine")
_UNUSED_SECONDS = 30 * 24 * 3600
_LOCK_SECONDS = 2
_ROWS_PER_QUERY = 500
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS facts "
    "(kind TEXT, path BLOB, key BLOB, value BLOB, checksum BLOB, PRIMARY KEY (kind, path))"
)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


class Cache:
    def __init__(self, root: str) -> None:
        self._folder = os.environ.get(_FOLDER_VARIABLE) or _default_folder()
        name = digest(os.fsencode(root) + _code_version()).hex()
        self._path = os.path.join(self._folder, f"{name}.sqlite")
        self._pending: list[tuple[str, bytes, bytes, bytes, bytes]] = []
        self._database: sqlite3.Connection | None = None
        try:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=_LOCK_SECONDS)
            self._database.execute(_SCHEMA)
            os.utime(self._path)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def load(self, kind: str, shape: type[T], keys: dict[str, bytes]) -> Iterator[tuple[str, T]]:
        """Yield the facts of those files whose stored key is the one given."""
        decoder = msgspec.msgpack.Decoder(shape)
        paths = {os.fsencode(path): path for path in keys}
        for path, key, value, checksum in self._rows(kind, list(paths)):
            if key == keys.get(paths.get(path, "")) and checksum == _checksum(value):
                yield paths[path], decoder.decode(value)

    def store(self, kind: str, path: str, key: bytes, fact: object) -> None:
        value = msgspec.msgpack.encode(fact)
        self._pending.append((kind, os.fsencode(path), key, value, _checksum(value)))

    def save(self, existing: Collection[str]) -> None:
        """Write the new facts, and drop those of files that are gone."""
        database, rows, self._pending = self._database, self._pending, []
        if database is None or not rows:
            return
        try:
            database.execute("PRAGMA synchronous = OFF")
            with database:
                database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", rows)
                stored = database.execute("SELECT kind, path FROM facts").fetchall()
                gone = [row for row in stored if os.fsdecode(row[1]) not in existing]
                database.executemany("DELETE FROM facts WHERE kind = ? AND path = ?", gone)
        except sqlite3.Error as error:
            self._give_up(error)
        self._prune()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _rows(self, kind: str, paths: list[bytes]) -> Iterator[tuple[bytes, bytes, bytes, bytes]]:
        for start in range(0, len(paths), _ROWS_PER_QUERY):
            batch = paths[start : start + _ROWS_PER_QUERY]
            query = "SELECT path, key, value, checksum FROM facts WHERE kind = ? AND path IN"
            try:
                if self._database:
                    marks = ",".join("?" * len(batch))
                    yield from self._database.execute(f"{query} ({marks})", [kind, *batch])
            except sqlite3.Error as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self.close()
        is_damaged = type(error) is sqlite3.DatabaseError  # its subclasses mean locked or full
        if is_damaged:
            with suppress(OSError):
                os.remove(self._path)

    def _prune(self) -> None:
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                is_ours = entry.name.endswith(".sqlite") and len(entry.name) == 39
                if is_ours and entry.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    os.remove(entry.path)


def _checksum(value: object) -> bytes:
    return crc32(value).to_bytes(4, "big") if isinstance(value, bytes) else b""


def _default_folder() -> str:
    from platformdirs import user_cache_dir

    return user_cache_dir("hdrlint", appauthor=False)


def _code_version() -> bytes:
    """Identify the code that derives facts. Two installs from git may share a version number."""
    stamps = []
    for package in _FACT_PACKAGES:
        with os.scandir(os.path.join(hdrlint.__path__[0], package)) as entries:
            modules = [entry for entry in entries if entry.name.endswith(".py")]
            stamps += [
                (entry.name, entry.stat().st_size, entry.stat().st_mtime) for entry in modules
            ]
    return repr((hdrlint.__version__, sorted(stamps))).encode()
