from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.externals import load_definitions, mismatches


@rule(severity="error", prepare=load_definitions)
def declaration_mismatch(file: FileView) -> Iterator[Finding]:
    """A declaration's type matches no definition of that external name.

    ## Why
    The compiler sees one file at a time and the linker sees only names, so the program builds and
    then reads the wrong bytes. Typedefs are resolved. Two programs, two platforms, `static` names
    and C++ overloads never clash.

    ## Bad
    ```c
    // tally.c
    long tally = 0;
    ```
    ```c
    // show.c
    extern int tally;
    int main(void) { return tally; }
    ```

    ## Good
    ```c
    // show.c
    extern long tally;
    int main(void) { return (int)tally; }
    ```
    """
    for mismatch in file.ask(mismatches):
        yield Finding(
            at=mismatch.position,
            message=f"`{mismatch.name}` is declared as `{mismatch.declared_as}`, "
            f"but {mismatch.source.label} defines it as `{mismatch.defined_as}`",
            symbol=mismatch.name,
            help="declare it once, in a header that its definition includes too",
        )
