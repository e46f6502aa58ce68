from collections.abc import Iterator

from hdrlint.api import AddInclude, FileView, Finding, RemoveInclude, rule
from hdrlint.checks.private_headers import is_exposed, public_header, trespasses


@rule(severity="warning", yields_to=["unused-include", "leaked-include"])
def private_include(file: FileView) -> Iterator[Finding]:
    """A private header is included from outside, or a public header includes a private one.

    ## Why
    A private header can change or vanish in any release, and often does not compile alone. One
    that is not installed breaks every user of the public header that includes it.

    A header is private by `// IWYU pragma: private`, by a mapping file, or by being one of the
    standard library's `<bits/...>`. Its public header, other private ones, its own source and
    tests, and the files that `// IWYU pragma: friend` names may include it.

    ## Bad
    ```cpp
    // pairs.cpp
    #include <bits/stl_pair.h>
    std::pair<int, int> origin() { return {0, 0}; }
    ```

    ## Good
    ```cpp
    // pairs.cpp
    #include <utility>
    std::pair<int, int> origin() { return {0, 0}; }
    ```

    ## Options
    With `public` or `private` set, a public header may include only public ones of the project.
    """
    for edge in file.includes:
        at, spelling = edge.include.position, edge.include.spelling
        if file.ask(trespasses, edge):
            message, fix = f"{spelling} is private", None
            if public := file.ask(public_header, edge):
                message += f"; its public header is {file.spelling(public)}"
                # Wanted just after the line's start, the new include lands no lower than the old.
                fix = RemoveInclude(edge, AddInclude(file.node, public, at + 2, (edge.condition,)))
            yield Finding(at, message, header=edge, fix=fix)
        elif file.ask(is_exposed, edge):
            message = f"this public header includes {spelling}, which is not public"
            yield Finding(at, message, header=edge)
