"""The functions that a file may call, though no lookup of a name leads to them.

    // point.h                            // norm.h
    namespace geo { struct Point {}; }    namespace geo { int norm(Point); }

Whoever deals with a `Point` may be applying any operator that takes one, and a call of `norm` finds
this one from any namespace. What stands in the class's own header comes with it, and is left out.
"""

from collections.abc import Iterator

from hdrlint.base.memo import Memo
from hdrlint.graph.model import Node
from hdrlint.scanner.records import Form, Kind
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.index import Entry


def unnamed_overloads(file: FileFacts) -> Iterator[Entry]:
    types, is_blind = file.implicit_uses.types, bool(file.symbols.imports)
    if not (types or is_blind):
        return
    calls = {use.name for use in file.symbols.uses if use.form is Form.CALL}
    owners = Memo[str, set[Node]](lambda word: _owners(file, word))
    for name in sorted(file.index.operators | (calls - file.resolution.members)):
        for node, function in file.lookup.visible(name):
            if function.kind is not Kind.FUNCTION or node is file.node:
                continue
            if is_blind:  # its operands may come from a module
                yield node, function
                continue
            words = type_words(function.signature.partition("@")[2])
            if any(node in owners[word] for word in words & types):
                continue
            helpers = [word for word in words if node in owners[word]]
            operands = words.union(*(_converting_to(file, word) for word in helpers))
            if any(owners[word] - {node} for word in operands & types):
                yield node, function


def _owners(file: FileFacts, word: str) -> set[Node]:
    return {node for node, each in file.lookup.visible(word) if each.kind is Kind.CLASS}


def _converting_to(file: FileFacts, word: str) -> Iterator[str]:
    """Yield the types that the constructors of a class take."""
    for _, declaration in file.lookup.visible(word):
        yield from type_words((declaration.members or {}).get("()", ""))
