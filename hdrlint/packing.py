"""Records as bytes: how they are cached, sent between processes, and held until they are needed."""

import zlib
from hashlib import blake2b
from typing import TypeVar

import msgspec

T = TypeVar("T")

_WORTH_COMPRESSING = 8_192  # bytes


def pack(value: object) -> bytes:
    data = msgspec.msgpack.encode(value)
    return zlib.compress(data, level=int(len(data) > _WORTH_COMPRESSING))


def unpack(data: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=shape)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
