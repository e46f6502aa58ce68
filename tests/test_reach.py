"""`Reach` on random graphs with cycles, against a plain walk in every configuration."""

import itertools
import random

import pytest

from hdrlint.graph.model import Edge, FileKind, Node
from hdrlint.graph.reach import Reach
from hdrlint.preprocessor.records import Include

GRAPHS = 40  # for each seed
MACROS = ("A", "B", "C")
GUESS = "GUESS"  # holds where an ambiguous include does mean the file that was guessed
TESTS = [*MACROS, *(f"!{macro}" for macro in MACROS)]
CONFIGURATIONS = [set(on) for n in range(5) for on in itertools.combinations((*MACROS, GUESS), n)]

pytestmark = pytest.mark.parametrize("seed", range(5))


def holds(condition, configuration):
    return all((test.lstrip("!") in configuration) != test.startswith("!") for test in condition)


class View:
    """A `Reach`, and beside it the edges that it should be answering for."""

    def __init__(self, reach, edges):
        self.reach = reach
        self.edges = edges

    def walk(self, edges, is_open):
        """Return the mask of all that some edges lead to, by way of open edges alone."""
        mask, pending = 0, list(edges)
        for edge in pending:
            if is_open(edge) and not mask & edge.target.bit:
                mask |= edge.target.bit
                pending += self.edges[edge.target]
        return mask

    def reached(self, edges, configuration):
        return self.walk(edges, lambda edge: holds(edge.condition, configuration))

    def distance(self, source, edges, wanted):
        """Return the length of a shortest route that does not pass through its source, or 0."""
        for length in range(1, len(self.edges) + 1):
            targets = {edge.target for edge in edges}
            if any(target.bit & wanted for target in targets):
                return length
            edges = [edge for target in targets - {source} for edge in self.edges[target]]
        return 0


def random_condition(chance):
    return tuple(chance.sample(TESTS, chance.choice([0, 0, 1, 1, 2])))


def random_edges(chance, source, headers):
    edges = []
    for line, target in enumerate(chance.choices(headers, k=chance.randint(0, 3)), 1):
        written, is_guess = random_condition(chance), chance.random() < 0.1
        include = Include(line, line, line, written, target.name, '"')
        condition = (*written, GUESS) if is_guess else written
        edges.append(Edge(source, target, include, condition, is_guess=is_guess))
    return edges


def random_view(chance):
    headers = [
        Node(f"{n}.h", FileKind.INCLUDED_FILE, bit=1 << n) for n in range(chance.randint(2, 9))
    ]
    nodes = [*headers, Node("a.c", FileKind.MAIN_FILE), Node("b.c", FileKind.MAIN_FILE)]
    for node in nodes:
        node.edges = random_edges(chance, node, headers)
    return View(Reach(), {node: node.edges for node in nodes})


def files(seed):
    """Yield each file of each graph. The order is random, since answers are remembered."""
    chance = random.Random(seed)
    for _ in range(GRAPHS):
        view = random_view(chance)
        yield from ((view, node) for node in chance.sample(list(view.edges), len(view.edges)))


def questions(seed):
    """Yield a view, a file, some of its includes, and a mask of one or two wanted headers."""
    chance = random.Random(seed)
    for view, node in files(seed):
        bits = [header.bit for header in view.edges if header.bit]
        edges = [edge for edge in view.edges[node] if chance.random() < 0.8]
        yield view, node, edges, chance.choice(bits) | chance.choice([0, chance.choice(bits)])


def test_maybe_follows_every_include_and_always_the_unconditional_ones(seed):
    for view, node in files(seed):
        edges = view.edges[node]
        behind = view.walk(edges, lambda edge: True)
        assert view.reach.always(node) == node.bit | view.walk(edges, lambda e: not e.condition)
        assert view.reach.maybe(node) == node.bit | behind
        assert view.reach.is_in_loop(node) == bool(node.bit & behind)


def test_the_conditions_hold_just_where_a_wanted_header_is_reached(seed):
    for view, _, edges, wanted in questions(seed):
        conditions, is_complete = view.reach.conditions(edges, wanted)
        assert is_complete
        for configuration in CONFIGURATIONS:
            is_claimed = any(holds(condition, configuration) for condition in conditions)
            assert is_claimed == bool(view.reached(edges, configuration) & wanted)


def test_a_header_is_assured_if_it_is_reached_wherever_the_condition_holds(seed):
    chance = random.Random(seed)
    for view, _, edges, wanted in questions(seed):
        condition = random_condition(chance)
        if where := [c for c in CONFIGURATIONS if holds(condition, c)]:
            expected = all(view.reached(edges, configuration) & wanted for configuration in where)
            assert view.reach.assures(edges, wanted, condition) == expected


def test_a_route_is_a_shortest_chain_of_includes(seed):
    for view, node, edges, wanted in questions(seed):
        route = view.reach.route(edges, wanted)
        assert len(route) == view.distance(node, edges, wanted)
        if route:
            assert route[0] in edges
            assert all(b in view.edges[a.target] for a, b in itertools.pairwise(route))
            assert route[-1].target.bit & wanted


def test_a_search_that_is_cut_short_says_so_and_claims_no_false_route(seed):
    """Each of 12 headers includes the next under either of two macros: 4,096 routes."""
    chance = random.Random(seed)
    nodes = [Node(f"{n}.h", FileKind.INCLUDED_FILE, bit=1 << n) for n in range(13)]
    for n, (node, target) in enumerate(itertools.pairwise(nodes)):
        for test in chance.sample([f"LEFT{n}", f"RIGHT{n}"], 2):
            node.edges.append(Edge(node, target, Include(1, 1, 1, (test,), "", '"'), (test,)))
    view = View(Reach(), {node: node.edges for node in nodes})

    for wanted in nodes[1:]:
        conditions, is_complete = view.reach.conditions(nodes[0].edges, wanted.bit)
        assert is_complete == (len(conditions) == wanted.bit)
        assert all(view.reached(nodes[0].edges, set(c)) & wanted.bit for c in conditions)
    assert not is_complete
