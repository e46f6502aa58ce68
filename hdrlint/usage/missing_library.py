"""Headers of a library that a file needs and does not include.

    #include <QLabel>          // provides QWidget too, which is a base of its class
    auto *timer = new QTimer;  // so only <QTimer> is missing

Versions of a library move names from file to file, and its manual names only some of the files. So
a header is proposed only if it is called what the name is, or if the project includes it elsewhere.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from operator import attrgetter

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.libraries.records import Name, NameKind
from hdrlint.libraries.table import LibraryHeader, Table
from hdrlint.preprocessor.conditions import excludes
from hdrlint.project.conventions import FORM_PREFIX
from hdrlint.scanner.records import Form, Use
from hdrlint.sema.references import Reference, Strength
from hdrlint.usage.used import from_preludes

_DEMANDING = (Form.PLAIN, Form.CALL, Form.TAG, Form.MACRO)
_MAYBE, _PROVIDED = attrgetter("maybe"), attrgetter("provided")


def library_headers(
    file: AnalysedFile, at_hand: Mask
) -> Iterator[tuple[Reference, Node, Sequence[Edge]]]:
    """Yield each use that asks for a header, with the route by which its name may come now."""
    libraries, graph = file.libraries, file.analysis.graph
    # A header that uic writes brings the widgets of its form, whether or not it is there yet.
    includes = [e for e in file.includes if not e.target.basename.startswith(FORM_PREFIX)]
    has_form = len(includes) < len(file.includes)
    served: set[Use] = set()  # by the table of any version
    wanting: dict[Use, dict[Table, Name]] = defaultdict(dict)
    for table in libraries.tables:
        provided = libraries.provided_by(table, at_hand)
        for name, uses in libraries.uses[table].spelled.items():
            for use in (use for use in uses if _demands(file, use)):
                wanting[use].setdefault(table, name)
                served.update([use] if name.parts & provided else ())
    for use, meanings in wanting.items():
        if use in served:
            continue
        carriers = providers = 0
        for table, name in meanings.items():
            carriers |= libraries.bringing(table, name.parts, _MAYBE)
            providers |= libraries.bringing(table, name.parts, _PROVIDED)
        if any(_is_left_to_prelude(file, carriers, table) for table in meanings):
            continue
        is_forms = has_form and not carriers & graph.reach.maybe_through(includes)
        if is_forms or _is_the_projects(file, use):
            continue
        table, name = next(iter(meanings.items()))
        header = _proposal(file, use, table, name, carriers)
        if header and _surely_exists(header, meanings.keys()):
            route = graph.reach.route(includes, providers) or graph.reach.route(includes, carriers)
            yield Reference(name.qualified_name, use, Strength.SPELLED, header.bit), header, route


def _demands(file: AnalysedFile, use: Use) -> bool:
    """A file that declares a class itself has chosen to do without its header."""
    if use.form not in _DEMANDING or excludes(use.condition, file.node.platform_condition):
        return False
    if use.form is Form.PLAIN and "::" not in use.name and file.facts.lookup.visible(use.name):
        return False  # the project's `class Name;` may be all that this use needs
    is_own = use.name.partition("::")[0] in file.facts.declared
    return not (is_own or (use.form is Form.CALL and file.libraries.may_inherit(use)))


def _surely_exists(header: Node, versions: Set[Table]) -> bool:
    """Qt 6 still has `QStringListIterator`, and no longer the header of that name."""
    return bool(header.includers) or versions <= {each.table for each in header.library}


def _is_left_to_prelude(file: AnalysedFile, carriers: Mask, table: Table) -> bool:
    theirs = (node for node, _ in file.libraries.headers(table) if node.bit & from_preludes(file))
    return any(node.bit & carriers or not carriers for node in theirs)


def _is_the_projects(file: AnalysedFile, use: Use) -> bool:
    """Whether a header of the project has a name too, which the file may get from its includer."""
    word, facts = use.name.rpartition("::")[2], file.analysis.facts
    context = file.analysis.graph.context(file.node) & ~file.facts.reach
    if "::" in use.name or not context:
        return False
    declarers = facts.graph.nodes(facts.words.load_declaring({word}, context))
    return any(facts[node].defines(word) for node in declarers)


def _proposal(
    file: AnalysedFile, use: Use, table: Table, name: Name, carriers: Mask
) -> Node | None:
    graph = file.analysis.graph
    if named := _spelled_by_habit(file, table, name.name):
        # Under a class's own name there is no other library's to mistake it for.
        is_telling = carriers or name.kind is NameKind.CLASS
        return named if is_telling and _view(named, table).exported & name.parts else None
    if any(part.is_basic for part in table.parts(name.parts)):
        return None
    if name.kind is NameKind.FUNCTION and name.parts.bit_count() > 1 and file.node.has_cxx_syntax:
        return None  # overloads in several headers leave open which one a call needs
    # In a branch for another library, such as a fork of OpenSSL, the name is that one's.
    given = use.condition + file.node.platform_condition
    if not graph.reach.assures(file.includes, carriers, given):
        return None
    in_use = (
        node
        for node in graph.library_headers(table)
        if not node.system and _view(node, table).exported & name.parts
    )
    return min(in_use, key=lambda node: _distance(node, table), default=None)


def _distance(node: Node, table: Table) -> tuple[int, int, str]:
    """The header that holds the least else is nearest to a name, and then the commonest."""
    own = [part for part in _view(node, table).exported_parts if part.weight]
    return len(own), -len(node.includers), node.name


def _spelled_by_habit(file: AnalysedFile, table: Table, basename: str) -> Node | None:
    """Return <QTimer>, or <QtCore/QTimer> for a file that spells all the others so."""
    if not (header := table.header(basename)):
        return None
    spellings = [basename]
    if all("/" in node.name for node, _ in file.libraries.headers(table)):
        spellings = [each for each in table.spellings_of(header.number) if "/" in each]
    nodes = map(file.analysis.graph.header, spellings)
    return next((node for node in nodes if any(h.table is table for h in node.library)), None)


def _view(node: Node, table: Table) -> LibraryHeader:
    return next(header for header in node.library if header.table is table)
