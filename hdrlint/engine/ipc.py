"""Carrying work and results between processes. Both have a session and its graph, which stay."""

import io
import pickle
from typing import Any

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node

_Address = tuple[str, str, int]  # a node's path and name, and the index of one of its edges
_NO_EDGE = -1
_SESSION: _Address = "", "", _NO_EDGE


class Channel:
    """Masks cannot travel: each process numbers for itself the headers that no file includes."""

    def __init__(self, session: object, graph: Graph) -> None:
        self.session = session
        self.graph = graph

    def send(self, results: object) -> bytes:
        buffer = io.BytesIO()
        _Sender(buffer, self).dump(results)
        return buffer.getvalue()

    def receive(self, data: bytes) -> Any:
        return _Receiver(data, self).load()


class _Sender(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO, channel: Channel) -> None:
        super().__init__(buffer)
        self._session = channel.session

    def persistent_id(self, value: object) -> _Address | None:
        if value is self._session:
            return _SESSION
        if type(value) is Node:
            return value.path, value.name, _NO_EDGE
        if type(value) is Edge and value in (edges := value.source.edges):
            return value.source.path, value.source.name, edges.index(value)
        return None


class _Receiver(pickle.Unpickler):
    def __init__(self, data: bytes, channel: Channel) -> None:
        super().__init__(io.BytesIO(data))
        self._session = channel.session
        self._graph = channel.graph

    def persistent_load(self, address: _Address) -> object:
        if address == _SESSION:
            return self._session
        path, name, edge = address
        node = self._graph.files[path] if path else self._graph.header(name)
        return node if edge == _NO_EDGE else node.edges[edge]
