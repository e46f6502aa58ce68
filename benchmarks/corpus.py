"""Lays out a project in the work folder, and makes disposable copies of it."""

import filecmp
import json
import os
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
from benchmarks.tools import CORES, must_run, stderr
from benchmarks.units import (
    FRAGMENT_SUFFIXES,
    HEADER_SUFFIXES,
    SOURCE_LANGUAGES,
    Unit,
    borrow,
    read_database,
)

BUILD = "build"
DATABASE_NAME = "compile_commands.json"
DATABASE = f"{BUILD}/{DATABASE_NAME}"
_SUFFIXES = frozenset({*SOURCE_LANGUAGES, *HEADER_SUFFIXES, *FRAGMENT_SUFFIXES})
_LAID_OUT = ".git/laid-out"
_GIT = ("git", "-c", "user.name=upstream", "-c", "user.email=", "-c", "commit.gpgSign=false")


class Release:
    """A project as released and configured, laid out on first use. Nothing edits this tree.

    Git tracks every file of the release, and none that the build made.
    """

    def __init__(self, project: Project, work: Path) -> None:
        self.project = project
        self.roots = project.roots.split()
        self.work = work
        self.root = work / "corpus" / project.name
        self.store = Store(work / "cache")
        if not (self.root / _LAID_OUT).exists():
            self._lay_out()

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every C and C++ file of the release."""
        listed = must_run(["git", "ls-files", "-z"], self.root)
        paths = sorted(path for path in listed.split("\0") if Path(path).suffix in _SUFFIXES)
        return {path: (self.root / path).read_bytes() for path in paths}

    @cached_property
    def identity(self) -> str:
        """Changes if any file does."""
        return digest(b"\0".join(self.files.values()))

    @cached_property
    def units(self) -> list[Unit]:
        """Every source and header, tests and files outside the database too."""
        known: dict[str, Unit] = {}
        for unit in read_database(self.root / DATABASE, self.root):
            known.setdefault(unit.path, replace(unit, warnings=()))
        lenders = list(known.values())
        return [
            known.get(path) or self._borrowed(path, lenders)
            for path in self.files
            if not path.endswith(FRAGMENT_SUFFIXES)
        ]

    @cached_property
    def built_units(self) -> list[Unit]:
        """Each way in which the project's own builds compile a source."""
        databases = (folder / DATABASE_NAME for folder in self._builds)
        units = (unit for database in databases for unit in read_database(database, self.root))
        return list(dict.fromkeys(units))

    @cached_property
    def linted_units(self) -> list[Unit]:
        return [unit for unit in self.units if self.is_linted(unit.path)]

    def is_linted(self, path: str) -> bool:
        return any(PurePosixPath(path).is_relative_to(root) for root in self.roots)

    @contextmanager
    def copy(self, *, database: bool = True) -> Iterator[Path]:
        """A copy to edit. Without the database it has nothing that the build made."""
        with tempfile.TemporaryDirectory(prefix="copy-", dir=self.work) as scratch:
            copy = Path(scratch) / self.project.name
            must_run(["cp", "--archive", self.root, copy])
            if database:
                commands = (copy / DATABASE).read_text()
                (copy / DATABASE).write_text(commands.replace(str(self.root), str(copy)))
            else:
                must_run(["git", "clean", "-dxff", "--quiet"], copy)
            yield copy

    def edits_in(self, copy: Path) -> dict[str, bytes]:
        """Whatever differs, be its name what it may: a tool can edit more than `files`."""
        listed = must_run(["git", "ls-files", "-z", "--cached", "--others"], self.root).split("\0")
        paths = [path for path in listed if path != DATABASE and (copy / path).is_file()]
        _, edited, _ = filecmp.cmpfiles(self.root, copy, paths)
        return {path: (copy / path).read_bytes() for path in sorted(edited)}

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
        must_run([*_GIT, "init", "--quiet"], self.root)
        must_run([*_GIT, "add", "--force", "."], self.root)
        must_run([*_GIT, "-c", "gc.auto=0", "commit", "--quiet", "--message=Release"], self.root)
        must_run([*_GIT, "repack", "-adq", "--window=0"], self.root)  # one file is quick to copy
        (self.root / ".git/info/exclude").write_text(f"/{BUILD}/\n")
        self._configure()
        self._make_generated_includes_relative()
        self._make_links_relative()
        (self.root / _LAID_OUT).touch()

    @property
    def _builds(self) -> list[Path]:
        numbers = range(len(self.project.variants))
        return [self.root / BUILD, *(self.root / BUILD / f"variant-{n}" for n in numbers)]

    def _configure(self) -> None:
        """Write the compile database, and the generated files that its commands read."""
        project, build = self.project, self.root / BUILD
        targets = project.generate.split()
        if project.make is not None:
            must_run(["sh", "-c", project.configure], self.root)
            build.mkdir(exist_ok=True)
            make = f"export MAKEFLAGS=-j{CORES}; {project.make}"
            must_run(["bear", "--output", self.root / DATABASE, "--", "sh", "-c", make], self.root)
        elif project.meson is not None:
            must_run(["meson", "setup", *project.meson.split(), build], self.root)
            if targets:
                must_run(["ninja", *targets], build)
        elif project.cmake is not None:
            for folder, variant in zip(self._builds, ["", *project.variants], strict=True):
                options = [*variant.split(), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
                must_run([*self.configure_command(self.root, folder), *options])
                if targets:
                    must_run(["cmake", "--build", folder, f"-j{CORES}", "--target", *targets])
                must_run(["sh", "-c", project.finish], folder)
        else:
            self._write_plain_database()

    def _make_generated_includes_relative(self) -> None:
        """A prefix header names others by absolute paths, which would lead out of a copy."""
        absolute = f'include "{self.root}/'.encode()
        for path in must_run(["git", "ls-files", "-z", "--others"], self.root).split("\0"):
            file = self.root / path
            if file.suffix in _SUFFIXES and absolute in (content := file.read_bytes()):
                relative = f'include "{os.path.relpath(self.root, file.parent)}/'.encode()
                file.write_bytes(content.replace(absolute, relative))

    def _make_links_relative(self) -> None:
        """A build may link to the sources, and a copy would then compile the unedited ones."""
        for path in must_run(["find", ".", "-lname", f"{self.root}/*"], self.root).splitlines():
            link = self.root / path
            target = os.path.relpath(link.readlink(), link.parent)
            link.unlink()
            link.symlink_to(target)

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
