import os
import re
from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.intents import AddInclude, RemoveInclude
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.nodes import Edge


@rule(severity="warning", yields_to=["unused-include", "leaked-include"])
def private_include(file: AnalysedFile) -> Iterator[Finding]:
    """A private header is included from outside, or a public header includes a private one.

    ## Why
    A private header can change or vanish in any release, and often does not compile alone. One
    that is not installed breaks every user of the public header that includes it.

    A header is private by `// IWYU pragma: private`, by a mapping file, or by being one of the
    standard library's `<bits/...>`.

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
    analysis, node = file.analysis, file.node
    for edge in file.includes:
        target, spelling = edge.target, edge.include.spelling
        if analysis.exports.is_private(target) and not _may_include(file, edge):
            public = next(iter(analysis.exports.public_headers(target)), None)
            instead = public and AddInclude(
                node, public, edge.include.position + 2, (edge.condition,)
            )
            yield Finding(
                at=edge.include.position,
                message=f"{spelling} is private"
                + (f"; its public header is {file.spelling(public)}" if public else ""),
                header=edge,
                fix=RemoveInclude(edge, then=instead) if instead else None,
            )
        elif analysis.publicity.is_exposed(edge):
            message = f"this public header includes {spelling}, which is not public"
            yield Finding(edge.include.position, message, header=edge)


def _may_include(file: AnalysedFile, edge: Edge) -> bool:
    """A private header's own library may include it: its facade, its siblings, its friends."""
    node, target, analysis = file.node, edge.target, file.analysis
    if target.system:
        return bool(edge.condition)
    public = analysis.exports.public_headers(target)
    if analysis.exports.is_private(node) or edge in file.own_headers:
        return True
    if not public and (
        node.is_header or os.path.dirname(node.path) == os.path.dirname(target.path)
    ):
        return True
    if any(header is node or analysis.graph.reach.maybe(header) & node.bit for header in public):
        return True
    if edge.include.line in file.facts.marks.exported | file.facts.marks.kept:
        return True
    names = [node.name, *(includer.include.name for includer in node.includers)]
    friends = analysis.facts[target].marks.friends
    return any(_matches(friend, name) for friend in friends for name in names)


def _matches(pattern: str, name: str) -> bool:
    try:
        return bool(re.fullmatch(pattern, name))
    except re.error:
        return pattern == name
