from collections.abc import Iterator

from hdrlint import stdlib
from hdrlint.api.rule import Finding, rule
from hdrlint.graph.model import Edge
from hdrlint.headers.portability import is_shielded, lacking, newer_standard
from hdrlint.usage.analysis import AnalysedFile

_MOST_REPLACEMENTS = 3


@rule(
    severity="warning",
    replaces=["portability-restrict-system-includes"],
    yields_to=["unused-include", "private-include", "deprecated-header", "duplicate-include"],
)
def nonportable_include(file: AnalysedFile) -> Iterator[Finding]:
    """A header does not exist on one of the targets, or is newer than the language standard.

    ## Why
    The file does not compile there. An include under an `#if` is fine, and so is one in a
    platform-specific file: one with a word such as `win` or `posix` in its path, or one that only
    such code includes.

    ## Bad
    ```c
    // nap.c
    #include <unistd.h>
    void nap(void) { sleep(1); }
    ```

    ## Good
    ```c
    // nap.c
    #ifdef _WIN32
    #include <windows.h>
    void nap(void) { Sleep(1000); }
    #else
    #include <unistd.h>
    void nap(void) { sleep(1); }
    #endif
    ```

    ## Options
    `targets` lists the platforms (by default linux, macos, and windows with MSVC). `std` gives the
    oldest standard. `platform-words` adds words that mark a path as one platform's.
    """
    for edge in file.includes:
        fault = newer_standard(edge)
        absent = lacking(edge.target, file.analysis.project.targets)
        if not fault and absent and not is_shielded(edge):
            fault = f"does not exist on {', '.join(absent)}"
        if fault:
            message = f"{edge.include.spelling} {fault}"
            advice = _replacements(file, edge) if absent else "raise `std`, or test for the header"
            yield Finding(edge.include.position, message, header=edge, help=advice)


def _replacements(file: AnalysedFile, edge: Edge) -> str:
    used = (
        reference.symbol
        for reference in file.facts.resolution.references
        if reference.providers & edge.target.bit
    )
    portable = {name: stdlib.portable_replacement(name, file.node.has_cxx_syntax) for name in used}
    advice = [f"`{other}` for `{name}`" for name, other in portable.items() if other]
    if advice:
        return f"use {', '.join(advice[:_MOST_REPLACEMENTS])}"
    return "put it under a platform test, or set `targets`"
