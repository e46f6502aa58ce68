from collections.abc import Iterator

from hdrlint.api.intents import SetGuard
from hdrlint.api.rule import Finding, rule
from hdrlint.headers.guards import covers_everything, guards_itself, is_reserved
from hdrlint.usage.analysis import AnalysedFile


@rule(
    severity="warning",
    is_default=lambda config: config.guard_style is not None,
    replaces=["build/header_guard", "llvm-header-guard", "portability-avoid-pragma-once"],
    yields_to=["broken-guard", "duplicate-guard"],
)
def guard_style(file: AnalysedFile) -> Iterator[Finding]:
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
    node, outline, guards = file.node, file.outline, file.analysis.guards
    if not file.is_header or not outline.is_guarded:
        return
    guard, name = outline.guard, guards.configured_name(node)
    if guard is None:
        if guards.style == "ifndef" and not guards_itself(outline):
            message = "this header has `#pragma once`, and the project uses `#ifndef` guards"
            yield Finding(0, message, fix=SetGuard(node, "ifndef", name))
    elif guards.style == "pragma-once" and not outline.once_line:
        if covers_everything(outline):  # `#pragma once` would shut out an implementation block
            message = "this header has an `#ifndef` guard, and the project uses `#pragma once`"
            yield Finding(guard.position, message, guard.tested, fix=SetGuard(node, "pragma-once"))
    elif name != guard.tested if name else is_reserved(guard.tested, node):
        fault = f"should be `{name}`" if name else "is a reserved name"
        message = f"the guard `{guard.tested}` {fault}"
        yield Finding(guard.position, message, guard.tested, fix=SetGuard(node, name=name))
