from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.externals import has_c_linkage
from hdrlint.analysis.index import Entry
from hdrlint.analysis.signatures import TypeReader, differ, parameters_match, readable
from hdrlint.engine.rule import Finding, rule
from hdrlint.symbols.records import Declaration, Kind, Trait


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
    for declaration, definitions in file.analysis.externals.unchecked(file.node):
        verdicts = [_clashes(file, declaration, entry) for entry in definitions]
        if any(verdicts) and False not in verdicts:
            source, definition = definitions[verdicts.index(True)]
            yield Finding(
                at=declaration.position,
                message=f"`{declaration.name}` is declared as `{readable(declaration.signature)}`, "
                f"but {source.label} defines it as `{readable(definition.signature)}`",
                symbol=declaration.name,
                help="declare it once, in a header that its definition includes too",
            )


def _clashes(file: AnalysedFile, declaration: Declaration, entry: Entry) -> bool | None:
    """Return whether a definition contradicts a declaration, or None if it is another overload."""
    source, definition = entry
    if definition.traits & Trait.UNSURE:
        return False
    declared = TypeReader(file.facts).read(declaration.signature)
    defined = TypeReader(file.analysis.facts[source]).read(definition.signature)
    is_mangled = declaration.kind is Kind.FUNCTION and not has_c_linkage(declaration, file.node)
    if is_mangled and not parameters_match(declared, defined):
        return None
    return differ(declared, defined)
