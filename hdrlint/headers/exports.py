"""What a header provides besides its own declarations, and which headers hide behind others."""

import os
import re
from collections import defaultdict
from enum import IntEnum
from functools import cached_property

from hdrlint import stdlib
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.headers.house.fronts import is_companion
from hdrlint.headers.house.style import HouseStyle
from hdrlint.headers.mappings import Mappings
from hdrlint.headers.surroundings import surroundings_of
from hdrlint.preprocessor.lexer import position_at
from hdrlint.preprocessor.replacements import body_tokens
from hdrlint.project.conventions import OPTIONS_HEADER, is_internal
from hdrlint.project.languages import Role
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Form
from hdrlint.scanner.roles import is_half_of_pair
from hdrlint.sema.project_facts import ProjectFacts

THIRD_PARTY = (Origin.VENDORED, Origin.EXTERNAL)
_ISO_FAMILIES = ("c", "c++")
_NO_DIRECT_INCLUDE = re.compile(r"(?i)(?=.*includ).*(?:directly|instead|only|never)")


class Export(IntEnum):
    NO = 0
    OPEN = 1  # users may include either header
    HIDDEN = 2  # users should include only the exporter


class Exports:
    def __init__(self, facts: ProjectFacts, style: HouseStyle) -> None:
        project = facts.graph.project
        self.mappings = Mappings(
            os.path.join(settings.base("mapping_files"), path)
            for settings in project.reported_settings
            for path in settings.config.mapping_files
        )
        self.style = style
        self._facts = facts
        self._graph = facts.graph
        self._kinds = facts.derived.memo(self._classify)
        self._provided = facts.derived.memo(self._with_exports)
        self._fragments = facts.derived.memo(self._is_fragment)

    def kind(self, edge: Edge) -> Export:
        return self._kinds[edge.source].get(edge, Export.NO)

    def provided_by(self, node: Node) -> Mask:
        """Return a header and all that it exports."""
        return self._provided[node]

    def _with_exports(self, node: Node) -> Mask:
        mask, behind = node.bit, 0
        pending = [node]
        for exporter in pending:
            style = self.style
            is_umbrella = style.is_umbrella(exporter)
            behind |= style.brought_by(exporter, exporter) if is_umbrella else style.parts[exporter]
            onward = [edge.target for edge in self._kinds[exporter]]
            for target in onward + self._mapped_to.get(exporter, []):
                if not target.bit & mask:
                    mask |= target.bit
                    pending.append(target)
        return mask | behind

    def is_private(self, node: Node) -> bool:
        """Whether a header is marked as not for direct inclusion."""
        if node.system:
            return node.name.startswith("bits/") and node.name != "bits/stdc++.h"
        return self._facts[node].iwyu.is_private or (
            bool(self.mappings) and any(map(self.mappings.is_private, _spellings(node)))
        )

    def public_headers(self, node: Node) -> list[Node]:
        """Return the headers that are to be included in place of one."""
        names = [self._facts[node].iwyu.public_header] if node.kind.has_text else []
        if node.system and (public := stdlib.public_header(node.name)):
            names.append(f"<{public}>")
        for spelling in _spellings(node) if self.mappings else ():
            names += self.mappings.public_headers(spelling)
        headers = (self.named(name, node) for name in names if name)
        return [
            header
            for header in headers
            if header.kind.has_text or header.system or header.includers
        ]

    def named(self, spelling: str, near: Node) -> Node:
        """Return the header that a spelling in a pragma or a mapping means."""
        name = spelling[1:-1]
        anchor = near if near.kind.has_text else next((e.source for e in near.includers), near)
        found = self._graph.find(anchor, name, '"') if anchor.kind.has_text else None
        if found and found.is_sure and found.paths[0] in self._graph.files:
            return self._graph.files[found.paths[0]]
        return self._graph.header(name)

    def is_fragment(self, node: Node) -> bool:
        """Whether a header cannot stand alone, being part of whatever includes it."""
        return node.kind.has_text and self._fragments[node]

    def is_umbrella(self, node: Node) -> bool:
        outline, symbols = node.outline, self._facts[node].symbols
        is_bare = not symbols.declarations and not symbols.has_unknown_macro_call
        return (is_bare and len(outline.macros) <= bool(outline.guard)) or self.style.is_umbrella(
            node
        )

    def _is_fragment(self, node: Node) -> bool:
        if node.role is Role.FRAGMENT:
            return True
        if node.role is Role.SOURCE:
            is_compiled = node.path in self._graph.project.build.commands
            if is_compiled or not node.includers:
                return False
            return not node.edges or self._needs_includer(node) or self._needs_context(node)
        facts = self._facts[node]
        if node.outline.is_guarded:
            return refuses_direct_include(node) or self._needs_includer(node)
        includers = [edge.source for edge in node.includers if not edge.is_guess]
        return (
            facts.symbols.has_unknown_macro_call
            or any(self._is_enclosed(edge) for edge in node.includers)
            or self._borrows_braces(node)
            or (len(set(includers)) < len(includers) and self._is_reincluded(node))
            or refuses_direct_include(node)
            or self._needs_includer(node)
        )

    def _borrows_braces(self, node: Node) -> bool:
        """Match a list that stands between `LIST_START` and `LIST_END`, macros of its includer."""
        file = self._facts[node]
        return any(
            is_half_of_pair(body_tokens(macro.body or ""))
            for use in (file.resolution.unresolved if node.parent else ())
            for _, macro in file.context_macros[use.name]
        )

    def _is_enclosed(self, edge: Edge) -> bool:
        return (
            edge.source.outline.code_line < edge.include.line
            and edge.include.position in self._facts.index.peek(edge.source).enclosed_includes
        )

    @staticmethod
    def _is_reincluded(node: Node) -> bool:
        """Whether some file includes it twice, and changes a macro in between."""
        places: dict[Node, list[int]] = defaultdict(list)
        for edge in node.includers:
            places[edge.source].append(edge.include.position)
        return any(not n.is_scanned and len(places[n]) > 1 for n in places) or any(
            min(positions) < macro.position < max(positions)
            for includer, positions in places.items()
            for macro in includer.outline.macros
        )

    def _needs_includer(self, node: Node) -> bool:
        """Whether every includer itself declares something that the header uses."""
        unresolved = self._facts[node].resolution.unresolved
        unfit = (Form.TAG_POINTER, Form.TEST) if node.outline.is_guarded else (Form.TAG_POINTER,)
        names = {use.name.rpartition("::")[2] for use in unresolved if use.form not in unfit}
        names.update(self._facts[node].symbols.implied)
        includers = [
            e.source for e in node.includers if e.source.is_scanned and not e.is_forced_by_script
        ]
        if not names or not includers:
            return False
        answers = (self._facts.words.declares(includer, names) for includer in includers)
        return all(answers) if node.outline.is_guarded else next(answers)

    def _needs_context(self, node: Node) -> bool:
        """Whether a source that is included uses what only its includer's headers declare."""
        file = self._facts[node]
        names = {use.name for use in file.unknown_uses if use.form is not Form.TEST}
        others = self._graph.context(node) & ~file.reach
        return bool(names and others and self._facts.words.load_declaring(names, others))

    def _classify(self, node: Node) -> dict[Edge, Export]:
        if not node.edges:
            return {}
        iwyu = self._facts[node].iwyu
        # What a prelude provides depends on the user's platform, so `HouseStyle` says that.
        is_umbrella = node.is_header and self.is_umbrella(node) and not self.style.is_prelude(node)
        choices = _choices(node) if node.is_header else set()
        kinds = {}
        for edge in node.edges:
            target = edge.target
            is_library_part = node.origin in THIRD_PARTY and not target.system
            is_chosen = edge in choices or self.has_fallback(edge)
            is_wrapped = node.is_header and surroundings_of(self._facts, edge, target)
            if is_chosen or is_library_part or is_wrapped or self._hides(node, target):
                kinds[edge] = Export.HIDDEN
            elif is_umbrella or edge.include.line in iwyu.exported or self._is_by_habit(edge):
                kinds[edge] = Export.OPEN
            elif edge.include.keyword == "include_next":
                kinds[edge] = Export.HIDDEN
        return kinds

    def _is_by_habit(self, edge: Edge) -> bool:
        """An internal part is there for the front header's own code, and may be unused."""
        is_part = edge.target.bit & self.style.parts[edge.source]
        return is_companion(edge) or bool(is_part and not is_internal(edge.target.local_name))

    def has_fallback(self, edge: Edge) -> bool:
        """Match `#ifdef OLD / typedef char bool; / #else / #include <stdbool.h>`."""
        node, target = edge.source, edge.target
        if not (edge.condition and node.is_header and target.system):
            return False
        names = [d.name for d in self._facts[node].symbols.declarations if d.condition]
        names += [macro.name for macro in node.outline.macros if macro.condition]
        stdlib_names = filter(None, map(stdlib.lookup, names))
        return any(stdlib_name.providers[0] == target.name for stdlib_name in stdlib_names)

    def _hides(self, node: Node, target: Node) -> bool:
        if self.is_fragment(target):
            return True
        if not self.is_private(target):
            return False
        public = self.public_headers(target)
        return not public or node in public or self.is_private(node)

    @cached_property
    def _mapped_to(self) -> dict[Node, list[Node]]:
        """Return, for each public header, those that a pragma or a mapping says it provides."""
        hidden = defaultdict(list)
        for node in list(self._graph.nodes(self._graph.mask_where(self._may_be_mapped))):
            for public in self.public_headers(node):
                hidden[public].append(node)
        return hidden

    def _may_be_mapped(self, node: Node) -> bool:
        return bool(self.mappings) or any(n.verb == "private" for n in node.outline.annotations)


