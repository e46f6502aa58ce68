"""Time and memory on the Linux kernel: on a tenth of its tree, on all of it, and on one file."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import psutil
from msgspec import Struct

from benchmarks import tools
from benchmarks.output import print_table

_ONE_FILE = "fs/ext4/inode.c"
_SHARED = ("include/", "arch/x86/include/")  # what every part of the kernel needs
_SAMPLE_SECONDS = 2


class Cost(Struct, frozen=True):
    seconds: float
    megabytes: float


def main(tree: Path) -> None:
    files = sorted(path for path in tree.rglob("*.[ch]") if not path.is_symlink())
    if not (tree / _ONE_FILE).exists():
        raise tools.BenchmarkError(f"{tree} is not an unpacked Linux kernel")
    # Beside the tree, since hard links do not cross file systems.
    with tempfile.TemporaryDirectory(dir=tree.parent) as name:
        scratch = Path(name)
        tenth = _link_tenth(tree, files, scratch / "tenth")
        rows = [
            _row("a tenth, cold", tenth, _measure(scratch / "tenth", scratch / "small", ".")),
            _row("all, cold", files, _measure(tree, scratch / "cache", ".")),
        ]
        warm = _measure(tree, scratch / "cache", _ONE_FILE)
    rows.append([f"{_ONE_FILE}, warm", "", "", f"{warm.seconds:.1f} s", "", "", ""])
    columns = ["Run", "Files", "Source", "Time", "Memory", "Time per MB", "Memory per MB"]
    print_table(
        f"Wall time on {tools.CORES} cores, and peak memory of all processes", columns, rows
    )


def _link_tenth(tree: Path, files: Sequence[Path], copy: Path) -> list[Path]:
    """Lay out every tenth folder, with the headers that all folders share."""
    folders = set(sorted({path.parent for path in files})[::10])
    chosen = [
        path
        for path in files
        if path.parent in folders or path.relative_to(tree).as_posix().startswith(_SHARED)
    ]
    for path in chosen:
        link = copy / path.relative_to(tree)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(path)
    return chosen


def _measure(tree: Path, cache: Path, path: str) -> Cost:
    tools.stderr.print(f"timing {tree / path}")
    environment = os.environ | {"HDRLINT_CACHE_DIR": str(cache)}
    command = [tools.program("hdrlint"), path]
    start, peak = perf_counter(), 0
    with subprocess.Popen(command, cwd=tree, env=environment, stdout=subprocess.DEVNULL) as run:
        while run.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                run.wait(_SAMPLE_SECONDS)
            peak = max(peak, _memory(run.pid))
    if run.returncode not in (0, 1):
        raise tools.BenchmarkError(f"hdrlint failed on {tree}")
    return Cost(perf_counter() - start, peak / 1e6)


def _memory(pid: int) -> int:
    """Add up proportional set sizes, so that a page that processes share counts once."""
    with suppress(psutil.Error):
        main = psutil.Process(pid)
        return sum(each.memory_full_info().pss for each in (main, *main.children(recursive=True)))
    return 0


def _row(name: str, files: Sequence[Path], cost: Cost) -> list[str]:
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    return [
        name,
        f"{len(files):,}",
        f"{megabytes:,.0f} MB",
        f"{cost.seconds:.0f} s",
        f"{cost.megabytes:,.0f} MB",
        f"{cost.seconds / megabytes:.2f} s",
        f"{cost.megabytes / megabytes:.1f} MB",
    ]
