"""The work that is done file by file, in whichever process gets to it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct, field

from hdrlint.base import disk, limits, tuning
from hdrlint.base.budget import Budget
from hdrlint.base.errors import InternalError, UnreadableError
from hdrlint.base.packing import pack
from hdrlint.graph.model import Node
from hdrlint.graph.unscanned import loose_text
from hdrlint.preprocessor.lexer import Text
from hdrlint.preprocessor.loose_outline import loose_includes
from hdrlint.preprocessor.outline import read_outline
from hdrlint.preprocessor.records import Include, Outline
from hdrlint.project.languages import classify
from hdrlint.project.source import Sources
from hdrlint.scanner.macro_index import MacroIndex
from hdrlint.scanner.records import Symbols
from hdrlint.scanner.visible_macros import MacroSources, VisibleMacros

_WORD_BYTES = bytes(
    byte if chr(byte).isalnum() or byte in b"_$" or byte > 127 else 32 for byte in range(256)
)


@contextmanager
def working_on(path: str) -> Iterator[None]:
    """Put a file's name to any fault of ours that it brings out."""
    try:
        yield
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError, RuntimeError) as e:
        raise InternalError(f"{path}: {type(e).__name__}: {e}") from e


class Refusal(bytes):
    """Packed facts that say only why a file is opaque. The cause may pass, so none is cached."""


class Outlining(Struct, frozen=True):
    sources: Sources
    paths: Sequence[str]

    def __call__(self, number: int) -> bytes:
        path, text = self.paths[number], ""
        try:
            with working_on(path):
                language_is_known = classify(path)[1] is not None
                text = self.sources.text(path)
                encoding_is_known, is_bulk = (
                    bool(self.sources.encoding(path)),
                    len(self.paths) > tuning.BULK_FILES,
                )
                return pack(read_outline(text, language_is_known, encoding_is_known, is_bulk))
        except UnreadableError as error:
            return Refusal(pack(Outline(loose_includes(text), problem=str(error))))


class LooseReading(Struct, frozen=True):
    sources: Sources
    root: str
    paths: Sequence[str]

    def __call__(self, number: int) -> tuple[Include, ...]:
        with disk.set_apart():  # the loader vouches for it
            return loose_includes(loose_text(self.sources, self.root, self.paths[number]))


class Scanning(Struct, frozen=True):
    sources: Sources
    macros: MacroIndex
    files: Sequence[tuple[Node, MacroSources]]
    budget: Budget = field(default_factory=Budget)

    def __call__(self, number: int) -> bytes:
        from hdrlint.scanner.scan import scan

        sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.STACK_FRAMES))
        node, visible = self.files[number]
        if self.budget.is_spent(self.macros.size):
            self.macros.forget()
        self.macros.release_tables()
        try:
            with working_on(node.path):
                text = Text(self.sources.text(node.path))
                return pack(
                    scan(node, text, VisibleMacros(self.macros, node, visible)),
                    len(self.files) > tuning.BULK_FILES,
                )
        except UnreadableError as error:
            return Refusal(pack(Symbols(problem=str(error))))
        finally:
            if not node.kind.is_includable:
                node.outline.release()


def read_words(sources: Sources, path: str) -> bytes:
    """Return every word in a file, comments included, each once and between blanks."""
    try:
        data = sources.text(path).replace("\\\n", "").encode("latin-1")
    except UnreadableError:
        return Refusal()
    return b" %b " % b" ".join(set(data.translate(_WORD_BYTES).split()))