def refuses_direct_include(node: Node) -> bool:
    errors = (pragma for pragma in node.outline.pragmas if pragma.keyword == "error")
    return any(
        _NO_DIRECT_INCLUDE.match(error.text)
        for error in errors
        if len(error.condition) == 1 and error.condition[0].startswith(("!defined", "!(defined"))
    )


def _spellings(node: Node) -> list[str]:
    names = dict.fromkeys(edge.include.name for edge in node.includers)
    return [spelling for name in names for spelling in (f"<{name}>", f'"{name}"')]


def _choices(node: Node) -> set[Edge]:
    """Return the includes by which a header picks a back end for a platform or configuration."""
    conditional = [edge for edge in node.edges if edge.condition]
    chosen = {edge for edge in conditional if edge.is_guess or _is_platforms_own(edge.target)}
    code_spans = node.outline.code_spans
    if OPTIONS_HEADER.search(node.name):  # it switches modules on, and brings what they need
        chosen.update(e for e in conditional if e.target.kind.has_text or e.target.system)
    groups: dict[int, list[list[Edge]]] = defaultdict(list)
    for branch in node.outline.branches if conditional else ():
        inside = [e for e in conditional if branch.position < e.include.position < branch.end]
        has_code = any(branch.position < position_at(s.start) < branch.end for s in code_spans)
        if inside and not has_code:
            groups[branch.group].append(inside)
    for branches in groups.values():
        if len(branches) > 1:
            chosen.update(edge for inside in branches for edge in inside)
    return {edge for edge in chosen if not _is_by_language(edge)}


def _is_by_language(edge: Edge) -> bool:
    """Match `#ifdef __cplusplus / #include <cstdint>`: one header, spelled for each language."""
    system = edge.target.system
    if not (system and edge.source.outline.code_spans):
        return False
    is_paired = any(other.target.name == system.twin for other in edge.source.edges)
    return is_paired and all(test.endswith("defined(__cplusplus)") for test in edge.condition)


def _is_platforms_own(node: Node) -> bool:
    return bool(node.platform) or bool(node.system and node.system.family not in _ISO_FAMILIES)
