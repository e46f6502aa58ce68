"""A finding as users get it: at a line and column, with the names that they would write."""

from collections.abc import Iterator, Sequence
from sys import intern

from msgspec import Struct

from hdrlint.analysis import AnalysedFile
from hdrlint.api.model import Finding, Rule
from hdrlint.base.errors import UnreadableError
from hdrlint.graph.model import Edge, Node
from hdrlint.impact.edits import Intent
from hdrlint.preprocessor.lexer import Text
from hdrlint.project.config import Severity
from hdrlint.project.source import display


class Diagnostic(Struct, frozen=True, eq=False, gc=False):
    rule: str
    severity: Severity
    file: Node
    line: int
    column: int  # in characters, from 1
    end_column: int  # exclusive
    source: str  # the line, decoded for display
    message: str
    symbol: str
    header: str  # as an include spells it
    target: Node | None  # the header itself
    route: Sequence[Edge]
    help: str
    intent: Intent | None

    @property
    def path(self) -> str:
        return self.file.path


def diagnose(file: AnalysedFile, found: Sequence[tuple[Rule, Finding]]) -> Iterator[Diagnostic]:
    if not found:
        return
    analysis, node = file.analysis, file.node
    try:
        text = Text(analysis.project.sources.text(node.path))
    except UnreadableError:  # it has just been deleted
        return
    severities = analysis.project.settings_for(node.path).config.severity
    places = text.locate([finding.at for _, finding in found])
    for rule, finding in found:
        line, start, length = places[finding.at]
        source = text.lines[line - 1]
        end = len(source.rstrip()) if source[start : start + 1] == "#" else start + length
        target, spelling = None, ""
        if isinstance(finding.header, Edge):
            target, spelling = finding.header.target, finding.header.include.spelling
            if (written := source.find(spelling, start)) >= 0 and source[start] == "#":
                end = written + len(spelling)
        elif finding.header:
            target, spelling = finding.header, file.spelling(finding.header)
        yield Diagnostic(
            rule.name,
            severities.get(rule.name, rule.severity),
            node,
            line,
            len(display(source[:start])) + 1,
            len(display(source[:end])) + 1,
            display(source),
            intern(display(finding.message)),
            intern(display(finding.symbol)),
            intern(display(spelling)),
            target,
            finding.route,
            display(finding.help),
            finding.fix,
        )
