"""The benchmarks' judge rejects edits that break a build or change its meaning, and no others."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomli

from benchmarks import builds as builds_benchmark
from benchmarks import debian, tools
from benchmarks.compiler import Compilation
from benchmarks.corpus import Release
from benchmarks.judge import Judge
from benchmarks.linter import REMOVAL_RULES, Finding
from benchmarks.projects import Project
from benchmarks.removals import judge_removals
from benchmarks.source import Source
from benchmarks.store import Store
from benchmarks.units import SOURCE_LANGUAGES, Unit, portable_flags
from benchmarks.verdict import Score

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("g++"), reason="the judge needs gcc on Linux"
)

CASES = Path(__file__).parent.parent / "testdata" / "cases"
COMPILER_CALL = re.compile(r"\bg(?:cc|\+\+) [^&|;]*")

MODULES = ("-std=c++20", "-fmodules-ts")

# What some build commands compile in a roundabout way: from a pipe, or in another folder.
INDIRECT_UNITS = {
    "insert-in-global-module-fragment": [Unit("paper.cppm", "c++", MODULES)],
    "module-fragment-preincludes-for-purview": [Unit("tally.cppm", "c++", MODULES)],
    "umbrella-header": [Unit("piped.c", "c")],
}
PIPED_SOURCE = '#include "kit.h"\nint f(void) { return kit_saw(1); }\n'


def read_case(folder):
    return tomli.loads((folder / "case.toml").read_text(encoding="utf-8"))


def forbidden_removals(folder):
    """Each include that an entry such as `rule`, `rule file` or `rule file:line` protects."""
    entries = [entry.partition(" ") for entry in read_case(folder)["forbid"]]
    places = {place for rule, _, place in entries if rule in REMOVAL_RULES}
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    for file in files:
        path = file.relative_to(folder).as_posix()
        for include in Source(file.read_bytes()).includes:
            if places & {"", path, f"{path}:{include.line}"}:
                yield path, include.line


def without_lines(content, numbers):
    lines = enumerate(content.split(b"\n"), start=1)
    return b"\n".join(line for number, line in lines if number not in numbers)


def builds(commands, tree, out):
    out.mkdir(exist_ok=True)
    environment = {**os.environ, "OUT": str(out)}
    script = " && ".join(f"({command})" for command in commands)
    done = subprocess.run(script, shell=True, cwd=tree, env=environment, capture_output=True)
    return done.returncode == 0


def units_of(commands, tree, out):
    """Each file that the build commands name, with its flags."""
    for call in COMPILER_CALL.findall("; ".join(commands)):
        driver, *arguments = shlex.split(call.replace("$OUT", str(out)))
        flags = tuple(portable_flags(without_modes(arguments), tree, tree))
        patterns = ["*.h" if name == "$h" else name for name in arguments if name[0] not in "-/"]
        for file in {file for pattern in patterns for file in tree.glob(pattern) if file.is_file()}:
            path = file.relative_to(tree).as_posix()
            yield Unit(path, "c++" if driver == "g++" else "c", flags)


def without_modes(arguments):
    """The judge chooses the output, and compiles a header as the main file."""
    return [argument for argument in arguments if argument not in ("-fsyntax-only", "-include")]


def make_judge(tree, units, scratch, watched=()):
    copy = shutil.copytree(tree, scratch / "judged" / tree.name)
    compilations = [Compilation(unit, "linux") for unit in units]
    return Judge(copy, Store(scratch / "cache"), compilations, watched)


@pytest.mark.parametrize(
    "folder",
    [
        folder
        for folder in sorted(CASES.iterdir())
        if folder.is_dir() and read_case(folder).get("build") and any(forbidden_removals(folder))
    ],
    ids=lambda folder: folder.name,
)
def test_rejects_each_forbidden_removal_that_breaks_a_build(folder, tmp_path):
    commands = list(filter(COMPILER_CALL.search, read_case(folder)["build"]))
    tree, out = shutil.copytree(folder, tmp_path / "tree"), tmp_path / "out"
    # Some commands first write an absent library's header, or a copy in another configuration.
    assert builds(filter(re.compile(r"> \$OUT|\bcp ").search, commands), tree, out)
    (tree / "piped.c").write_text(PIPED_SOURCE)
    units = [*units_of(commands, tree, out), *INDIRECT_UNITS.get(folder.name, [])]
    configurations = {tree, *(source.parent for source in out.rglob("*.c"))}
    judges = [make_judge(each, units, tmp_path) for each in configurations]

    for path, line in forbidden_removals(folder):
        original = (tree / path).read_bytes()
        edited = without_lines(original, {line})
        if not any(judge.failures({path: edited}) for judge in judges):
            (tree / path).write_bytes(edited)
            still_builds = builds(commands, tree, out)
            (tree / path).write_bytes(original)
            # A few cases build only after a fix, and a removal is not to blame for that.
            assert still_builds or not builds(commands, tree, out), f"accepted {path}:{line}"


def judge_of_files(tmp_path, files):
    tree = tmp_path / "tree"
    tree.mkdir()
    for path, text in files.items():
        (tree / path).write_text(text)
    languages = {path: SOURCE_LANGUAGES.get(Path(path).suffix) for path in files}
    units = [Unit(path, language) for path, language in languages.items() if language]
    return make_judge(tree, units, tmp_path, watched=files)


def reasons_against_removing(tmp_path, name, header, code):
    judge = judge_of_files(tmp_path, {"a.h": f"{header}\n", name: f'#include "a.h"\n{code}\n'})
    assert judge.baseline
    return [failure.reason for failure in judge.failures({name: f"{code}\n".encode()})]


@pytest.mark.parametrize(
    ("name", "header", "code", "reason"),
    [
        ("a.c", "int g(void);", "int f(void) { return g(); }", "implicit declaration"),
        (
            "a.c",
            "#define _FILE_OFFSET_BITS 64",
            '#include <stdio.h>\nvoid *f(void) { return fopen("a", "r"); }',
            "fopen64",
        ),
        ("a.c", "int shared = 1;", "int other;", "shared is no longer defined"),
        ("a.c", "#define EXTRA", "#ifndef EXTRA\nint spare;\n#endif", "spare appears"),
        (
            "a.c",
            '#define WORD "yes"',
            '#ifndef WORD\n#define WORD "no"\n#endif\nconst char *f(void) { return WORD; }',
            "f differs",
        ),
        ("a.c", "static int f(void);", "int f(void) { return 1; }", "f was"),
        (
            "a.cc",
            "inline int g() { return 1; }",
            "int g();\nint (*pointer)() = g;",
            "_Z1gv is still used",
        ),
        ("a.cc", "int add();\nstatic int added = add();", "int other;", "initialisers"),
        ("a.c", "__attribute__((weak)) int hook;", "int other;", "hook is no longer defined"),
        (
            "a.cc",
            "template <class T> T twice(T x) { return x + x; }\ntemplate int twice(int);",
            "int other;",
            "_Z5twiceIiET_S0_ is no longer defined",
        ),
    ],
)
def test_rejects_a_change_of_meaning(tmp_path, name, header, code, reason):
    (found,) = reasons_against_removing(tmp_path, name, header, code)
    assert reason in found


@pytest.mark.parametrize(
    ("name", "header", "code"),
    [
        ("a.c", "", "#if 0\n#include <none.h>\n#endif\nint f(void) { return __LINE__; }"),
        (
            "a.c",
            'static const char *g(int x) { static int n; return x && n++ ? "g" : __func__; }',
            'const char *f(int x) { static int n; return x && n++ ? "f" : __func__; }',
        ),
        ("a.cc", "#include <iostream>", "int add();\nint added = add();"),
        ("a.c", "#define SEEN", "#ifndef SEEN\nstatic const int spare = 1;\n#endif"),
        (
            "a.cc",
            "#include <string>\nstruct S { S() {} virtual ~S() {} std::string s; };\n"
            "static int unused() { return S().s.size(); }",
            "int other;",
        ),
    ],
    ids=[
        "line numbers",
        "label numbers",
        "iostream",
        "a constant",
        "what only a static function needed",
    ],
)
def test_accepts_what_only_looks_different(tmp_path, name, header, code):
    assert reasons_against_removing(tmp_path, name, header, code) == []


def test_blames_only_the_wrong_removals_and_leaves_the_unreached_unjudged(tmp_path):
    text = (
        "#include <errno.h>\n#include <stdio.h>\n#include <time.h>\n#include <string.h>\n"
        "#ifdef OTHER\n#include <other.h>\n#endif\n"
        'int f(void) { return puts("a") + strcmp("a", "b"); }\n'
    )
    judge = judge_of_files(tmp_path, {"a.c": text})
    removals = [
        Finding("unused-include", "a.c", include.line, header=include.text)
        for include in Source(text.encode()).includes
    ]

    def plan(chosen):
        return {"a.c": without_lines(text.encode(), {removal.line for removal in chosen})}

    scores = [verdict.score for verdict in judge_removals(judge, removals, plan)]
    assert scores == [Score.RIGHT, Score.WRONG, Score.RIGHT, Score.WRONG, Score.UNJUDGED]


def test_warnings_as_errors_do_not_stop_the_judge_of_cxx(tmp_path):
    (tree := tmp_path / "tree").mkdir()
    (tree / "a.cc").write_text("int a;\n")
    assert make_judge(tree, [Unit("a.cc", "c++", warnings=("-Werror",))], tmp_path).baseline


@pytest.fixture
def judged_with(tmp_path, monkeypatch):
    """Run the builds benchmark on a small project, with a script in the place of hdrlint."""
    entries = [
        {"directory": "@", "file": "a.c", "arguments": ["cc", *flags, "-c", "a.c"]}
        for flags in ([], ["-D", "BIG"])
    ]
    files = {
        "size.h": "#ifdef BIG\n#define SIZE 2\n#endif\n",
        "a.c": '#include "size.h"\n#ifndef SIZE\n#define SIZE 1\n#endif\nint a = SIZE;\n',
        "database.in": json.dumps(entries),
    }

    def unpack(package, destination, apt_state):
        destination.mkdir()
        for name, text in files.items():
            (destination / name).write_text(text)

    def configure(release):
        (release.root / "build").mkdir()
        database = files["database.in"].replace("@", str(release.root))
        (release.root / "build/compile_commands.json").write_text(database)

    monkeypatch.setattr(debian, "unpack", unpack)
    monkeypatch.setattr(Release, "_configure", configure)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    tools.program.cache_clear()

    def run(script, ways, sample=None):
        (tmp_path / "hdrlint").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "hdrlint").chmod(0o755)
        release = Release(Project("toy", "c", "toy"), tmp_path)
        scope = builds_benchmark.Scope(ways, ["linux"], sample, [], counts_safe_fixes=False)
        return builds_benchmark.main([release], scope, tmp_path / "details")

    yield run
    tools.program.cache_clear()


def test_the_builds_benchmark_tries_every_entry_of_a_source(judged_with, tmp_path):
    assert judged_with("sed -i '1i #include <stddef.h>' a.c", ["bare"])
    assert not judged_with("sed -i 1d a.c", ["bare"])
    assert "## Changed (1)\na.c (linux): a diff" in (tmp_path / "details/toy-bare.txt").read_text()


def test_a_source_outside_the_sample_is_still_preprocessed(judged_with):
    assert judged_with("sed -i 1d a.c", ["bare"], sample=0)
    assert not judged_with("sed -i s/size.h/none.h/ a.c", ["bare"], sample=0)


def test_only_the_way_with_the_database_sees_the_build(judged_with):
    script = "if [ -e build ]; then sed -i 1d a.c; fi"
    assert judged_with(script, ["bare", "init", "removals"])
    assert not judged_with(script, ["database"])
