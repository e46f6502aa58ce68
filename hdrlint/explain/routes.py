"""Why a header or a symbol is in a file: the routes that bring it, and what keeps an include."""

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, Analysis
from hdrlint.explain import names
from hdrlint.explain.remedies import remedies
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import Text
from hdrlint.project.source import from_path
from hdrlint.scanner.macro_index import MacroView
from hdrlint.sema.references import Reference, Strength
from hdrlint.usage.unused import verdicts
from hdrlint.usage.verdicts import KeepReason, Kept, Leaked, Unused, Verdict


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
    verdicts: list[Verdict]  # on the file's own includes of it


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
    providers = providers_of(file, symbol) if subject.replace("::", "").isidentifier() else []
    if providers:
        reached = [p for p in providers if p is node or p.bit & graph.reach.maybe(node)]
        return Answer(node, symbol, [arrival_of(file, p, symbol) for p in reached or providers[:1]])
    if headers:
        in_reach = [header for header in headers if header.bit & graph.reach.maybe(node)]
        return Answer(node, "", [arrival_of(file, names.only(subject, in_reach or headers))])
    if stdlib.header(subject):
        return Answer(node, "", [arrival_of(file, graph.header(subject))])
    known = [*(other.name for other in names.all_nodes(graph)), *analysis.index.entries]
    known += [reference.symbol for reference in file.facts.resolution.references]
    raise names.unknown("header or symbol", subject, known)


def _is_about(reference: Reference, symbol: str) -> bool:
    return symbol == reference.use.name or f"::{reference.symbol}".endswith(f"::{symbol}")


def providers_of(file: AnalysedFile, symbol: str) -> list[Node]:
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


def arrival_of(file: AnalysedFile, header: Node, symbol: str = "") -> Arrival:
    reach = file.analysis.graph.reach
    routes = (reach.route([edge], header.bit) for edge in file.node.edges)
    direct = [edge for edge in file.includes if edge.target is header]
    provided = file.analysis.exports.provided_by(header) if direct else header.bit
    uses = _uses(file, provided, symbol)
    judged = [] if symbol else [_verdict(file, edge) for edge in direct]
    return Arrival(header, sorted(filter(None, routes), key=len), uses, judged)


def _verdict(file: AnalysedFile, edge: Edge) -> Verdict:
    verdict = verdicts(file)[edge]
    is_suppressed = isinstance(verdict, Unused | Leaked) and edge not in remedies(file)
    return Kept(KeepReason.SUPPRESSED) if is_suppressed else verdict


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
            requirement for requirement in file.requirements.all if requirement.providers & provided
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
