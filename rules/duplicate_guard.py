from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.intents import SetGuard
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.conditions import excludes
from hdrlint.preprocessor.nodes import Node


@rule(severity="error", replaces=["build/header_guard"], yields_to=["broken-guard"])
def duplicate_guard(file: AnalysedFile) -> Iterator[Finding]:
    """Two headers have the same guard macro.

    ## Why
    Whichever is included second vanishes, and the errors appear far from the cause. Alternatives
    may share a guard: headers with one file name, or ones for exclusive platforms or branches.

    ## Bad
    ```c
    // reader.h
    #ifndef READER_H
    #define READER_H
    struct reader { int offset; };
    #endif
    ```
    ```c
    // writer.h
    #ifndef READER_H
    #define READER_H
    struct writer { int pending; };
    #endif
    ```

    ## Good
    ```c
    // writer.h
    #ifndef WRITER_H
    #define WRITER_H
    struct writer { int pending; };
    #endif
    ```
    """
    node, guard = file.node, file.outline.guard
    if guard is None:
        return
    for other in file.analysis.guards.owners.get(guard.tested, ()):
        is_reported_there = other.origin is node.origin and other.name >= node.name
        if not is_reported_there and not _are_alternatives(node, other):
            yield Finding(
                at=guard.position,
                message=f"the guard `{guard.tested}` is also the guard of {other.label}",
                symbol=guard.tested,
                fix=SetGuard(node),
            )
            return


def _are_alternatives(one: Node, other: Node) -> bool:
    if one.name.rpartition("/")[2] == other.name.rpartition("/")[2]:
        return True
    if one.platform and other.platform and one.platform != other.platform:
        return True
    pairs = [(a, b) for a in one.includers for b in other.includers]
    return bool(pairs) and all(excludes(a.condition, b.condition) for a, b in pairs)
