"""From a library's installed headers to its table."""

from collections.abc import Sequence

from hdrlint.headers.mappings import Mappings
from hdrlint.indexing.names import Names
from hdrlint.indexing.parts import Structure
from hdrlint.indexing.reading import Library
from hdrlint.libraries.table import table_text
from hdrlint.project.patterns import Patterns


def index(
    name: str,
    folders: Sequence[str],
    headers: Sequence[str] = (),
    mapping_files: Sequence[str] = (),
    source: str = "",
) -> bytes:
    """Return the table of the headers in some folders: all, or those that match some patterns."""
    mappings = Mappings(mapping_files)
    library = Library(folders, Patterns(headers))
    names = Names(library)
    rows = *Structure(library, names, mappings).rows(), *names.rows()
    return table_text(name, " ".join(source.split()), rows)
