from collections.abc import Iterator

from hdrlint.api.rule import Finding, rule
from hdrlint.checks.misspelling import is_lone, is_lost
from hdrlint.usage.analysis import AnalysedFile


@rule(severity="error", replaces=["clang-diagnostic-error"])
def unresolved_include(file: AnalysedFile) -> Iterator[Finding]:
    """A quoted include names no file, and looks like a mistake.

    ## Why
    The file does not compile, which goes unnoticed in code that your own build leaves out.

    It is reported if it nearly matches a project file, or if it has no folder and no other file
    names it. Headers that a build writes (`config.h`, `*.pb.h`, one with a template in the tree
    or named in a build script) and libraries that are not installed (`"gtest/gtest.h"`) are not.

    ## Bad
    ```c
    // ledger.h
    #pragma once
    int ledger_total(void);
    ```
    ```c
    // main.c
    #include "ledgr.h"
    int main(void) { return ledger_total(); }
    ```

    ## Good
    ```c
    // main.c
    #include "ledger.h"
    int main(void) { return ledger_total(); }
    ```

    ## Options
    `include-dirs` names more folders to search.
    """
    graph, matches = file.analysis.graph, file.analysis.near_matches
    for edge in file.includes:
        if is_lost(graph, edge) and ((near := matches.find(edge)) or is_lone(edge)):
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is not found",
                header=edge,
                help=f"did you mean {file.spelling(near)}?" if near else "",
            )
