"""Stored answers and a kept workspace say what a new run says, and spare the work that they can."""

import gc
import os
import random
import re
from contextlib import closing

import pytest
from conftest import REPOSITORY
from generator import generate
from msgspec.structs import astuple, replace
from test_cases import CASES

from hdrlint.base import limits
from hdrlint.base.errors import UserError
from hdrlint.engine import Request, Session, jobs, loader
from hdrlint.engine.check import check_again
from hdrlint.engine.workspace import Edited, Touched, Workspace
from hdrlint.fix import plan_fixes
from hdrlint.fix.rounds import fix_in_memory
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Node

# More of them for a longer search: HDRLINT_EDITS=40 pytest tests/test_incremental.py
EDITS = int(os.environ.get("HDRLINT_EDITS", "0"))
SOURCE = re.compile(r"\.(c|cc|cpp|cxx)$")
C_FAMILY = re.compile(r"\.(c|cc|cpp|cxx|h|hh|hpp|inc|def)$")
CONFIGURATIONS = [
    'select = ["ALL"]\n',
    "public = []\n",
    'preludes = ["*0.h"]\n',
    'defines = ["NDEBUG"]\nstd = "c++17"\n',
    'mapping-files = ["map.imp"]\n',
    "",
]
OTHER_FILES = {
    "map.imp": ['[{ include: ["<stdlib.h>", "private", "<stdio.h>", "public"] }]', "[]"],
    "CMakeLists.txt": ["add_library(x)\n", "add_definitions(-DNDEBUG)\n"],
    "start.S": ["", "nop\n"],
    "compile_flags.txt": ["-Iinclude\n", "-Isrc\n-DFAST\n"],
    ".gitignore": ["moved/\n", ""],
}


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    """Trust timestamps at once, as a run does for files that are a few seconds old."""
    monkeypatch.setattr(loader, "_SETTLING_NANOSECONDS", 0)


def edit_code(tree, chance, pattern):
    """Change the code below a file's directives: drop a line, or bring one from any file."""
    texts = {name: data for name, data in tree.contents().items() if C_FAMILY.search(name)}
    name = chance.choice([name for name in texts if pattern.search(name)] or list(texts))
    lines = texts[name].splitlines(keepends=True)
    start = max((n + 1 for n, line in enumerate(lines) if b"#include" in line), default=0)
    code = [n for n in range(start, len(lines)) if not lines[n].lstrip().startswith(b"#")]
    others = [line for data in texts.values() for line in data.splitlines() if b"#" not in line]
    action = chance.choice(["drop", "bring", "bring", "retype"])
    if action == "drop" and code:
        del lines[chance.choice(code)]
    elif action == "retype" and code:
        lines[n] = re.sub(rb"\b(int|void|char)\b", b"long", lines[n := chance.choice(code)])
    else:
        lines.append(b"\n" + chance.choice([*others, b"// a remark"]) + b"\n")
    return {name: b"".join(lines)}


def random_change(tree, chance):
    """Return new contents by name. A file that goes has None."""
    contents = tree.contents()
    name = chance.choice([name for name in contents if C_FAMILY.search(name)])
    lines = contents[name].splitlines(keepends=True)
    match chance.choice(["source"] * 6 + ["any", "include", "move", "delete", "setting", "other"]):
        case "source":
            return edit_code(tree, chance, SOURCE)
        case "any":
            return edit_code(tree, chance, C_FAMILY)
        case "include":
            kept = (line for line in lines if b"#include" not in line or chance.random() < 0.6)
            return {name: b"".join(kept)}
        case "move":
            return {name: None, f"moved/{os.path.basename(name)}": contents[name]}
        case "delete" if sum(map(bool, map(C_FAMILY.search, contents))) > 1:
            return {name: None}
        case "setting":
            configuration = chance.choice(CONFIGURATIONS).encode()
            return {".hdrlint.toml": configuration, "map.imp": contents.get("map.imp", b"[]")}
    other = chance.choice(list(OTHER_FILES))
    reading = f'#include "{os.path.basename(name)}"\n' if other == "start.S" else ""
    return {other: (reading + chance.choice(OTHER_FILES[other])).encode()}


