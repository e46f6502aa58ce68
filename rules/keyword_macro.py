from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.rule import Finding, rule
from hdrlint.symbols.keywords import ISO_C, ISO_CXX


@rule(severity="error", replaces=["clang-diagnostic-keyword-macro"])
def keyword_macro(file: AnalysedFile) -> Iterator[Finding]:
    """A header redefines a keyword.

    ## Why
    It changes the language for all that follows, standard headers included, where the result is
    undefined. A shim under a condition, such as `#define inline __inline` for an old compiler, is
    fine, and so is a macro that the header itself undefines again.

    ## Bad
    ```cpp
    // testable.hpp
    #pragma once
    #define private public
    ```

    ## Good
    ```cpp
    // testable.hpp
    #pragma once
    #define TESTABLE(Test) friend class Test
    ```
    """
    if not file.is_header:
        return
    keywords = ISO_CXX if file.node.has_cxx_syntax else ISO_C
    last = {macro.name: macro for macro in file.outline.macros if macro.name in keywords}
    for name, macro in last.items():
        if macro.body not in (None, name) and not macro.condition and not file.node.platform:
            message = f"the keyword `{name}` is redefined for every includer"
            yield Finding(macro.position, message, symbol=name)
