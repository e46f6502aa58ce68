from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.guards import restyled_guard


@rule(
    severity="warning",
    is_default=lambda config: config.guard_style is not None,
    replaces=["build/header_guard", "llvm-header-guard", "portability-avoid-pragma-once"],
    yields_to=["broken-guard", "duplicate-guard"],
)
def guard_style(file: FileView) -> Iterator[Finding]:
    """A guard is not in the project's style, or has a reserved name.

    ## Why
    One style is easier to review, and names made from the path cannot collide. Names that start
    with `__`, or `_` and a capital, belong to the compiler. In C++ so do all that hold `__`.

    ## Bad
    ```c
    // board.h
    #ifndef _BOARD_H
    #define _BOARD_H
    struct board { int cells; };
    #endif
    ```

    ## Good
    ```c
    // board.h
    #ifndef BOARD_H
    #define BOARD_H
    struct board { int cells; };
    #endif
    ```

    ## Options
    In `[guard-style]`, `style` is `ifndef`, `pragma-once` or `prevailing`. `name` is a template:
    for `include/net/tcp.h`, `{FILE}` is `TCP_H` and `{PATH}` is `NET_TCP_H`; `{PROJECT}` is the
    name of the root folder. A name that the template gives to two headers is asked of neither.
    """
    guard, fix = file.outline.guard, file.ask(restyled_guard)
    if fix is None:
        return
    if guard is None:
        message = "this header has `#pragma once`, and the project uses `#ifndef` guards"
        yield Finding(0, message, fix=fix)
    elif fix.style == "pragma-once":
        message = "this header has an `#ifndef` guard, and the project uses `#pragma once`"
        yield Finding(guard.position, message, guard.tested, fix=fix)
    else:
        fault = f"should be `{fix.name}`" if fix.name else "is a reserved name"
        yield Finding(guard.position, f"the guard `{guard.tested}` {fault}", guard.tested, fix=fix)
