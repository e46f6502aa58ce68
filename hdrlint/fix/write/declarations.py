"""Writing forward declarations where and how a project writes its own.

They join those that the header has in their namespace. With none, they open the header's block of
that namespace, and with no such block they get one below the includes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from hdrlint.analysis import AnalysedFile, Analysis, per_project
from hdrlint.base.errors import UnreadableError
from hdrlint.checks.forwarding.substitutes import has_hidden_namespace
from hdrlint.fix.plan.insertion_points import InsertionPoints
from hdrlint.fix.write.document import Document
from hdrlint.impact.edits import ForwardDeclaration
from hdrlint.preprocessor.conditions import ALWAYS
from hdrlint.preprocessor.lexer import Position, Text
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Kind, Trait

_END = r"\s*(?://.*)?"
_DECLARATION = re.compile(rf"\s*(?:class|struct|union|enum)[\w\s:]+;{_END}")
_OPENING = re.compile(rf"\s*(?:namespace [\w:]+\s*\{{\s*)*(?:namespace [\w:]+\s*)?\{{{_END}")
# A block that starts with a declaration: what is before its brace, and what is after it.
_BLOCK = re.compile(r"(?m)^namespace \w+(\s*)\{(\s*)(?:class|struct) \w+;")
_ONE_LINE = " ", " "
_ENOUGH_BLOCKS = 200  # to show a habit
_OUT_OF_SIGHT = Trait.NESTED | Trait.UNNAMED_NAMESPACE | Trait.TEMPLATE | Trait.C_LINKAGE


def write_declarations(
    file: AnalysedFile, declarations: Sequence[ForwardDeclaration], document: Document
) -> None:
    by_scope: dict[str, list[ForwardDeclaration]] = defaultdict(list)
    for declaration in sorted(set(declarations), key=lambda each: (each.scope, each.name)):
        by_scope[declaration.scope].append(declaration)
    for scope, group in by_scope.items():
        first_use = min(each.before for each in group)
        others = _lines_of(file, Kind.FORWARD, scope, first_use)
        opening = _opening(_lines_of(file, Kind.NAMESPACE, scope, first_use), document)
        if run := _first_run(others, document):
            _join(run, group, document)
        elif opening:
            _open(opening, group, document)
        else:
            point = InsertionPoints(file).last(ALWAYS, first_use)
            line = point.line or document.below_banner(file.outline.code_line)
            document.insert(line, ["", *_block(file.analysis, scope, group), ""])


def _lines_of(file: AnalysedFile, kind: Kind, scope: str, before: Position) -> dict[int, str]:
    """Return the names that are always declared in a namespace, or that open it, by their lines."""
    found = [
        each
        for each in (() if has_hidden_namespace(file.facts) else file.symbols.declarations)
        if each.kind is kind
        and (each.scope if kind is Kind.FORWARD else each.qualified_name) == scope
        if each.position < before and not (each.condition or each.traits & _OUT_OF_SIGHT)
    ]
    text = Text(file.analysis.project.sources.text(file.node.path))
    places = text.locate([each.position for each in found])
    return {places[each.position][0]: each.name for each in found}


def _first_run(names: dict[int, str], document: Document) -> dict[int, str]:
    """Return the first declarations that have consecutive lines to themselves."""
    run: dict[int, str] = {}
    for line in sorted(names):
        if _DECLARATION.fullmatch(document[line]) and (not run or line - 1 in run):
            run[line] = names[line]
    return run


def _join(run: dict[int, str], group: Sequence[ForwardDeclaration], document: Document) -> None:
    first, names = min(run), [name.lower() for name in run.values()]
    is_sorted = all(upper <= lower for upper, lower in pairwise(names))
    is_top_free = document.is_blank(first - 1) or _OPENING.fullmatch(document[first - 1])
    for each in group:
        above = sum(name < each.name.lower() for name in names) if is_sorted else len(names)
        line = first + max(above, not is_top_free)  # a comment stays with what it is about
        document.insert(line, [_indent(document[first]) + each.text])


def _opening(namespaces: dict[int, str], document: Document) -> int:
    """Return the line that ends with the brace of the first of some namespaces, or 0."""
    line = min(namespaces, default=0)
    line += bool(line) and "{" not in document[line]
    is_innermost = line not in namespaces or re.search(
        rf"\b{namespaces[line]}\s*\{{{_END}$", document[line]
    )
    return line if is_innermost and _OPENING.fullmatch(document[line]) else 0


def _open(opening: int, group: Sequence[ForwardDeclaration], document: Document) -> None:
    below = range(opening + 1, len(document) + 1)
    line = next((number for number in below if not document.is_blank(number)), opening + 1)
    document.insert(line, [*(_indent(document[line]) + each.text for each in group), ""])


def _block(analysis: Analysis, scope: str, group: Sequence[ForwardDeclaration]) -> list[str]:
    if not scope:
        return [each.text for each in group]
    before, after = _habit(analysis)
    if "\n" not in after:
        return [each.on_one_line for each in group]
    indent, padding = after.rpartition("\n")[2], [""] * (after.count("\n") - 1)
    lines = [each.text for each in group]
    for name in reversed(scope.split("::")):
        inner = [line and indent + line for line in lines]
        lines = [*f"namespace {name}{before}{{".split("\n"), *padding, *inner, *padding, "}"]
    return lines


@per_project
def _habit(analysis: Analysis) -> tuple[str, str]:
    """Return the white space that the project's headers have round the brace of such a block."""

    def spacings() -> Iterator[tuple[str, str]]:
        for node in analysis.graph.files.values():
            if node.is_header and node.origin is Origin.OWN:
                with suppress(UnreadableError):
                    yield from _BLOCK.findall(analysis.project.sources.text(node.path))

    commonest = Counter(islice(spacings(), _ENOUGH_BLOCKS)).most_common(1)
    return commonest[0][0] if commonest else _ONE_LINE


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
