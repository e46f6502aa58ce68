"""Which of a file's includes provide what it uses.

    #include <locale.h>  // has NULL too, but is not kept for it
    #include <stdio.h>   // kept for `stdin`, and so NULL needs no other

A name that several includes provide keeps them all, since in doubt an include stays. The exceptions
are the standard library's common names, umbrellas, and a library's headers that lead to each other.
"""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import or_

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.exports import THIRD_PARTY
from hdrlint.sema.references import Reference, Strength


@per_file
def offers(file: AnalysedFile) -> dict[Edge, Mask]:
    """Return what each include provides: its header, and all that the header exports.

    A prelude that the file does not name is provided by the first include that leads to it.
    """
    analysis, node = file.analysis, file.node
    edges = [edge for edge in node.edges if not edge.is_forced_by_script]
    offered = {edge: analysis.exports.provided_by(edge.target) for edge in edges}
    staying = (edge for edge in edges if analysis.style.is_prelude(edge.target))
    named = analysis.graph.reach.maybe_through(staying)
    for prelude in analysis.style.preludes_reached(node):
        leading = (e for e in edges if analysis.graph.reach.maybe(e.target) & prelude.bit & ~named)
        if first := next(leading, None):
            offered[first] |= analysis.style.brought_by(prelude, node)
    return offered


@per_file
def from_preludes(file: AnalysedFile) -> Mask:
    """Return all that the preludes bring which a file is, reaches, or may assume."""
    style, node = file.analysis.style, file.node
    preludes = [*style.preludes_reached(node), *style.preludes_assumed(node)]
    preludes += [node] if style.is_prelude(node) else []
    return reduce(or_, (style.brought_by(prelude, node) for prelude in preludes), 0)


@per_file
def at_hand(file: AnalysedFile) -> Mask:
    """Return all that a file's includes provide, so that it need not include any of it."""
    exports, reach, mask = file.analysis.exports, file.analysis.graph.reach, from_preludes(file)
    for edge, offer in offers(file).items():
        mask |= offer
        if exports.is_private(edge.target):  # the wrong door to the right library
            mask |= mask_of(exports.public_headers(edge.target))
        if edge.is_forced:
            mask |= reach.maybe(edge.target)
    # What only a header that some builds force can supply.
    return mask | (file.facts.reach & ~file.node.bit & ~reach.maybe_through(offers(file)))


@per_file
def shared_with_source(header: AnalysedFile) -> Mask:
    """Return what a header includes and needs: its own source need not include that again."""
    if not header.has_reliable_uses:
        return at_hand(header)
    provided = (offers(header)[edge] for edge in named_includes(header))
    return reduce(or_, provided, header.analysis.exports.provided_by(header.node))


@per_file
def named_includes(file: AnalysedFile) -> dict[Edge, str]:
    """Return the includes that provide something that the file names, each with such a name."""
    exports, offered = file.analysis.exports, reduce(or_, offers(file).values(), 0)
    wanted: dict[Mask, str] = {}
    common: dict[Mask, Reference] = {}
    for reference in file.facts.resolution.references:
        if reference.strength is Strength.POSSIBLE:
            continue
        providers, symbol = reference.providers, reference.symbol
        is_in_project = reference.entries or reference.macros
        if reference.stdlib_name and providers & offered and not is_in_project:
            common.setdefault(providers, reference)
        elif reference.is_own or providers & offered:
            wanted.setdefault(providers, symbol)
        else:
            wanted.setdefault(providers | reference.declarers, symbol)
        for spelling in exports.mappings.symbols.get(symbol, ()):
            wanted.setdefault(exports.named(spelling, file.node).bit, symbol)
    for providers, symbol in _from_libraries(file, offered):
        wanted.setdefault(providers, symbol)
    named: dict[Edge, str] = {}
    for providers, symbol in wanted.items():
        for edge in _providing(file, providers):
            named.setdefault(edge, symbol)
    # `NULL` has a dozen providers. It keeps the best one, and another only if it has no other.
    for providers in sorted(common, key=int.bit_count):
        staying = [*named, *file.own_headers, *file.tested_header]
        for edge in _best_providers(file, common[providers], staying):
            named.setdefault(edge, common[providers].symbol)
    return named


