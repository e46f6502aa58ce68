from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.intents import AddInclude
from hdrlint.engine.rule import Finding, rule


@rule(severity="warning", replaces=["misc-include-cleaner", "build/include_what_you_use"])
def transitive_include(file: AnalysedFile) -> Iterator[Finding]:
    """A symbol is used, but its header is reached only through another header.

    ## Why
    The file compiles by accident. It breaks when the header in between drops an include, or when
    another standard library arranges its headers differently.

    A source file may rely on what its own header includes. Any file may rely on what a header
    exports: by IWYU pragma, by being an umbrella, or by choosing between back ends.

    ## Bad
    ```c
    // text.h
    #pragma once
    #include <string.h>
    static inline int is_empty(const char *s) { return strlen(s) == 0; }
    ```
    ```c
    // main.c
    #include "text.h"
    int main(void) { return is_empty("a") || strcmp("a", "a"); }
    ```

    ## Good
    ```c
    // main.c
    #include <string.h>
    #include "text.h"
    int main(void) { return is_empty("a") || strcmp("a", "a"); }
    ```

    ## Options
    `umbrellas` names headers that provide all that they include. `mapping-files` reads IWYU's.
    """
    for gap in file.gaps:
        if gap.is_reached:
            through = gap.route[0].include.spelling if gap.route else "some other header"
            yield Finding(
                at=gap.first_use.position,
                message=f"`{gap.symbol}` comes from {file.spelling(gap.header)}, "
                f"which is reached only through {through}",
                symbol=gap.symbol,
                header=gap.header,
                route=gap.route,
                fix=AddInclude(file.node, gap.header, gap.first_use.position, gap.conditions),
            )
