from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.cycles import loops_to_cut_in, uses_through


@rule(severity="warning", replaces=["misc-header-include-cycle"])
def include_cycle(file: FileView) -> Iterator[Finding]:
    """Headers include each other.

    ## Why
    The guards end the loop, but one header then meets the other half read, so whether the code
    compiles depends on which is included first. The finding shows the shortest loop, and stands
    at the include that supplies the fewest names. A file of template bodies (`.tpp`, `.inl`) may
    include its header back.

    ## Bad
    ```c
    // leaf.h
    #pragma once
    #include "branch.h"
    struct leaf { struct branch *parent; };
    ```
    ```c
    // branch.h
    #pragma once
    #include "leaf.h"
    struct branch { struct leaf tip; };
    ```

    ## Good
    ```c
    // leaf.h
    #pragma once
    struct branch;
    struct leaf { struct branch *parent; };
    ```
    """
    for loop in file.ask(loops_to_cut_in):
        edge = loop[0]
        names = file.ask(uses_through, edge)
        yield Finding(
            at=edge.include.position,
            message="this header includes itself"
            if len(loop) == 1
            else f"{edge.include.spelling} includes this header again, in a loop of {len(loop)}",
            header=edge,
            route=loop,
            help=f"this is the cheapest include to cut: it supplies {names} of the names used here",
        )