def write(tree, change):
    for name, data in change.items():
        if data is None:
            (tree.root / name).unlink()
        else:
            tree.write({name: data})


def said(workspace, paths=None, with_fixes=False):
    """Return all that a workspace says, in terms that two of them share."""
    try:
        result = workspace.check(paths)
    except UserError as error:
        return str(error)
    fixes = plan_fixes(result, result.findings).fixes if with_fixes else {}
    return [repr((each, fixes.get(each))) for each in result.findings], repr(result.errors)


def assert_warm_is_cold(tree, chance, edits):
    form = chance.choice([[], ["--output-format", "json"], ["--select", "ALL"]])
    for _ in range(edits):
        cold = tree.run(*form, "--no-cache")
        assert tree.run(*form) == cold
        assert tree.run(*form) == cold
        name = chance.choice([name for name in tree.contents() if C_FAMILY.search(name)])
        assert tree.run(*form, name) == tree.run(*form, name, "--no-cache")
        write(tree, random_change(tree, chance))


def assert_kept_is_new(tree, chance, edits):
    request = Request(select=chance.choice([None, ("ALL",)]), use_cache=chance.random() < 0.5)
    kept, buffers = Workspace(request), {}
    for _ in range(edits):
        paths = [str(tree.root / name) for name in tree.contents() if chance.random() < 0.6]
        question = chance.choice([None, paths]), chance.random() < 0.3
        new = Workspace(Request(select=request.select, use_cache=False, overlay=dict(buffers)))
        assert said(kept, *question) == said(new, *question)
        change = random_change(tree, chance)
        by_path = {str(tree.root / name): data for name, data in change.items()}
        if None not in change.values() and chance.random() < 0.5:
            buffers |= by_path
            kept.apply(Edited(path, data) for path, data in by_path.items())
        else:
            write(tree, change)
            closed = [Edited(path, None) for path in by_path if buffers.pop(path, None) is not None]
            kept.apply([*closed, *map(Touched, chance.choice([by_path, [str(tree.root)]]))])
    kept.close()


CHECKS = pytest.mark.parametrize("holds", [assert_warm_is_cold, assert_kept_is_new])


@CHECKS
@pytest.mark.parametrize("seed", range(EDITS or 4))
def test_random_changes_to_a_random_project(seed, holds, tree):
    holds(tree.write(generate(seed).files(tree.root)), random.Random(seed), EDITS or 6)


@CHECKS
@pytest.mark.parametrize("case", CASES[:: 1 if EDITS else 40], ids=lambda case: case.name)
def test_random_changes_to_a_case(case, holds, tree):
    holds(tree.copy(case), random.Random(case.name), EDITS or 6)


def assert_code_may_go_and_come(tree):
    """No edit says more, and leaves the graph as it is, than to empty a source of its code."""
    request = Request(select=("ALL",), use_cache=False)
    kept = Workspace(request)
    whole = said(kept)
    for name in filter(SOURCE.search, tree.contents()):
        path, text = str(tree.root / name), (tree.root / name).read_bytes()
        start = text.find(b"\n", text.rfind(b"#include") + 1)
        emptied = text[:start] + re.sub(rb"(?<!\\)\n[ \t]*[^#\s].*", b"\n;", text[start:])
        new = Workspace(replace(request, overlay={path: emptied}))
        kept.apply([Edited(path, emptied)])
        assert said(kept) == said(new), name
        for workspace in kept, new:
            workspace.apply([Edited(path, text)])
            assert said(workspace) == whole, name


@pytest.mark.parametrize("seed", range(EDITS or 2))
def test_code_goes_and_comes_in_a_random_project(seed, tree):
    assert_code_may_go_and_come(tree.write(generate(seed).files(tree.root)))


