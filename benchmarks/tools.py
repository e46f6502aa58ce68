"""Finds and runs the programs that the benchmarks rely on."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")
R = TypeVar("R")

Command = Sequence[str | Path]

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1  # obeys `taskset`
stderr = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


class BenchmarkError(Exception):
    """A measurement cannot be taken. The message says why."""


def run(
    command: Command,
    cwd: Path | None = None,
    *,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    """Run a command and capture its output, whatever its exit code."""
    return subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C.UTF-8", **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def must_run(command: Command, cwd: Path | None = None) -> str:
    done = run(command, cwd)
    if done.returncode:
        raise BenchmarkError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def in_parallel(function: Callable[[T], R], items: Iterable[T], label: str = "") -> list[R]:
    """Map over all cores, with a progress bar if there is a label. The work is in subprocesses."""
    pending = list(items)
    quiet = not (label and stderr.is_terminal)
    with ThreadPoolExecutor(CORES) as pool:
        results = pool.map(function, pending)
        return list(
            track(results, label, len(pending), console=stderr, transient=True, disable=quiet)
        )


@cache
def version_of(*program: str | Path) -> str:
    return must_run([*program, "--version"])


@cache
def program(name: str) -> Path:
    found = shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))
    if found is None:
        raise BenchmarkError(f"{name} is not on PATH: see docs/benchmarks.md")
    return Path(found)


@cache
def _wheel(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise BenchmarkError(f"the Python package {package} is missing: see docs/benchmarks.md")
    return Path(spec.origin).parent


# The wheels' launchers start Python first, which would be charged to the tool on every file.
def zig() -> Path:
    return _wheel("ziglang") / "zig"


def include_cleaner() -> Path:
    return _wheel("clang_include_cleaner") / "data/bin/clang-include-cleaner"


def clang_resources() -> Path:
    """Clang's own headers, which IWYU's package lacks."""
    return next(_wheel("clang_include_cleaner").glob("data/lib/clang/*"))
