from collections.abc import Iterator

from hdrlint.api import AddInclude, FileView, Finding, rule


@rule(severity="warning", replaces=["misc-include-cleaner", "build/include_what_you_use"])
def transitive_include(file: FileView) -> Iterator[Finding]:
    """A symbol is used, but its header is reached only through another header.

    ## Why
    The file compiles by accident. It breaks when the header in between drops an include, or when
    another standard library arranges its headers differently.

    A source file may rely on what its own header includes. Any file may rely on what a header
    exports: by IWYU pragma, by being an umbrella, or by choosing between back ends. What a prelude
    brings is meant to be used too.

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
    `preludes` and `umbrellas` name headers that provide all that they bring, and `indirect` those
    that may be reached through any other. All three are inferred unless set.
    `mapping-files` reads IWYU's.
    """
    for missing in file.missing_includes:
        if missing.is_reached:
            through = missing.route[0].include.spelling if missing.route else "some other header"
            addition = AddInclude(file.node, missing.header, missing.needed_by, missing.conditions)
            if missing.carrier:
                through += f", perhaps {missing.carrier.label}"
            yield Finding(
                at=missing.first_use.position,
                message=f"`{missing.symbol}` comes from {file.spelling(missing.header)}, "
                f"which is reached only through {through}",
                symbol=missing.symbol,
                header=missing.header,
                route=missing.route,
                yields_to="leaked-include" if file.is_leaked_by_own_header(missing.header) else "",
                fix=None if missing.is_guess else addition,
            )
