"""The names that the commit in the making takes from files that it does not touch.

    -int util(void);   // util.h; main.c still calls it

The tree alone cannot tell a name that has gone from one that a library supplies. The
last commit can. It is asked only in a run on named files, which is how a hook runs.
"""

from hdrlint.analysis import AnalysedFile, Analysis, per_file, per_project
from hdrlint.graph.model import Node
from hdrlint.scanner.records import Form, Kind, Trait, Use
from hdrlint.sema.index import declared_names, provides
from hdrlint.usage.missing import missing_includes


@per_file
def withdrawn_names(file: AnalysedFile) -> list[tuple[Use, Node]]:
    """Return the first use of each name that a header has stopped declaring, with the header."""
    withdrawn = _withdrawn(file.analysis)
    if not (withdrawn and file.has_reliable_uses):
        return []
    in_sight = file.facts.reach | file.analysis.graph.context(file.node)
    moved = {each.use.name for missing in missing_includes(file) for each in missing.references}
    found: dict[str, tuple[Use, Node]] = {}
    for use in file.facts.unknown_uses:
        header = withdrawn.get(use.name.rpartition("::")[2])
        if header and header.bit & in_sight and use.form is not Form.TEST and use.name not in moved:
            found.setdefault(use.name, (use, header))
    return list(found.values())


@per_project
def _withdrawn(analysis: Analysis) -> dict[str, Node]:
    named = filter(None, map(analysis.graph.files.get, analysis.project.named))
    headers = [node for node in named if node.is_header and not node.is_opaque]
    return {name: node for node in headers for name in _withdrawn_from(analysis.file(node))}


def _withdrawn_from(header: AnalysedFile) -> set[str]:
    """A name under a condition may have stood in for a library's, and so does not count."""
    from hdrlint.project.git import committed_content

    analysis, node = header.analysis, header.node
    content = committed_content(node.path) if header.has_reliable_uses else b""
    if not content or content == analysis.project.sources.bytes(node.path):
        return set()
    outline, symbols = analysis.index.scanner.read_as(node, content)
    had = {include.name for include in outline.includes}
    added = analysis.graph.reach.maybe_through(e for e in node.edges if e.include.name not in had)
    if added & analysis.facts.opaque or header.symbols.has_unknown_macro_call:
        return set()  # they may come from there now
    names = {macro.name for macro in outline.macros if macro.body and not macro.condition}
    names.update(
        each.name
        for each in symbols.declarations
        if provides(each) and each.kind not in (Kind.NAMESPACE, Kind.FORWARD, Kind.USING)
        if not (each.condition or each.traits & Trait.NESTED)
    )
    return names - declared_names(node.outline, header.symbols)
