"""The answers that a session has given, kept for as long as they hold.

An answer about one file holds until an edit changes a main file that it opened, or changes
anything that all files may depend on (`sema.derived`). An answer about the whole project holds
until any edit.
"""

from collections.abc import Collection
from typing import Any

from msgspec import Struct

from hdrlint.graph.model import Node

Question = tuple[str, Node | None]  # a stage's name, and the file unless it is the whole project


class Answer(Struct):
    given: bytes  # a digest of what the question read beside the project
    opened: Collection[Node]
    value: Any = None
    packed: bytes = b""  # as the cache has it; unpacked when it is first asked for


class Answers(dict[Question, Answer]):
    def drop(self, edited: Collection[Node]) -> None:
        """Drop what is lost by edits to some main files that all other files can overlook."""
        lost = [
            key
            for key, answer in (self.items() if edited else ())
            if key[1] is None or any(node in edited for node in answer.opened)
        ]
        for key in lost:
            del self[key]