@pytest.mark.parametrize("case", CASES[:: 1 if EDITS else 15], ids=lambda case: case.name)
def test_code_goes_and_comes_in_a_case(case, tree):
    assert_code_may_go_and_come(tree.copy(case))


@pytest.fixture
def asked(monkeypatch):
    """Collect the names of the files about which a session works out an answer."""
    names, ask = set(), Session._ask

    def noting(session, stage, question, nodes):
        names.update(node.name for node in nodes)
        return ask(session, stage, question, nodes)

    monkeypatch.setattr(Session, "_ask", noting)
    return names


@pytest.mark.parametrize("case", CASES[:: 1 if EDITS else 10], ids=lambda case: case.name)
def test_an_unchanged_project_is_answered_from_the_cache(case, tree, asked, monkeypatch):
    def described():
        with closing(Session(Request())) as session:
            files = session.graph.files.values()
            return [repr((astuple(node), node.outline.includes)) for node in files]

    form = "--select", "ALL", "--output-format", "json"
    tree.copy(case)
    built, cold = described(), tree.run(*form)
    asked.clear()
    monkeypatch.setattr(Graph, "_build", None)
    assert (tree.run(*form), asked) == (cold, set())
    assert described() == built


LIBRARY = {
    "count.h": "#pragma once\n#include <stdlib.h>\nint count(void);\n",
    "count.c": '#include "count.h"\nint count(void) { return 1; }\n',
    "main.c": '#include "count.h"\nextern long sum;\nint main(void) { return count() + sum; }\n',
    "other.c": "int other;\n",
    "table.h": "#pragma once\nenum { ROWS };\n",
}
# A source's new text, the files that must then be checked again, and the findings that it adds.
CODE_EDITS = {
    "a body": ("main.c", LIBRARY["main.c"].replace("+", "-"), {"main.c"}, []),
    "a definition that nobody declares": ("other.c", "int other, more;\n", {"other.c"}, []),
    "a use of what the own header brings": (
        "count.c",
        LIBRARY["count.c"].replace("1", "rand()"),
        {"count.c", "count.h"},
        ["leaked-include count.h:2"],
    ),
    "a definition that another file declares": (
        "other.c",
        "char sum;\n",
        set(LIBRARY),
        ["declaration-mismatch main.c:2"],
    ),
}


@pytest.mark.parametrize("name, text, checked, added", CODE_EDITS.values(), ids=CODE_EDITS)
def test_an_edit_to_code_costs_only_the_files_that_it_concerns(
    name, text, checked, added, tree, asked
):
    def places(result):
        return [f"{each.rule} {each.file.name}:{each.line}" for each in result.findings]

    tree.write(LIBRARY).run("--write-baseline", "../out/baseline")
    workspace = Workspace(Request(use_cache=False))
    before = places(workspace.check())
    asked.clear()
    workspace.apply([Edited(str(tree.root / name), text.encode())])
    assert [place for place in places(workspace.check()) if place not in before] == added
    assert asked == checked
    asked.clear()
    tree.write({name: text}).run("--write-baseline", "../out/baseline")
    assert asked == checked


def test_a_habit_that_one_edit_tips_is_seen_by_every_file(tree):
    files = {
        ".hdrlint.toml": "preludes = []\numbrellas = []\n",
        "value.h": "#pragma once\ntypedef int value_t;\n",
        "report.h": '#pragma once\n#include "value.h"\nvalue_t report(void);\n',
    }
    uses = '#include "report.h"\nstatic long f(void) { return (%s)report(); }\n'
    names = [f"s{number}.c" for number in range(limits.LEANING_FILES)]
    tree.write(files | dict.fromkeys(names, uses % "long"))
    tree.write(dict.fromkeys(names[: limits.HABIT_FILES - 1], uses % "value_t"))
    workspace, first = Workspace(Request()), [str(tree.root / names[0])]
    assert len(tree.places()) == limits.HABIT_FILES - 1
    assert workspace.check(first).findings
    tree.write({names[-1]: uses % "value_t"})
    workspace.apply([Touched(str(tree.root / names[-1]))])
    assert tree.places() == workspace.check(first).findings == []


