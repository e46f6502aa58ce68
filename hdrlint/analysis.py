"""The analysed project, and one file of it.

Whatever is worked out above this layer is a function of one of the two. `per_file` and
`per_project` remember such a function's answer, as queries of `sema.derived`.
"""

import gc
from collections.abc import Callable
from functools import cached_property, partial, wraps
from typing import Any, TypeVar

from hdrlint.base import tuning
from hdrlint.base.budget import Budget
from hdrlint.base.memo import Memo
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.deleted import deleted_headers
from hdrlint.headers.effects import Effects
from hdrlint.headers.exports import Exports
from hdrlint.headers.guards import Guards
from hdrlint.headers.house.leaning import Leaning
from hdrlint.headers.house.style import HouseStyle
from hdrlint.headers.providers import Providers
from hdrlint.headers.spelling import Speller
from hdrlint.headers.visibility import Visibility
from hdrlint.impact.check import Impact
from hdrlint.impact.readers import Readers
from hdrlint.impact.same_files import SameFiles
from hdrlint.project import conventions
from hdrlint.project.languages import Language, Role
from hdrlint.project.settings import Settings
from hdrlint.sema.derived import Inquiries
from hdrlint.sema.index import Scanner, SymbolIndex
from hdrlint.sema.libraries.reach import Libraries
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.requirements import Requirements

T = TypeVar("T")


class Analysis:
    """The layers below, set up for one include graph. Each works on demand."""

    def __init__(self, graph: Graph, scanner: Scanner) -> None:
        self.graph = graph
        self.project = graph.project
        self.index = SymbolIndex(graph, scanner)
        self.derived = self.index.derived
        self.facts = ProjectFacts(self.index)
        self.style = HouseStyle(graph)
        self.leaning = Memo[Settings, Leaning](partial(Leaning, self.facts, self.style))
        self.exports = Exports(self.facts, self.style)
        self.effects = Effects(self.facts)
        self.providers = Providers(self.facts, self.exports)
        self.visibility = Visibility(self.facts)
        self.speller = Speller(graph)
        self.guards = Guards(self.facts)
        self.same_files = SameFiles(self.facts, self.providers, self.speller, self.style)
        self.readers = Readers(self.facts, self.visibility)
        self.impact = Impact(self.facts, self.effects)
        self.answers: dict[object, Any] = {}
        self._budget = Budget()
        self._room_for_sources = 2 * tuning.RECORDS_IN_MEMORY
        self._files = self.derived.memo(lambda node: AnalysedFile(self, node), is_bulky=True)

    @cached_property
    def deleted_headers(self) -> frozenset[Node]:
        return deleted_headers(self.graph)

    def file(self, node: Node) -> "AnalysedFile":
        """Return a file, on which the running query then depends."""
        self.derived.open([node])
        return self._files[node]

    def refresh(self, main_file: Node) -> None:
        """Take in that a main file has other code. Any `per_file` answer may have opened it."""
        self._files.clear()
        self.derived.forget_all_main_files()
        self.facts.refresh(main_file)
        for leaning in self.leaning.values():
            leaning.refresh(main_file)

    def answers_alike(self, main_file: Node, inquiries: Inquiries) -> bool:
        """Whether a main file, as it is now, bears out all that other files have learnt of it."""
        leaning = self.leaning[self.project.settings_for(main_file.path)]
        return self.facts.answers_alike(main_file, inquiries) and leaning.answers_alike(
            main_file, inquiries
        )

    def make_room(self) -> None:
        """Between two files, forget what has been unpacked if it has grown large.

        Sources go first, as other files seldom ask about them. Summaries stay, and anything else
        is worked out again if it is asked for.
        """
        index = self.index
        forgotten = index.macros.release_tables()
        with_headers = self._budget.is_spent(index.header_records)
        if with_headers or index.source_records > self._room_for_sources:
            # They are kept for the next stage, which is of no use unless nearly all of them fit.
            self._room_for_sources = tuning.RECORDS_IN_MEMORY // 8
            forgotten += index.forget(with_headers)
        for node in forgotten:
            self.derived.forget(node)
        if forgotten:
            gc.collect(0)


class AnalysedFile:
    def __init__(self, analysis: Analysis, node: Node) -> None:
        self.analysis = analysis
        self.node = node
        self.outline = node.outline
        self.facts = analysis.facts[node]
        self.symbols = self.facts.symbols
        self.problem = node.outline.problem or self.symbols.problem
        self.answers: dict[object, tuple[Any, set[Node]]] = {}  # each with what it opened

    @property
    def requirements(self) -> Requirements:
        return self.analysis.facts.requirements[self.node]

    @property
    def libraries(self) -> Libraries:
        return self.analysis.facts.libraries[self.node]

    def spelling(self, header: Node) -> str:
        """Return what an include of a header should say in this file, with its delimiters."""
        return self.analysis.speller.spell(self.node, header).text

    @cached_property
    def includes(self) -> list[Edge]:
        """Return one edge for each include that is written in the file."""
        return [edge for edge in self.node.edges if not edge.is_guess and not edge.is_forced]

    @cached_property
    def is_fragment(self) -> bool:
        return self.analysis.exports.is_fragment(self.node)

    @property
    def is_whole_header(self) -> bool:
        """Whether it is a header in its own right, and no fragment."""
        return self.node.role is Role.HEADER and not self.is_fragment

    @cached_property
    def has_reliable_uses(self) -> bool:
        """Whether enough is known of what the file uses to judge its includes."""
        return not (
            self.unread_language or self.problem or self.symbols.is_malformed or self.is_fragment
        )

    @property
    def unread_language(self) -> str:
        """Return the language that lets the file use what the scan does not see, or ""."""
        is_objective_c = self.node.language is Language.OBJC or self.symbols.is_objective_c
        return "Objective-C" if is_objective_c else ""

    @cached_property
    def own_headers(self) -> list[Edge]:
        """Return the includes of the headers that a source file, or an `-inl.h`, implements."""
        node = self.node
        stem = conventions.implemented_stem(node.stem) if node.is_header else node.stem
        return [
            edge
            for edge in self.includes
            if edge.include.line in self.facts.iwyu.associated
            or (edge.target.kind.has_text and stem and edge.target.stem == stem)
        ]

    @property
    def tested_header(self) -> list[Edge]:
        """Return a test's first include, if it is of the header under test."""
        leading = () if self.node.is_header else self.includes[:1]
        return [e for e in leading if e.target.kind.has_text and e.target.stem == self.node.subject]


def per_file(question: Callable[[AnalysedFile], T]) -> Callable[[AnalysedFile], T]:
    @wraps(question)
    def ask(file: AnalysedFile) -> T:
        derived = file.analysis.derived
        if (known := file.answers.get(question)) is None:
            with derived.query(file.node) as opened:
                known = file.answers[question] = question(file), opened
        derived.open(known[1])
        answer: T = known[0]
        return answer

    return ask


def per_project(question: Callable[[Analysis], T]) -> Callable[[Analysis], T]:
    @wraps(question)
    def ask(analysis: Analysis) -> T:
        if question not in analysis.answers:
            with analysis.derived.shared():
                analysis.answers[question] = question(analysis)
        answer: T = analysis.answers[question]
        return answer

    return ask
