"""Conditions: under which `#if` tests something exists.

A condition is a tuple of tests that all hold, each in its source form, so that it is cheap to
store and a fix can write it out again. To compare conditions, each test is parsed into a formula
over atoms (`defined(X)`, `X > 2`), and the formulas are evaluated for every assignment at once,
an integer holding one bit per row of the truth table. Past its limit of atoms the answer is
"unknown", which every function here gives as False.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache, reduce
from itertools import combinations
from operator import and_, or_

from hdrlint.base import limits
from hdrlint.preprocessor.expressions import ALTERNATIVE_TOKENS, ExpressionError, evaluate
from hdrlint.preprocessor.lexer import is_name, tokenize
from hdrlint.project.platforms import SYSTEM_MACROS

Condition = tuple[str, ...]
ALWAYS: Condition = ()

_Formula = bool | str | tuple[str, tuple["_Formula", ...]]
_SYSTEM_OF = {f"defined({m})": system for system, macros in SYSTEM_MACROS.items() for m in macros}


def negate(test: str) -> str:
    formula = _parse(test)
    if test.startswith("!") and isinstance(formula, tuple) and formula[0] == "!":
        return test[1:].strip()
    is_simple = isinstance(formula, str) and " " not in formula  # an atom's tokens have blanks
    return f"!{test}" if is_simple else f"!({test})"


def conjoin(one: Condition, other: Condition) -> Condition:
    return _union(one, other) if one and other else one or other


@lru_cache(maxsize=1 << 14)
def _union(one: Condition, other: Condition) -> Condition:
    return tuple(dict.fromkeys(one + other))


def common_prefix(conditions: Sequence[Condition]) -> Condition:
    first, last = min(conditions), max(conditions)
    length = next((n for n, test in enumerate(first) if test != last[n]), len(first))
    return first[:length]


def constant_value(test: str) -> bool | None:
    """Return the value that a test has in every configuration, if it has one."""
    formula = _parse(test)
    return formula if isinstance(formula, bool) else None


def to_expression(condition: Condition) -> str:
    """Write a condition as one `#if` expression."""
    if len(condition) == 1:
        return condition[0]
    return " && ".join(f"({test})" if "||" in test or "?" in test else test for test in condition)


def truth_table(condition: Condition, columns: Mapping[str, int]) -> int:
    """Return the rows in which a condition holds, given those in which each atom does."""
    return _truth(("&&", tuple(map(_parse, condition))), columns)


def implies(premise: Condition, conclusion: Condition) -> bool:
    return not conclusion or implies_any(premise, (conclusion,))


def excludes(one: Condition, other: Condition) -> bool:
    return bool(one or other) and implies_any(one + other, ())


def implies_any(premise: Condition, alternatives: Collection[Condition]) -> bool:
    """Whether one of the alternatives holds wherever the premise does."""
    given = frozenset(premise)
    return any(map(given.issuperset, alternatives)) or _proves(given, frozenset(alternatives))


@lru_cache(maxsize=1 << 16)
def _proves(premise: frozenset[str], alternatives: frozenset[Condition]) -> bool:
    conclusion = ("||", tuple(("&&", tuple(map(_parse, tests))) for tests in alternatives))
    counterexample: _Formula = ("&&", (*map(_parse, premise), ("!", (conclusion,))))
    atoms = sorted(set(_atoms(counterexample)))
    if len(atoms) > limits.PROVER_ATOMS:
        return False
    columns = dict(zip(atoms, _columns(len(atoms)), strict=True))
    rows = (1 << (1 << len(atoms))) - 1
    return not rows & _possible_rows(columns) & _truth(counterexample, columns)


@cache
def _columns(count: int) -> list[int]:
    rows = (1 << (1 << count)) - 1
    return [rows // ((1 << (1 << column)) + 1) for column in range(count)]


def _possible_rows(columns: dict[str, int]) -> int:
    """Return the rows that agree with what is known about macros."""
    rows = -1
    for atom, column in columns.items():
        rows &= ~column | columns.get(f"defined({atom})", -1)
        if system := _SYSTEM_OF.get(atom):
            rows &= ~column | columns.get(f"defined({SYSTEM_MACROS[system][0]})", -1)
    for one, other in combinations([atom for atom in columns if atom in _SYSTEM_OF], 2):
        if _SYSTEM_OF[one] != _SYSTEM_OF[other]:
            rows &= ~(columns[one] & columns[other])
    return rows


def _truth(formula: _Formula, columns: Mapping[str, int]) -> int:
    if isinstance(formula, bool):
        return -formula
    if isinstance(formula, str):
        return columns[formula]
    connective, operands = formula
    values = [_truth(operand, columns) for operand in operands]
    if connective == "!":
        return ~values[0]
    return reduce(and_, values, -1) if connective == "&&" else reduce(or_, values, 0)


def _atoms(formula: _Formula) -> Iterator[str]:
    if isinstance(formula, str):
        yield formula
    elif isinstance(formula, tuple):
        for operand in formula[1]:
            yield from _atoms(operand)


@cache
def _parse(test: str) -> _Formula:
    return _formula([ALTERNATIVE_TOKENS.get(token, token) for token in tokenize(test)], 0)


def _formula(tokens: Sequence[str], depth: int) -> _Formula:
    outer = _outside_brackets(tokens)
    top = [tokens[index] for index in outer]
    if depth > limits.PROVER_NESTING or "?" in top:
        return _atom(tokens)
    for connective, decisive in (("||", True), ("&&", False)):
        if connective in top:
            cuts = [-1, *(index for index in outer if tokens[index] == connective), len(tokens)]
            parts = [tokens[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            operands = tuple(_formula(part, depth + 1) for part in parts)
            return decisive if decisive in operands else (connective, operands)
    if top == ["("] and tokens[-1] == ")":
        return _formula(tokens[1:-1], depth + 1)
    if top[:1] == ["!"] and all(token in ("!", "(") or is_name(token) for token in top):
        operand = _formula(tokens[1:], depth + 1)
        return not operand if isinstance(operand, bool) else ("!", (operand,))
    return _atom(tokens)


def _atom(tokens: Sequence[str]) -> _Formula:
    names = [token for token in tokens if is_name(token) and token != "false"]
    if not names:
        try:
            return bool(evaluate(tokens))
        except ExpressionError:
            return " ".join(tokens)
    if names[0] == "defined" and [t for t in tokens if t not in "()"] == ["defined", names[-1]]:
        return f"defined({names[-1]})"
    return " ".join(tokens)


def _outside_brackets(tokens: Sequence[str]) -> list[int]:
    """Return the indexes of the tokens at depth 0. A bracketed group counts as its `(`."""
    indexes = []
    depth = 0
    for index, token in enumerate(tokens):
        if depth == 0:
            indexes.append(index)
        depth += (token == "(") - (token == ")")
    return indexes
