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

    A test of an option is a use too: where its header is not reached, two sources may disagree on
    a struct. If a header is named, as by the hook, the rule also reports each use of what it
    declared at the last commit and no longer does.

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
    for use, header in file.withdrawn_names:
        yield Finding(
            at=use.position,
            message=f"`{use.name}` is no longer declared in {file.spelling(header)}",
            symbol=use.name,
            help="declare it again, or stop using it",
        )
