"""Answers as bytes for the cache, where a node or an edge of the graph is only an address.

Unlike pickle, it builds nothing but hdrlint's own records and enumerations.
"""

from enum import Enum
from importlib import import_module
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import astuple

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node

_PLAIN = frozenset({str, int, bool, bytes, type(None)})
_PLAIN_BITS = 64
# The first item of each list is one of these, or names a class. Some records are compared by
# identity, so one that has come before is given as the `_SAME`.
_LIST, _TUPLE, _FILE, _HEADER, _EDGE, _SAME, _DICT, _MASK = range(8)


class Codec:
    """Addresses hold while the graph has the same files, in the same order, with the same edges."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.files = list(graph.files.values())
        self.numbers = {node: number for number, node in enumerate(self.files)}
        self._classes: dict[str, type[Struct | Enum]] = {}

    def encode(self, value: object) -> bytes:
        """Raises `TypeError` for all but plain values, collections, records and enumerations."""
        return msgpack.encode(self._flatten(value, {}))

    def decode(self, data: bytes) -> Any:
        return self._build(msgpack.decode(data), [])

    def _flatten(self, value: Any, records: dict[int, int]) -> object:
        kind = type(value)
        if kind is int and value.bit_length() >= _PLAIN_BITS:
            return [_MASK, hex(value)]
        if kind in _PLAIN:
            return value
        if kind is Node:
            return [_FILE, self.numbers[value]] if value.path else [_HEADER, value.name]
        if kind is Edge and value in (edges := value.source.edges):
            return [_EDGE, self.numbers[value.source], edges.index(value)]
        if kind is list or kind is tuple:
            tag = _LIST if kind is list else _TUPLE
            return [tag, *(self._flatten(item, records) for item in value)]
        if kind is dict:
            return [_DICT, *(self._flatten(item, records) for item in value.items())]
        if id(value) in records:
            return [_SAME, records[id(value)]]
        if not issubclass(kind, Struct | Enum):
            raise TypeError(f"a {kind.__name__} cannot be stored")
        fields = astuple(value) if isinstance(value, Struct) else (value.value,)
        flat = [self._flatten(field, records) for field in fields]
        records[id(value)] = len(records)
        return [f"{kind.__module__.removeprefix('hdrlint.')} {kind.__name__}", *flat]

    def _build(self, flat: Any, records: list[object]) -> Any:
        # Dense: it runs for every part of every finding.
        if type(flat) is not list:
            return flat
        tag = flat[0]
        if tag == _FILE:
            return self.files[flat[1]]
        if tag == _EDGE:
            return self.files[flat[1]].edges[flat[2]]
        if tag == _HEADER:
            return self._graph.header(flat[1])
        if tag == _SAME:
            return records[flat[1]]
        if tag == _MASK:
            return int(flat[1], 16)
        items = [self._build(each, records) if type(each) is list else each for each in flat[1:]]
        if tag == _LIST:
            return items
        if tag == _TUPLE:
            return tuple(items)
        if tag == _DICT:
            return dict(items)
        records.append(record := (self._classes.get(tag) or self._class_named(tag))(*items))
        return record

    def _class_named(self, tag: str) -> type[Struct | Enum]:
        module, _, name = tag.partition(" ")
        found = getattr(import_module(f"hdrlint.{module}"), name)
        if not (isinstance(found, type) and issubclass(found, Struct | Enum)):
            raise TypeError(f"{tag} is no record")
        self._classes[tag] = found
        return found
