"""Options that a file tests without reaching the header that sets them.

    struct meter {
    #ifdef WITH_PEAKS   // from options.h, which only some of the sources read first
        long peak;
    #endif

Such a file compiles either way, and silently means something else. But many macros are meant to be
set by one user and not by the next, so the name of the macro or of its header must say "option".
"""

from collections.abc import Iterator

from hdrlint.analysis import AnalysedFile, Analysis, per_project
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.effects import describes_options
from hdrlint.preprocessor.lexer import END_OF_FILE, Position
from hdrlint.project.conventions import BUILD_OPTION, PLATFORM_MACRO, TEST_PATH
from hdrlint.project.project import Origin
from hdrlint.scanner.macro_index import MacroView
from hdrlint.scanner.records import Form, Kind
from hdrlint.sema.references import Reference, Strength


def unreached_options(file: AnalysedFile) -> Iterator[tuple[Reference, Node]]:
    analysis, facts = file.analysis, file.facts
    tests = [use for use in facts.resolution.unresolved if use.form is Form.TEST]
    if not tests or _is_blind(analysis, facts.reach):
        return
    macros = MacroView(analysis.index.macros, _headers_of_macros(analysis) & ~facts.reach)
    for use in tests:
        if len(definitions := macros[use.name]) != 1:
            continue
        ((header, macro),) = definitions
        if not macro.condition and _is_option(analysis, use.name, header) and _is_for(file, header):
            yield Reference(use.name, use, Strength.SPELLED, header.bit, macros=definitions), header


def options_of_layout(file: AnalysedFile, header: Node) -> list[str]:
    """Return the options of a header that pick members of a file's classes, for some readers only.

    Those readers disagree on the layout today, so to change what the test sees is the repair.
    """
    if not file.node.is_header or header.bit & file.facts.reach:
        return []
    branches, declarations = file.outline.branches, file.symbols.declarations

    def is_in_class(test: Position) -> bool:
        end = max(branch.end for branch in branches if branch.position <= test <= branch.end)
        above = [each for each in declarations if each.position < end]
        last = max(above, key=lambda each: each.position, default=None)
        return last is not None and last.kind is Kind.CLASS and last.position < test

    options = (each.use for each, setter in unreached_options(file) if setter is header)
    return [use.name for use in options if is_in_class(use.position)]


@per_project
def _headers_of_macros(analysis: Analysis) -> Mask:
    return analysis.graph.mask_where(
        lambda node: (
            node.kind.has_text
            and node.is_scanned
            and node.outline.code_line == END_OF_FILE
            and not node.outline.is_table
        )
    )


def _is_blind(analysis: Analysis, reach: Mask) -> bool:
    return bool(reach & analysis.facts.opaque & ~analysis.facts.system)


def _is_option(analysis: Analysis, name: str, header: Node) -> bool:
    guard = header.outline.guard
    if PLATFORM_MACRO.fullmatch(name) or (guard and guard.defined == name):
        return False
    if not (describes_options(header) or BUILD_OPTION.fullmatch(name)):
        return False
    is_flag = name in analysis.graph.defines or analysis.project.scripts.mention(name)
    return not is_flag and analysis.facts.words.load_declaring({name}) == header.bit


def _is_for(file: AnalysedFile, options: Node) -> bool:
    """Whether the options are meant for a file, and some source reads it without them."""
    analysis, node = file.analysis, file.node
    graph = analysis.graph
    if (
        options.origin not in (Origin.OWN, Origin.GENERATED)
        or options.platform
        or not options.includers
        or not graph.may_rely_on(node, options)
        or TEST_PATH.search(node.local_name)
        or TEST_PATH.search(options.local_name)
    ):
        return False
    if not node.is_header:
        return not node.includers
    sources = (each for each in includers_of([node]) if not each.kind.is_includable)
    reaches = [graph.reach.maybe(s) for s in sources if not TEST_PATH.search(s.local_name)]
    return (
        any(reach & options.bit for reach in reaches)
        and any(not (reach & options.bit or _is_blind(analysis, reach)) for reach in reaches)
        and not analysis.visibility.is_public(node)
    )
