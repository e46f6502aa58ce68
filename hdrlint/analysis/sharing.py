"""What a header shares with every source file that includes it, and what it keeps for one."""

import re

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.effects import Effect, sets_feature_macro
from hdrlint.analysis.idle import is_precompiled
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import NAME
from hdrlint.preprocessor.nodes import Node
from hdrlint.preprocessor.reach import includers_of
from hdrlint.project.languages import Language
from hdrlint.symbols.records import Declaration

_IMPLEMENTATION = re.compile(r"(?i)(?:^|[_-])(?:impl|implement|implementation|main|define)(?:_|$)")


def may_be_reincluded(file: AnalysedFile) -> bool:
    """Whether a header has no need of a guard, or would stop working with one."""
    outline = file.outline
    if not outline.stretches and all(m.condition for m in outline.macros):
        return True
    if not outline.stretches and any(macro.body is None for macro in outline.macros):
        return True
    if is_precompiled(file.node) or outline.switched_off:
        return True
    return file.facts.effect is Effect.CONFIGURES and not sets_feature_macro(outline)


def is_optional(node: Node) -> bool:
    """Whether a header is compiled only under conditions, or not by this project at all."""
    return node.is_header and all(edge.condition for edge in node.includers)


def shared_declarations(file: AnalysedFile) -> list[Declaration]:
    """Return what a header puts into every source file that includes it."""
    node, symbols = file.node, file.symbols
    if not file.is_header or symbols.is_malformed or symbols.is_foreign:
        return []
    stem = node.name.rpartition("/")[2].rpartition(".")[0]
    if node.language is Language.OBJC or (_IMPLEMENTATION.search(stem) and _has_one_user(node)):
        return []
    return [d for d in symbols.declarations if not is_opt_in(node, d.condition)]


def is_opt_in(node: Node, condition: Condition) -> bool:
    """Whether code is for the one source file that asks: `#ifdef LIB_IMPLEMENTATION`."""
    return any(
        _IMPLEMENTATION.search(name) or name in _set_by_sources(node)
        for test in condition
        for name in re.findall(NAME, test)
    )


def _has_one_user(node: Node) -> bool:
    return sum(not user.is_header for user in includers_of([node])) == 1


def _set_by_sources(node: Node) -> set[str]:
    """Return the macros that some source files define before they include a header."""
    return {
        macro.name
        for edge in node.includers
        for macro in edge.source.outline.macros
        if not edge.source.is_header and macro.position < edge.include.position
    }
