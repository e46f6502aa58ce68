"""Includes that are read in special surroundings, and would mean something else anywhere else."""

from hdrlint.graph.model import Edge, Node
from hdrlint.project.languages import Language
from hdrlint.scanner.records import Kind, Trait
from hdrlint.sema.project_facts import ProjectFacts


def surroundings_of(facts: ProjectFacts, edge: Edge, header: Node) -> str:
    """Return what stands around an include and changes a project header behind it, or ""."""
    if not header.kind.has_text or header.is_opaque:
        return ""
    node, position = edge.source, edge.include.position
    if (
        position in facts[node].symbols.wrapped_includes
        and _is_read_by_cxx(node)
        and takes_linkage(facts, header)
    ):
        return 'extern "C"'
    opened = sum(
        ("push" in pragma.text) - ("pop" in pragma.text)
        for pragma in node.outline.pragmas
        if pragma.position < position
        and not ("warning" in pragma.text or "diagnostic" in pragma.text)
    )
    if opened > 0:
        return "a #pragma"
    undefined = {m.name for m in node.outline.undefs if m.position > position}
    for macro in node.outline.macros if undefined else ():
        if macro.name in undefined and macro.position < position and macro.body is not None:
            theirs = facts[header]
            if macro.name in theirs.declared or any(
                u.name == macro.name for u in theirs.symbols.uses
            ):
                return f"a definition of `{macro.name}`"
    return ""


def _is_read_by_cxx(node: Node) -> bool:
    readers = [node, *(edge.source for edge in node.includers)]
    return any(reader.language is not Language.C for reader in readers)


def takes_linkage(facts: ProjectFacts, header: Node) -> bool:
    """Whether a header states no linkage for some of its functions."""
    return any(
        declaration.kind is Kind.FUNCTION
        and not declaration.traits & (Trait.C_LINKAGE | Trait.STATIC)
        for declaration in facts[header].symbols.declarations
    )
