from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.open_pragmas import open_pragmas


@rule(severity="warning", replaces=["clang-diagnostic-pragma-pack"])
def unbalanced_pragma(file: FileView) -> Iterator[Finding]:
    """A header leaves `#pragma pack`, or a state that it pushed, in force.

    ## Why
    It then holds for all that an includer reads next. A struct has one layout in the sources that
    include the header above it and another in the rest, or warnings stay off.

    A header that is half of a pair is not reported: one with no code of its own after the pragma,
    or with a name such as `pack_begin.h`.

    ## Bad
    ```c
    // frame.h
    #pragma once
    #pragma pack(push, 1)
    struct frame { char kind; int speed; };
    ```

    ## Good
    ```c
    // frame.h
    #pragma once
    #pragma pack(push, 1)
    struct frame { char kind; int speed; };
    #pragma pack(pop)
    ```
    """
    for pragma in file.ask(open_pragmas):
        yield Finding(
            at=pragma.position,
            message=f"`#pragma {pragma.text}` is still in force at the end of the header",
            symbol=pragma.text,
            help="restore the state below the code that needs it",
        )
