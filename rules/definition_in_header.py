from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.linkage import is_external_definition
from hdrlint.analysis.sharing import shared_declarations
from hdrlint.engine.rule import Finding, rule
from hdrlint.symbols.records import Kind, Trait


@rule(severity="error", replaces=["misc-definitions-in-headers"])
def definition_in_header(file: AnalysedFile) -> Iterator[Finding]:
    """A header holds a non-inline definition with external linkage.

    ## Why
    Two source files that include it define the same symbol, and the link fails. That goes for a
    full specialisation, a member defined outside its class, and C's `int count;` too.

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
    for declaration in shared_declarations(file):
        if is_external_definition(declaration, file.node) and not declaration.traits & Trait.UNSURE:
            name = declaration.qualified_name
            is_function = declaration.kind is Kind.FUNCTION
            inline = "`inline`" if file.node.has_cxx_syntax else "`static inline`"
            yield Finding(
                at=declaration.position,
                message=f"`{name}` is defined in a header: "
                "two source files that include it will not link",
                symbol=name,
                help=f"make it {inline}, or move it to a source file"
                if is_function
                else "declare it `extern` and define it in one source file",
            )
