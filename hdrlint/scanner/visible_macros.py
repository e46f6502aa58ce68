"""The macros that a file has in sight, and which of them shape its declarations.

Most macros stand for an expression or a statement. The scanner learns all it needs from their
name and arguments, so it leaves them alone. It expands only those that change how the code
around them reads: `API int f(void)`, `BEGIN_NAMESPACE`, `DEFINE_SPAN(int)`, `FIELD(p, name)`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.conditions import Condition, excludes
from hdrlint.preprocessor.directives import command_line_macro
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.records import Macro
from hdrlint.preprocessor.replacements import body_tokens
from hdrlint.scanner.default_build import holds_by_default
from hdrlint.scanner.keywords import ATTRIBUTE_TRAITS, CXX
from hdrlint.scanner.macro_index import MacroIndex, MacroView
from hdrlint.scanner.records import Trait
from hdrlint.scanner.roles import role_of

_LINKAGE = frozenset(
    {"const"}
    | {word for word, trait in CXX.specifiers.items() if trait}
    | {word for word, trait in ATTRIBUTE_TRAITS.items() if trait == Trait.MERGEABLE}
)
_POSITION = attrgetter("position")


class MacroSources(Struct, frozen=True):
    """Where a file's macros can come from."""

    reach: Mask
    context: Mask  # what its includer has in sight
    inherited: tuple[Macro, ...]  # from `-D`, and from its first includer's lines above it


def macro_sources(graph: Graph, node: Node) -> MacroSources:
    inherited = [command_line_macro(define) for define in node.flags.defines]
    if (parent := node.parent) and (parent.outline.has_temporaries or not node.outline.is_guarded):
        entry = next(edge for edge in node.includers if edge.source is parent).include.position
        inherited += [
            macro
            for macro in _in_force(parent.outline.macros, entry)
            if macro.is_temporary or not node.outline.is_guarded
        ]
    return MacroSources(graph.reach.maybe(node), graph.context(node), tuple(inherited))


def _in_force(macros: Sequence[Macro], position: Position) -> Iterable[Macro]:
    latest: dict[str, Macro] = {}
    for macro in macros[: bisect_left(macros, position, key=_POSITION)]:
        if macro.body is not None:
            latest[macro.name] = macro
        elif macro.name in latest and latest[macro.name].is_temporary:
            del latest[macro.name]
    return latest.values()


