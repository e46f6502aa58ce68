"""What changes for the proof where a header is left with only the declaration of a class.

The header itself loses nothing, if some declaration is still in sight. Its readers follow the types
of what they name, and so ask for the body themselves. Only a template can hide a name from them:

    template <class T> int count(T &owner) { return owner.last()->size; }  // and `Entry *last()`
"""

from collections.abc import Iterator, Mapping, Sequence

from hdrlint.analysis import AnalysedFile, Analysis, per_file
from hdrlint.checks.forwarding.light import last_word, light_view
from hdrlint.graph.model import Edge, Node
from hdrlint.impact.edits import RemoveInclude
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.replay import Edit, Loss, Replay, precede
from hdrlint.project.project import Origin

Removals = Mapping[Edge, RemoveInclude]


def is_for_size(causes: Sequence[Edge], removals: Removals) -> bool:
    return all(edge in removals and removals[edge].is_for_size for edge in causes)


def is_declared(analysis: Analysis, loss: Loss, root: Node, edit: Edit, removals: Removals) -> bool:
    """Whether a header loses only the body of a class, and a declaration takes its place."""
    user, requirement = loss.hazard.file, loss.requirement
    if requirement is None or not is_for_size(loss.causes, removals):
        return False
    light = light_view(analysis.file(user))
    if not light.can_spare(requirement):
        return False
    name = last_word(requirement.symbol)
    if name not in light.spared or light.declares(name):
        return True
    trace, scope = edit.after.trace(root), light.scope_of(name)
    declaring = [
        node
        for node in trace.reads
        for edge in node.edges
        if edge in removals
        if any((each.name, each.scope) == (name, scope) for each in removals[edge].declarations)
    ]
    if user in declaring:
        return True
    declaring += analysis.graph.nodes(light.declarers(name) & trace.headers & ~user.bit)
    return not trace.builds(user) & ~precede(trace, declaring, user, light.first_use(name))


def losses_of_templates(analysis: Analysis, root: Node, edit: Edit) -> Iterator[Loss]:
    """Yield the classes that go, though a template that stays names a member that has one."""
    replay = Replay(edit, root)
    staying = [node for node in replay.after.reads if node.kind.has_text and node is not root]
    files = [analysis.file(node) for node in staying] if replay.gone else []
    templates = [(file.node, words) for file in files if (words := _words_of_templates(file))]
    for file in files if templates else ():
        for body, handles in _handles(file):
            users = (node for node, words in templates if not words.isdisjoint(handles))
            if body in replay.gone and any(user is not file.node for user in users):
                hazard = Hazard(HazardKind.LOST_CLASSES, root, header=body)
                yield replay.loss(hazard, replay.gone[body], [body])


@per_file
def _words_of_templates(file: AnalysedFile) -> frozenset[str]:
    """Return the members and functions that a header names, if any of its code is generic."""
    symbols = file.symbols
    if {"template", "auto"}.isdisjoint(symbols.words.split()):
        return frozenset()
    return symbols.members.union(file.facts.open_calls)


@per_file
def _handles(file: AnalysedFile) -> list[tuple[Node, set[str]]]:
    light = light_view(file)
    names = light.spared if file.node.origin is Origin.OWN else ()
    return [(body, light.bodies.handles(name)) for name in names for body in light.definers(name)]
