"""Which source files are compiled on their own."""

from collections.abc import Iterator
from posixpath import basename

from hdrlint.analysis import AnalysedFile
from hdrlint.base import limits
from hdrlint.graph.model import Edge
from hdrlint.project.conventions import TEST_PATH
from hdrlint.sema.linkage import is_external_definition


def compiled_twice(file: AnalysedFile) -> Iterator[Edge]:
    """Yield the includes of source files that the build also compiles."""
    sources = [
        edge for edge in file.includes if edge.target.kind.has_text and not edge.target.is_header
    ]
    is_unity = not file.symbols.declarations or len(sources) >= limits.UNITY_SOURCES
    if is_unity or TEST_PATH.search(file.node.local_name):
        return
    for edge in sources:
        if not edge.condition and edge.target is not file.node and _is_compiled(file, edge):
            yield edge


def _is_compiled(includer: AnalysedFile, edge: Edge) -> bool:
    project, source = includer.analysis.project, includer.analysis.file(edge.target)
    if project.build.commands:
        return edge.target.path in project.build.commands
    is_listed = project.builds(basename(edge.target.name))
    if not is_listed and project.builds(basename(edge.source.name)):
        return False
    declarations = source.symbols.declarations
    defines = any(is_external_definition(d, source.node) for d in declarations)
    return defines and bool(source.own_headers)
