from collections.abc import Iterator

from hdrlint.api import FileView, Finding, RemoveInclude, Used, rule
from hdrlint.checks.forwarding import forward_declarations


@rule(severity="warning", is_default=lambda config: False, cuts_cost=True)
def forward_declarable(file: FileView) -> Iterator[Finding]:
    """A header includes another only for classes that it could declare itself.

    ## Why
    A pointer or reference needs no class body. Without the include, the header's users compile
    faster and rebuild less often. The price is a declaration to keep in step, so the rule is off
    unless selected. Templates, enums and other libraries' classes are never proposed, nor
    is a class whose pointers the header's inline code does anything with.

    ## Bad
    ```cpp
    // engine.hpp
    #pragma once
    class Engine { int cylinders; };
    ```
    ```cpp
    // car.hpp
    #pragma once
    #include "engine.hpp"
    void install(Engine &engine);
    ```

    ## Good
    ```cpp
    // car.hpp
    #pragma once
    class Engine;
    void install(Engine &engine);
    ```
    """
    for edge, verdict in file.verdicts.items() if file.is_whole_header else ():
        if isinstance(verdict, Used) and (declarations := file.ask(forward_declarations, edge)):
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is needed only for what a declaration would give",
                header=edge,
                fix=RemoveInclude(edge, declarations=declarations),
            )
