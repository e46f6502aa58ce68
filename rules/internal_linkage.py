from collections.abc import Iterator

from hdrlint.api import FileView, Finding, Kind, rule
from hdrlint.checks.definitions import copied_definitions

_ADVICE = {
    Kind.NAMESPACE: (
        "an unnamed namespace gives each source file its own copy of what it holds",
        "name it `detail`, and use `inline`",
    ),
    Kind.VARIABLE: (
        "`{}` is a mutable `static`: each source file gets its own copy",
        "declare it `extern` and define it in one source file, or make it `const`",
    ),
    Kind.FUNCTION: (
        "`{}` is a `static` function: each source file gets its own copy",
        "make it `inline`, or move it to a source file",
    ),
}


@rule(
    severity="warning",
    replaces=[
        "google-build-namespaces",
        "cert-dcl59-cpp",
        "fuchsia-header-anon-namespaces",
        "misc-anonymous-namespace-in-header",
        "build/namespaces",
        "build/namespaces_headers",
    ],
)
def internal_linkage(file: FileView) -> Iterator[Finding]:
    """A header has a mutable `static`, a non-inline `static` function or an unnamed namespace.

    ## Why
    Each source file that includes the header gets a copy of its own. Copies of a variable drift
    apart; copies of a function add code and warnings. Constants are fine, and functions that are
    `inline`, marked as unused, or for tests. So is the implementation block of a single-header
    library, and an unnamed namespace that holds only references.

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
    for declaration in file.ask(copied_definitions):
        message, remedy = _ADVICE[declaration.kind]
        name = declaration.name
        yield Finding(declaration.position, message.format(name), symbol=name, help=remedy)
