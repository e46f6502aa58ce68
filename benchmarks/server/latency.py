"""The time from a change in a buffer to its diagnostics."""

import asyncio
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import tools
from benchmarks.output import print_table
from benchmarks.server.client import Editor, editing
from benchmarks.units import HEADER_SUFFIXES, SOURCE_LANGUAGES

_SOURCES = 5
_INCLUDE = re.compile(r'(?m)^#\s*include\s*["<]([^">]+)')

Edit = Callable[[str, int], str]  # a file as released, and the number of the edit


def main(trees: Mapping[Path, Sequence[str]], edits: int) -> None:
    """Each tree comes with the folders whose files to edit. Nothing is written to it."""
    columns = ["Project", "First", "Code", "Include", "Header", "And its readers", "Memory"]
    rows = [asyncio.run(_measure(tree, roots, edits)) for tree, roots in trees.items()]
    print_table("Median wall time, with the server's CPU time in brackets", columns, rows)


async def _measure(tree: Path, roots: Sequence[str], edits: int) -> list[str]:
    sources, header = _choose(tree, roots)
    with tempfile.TemporaryDirectory() as cache:
        async with editing(tree, Path(cache)) as editor:
            start = perf_counter()
            editor.open(sources[0])
            await editor.pushed(sources[0])
            first = f"{perf_counter() - start:.1f} s"
            for name in (*sources[1:], header):
                editor.open(name)
            await editor.settle()
            code, _ = await _time(editor, sources, _add_code, edits)
            include, _ = await _time(editor, sources, _add_include, edits)
            own, with_readers = await _time(editor, [header], _add_code, edits)
            memory = f"{editor.server.memory_info().rss / 1e6:,.0f} MB"
    return [tree.name, first, code, include, own, with_readers, memory]


async def _time(editor: Editor, names: Sequence[str], edit: Edit, count: int) -> tuple[str, str]:
    """Return the time until the edited file has its diagnostics, and until all open files have."""
    server, own, everyone = editor.server, [], []

    def clocks() -> tuple[float, float]:
        return perf_counter(), sum(server.cpu_times()[:2])

    for name in names:
        released = editor.buffers[name]
        for number in range(count):
            text, start = edit(released, number), clocks()
            editor.edit(name, text)
            await editor.pushed(name)
            own.append((start, clocks()))
            await editor.settle()
            everyone.append((start, clocks()))
        tools.stderr.print(f"{name}, {edit.__name__}: {_medians(own[-count:])}")
    return _medians(own), _medians(everyone)


def _medians(spans: Sequence[tuple[Sequence[float], Sequence[float]]]) -> str:
    wall, cpu = (1000 * median(end[n] - start[n] for start, end in spans) for n in range(2))
    return f"{wall:.0f} ms ({cpu:.0f})"


def _add_code(text: str, number: int) -> str:
    """Declare a new function at the end, inside the guard if there is one."""
    end = guard.start() if (guard := re.search(r"(?m)^#\s*endif.*\s*\Z", text)) else len(text)
    return f"{text[:end]}\nint typed_{number}(void);\n{text[end:]}"


def _add_include(text: str, number: int) -> str:
    *_, last = _INCLUDE.finditer(text)
    header = ("math.h", "time.h")[number % 2]
    return f"{text[: last.start()]}#include <{header}>\n{text[last.start() :]}"


def _choose(tree: Path, roots: Sequence[str]) -> tuple[list[str], str]:
    """Return sources that are evenly spread by size, and the header that they include most."""
    files = sorted(path for root in roots for path in (tree / root).rglob("*") if path.is_file())
    sizes, included = {}, Counter[str]()
    for path in (path for path in files if path.suffix in SOURCE_LANGUAGES):
        if names := _INCLUDE.findall(text := path.read_text(errors="replace")):
            sizes[path] = len(text)
            included.update(names)
    ranked = sorted(sizes, key=sizes.__getitem__)
    sources = [ranked[len(ranked) * (2 * n + 1) // (2 * _SOURCES)] for n in range(_SOURCES)]
    headers = [path for path in files if path.suffix in HEADER_SUFFIXES]
    header = next(
        min(found, key=lambda path: len(path.parts))
        for name, _ in included.most_common()
        if (found := [path for path in headers if path.as_posix().endswith(f"/{name}")])
    )
    return [path.relative_to(tree).as_posix() for path in sources], header.relative_to(
        tree
    ).as_posix()
