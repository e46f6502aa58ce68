"""Records as bytes: how they are cached, sent between processes, and held until they are needed."""

import zlib
from hashlib import blake2b
from typing import TypeVar

import msgspec

from hdrlint.base import tuning

T = TypeVar("T")


def pack(value: object, tightly: bool = False) -> bytes:
    data = msgspec.msgpack.encode(value)
    return zlib.compress(data, level=int(tightly or len(data) > tuning.COMPRESSED_BYTES))


def unpack(data: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=shape)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
