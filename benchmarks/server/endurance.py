"""After many random changes, does the server say what a cold run says, and in how much memory?"""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random

import msgspec
from lsprotocol import types
from msgspec import Struct
from pygls.exceptions import JsonRpcException

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.output import print_table
from benchmarks.server.client import Editor, editing
from benchmarks.units import HEADER_SUFFIXES, SOURCE_LANGUAGES

_CHECKPOINTS = 5
_MOST_OPEN = 8
_CONFIGURATIONS = (
    "",
    'ignore = ["unused-include"]',
    'extend-select = ["include-order"]',
    'keep = ["math.h"]\npreludes = []',
    'defines = ["EXTRA=1"]',
)
_LINES = (
    "#include <math.h>",
    "#include <stdlib.h>",
    '#include "{header}"',
    "#define EXTRA_{n} {n}",
    "int extra_{n}(void);",
    "static int use_{n}(FILE *file) {{ return extra_{n}() + EXTRA_{n}; }}",
    "// hdrlint: ignore[unused-include]",
    "",
)
_BEGUN = ("void begun(", "/* begun", "#if BEGUN")


class Finding(Struct, frozen=True, order=True):
    path: str
    line: int
    column: int
    rule: str
    message: str


class Outcome(Struct):
    compared: int = 0
    differences: list[Finding] = []
    megabytes: list[float] = []  # at each checkpoint


def main(releases: Sequence[Release], steps: int, seed: int) -> bool:
    rows = []
    for release in releases:
        with release.copy() as tree:
            outcome = asyncio.run(endure(tree, release.roots, steps, seed))
        for finding in outcome.differences:
            tools.stderr.print(f"on one side only: {finding}")
        memory = ", ".join(f"{megabytes:.0f}" for megabytes in outcome.megabytes)
        rows.append([release.project.name, outcome.compared, len(outcome.differences), memory])
    columns = ["Project", "Findings compared", "Differences", "MB after each fifth"]
    print_table(f"{steps:,} random changes, seed {seed}", columns, rows)
    return not any(row[2] for row in rows)


async def endure(tree: Path, roots: Sequence[str], steps: int, seed: int) -> Outcome:
    """Compare the open files at each checkpoint, and every file at the end."""
    outcome = Outcome()
    async with editing(tree, tree.parent / "user-cache") as editor:
        user = _User(editor, roots, Random(seed))
        for checkpoint in range(1, _CHECKPOINTS + 1):
            for _ in range(steps // _CHECKPOINTS):
                await user.act()
            for name in editor.buffers:
                editor.save(name)
            await editor.settle()
            outcome.megabytes.append(editor.server.memory_info().rss / 1e6)
            names = user.files if checkpoint == _CHECKPOINTS else list(editor.buffers)
            shown = {finding for name in names for finding in await _shown(editor, name)}
            cold = {finding for finding in _cold_run(tree) if finding.path in names}
            outcome.compared += len(cold)
            outcome.differences += sorted(shown ^ cold)
    return outcome


async def _shown(editor: Editor, name: str) -> list[Finding]:
    if is_closed := name not in editor.buffers:
        editor.open(name)
    found = [
        Finding(name, d.range.start.line + 1, d.range.start.character + 1, str(d.code), d.message)
        for d in await editor.pushed(name)
    ]
    if is_closed:
        editor.close(name)
    return found


def _cold_run(tree: Path) -> list[Finding]:
    done = tools.run([tools.program("hdrlint"), "--no-cache", "--output-format", "json"], tree)
    return [
        Finding(
            each["path"], each["line"], each["column"], each["rule"],
            "; ".join(filter(None, (each["message"], each.get("help")))),
        )
        for each in msgspec.json.decode(done.stdout)["findings"]
    ]  # fmt: skip


class _User:
    def __init__(self, editor: Editor, roots: Sequence[str], random: Random) -> None:
        paths = (path for root in roots for path in (editor.tree / root).rglob("*"))
        code = (path for path in paths if path.suffix in (*SOURCE_LANGUAGES, *HEADER_SUFFIXES))
        self.files = sorted(path.relative_to(editor.tree).as_posix() for path in code)
        self._editor = editor
        self._random = random

    async def act(self) -> None:
        editor, random = self._editor, self._random
        if not editor.buffers:
            self._open()
        name = random.choice(list(editor.buffers))
        weights = {
            lambda: editor.edit(name, self._changed(editor.buffers[name])): 50,
            lambda: editor.edit(name, f"{editor.buffers[name]}\n{random.choice(_BEGUN)}"): 5,
            lambda: editor.save(name): 12,
            lambda: editor.close(name): 4,
            self._open: 9,
            self._edit_on_disk: 12,
            self._move_on_disk: 6,
            lambda: editor.write(".hdrlint.toml", random.choice(_CONFIGURATIONS)): 2,
        }
        asking = asyncio.ensure_future(self._ask(name)) if random.random() < 0.1 else None
        await asyncio.sleep(random.random() / 20 if asking else 0)  # so the change may interrupt
        random.choices(list(weights), list(weights.values()))[0]()
        if asking:
            await asking
        if random.random() < 0.8:  # otherwise the next change comes during the checks
            await editor.settle()

    async def _ask(self, name: str) -> None:
        editor, text = self._editor, self._editor.buffers[name]
        lines = [n for n, line in enumerate(text.split("\n")) if line.startswith("#include")]
        place = types.Position(lines[-1] if lines else 0, 0)
        context = types.CodeActionContext([], ["quickfix"])
        try:
            await asyncio.gather(
                editor.client.text_document_hover_async(
                    types.HoverParams(editor.named(name), place)
                ),
                editor.client.text_document_code_action_async(
                    types.CodeActionParams(editor.named(name), types.Range(place, place), context)
                ),
            )
        except JsonRpcException as error:
            if error.code != types.LSPErrorCodes.ContentModified:
                raise

    def _closed(self) -> str:
        return self._random.choice([n for n in self.files if n not in self._editor.buffers])

    def _open(self) -> None:
        if len(self._editor.buffers) < min(_MOST_OPEN, len(self.files) // 2):
            self._editor.open(self._closed())

    def _edit_on_disk(self) -> None:
        name = self._closed()
        self._editor.write(name, self._changed(self._editor.read(name)))

    def _move_on_disk(self) -> None:
        """Rename a file, or give it its old name back."""
        old = Path(self._closed())
        stem = old.stem.removesuffix("_moved") if "_moved" in old.stem else f"{old.stem}_moved"
        new = old.with_stem(stem).as_posix()
        self._editor.write(new, self._editor.read(old.as_posix()))
        self._editor.write(old.as_posix(), None)
        self.files[self.files.index(old.as_posix())] = new

    def _changed(self, text: str) -> str:
        """Take back what was half typed. Then delete a line, or add one at file scope."""
        random = self._random
        lines = [line for line in text.split("\n") if line not in _BEGUN] or [""]
        includes = [n for n, line in enumerate(lines) if re.match(r"#\s*include", line)]
        roll = random.random()
        if roll < 0.3:
            del lines[random.choice(includes if includes and roll < 0.25 else range(len(lines)))]
        else:
            header = Path(random.choice(self.files)).with_suffix(".h").name
            line = random.choice(_LINES).format(header=header, n=random.randrange(10))
            lines.insert(random.choice([*includes[-1:], len(lines)]), line)
        return "\n".join(lines)
