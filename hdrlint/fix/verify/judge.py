"""Asks the compiler whether planned contents leave each source as it was.

That a source still compiles shows little. Without its first line, this one returns 1:

    #include <math.h>
    double size() { return abs(-1.5); }

So the code that is generated before and after is compared, and a new warning counts as harm. Where
there is no code to compare, errors and warnings are all that can be seen.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from typing import TypeVar

from msgspec import Struct

from hdrlint.engine import Session
from hdrlint.engine.workers import available_cores
from hdrlint.fix.verify.assembly import compare
from hdrlint.fix.verify.commands import Unit
from hdrlint.fix.verify.compiler import Output, Sandbox, Step
from hdrlint.fix.verify.messages import Warnings, first_new_warning
from hdrlint.fix.verify.numbering import stretch_starts, with_insertions, with_original_numbers

T = TypeVar("T")
Place = tuple[str, int]  # a real path, and a line

_MARK = "__hdrlint_reached_"
_MARKS = re.compile(rf"{_MARK}(\d+)")


class Baseline(Struct, frozen=True):
    """A unit before any fix."""

    error: str = ""
    warnings: Warnings = {}
    text: bytes = b""  # the digest of what it is preprocessed to
    assembly: str = ""  # the file that keeps it, if there is any

    @property
    def is_comparable(self) -> bool:
        return bool(self.assembly)


class Judge:
    def __init__(self, session: Session, sandbox: Sandbox) -> None:
        """Take the files of a session as they are before any fix."""
        self._session = session
        self._sandbox = sandbox
        self._baselines: dict[Unit, Baseline] = {}
        # Bisection and later rounds come back to the same text again and again.
        self._verdicts: dict[tuple[Unit, bytes], str] = {}

    def baselines(self, units: Sequence[Unit]) -> dict[Unit, Baseline]:
        if missing := [unit for unit in units if unit not in self._baselines]:
            self._sandbox.show({})
            self._baselines |= self._each("Compiling", self._baseline, missing)
        return {unit: self._baselines[unit] for unit in units}

    def harm(self, units: Sequence[Unit], contents: Mapping[str, bytes]) -> dict[Unit, str]:
        """Say what new contents would do to each unit that they harm."""
        judged = [unit for unit, before in self.baselines(units).items() if not before.error]
        original = self._session.project.sources.bytes
        self._sandbox.show(
            {path: with_original_numbers(original(path), data) for path, data in contents.items()}
        )
        verdicts = self._each("Compiling the fixes", self._harm_to, judged)
        return {unit: harm for unit, harm in verdicts.items() if harm}

    def readers(
        self, units: Sequence[Unit], places: Iterable[Place], contents: Mapping[str, bytes]
    ) -> dict[Place, list[Unit]]:
        """Return the units that read each place, and do not skip it."""
        original = self._session.project.sources.bytes
        marked, places = dict(contents), list(places)
        marks: dict[Place, str] = {}
        starts: dict[str, list[int]] = {}
        for path in {path for path, _ in places}:
            data = contents[path] if path in contents else original(path)
            starts[path] = stretch_starts(data)
            marks |= {(path, line): str(n) for n, line in enumerate(starts[path], len(marks))}
            marked[path] = with_insertions(data, {n: _MARK + marks[path, n] for n in starts[path]})
        self._sandbox.show(marked)
        units = [unit for unit in units if not unit.is_msvc]
        reached = self._each("Preprocessing", self._marks_in, units)

        def readers_of(path: str, line: int) -> list[Unit]:
            start = starts[path][max(bisect_right(starts[path], line) - 1, 0)]
            return [unit for unit in units if marks[path, start] in reached[unit]]

        return {place: readers_of(*place) for place in places}

    def _marks_in(self, unit: Unit) -> set[str]:
        return set(_MARKS.findall(self._sandbox.run(unit, Step.PREPROCESS).text))

    def _baseline(self, unit: Unit) -> Baseline:
        if not unit.is_msvc:
            code = self._sandbox.run(unit, Step.GENERATE)
            if not code.error:
                text = _digest(self._sandbox.run(unit, Step.PREPROCESS))
                return Baseline("", code.warnings, text, self._sandbox.keep(code.text))
        # Some code compiles only with the optimiser, which a check leaves on.
        checked = self._sandbox.run(unit, Step.CHECK)
        return Baseline(checked.error, checked.warnings)

    def _harm_to(self, unit: Unit) -> str:
        before = self._baselines[unit]
        if not before.is_comparable:
            return _complaint(before, self._sandbox.run(unit, Step.CHECK))
        preprocessed = self._sandbox.run(unit, Step.PREPROCESS)
        if complaint := _complaint(before, preprocessed):
            return complaint
        if (text := _digest(preprocessed)) == before.text:
            return ""
        if unit.is_assembler:
            return "would change: it is preprocessed to other text"
        if (unit, text) not in self._verdicts:
            code = self._sandbox.run(unit, Step.GENERATE)
            self._verdicts[unit, text] = _complaint(before, code) or self._change(before, code)
        return self._verdicts[unit, text]

    def _change(self, before: Baseline, code: Output) -> str:
        difference = compare(self._sandbox.kept(before.assembly), code.text)
        if difference.change:
            return f"would change: {difference.change}"
        return f"might not link: {difference.loss}" if difference.loss else ""

    def _each(self, label: str, work: Callable[[Unit], T], units: Sequence[Unit]) -> dict[Unit, T]:
        results: dict[Unit, T] = {}
        pool = ThreadPoolExecutor(self._session.request.jobs or available_cores())
        try:
            for unit, result in zip(units, pool.map(work, units), strict=True):
                results[unit] = result
                self._session.progress(label, len(results), len(units))
        finally:
            pool.shutdown(cancel_futures=True)
        return results


def _complaint(before: Baseline, after: Output) -> str:
    if after.error:
        return f"would not compile: {after.error}"
    warning = first_new_warning(before.warnings, after.warnings)
    return f"would get a new warning: {warning}" if warning else ""


def _digest(preprocessed: Output) -> bytes:
    lines = filter(str.strip, preprocessed.text.split("\n"))
    return blake2b("\n".join(lines).encode()).digest()
