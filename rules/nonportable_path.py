import re
from collections.abc import Iterator

from hdrlint import stdlib
from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.intents import RespellInclude
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.nodes import Edge
from hdrlint.project.source import from_path

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")


@rule(
    severity="error",
    replaces=["clang-diagnostic-nonportable-include-path"],
    yields_to=["unused-include", "duplicate-include"],
)
def nonportable_path(file: AnalysedFile) -> Iterator[Finding]:
    r"""An include has the wrong letter case, a backslash or an absolute path.

    ## Why
    It works on the machine where it was written. Linux tells `Dialog.h` from `dialog.h`, only
    Windows takes `\` for a separator, and no other machine has your home folder.

    ## Bad
    ```c
    // ui/dialog.h
    #pragma once
    enum { DIALOG_WIDTH = 300 };
    ```
    ```c
    // main.c
    #include "ui\Dialog.h"
    int main(void) { return DIALOG_WIDTH - 300; }
    ```

    ## Good
    ```c
    // main.c
    #include "ui/dialog.h"
    int main(void) { return DIALOG_WIDTH - 300; }
    ```
    """
    for edge in file.includes:
        include, target = edge.include, edge.target
        if not include.delimiter:
            continue
        if _ABSOLUTE.match(include.name):
            fault, right = "an absolute path", file.spelling(target) if target.path else ""
            right = "" if right.startswith('"../') else right
        elif (name := _portable_name(edge)) != include.name:
            has_backslash = "\\" in include.name
            fault = "a backslash" if has_backslash else "the wrong letter case"
            right = include.spelling.replace(include.name, name)
        else:
            continue
        yield Finding(
            at=include.position,
            message=f"{include.spelling} has {fault}",
            header=edge,
            fix=RespellInclude(edge, right) if right else None,
        )


def _portable_name(edge: Edge) -> str:
    parts = re.split(r"[/\\]+" if "\\" in edge.include.name else "/", edge.include.name)
    target = edge.target
    if edge.is_miscased:
        real = from_path(target.name).split("/")
        for back in range(1, min(len(parts), len(real)) + 1):
            if parts[-back].lower() == real[-back].lower():
                parts[-back] = real[-back]
    name = "/".join(parts)
    standard = None if target.path or target.system else stdlib.header(name.lower())
    is_standard = standard and standard.family == "c" and edge.include.delimiter == "<"
    return name.lower() if is_standard else name
