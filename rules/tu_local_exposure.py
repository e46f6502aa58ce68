from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.linkage import is_constant, is_entity, is_internal
from hdrlint.analysis.sharing import is_opt_in
from hdrlint.engine.rule import Finding, rule
from hdrlint.symbols.records import Declaration, Kind, Trait


@rule(severity="warning")
def tu_local_exposure(file: AnalysedFile) -> Iterator[Finding]:
    """An inline function or template in a header uses something that each source file has a copy of.

    ## Why
    The function is one entity for the whole program, but its body means something else in each
    source file. That breaks the one-definition rule: the linker keeps any one of them. Reading a
    constant is fine, and so is calling a `static inline` function, whose copies are all alike.

    ## Bad
    ```cpp
    // ids.hpp
    #pragma once
    static int last_id = 0;  // hdrlint: ignore[internal-linkage]
    inline int next_id() { return ++last_id; }
    ```

    ## Good
    ```cpp
    // ids.hpp
    #pragma once
    inline int last_id = 0;
    inline int next_id() { return ++last_id; }
    ```
    """
    if not file.is_header:
        return
    reported = set()
    for need in file.facts.resolution.needs:
        owner = need.use.owner
        if not owner or owner in reported or not need.entries or need.macros:
            continue
        if all(_differs_by_file(declaration) for _, declaration in need.entries):
            if not is_opt_in(file.node, need.use.condition):
                reported.add(owner)
                yield Finding(
                    at=owner,
                    message=f"this function is shared by all source files, but `{need.symbol}` "
                    "is a different one in each: an ODR violation",
                    symbol=need.symbol,
                    help=f"give `{need.symbol}` external linkage, or make this function `static`",
                )


def _differs_by_file(declaration: Declaration) -> bool:
    if not is_entity(declaration) or not is_internal(declaration):
        return False
    if declaration.kind is Kind.VARIABLE:
        return not is_constant(declaration) and not declaration.traits & Trait.UNSURE
    return not declaration.traits & (Trait.INLINE | Trait.CONSTEXPR | Trait.TEMPLATE | Trait.UNSURE)
