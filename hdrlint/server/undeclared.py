"""The headers to offer for a name that nothing in a file's reach declares.

A finding needs one header that is beyond doubt. Here somebody points at the name and chooses.
"""

from collections.abc import Iterator

from hdrlint.analysis import AnalysedFile
from hdrlint.explain.routes import providers_of
from hdrlint.graph.model import Node
from hdrlint.impact.edits import AddInclude
from hdrlint.scanner.records import Use

_MOST_HEADERS = 5


def additions_for(file: AnalysedFile, word: str) -> Iterator[tuple[str, AddInclude]]:
    """Yield the name that a word is part of, with each include that would declare it."""
    uses = [(use, headers) for use, headers in _unmet(file, word) if headers]
    if uses:
        first, headers = min(uses, key=lambda pair: pair[0].position)
        conditions = tuple(dict.fromkeys(use.condition for use, _ in uses))
        for header in headers[:_MOST_HEADERS]:
            yield first.name, AddInclude(file.node, header, first.position, conditions)


def _unmet(file: AnalysedFile, word: str) -> Iterator[tuple[Use, list[Node]]]:
    resolution, providers = file.facts.resolution, file.analysis.providers
    for use in resolution.unresolved:
        if word in use.name.split("::"):
            yield use, _project_headers(file, use)
    for reference in resolution.references:
        name = reference.stdlib_name
        is_met = reference.is_own or reference.providers & file.facts.reach
        if name and not is_met and word in reference.use.name.split("::"):
            yield reference.use, [providers.stdlib_header(file.node, reference.symbol, name)]


def _project_headers(file: AnalysedFile, use: Use) -> list[Node]:
    """Return the headers that declare a name and that the file could include, the nearest first."""
    node, exports = file.node, file.analysis.exports
    headers = [
        header
        for header in providers_of(file, use.name.removeprefix("::"))
        if header.kind.has_text and header.is_header and header is not node
        if not (header.bit & file.facts.reach or exports.is_fragment(header))
        if node.has_cxx_syntax or not header.has_cxx_syntax
    ]
    folders = set(node.name.split("/")[:-1])
    return sorted(headers, key=lambda h: (len(folders ^ set(h.name.split("/")[:-1])), h.name))
