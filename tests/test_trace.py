"""Traces of random graphs in all builds at once, against a plain walk in one build."""

import random

import pytest

from hdrlint.base import limits
from hdrlint.graph.model import Edge, FileKind, Node
from hdrlint.graph.trace import Tracer
from hdrlint.preprocessor.builds import ALL, builds_of
from hdrlint.preprocessor.records import Include, Outline

TESTS = ["A", "!A", "defined(A)", "B > 1", "A || C", "defined(_WIN32)", "!defined(__APPLE__)"]


def random_source(chance):
    headers = [
        Node(f"{n}.h", FileKind.INCLUDED_FILE, outline=Outline(once_line=n % 4), bit=1 << n)
        for n in range(chance.randint(2, 7))
    ]
    source = Node("a.c", FileKind.MAIN_FILE)
    for node in (*headers, source):
        for line, target in enumerate(chance.choices(headers, k=chance.randint(1, 3)), 1):
            condition = tuple(chance.sample(TESTS, chance.choice([0, 0, 1, 2])))
            include = Include(line, line, line, condition, target.name, '"')
            node.edges.append(Edge(node, target, include, condition))
    return source


def walk(node, build, done, open_files):
    """Yield each file as it begins and as it ends. None is entered from inside itself."""
    yield node.name
    done |= {node} if node.outline.once_line else set()
    for edge in node.edges:
        if builds_of(edge.condition) & build and edge.target not in done | open_files | {node}:
            yield from walk(edge.target, build, done, open_files | {node})
    yield f"end of {node.name}"


@pytest.mark.parametrize("seed", range(100))
def test_each_build_reads_what_a_preprocessor_would(seed, monkeypatch):
    monkeypatch.setattr(limits, "READS_OF_A_HEADER", 1 << 30)
    chance = random.Random(seed)
    source = random_source(chance)
    reads = [read for each in Tracer().trace(source).reads.values() for read in each]
    for build in (1 << number for number in chance.sample(range(limits.BUILDS), 20)):
        mine = [read for read in reads if read.builds & build]
        events = [(read.start, 0, read.node.name) for read in mine]
        events += [(read.end, 1, f"end of {read.node.name}") for read in mine]
        assert [name for *_, name in sorted(events)] == list(walk(source, build, set(), set()))


def sampled(*tests):
    """Leave out the build that takes every branch."""
    return builds_of(tests) >> 1


def test_the_sample_obeys_logic_and_knows_the_platforms():
    assert sampled("A || B") == sampled("A") | sampled("B")
    assert sampled("!A") == (ALL >> 1) & ~sampled("A")
    assert sampled("A") & ~sampled("defined(A)") == 0
    assert sampled("defined(_WIN64)") & ~sampled("defined(_WIN32)") == 0
    assert builds_of(("defined(_WIN32)", "defined(__linux__)")) == builds_of(("0",)) == 0


@pytest.mark.parametrize("sign", ["", "!"])
def test_the_end_of_a_long_chain_is_in_the_sample(sign):
    chain = [f"{sign}defined(OPTION_{number})" for number in range(40)]
    assert sampled(*chain, "defined(LAST)")
