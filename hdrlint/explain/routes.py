"""Why a header or a symbol is in a file: the routes that bring it, and what keeps an include."""

from collections.abc import Iterator

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.explain import names
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import Text
from hdrlint.project.source import from_path
from hdrlint.scanner.macro_index import MacroView
from hdrlint.sema.references import Reference, Strength
from hdrlint.usage.analysis import AnalysedFile, Analysis


class Usage(Struct, frozen=True):
    symbol: str
    strength: Strength
    line: int  # 0 where no one token is to blame
    condition: Condition


class Arrival(Struct, frozen=True):
    """How one header gets into the file."""

    header: Node
    routes: list[list[Edge]]  # a shortest one through each of the file's includes that has one
    uses: list[Usage]
    remarks: list[str]  # on a direct include: what else keeps it, or that nothing does


class Answer(Struct, frozen=True):
    file: Node
    symbol: str  # empty if a header was asked about
    arrivals: list[Arrival]

    @property
    def is_reached(self) -> bool:
        return any(arrival.routes or arrival.header is self.file for arrival in self.arrivals)


def explain(analysis: Analysis, node: Node, subject: str) -> Answer:
    graph, file = analysis.graph, analysis.file(node)
    headers = names.matching(graph, subject)
    if not headers and stdlib.header(bare := subject.strip('<>"')) and bare != subject:
        headers = [graph.header(bare)]
    symbol = from_path(subject)
    providers = _providers(file, symbol) if subject.replace("::", "").isidentifier() else []
    if providers:
        reached = [p for p in providers if p is node or p.bit & graph.reach.maybe(node)]
        return Answer(node, symbol, [_arrival(file, p, symbol) for p in reached or providers[:1]])
    if headers:
        in_reach = [header for header in headers if header.bit & graph.reach.maybe(node)]
        return Answer(node, "", [_arrival(file, names.only(subject, in_reach or headers), "")])
    if stdlib.header(subject):
        return Answer(node, "", [_arrival(file, graph.header(subject), "")])
    known = [*(other.name for other in names.all_nodes(graph)), *analysis.index.entries]
    known += [reference.symbol for reference in file.facts.resolution.references]
    raise names.unknown("header or symbol", subject, known)


def _is_about(reference: Reference, symbol: str) -> bool:
    return symbol == reference.use.name or f"::{reference.symbol}".endswith(f"::{symbol}")


def _providers(file: AnalysedFile, symbol: str) -> list[Node]:
    """Return what the file's uses of a symbol resolve to; with no use, whatever declares it."""
    graph, index = file.analysis.graph, file.analysis.index
    references = [
        reference for reference in file.facts.resolution.references if _is_about(reference, symbol)
    ]
    name = symbol.rpartition("::")[2]
    found = [
        node for reference in references for node, _ in (*reference.entries, *reference.macros)
    ]
    stdlib_names = [reference.stdlib_name for reference in references] or [stdlib.lookup(symbol)]
    found += [
        graph.header(h)
        for stdlib_name in stdlib_names
        if stdlib_name
        for h in stdlib_name.providers
    ]
    if not references:
        declaring = file.analysis.facts.words.load_declaring(set(symbol.split("::")))
        found += [
            node
            for node, declaration in index.entries.get(name, ())
            if f"::{declaration.qualified_name}".endswith(f"::{symbol}")
        ]
        found += [node for node, _ in MacroView(index.macros, declaring | file.facts.reach)[symbol]]
    if any(reference.is_own for reference in references) or symbol in file.facts.declared:
        found.append(file.node)
    return list(dict.fromkeys(found))


def _arrival(file: AnalysedFile, header: Node, symbol: str) -> Arrival:
    reach = file.analysis.graph.reach
    routes = (reach.route([edge], header.bit) for edge in file.node.edges)
    direct = [edge for edge in file.includes if edge.target is header]
    provided = file.analysis.exports.provided_by(header) if direct else header.bit
    uses = _uses(file, provided, symbol)
    remarks = [] if symbol else [remark for edge in direct for remark in _remarks(file, edge, uses)]
    return Arrival(
        header, sorted(filter(None, routes), key=len), uses, list(dict.fromkeys(remarks))
    )


def _uses(file: AnalysedFile, provided: Mask, symbol: str) -> list[Usage]:
    """Return the first and strongest use of each thing that some headers give the file."""
    references = [
        reference
        for reference in file.facts.resolution.references
        if (reference.providers | reference.declarers) & provided
        and (not symbol or _is_about(reference, symbol))
    ]
    found = [(n.symbol, n.strength, n.use.position, n.use.condition) for n in references]
    if not symbol:
        requirements = (
            requirement
            for requirement in file.facts.requirements.all
            if requirement.providers & provided
        )
        spelled = {
            name
            for reference in references
            for name in (reference.symbol, reference.symbol.split("::")[-1])
        }
        found += [
            (w.symbol, w.strength, -1, w.condition) for w in requirements if w.symbol not in spelled
        ]
    positions = [position for _, _, position, _ in found if position >= 0]
    sources = file.analysis.project.sources
    places = Text(sources.text(file.node.path)).locate(positions) if positions else {}
    uses: dict[str, Usage] = {}
    for name, strength, position, condition in sorted(found, key=lambda f: (-f[1], f[2] < 0, f[2])):
        line = places[position][0] if position >= 0 else 0
        uses.setdefault(name, Usage(name, strength, line, condition))
    return list(uses.values())


def _remarks(file: AnalysedFile, edge: Edge, uses: list[Usage]) -> Iterator[str]:
    analysis, target = file.analysis, edge.target
    if leak := next((leak for leak in file.leaks if leak.edge is edge), None):
        yield f"leaked: only {leak.source.label} needs it, for `{leak.references[0].symbol}`"
    elif edge in file.idle_includes:
        yield "unused: nothing keeps it"
    elif reasons := list(_standing_reasons(file, edge)):
        yield from (f"kept: {reason}" for reason in reasons)
    elif not uses:
        others = [other for other in file.node.edges if other is not edge]
        after = analysis.graph.reach.with_edges({file.node: others})
        breaks = analysis.impact.after_removing(file.node, after, [edge])
        diff = [f"kept: without it the file would lose {broken.reason}" for broken in breaks]
        yield from diff[:5] or [f"kept: {target.label} may matter in a way that no name shows"]


def _standing_reasons(file: AnalysedFile, edge: Edge) -> Iterator[str]:
    """Yield what keeps an include whatever the file uses."""
    target = edge.target
    if edge in file.own_headers:
        yield "it is the file's own header"
    if edge.include.line in file.facts.iwyu.kept:
        yield "a pragma says so"
    if file.analysis.exports.kind(edge):
        yield "the file exports it to its includers"
    if edge.include.position in file.symbols.enclosed_includes:
        yield "it is included inside a declaration"
    if target.is_opaque:
        yield "hdrlint cannot see what it declares"
    elif target.path and file.analysis.facts.effects[target]:
        yield "it works by effect, such as a setting, a pragma or a registration"
    if not file.has_reliable_uses:
        yield "the file is a fragment or not plain C or C++, so its includes are not judged"
