"""The same files: an include that is added or respelled finds the intended file in every build.

    #include "tune.h"  // reaches "../pack.h", and is built with no `-I`
    #include "pack.h"  // so this is not found, though the examples spell it so

hdrlint sees one tree, and the builds see many: each has its own search folders, platform and
standard, and some swap a header for another. Four things must be shown, whichever it is.

1. The spelling leads to the header. A path from the file's own folder does, and so does a search
   folder that the file cannot do without (`headers.search_folders`).
2. The header is there to be found. Nothing is that the file reaches only through a header which a
   build may replace (`headers.rivals`).
3. The header exists wherever the include is compiled: on each platform, and in the oldest standard
   (`headers.availability`).
4. Where that takes an `#if`, the project has written it already: it is the branch that the use is
   in, or the condition under which the header arrives today. A condition of our own making may be
   right, but nobody has ever built it.

What the header does once it is read is the matter of the other mechanisms.
"""

import re
from collections.abc import Sequence

from hdrlint.graph.build import GUESS
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.house.style import HouseStyle
from hdrlint.headers.portability import is_platform_specific, lacking
from hdrlint.headers.providers import Providers
from hdrlint.headers.rivals import is_libc
from hdrlint.headers.spelling import Speller, Spelling
from hdrlint.impact.edits import AddInclude, RespellInclude
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.preprocessor.conditions import (
    ALWAYS,
    Condition,
    common_prefix,
    excludes,
    implies,
    implies_any,
    to_expression,
)
from hdrlint.preprocessor.lexer import NAME
from hdrlint.project.languages import Language
from hdrlint.project.platforms import platform_test
from hdrlint.scanner.macro_index import MacroView
from hdrlint.sema.project_facts import ProjectFacts


