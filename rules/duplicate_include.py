from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.repeats import repeats
from hdrlint.engine.intents import RemoveInclude
from hdrlint.engine.rule import Finding, rule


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
        if edge.include.line not in file.facts.marks.deliberate:
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is already included on line {first.include.line}",
                header=edge,
                fix=RemoveInclude(edge),
            )
