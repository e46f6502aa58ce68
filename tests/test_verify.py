import json

import pytest
from conftest import needs_gcc

VERIFY = "--verify", "-p", "build"
# hdrlint does not read macros that are passed like this, so <limits.h> looks unused.
HIDDEN_USE = "-Wp,-DSIZE=CHAR_BIT"
FRAGILE = "#include <ctype.h>\n#include <limits.h>\n#include <math.h>\nchar bits[SIZE];\n"


def with_build(tree, files, flags=HIDDEN_USE, compiler="gcc"):
    entries = [
        {
            "directory": str(tree.root / "build"),
            "file": f"../{name}",
            "command": f"{compiler} {flags} -MD -MF {tree.root}/build/a.d -o a.o -c ../{name}",
        }
        for name in files
        if name.endswith(".c") and not name.startswith("unbuilt")
    ]
    return tree.write(files | {"build/compile_commands.json": json.dumps(entries)})


@needs_gcc
def test_only_the_fix_that_breaks_is_dropped(tree):
    with_build(tree, {"a.c": FRAGILE, "b.c": "#include <limits.h>\nint b;\n"})
    run = tree.run("--fix", *VERIFY)
    assert tree.read("a.c") == "#include <limits.h>\nchar bits[SIZE];\n"
    assert tree.read("b.c") == "int b;\n"
    assert "dropped the fix at a.c:2 (remove #include <limits.h>): a.c would not" in run.err
    assert "CHAR_BIT" in run.err
    assert run.code == 1
    assert "can be fixed" not in run.out


@needs_gcc
def test_two_culprits_in_one_source(tree):
    with_build(
        tree, {"a.c": FRAGILE + "int (*test)(int) = TEST;\n"}, f"{HIDDEN_USE},-DTEST=isalpha"
    )
    assert tree.run("--fix", *VERIFY).err.count("dropped") == 2
    assert tree.read("a.c").startswith("#include <ctype.h>\n#include <limits.h>\nchar")


@pytest.mark.parametrize(
    ("spelling", "flags"),
    [('"../lib/bits.h"', ""), ('"bits.h"', "-I ../lib"), ('"bits.h"', "-I../link")],
)
def test_a_headers_fix_is_tried_on_its_includers(tree, spelling, flags):
    header = "#pragma once\n#include <limits.h>\n#include <math.h>\nextern char bits[SIZE];\n"
    source = f"#include {spelling}\nint main(void) {{ return bits[0]; }}\n"
    with_build(tree, {"lib/bits.h": header, "src/a.c": source}, f"{HIDDEN_USE} {flags}")
    tree.shell('ln -s "$PWD/lib" link')
    assert "dropped the fix at lib/bits.h:2" in tree.run("--fix", "--unsafe-fixes", *VERIFY).err
    assert tree.read("lib/bits.h") == header.replace("#include <math.h>\n", "")


@needs_gcc
def test_a_lost_declaration_of_a_c_function_counts(tree):
    source = "#include <ctype.h>\nint a(void) { return TEST(1); }\n"
    with_build(tree, {"a.c": source}, "-Wp,-DTEST=isalpha").run("--fix", *VERIFY)
    assert tree.read("a.c") == source


@needs_gcc
def test_diff_writes_nothing_anywhere(tree):
    flags = f"{HIDDEN_USE} -save-temps=obj --coverage -Wp,-MMD,{tree.root}/build/b.d"
    before = with_build(tree, {"a.c": FRAGILE}, flags, "ccache gcc").contents()
    run = tree.run("--diff", *VERIFY)
    assert "-#include <ctype.h>\n #include <limits.h>\n-#include <math.h>" in run.out
    assert tree.contents() == before


def test_what_was_broken_or_is_not_built_proves_nothing(tree):
    files = {"a.c": "#include <math.h>\nint a = ;\n", "unbuilt.c": "#include <math.h>\nint b;\n"}
    run = with_build(tree, files).run("--fix", *VERIFY)
    assert run.code == 0
    assert "did not compile before: a.c" in run.err
    assert "compiled nothing that uses a.c, unbuilt.c" in run.err


def test_a_missing_compiler_is_named(tree):
    run = with_build(tree, {"a.c": FRAGILE}, compiler="./absent-cc").run("--diff", *VERIFY)
    assert "absent-cc: No such file" in run.err


def test_msvc_commands_are_only_checked(tree):
    tree.write({"../out/cl": '#!/bin/sh\necho "$@" > "$OUT/arguments"\n'}).shell(
        "chmod +x ../out/cl"
    )
    command = r"../out/cl /nologo /Fobuild\a.obj /Fd: build\a.pdb /showIncludes /I . /c a.c"
    entry = {"directory": str(tree.root), "file": "a.c", "command": command}
    tree.write({"a.c": FRAGILE, "build/compile_commands.json": json.dumps([entry])})
    tree.run("--diff", *VERIFY)
    *options, copy, source = tree.read("../out/arguments").split()
    assert options == ["/Zs", "/we4013", "/nologo", "/I"]
    assert source == f"{copy}/a.c" != f"{tree.root}/a.c"


def test_a_database_that_was_only_found_is_never_run(tree):
    run = with_build(tree, {"a.c": FRAGILE}).run("--fix", "--verify")
    assert run.code == 2
    assert tree.read("a.c") == FRAGILE