class SameFiles:
    def __init__(
        self, facts: ProjectFacts, providers: Providers, speller: Speller, style: HouseStyle
    ) -> None:
        self._style = style
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self._rivals = providers.rivals
        self._availability = providers.availability
        self._speller = speller

    def condition(self, intent: AddInclude) -> tuple[Condition, Hazard | None]:
        """Return the weakest condition under which a header serves its uses, and surely exists."""
        node, header = intent.file, intent.header
        earlier = [edge for edge in node.edges if edge.include.position < intent.before]
        branch = common_prefix(intent.conditions)
        if self._arrives(intent, earlier, ALWAYS) and not self._is_out_of_place(intent):
            return ALWAYS, None
        if header.library and not header.system:
            return self._of_library(intent, earlier, branch)
        if self._is_everywhere(header, node, branch):
            return ALWAYS, None
        if self._exists(intent, earlier, branch):
            return branch, None
        uses = _either(intent.conditions)
        if all(self._exists(intent, earlier, use) for use in intent.conditions):
            if implies(branch, uses):
                return branch, None
            if not (borrowed := self._borrowed(intent, earlier, branch))[1]:
                return borrowed
            return uses, Hazard(HazardKind.NEW_CONDITION, node, header=header)
        return self._borrowed(intent, earlier, branch)

    def spelling(self, intent: AddInclude, condition: Condition) -> tuple[Spelling, Hazard | None]:
        """Return how to name a header, and why some build may not find it so."""
        node, header = intent.file, intent.header
        given = condition + self._availability.platform_condition(node)
        spelling = self._speller.spell(node, header, given)
        route = self._reach.route(node.edges, header.bit) if header.kind.has_text else []
        gate = self._rivals.gate(route) if route else self._rivals.libc_wrapper(node, header)
        if gate and gate is not header:
            return spelling, Hazard(HazardKind.BEHIND_RIVAL, node, header=header, other=gate)
        if not spelling.is_sure:
            return spelling, Hazard(HazardKind.MAY_NOT_BE_FOUND, node, name=spelling.text)
        return spelling, None

    def hazard_of_respelling(self, intent: RespellInclude) -> Hazard | None:
        edge = intent.edge
        node, header = edge.source, edge.target
        if not intent.is_same_header:
            return Hazard(HazardKind.OTHER_HEADER, node)
        if edge.include.is_absolute and not self._speller.spell(node, header).is_sure:
            return Hazard(HazardKind.MAY_NOT_BE_FOUND, node, name=intent.spelling)
        if edge.is_miscased and self._may_mean_library(edge):
            return Hazard(HazardKind.MAY_MEAN_LIBRARY, node, name=edge.include.spelling)
        return None

    def _may_mean_library(self, edge: Edge) -> bool:
        """Whether "Python.h" may be no slip for the project's `python.h`, but spelled as meant."""
        file, header = self._facts[edge.source], edge.target
        if any(other.target is header for other in header.edges):
            return True
        is_used = any(reference.providers & header.bit for reference in file.resolution.references)
        return bool(file.unknown_uses) and not (is_used and file.reach & self._facts.opaque)

    def _of_library(
        self, intent: AddInclude, earlier: list[Edge], branch: Condition
    ) -> tuple[Condition, Hazard | None]:
        """A library's header exists where another one always brings it, by the table of each
        version. Else a use shows that it does, wherever the library is there at all."""
        node, header = intent.file, intent.header
        libraries, platform = (
            self._facts.libraries[node],
            self._availability.platform_condition(node),
        )
        bringing = libraries.always_bringing(header)
        alike = (other for each in header.library for other, _ in libraries.headers(each.table))
        for condition in (ALWAYS, branch):
            if self._reach.assures(earlier, bringing, condition + platform):
                return condition, None
        if not self._reach.assures(earlier, mask_of(alike), branch + platform):
            return branch, Hazard(HazardKind.REACHED_SOMETIMES, node, header=header)
        if not implies(branch, uses := _either(intent.conditions)):
            return uses, Hazard(HazardKind.NEW_CONDITION, node, header=header)
        return branch, None

    def _arrives(self, intent: AddInclude, earlier: list[Edge], condition: Condition) -> bool:
        given = condition + self._availability.platform_condition(intent.file)
        return self._reach.assures(earlier, intent.header.bit, given)

    def _exists(self, intent: AddInclude, earlier: list[Edge], condition: Condition) -> bool:
        """Whether a header is shown to exist wherever a condition holds."""
        node, header = intent.file, intent.header
        if self._arrives(intent, earlier, condition):
            return True
        given = condition + self._availability.platform_condition(node)
        if header.kind.has_text:
            is_reached = self._reach.maybe_through(earlier) & header.bit
            return not is_reached and _is_meant_for(header, given)
        if header.system and header.system.family in ("c", "c++"):
            # A file that keeps the C library under an `#if` is built without it too.
            is_called_for = implies_any(condition, intent.conditions)
            return (is_called_for or not self._may_lack_libc(node, header)) and (
                self._availability.has_standard_header(node, header, given)
            )
        absent = self._availability.may_lack(node, header)
        return all(excludes(given, (platform_test(target),)) for target in absent)

    def _is_everywhere(self, header: Node, user: Node, branch: Condition) -> bool:
        """Whether a header is in every implementation of the user's language."""
        system = header.system
        if system is None or self._style.is_freestanding(user) or self._may_lack_libc(user, header):
            return False
        if system.family == "c":
            return system.c_since == 1989
        is_cxx = user.language is Language.CXX and not any("__cplusplus" in t for t in branch)
        return is_cxx and system.cxx_since == 1998

    def _may_lack_libc(self, node: Node, header: Node) -> bool:
        """Whether a file reaches a header of the C library, and none of them in every build."""
        libc = self._graph.mask_where(is_libc)
        return bool(self._reach.maybe(node) & header.bit & libc) and not (
            self._reach.always(node) & libc
        )

    def _is_out_of_place(self, intent: AddInclude) -> bool:
        """Whether a header, though always reached, would look out of place without an `#if`."""
        is_lacking = bool(lacking(intent.header, self._style.targets(intent.file)))
        return is_lacking and not is_platform_specific(intent.file)

    def _borrowed(
        self, intent: AddInclude, earlier: list[Edge], branch: Condition
    ) -> tuple[Condition, Hazard | None]:
        """Return the condition under which a header arrives today, to be written once more."""
        node, header = intent.file, intent.header
        uses = _either(intent.conditions)
        uses = branch if implies(branch, uses) else uses
        written, _ = self._reach.conditions(earlier, header.bit)
        routes = sorted(route for route in written if not excludes(route, uses))
        if not routes:
            return uses, self._hazard_of_unreached(intent, bool(written), uses)
        route = _either(routes)
        if any(GUESS in test for test in route):
            return uses, Hazard(HazardKind.REACHED_AMBIGUOUSLY, node, header=header)
        given = branch + self._availability.platform_condition(node)
        condition = branch + tuple(test for test in route if not implies(given, (test,)))
        if not self._is_fixed_by_build(route, node):
            return condition, Hazard(HazardKind.REACHED_SOMETIMES, node, header=header)
        if route not in routes and condition != branch:
            return condition, Hazard(HazardKind.NEW_CONDITION, node, header=header)
        return condition, None

    def _hazard_of_unreached(
        self, intent: AddInclude, is_elsewhere: bool, uses: Condition
    ) -> Hazard | None:
        node, header = intent.file, intent.header
        if header.kind.has_text:
            kind = HazardKind.NEVER_REACHED if is_elsewhere else HazardKind.FOR_SOME_BUILDS
            return Hazard(kind, node, header=header)
        if header.system and header.system.family in ("c", "c++"):
            return Hazard(HazardKind.TOO_NEW, node, header=header)
        # With nothing else to come from, the use itself shows that the platform has the header.
        is_blind = uses or self._reach.maybe(node) & self._facts.opaque
        return Hazard(HazardKind.MAY_NOT_EXIST, node, Level.NEVER) if is_blind else None

    def _is_fixed_by_build(self, condition: Condition, node: Node) -> bool:
        """Whether a condition means the same everywhere in a file: no header defines its macros."""
        in_sight = self._reach.maybe(node) | self._graph.context(node)
        macros = MacroView(self._facts.index.macros, in_sight)
        return not any(macros[name] for name in re.findall(NAME, " ".join(condition)))


def _is_meant_for(header: Node, condition: Condition) -> bool:
    """Whether a project's header is for all builds, or for those in which a condition holds."""
    if header.platform:
        return implies(condition, (platform_test(header.platform),))
    written = [edge.condition for edge in header.includers if edge.source.stem != header.stem]
    return not written or implies_any(condition, written)


def _either(conditions: Sequence[Condition]) -> Condition:
    """Return one condition that holds wherever any of several does."""
    shared = common_prefix(conditions)
    if shared in conditions:
        return shared
    rests = dict.fromkeys(condition[len(shared) :] for condition in conditions)
    return (*shared, " || ".join(f"({to_expression(rest)})" for rest in rests))
