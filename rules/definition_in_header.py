from collections.abc import Iterator

from hdrlint.api import FileView, Finding, Kind, rule
from hdrlint.checks.definitions import clashing_definitions


@rule(severity="error", replaces=["misc-definitions-in-headers"])
def definition_in_header(file: FileView) -> Iterator[Finding]:
    """A header holds a non-inline definition with external linkage.

    ## Why
    Two source files that include it define the same symbol, and the link fails. That goes for a
    full specialisation, a member defined outside its class, and C's `int count;` too.

    A block that one source file opts into, such as `#ifdef LIB_IMPLEMENTATION`, is left alone. So
    is a definition with a macro in front that may stand for `inline` or `extern`.

    ## Bad
    ```cpp
    // twice.hpp
    #pragma once
    int twice(int n) { return n * 2; }
    ```

    ## Good
    ```cpp
    // twice.hpp
    #pragma once
    inline int twice(int n) { return n * 2; }
    ```
    """
    inline = "`inline`" if file.node.has_cxx_syntax else "`static inline`"
    for declaration in file.ask(clashing_definitions):
        yield Finding(
            at=declaration.position,
            message=f"`{declaration.qualified_name}` is defined in a header: "
            "two source files that include it will not link",
            symbol=declaration.qualified_name,
            help=f"make it {inline}, or move it to a source file"
            if declaration.kind is Kind.FUNCTION
            else "declare it `extern` and define it in one source file",
        )
