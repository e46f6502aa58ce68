from collections.abc import Iterator

from hdrlint.api.intents import RespellInclude
from hdrlint.api.rule import Finding, rule
from hdrlint.headers.portability import deprecation
from hdrlint.usage.analysis import AnalysedFile


@rule(
    severity="warning",
    replaces=["modernize-deprecated-headers", "hicpp-deprecated-headers"],
    yields_to=["unused-include", "duplicate-include"],
)
def deprecated_header(file: AnalysedFile) -> Iterator[Finding]:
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
    for edge in file.includes:
        system = edge.target.system
        if system and not edge.condition and (reason := deprecation(edge.target, file.node)):
            is_same = system.replacement in system.includes
            unsafe = "" if is_same else "the code may have to change with it"
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} {reason}",
                header=edge,
                fix=RespellInclude(edge, f"<{system.replacement}>", unsafe)
                if system.replacement
                else None,
            )
