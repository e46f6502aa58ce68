from collections.abc import Iterator

from hdrlint.api.intents import SetGuard
from hdrlint.api.rule import Finding, rule
from hdrlint.checks.sharing import may_be_reincluded
from hdrlint.headers.guards import guards_itself
from hdrlint.usage.analysis import AnalysedFile


@rule(severity="warning", replaces=["build/header_guard", "llvm-header-guard"])
def missing_guard(file: AnalysedFile) -> Iterator[Finding]:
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
    is_guarded = file.outline.is_guarded or guards_itself(file.outline)
    if file.is_header and not is_guarded and not may_be_reincluded(file):
        yield Finding(at=0, message="this header has no include guard", fix=SetGuard(file.node))
