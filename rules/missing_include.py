from collections.abc import Iterator

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.intents import AddInclude
from hdrlint.engine.rule import Finding, rule


@rule(
    severity="error",
    replaces=["misc-include-cleaner", "build/include_what_you_use"],
    follows_headers=True,
)
def missing_include(file: AnalysedFile) -> Iterator[Finding]:
    """A symbol is used, and its header is not reached at all.

    ## Why
    A source file like this does not compile. A header like this compiles only after the right
    other includes, so each new user has to find out which those are.

    ## Bad
    ```c
    // sensor.h
    #pragma once
    uint32_t sensor_serial(void);
    ```

    ## Good
    ```c
    // sensor.h
    #pragma once
    #include <stdint.h>
    uint32_t sensor_serial(void);
    ```
    """
    for gap in file.gaps:
        if not gap.is_reached:
            yield Finding(
                at=gap.first_use.position,
                message=f"`{gap.symbol}` comes from {file.spelling(gap.header)}, "
                "which this file does not reach",
                symbol=gap.symbol,
                header=gap.header,
                fix=AddInclude(file.node, gap.header, gap.first_use.position, gap.conditions),
            )
