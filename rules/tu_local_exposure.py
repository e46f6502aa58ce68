from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.definitions import exposures


@rule(severity="warning")
def tu_local_exposure(file: FileView) -> Iterator[Finding]:
    """An inline function or template in a header uses something local to each source file.

    ## Why
    The function is one entity for the whole program, but its body means something else in each
    source file. That breaks the one-definition rule: the linker keeps any one of them. Reading a
    constant is fine, and so is calling a `static inline` function, whose copies are all alike.

    ## Bad
    ```cpp
    // ids.hpp
    #pragma once
    static int last_id = 0;  // hdrlint: ignore[internal-linkage]
    inline int next_id() { return ++last_id; }
    ```

    ## Good
    ```cpp
    // ids.hpp
    #pragma once
    inline int last_id = 0;
    inline int next_id() { return ++last_id; }
    ```
    """
    for reference in file.ask(exposures):
        yield Finding(
            at=reference.use.owner,
            message=f"this function is shared by all source files, but `{reference.symbol}` "
            "is a different one in each: an ODR violation",
            symbol=reference.symbol,
            help=f"give `{reference.symbol}` external linkage, or make this function `static`",
        )
