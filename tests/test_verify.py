import json

import pytest
from conftest import needs_gcc

VERIFY = "--verify", "-p", "build"
# GCC takes this for `--define-macro`, and hdrlint does not, so <limits.h> looks unused.
HIDDEN_USE = "--define SIZE=CHAR_BIT"
FRAGILE = "#include <ctype.h>\n#include <limits.h>\n#include <math.h>\nchar bits[SIZE];\n"


def with_build(tree, files, flags=HIDDEN_USE, compiler="gcc"):
    entries = [
        {
            "directory": str(tree.root / "build"),
            "file": f"../{name}",
            "command": f"{compiler} {flags} -MD -MF {tree.root}/build/a.d -o a.o -c ../{name}",
        }
        for name in files
        if name.endswith((".c", ".cc", ".S")) and not name.startswith("unbuilt")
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
        tree, {"a.c": FRAGILE + "int (*test)(int) = TEST;\n"}, f"{HIDDEN_USE} --define TEST=isalpha"
    )
    assert tree.run("--fix", *VERIFY).err.count("dropped") == 2
    assert tree.read("a.c").startswith("#include <ctype.h>\n#include <limits.h>\nchar")


@pytest.mark.parametrize(
    ("spelling", "flags"),
    [
        ('"../lib/bits.h"', ""),
        ('"bits.h"', "-I ../lib"),
        ('"bits.h"', "-I../link"),
        ('"bits.h"', "--include-directory=../lib"),
        ('"bits.h"', "-Wp,-DOTHER,-I,../lib"),
    ],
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
    with_build(tree, {"a.c": source}, "--define TEST=isalpha").run("--fix", *VERIFY)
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
    assert "no code to compare, and saw only errors" in tree.run("--diff", *VERIFY).err
    *options, copy, source = tree.read("../out/arguments").split()
    assert options == ["/Zs", "/we4013", "/nologo", "/I"]
    assert source == f"{copy}/a.c" != f"{tree.root}/a.c"


def test_a_database_that_was_only_found_is_never_run(tree):
    run = with_build(tree, {"a.c": FRAGILE}).run("--fix", "--verify")
    assert run.code == 2
    assert tree.read("a.c") == FRAGILE


@needs_gcc
def test_a_silent_change_of_the_code_is_dropped(tree):
    source = "#include <limits.h>\n#include <math.h>\nint bits(void) { return SIZE; }\n"
    flags = "-O2 -g -flto --define SIZE=sizeof(STR(CHAR_BIT)) -DSTR(x)=QUOTE(x) -DQUOTE(x)=#x"
    run = with_build(tree, {"a.c": source}, flags).run("--fix", *VERIFY)
    assert tree.read("a.c") == source.replace("#include <math.h>\n", "")
    assert "a.c would change: bits differs" in run.err


@needs_gcc
def test_places_and_times_are_no_change(tree):
    code = (
        "#ifdef NONE\n#endif /* a long\ncomment */\n"
        "int line = __LINE__;\nconst char *when = __TIMESTAMP__ __TIME__ __FILE__;\n"
    )
    with_build(tree, {"a.c": "#include <math.h>\n" + code}, "-Werror -fsanitize=address")
    assert "compiled 1 of the sources" in tree.run("--fix", *VERIFY).err
    assert tree.read("a.c") == code


@needs_gcc
def test_a_new_warning_is_dropped_and_an_old_one_is_not(tree):
    source = '#include "b.h"\n#include <math.h>\nint NAME(void) { int idle; return 1; }\n'
    files = {"a.c": source, "b.h": "#pragma once\nint b(void);\n"}
    flags = "-Wall -Wmissing-prototypes --define NAME=b"
    run = with_build(tree, files, flags).run("--fix", *VERIFY)
    assert tree.read("a.c") == source.replace("#include <math.h>\n", "")
    assert "a.c would get a new warning" in run.err
    assert "no previous prototype for 'b'" in run.err


@needs_gcc
def test_a_fix_that_would_not_link_is_dropped(tree):
    files = {
        "pool.h": "#ifndef P\n#define P\ntemplate <class T> struct Pool { T take(); };\n#endif\n",
        "bodies.h": (
            '#pragma once\n#include "pool.h"\ntemplate <class T> T Pool<T>::take() { return 1; }\n'
        ),
        "ints.cc": '#include "bodies.h"\nint ints;\n',
        "main.cc": '#include "pool.h"\nint main() { return Pool<int>().take(); }\n',
        "../out/hidden.specs": f"*cpp:\n+ -include {tree.root}/pool.h\n\n",
    }
    flags = "-specs={}/../out/hidden.specs --define 'ints=n; template struct Pool<int>'"
    with_build(tree, files, flags.format(tree.root), "g++")
    run = tree.run("--fix", "--unsafe-fixes", *VERIFY)
    assert "ints.cc might not link: _ZN4PoolIiE4takeEv is no longer defined" in run.err
    assert tree.read("ints.cc") == files["ints.cc"]


@needs_gcc
def test_every_entry_of_a_source_is_tried(tree):
    entries = [
        {"directory": str(tree.root), "file": "a.c", "command": f"gcc {flags} -c a.c"}
        for flags in ("-DSIZE=8", HIDDEN_USE)
    ]
    tree.write({"a.c": FRAGILE, "build/compile_commands.json": json.dumps(entries)})
    tree.run("--fix", *VERIFY)
    assert tree.read("a.c") == "#include <limits.h>\nchar bits[SIZE];\n"


@needs_gcc
def test_code_that_needs_the_optimiser_is_still_checked(tree):
    source = FRAGILE + "#ifndef __OPTIMIZE__\n#error\n#endif\n"
    run = with_build(tree, {"a.c": source}, f"-O2 {HIDDEN_USE}").run("--fix", *VERIFY)
    assert tree.read("a.c").startswith("#include <limits.h>\nchar")
    assert "no code to compare" in run.err


@needs_gcc
def test_a_build_outside_the_project_reads_the_fixed_headers(tree):
    header = "#pragma once\n#include <limits.h>\n#include <math.h>\nextern char bits[SIZE];\n"
    build = tree.root.parent / "out"
    command = f"gcc {HIDDEN_USE} -include prefix.h -c {tree.root}/a.c"
    entry = {"directory": str(build), "file": f"{tree.root}/a.c", "command": command}
    files = {
        "bits.h": header,
        "a.c": "int main(void) { return bits[0]; }\n",
        "../out/prefix.h": f'#include "{tree.root}/bits.h"\n',
        "../out/compile_commands.json": json.dumps([entry]),
    }
    tree.write(files).run("--fix", "--unsafe-fixes", "--verify", "-p", build)
    assert tree.read("bits.h") == header.replace("#include <math.h>\n", "")


@needs_gcc
def test_a_unity_build_outside_the_project_judges_its_parts(tree):
    build = tree.root.parent / "out"
    entries = [
        {"directory": str(build), "file": source, "command": f"gcc {HIDDEN_USE} -c {source}"}
        for source in ("unity.c", f"{tree.root}/alone.c")
    ]
    files = {
        "a.c": FRAGILE,
        "alone.c": "int alone;\n",
        "../out/unity.c": f'#include "{tree.root}/a.c"\n',
        "../out/compile_commands.json": json.dumps(entries),
    }
    tree.write(files).run("--fix", "--verify", "-p", build)
    assert tree.read("a.c") == "#include <limits.h>\nchar bits[SIZE];\n"


# In a public header, a removal is unsafe.
LIBRARY = {
    "include/lib.h": "#pragma once\n#include <math.h>\nint lib(void);\n",
    "lib.c": '#include "include/lib.h"\nint lib(void) { return 1; }\n',
}
USER = '#include "include/lib.h"\nint user(void) { return lib(); }\n'


@needs_gcc
def test_an_unsafe_fix_is_kept_if_asked_for_and_confirmed(tree):
    with_build(tree, LIBRARY).run("--fix", *VERIFY)
    assert "math.h" in tree.read("include/lib.h")
    assert tree.run("--fix", "--unsafe-fixes", *VERIFY).code == 0
    assert "math.h" not in tree.read("include/lib.h")


@needs_gcc
@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"unbuilt.c": USER}, "no command compiles unbuilt.c"),
        ({"user.c": USER + "int a = ;\n"}, "user.c did not compile before"),
        (
            {
                "include/lib.h": (
                    "#pragma once\n#ifdef _WIN32\n#include <math.h>\n#endif\nint lib(void);\n"
                )
            },
            "no compilation reads this line",
        ),
    ],
)
def test_an_unsafe_fix_that_cannot_be_confirmed_is_held_back(tree, files, reason):
    run = with_build(tree, LIBRARY | files).run("--fix", "--unsafe-fixes", *VERIFY)
    assert "math.h" in tree.read("include/lib.h")
    assert f"not confirmed, as {reason}" in run.out
    assert "held back, unsafe fixes in include/lib.h" in run.err


