from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.engine.rule import Finding, rule
from hdrlint.preprocessor.nodes import Edge, Node
from hdrlint.project.patterns import Patterns
from hdrlint.project.source import from_path


@rule(
    severity="error",
    is_default=lambda config: bool(config.forbidden_include or config.layers),
    replaces=["portability-restrict-system-includes", "build/c++11", "build/c++17"],
)
def forbidden_include(file: AnalysedFile) -> Iterator[Finding]:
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
    config = file.analysis.config
    bans = [
        b for b in config.forbidden_include if not b.files or file.node.name in Patterns(b.files)
    ]
    for edge in file.includes:
        spelling = edge.include.spelling
        names = edge.include.name, edge.target.name, spelling
        banned = (b for b in bans if any(fnmatchcase(n, h) for n in names for h in b.headers))
        if ban := next(banned, None):
            message = f"{spelling} is forbidden here"
            yield Finding(edge.include.position, message, header=edge, help=from_path(ban.reason))
        elif route := _route_upward(edge, config.layers):
            lower, upper = (
                config.layers[_layer(n, config.layers)] for n in (file.node, route[-1].target)
            )
            message = f"{spelling} leads from `{from_path(lower)}` up to `{from_path(upper)}`"
            yield Finding(edge.include.position, message, header=edge, route=route)


def _layer(node: Node, layers: Sequence[str]) -> int:
    """Return the index of the innermost layer that holds a file, or -1."""
    holders = (n for n, name in enumerate(layers) if node.name.startswith(name.strip("/") + "/"))
    return max(holders, key=lambda n: len(layers[n]), default=-1) if node.path else -1


def _route_upward(edge: Edge, layers: Sequence[str]) -> list[Edge]:
    own = _layer(edge.source, layers)
    routes, seen = [[edge]] if own > 0 else [], set()
    for route in routes:
        target = route[-1].target
        if 0 <= (layer := _layer(target, layers)) < own:
            return route
        if layer < 0 and target not in seen:
            seen.add(target)
            routes += [[*route, onward] for onward in target.edges if not onward.is_guess]
    return []
