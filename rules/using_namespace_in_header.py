from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.sharing import shared_declarations
from hdrlint.engine.rule import Finding, rule
from hdrlint.symbols.records import Kind


@rule(
    severity="warning",
    replaces=["google-build-using-namespace", "google-global-names-in-headers", "build/namespaces"],
)
def using_namespace_in_header(file: AnalysedFile) -> Iterator[Finding]:
    """A using-directive in a header leaks into every file that includes it.

    ## Why
    Includers cannot undo it. Their names may turn ambiguous, and they come to depend on it, which
    is why there is no fix. One inside a function is fine, as is a namespace that takes in its
    own child or a namespace of literals.

    ## Bad
    ```cpp
    // greeting.hpp
    #pragma once
    #include <string>
    using namespace std;
    string greeting();
    ```

    ## Good
    ```cpp
    // greeting.hpp
    #pragma once
    #include <string>
    std::string greeting();
    ```
    """
    for declaration in shared_declarations(file):
        if declaration.kind is not Kind.DIRECTIVE or declaration.name != "namespace":
            continue
        scope, target = declaration.scope, declaration.signature
        lookup = file.facts.lookup
        entries = lookup.find(target, lookup.view(scope)).entries
        is_child = any(f"{entry[1].scope}::".startswith(f"{scope}::") for entry in entries)
        if not scope or not (is_child or target.endswith("literals")):
            where = f"namespace `{scope}` in " if scope else ""
            yield Finding(
                at=declaration.position,
                message=f"`using namespace {target}` leaks into {where}every includer",
                symbol=target,
                help="qualify the names, or move the directive into a function",
            )
