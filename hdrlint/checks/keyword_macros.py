"""Macros that take the name of a keyword."""

import re
from collections.abc import Iterator

from hdrlint.graph.model import Node
from hdrlint.headers.effects import describes_options
from hdrlint.preprocessor.records import Macro
from hdrlint.scanner.keywords import ISO_C, ISO_CXX

# No compiler has ever needed these, so no condition makes a shim of them.
_BREAKS_ACCESS = {("private", "public"), ("protected", "public"), ("class", "struct")}


def redefined_keywords(node: Node) -> Iterator[Macro]:
    """Yield the definitions of keywords that outlive a header, other than compatibility shims."""
    keywords = ISO_CXX if node.has_cxx_syntax else ISO_C
    last = {macro.name: macro for macro in node.outline.macros if macro.name in keywords}
    for macro in last.values():
        if macro.body is not None and not _is_shim(node, macro) and not _is_popped(node, macro):
            yield macro


def _is_shim(node: Node, macro: Macro) -> bool:
    if (macro.name, macro.body) in _BREAKS_ACCESS:
        return False
    is_respelling = (macro.body or "").strip("_") == macro.name  # `restrict` as `__restrict__`
    is_chosen_by_build = bool(node.platform) or describes_options(node)
    is_included_conditionally = bool(node.includers) and all(e.condition for e in node.includers)
    return bool(macro.condition) or is_respelling or is_chosen_by_build or is_included_conditionally


def _is_popped(node: Node, macro: Macro) -> bool:
    later = (pragma.text for pragma in node.outline.pragmas if pragma.position > macro.position)
    return any(re.match(rf'pop_macro\W+"{macro.name}"', text) for text in later)
