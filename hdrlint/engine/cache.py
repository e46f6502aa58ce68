"""Facts about files and projects, kept between runs. Any trouble with the cache only costs time.

Each project has one SQLite file, with one row for each kind of fact about each file. A row is used
only if its key still matches, and is replaced otherwise, so the cache never outgrows the project.
"""

import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from zlib import crc32

import hdrlint
from hdrlint.base.packing import digest

_FOLDER_VARIABLE = "HDRLINT_CACHE_DIR"
_UNUSED_SECONDS = 30 * 24 * 3600
_LOCK_SECONDS = 2
_ROWS_PER_QUERY = 500
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS facts "
    "(kind TEXT, path BLOB, key BLOB, checksum INTEGER, value BLOB, PRIMARY KEY (kind, path))"
)


class Cache:
    def __init__(self, root: str) -> None:
        self._folder = cache_folder()
        name = digest(os.fsencode(root) + _code_version()).hex()
        self._path = os.path.join(self._folder, f"{name}.sqlite")
        self._database: sqlite3.Connection | None = None
        self._is_usable = True
        self._has_grown = False

    def load(self, kind: str, paths: Sequence[str], keys: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the facts of those files whose stored key is the one given."""
        found = {}
        for start in range(0, len(paths), _ROWS_PER_QUERY):
            batch = {os.fsencode(path): path for path in paths[start : start + _ROWS_PER_QUERY]}
            query = (
                "SELECT path, key, checksum, value FROM facts "
                f"WHERE kind = ? AND path IN ({','.join('?' * len(batch))})"
            )
            with self._tolerance():
                for name, key, checksum, value in self._connection().execute(query, [kind, *batch]):
                    if (path := batch.get(name)) and key == keys[path] and checksum == crc32(value):
                        found[path] = value
        return found

    def store(self, kind: str, facts: Sequence[tuple[str, bytes, bytes]]) -> None:
        """Keep facts, each given as a path, a key and a value."""
        rows = ((kind, os.fsencode(path), key, crc32(value), value) for path, key, value in facts)
        if facts:
            with self._tolerance(), self._connection() as database:
                database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", rows)
                self._has_grown = True

    def keep_latest(self, kind: str, count: int) -> None:
        latest = "SELECT rowid FROM facts WHERE kind = :kind ORDER BY rowid DESC LIMIT :count"
        with self._tolerance(), self._connection() as database:
            database.execute(
                f"DELETE FROM facts WHERE kind = :kind AND rowid NOT IN ({latest})",
                {"kind": kind, "count": count},
            )

    def disconnect(self) -> None:
        """Close the file until it is next needed."""
        if self._database:
            self._database.close()
        self._database = None

    def close(self, existing: Collection[str]) -> None:
        """Drop the facts of files that are gone, and the caches of projects that are."""
        if self._has_grown:
            self._has_grown = False
            with self._tolerance(), self._connection() as database:
                stored = database.execute("SELECT kind, path FROM facts").fetchall()
                gone = [row for row in stored if _is_gone(os.fsdecode(row[1]), existing)]
                database.executemany("DELETE FROM facts WHERE kind = ? AND path = ?", gone)
            self._prune()
        self.disconnect()

    def _connection(self) -> sqlite3.Connection:
        if not self._is_usable:
            raise OSError
        if self._database is None:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=_LOCK_SECONDS)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute(_SCHEMA)
            os.utime(self._path)
        return self._database

    @contextmanager
    def _tolerance(self) -> Iterator[None]:
        """After any trouble, go on without the cache. A damaged row may hold any type."""
        try:
            yield
        except (OSError, TypeError, sqlite3.Error) as error:
            self._is_usable = False
            self.disconnect()
            if type(error) in (sqlite3.DatabaseError, TypeError):  # subclasses mean locked or full
                with suppress(OSError):
                    os.remove(self._path)

    def _prune(self) -> None:
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                is_ours = entry.name.endswith(".sqlite") and len(entry.name) == 39
                if is_ours and entry.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    os.remove(entry.path)


def _is_gone(name: str, existing: Collection[str]) -> bool:
    """A row whose name is no path is about the whole project."""
    return name not in existing and os.sep in name


def cache_folder() -> str:
    if chosen := os.environ.get(_FOLDER_VARIABLE):
        return chosen
    from platformdirs import user_cache_dir

    return user_cache_dir("hdrlint", appauthor=False)


def _code_version() -> bytes:
    """Identify the code and tables that derive facts, by every file of the package.

    The version number is not enough: two installs from git may share one.
    """
    stamps = []
    folders = [hdrlint.__path__[0], *import_module("hdrlint.rules").__path__]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir():
                    stamps.append((entry.path, entry.stat().st_size, entry.stat().st_mtime))
                elif entry.name != "__pycache__":
                    folders.append(entry.path)
    return repr(sorted(stamps)).encode()
