from collections.abc import Iterator

from hdrlint.api.intents import RemoveInclude
from hdrlint.api.rule import Finding, rule
from hdrlint.checks.repeats import repeats
from hdrlint.usage.analysis import AnalysedFile


@rule(severity="warning", replaces=["readability-duplicate-include", "build/include"])
def duplicate_include(file: AnalysedFile) -> Iterator[Finding]:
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
    for first, edge in repeats(file):
        if edge.include.line not in file.facts.iwyu.deliberate:
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is already included on line {first.include.line}",
                header=edge,
                fix=RemoveInclude(edge),
            )
