"""Carrying results from a forked worker to its parent. Both have the graph, so it stays behind."""

import io
import pickle
from typing import Any

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node

_Address = tuple[str, str, int]  # a node's path and name, and the index of one of its edges
_NO_EDGE = -1


class Channel:
    """Masks cannot travel: each process numbers for itself the headers that no file includes."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def send(self, results: object) -> bytes:
        buffer = io.BytesIO()
        _Sender(buffer).dump(results)
        return buffer.getvalue()

    def receive(self, data: bytes) -> Any:
        return _Receiver(data, self._graph).load()


class _Sender(pickle.Pickler):
    def persistent_id(self, value: object) -> _Address | None:
        if type(value) is Node:
            return value.path, value.name, _NO_EDGE
        if type(value) is Edge and value in (edges := value.source.edges):
            return value.source.path, value.source.name, edges.index(value)
        return None


class _Receiver(pickle.Unpickler):
    def __init__(self, data: bytes, graph: Graph) -> None:
        super().__init__(io.BytesIO(data))
        self._graph = graph

    def persistent_load(self, address: _Address) -> Node | Edge:
        path, name, edge = address
        node = self._graph.files[path] if path else self._graph.header(name)
        return node if edge == _NO_EDGE else node.edges[edge]
