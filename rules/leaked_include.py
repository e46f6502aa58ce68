from collections.abc import Iterator

from hdrlint.api import AddInclude, FileView, Finding, Leaked, RemoveInclude, rule


@rule(
    severity="warning",
    replaces=["misc-include-cleaner"],
    yields_to=["duplicate-include"],
    cuts_cost=True,
)
def leaked_include(file: FileView) -> Iterator[Finding]:
    """A header includes something that only its implementation file needs.

    ## Why
    Every user of the header pays for it, and sooner or later one comes to rely on it.

    ## Bad
    ```c
    // slug.h
    #pragma once
    #include <ctype.h>
    int slug_starts(int c);
    ```
    ```c
    // slug.c
    #include "slug.h"
    int slug_starts(int c) { return islower(c); }
    int main(void) { return slug_starts('A'); }
    ```

    ## Good
    ```c
    // slug.h
    #pragma once
    int slug_starts(int c);
    ```
    ```c
    // slug.c
    #include "slug.h"
    #include <ctype.h>
    int slug_starts(int c) { return islower(c); }
    int main(void) { return slug_starts('A'); }
    ```

    ## Options
    `public` names the headers that others include. Taking an include out of one is unsafe.
    """
    for edge, leak in file.verdicts.items():
        if not isinstance(leak, Leaked):
            continue
        first = leak.references[0]
        conditions = tuple(dict.fromkeys(reference.use.condition for reference in leak.references))
        yield Finding(
            at=edge.include.position,
            message=f"{edge.include.spelling} is needed only by {leak.source.label}, "
            f"for `{first.symbol}`",
            symbol=first.symbol,
            header=edge,
            fix=RemoveInclude(
                edge, then=AddInclude(leak.source, edge.target, first.use.position, conditions)
            ),
        )