class VisibleMacros:
    """One file's view: its own macros first, then its includes', then its includer's."""

    def __init__(self, index: MacroIndex, node: Node, sources: MacroSources) -> None:
        self.position: Position = 0
        self.plain: set[str] = set()  # tokens that have turned out to be no macro
        self._cxx = node.has_cxx_syntax
        self._reach = MacroView(index, sources.reach & ~node.bit)
        self._context = MacroView(index, sources.context & ~sources.reach)
        self._inherited = {macro.name: macro for macro in sources.inherited}
        self._own: dict[str, list[Macro]] = defaultdict(list)
        for macro in node.outline.macros:
            self._own[macro.name].append(macro)
        self._alternatives: dict[str, list[Macro]] = {}
        self._chosen: dict[str, Macro | None] = {}
        self._roles: dict[str, tuple[bool, bool]] = {}
        self._doubts: dict[tuple[str, int], bool] = {}
        self._tests: dict[str, bool] = {}
        self._depth = self._test_depth = 0

    def names_among(self, tokens: Iterable[str]) -> set[str]:
        words = set(tokens)
        known = self._reach.candidates(words) | self._context.candidates(words)
        known.update(self._own.keys() & words, self._inherited.keys() & words)
        return {name for name in known if self.alternatives(name)}

    def alternatives(self, name: str) -> list[Macro]:
        if (found := self._alternatives.get(name)) is None:
            found = [macro for macro in self._own.get(name, ()) if macro.body is not None]
            found += [macro for _, macro in self._reach[name]]
            if not found and name in self._inherited:
                found = [self._inherited[name]]
            found = found or [macro for _, macro in self._context[name]]
            self._alternatives[name] = found
        return found

    def shaping(self, name: str) -> Macro | None:
        """Return the definition to expand at the current position, if the macro shapes code."""
        if name in self._own:
            macro = self._own_definition(name)
            return macro if macro and self._role(name)[0] else None
        if name not in self._chosen:
            is_shaping = self._may_be_macro(name) and self._role(name)[0]
            self._chosen[name] = self._choose(self.alternatives(name)) if is_shaping else None
        return self._chosen[name]

    def any_definition(self, name: str) -> Macro | None:
        """Like `shaping`, and constants too: inside an expansion one may be about to be pasted."""
        if not self._may_be_macro(name) or name in CXX.keywords:
            return None
        if macro := self.shaping(name):
            return macro
        is_own = name in self._own
        macro = self._own_definition(name) if is_own else self._choose(self.alternatives(name))
        return macro if macro and macro.parameters is None else None

    def is_absent(self, name: str, condition: Condition) -> bool:
        """Whether a macro stands in for a function only in builds other than these."""
        return bool(condition) and all(
            macro.condition and excludes(macro.condition, condition)
            for macro in self.alternatives(name)
        )

    def pastes(self, name: str) -> bool:
        return self._role(name)[1]

    def is_doubtful(self, name: str, depth: int = 0) -> bool:
        """Whether a macro's definitions disagree on a word that decides linkage."""
        if (name, depth) not in self._doubts:
            self._doubts[name, depth] = self._disagrees(name, depth)
        return self._doubts[name, depth]

    def _may_be_macro(self, name: str) -> bool:
        if name in self.plain:
            return False
        if self._reach.may_define(name) or name in self._own or name in self._inherited:
            return True
        if self._context.may_define(name):
            return True
        self.plain.add(name)
        return False

    def _disagrees(self, name: str, depth: int) -> bool:
        bodies = [body_tokens(macro.body or "") for macro in self.alternatives(name)]
        if len({_LINKAGE.intersection(body) for body in bodies}) > 1:
            return True
        nested = self.names_among(token for body in bodies for token in body) - {name}
        if len(bodies) > 1 and any(self._hides_linkage(other) for other in nested):
            return True
        return depth < 2 and any(self.is_doubtful(other, depth + 1) for other in nested)

    def _hides_linkage(self, name: str) -> bool:
        return any(
            _LINKAGE.intersection(body_tokens(m.body or "")) for m in self.alternatives(name)
        )

    def _own_definition(self, name: str) -> Macro | None:
        own = self._own[name]
        end = bisect_left(own, self.position, key=_POSITION)
        if not end:
            return self._choose([m for _, m in self._reach[name]])
        macro = self._choose(own[max(end - limits.OWN_DEFINITIONS, 0) : end][::-1])
        return macro if macro and macro.body is not None else None

    def _choose(self, macros: Sequence[Macro]) -> Macro | None:
        if len(macros) < 2:
            return macros[0] if macros else None
        return next((m for m in macros if all(map(self._holds, m.condition))), macros[0])

    def _holds(self, test: str) -> bool:
        if test not in self._tests:
            self._tests[test] = False  # for a macro that its own condition mentions
            self._tests[test] = holds_by_default(test, self._cxx, self._value)
        return self._tests[test]

    def _value(self, name: str) -> Macro | None:
        if self._test_depth >= limits.DEFAULT_BUILD_NESTING or not self._may_be_macro(name):
            return None
        self._test_depth += 1
        macro = self._choose(self.alternatives(name))
        self._test_depth -= 1
        return macro

    def _role(self, name: str) -> tuple[bool, bool]:
        """Return whether a macro shapes code, and whether it makes names out of its arguments."""
        if name not in self._roles:
            self._roles[name] = False, False  # for a macro that mentions itself
            if name not in CXX.keywords and self._depth < limits.MACRO_NESTING:
                self._depth += 1
                roles = [self._role_of(macro) for macro in self.alternatives(name)]
                self._depth -= 1
                self._roles[name] = any(r[0] for r in roles), any(r[1] for r in roles)
        return self._roles[name]

    def _role_of(self, macro: Macro) -> tuple[bool, bool]:
        own, is_macro = role_of(macro.body or "", macro.parameters, self._cxx), self._may_be_macro
        if own.pastes or any(self._role(name)[1] for name in own.called if is_macro(name)):
            return True, True
        return own.shapes or any(self._role(name)[0] for name in own.outer if is_macro(name)), False
