from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.compiled_sources import compiled_twice


@rule(severity="warning", replaces=["bugprone-suspicious-include", "build/include"])
def source_include(file: FileView) -> Iterator[Finding]:
    """A source file is both included and compiled on its own.

    ## Why
    What it defines then exists twice, and the link fails or keeps one copy at random.

    The compile database says what is compiled. Without one, a source is taken to be if it
    includes its own header and defines something external, unless the build scripts name only its
    includer. Unity builds, and tests that include the file under test, are left alone.

    ## Bad
    ```c
    // tally.h
    #pragma once
    int tally(void);
    ```
    ```c
    // tally.c
    #include "tally.h"
    int tally(void) { return 0; }
    ```
    ```c
    // main.c
    #include "tally.c"
    int main(void) { return tally(); }
    ```

    ## Good
    ```c
    // main.c
    #include "tally.h"
    int main(void) { return tally(); }
    ```
    """
    for edge in file.ask(compiled_twice):
        yield Finding(
            at=edge.include.position,
            message=f"{edge.include.spelling} is included here and also compiled on its own",
            header=edge,
            help="include its header, or take it out of the build",
        )
