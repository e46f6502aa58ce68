"""Records as bytes: how they are cached, sent between processes, and held until they are needed."""

import zlib
from hashlib import blake2b
from typing import TypeVar

import msgspec

T = TypeVar("T")

_ALWAYS_COMPRESSED = 65_536  # bytes


def pack(value: object, tightly: bool = False) -> bytes:
    data = msgspec.msgpack.encode(value)
    return zlib.compress(data, level=int(tightly or len(data) > _ALWAYS_COMPRESSED))


def unpack(data: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=shape)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
