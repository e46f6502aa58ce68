"""`deps`, `preprocess` and `cost` beside GCC. docs/graph.md holds the figures."""

import json
import re
import resource
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import correlation, median
from typing import Any

from benchmarks import tools
from benchmarks.corpus import BUILD, DATABASE, Release
from benchmarks.output import print_table
from benchmarks.store import digest
from hdrlint.project.database import Command, load_database

PARTS = ("agreement", "cost", "time")
_CUTS = 10
_REPEATS = 5
# Not hdrlint's lexer, which is what is being judged.
_TOKEN = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.?\d(?:[eEpP][-+]|[\w.])*|\w+|\.\.\.|->\*?|::|##"""
    r"|<<=?|>>=?|&&|\|\||\+\+|--|[-+*/%&|^!=<>]=|\S"
)


def main(releases: Sequence[Release], parts: Sequence[str]) -> None:
    if "agreement" in parts:
        columns = "Project", "Sources", "Same files as -MM", "Same tokens as -E -P", "Tokens"
        print_table("Agreement with GCC", columns, map(_agreement, releases))
    if "cost" in parts:
        columns = "Project", "Against", "Sources", "Rank correlation", "Median cut", "Worst cut"
        print_table("`cost` beside GCC", columns, [r for each in releases for r in _cost(each)])
    if "time" in parts:
        columns = "Project", "Command", "Processor seconds", "Against a check"
        print_table("Warm", columns, [row for each in releases for row in _times(each)])


def _compiler(release: Release) -> str:
    return "g++" if release.project.language == "c++" else "gcc"


def _commands(root: Path) -> dict[str, Command]:
    """The first command of each source, by its path from the root."""
    commands = reversed(load_database(str(root / DATABASE)))
    return {Path(command.path).relative_to(root).as_posix(): command for command in commands}


def _gcc(release: Release, command: Command, *mode: str) -> str:
    words = iter(command.argv()[1:])
    flags = [word for word in words if word != "-c" and not (word == "-o" and next(words))]
    return tools.must_run([_compiler(release), *mode, *flags], Path(command.directory))


def _hdrlint(release: Release, *words: str) -> subprocess.CompletedProcess[str]:
    environment = {"XDG_CACHE_HOME": str(release.work / "user-cache")}
    return tools.run([tools.program("hdrlint"), *words], release.root, env=environment)


def _as_built(release: Release, *words: str) -> str:
    done = _hdrlint(release, *words, "-p", BUILD, "--compiler", _compiler(release))
    if done.returncode:
        raise tools.BenchmarkError(f"hdrlint {' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def _agreement(release: Release) -> list[object]:
    commands = list(_commands(release.root).values())
    output = _as_built(release, "deps", *(command.file for command in commands))
    rules = dict(zip(commands, output.replace("\\\n", "").splitlines(), strict=True))

    def compare(command: Command) -> tuple[bool, bool, int]:
        files = _gcc(release, command, "-MM").replace("\\\n", "").split()
        tokens = _TOKEN.findall(_gcc(release, command, "-E", "-P"))
        ours = _TOKEN.findall(_as_built(release, "preprocess", "-P", command.file))
        same = _real(files) == _real(rules[command].split()), tokens == ours
        if not all(same):
            tools.stderr.print(f"{command.file}: same files {same[0]}, same tokens {same[1]}")
        return *same, len(tokens)

    totals = map(sum, zip(*tools.in_parallel(compare, commands, "comparing"), strict=True))
    return [release.project.name, len(commands), *(f"{total:,}" for total in totals)]


def _real(rule: Sequence[str]) -> set[Path]:
    return {Path(name).resolve() for name in rule[1:]}


def _cost(release: Release) -> Iterator[list[object]]:
    costs = json.loads(_as_built(release, "cost", "--output-format", "json"))
    sizes = {source["path"]: source["size"] for source in costs["sources"]}
    paths = sorted(sizes)
    cuts = costs["cuts"][:_CUTS]
    with release.copy() as copy:
        commands = _commands(copy)

        def output(path: str) -> tuple[int, int, list[str]]:
            """The bytes of `gcc -E` with and without its linemarkers, and the files it names."""
            text = _gcc(release, commands[path], "-E").replace(f"{copy}/", "")
            files = {Path(name).as_posix() for name in re.findall(r'(?m)^# \d+ "(.*)"', text)}
            code = re.sub(r"(?m)^(?:# \d.*| *)\n", "", text)
            return len(text), len(code), sorted(files)

        def measure(some: list[str], edit: object) -> list[tuple[int, int, list[str]]]:
            key = "gcc -E", tools.version_of(_compiler(release)), release.identity, some, edit
            kind = list[tuple[int, int, list[str]]]
            return release.store.remember(key, kind, lambda: tools.in_parallel(output, some))

        before = dict(zip(paths, measure(paths, None), strict=True))
        saved = []
        for cut in cuts:
            reaching = [path for path in paths if cut["path"] in before[path][2]]
            original = (file := copy / cut["path"]).read_bytes()
            lines = original.split(b"\n")
            lines[cut["line"] - 1] = b""
            file.write_bytes(edited := b"\n".join(lines))
            after = zip(reaching, measure(reaching, digest(edited)), strict=True)
            changes = [(before[path][0] - new[0], before[path][1] - new[1]) for path, new in after]
            saved.append([sum(column) for column in zip(*changes, strict=True)])
            file.write_bytes(original)
            tools.stderr.print(f"{cut['path']}:{cut['line']} {cut['saving']} against {saved[-1]}")
    for column, against in enumerate(("gcc -E", "gcc -E without linemarkers")):
        real: list[Any] = [before[path][column] for path in paths]
        rho = correlation(_ranks([sizes[path] for path in paths]), _ranks(real))
        errors = [abs(c["saving"] / s[column] - 1) for c, s in zip(cuts, saved, strict=True)]
        figures = f"{rho:.4f}", f"{median(errors):.1%}", f"{max(errors):.1%}"
        yield [release.project.name, against, len(paths), *figures]


def _ranks(values: Sequence[int]) -> list[float]:
    ordered = sorted(values)
    return [ordered.index(value) + (ordered.count(value) - 1) / 2 for value in values]


def _times(release: Release) -> Iterator[list[object]]:
    source = max(_commands(release.root), key=lambda path: len(release.files[path]))
    commands = (
        ["check"],
        ["why", source, "<stddef.h>"],
        ["graph"],
        ["cost"],
        ["cost", "--compiler", _compiler(release)],
    )

    def seconds(words: Sequence[str]) -> float:
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        if (done := _hdrlint(release, *words)).returncode > 1:
            raise tools.BenchmarkError(done.stderr)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start

    rounds = [[seconds(words) for words in commands] for _ in range(_REPEATS + 1)]
    medians = [median(column) for column in zip(*rounds[1:], strict=True)]
    for words, time in zip(commands, medians, strict=True):
        yield [release.project.name, " ".join(words), f"{time:.2f}", f"{time / medians[0]:.2f}"]
