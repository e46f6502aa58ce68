"""The scaling benchmark: what ten times as much of one thing costs, on generated projects."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from benchmarks import tools
from benchmarks.output import print_table

Files = dict[str, str]


class Shape(Struct, frozen=True):
    name: str
    size: int
    """The smaller of the two."""
    files: Callable[[int], Files]


class Cost(Struct, frozen=True):
    seconds: float
    megabytes: float


def _repeat(template: str, numbers: Iterable[int]) -> str:
    return "".join(template.format(n=n, next=n + 1) for n in numbers)


def _one_file(name: str, template: str, head: str = "") -> Callable[[int], Files]:
    return lambda size: {name: head + _repeat(template, range(size))}


def _many_includes(size: int) -> Files:
    """Every other include is unused, so that there are fixes to plan."""
    headers = {f"h{n}.h": f"#pragma once\nint f{n}(void);\n" for n in range(size)}
    includes = _repeat('#include "h{n}.h"\n', range(size))
    calls = _repeat("f{n}();\n", range(0, size, 2))
    return headers | {"main.c": f"{includes}int main(void) {{\n{calls}}}\n"}


def _chain(size: int) -> Files:
    link = '#pragma once\n#include "h{next}.h"\ntypedef t{next} t{n};\n'
    return {f"h{n}.h": _repeat(link, [n]) for n in range(size)} | {
        f"h{size}.h": f"#pragma once\ntypedef int t{size};\n",
        "main.c": f'#include "h0.h"\nt0 first;\nt{size} last;\n',
    }


def _many_files(size: int) -> Files:
    header = '#pragma once\n#include <stdio.h>\n#include "base.h"\nid f{n}(id);\n'
    source = '#include "m{n}.h"\n#include <string.h>\nid f{n}(id x) {{ return puts("") + x; }}\n'
    files = {"base.h": "#pragma once\ntypedef int id;\n"}
    for n in range(size // 2):
        files |= {f"m{n}.h": _repeat(header, [n]), f"m{n}.c": _repeat(source, [n])}
    return files


SHAPES = (
    Shape(
        "lines in a file",
        10_000,
        _one_file("a.c", "int f{n}(char *s) {{ return atoi(s) + f{n}(s); }}\n"),
    ),
    Shape("macros in a file", 10_000, _one_file("a.h", "#define R{n} (R{next} + 1)\n")),
    Shape(
        "branches in a file",
        2_000,
        _one_file("a.c", '#ifdef A{n}\nint f{n}(void) {{ return puts(""); }}\n#endif\n'),
    ),
    Shape("findings in a file", 2_000, _one_file("a.h", "static int v{n};\n", "#pragma once\n")),
    Shape("includes in a file", 300, _many_includes),
    Shape("depth of a chain", 200, _chain),
    Shape("files in a project", 500, _many_files),
)


def main() -> None:
    start_up = _measure({"a.c": "int a;\n"})
    rows = []
    for shape in SHAPES:
        tools.stderr.print(f"timing {shape.name}")
        small, large = (_measure(shape.files(size)) for size in (shape.size, 10 * shape.size))
        rows.append(
            [
                shape.name,
                f"{shape.size:,}",
                f"{small.seconds:.2f} s",
                f"{large.seconds:.2f} s",
                f"{large.seconds / small.seconds:.1f}",
                f"{small.megabytes:.0f} MB",
                f"{large.megabytes:.0f} MB",
                f"{large.megabytes / small.megabytes:.1f}",
            ]
        )
    print_table(
        f"CPU time and peak memory of one process; start-up alone is {start_up.seconds:.2f} s",
        ["Ten times the", "From", "Time", "Then", "Ratio", "Memory", "Then", "Ratio"],
        rows,
    )


def _measure(files: Files) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        command: tools.Command = [tools.program("hdrlint"), "--no-cache", "-j", "1"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise tools.BenchmarkError("hdrlint failed on a generated project")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
