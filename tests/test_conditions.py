"""The condition prover, against gcc's answer to each `#if` under every assignment of the macros."""

import itertools
import random
import subprocess

import pytest
from conftest import needs_gcc

from hdrlint.preprocessor.conditions import excludes, implies, implies_any, negate

SEEDS = range(6)
QUESTIONS = 400
MOST_ATOMS = 16

SYSTEMS = [(), ("_WIN32",), ("_WIN32", "_WIN64"), ("__linux__",), ("__APPLE__",)]
MACROS = ["A", "B", "C", "LEVEL", "_WIN32", "_WIN64", "__linux__", "__APPLE__"]
ASSIGNMENTS = [
    {"A": a, "B": b, "C": c, "LEVEL": level, **dict.fromkeys(system, 1)}
    for a, b, c in itertools.product([None, 0, 1], repeat=3)
    for level in (1, 3)
    for system in SYSTEMS
]
EVERYWHERE = frozenset(range(len(ASSIGNMENTS)))

# The prover knows all that ties these to each other, so it must find every proof.
LOGICAL = [
    *("A", "B", "C", "defined(A)", "defined A", "defined ( B )", "defined(C)", "(LEVEL > 2)"),
    *("defined(_WIN32)", "defined(_WIN64)", "defined(__linux__)", "defined __APPLE__"),
    *("0", "1", "(2 > 3)"),
]
# It does no arithmetic, and may miss a proof about these. Some bind less tightly than `!`.
ARITHMETICAL = [
    *LOGICAL,
    *("LEVEL > 2", "LEVEL < 2", "LEVEL == 3", "A == B", "A + B", "A | B", "LEVEL & 2", "-A", "~A"),
    *("A ? B : C", "defined(A) + defined(B) > 1", "(A) == (C)", "LEVEL - 1"),
]


def expression(chance, operands, depth):
    if depth == 0 or chance.random() < 0.25:
        return chance.choice(operands)
    forms = ["!{}", "!({})", "({})", "not {}", "{} && {}", "{} || {}", "{} and {}", "({}) or ({})"]
    return chance.choice(forms).format(*(expression(chance, operands, depth - 1) for _ in "ab"))


def expressions(chance, operands):
    return [expression(chance, operands, chance.randint(0, 3)) for _ in range(40)]


def truth_table(tests):
    """Return, for each test, the numbers of the assignments under which it holds."""
    lines = []
    for row, assignment in enumerate(ASSIGNMENTS):
        lines += [f"#undef {macro}" for macro in MACROS]
        lines += [f"#define {m} {value}" for m, value in assignment.items() if value is not None]
        lines += [f"#if {test}\n{column} {row}\n#endif" for column, test in enumerate(tests)]
    command = ["g++", "-E", "-P", "-x", "c++", "-"]
    output = subprocess.check_output(command, input="\n".join(lines), text=True)
    table = {test: set() for test in tests}
    for line in filter(None, output.splitlines()):
        column, row = map(int, line.split())
        table[tests[column]].add(row)
    return table


def answers(seed, operands):
    """Yield random questions, each with the prover's answer and the true one."""
    chance = random.Random(seed)
    tests = expressions(chance, operands)
    table = truth_table(tests)

    def condition():
        return tuple(chance.sample(tests, chance.randint(0, 3)))

    def rows(condition):
        return EVERYWHERE.intersection(*(table[test] for test in condition))

    for _ in range(QUESTIONS):
        one, other = condition(), condition()
        several = [condition() for _ in range(chance.randint(0, 3))]
        covered = set().union(*map(rows, several))
        yield ("implies", one, other), implies(one, other), rows(one) <= rows(other)
        yield ("excludes", one, other), excludes(one, other), not rows(one) & rows(other)
        yield ("implies_any", one, several), implies_any(one, several), rows(one) <= covered


@needs_gcc
@pytest.mark.parametrize("seed", SEEDS)
def test_all_that_is_proved_is_true(seed):
    results = list(answers(seed, ARITHMETICAL))
    assert [question for question, proved, true in results if proved and not true] == []
    assert {proved for _, proved, _ in results} == {True, False}


@needs_gcc
@pytest.mark.parametrize("seed", SEEDS)
def test_without_arithmetic_all_that_is_true_is_proved(seed):
    results = list(answers(seed, LOGICAL))
    assert [question for question, proved, true in results if proved != true] == []
    assert {true for _, _, true in results} == {True, False}


@needs_gcc
@pytest.mark.parametrize("seed", SEEDS)
def test_a_negation_holds_just_where_its_test_does_not(seed):
    tests = expressions(random.Random(seed), [*LOGICAL, *ARITHMETICAL])
    table = truth_table(tests + [negate(test) for test in tests])
    assert [test for test in tests if table[negate(test)] != EVERYWHERE - table[test]] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_test_and_its_negation_are_known_to_be_opposites(seed):
    for test in expressions(random.Random(seed), LOGICAL):
        assert excludes((test,), (negate(test),)), test
        assert implies_any((), [(test,), (negate(test),)]), test


@pytest.mark.parametrize(("atoms", "is_proved"), [(MOST_ATOMS, True), (MOST_ATOMS + 1, False)])
def test_a_chain_of_implications_is_followed_up_to_the_limit(atoms, is_proved):
    chain = ("M1", *(f"!M{n} || M{n + 1}" for n in range(1, atoms)))
    assert implies(chain, (f"M{atoms}",)) == is_proved
    assert not implies(chain[1:], (f"M{atoms}",))