def _from_libraries(file: AnalysedFile, offered: Mask) -> Iterator[tuple[Mask, str]]:
    """Yield each library header on offer that is there for something that the file may need.

    As an umbrella does, a header yields to an included one that is a part of it.
    """
    libraries, sure = file.libraries, mask_of(e.target for e in file.includes if not e.condition)
    for table, headers in libraries.tables.items():
        included = [header.distinctive for node, header in headers if node.bit & sure]
        for node, header in headers:
            if node.bit & offered:
                whole = header.distinctive
                smaller = (each for each in included if each != whole and not each & ~whole)
                if name := libraries.uses[table].first_in(whole & ~reduce(or_, smaller, 0)):
                    yield node.bit, name.qualified_name


def _left_by_included_sources(file: AnalysedFile) -> dict[Mask, str]:
    """Return the library's names that an included `backend.c` uses and has no header for."""
    sources = (e.target for e in file.includes if e.target.kind.has_text and not e.target.is_header)
    return {
        reference.providers: reference.symbol
        for facts in map(file.analysis.facts.__getitem__, sources)
        for reference in facts.resolution.references
        if reference.stdlib_name and reference.strength is Strength.SPELLED
        if not reference.providers & facts.reach
    }


def implied_includes(file: AnalysedFile, among: Collection[Edge]) -> dict[Edge, str]:
    """Return those of some includes that provide what the file needs without naming it."""
    offered = reduce(or_, (offers(file)[edge] for edge in among), 0)
    staying = (*named_includes(file), *file.own_headers, *file.tested_header)
    sure = mask_of(edge.target for edge in staying if not edge.condition)
    unnamed = (*file.requirements.handled, *file.requirements.implied) if offered else ()
    wanted = {
        requirement.providers: requirement.symbol
        for requirement in unnamed
        if requirement.strength is Strength.IMPLIED and requirement.providers & offered
    }
    wanted |= _left_by_included_sources(file) if offered else {}
    return {
        edge: symbol
        for providers, symbol in wanted.items()
        if not (providers.bit_count() > 1 and providers & sure)  # an equal one stays anyway
        for edge in _providing(file, providers)
        if edge in among
    }


def _providing(file: AnalysedFile, providers: Mask) -> list[Edge]:
    """Return the includes to keep for a name.

    An umbrella yields to the part itself. A library's headers all lead to its basics, so of those
    only the nearest counts.
    """
    providing = [edge for edge, offer in offers(file).items() if offer & providers]
    sure = [edge for edge in providing if not edge.condition]
    if len(providing) < 2 or not sure:
        return providing
    nearest = file.analysis.graph.reach.route(sure, providers)

    def yields(header: Node) -> bool:
        is_umbrella = len(nearest) == 1 and file.analysis.exports.is_umbrella(header)
        return is_umbrella or header.origin in THIRD_PARTY

    return [
        e for e in providing if e.target.bit & providers or e in nearest or not yields(e.target)
    ]


def _best_providers(
    file: AnalysedFile, reference: Reference, staying: Collection[Edge]
) -> list[Edge]:
    assert reference.stdlib_name
    masks, ranking = file.analysis.facts.masks, reference.stdlib_name.providers
    providing = [edge for edge, offer in offers(file).items() if offer & reference.providers]
    best = masks.of(ranking[:1])
    if (first := stdlib.header(ranking[0])) and first.twin in ranking:
        best |= masks.of((first.twin,))
    first_rate = [edge for edge in providing if edge.target.bit & best]
    if any(edge in staying and not edge.condition for edge in providing):
        return first_rate
    sure = [edge for edge in first_rate or providing if not edge.condition and edge.target.system]
    ranked = sorted(sure, key=lambda edge: ranking.index(edge.target.name))
    return first_rate + ranked[:1] if ranked else providing