def test_a_file_that_is_only_probed_for_is_an_input(tree):
    tree.write({"a.c": '#include "board.h"\nint a;\n'})
    arguments = "-I", tree.root.parent / "out"
    assert tree.places(*arguments) == ["unresolved-include a.c:1"]
    (tree.root.parent / "out" / "board.h").write_text("#pragma once\nint board(void);\n")
    assert tree.places(*arguments) == ["unused-include a.c:1"]


def test_a_workspace_stores_no_graph_that_it_has_found_stale(tree):
    tree.write(LIBRARY | {"start.S": "nop\n"})
    workspace = Workspace(Request())
    workspace.check()
    tree.write({"start.S": '#include "count.h"\ncall rand\n'})
    workspace.apply([Touched(str(tree.root))])
    assert str(tree.root / "start.S") in workspace.session.graph.files
    assert str(tree.root / "start.S") in Session(Request()).graph.files


def test_a_workspace_sees_an_edit_to_clang_format(tree):
    def fixed():
        outcome = fix_in_memory(workspace.check(), lambda result: result.findings, unsafe=False)
        return outcome.contents[str(tree.root / "a.c")].decode().split()[1:6:2]

    source = "#include <ctype.h>\n#include <string.h>\n"
    source += "int a(char *s) { return isdigit(puts(strchr(s, 0))); }\n"
    tree.write({"a.c": source, ".clang-format": "SortIncludes: true\n"})
    workspace = Workspace(Request())
    assert fixed() == ["<ctype.h>", "<stdio.h>", "<string.h>"]
    first = "IncludeCategories: [{Regex: stdio, Priority: 1}, {Regex: '.*', Priority: 2}]\n"
    tree.write({".clang-format": first})
    workspace.apply([Touched(str(tree.root / ".clang-format"))])
    assert fixed() == ["<stdio.h>", "<ctype.h>", "<string.h>"]


def test_changes_that_change_nothing_keep_a_workspaces_answers(tree, asked, monkeypatch):
    tree.write(LIBRARY | {".gitignore": "build/\n", "build/config.h": "#define A 1\n"})
    workspace, path = Workspace(Request()), str(tree.root / "count.h")
    findings = workspace.check().findings
    asked.clear()
    monkeypatch.setattr(jobs.Scanning, "__call__", None)
    tree.write({"build/main.o": "", "count.h": LIBRARY["count.h"]})
    for change in (
        Edited(path, LIBRARY["count.h"].encode()),
        Edited(path, None),
        Edited(str(tree.root / "build/config.h"), b"#define A 1\n"),
        Touched(str(tree.root / "build/main.o")),
        Touched(str(tree.root)),
    ):
        workspace.apply([change])
        assert (workspace.check().findings, asked) == (findings, set()), change


def test_a_workspace_outlives_a_broken_configuration_and_an_unreported_edit(tree):
    workspace, path = Workspace(Request()), str(tree.root / "count.h")
    tree.write(LIBRARY | {".hdrlint.toml": "select = 1\n"})
    with pytest.raises(UserError):
        workspace.check()
    tree.write({".hdrlint.toml": ""})
    assert workspace.session.files
    tree.write({"count.h": "int count(void);\n"})
    assert [each.rule for each in workspace.check([path]).findings] == ["missing-guard"]


def test_a_run_on_other_contents_leaves_the_workspace_as_it_was(tree):
    tree.write(LIBRARY)
    workspace, path = Workspace(Request()), str(tree.root / "count.h")
    result = workspace.check([path])
    fixed = check_again(result, {path: b"#pragma once\nint count(void);\n"})
    assert fixed.findings == []
    assert workspace.check([path]).findings == result.findings != []


