"""Headers that work by being included, whether or not anything in them is named."""

import re
from enum import IntEnum

from hdrlint.base.memo import Memo
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.iwyu_pragmas import IwyuPragmas
from hdrlint.preprocessor.records import Macro, Outline
from hdrlint.project.conventions import OPTIONS_HEADER
from hdrlint.scanner.keywords import ISO_CXX
from hdrlint.scanner.records import Declaration, Kind, Symbols, Trait
from hdrlint.sema.linkage import is_external_definition
from hdrlint.sema.project_facts import ProjectFacts, Visits

# Macros that change what system headers declare.
FEATURE_MACRO = re.compile(
    r"_{1,2}\w+_SOURCE\w*|_(?:FILE_OFFSET|TIME)_BITS|__STDC_(?:WANT_\w+|\w+_MACROS)|NDEBUG|_REENTRANT"
    r"|_THREAD_SAFE|_LARGE_FILES|__EXTENSIONS__|_POSIX_PTHREAD_SEMANTICS|_USE_MATH_DEFINES|_?UNICODE"
    r"|_CRT\w+|_SCL_\w+|_WIN32_(?:WINNT|IE)|WINVER|NTDDI_VERSION|WIN32_(?:LEAN_AND_MEAN|NO_STATUS)"
    r"|VC_EXTRALEAN|NO(?:MINMAX|GDI|USER|CRYPT)|STRICT|INITGUID|COBJMACROS|SECURITY_WIN32|FD_SETSIZE"
    r"|_WINSOCK\w+|__USE_\w+|__APPLE_USE_\w+|_DARWIN_\w+|_GLIBCXX_\w+|_LIBCPP_\w+|_HAS_\w+"
    r"|_ITERATOR_DEBUG_LEVEL|_ENABLE_\w+|_SILENCE_\w+|__BSD_VISIBLE|_WANT_\w+|_KERNEL|_KMEMUSER"
)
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


class Effects(Memo[Node, Effect]):
    """The effect of each header. It is small, so it outlasts the facts that it comes from."""

    def __init__(self, facts: ProjectFacts) -> None:
        super().__init__(lambda node: _effect_of(node, facts[node].symbols, facts[node].iwyu))
        self._visits = Visits(facts.graph)
        self._configuring: Mask = 0
        self._switches: Mask = 0

    def settings(self, within: Mask) -> tuple[Mask, Mask]:
        """Return the headers that configure what follows them, and those that only set switches."""
        for node in self._visits.fresh(within):
            self._configuring |= node.bit if self[node] is Effect.CONFIGURES else 0
            self._switches |= node.bit if only_sets_switches(node) else 0
        return self._configuring & within, self._switches & within


def _effect_of(node: Node, symbols: Symbols, iwyu: IwyuPragmas) -> Effect:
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


def only_sets_switches(node: Node) -> bool:
    """Whether a header holds nothing but switches, which the next header may read."""
    outline = node.outline
    return (
        not outline.code_spans
        and len(outline.macros) > bool(outline.guard)
        and all(m.parameters is None and len(m.body or "") < 2 for m in outline.macros)
    )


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
