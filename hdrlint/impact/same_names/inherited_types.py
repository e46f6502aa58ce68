"""The classes that a header works with, by way of functions that only its includers declare.

    static inline int weight(void) { return store_first()->weight; }  // and it includes nothing

`sema.implicit_uses` follows the types of what a file reaches. Here the same is done, more roughly,
for what it does not reach and its first includer does.
"""

from hdrlint.graph.model import Node
from hdrlint.scanner.records import Kind
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.project_facts import ProjectFacts

_LEADS_TO_TYPES = (Kind.FUNCTION, Kind.VARIABLE, Kind.ALIAS)


def inherited_types(facts: ProjectFacts, header: Node) -> set[str]:
    context, file = facts.graph.context(header), facts[header]
    types: set[str] = set()
    names = file.unmet if context and header.outline.code_spans else set()
    while names:
        declarers = facts.graph.nodes(facts.words.load_declaring(names, context))
        words = {
            word.removeprefix("struct ")
            for node in declarers
            for name in facts[node].declarations_of.keys() & names
            for each in facts[node].declarations_of[name]
            if each.kind in _LEADS_TO_TYPES
            for word in type_words(each.signature)
        }
        names = words - types
        types |= words
    return types
