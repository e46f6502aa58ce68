from collections.abc import Iterator

from hdrlint.api import Edge, FileView, Finding, rule
from hdrlint.checks.portability import absent_targets, newer_standard, portable_replacements

_MOST_REPLACEMENTS = 3


@rule(
    severity="warning",
    replaces=["portability-restrict-system-includes"],
    yields_to=["unused-include", "private-include", "deprecated-header", "duplicate-include"],
    enforces_targets=True,
)
def nonportable_include(file: FileView) -> Iterator[Finding]:
    """A header does not exist on one of the targets, or is newer than the language standard.

    ## Why
    The file does not compile there. An include under an `#if` is fine, and so is one in a
    platform-specific file: one with a word such as `win` or `posix` in its path, or one that only
    such code includes. Examples need not build on every target.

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
    `targets` lists the platforms (by default linux, macos, and windows with MSVC, less any that
    the code plainly leaves out). `std` gives the oldest standard. `platform-words` adds words that
    mark a path as one platform's.
    """
    for edge in file.includes:
        if fault := newer_standard(edge):
            advice = "raise `std`, or test for the header"
        elif absent := file.ask(absent_targets, edge):
            fault, advice = f"does not exist on {', '.join(absent)}", _advice(file, edge)
        else:
            continue
        yield Finding(
            edge.include.position, f"{edge.include.spelling} {fault}", header=edge, help=advice
        )


def _advice(file: FileView, edge: Edge) -> str:
    portable = file.ask(portable_replacements, edge)
    if advice := [f"`{other}` for `{name}`" for name, other in portable.items()]:
        return f"use {', '.join(advice[:_MOST_REPLACEMENTS])}"
    return "put it under a platform test, or set `targets`"
