from collections.abc import Iterator

from hdrlint.api import FileView, Finding, RemoveSuppression, all_rules, did_you_mean, rule


@rule(severity="warning", runs_last=True)
def unused_suppression(file: FileView) -> Iterator[Finding]:
    """An `hdrlint: ignore` comment hides nothing.

    ## Why
    It misleads readers, and it will hide the next real finding on its line. A comment for a rule
    that is not selected is left alone.

    ## Bad
    ```c
    // main.c
    #include <stdio.h>  // hdrlint: ignore[unused-include] for debugging
    int main(void) { return puts(""); }
    ```

    ## Good
    ```c
    // main.c
    #include <stdio.h>
    int main(void) { return puts(""); }
    ```
    """
    for note, names in file.unused_suppressions.items():
        if unknown := [name for name in names if name not in all_rules()]:
            message = f"there is no rule `{unknown[0]}`{did_you_mean(unknown[0], all_rules())}"
            yield Finding(note.position, message, symbol=unknown[0])
        else:
            yield Finding(
                at=note.position,
                message=f"this comment hides no `{'` or `'.join(names)}` finding",
                symbol=",".join(names),
                fix=RemoveSuppression(file.node, note, names),
            )
