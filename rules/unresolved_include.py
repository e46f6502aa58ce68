import os
from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.nodes import Edge
from hdrlint.project.source import from_path

_SIMILARITY = 0.9


@rule(severity="error", replaces=["clang-diagnostic-error"])
def unresolved_include(file: AnalysedFile) -> Iterator[Finding]:
    """A quoted include names no file, and looks like a mistake.

    ## Why
    The file does not compile, which goes unnoticed in code that your own build leaves out.

    It is reported if it nearly matches a project file, or if it has no folder and no other file
    names it. Headers that a build writes (`config.h`, `*.pb.h`, one with a template in the tree)
    and libraries that are not installed (`"gtest/gtest.h"`) are not.

    ## Bad
    ```c
    // ledger.h
    #pragma once
    int ledger_total(void);
    ```
    ```c
    // main.c
    #include "ledgr.h"
    int main(void) { return ledger_total(); }
    ```

    ## Good
    ```c
    // main.c
    #include "ledger.h"
    int main(void) { return ledger_total(); }
    ```

    ## Options
    `include-dirs` names more folders to search.
    """
    graph = file.analysis.graph
    for edge in file.includes:
        include, target = edge.include, edge.target
        if (
            target.path
            or target.system
            or include.delimiter != '"'
            or include.keyword == "include_next"
        ):
            continue
        if graph.find(file.node, include.name, '"').paths or graph.search.is_generated(target.name):
            continue
        if any("__has_include" in test for test in edge.condition):
            continue
        near = _near_match(file, edge)
        is_lone = "/" not in target.name and all(e.source is file.node for e in target.includers)
        if near or (is_lone and not edge.condition and not graph.project.builds(target.name)):
            yield Finding(
                at=include.position,
                message=f"{include.spelling} is not found",
                header=edge,
                help=f"did you mean {near}?" if near else "",
            )


def _near_match(file: AnalysedFile, edge: Edge) -> str:
    """Return the spelling of a project header whose path ends almost as the include does."""
    from difflib import get_close_matches

    graph, name = file.analysis.graph, edge.target.name.lstrip("./")
    if len({includer.source for includer in edge.target.includers}) > 2:
        return ""
    depth = name.count("/") + 1
    headers = {
        "/".join(from_path(node.name).split("/")[-depth:]): node
        for node in graph.files.values()
        if os.path.splitext(node.name)[1] == os.path.splitext(name)[1] and node is not file.node
    }
    matches = get_close_matches(name, headers, n=1, cutoff=_SIMILARITY)
    if not matches or (edge.condition and matches[0] != name):
        return ""
    return file.spelling(headers[matches[0]])
