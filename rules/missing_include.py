from collections.abc import Iterator

from hdrlint.api import AddInclude, FileView, Finding, rule


@rule(
    severity="error",
    replaces=["misc-include-cleaner", "build/include_what_you_use"],
    follows_headers=True,
)
def missing_include(file: FileView) -> Iterator[Finding]:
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
    for missing in file.missing_includes:
        if not missing.is_reached:
            yield Finding(
                at=missing.first_use.position,
                message=f"`{missing.symbol}` comes from {file.spelling(missing.header)}, "
                "which this file does not reach",
                symbol=missing.symbol,
                header=missing.header,
                fix=AddInclude(file.node, missing.header, missing.needed_by, missing.conditions),
            )
