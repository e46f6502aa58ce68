from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.ordering import group_of
from hdrlint.engine.intents import SortIncludes
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.nodes import Edge
from hdrlint.project.config import IncludeOrder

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
def include_order(file: AnalysedFile) -> Iterator[Finding]:
    """Includes are not in the order of their groups.

    ## Why
    With its own header first, a source file proves that the header compiles alone. Fixed groups
    make a list easy to read. The order inside a group is left to clang-format. A comment, a macro
    or an `#if` between two includes ends a list.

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
    are left out come last.
    """
    groups = (file.analysis.config.include_order or IncludeOrder()).groups
    own = file.own_headers[:1] if "own" in groups else []

    def group(edge: Edge) -> str:
        return "own" if edge in own else group_of(edge.target, edge.include.delimiter)

    def rank(edge: Edge) -> int:
        return next((n for n, name in enumerate(groups) if name == group(edge)), len(groups))

    for run in _runs(file):
        ordered = sorted(run, key=rank)
        for edge, there in zip(ordered, run, strict=True):
            if edge is not there:
                yield Finding(
                    at=edge.include.position,
                    message=f"{edge.include.spelling} is {_GROUP_NAMES[group(edge)]}, "
                    f"and belongs above {there.include.spelling}",
                    header=edge,
                    fix=SortIncludes(file.node, ordered, own),
                )
                break


def _runs(file: AnalysedFile) -> list[list[Edge]]:
    """Split the includes wherever anything but blank lines comes between two."""
    runs: list[list[Edge]] = []
    for edge in file.includes:
        if not runs or not edge.include.follows_include:
            runs.append([])
        runs[-1].append(edge)
    return runs
