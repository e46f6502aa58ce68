from collections.abc import Iterator

from hdrlint.api import FileView, Finding, RespellInclude, rule
from hdrlint.checks.misspelling import portable_name


@rule(
    severity="error",
    replaces=["clang-diagnostic-nonportable-include-path"],
    yields_to=["unused-include", "duplicate-include"],
)
def nonportable_path(file: FileView) -> Iterator[Finding]:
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
        if edge.include.is_absolute:
            fault, right = "an absolute path", file.spelling(target) if target.kind.has_text else ""
            right = "" if right.startswith('"../') else right
        elif (name := portable_name(edge)) != include.name:
            fault = "a backslash" if "\\" in include.name else "the wrong letter case"
            right = include.spelling.replace(include.name, name)
        else:
            continue
        yield Finding(
            at=include.position,
            message=f"{include.spelling} has {fault}",
            header=edge,
            fix=RespellInclude(edge, right) if right else None,
        )
