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


def _unresolved(size: int) -> Files:
    lost = "".join(f'#include "service_{{n}}_{k}.h"\n' for k in range(5))
    source = f'#include "module_{{n}}.h"\n{lost}int f{{n}}(void) {{{{ return far{{n}}(); }}}}\n'
    return _for_each(
        size, {"module_{n}.h": "#pragma once\nint f{n}(void);\n", "module_{n}.c": source}
    )


def _namesakes(size: int) -> Files:
    guarded = '#ifndef UTIL_H\n#define UTIL_H\n#include "types.h"\nitem util(void);\n#endif\n'
    source = '#include <stdio.h>\n#include "util.h"\nitem util(void) {{ return 0; }}\n'
    return _for_each(
        size,
        {
            "p{n}/include/util.h": guarded,
            "p{n}/include/types.h": "#pragma once\ntypedef int item;\n",
            "p{n}/src/util.c": source,
        },
    )


def _umbrella(size: int) -> Files:
    header = "#pragma once\n#include <stddef.h>\nsize_t f{n}(void);\n"
    source = '#include "all.h"\nsize_t f{n}(void) {{ return f{next}(); }}\n'
    includes = _repeat('#include "h{n}.h"\n', range(size))
    umbrella = {"all.h": f"#pragma once\n{includes}int init(void);\n"}
    return _for_each(size, {"h{n}.h": header, "h{n}.c": source}) | umbrella


def _for_each(size: int, templates: Files) -> Files:
    pairs = templates.items()
    return {_repeat(name, [n]): _repeat(text, [n]) for n in range(size) for name, text in pairs}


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
    Shape("files with unresolved includes", 100, _unresolved),
    Shape("sub-projects with same-named headers", 100, _namesakes),
    Shape("headers behind an umbrella", 100, _umbrella),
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
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        command: tools.Command = [tools.program("hdrlint"), "--no-cache", "-j", "1"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise tools.BenchmarkError("hdrlint failed on a generated project")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
