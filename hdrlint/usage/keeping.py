"""The standing reasons to keep an include: those that hold whatever the file uses.

    #define STB_IMAGE_IMPLEMENTATION
    #include "stb_image.h"  // included to be read, though nothing in it is named

The first reason that applies is the one that `why` gives. A reason that depends on what else would
go with the include is no standing one: that is a hazard, and `impact` finds it.
"""

from itertools import takewhile

from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.effects import describes_options
from hdrlint.project.conventions import BRIDGING_HEADER, PROBE_PATH, TEST_PATH
from hdrlint.project.project import Origin
from hdrlint.usage.used import named_includes
from hdrlint.usage.verdicts import KeepReason

_FEWEST_COMPILED = 3


def keep_reason(file: AnalysedFile, edge: Edge) -> KeepReason | None:
    return (
        _reason_in_file(file, edge) or _reason_in_style(file, edge) or _reason_in_header(file, edge)
    )


def _reason_in_style(file: AnalysedFile, edge: Edge) -> KeepReason | None:
    style = file.analysis.style
    if style.is_kept(edge):
        return KeepReason.LISTED
    if style.is_prelude(edge.target):
        return KeepReason.PRELUDE
    return KeepReason.LAST if style.is_last(edge.target) else None


def _reason_in_file(file: AnalysedFile, edge: Edge) -> KeepReason | None:
    if not file.has_reliable_uses:
        return KeepReason.NOT_JUDGED
    is_forced = file.analysis.graph.is_forced_by_script(file.node)
    is_for_swift = file.node.is_header and BRIDGING_HEADER.search(file.node.basename)
    if is_forced or is_for_swift or file.analysis.style.is_in_prelude(file.node):
        return KeepReason.IN_PRELUDE
    if edge in file.own_headers:
        return KeepReason.OWN_HEADER
    if edge in file.tested_header or _only_compiles_headers(file):
        return KeepReason.TESTED_HEADER
    if edge.include.line in file.facts.iwyu.kept:
        return KeepReason.PRAGMA
    if file.analysis.exports.kind(edge):
        return KeepReason.EXPORTED
    if edge.include.position in file.symbols.enclosed_includes:
        return KeepReason.ENCLOSED
    if any(edge.include.position < e.include.position for e in file.facts.absent_fragments):
        return KeepReason.ABOVE_FRAGMENT
    return KeepReason.FOR_MODULE if _shapes_module(file, edge) else None


@per_file
def _only_compiles_headers(file: AnalysedFile) -> bool:
    """Match a build's probe, and a test that includes several headers and uses nothing at all."""
    node = file.node
    if not node.is_header and PROBE_PATH.search(node.local_name):
        return True
    if node.is_header or not TEST_PATH.search(node.local_name):
        return False
    own = sum(edge.target.origin is Origin.OWN for edge in file.includes)
    return own >= _FEWEST_COMPILED and not named_includes(file)


def _shapes_module(file: AnalysedFile, edge: Edge) -> bool:
    """What is first read in a module's purview belongs to the module, so a header that is included
    there counts, and so does one that is included above so as to be read first."""
    if not (start := file.symbols.purview_start):
        return False
    reach = file.analysis.graph.reach
    attached = reach.maybe_through(e for e in file.includes if e.include.position > start)
    return bool(reach.maybe(edge.target) & attached)


def _reason_in_header(file: AnalysedFile, edge: Edge) -> KeepReason | None:
    header = edge.target
    if header.is_opaque and not header.library:
        return KeepReason.OPAQUE
    if not header.kind.has_text:
        return None
    if not header.outline.code_spans and _wraps_library(file, header):
        return KeepReason.OPAQUE
    if header is file.node:
        return KeepReason.ITSELF
    if not header.is_header:
        return KeepReason.SOURCE
    if file.analysis.effects[header]:
        return KeepReason.EFFECT
    if header.outline.switched_off or (
        header.origin is Origin.GENERATED and describes_options(header)
    ):
        return KeepReason.BUILD_OPTIONS
    return KeepReason.CONFIGURED if _tests_macro_set_above(file, edge) else None


def _wraps_library(file: AnalysedFile, header: Node) -> bool:
    """Whether a header stands for one that cannot be read, as one that picks a copy of it does."""
    exported = (edge.target for edge in header.edges if file.analysis.exports.kind(edge))
    return any(each.is_opaque and not each.system for each in exported)


def _tests_macro_set_above(file: AnalysedFile, edge: Edge) -> bool:
    if not (tested := file.analysis.facts[edge.target].tested_macros):
        return False
    above = takewhile(lambda macro: macro.position < edge.include.position, file.outline.macros)
    return any(macro.name in tested for macro in above)
