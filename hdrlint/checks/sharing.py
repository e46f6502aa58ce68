"""What a header shares with every source file that includes it, and what it keeps for one."""

import re
from collections.abc import Iterator

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.effects import Effect, sets_feature_macro
from hdrlint.preprocessor.conditions import Condition, implies
from hdrlint.preprocessor.lexer import NAME
from hdrlint.project import conventions
from hdrlint.project.conventions import BUILD_WIDE, IMPLEMENTATION
from hdrlint.project.languages import Language
from hdrlint.scanner.records import Declaration, Kind

_USING_SWITCH = re.compile(r"(?i)using|namespace")


def may_be_reincluded(file: AnalysedFile) -> bool:
    """Whether a header has no need of a guard, or would stop working with one."""
    outline, symbols = file.outline, file.symbols
    if (
        conventions.is_precompiled(file.node.basename)
        or outline.switched_off
        or symbols.is_objective_c
    ):
        return True
    if symbols.is_malformed:  # it opens a namespace or a block that another header closes
        return True
    is_stamp = not (outline.code_spans or outline.includes or file.node.includers)
    if is_stamp and conventions.OPTIONS_FOLDER.search(file.node.local_name):
        return True
    defined = {macro.name for macro in outline.macros if macro.body is not None}
    undefined = {macro.name for macro in outline.macros if macro.body is None}
    if symbols.declarations:
        return bool(undefined - defined)  # it consumes its includer's parameters
    is_wrapper = file.analysis.effects[file.node] is Effect.CONFIGURES and not sets_feature_macro(
        outline
    )
    return is_wrapper or bool(undefined) or all(macro.condition for macro in outline.macros)


def is_shared(file: AnalysedFile) -> bool:
    """Whether a file is a header for any number of source files, and was understood."""
    node, symbols = file.node, file.symbols
    if not file.is_whole_header or symbols.is_malformed or symbols.is_objective_c:
        return False
    is_implementation = IMPLEMENTATION.search(node.stem) and _has_one_user(node)
    return node.language is not Language.OBJC and not is_implementation


def shared_declarations(file: AnalysedFile) -> list[Declaration]:
    """Return what a header puts into every source file that includes it."""
    declarations = file.symbols.declarations if is_shared(file) else ()
    conditions = {declaration.condition for declaration in declarations}
    opt_in = {condition for condition in conditions if is_opt_in(file.node, condition)}
    return [declaration for declaration in declarations if declaration.condition not in opt_in]


def leaking_directives(file: AnalysedFile) -> Iterator[Declaration]:
    """Yield the using-directives that a header forces on its includers."""
    for directive in shared_declarations(file):
        if directive.kind is Kind.DIRECTIVE and directive.name == "namespace":
            is_switched = any(map(_USING_SWITCH.search, directive.condition))
            if not is_switched and not _composes_namespace(file, directive):
                yield directive


def _composes_namespace(file: AnalysedFile, directive: Declaration) -> bool:
    """Whether a namespace takes in its own child, or literals, which cannot be qualified."""
    scope, target, lookup = directive.scope, directive.signature, file.facts.lookup
    entries = lookup.find(target, lookup.view(scope)).entries
    is_child = any(f"{found.scope}::".startswith(f"{scope}::") for _, found in entries)
    return bool(scope) and (is_child or target.endswith("literals"))


def is_opt_in(node: Node, condition: Condition) -> bool:
    """Whether code is for the one source file that asks: `#ifdef LIB_IMPLEMENTATION`."""
    names = _tested_names(condition)
    return bool(names) and (
        any(map(IMPLEMENTATION.search, names)) or not names.isdisjoint(_set_by_sources(node))
    )


def awaits_users_switch(file: AnalysedFile, condition: Condition) -> bool:
    """Whether code needs a macro that nothing in the project sets: `#ifdef SIGNAL_NAMES`."""
    analysis = file.analysis
    return any(
        implies(condition, (f"defined({name})",))
        and not BUILD_WIDE.fullmatch(name)
        and not any(
            node is not file.node or not implies(macro.condition, (f"!defined({name})",))
            for node, macro in file.facts.macros[name]
        )
        and not analysis.project.builds(name)
        for name in _tested_names(condition)
    )


def _tested_names(condition: Condition) -> set[str]:
    return {name for test in condition for name in re.findall(NAME, test)} - {"defined"}


def _has_one_user(node: Node) -> bool:
    return sum(not user.is_header for user in includers_of([node])) == 1


def _set_by_sources(node: Node) -> set[str]:
    """Return the macros that some source files define before they include a header."""
    return {
        macro.name
        for edge in node.includers
        if not edge.source.is_header
        for macro in edge.source.outline.macros
        if macro.position < edge.include.position
    }
