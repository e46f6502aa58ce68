"""A fixed sample of builds, so that a condition becomes a set, and a set one integer.

    #if defined(_WIN32) && !defined(LEAN)  // holds in some of the builds
    #else                                  // and this in all the others

A build is one platform, and one answer to every other test. The answers come from a hash of the
test, so they are the same in every run. A third of the builds say yes to most tests and a third say
no to most, which reaches the end of a long `#elif` chain and the bottom of a deep nest.

A sample can miss a rare case, and two things err on the safe side. A condition that few builds meet
is given more. And one build takes every branch at once, so that no route goes unwalked.
"""

from functools import cache, lru_cache
from hashlib import shake_128

from hdrlint.base import limits
from hdrlint.base.memo import Memo
from hdrlint.preprocessor.conditions import ALWAYS, Condition, excludes, truth_table
from hdrlint.project.platforms import SYSTEM_MACROS

Builds = int  # one bit each
ALL: Builds = (1 << limits.BUILDS) - 1

_EVERY_BRANCH: Builds = 1
REAL: Builds = ALL & ~_EVERY_BRANCH  # for questions about branches that exclude each other
_MOSTLY_YES: Builds = (1 << limits.BUILDS // 3) - 1
_MOSTLY_NO: Builds = _MOSTLY_YES << limits.BUILDS // 3
# The usual targets have the most branches, so they get the most builds. "" is any other system.
_PLATFORMS = (*("windows", "linux") * 6, *("macos", "") * 2, *SYSTEM_MACROS)
_SYSTEM_OF = {macro: system for system, macros in SYSTEM_MACROS.items() for macro in macros}


@lru_cache(maxsize=1 << 14)
def builds_of(condition: Condition) -> Builds:
    """Return the builds in which a condition holds."""
    builds = ALL & truth_table(condition, _columns)
    if builds.bit_count() < limits.FEWEST_BUILDS:
        if excludes(condition, ALWAYS):
            return 0
        drawn, draws = ALL, 0
        while drawn.bit_count() > 2 * limits.FEWEST_BUILDS:
            drawn &= _coins(f"{condition}{draws}")
            draws += 1
        builds |= drawn
    return builds | _EVERY_BRANCH


def _column(atom: str) -> Builds:
    if atom.isidentifier():
        return _columns[f"defined({atom})"] & (ALL if atom in _SYSTEM_OF else _answers(atom))
    macro = atom.removeprefix("defined(").removesuffix(")")
    if system := _SYSTEM_OF.get(macro):
        return _on(system) & (ALL if macro == SYSTEM_MACROS[system][0] else _coins(atom))
    return _answers(atom)


_columns = Memo(_column)


def _answers(atom: str) -> Builds:
    first, second, third = (_coins(f"{atom}{draw}") for draw in range(3))
    return (first | (second | third) & _MOSTLY_YES) & (second & third | ~_MOSTLY_NO)


def _coins(seed: str) -> Builds:
    digest = shake_128(seed.encode(errors="replace")).digest(limits.BUILDS // 8)
    return int.from_bytes(digest, "little")


@cache
def _on(system: str) -> Builds:
    count = len(_PLATFORMS)
    first_of_each_round = sum(1 << start for start in range(0, limits.BUILDS, count))
    places = (place for place, name in enumerate(_PLATFORMS) if name == system)
    return ALL & sum(first_of_each_round << place for place in places)
