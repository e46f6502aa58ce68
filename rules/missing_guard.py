from collections.abc import Iterator

from hdrlint.api import FileView, Finding, SetGuard, rule
from hdrlint.checks.guards import lacks_guard


@rule(severity="warning", replaces=["build/header_guard", "llvm-header-guard"])
def missing_guard(file: FileView) -> Iterator[Finding]:
    """A header has no include guard and no `#pragma once`.

    ## Why
    The second include of it redefines what it declares. Headers that are meant to be included
    again (X-macro lists, `#pragma push` wrappers) and fragments of other files are left alone.

    ## Bad
    ```c
    // board.h
    struct board { int cells; };
    ```

    ## Good
    ```c
    // board.h
    #pragma once
    struct board { int cells; };
    ```

    ## Options
    The fix follows the project's habit, or `[guard-style]` if that is set.
    """
    if file.ask(lacks_guard):
        yield Finding(at=0, message="this header has no include guard", fix=SetGuard(file.node))
