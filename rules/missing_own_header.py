from collections.abc import Iterator

from hdrlint.api import AddInclude, FileView, Finding, rule
from hdrlint.checks.own_headers import unreached_own_headers


@rule(severity="warning", replaces=["clang-diagnostic-missing-prototypes"])
def missing_own_header(file: FileView) -> Iterator[Finding]:
    """A source defines what a header declares, and does not reach that header.

    ## Why
    No compiler sees the two together, so a change to one of them breaks callers only at run time.

    The header is the source's namesake, or else lies beside it or under `include/` while no other
    source defines the name. There is a fix only if the header compiles alone and agrees with the
    source.

    ## Bad
    ```c
    // fold.h
    #pragma once
    int fold(int value);
    ```
    ```c
    // fold.c
    int fold(int value) { return value % 7; }
    ```

    ## Good
    ```c
    // fold.c
    #include "fold.h"
    int fold(int value) { return value % 7; }
    ```
    """
    for found in file.ask(unreached_own_headers):
        name, position = found.definition.name, found.definition.position
        spelling = file.spelling(found.header)
        yield Finding(
            at=position,
            message=f"`{name}` is declared in {spelling}, which this file does not reach",
            symbol=name,
            header=found.header,
            help="" if found.fits else f"include {spelling}",
            fix=AddInclude(file.node, found.header, position, ((),)) if found.fits else None,
        )
