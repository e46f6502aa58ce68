from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.sharing import leaking_directives


@rule(
    severity="warning",
    replaces=[
        "google-build-using-namespace",
        "google-global-names-in-headers",
        "build/namespaces",
        "build/namespaces_literals",
    ],
)
def using_namespace_in_header(file: FileView) -> Iterator[Finding]:
    """A using-directive in a header leaks into every file that includes it.

    ## Why
    Includers cannot undo it. Their names may turn ambiguous, and they come to depend on it, which
    is why there is no fix. One inside a function is fine, as is a namespace that takes in its
    own child or a namespace of literals, and one behind a switch such as `LIB_USING_NAMESPACE`.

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
    for directive in file.ask(leaking_directives):
        where = f"namespace `{directive.scope}` in " if directive.scope else ""
        yield Finding(
            at=directive.position,
            message=f"`using namespace {directive.signature}` leaks into {where}every includer",
            symbol=directive.signature,
            help="qualify the names, or move the directive into a function",
        )
