from collections.abc import Iterator

from hdrlint.api import FileView, Finding, from_path, rule
from hdrlint.checks.layers import bans_in, is_banned, layer_of, route_upward


@rule(
    severity="error",
    is_default=lambda config: bool(config.forbidden_include or config.layers),
    replaces=["portability-restrict-system-includes", "build/c++11", "build/c++17"],
)
def forbidden_include(file: FileView) -> Iterator[Finding]:
    """An include names a banned header, or leads to a higher layer.

    ## Why
    Architecture that nothing checks wears away, one convenient include at a time.

    ## Bad
    ```toml
    # .hdrlint.toml
    [[forbidden-include]]
    headers = ["regex"]
    reason = "it is slow to compile; use RE2"
    ```
    ```cpp
    // match.cpp
    #include <regex>
    std::regex pattern("a+");
    ```

    ## Good
    ```cpp
    // match.cpp
    #include <re2/re2.h>
    RE2 pattern("a+");
    ```

    ## Options
    Each `[[forbidden-include]]` bans `headers` (wildcards, matched against the name as included
    and the path from the root) in `files` (all, if unset), with a `reason`. `layers` lists folders
    from the highest to the lowest: none may include one above it, directly or through files that
    are in no layer.
    """
    settings = file.settings
    bans = bans_in(file.node, settings)
    for edge in file.includes:
        spelling = edge.include.spelling
        if ban := next((ban for ban in bans if is_banned(edge, ban, settings)), None):
            message = f"{spelling} is forbidden here"
            yield Finding(edge.include.position, message, header=edge, help=from_path(ban.reason))
        elif route := route_upward(edge, settings):
            lower, upper = layer_of(file.node, settings), layer_of(route[-1].target, settings)
            message = f"{spelling} leads from `{from_path(lower)}` up to `{from_path(upper)}`"
            yield Finding(edge.include.position, message, header=edge, route=route)
