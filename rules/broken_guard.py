from collections.abc import Iterator

from hdrlint.api import FileView, Finding, GuardFault, SetGuard, rule
from hdrlint.checks.guards import faulty_guard

_MESSAGES = {
    GuardFault.NAMES_DIFFER: "the guard tests `{tested}` but defines `{defined}`",
    GuardFault.INVALID_NAME: "the guard's name `{tested}` is not an identifier",
    GuardFault.CODE_OUTSIDE: "the guard `{tested}` does not cover all of the header's code",
}


@rule(
    severity="error",
    replaces=["build/header_guard", "llvm-header-guard", "clang-diagnostic-header-guard"],
)
def broken_guard(file: FileView) -> Iterator[Finding]:
    """An include guard does not do its job.

    ## Why
    A guard that defines another name than it tests guards nothing. One called `SOLVE.H` really
    tests `SOLVE`. Code outside the guard is compiled again at each include; a block that users
    opt into, such as `#ifdef LIB_IMPLEMENTATION`, may stand there.

    ## Bad
    ```c
    // typo.h
    #ifndef TYPO_H
    #define TPYO_H
    struct typo { int a; };
    #endif
    ```

    ## Good
    ```c
    // typo.h
    #ifndef TYPO_H
    #define TYPO_H
    struct typo { int a; };
    #endif
    ```
    """
    if guard := file.ask(faulty_guard):
        message = _MESSAGES[guard.fault].format(tested=guard.tested, defined=guard.defined)
        yield Finding(guard.position, message, symbol=guard.tested, fix=SetGuard(file.node))
