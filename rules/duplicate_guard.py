from collections.abc import Iterator

from hdrlint.api import FileView, Finding, SetGuard, rule
from hdrlint.checks.guards import rival_of


@rule(severity="error", replaces=["build/header_guard"], yields_to=["broken-guard"])
def duplicate_guard(file: FileView) -> Iterator[Finding]:
    """Two headers have the same guard macro.

    ## Why
    Whichever is included second vanishes, and the errors appear far from the cause. The other
    may be the C library's: `_SYS_TIME_H` guards `<sys/time.h>`.

    Alternatives may share a guard: headers with one file name that no file reads together, ones for
    exclusive platforms or branches, and ones that declare mostly the same names.

    ## Bad
    ```c
    // reader.h
    #ifndef READER_H
    #define READER_H
    struct reader { int offset; };
    #endif
    ```
    ```c
    // writer.h
    #ifndef READER_H
    #define READER_H
    struct writer { int pending; };
    #endif
    ```

    ## Good
    ```c
    // writer.h
    #ifndef WRITER_H
    #define WRITER_H
    struct writer { int pending; };
    #endif
    ```
    """
    guard = file.outline.guard
    if guard and (rival := file.ask(rival_of)):
        yield Finding(
            at=guard.position,
            message=f"the guard `{guard.tested}` is also the guard of {rival.label}",
            symbol=guard.tested,
            help="rename it" if rival.system else "",
            fix=None if rival.system else SetGuard(file.node),
        )
