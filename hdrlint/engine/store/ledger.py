"""A run's answers in the cache, with all that they depend on.

They hold on the same terms as the graph (`stored_graph`), and for the same request. A file whose
code differs must also be a main file, and bear out what other files have learnt of it
(`sema.derived`).
"""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from hdrlint.analysis import Analysis
from hdrlint.base import disk
from hdrlint.base.packing import digest
from hdrlint.engine.answers import Answer, Answers
from hdrlint.engine.loader import Loader
from hdrlint.engine.store.basis import Basis, Page, basis_of
from hdrlint.engine.store.codec import Codec
from hdrlint.sema.derived import Inquiries, Inquiry

if TYPE_CHECKING:
    from hdrlint.engine.cache import Cache

_NO_FILE = -1


class _AnswerPage(Struct, array_like=True):
    """Files are given by their numbers."""

    basis: Basis
    inquiries: dict[str, set[Inquiry]]
    answers: list[tuple[str, int, bytes, list[int], bytes]]


class Ledger:
    def __init__(
        self,
        cache: "Cache",
        loader: Loader,
        analysis: Analysis,
        request: object,
        shaping: disk.Observations,
    ) -> None:
        self._loader = loader
        self._analysis = analysis
        self._codec = Codec(graph := analysis.graph)
        self._inquiries: Inquiries = {}
        self._is_behind = False
        project, overlay = graph.project, graph.project.sources.overlay
        laid_over = [(p, digest(overlay[p])) for p in sorted(overlay) if not loader.is_scanned(p)]
        inputs = project.listing(), project.named, list(graph.files), sorted(shaping.items())
        # The two sides of `--since` keep a page each, and either may spare the other its work.
        self._pages = [
            Page(cache, loader, _AnswerPage, (request, is_laid_over), (inputs, laid_over))
            for is_laid_over in (bool(overlay), not overlay)
        ]

    def read(self) -> Answers:
        """Return the stored answers that still hold."""
        return next(filter(None, map(self._read, self._pages)), Answers())

    def _read(self, stored: Page[_AnswerPage]) -> Answers:
        answers, files, page = Answers(), self._codec.files, stored.read()
        edited = page.basis.edited([node.path for node in files], self._loader) if page else None
        if page is None or edited is None:
            return answers
        if any(files[number].kind.is_includable for number in edited):
            return answers
        if not all(self._analysis.answers_alike(files[n], page.inquiries) for n in edited):
            return answers
        self._inquiries = page.inquiries
        for stage, number, given, opened, packed in page.answers:
            key = stage, None if number == _NO_FILE else files[number]
            answers[key] = Answer(given, [files[n] for n in opened], packed=packed)
        answers.drop({files[number] for number in edited})
        return answers

    def unpacked(self, answer: Answer) -> Any:
        return self._codec.decode(answer.packed)

    def note_answers(self, are_of_files: bool) -> None:
        """Call after new answers. What is asked of the sources later is no ground of theirs."""
        self._is_behind = True
        for path, inquiries in self._analysis.derived.inquiries.items() if are_of_files else ():
            self._inquiries.setdefault(path, set()).update(inquiries)

    def write(self, answers: Answers) -> None:
        if self._is_behind:
            self._is_behind = False
            self._pages[0].write(lambda: self._fill(answers))

    def _fill(self, answers: Answers) -> _AnswerPage:
        numbers = self._codec.numbers
        rows = [
            (
                stage,
                _NO_FILE if node is None else numbers[node],
                answer.given,
                [numbers[each] for each in answer.opened],
                answer.packed or self._codec.encode(answer.value),
            )
            for (stage, node), answer in answers.items()
        ]
        return _AnswerPage(basis_of(self._loader), self._inquiries, rows)
