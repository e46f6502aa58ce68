from collections.abc import Iterator

from hdrlint.api import FileView, Finding, RespellInclude, rule
from hdrlint.checks.portability import deprecated_includes


@rule(
    severity="warning",
    replaces=["modernize-deprecated-headers", "hicpp-deprecated-headers"],
    yields_to=["unused-include", "duplicate-include"],
)
def deprecated_header(file: FileView) -> Iterator[Finding]:
    """A header is pre-standard, deprecated or removed.

    ## Why
    A newer compiler warns about it or no longer has it. `<stdio.h>` in C++ is not reported: C++23
    took back its deprecation, and a header shared with C has no other choice. Nor is an include
    under an `#if`, which is there for an old system.

    ## Bad
    ```cpp
    // show.cpp
    #include <iostream.h>
    void show() { cout << 1; }
    ```

    ## Good
    ```cpp
    // show.cpp
    #include <iostream>
    void show() { std::cout << 1; }
    ```

    ## Options
    With `std` set, a header that only a later standard deprecates is not reported.
    """
    for edge, reason in file.ask(deprecated_includes):
        fix, system = None, edge.target.system
        if system and system.replacement:
            is_same = system.includes == (system.replacement,)
            fix = RespellInclude(edge, f"<{system.replacement}>", is_same)
        yield Finding(
            edge.include.position, f"{edge.include.spelling} {reason}", header=edge, fix=fix
        )
