"""`hdrlint why` gives the linter's own verdict on an include, with its reason."""

import json
import re

import pytest
from marked import files_of
from test_cases import CASES

from hdrlint.impact.hazards import HazardKind
from hdrlint.report import reasons
from hdrlint.usage.verdicts import KeepReason

BOX = "#pragma once\nint box(void);\n"
KEPT = {
    "is a fragment": '== a.inc\n#include "box.h"\n',
    "has its includes for other files": '== pch.h\n#include "box.h"\nint n(void);\n',
    "the file's own header": '== box.c\n#include "box.h"\n',
    "header that this file tests": '== test_box.c\n#include "box.h"\n',
    "a pragma says so": '== a.c\n#include "box.h" // IWYU pragma: keep\n',
    "a comment suppresses": '== a.c\n#include "box.h" // NOLINT\n',
    "exports it": '== all.h\n#pragma once\n#include "box.h"\n',
    "inside a declaration": '== a.cc\nstruct A {\n#include "box.h"\n};\n',
    "cannot see what it declares": "== a.c\n#include <png.h>\n",
    "reads itself again": '== a.h\n#pragma once\n#include "a.h"\nint n(void);\n',
    "it is a precompiled header": f'== a.c\n#include "stdafx.h"\n== stdafx.h\n{BOX}',
    "it is a source file": '== a.c\n#include "b.c"\n== b.c\n#include "box.h"\n',
    "by effect": '== a.c\n#include "gnu.h"\n== gnu.h\n#pragma once\n#define _GNU_SOURCE\n',
    "one build's options": '== a.c\n#include "set.h"\n== set.h\n#define A\n/* #undef B */\n',
    "tests a macro that this file sets": '== a.c\n#define FAST\n#include "lib.h"\n'
    "== lib.h\n#pragma once\n#ifdef FAST\nint fast(void);\n#endif\n",
    '`box` for "crate.h"': '== a.c\n#include "box.h"\n#include "crate.h"\nint n = CRATE;\n'
    "== crate.h\n#pragma once\nenum { CRATE = sizeof(box()) };\n",
}


def labels(tree, path, header):
    return re.findall(r"(?m)^(used|kept|unused|leaked): (.+)", tree.run("why", path, header).out)


@pytest.mark.parametrize("reason", KEPT)
def test_why_gives_the_reason_that_an_include_stays(reason, tree):
    files = files_of(KEPT[reason])
    path = next(iter(files))
    tree.write({"box.h": BOX} | files)
    ((label, text),) = labels(tree, path, re.search(r"#include (\S+)", files[path])[1])
    assert label == "kept"
    assert reason in text


def test_every_reason_has_words():
    assert reasons._KEEP_REASONS.keys() == set(KeepReason)
    assert reasons._HAZARDS.keys() == set(HazardKind)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_why_and_the_rules_agree(case, tree):
    tree.copy(case)
    graph = json.loads(tree.run("graph", "--system", "--format", "json").out)
    for link in graph["edges"]:
        source, header = link["source"], link["target"]
        findings = tree.findings("--select", "unused-include,leaked-include", source)
        reported = {
            finding["rule"].removesuffix("-include")
            for finding in findings
            if header in (finding["header_path"], finding["header"])
        }
        said = {label for label, _ in labels(tree, source, header)}
        assert said, (source, header)
        assert said - {"used", "kept"} == reported, (source, header)
