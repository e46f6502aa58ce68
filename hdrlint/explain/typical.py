"""Sizes with no compiler: a file's own code, and the weights that tables give other headers."""

from contextlib import suppress

from hdrlint.base.errors import UnreadableError
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Node
from hdrlint.headers.portability import standard_year
from hdrlint.libraries.records import Role, numbers_in
from hdrlint.libraries.table import LibraryHeader, Table
from hdrlint.preprocessor.lexer import Text
from hdrlint.project.languages import Language
from hdrlint.project.project import Project
from hdrlint.stdlib import weights
from hdrlint.translation.sizes import written_size
from hdrlint.translation.survey import Visit

TYPICAL_SIZES = "System and library headers have typical sizes, and every #if branch counts."


def own_size(project: Project, node: Node) -> int:
    with suppress(UnreadableError):
        code = Text(project.sources.text(node.path)).code
        return sum(written_size(code[part.start : part.end]) for part in node.outline.code_spans)
    return 0


def dialect_of(project: Project, source: Node) -> str:
    is_cxx = source.language is not Language.C
    year = standard_year(source) or project.scripts.oldest_standard(is_cxx)
    return weights.dialect_of(is_cxx, year or 0)


class TypicalHeaders:
    """The headers that have no text, as one dialect reads them."""

    def __init__(self, dialect: str) -> None:
        self._pieces = weights.pieces(dialect)
        self._visits = Memo(self._visit)
        self._parts: dict[tuple[Table, int], Visit] = {}

    def of(self, header: Node) -> Visit | None:
        """Of several versions of a library, the first table counts."""
        if header.library and not header.system:
            return self._of_library(header.library[0])
        return self._standard(header.name) if header.system else None

    def _of_library(self, header: LibraryHeader) -> Visit:
        table, parts = header.table, self._parts
        fresh = [number for number in numbers_in(header.always) if (table, number) not in parts]
        for number in fresh:
            part = table.part(number)
            standard = self._standard(part.name) if part.role is Role.SYSTEM else None
            parts[table, number] = standard or Visit(f"{table.name}/{part.name}", part.weight)
        for number in fresh:
            links = table.part(number).always
            parts[table, number].includes += [(0, parts[table, other]) for other in links]
        return parts[table, header.number]

    def _standard(self, name: str) -> Visit | None:
        return self._visits[f"<{name}>"] if f"<{name}>" in self._pieces else None

    def _visit(self, name: str) -> Visit:
        size, brings = self._pieces[name]
        return Visit(name, size, [(0, self._visits[other]) for other in brings])
