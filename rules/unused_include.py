from collections.abc import Iterator

from hdrlint.api import FileView, Finding, RemoveInclude, Unused, rule


@rule(
    severity="warning",
    replaces=["misc-include-cleaner"],
    yields_to=["duplicate-include"],
    cuts_cost=True,
)
def unused_include(file: FileView) -> Iterator[Finding]:
    """Nothing in an included header is needed, in any `#if` branch.

    ## Why
    It costs compile time, rebuilds the file whenever the header changes, and hides what the file
    really depends on.

    An include stays if it is needed without being named (a member reached through a pointer, an
    operator, a specialisation), if it works by effect (a feature-test macro, a registration), or
    if hdrlint cannot see the header. `// IWYU pragma: keep` keeps any other.

    ## Bad
    ```c
    // main.c
    #include <stdio.h>
    int main(void) { return 0; }
    ```

    ## Good
    ```c
    // main.c
    int main(void) { return 0; }
    ```

    ## Options
    `keep`, `preludes` and `last` name headers that are never unused.
    `public` names the headers that others include. Taking an include out of one is unsafe.
    """
    for edge, verdict in file.verdicts.items():
        if isinstance(verdict, Unused):
            yield Finding(
                at=edge.include.position,
                message=f"nothing in {edge.include.spelling} is used",
                header=edge,
                fix=RemoveInclude(edge),
            )
