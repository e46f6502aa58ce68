"""Who may include a private header."""

import os
from functools import lru_cache

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge, Node
from hdrlint.project.regexes import RegexError, Regexes


def trespasses(file: AnalysedFile, edge: Edge) -> bool:
    """Whether an include names a private header from outside that header's own library."""
    target, iwyu = edge.target, file.facts.iwyu
    if not file.analysis.exports.is_private(target):
        return False
    if edge.include.line in iwyu.deliberate:
        return False
    if target.system:
        return not edge.condition and not _has_own_copy(file, target)
    return not _is_insider(file, target) and not _is_friend(file, target)


def public_header(file: AnalysedFile, edge: Edge) -> Node | None:
    return next(iter(file.analysis.exports.public_headers(edge.target)), None)


def is_exposed(file: AnalysedFile, edge: Edge) -> bool:
    """Whether a public header includes one that the configuration says is not public."""
    visibility = file.analysis.visibility
    return visibility.is_configured_as_hidden(edge.target) and visibility.is_public(file.node)


def _has_own_copy(file: AnalysedFile, header: Node) -> bool:
    """Whether `<bits/...>` may be the project's own, as in a C library."""
    return bool(file.analysis.graph.search.candidates(header.name))


def _is_insider(file: AnalysedFile, private: Node) -> bool:
    """Whether a file is the header's facade, a part of that, or implements or tests either."""
    node, analysis = file.node, file.analysis
    facades = analysis.exports.public_headers(private)
    if analysis.exports.is_private(node) or node.subject == private.stem:
        return True
    if any(edge.target in (private, *facades) for edge in file.own_headers):
        return True
    if facades:
        return any(analysis.graph.reach.maybe(facade) & node.bit for facade in facades)
    # A pragma that names a header that is not there was written for some other tree.
    is_stale = bool(analysis.facts[private].iwyu.public_header)
    return is_stale or node.is_header or os.path.dirname(node.path) == os.path.dirname(private.path)


def _is_friend(file: AnalysedFile, private: Node) -> bool:
    """IWYU matches a file's path from a search folder, and any folder above it may be one."""
    parts = file.node.name.split("/")
    names = {"/".join(parts[start:]) for start in range(len(parts))}
    names.update(edge.include.name for edge in file.node.includers)
    friends = _friends(tuple(file.analysis.facts[private].iwyu.friends))
    return friends is None or any(map(friends.matching, names))


@lru_cache(maxsize=16)
def _friends(patterns: tuple[str, ...]) -> Regexes | None:
    """Return None if the patterns cannot be used. Anyone may then be a friend."""
    try:
        return Regexes(patterns, whole=True)
    except RegexError:
        return None
