"""Includes of headers that some target or standard does not have."""

from collections.abc import Iterator

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge
from hdrlint.headers.portability import (
    deprecation,
    first_standard,
    is_shielded,
    lacking,
    standard_year,
)
from hdrlint.project.conventions import EXAMPLE_PATH
from hdrlint.project.languages import Language


def absent_targets(file: AnalysedFile, edge: Edge) -> list[str]:
    """Return the targets that compile an include, and lack its header."""
    node, style = file.node, file.analysis.style
    absent = lacking(edge.target, style.targets(node))
    if not absent or is_shielded(edge) or EXAMPLE_PATH.search(node.local_name):
        return []
    return [] if style.is_port(node, edge.target) else absent


def portable_replacements(file: AnalysedFile, edge: Edge) -> dict[str, str]:
    """Return what the standard offers for each name that a file takes from a platform's header."""
    references = file.facts.resolution.references
    used = (each.symbol for each in references if each.providers & edge.target.bit)
    offered = {name: stdlib.portable_replacement(name, file.node.has_cxx_syntax) for name in used}
    return {name: other for name, other in offered.items() if other}


def deprecated_includes(file: AnalysedFile) -> Iterator[tuple[Edge, str]]:
    """Yield each with what is wrong with it. One under an `#if` is there for an old system."""
    for edge in file.includes:
        if not edge.condition and (reason := deprecation(edge.target, file.node)):
            yield edge, reason


def newer_standard(edge: Edge) -> str:
    """Return how a header is too new for the file that includes it, or ""."""
    user = edge.source
    year, since = standard_year(user), first_standard(edge.target, user)
    # Compilers offer C99's headers in every mode, and C90 projects count on it.
    if not year or since <= max(year, 1999) or edge.condition:
        return ""
    if user.is_header and all(includer.condition for includer in user.includers):
        return ""  # it is for those of the project's users who have the newer standard
    language = "C++" if user.language is Language.CXX else "C"
    return f"is new in {language}{since % 100}, and this file is {language}{year % 100:02}"
