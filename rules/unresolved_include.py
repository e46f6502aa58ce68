from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.misspelling import unresolved_includes


@rule(severity="error", replaces=["clang-diagnostic-error"], follows_headers=True)
def unresolved_include(file: FileView) -> Iterator[Finding]:
    """A quoted include names no file, and looks like a mistake.

    ## Why
    The file does not compile, which goes unnoticed in code that your own build leaves out.

    It is reported if it nearly matches a project file, if it has no folder and no other file names
    it, or if the commit that a hook checks takes the file away. Headers that a build writes
    (`config.h`, `*.pb.h`, one with a template in the tree or named in a build script) and libraries
    that are not installed (`"gtest/gtest.h"`) are not.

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
    for edge, near in file.ask(unresolved_includes):
        yield Finding(
            at=edge.include.position,
            message=f"{edge.include.spelling} is not found",
            header=edge,
            help=f"did you mean {file.spelling(near)}?" if near else "",
        )
