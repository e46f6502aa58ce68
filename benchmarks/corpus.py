"""Lays out a project in the work folder, and makes disposable copies of it."""

import json
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from benchmarks import debian
from benchmarks.projects import Project
from benchmarks.store import Store, digest
from benchmarks.tools import must_run, stderr
from benchmarks.units import (
    FRAGMENT_SUFFIXES,
    HEADER_SUFFIXES,
    SOURCE_LANGUAGES,
    Unit,
    borrow,
    read_database,
)

BUILD = "build"
DATABASE = f"{BUILD}/compile_commands.json"


class Release:
    """A project as released and configured, laid out on first use. Nothing edits this tree."""

    def __init__(self, project: Project, work: Path) -> None:
        self.project = project
        self.roots = project.roots.split()
        self.work = work
        self.root = work / "corpus" / project.name
        self.store = Store(work / "cache")
        if not (self.root / ".git").exists():
            self._lay_out()

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every C and C++ file outside the build folder."""
        suffixes = {*SOURCE_LANGUAGES, *HEADER_SUFFIXES, *FRAGMENT_SUFFIXES}
        listed = must_run(["git", "ls-files", "-z", "--others", f"--exclude=/{BUILD}"], self.root)
        paths = sorted(path for path in listed.split("\0") if Path(path).suffix in suffixes)
        return {path: (self.root / path).read_bytes() for path in paths}

    @cached_property
    def identity(self) -> str:
        """Changes if any file does."""
        return digest(b"\0".join(self.files.values()))

    @cached_property
    def units(self) -> list[Unit]:
        """Every source and header, tests and files outside the database too."""
        known = read_database(self.root / DATABASE, self.root)
        lenders = list(known.values())
        return [
            known.get(path) or self._borrowed(path, lenders)
            for path in self.files
            if not path.endswith(FRAGMENT_SUFFIXES)
        ]

    @cached_property
    def linted_units(self) -> list[Unit]:
        return [unit for unit in self.units if self.is_linted(unit.path)]

    def is_linted(self, path: str) -> bool:
        return any(PurePosixPath(path).is_relative_to(root) for root in self.roots)

    @contextmanager
    def copy(self, *, database: bool = True) -> Iterator[Path]:
        """A copy to edit. Without the database it has no build folder at all."""
        with tempfile.TemporaryDirectory(prefix="copy-", dir=self.work) as scratch:
            copy = Path(scratch) / self.project.name
            must_run(["cp", "--archive", self.root, copy])
            if database:
                commands = (copy / DATABASE).read_text()
                (copy / DATABASE).write_text(commands.replace(str(self.root), str(copy)))
            else:
                shutil.rmtree(copy / BUILD)
            yield copy

    def edits_in(self, copy: Path) -> dict[str, bytes]:
        contents = {path: (copy / path).read_bytes() for path in self.files}
        return {path: content for path, content in contents.items() if content != self.files[path]}

    def configure_command(self, root: Path, build: Path) -> list[str | Path]:
        options = (self.project.cmake or "").split()
        return ["cmake", "-S", root / self.project.cmake_folder, "-B", build, *options]

    def _borrowed(self, path: str, lenders: list[Unit]) -> Unit:
        unit = borrow(path, self.project.language, lenders)
        if self.is_linted(path):
            return unit
        return replace(unit, flags=(*unit.flags, *self.project.outside_flags.split()))

    def _lay_out(self) -> None:
        stderr.print(f"laying out {self.project.name}")
        debian.require(self.project.needs.split())
        shutil.rmtree(self.root, ignore_errors=True)
        self.root.parent.mkdir(parents=True, exist_ok=True)
        debian.unpack(self.project.package, self.root, self.work / "apt")
        if self.project.cmake is None:
            self._write_plain_database()
        else:
            configure = self.configure_command(self.root, self.root / BUILD)
            must_run([*configure, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"])
        # An empty repository marks the project's root for hdrlint, and the layout as finished.
        must_run(["git", "init", "--quiet"], self.root)
        (self.root / ".git/info/exclude").write_text(f"/{BUILD}/\n")

    def _write_plain_database(self) -> None:
        build = self.root / BUILD
        build.mkdir()
        sources = sorted(str(path) for root in self.roots for path in self.root.glob(f"{root}/*.c"))
        entries = [
            {
                "directory": str(build),
                "file": source,
                "command": shlex.join(["cc", "-std=gnu99", "-c", source]),
            }
            for source in sources
        ]
        (self.root / DATABASE).write_text(json.dumps(entries, indent=1))
