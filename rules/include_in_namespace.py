from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.namespaced_includes import captured_headers


@rule(severity="error")
def include_in_namespace(file: FileView) -> Iterator[Finding]:
    """A standard or guarded header is first read inside a namespace.

    ## Why
    It declares its names in that namespace, and its guard then keeps every later include of it from
    declaring them where they belong. The errors appear in other files.

    A header that the file may have read above is not reported. Nor is one of the project's that no
    reader of the file also includes outside a namespace.

    ## Bad
    ```cpp
    // box.hpp
    #pragma once
    namespace geo {
    #include <cstdint>
    struct Box { std::uint32_t side; };
    }
    ```

    ## Good
    ```cpp
    // box.hpp
    #pragma once
    #include <cstdint>
    namespace geo {
    struct Box { std::uint32_t side; };
    }
    ```
    """
    for edge, header in file.ask(captured_headers):
        through = "" if header is edge.target else f", through {edge.include.spelling}"
        spelling = edge.include.spelling if header is edge.target else header.label
        yield Finding(
            at=edge.include.position,
            message=f"{spelling} is first read inside a namespace{through}",
            header=edge,
            help=f"include {spelling} above the namespace",
        )
