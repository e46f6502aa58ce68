from collections.abc import Iterator

from hdrlint.api import FileView, Finding, RemoveInclude, rule
from hdrlint.checks.repeats import repeats


@rule(severity="warning", replaces=["readability-duplicate-include", "build/include"])
def duplicate_include(file: FileView) -> Iterator[Finding]:
    """The same file is included again, to no effect.

    ## Why
    It is noise, and it keeps the header in place when someone removes the other line. A header
    with no guard, and `<assert.h>` after `NDEBUG` has changed, are read again on purpose.

    ## Bad
    ```c
    // main.c
    #include <stdio.h>
    #include <stdio.h>
    int main(void) { return puts(""); }
    ```

    ## Good
    ```c
    // main.c
    #include <stdio.h>
    int main(void) { return puts(""); }
    ```
    """
    for first, edge in file.ask(repeats):
        yield Finding(
            at=edge.include.position,
            message=f"{edge.include.spelling} is already included on line {first.include.line}",
            header=edge,
            fix=RemoveInclude(edge),
        )