def test_memory_levels_off_in_a_workspace(tree):
    tree.write(generate(0).code)
    workspace = Workspace(Request(use_cache=False))
    names = [name for name in tree.contents() if C_FAMILY.search(name)]
    counts = []
    for round_ in range(3):
        for name in names:
            text = f"{tree.read(name)}\nint added{round_};\n"
            workspace.apply([Edited(str(tree.root / name), text.encode())])
            workspace.check()
        gc.collect()
        counts.append(sum(type(each) is Node for each in gc.get_objects()))
    assert counts[1] == counts[2]


def test_the_analysis_reads_the_disk_only_where_that_is_noted():
    """The listing of the tree is compared as a whole. git's last commit and shipped tables are not
    part of what is stored."""
    exempt = {"tree", "discovery", "project", "imported", "unscanned", "deleted", "catalogue"}
    reading = re.compile(
        r"(?<![.\w])(?<!def )open\(|os\.path\.(isfile|l?exists)|\.read_(bytes|text)"
    )
    packages = [
        "project",
        "libraries",
        "graph",
        "scanner",
        "sema",
        "headers",
        "impact",
        "checks",
        "usage",
    ]
    modules = (path for name in packages for path in (REPOSITORY / "hdrlint" / name).rglob("*.py"))
    assert [m.name for m in modules if m.stem not in exempt and reading.search(m.read_text())] == []


# What may be remembered of a main file outside `sema.derived`: an edit to its code leaves it true,
# or `Analysis.refresh` sees to it.
NOT_OF_CODE = {
    "Availability": {"platform_condition", "_oldest_standard"},
    "ExternalDefinitions": {"_names", "_unread"},
    "HouseStyle": {"parts", "_preludes"},
    "Leaning": {"_bits"},
    "Places": {"is_in_loop"},
    "Prerequisites": {"_is_read_without"},
    "Readers": {"_guessed_at", "_unexplained"},  # the second exposes what it reads
    "Rivals": {"_libc_wrapper"},
    "SearchFolders": {"_commands", "_readers"},
    "Speller": {"spell"},
    "SymbolIndex": {"_symbols"},
    "Tracer": {"_includes", "_steps"},
    "WordIndex": {"_declared"},
}


def memos_of_main_files(analysis):
    """Yield the class and the attribute of each dictionary or cache that has one as a key."""

    def is_main(key):
        parts = key if isinstance(key, tuple) else (key,)
        return any(type(part) is Node and not part.kind.is_includable for part in parts)

    graph = analysis.graph
    seen = set(
        map(id, (graph, graph.reach, graph.project, analysis.index.scanner, analysis.derived))
    )
    pending = [analysis]
    for owner in pending:
        for name, value in vars(owner).items():
            held = gc.get_referents(value) if hasattr(value, "cache_info") else [value]
            if any(is_main(key) for each in held if isinstance(each, dict) for key in each):
                yield type(owner).__name__, name
            inner = value.values() if isinstance(value, dict) else value
            for each in inner if isinstance(value, dict | tuple) else [value]:
                is_ours = type(each).__module__.startswith("hdrlint") and hasattr(each, "__dict__")
                if is_ours and id(each) not in seen:
                    seen.add(id(each))
                    pending.append(each)


@pytest.mark.parametrize("seed", range(4))
def test_what_is_derived_from_a_sources_code_has_one_owner(seed, tree):
    tree.write(generate(seed).files(tree.root))
    result = Workspace(Request(select=("ALL",), use_cache=False)).check()
    plan_fixes(result, result.findings)
    memos = set(memos_of_main_files(result.session.analysis))
    assert ("SymbolIndex", "_symbols") in memos
    assert {each for each in memos if each[1] not in NOT_OF_CODE.get(each[0], ())} == set()


def test_the_two_sides_of_since_share_their_answers(tree, asked):
    tree.write(LIBRARY).shell(
        "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
    )
    tree.write({"other.c": "int other, more;\n"}).run("--write-baseline", "../out/baseline")
    asked.clear()
    assert tree.run("--since", "HEAD").code == 0
    assert asked == {"other.c"}