@needs_gcc
def test_an_unsafe_fix_is_tried_on_assembler_that_reads_the_header(tree):
    files = {
        "include/lib.h": (
            "#pragma once\n#include <limits.h>\n#ifndef __ASSEMBLER__\nint lib(void);\n#endif\n"
        ),
        "bits.S": '#include "include/lib.h"\n.long SIZE\n',
    }
    run = with_build(tree, LIBRARY | files).run("--fix", "--unsafe-fixes", *VERIFY)
    assert "bits.S would change" in run.err
    assert "limits.h" in tree.read("include/lib.h")


def test_msvc_confirms_no_unsafe_fix(tree):
    tree.write({"../out/cl": "#!/bin/sh\n"}).shell("chmod +x ../out/cl")
    with_build(tree, LIBRARY, "", str(tree.root.parent / "out/cl"))
    assert "lib.c gives no code to compare" in tree.run("--fix", "--unsafe-fixes", *VERIFY).out
    assert "math.h" in tree.read("include/lib.h")


@needs_gcc
def test_a_named_compiler_needs_no_database(tree):
    files = {
        "include/kit/saw.h": "#pragma once\nint saw(void);\n",
        "src/a.c": f"#include <kit/saw.h>\n{FRAGILE}int a(void) {{ return saw() + TWO; }}\n",
        "src/b.cc": "#include <vector>\nnamespace b { int b; }\n",
    }
    run = tree.write(files).run("--fix", "--verify", "--compiler", f"gcc {HIDDEN_USE}", "-DTWO=2")
    assert tree.read("src/a.c").startswith("#include <kit/saw.h>\n#include <limits.h>\nchar")
    assert tree.read("src/b.cc") == "namespace b { int b; }\n"
    assert "compiled 2 of the sources" in run.err


@needs_gcc
def test_a_named_compiler_runs_nothing_that_a_database_names(tree):
    tree.write({"cc": "#!/bin/sh\ntouch $OUT/ran\n"}).shell("chmod +x cc")
    with_build(tree, {"a.c": FRAGILE}, "-DSIZE=1", "../cc")
    assert "compiled 1 of" in tree.run("--fix", "--verify", "--compiler", "gcc").err
    assert not (tree.root.parent / "out/ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--verify --compiler gcc", "needs --fix or --diff"),
        ("--fix --compiler gcc", "--compiler is for --verify"),
        ("--fix --verify --compiler gcc -p build", "either -p or --compiler"),
        ("--fix --verify --compiler absent-cc", "absent-cc: no such program"),
        ("--fix --verify --compiler 'gcc", "No closing quotation"),
        ("--fix --verify --compiler=", "no such program"),
    ],
)
def test_a_wrong_command_line_changes_nothing(tree, arguments, message):
    run = with_build(tree, {"a.c": FRAGILE}).run(*arguments.split())
    assert (run.code, tree.read("a.c")) == (2, FRAGILE)
    assert message in run.err
