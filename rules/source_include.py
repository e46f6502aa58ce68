from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.linkage import is_external_definition
from hdrlint.engine.rule import Finding, rule
from hdrlint.project.project import TEST_PATH


@rule(severity="warning", replaces=["bugprone-suspicious-include", "build/include"])
def source_include(file: AnalysedFile) -> Iterator[Finding]:
    """A source file is both included and compiled on its own.

    ## Why
    What it defines then exists twice, and the link fails or keeps one copy at random.

    The compile database says what is compiled. Without one, a source is taken to be if it
    includes its own header and defines something external. Unity builds, and tests that include
    the file under test, are left alone.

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
    analysis, commands = file.analysis, file.analysis.project.build.commands
    sources = [edge for edge in file.includes if edge.target.path and not edge.target.is_header]
    is_unity = not file.symbols.declarations or len(sources) > 2
    if is_unity or TEST_PATH.search(file.node.name):
        return
    for edge in sources:
        source = analysis.file(edge.target)
        if commands:
            is_compiled = edge.target.path in commands
        else:
            is_compiled = bool(source.own_headers) and any(
                is_external_definition(d, source.node) for d in source.symbols.declarations
            )
        if is_compiled and not edge.condition and edge.target is not file.node:
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is included here and also compiled on its own",
                header=edge,
                help="include its header, or take it out of the build",
            )
