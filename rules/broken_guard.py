from collections.abc import Iterator

from hdrlint.api.intents import SetGuard
from hdrlint.api.rule import Finding, rule
from hdrlint.headers.guards import declares_outside_guard
from hdrlint.preprocessor.records import GuardFault
from hdrlint.usage.analysis import AnalysedFile

_MESSAGES = {
    GuardFault.NAMES_DIFFER: "the guard tests `{tested}` but defines `{defined}`",
    GuardFault.INVALID_NAME: "the guard's name `{tested}` is not an identifier",
    GuardFault.CODE_OUTSIDE: "the guard `{tested}` does not cover all of the header's code",
}


@rule(
    severity="error",
    replaces=["build/header_guard", "llvm-header-guard", "clang-diagnostic-header-guard"],
)
def broken_guard(file: AnalysedFile) -> Iterator[Finding]:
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
    guard = file.outline.guard
    if not guard or guard.fault is GuardFault.NONE or not file.node.is_header:
        return
    if guard.fault is GuardFault.CODE_OUTSIDE and (
        file.outline.once_line
        or file.is_fragment
        or not declares_outside_guard(file.outline, file.symbols)
    ):
        return
    message = _MESSAGES[guard.fault].format(tested=guard.tested, defined=guard.defined)
    yield Finding(guard.position, message, symbol=guard.tested, fix=SetGuard(file.node))
