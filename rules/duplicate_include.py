from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.intents import RemoveInclude
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.conditions import implies
from hdrlint.preprocessor.nodes import Edge, Node


@rule(severity="warning", replaces=["readability-duplicate-include", "build/include"])
def duplicate_include(file: AnalysedFile) -> Iterator[Finding]:
    """The same file is included again, to no effect.

    ## Why
    It is noise, and it keeps the header in place when someone removes the other line. A header
    with no guard, and `<assert.h>` after `NDEBUG` has changed, are read again on purpose.

    ## Bad
    ```c
    // main.c
    #include <stdio.h>
    #include <stdio.h>
    int main(void) { return puts(""); }
    ```

    ## Good
    ```c
    // main.c
    #include <stdio.h>
    int main(void) { return puts(""); }
    ```
    """
    earlier: dict[Node, list[Edge]] = {}
    for edge in file.includes:
        same = earlier.setdefault(edge.target, [])
        first = next((other for other in same if _repeats(file, other, edge)), None)
        if first is None:
            same.append(edge)
        elif edge.include.line not in file.facts.marks.kept | file.facts.marks.exported:
            yield Finding(
                at=edge.include.position,
                message=f"{edge.include.spelling} is already included on line {first.include.line}",
                header=edge,
                fix=RemoveInclude(edge),
            )


def _repeats(file: AnalysedFile, first: Edge, again: Edge) -> bool:
    target, start, end = first.target, first.include.position, again.include.position
    if not implies(again.condition, first.condition) or again.include.keyword != "include":
        return False
    changed = [macro.name for macro in file.outline.macros if start < macro.position < end]
    if any(name in test for name in changed for test in first.condition):
        return False
    if not target.path:
        is_repeatable = target.system is None or target.name.removesuffix(".h").endswith("assert")
        is_wrapper = any(word in target.name for word in ("pack", "push", "pop"))
        is_reread = bool(changed) or end in file.symbols.enclosed_includes
        return (
            bool(again.include.delimiter) and not is_wrapper and not (is_repeatable and is_reread)
        )
    outline, guard = target.outline, target.outline.guard
    if outline.once_line or guard is None:
        return outline.once_line > 0
    lines = [item.line for item in outline.stretches] + [m.last_line for m in outline.macros]
    return guard.tested not in changed and all(guard.line < line < guard.end_line for line in lines)
