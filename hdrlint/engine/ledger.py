"""A run's answers in the cache, with all that they depend on.

The project and its graph are always made anew, from cached outlines. Then four things are compared:

1. The request, the listing of the tree, and all that has been read so far, as one key.
2. What the earlier run went on to ask of the disk: mapping files, build scripts, paths.
3. Each file's contents. Only a main file may differ, and must have the same face.
4. What other files have learnt of such a file (`sema.derived`).
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from hdrlint.analysis import Analysis
from hdrlint.base import disk, tuning
from hdrlint.base.packing import digest, pack, unpack
from hdrlint.engine.answers import Answer, Answers
from hdrlint.engine.codec import Codec
from hdrlint.engine.faces import face_of
from hdrlint.engine.loader import Loader
from hdrlint.project.source import stamp_of
from hdrlint.sema.derived import Inquiry

if TYPE_CHECKING:
    from hdrlint.engine.cache import Cache

_KIND = "answers"
_NO_FILE = -1


class _Page(Struct, array_like=True):
    """Files are given by their numbers."""

    observations: list[tuple[str, bytes, Any]]
    contents: list[bytes]
    faces: dict[int, bytes]  # of the main files
    inquiries: dict[int, set[Inquiry]]
    answers: list[tuple[str, int, bytes, list[int], bytes]]


class Ledger:
    """Made as soon as the graph is. A project has a few pages, which requests share by chance."""

    def __init__(self, cache: "Cache", loader: Loader, analysis: Analysis, request: str) -> None:
        self._cache = cache
        self._loader = loader
        self._analysis = analysis
        self._observed = disk.observed()
        self._in_key = len(self._observed)
        self._codec = Codec(analysis.graph)
        self._faces: dict[int, bytes] = {}
        self._inquiries: dict[int, set[Inquiry]] = {}
        self._is_behind = False
        question = _encoded(request, os.getcwd())
        self._page = str(int.from_bytes(digest(question), "big") % tuning.STORED_REQUESTS)
        self._key = digest(question + _encoded(*self._inputs()))

    def read(self) -> Answers:
        """Return the stored answers that still hold."""
        answers, files = Answers(), self._codec.files
        data = self._cache.load(_KIND, [self._page], {self._page: self._key}).get(self._page)
        if data is None:
            return answers
        page = unpack(data, _Page)
        contents = self._loader.contents
        edited = [n for n, node in enumerate(files) if contents[node.path] != page.contents[n]]
        inquiries = {self._path(number): each for number, each in page.inquiries.items()}
        if not (
            all(page.faces.get(n) == face_of(files[n].outline) for n in edited)
            and disk.still_hold({(q, os.fsdecode(p)): a for q, p, a in page.observations})
            and all(self._analysis.answers_alike(files[n], inquiries) for n in edited)
        ):
            return answers
        self._faces, self._inquiries = page.faces, page.inquiries
        for stage, number, given, opened, packed in page.answers:
            topic = stage, None if number == _NO_FILE else files[number]
            answers[topic] = Answer(given, [files[n] for n in opened], packed=packed)
        answers.drop({files[number] for number in edited})
        return answers

    def unpacked(self, answer: Answer) -> Any:
        return self._codec.decode(answer.packed)

    def note_answers(self, are_of_files: bool) -> None:
        """Call after new answers. What is asked of the sources later is no ground of theirs."""
        self._is_behind = True
        files, numbers = self._analysis.graph.files, self._codec.numbers
        for path, inquiries in self._analysis.derived.inquiries.items() if are_of_files else ():
            number = numbers[files[path]] if path else _NO_FILE
            self._inquiries.setdefault(number, set()).update(inquiries)

    def write(self, answers: Answers) -> None:
        if self._is_behind and disk.observed() is self._observed and self._is_undisturbed():
            self._is_behind = False
            with suppress(UnicodeError, TypeError):  # what cannot be encoded only costs time
                self._cache.store(_KIND, [(self._page, self._key, pack(self._fill(answers)))])

    def _fill(self, answers: Answers) -> _Page:
        codec, numbers = self._codec, self._codec.numbers
        for number, node in enumerate(codec.files):
            if not node.kind.is_includable and number not in self._faces:
                self._faces[number] = face_of(self._loader.outline_of(node))
        later = list(self._observed.items())[self._in_key :]
        return _Page(
            [
                (q, os.fsencode(path), answer)
                for (q, path), answer in later
                if self._counts(q, path)
            ],
            [self._loader.contents[node.path] for node in codec.files],
            self._faces,
            self._inquiries,
            [
                (
                    stage,
                    _NO_FILE if node is None else numbers[node],
                    answer.given,
                    [numbers[each] for each in answer.opened],
                    answer.packed or codec.encode(answer.value),
                )
                for (stage, node), answer in answers.items()
            ],
        )

    def _inputs(self) -> Iterator[str]:
        graph = self._analysis.graph
        project = graph.project
        yield project.listing().hex()
        yield "\0".join(graph.files)
        overlay = project.sources.overlay
        yield repr([(path, digest(overlay[path])) for path in sorted(overlay.keys() - graph.files)])
        yield repr(sorted(each for each in self._observed.items() if self._counts(*each[0])))

    def _counts(self, question: str, path: str) -> bool:
        return not self._loader.vouches_for(question, path)

    def _is_undisturbed(self) -> bool:
        """A file that went during the run has had no findings."""
        graph = self._analysis.graph
        stamps = graph.project.sources.stamps
        try:
            return all(stamp_of(os.stat(p)) == stamps[p] for p in stamps.keys() & graph.files)
        except OSError:
            return False

    def _path(self, number: int) -> str:
        return "" if number == _NO_FILE else self._codec.files[number].path


def _encoded(*texts: str) -> bytes:
    return "\0\0".join(texts).encode(errors="surrogatepass")
