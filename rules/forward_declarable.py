from collections.abc import Iterator

from hdrlint.api import FileView, Finding, Used, rule
from hdrlint.checks.forwarding.substitutes import own_substitution


@rule(severity="warning", is_default=lambda config: False, cuts_cost=True)
def forward_declarable(file: FileView) -> Iterator[Finding]:
    """A header includes another only for classes that it could declare itself.

    ## Why
    A pointer or reference needs no class body. Without the include, the header's users compile
    faster and rebuild less often. The price is a declaration to keep in step, so the rule is off
    unless selected.

    Nor do these need one: a function that is only declared, a container that is passed by
    reference, a `shared_ptr`, a `unique_ptr` whose owner's constructors and destructor are defined
    elsewhere, and an enum with a fixed type. A covariant return does, and so does inline code that
    does more than copy or test a pointer.

    The fix includes the project's `_fwd` header if there is one, and else writes the declaration
    beside the header's others. Templates and other libraries' classes are never declared by hand.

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
        if isinstance(verdict, Used) and (fix := file.ask(own_substitution, edge)):
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is needed only for what a declaration would give",
                header=edge,
                fix=fix,
            )
