from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.linkage import is_constant, is_entity
from hdrlint.analysis.sharing import shared_declarations
from hdrlint.engine.rule import Finding, rule
from hdrlint.symbols.records import Kind, Trait

_FINE = Trait.UNSURE | Trait.UNNAMED_NAMESPACE | Trait.TEMPLATE | Trait.CONSTEXPR


@rule(
    severity="warning",
    replaces=[
        "google-build-namespaces",
        "cert-dcl59-cpp",
        "misc-anonymous-namespace-in-header",
        "build/namespaces",
        "build/namespaces_headers",
    ],
)
def internal_linkage(file: AnalysedFile) -> Iterator[Finding]:
    """A header has a mutable `static`, a non-inline `static` function or an unnamed namespace.

    ## Why
    Each source file that includes the header gets a copy of its own. Copies of a variable drift
    apart; copies of a function add code and warnings. Constants and `static inline` functions are
    fine, and so is the implementation block of a single-header library.

    ## Bad
    ```c
    // hits.h
    #pragma once
    static int hits;
    ```

    ## Good
    ```c
    // hits.h
    #pragma once
    extern int hits;
    ```
    """
    for declaration in shared_declarations(file):
        name, traits = declaration.name, declaration.traits
        if declaration.kind is Kind.NAMESPACE and not name:
            message = "an unnamed namespace gives each source file its own copy of what it holds"
            yield Finding(declaration.position, message, help="name it `detail`, and use `inline`")
        elif not is_entity(declaration) or not traits & Trait.STATIC or traits & _FINE:
            continue
        elif declaration.kind is Kind.VARIABLE and not is_constant(declaration):
            yield Finding(
                at=declaration.position,
                message=f"`{name}` is a mutable `static`: each source file gets its own copy",
                symbol=name,
                help="declare it `extern` and define it in one source file, or make it `const`",
            )
        elif (
            declaration.kind is Kind.FUNCTION
            and traits & Trait.DEFINITION
            and not traits & Trait.INLINE
        ):
            yield Finding(
                at=declaration.position,
                message=f"`{name}` is a `static` function: each source file gets its own copy",
                symbol=name,
                help="make it `inline`, or move it to a source file",
            )
