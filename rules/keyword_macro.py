from collections.abc import Iterator

from hdrlint.api import FileView, Finding, rule
from hdrlint.checks.keyword_macros import redefined_keywords


@rule(severity="error", replaces=["clang-diagnostic-keyword-macro"])
def keyword_macro(file: FileView) -> Iterator[Finding]:
    """A header redefines a keyword.

    ## Why
    It changes the language for all that follows, standard headers included, where the result is
    undefined. A shim under a condition, such as `#define inline __inline` for an old compiler, is
    fine, and so is a macro that the header itself undefines again. `#define private public` is no
    shim under any condition.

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
    for macro in redefined_keywords(file.node) if file.is_whole_header else ():
        message = f"the keyword `{macro.name}` is redefined for every includer"
        yield Finding(macro.position, message, symbol=macro.name)
