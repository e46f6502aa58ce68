from collections.abc import Iterator

from hdrlint.api import Edge, FileView, Finding, IncludeGroups, SortIncludes, rule
from hdrlint.checks.include_groups import group_of, include_lists, own_include

_GROUP_NAMES = {
    "own": "the file's own header",
    "c": "a C or system header",
    "c++": "a C++ standard header",
    "library": "another library's header",
    "project": "a project header",
}


@rule(
    severity="warning",
    is_default=lambda config: config.include_order is not None,
    replaces=["llvm-include-order", "build/include_order"],
)
def include_order(file: FileView) -> Iterator[Finding]:
    """Includes are not in the order of their groups.

    ## Why
    With its own header first, a source file proves that the header compiles alone. Fixed groups
    make a list easy to read. The order inside a group is left to clang-format. A comment, a macro
    or an `#if` between two includes ends a list. So does an include that works through its place:
    a precompiled header, a leading `"config.h"`, feature-test macros, a fragment.

    ## Bad
    ```c
    // slug.h
    #pragma once
    int slug_starts(int c);
    ```
    ```c
    // slug.c
    #include <ctype.h>
    #include "slug.h"
    int slug_starts(int c) { return islower(c); }
    ```

    ## Good
    ```c
    // slug.c
    #include "slug.h"
    #include <ctype.h>
    int slug_starts(int c) { return islower(c); }
    ```

    ## Options
    In `[include-order]`, `groups` orders `own`, `c`, `c++`, `library` and `project`. Groups that
    are left out come last. A test may put the header that it tests in the place of its own.
    """
    groups = (file.config.include_order or IncludeGroups()).groups
    own = file.ask(own_include) if "own" in groups else []

    def group(edge: Edge) -> str:
        return "own" if edge in own else group_of(edge.target, edge.include.delimiter)

    def rank(edge: Edge) -> int:
        return next((n for n, name in enumerate(groups) if name == group(edge)), len(groups))

    for edges in file.ask(include_lists):
        ordered = sorted(edges, key=rank)
        misplaced = [pair for pair in zip(ordered, edges, strict=True) if pair[0] is not pair[1]]
        for edge, there in misplaced[:1]:
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is {_GROUP_NAMES[group(edge)]}, "
                f"and belongs above {there.include.spelling}",
                header=edge,
                fix=SortIncludes(file.node, ordered, own),
            )
