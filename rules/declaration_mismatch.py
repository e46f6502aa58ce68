from collections.abc import Iterator

from hdrlint.api.rule import Finding, rule
from hdrlint.sema.signatures import readable
from hdrlint.usage.analysis import AnalysedFile


@rule(severity="error", prepare=lambda analysis, files: analysis.externals.load(files))
def declaration_mismatch(file: AnalysedFile) -> Iterator[Finding]:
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
    for declaration, source, definition in file.analysis.externals.mismatches(file.node):
        yield Finding(
            at=declaration.position,
            message=f"`{declaration.name}` is declared as `{readable(declaration.signature)}`, "
            f"but {source.label} defines it as `{readable(definition.signature)}`",
            symbol=declaration.name,
            help="declare it once, in a header that its definition includes too",
        )
