"""The same text: a header is first read under the same pragmas, and inside the same braces.

    #include "hdr.h"       // looks needless, for the next line brings it too
    #pragma pack(push, 1)
    #include "wire.h"      // but there its structs would be packed

Each kind of pragma has a timeline, as a macro has, and so has each `using namespace`. Braces are
found by going up the includes that lead to a header.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from hdrlint.graph.model import Edge, Node
from hdrlint.graph.trace import Trace
from hdrlint.headers.surroundings import takes_linkage
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.roster import Roster
from hdrlint.impact.same_text.timeline import Setting, Timeline, Value
from hdrlint.preprocessor.builds import ALL, Builds, builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE
from hdrlint.preprocessor.records import Pragma
from hdrlint.project.languages import Language
from hdrlint.scanner.records import Kind, Symbols
from hdrlint.sema.project_facts import ProjectFacts

_DIAGNOSTICS = "#pragma diagnostic"
_PACK = "#pragma pack"
_LASTING = re.compile(
    r"(?P<diagnostic>warning|(?:GCC|clang) diagnostic|(?:nv_)?diag)|(?:GCC |clang )?(?:push_|pop_)?"
    r"(?P<kind>pack|visibility|attribute|options|target|optimize|poison|macro|section|\w+_seg"
    r"|STDC \w+|float_control|scalar_storage_order|ms_struct|(?:un)?managed)\b"
)
_OF_OPTIONS = ("target", "optimize")  # `pop_options` takes them back
_RESET = re.compile(r"pop|pack ?\( ?\)")
_PACK_HEADER = re.compile(r"(?i)p(?:sh|op)pack\d*\.h")  # Windows spells the pragma as an include
_C_LINKAGE = 'extern "C"'


class LexicalState:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._places = places
        self._setters = Roster(facts.graph, self._settings_of)
        self._enclosers = Roster(facts.graph, self._encloses)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root, within = replay.root, replay.within
        by_state = self._settings_of(root)
        for found in self._setters.among(within).values():
            for state, settings in found.items():
                by_state[state] += settings
        for state, settings in by_state.items():
            yield from self._under(replay, state, Timeline(replay, settings))
        if self._enclosers.mask(within) or self._encloses(root):
            for node in replay.moved:
                yield from self._inside(replay, node)

    def _under(self, replay: Replay, state: str, timeline: Timeline) -> Iterator[Loss]:
        moved = [node for node in timeline.setters if node.bit & replay.moved_mask]
        is_layout = state.startswith("#") and state != _DIAGNOSTICS
        for node in replay.after.reads if moved else replay.moved:
            if not (node.kind.has_text or is_layout):
                continue
            places = self._places.code(node) if node.kind.has_text else [(0, ALL)]
            for position, builds in places:
                shifts = [*timeline.shifts(node, position, builds)]
                shifts += timeline.on_arrival(node, 0) if state == _PACK else ()
                # Silencing a warning for more code does no harm.
                if shift := next((s for s in shifts if s.old or state != _DIAGNOSTICS), None):
                    hazard = Hazard(
                        HazardKind.OTHER_STATE, replay.root, Level.HARM, node, name=state
                    )
                    yield replay.loss(hazard, shift.builds, moved, node)
                    break

    def _inside(self, replay: Replay, node: Node) -> Iterator[Loss]:
        if node.kind.has_text and not self._places.code(node):
            return
        old, new = (
            self._braces(trace, replay.root, node) for trace in (replay.before, replay.after)
        )
        for around in {**old, **new}:
            differing = (old.get(around, 0) ^ new.get(around, 0)) & replay.after.builds(node)
            if differing:
                name = around if isinstance(around, str) else "the code around an include"
                hazard = Hazard(HazardKind.OTHER_STATE, replay.root, Level.HARM, node, name=name)
                yield replay.loss(hazard, differing, [], node)
                return

    def _braces(self, trace: Trace, root: Node, node: Node) -> dict[Edge | str, Builds]:
        """Return what stands around the reads of a header, and would change its meaning."""
        found: dict[Edge | str, Builds] = defaultdict(int)
        for read in trace.reads.get(node, ()):
            for around in filter(None, map(self._around, read.edges())):
                if around != _C_LINKAGE or self._minds_linkage(root, node):
                    found[around] |= read.builds
        return found

    def _encloses(self, node: Node) -> bool:
        return any(map(self._around, node.edges))

    def _around(self, edge: Edge) -> Edge | str | None:
        symbols, include = self._facts[edge.source].symbols, edge.include
        if include.position in symbols.enclosed_includes:
            return edge
        if symbols.pragmas and include.line > edge.source.outline.code_line:
            return edge  # a macro above it may stand for a pragma
        return _C_LINKAGE if include.position in symbols.wrapped_includes else None

    def _minds_linkage(self, root: Node, header: Node) -> bool:
        if root.language is Language.C:
            return False
        if header.system:
            return header.system.family == "c++"
        return header.is_opaque or header.has_cxx_syntax or takes_linkage(self._facts, header)

    def _settings_of(self, node: Node) -> dict[str, list[Setting]]:
        """Return the states that a file sets for other files: over an include, or past its end."""
        found: dict[str, list[Setting]] = defaultdict(list)
        stacks: dict[str, list[Value]] = defaultdict(list)
        for state, pragma in _lasting_pragmas(node, self._facts[node].symbols):
            stack, settings = stacks[state], found[state]
            value: Value = pragma.text
            if _RESET.search(pragma.text):
                value = stack.pop() if stack else None
            elif "push" in pragma.text or "psh" in pragma.text:
                stack.append(settings[-1].value if settings else None)
            value = value and (state == _DIAGNOSTICS or value)
            settings.append(Setting(node, pragma.position, builds_of(pragma.condition), value))
        includes = [include.position for include in node.outline.includes]
        for state, (first, *_, last) in [(s, each) for s, each in found.items() if len(each) > 1]:
            if not (last.value or any(first.position < at < last.position for at in includes)):
                del found[state]
        for each in self._facts[node].symbols.declarations:
            if each.kind is Kind.DIRECTIVE and not each.scope:
                setting = Setting(node, each.position, builds_of(each.condition), True)
                found[f"using namespace {each.signature}"].append(setting)
        return found


def _lasting_pragmas(node: Node, symbols: Symbols) -> Iterator[tuple[str, Pragma]]:
    """Yield each pragma that holds for the lines below it, with the state that it sets."""
    pragmas = [pragma for pragma in node.outline.pragmas if pragma.keyword == "pragma"]
    pragmas += [
        Pragma("pragma", f"pack {each.name.lower()}", each.position, each.line, each.condition)
        for each in node.outline.includes
        if _PACK_HEADER.fullmatch(each.name)
    ]
    # Those that come from macros have no place. What they leave set, they leave at the end.
    pragmas += [Pragma("pragma", text, END_OF_FILE, 0, ()) for text in symbols.pragmas]
    for pragma in sorted(pragmas, key=lambda pragma: pragma.position):
        if match := _LASTING.match(pragma.text):
            kind = "options" if match["kind"] in _OF_OPTIONS else match["kind"]
            yield f"#pragma {kind}" if kind else _DIAGNOSTICS, pragma
