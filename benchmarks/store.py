"""Keeps the results of compilers and peers between runs, keyed by what they depend on."""

import hashlib
import os
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


class Store:
    """One file a value, written atomically, so that several runs can share a folder."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def get(self, key: object, kind: type[T]) -> T | None:
        try:
            packed = self._path(key).read_bytes()
        except FileNotFoundError:
            return None
        return msgspec.msgpack.decode(zlib.decompress(packed), type=kind)

    def put(self, key: object, value: object) -> None:
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            file.write(zlib.compress(msgspec.msgpack.encode(value), level=1))
        os.replace(file.name, self._path(key))

    def remember(self, key: object, kind: type[T], compute: Callable[[], T]) -> T:
        value = self.get(key, kind)
        if value is None:
            value = compute()
            self.put(key, value)
        return value

    def _path(self, key: object) -> Path:
        return self._folder / digest(msgspec.msgpack.encode(key))
