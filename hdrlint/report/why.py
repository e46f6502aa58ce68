"""The answer of `hdrlint why`, as text."""

from collections.abc import Iterator, Sequence

from hdrlint.explain.routes import Answer, Arrival, Usage
from hdrlint.explain.views import condition_of
from hdrlint.graph.model import Edge, Node
from hdrlint.preprocessor.conditions import to_expression
from hdrlint.project.project import Origin
from hdrlint.project.source import display
from hdrlint.report.model import Span, one_line, plural, shown_path
from hdrlint.report.reasons import verdict_text
from hdrlint.sema.references import Strength

_STRENGTHS = {
    Strength.SPELLED: "spelled",
    Strength.IMPLIED: "implied",
    Strength.POSSIBLE: "possible",
}


def render(answer: Answer) -> Iterator[Span]:
    for number, arrival in enumerate(answer.arrivals):
        yield "\n" * bool(number) + one_line(_headline(answer, arrival)) + "\n", "bold"
        for route in arrival.routes:
            yield "\n", ""
            yield from _route(route)
        if arrival.uses:
            yield f"\n{_name(answer.file)} uses:\n", "bold"
            yield from _uses(arrival.uses)
        elif arrival.routes and not answer.symbol:
            yield f"\n{_name(answer.file)} uses nothing that it declares.\n", ""
        for label, reason in dict.fromkeys(map(verdict_text, arrival.verdicts)):
            yield f"{label}:", "bold green" if label in ("used", "kept") else "bold yellow"
            yield f" {one_line(reason)}\n", ""


def _name(node: Node) -> str:
    return one_line(shown_path(node.path) if node.kind.has_text else display(node.label))


def _headline(answer: Answer, arrival: Arrival) -> str:
    file, header, symbol = _name(answer.file), _name(arrival.header), display(answer.symbol)
    if symbol and arrival.header is answer.file:
        return f"`{symbol}` is declared in {file} itself"
    direct = sum(len(route) == 1 for route in arrival.routes)
    ways = ["directly"] * bool(direct)
    if indirect := len(arrival.routes) - direct:
        ways.append(f"through {plural(indirect, 'other include' if direct else 'include')}")
    verb, how = ("reaches", f" {' and '.join(ways)}") if ways else ("does not reach", "")
    if symbol:
        return f"`{symbol}` comes from {header}, which {file} {verb}{how}"
    return f"{file} {verb} {header}{how}"


def _route(route: Sequence[Edge]) -> Iterator[Span]:
    for depth, edge in enumerate(route):
        yield "  " * (depth + 1), ""
        yield _name(edge.source) + ("" if edge.is_forced else f":{edge.include.line}"), "cyan"
        is_outside = edge.source.origin is Origin.EXTERNAL
        spelling = _name(edge.target) if is_outside else display(edge.include.spelling)
        yield f"  {'-' if edge.is_forced else '#'}{edge.include.keyword} {spelling}", ""
        if condition := condition_of(edge):
            yield f"  if {condition}", "yellow"
        if edge.is_guess:
            yield f"  (may mean {_name(edge.target)})", "dim"
        yield "\n", ""


def _uses(uses: Sequence[Usage]) -> Iterator[Span]:
    width = max(len(display(use.symbol)) for use in uses)
    for use in uses:
        yield f"  {display(use.symbol):{width}}  ", ""
        yield _STRENGTHS[use.strength], "green" if use.strength is Strength.SPELLED else "dim"
        yield f"  line {use.line}" if use.line else "", "cyan"
        yield f"  if {display(to_expression(use.condition))}" if use.condition else "", "yellow"
        yield "\n", ""
