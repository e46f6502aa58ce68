"""Headers that work by being included, whether or not anything in them is named."""

import re
from enum import IntEnum

from hdrlint import stdlib
from hdrlint.graph.model import Node
from hdrlint.preprocessor.records import Macro, Outline
from hdrlint.project.conventions import OPTIONS_HEADER
from hdrlint.scanner.keywords import ASSERTIONS, ISO_CXX
from hdrlint.scanner.records import Declaration, Form, Kind, Symbols, Trait
from hdrlint.sema.derived import FileMemo
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.linkage import is_entity, is_external_definition
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import FEATURE_MACRO

_LOCAL_PRAGMA = re.compile(
    r"(?:GCC |clang )?system_header|mark\b|(?:end)?region|message|omp\b|acc\b|(?:no)?unroll|ivdep"
    r"|GCC (?:unroll|ivdep|warning)|clang (?:loop|assume_nonnull)|loop\b|intrinsic|hdrstop|once"
    r"|warning ?\( ?suppress"
)
_STACKED_PRAGMA = re.compile(
    r"warning|pack|(?:GCC|clang) (?:diagnostic|visibility|attribute|target|optimize|\w+_options)"
    r"|(?:push|pop)_macro|(?:nv_)?diag"
)


class Effect(IntEnum):
    NONE = 0
    ACTS = 1  # it must be there
    CONFIGURES = 2  # it must be there before what follows


class Effects(FileMemo[Effect]):
    """The effect of each header. It is small, so it outlasts the facts that it comes from."""

    def __init__(self, facts: ProjectFacts) -> None:
        super().__init__(facts.derived, lambda node: _effect_of(facts[node]), is_bulky=False)


def _effect_of(file: FileFacts) -> Effect:
    node, symbols, iwyu = file.node, file.symbols, file.iwyu
    outline = node.outline
    if (
        sets_feature_macro(outline)
        or _leaves_pragma(outline, symbols)
        or _changes_others_macros(outline)
        or any(d.kind is Kind.DIRECTIVE and not d.scope for d in symbols.declarations)
    ):
        return Effect.CONFIGURES
    is_empty = not symbols.declarations and len(outline.macros) <= bool(outline.guard)
    only_checks = is_empty and bool(outline.code_spans or outline.pragmas)
    if (
        iwyu.always_keep
        or symbols.runs_code
        or symbols.has_unknown_macro_call
        or symbols.is_objective_c
        or symbols.problem
        or only_checks
        or _checks_the_build(file)
        or is_template(file)
        or _bans_functions(outline)
        or _may_emit_definitions(file)
        or any(_acts(declaration, node) for declaration in symbols.declarations)
    ):
        return Effect.ACTS
    return Effect.NONE


def sets_feature_macro(outline: Outline) -> bool:
    guard = outline.guard.defined if outline.guard else ""
    names = {macro.name for macro in outline.macros}.union(outline.switched_off)
    return any(map(FEATURE_MACRO.fullmatch, names - {guard}))


def describes_options(node: Node) -> bool:
    """Whether a header describes one build, so that another build's may define other macros."""
    outline = node.outline
    return not outline.code_spans and bool(outline.switched_off or OPTIONS_HEADER.search(node.name))


def _checks_the_build(file: FileFacts) -> bool:
    """Match `static_assert(SIZE % 4 == 0)`, where only a flag can give `SIZE`."""
    if ASSERTIONS.isdisjoint(file.symbols.called.split()):
        return False
    return any(use.name.isupper() and use.form is Form.PLAIN for use in file.unknown_uses)


def is_template(file: FileFacts) -> bool:
    """Match a header whose names come from its includer's macros: the scan saw just one set."""
    renamed = (name for names in file.renamed_by_includer.values() for name in names)
    if any(map(file.declarations_of.__contains__, renamed)):
        return True
    declarations = () if file.node.outline.is_guarded else file.symbols.declarations
    return any(each.traits & Trait.GENERATED for each in declarations)


def _bans_functions(outline: Outline) -> bool:
    """Match `#define strcpy DO_NOT_USE`, which is there for the files that do not call it."""
    return any(
        (known := stdlib.lookup(macro.name)) and known.kind == "function"
        for macro in outline.macros
        if macro.body and not (macro.condition or macro.is_temporary)
    )


def _may_emit_definitions(file: FileFacts) -> bool:
    """Match `INLINE int f() {}` and `EXTERN int x;`, where some build makes the macro empty."""
    entities = (each for each in file.symbols.declarations if is_entity(each))
    if not any(
        (each.kind is Kind.VARIABLE or each.traits & Trait.DEFINITION)
        and each.traits & Trait.UNSURE
        and not each.traits & (Trait.TEMPLATE | Trait.STATIC)
        for each in entities
    ):
        return False
    for name in file.uses_of:
        bodies = {macro.body for _, macro in file.macros[name] if macro.parameters is None}
        if "" in bodies and not bodies.isdisjoint(("inline", "extern")) and name.isupper():
            return True
    return False


def _acts(declaration: Declaration, node: Node) -> bool:
    if declaration.kind is Kind.DIRECTIVE:
        return True
    if declaration.kind > Kind.VARIABLE:
        return False
    return bool(declaration.traits & Trait.RUNS_CODE) or is_external_definition(declaration, node)


def _leaves_pragma(outline: Outline, symbols: Symbols) -> bool:
    pragmas = [pragma.text for pragma in outline.pragmas if pragma.keyword == "pragma"]
    depth = 0
    for text in (*pragmas, *symbols.pragmas):
        if not _STACKED_PRAGMA.match(text):
            if not _LOCAL_PRAGMA.match(text):
                return True
        elif "push" in text:
            depth += 1
        elif "pop" in text:
            depth -= 1
        elif depth == 0 and not _LOCAL_PRAGMA.match(text):
            return True
    return depth != 0


def _changes_others_macros(outline: Outline) -> bool:
    """Whether a header takes away a macro that is not its own, or redefines a keyword."""
    defined = {macro.name for macro in outline.macros if macro.body is not None}
    taken = (macro for macro in outline.undefs if macro.name not in defined)
    return not defined.isdisjoint(ISO_CXX) or not all(_is_clean_up(m, outline) for m in taken)


def _is_clean_up(undef: Macro, outline: Outline) -> bool:
    """Match `#undef LIB_HELPER` below all the code of the header guarded by `LIB_VECTOR_H`."""
    if not (outline.guard and outline.code_spans):
        return False
    prefix = outline.guard.tested.lstrip("_").partition("_")[0]
    return undef.last_line > outline.code_spans[-1].line and undef.name.startswith(f"{prefix}_")
