"""Stored answers and a kept workspace say what a new run says, and spare the work that they can."""

import os
import random
import re

import pytest
from generator import generate
from test_cases import CASES

from hdrlint.base.errors import UserError
from hdrlint.engine import Request, loader
from hdrlint.engine.workspace import Edited, Touched, Workspace
from hdrlint.fix import plan_fixes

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
    holds(tree.write(generate(seed).files(tree.root)), random.Random(seed), EDITS or 10)


@CHECKS
@pytest.mark.parametrize("case", CASES[:: 1 if EDITS else 20], ids=lambda case: case.name)
def test_random_changes_to_a_case(case, holds, tree):
    holds(tree.copy(case), random.Random(case.name), EDITS or 6)
