"""Every text that may include an edited header is asked about the edit."""

import json
import random

import pytest
from conftest import needs_gcc

pytestmark = needs_gcc

CC = "gcc -fsyntax-only -Werror=implicit-function-declaration"
GIT = "git -c user.name=t -c user.email=t@localhost"
MAIN = '#include "cpu.h"\nint main(void) { return CPU; }\n'
BOARD = {
    "fpu.h": "#pragma once\n#define FPU 1\n",
    "cpu.h": '#pragma once\n#include "fpu.h"\n#define CPU 0\n',
    "main.c": MAIN,
}


def reason(tree, place, *arguments):
    """Return why the fix of a finding is unsafe, or "" if it is safe."""
    (finding,) = (f for f in tree.findings(*arguments) if f"{f['path']}:{f['line']}" == place)
    return finding["fix"]["reason"] or ""


def through_link(name, lines, files):
    files[f"{name}.c"] = "".join(line.replace('"h', '"linked/h') for line in lines)
    return f"-Iinclude {name}.c"


def written(suffix, language="c"):
    def write(name, lines, files):
        files[suffix.format(name)] = "".join(lines)
        return f"-I. -x {language} {suffix.format(name)}"

    return write


def computed(name, lines, files):
    files[f"{name}.c"] = "".join([f"#include {name.upper()}_H\n", *lines[1:]])
    return f"'-D{name.upper()}_H={lines[0].split()[1]}' {name}.c"


def forced(name, lines, files):
    option = "-include " + lines[0].split('"')[1]
    files["Makefile"] = files.get("Makefile", "") + f"{name}.o: CFLAGS += {option}\n"
    files[f"{name}.c"] = "".join(lines[1:])
    return f"{option} {name}.c"


def templated(name, lines, files):
    files[f"{name}_made.h.in"] = lines[0]
    files[f"{name}.c"] = "".join([f'#include "{name}_made.h"\n', *lines[1:]])
    return f"-I. -I$OUT {name}.c"


KINDS = [
    written("{}.S", "assembler-with-cpp"),
    written("{}.y"),
    written("{}.c.in"),
    written(".hidden/{}.c"),
    written("ignored/{}.c"),
    through_link,
    computed,
    forced,
    templated,
]


def random_tree(seed):
    """Return files, and the arguments that preprocess each of some readers of random kinds."""
    rng = random.Random(seed)
    files, reaches = {".gitignore": "ignored/\n", "main.c": "int main(void) {}\n"}, {}
    for number in range(8):
        below = rng.sample(range(number), min(number, rng.randint(1, 2)))
        reaches[number] = {number}.union(*(reaches[other] for other in below))
        lines = ["#pragma once", *(f'#include "h{other}.h"' for other in below)]
        files[f"h{number}.h"] = "\n".join([*lines, f"#define M{number} {number}", ""])
    readers = []
    for number, kind in enumerate(rng.sample(KINDS, 3)):
        top = rng.randrange(3, 8)
        used = rng.sample(sorted(reaches[top]), 2)
        lines = [f'#include "h{top}.h"\n', f"int r{number} = M{used[0]} + M{used[1]};\n"]
        readers.append(kind(f"r{number}", lines, files))
    return files, readers


@pytest.mark.parametrize("seed", range(24))
def test_each_reader_is_preprocessed_as_before(tree, seed):
    files, readers = random_tree(seed)
    tree.write(files).shell("mkdir include && ln -s .. include/linked")
    for name in (name for name in files if name.endswith(".h.in")):
        tree.shell(f"cp {name} $OUT/{name.removesuffix('.in')}")
    command = " && ".join(f"gcc -E -P {arguments}" for arguments in readers)
    before = tree.shell(command).split()
    tree.run("--fix")
    assert tree.shell(command).split() == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("start.S", '#include "cpu.h"\n.long {}\n'),
        ("app.rc", '#include "cpu.h"\nFILEVERSION {}\n'.encode("utf-16")),
        ("bind.go", '// #include "cpu.h"\nimport "C"\nvar n = C.{}\n'),
        ("bind.pyx", 'cdef extern from "cpu.h":\n    int {}\n'),
        ("make.sh", 'echo "#include \\"cpu.h\\""\necho "int n = {};"\n'),
        ("CMakeLists.txt", 'file(WRITE made.c "#include <cpu.h>\\nint n = {};")\n'),
        ("first.S", '#include "second.S"\n.long {}\n'),
    ],
)
@pytest.mark.parametrize("word", ["FPU", "CPU"])
def test_only_a_word_that_would_be_lost_holds_a_removal_back(tree, name, text, word):
    is_wide = isinstance(text, bytes)
    text = text.decode("utf-16").format(word).encode("utf-16") if is_wide else text.format(word)
    tree.write(BOARD | {name: text, "second.S": '#include "cpu.h"\n'})
    assert reason(tree, "cpu.h:2") == (f"{name} may need `FPU`" if word == "FPU" else "")


@pytest.mark.parametrize(
    ("own", "is_enough"),
    [
        ('#include "fpu.h"', True),
        ('#ifdef X\n#include "fpu.h"\n#endif', False),
        ('/*\n#include "fpu.h"\n*/', False),
    ],
)
def test_a_reader_may_have_the_include_itself(tree, own, is_enough):
    tree.write(BOARD | {"parse.y": f'%{{\n#include "cpu.h"\n{own}\nint n = FPU;\n%}}\n'})
    assert (reason(tree, "cpu.h:2") == "") == is_enough


@pytest.mark.parametrize("word", ["FPU", "CPU"])
def test_a_header_that_is_not_found_may_be_a_copy(tree, word):
    tree.write(BOARD | {"app/use.c": f"#include <kit/cpu.h>\nint n = {word};\n"})
    assert reason(tree, "cpu.h:2").startswith("app/use.c may get `FPU`") == (word == "FPU")


@pytest.mark.parametrize(("scope", "is_read"), [("PUBLIC", True), ("PRIVATE", False)])
def test_a_library_may_pass_its_precompiled_header_on(tree, scope, is_read):
    files = BOARD | {
        "all.h": '#pragma once\n#include "cpu.h"\n',
        "CMakeLists.txt": f"target_precompile_headers(lib {scope} all.h)\n",
    }
    tree.write({f"lib/{name}": text for name, text in files.items()})
    assert bool(reason(tree.write({"app/use.c": "int n = FPU;\n"}), "lib/cpu.h:2")) == is_read


@pytest.mark.parametrize("original", ["api.h.in", "ignored/api.h"])
def test_a_generated_header_may_lean_on_its_includer(tree, original):
    files = {
        ".gitignore": "ignored/\n",
        "count.h": "#pragma once\ntypedef int count;\n",
        "other.h": "#pragma once\ntypedef int other;\n",
        original: "count total(void);\n",
        "main.c": '#include "count.h"\n#include "other.h"\n#include "api.h"\n',
    }
    assert tree.write(files).places() == ["unused-include main.c:2"]


def test_a_command_may_force_a_header_on_assembler(tree):
    database(tree.write(BOARD | {"start.S": ".long FPU\n"}), "gcc -include cpu.h start.S")
    assert reason(tree, "cpu.h:2") == "start.S may need `FPU`"


@pytest.mark.parametrize(
    ("value", "is_read"),
    [('\\"cpu.h\\"', True), ("'<cpu.h>'", True), ('\\"$(BOARD).h\\"', True), ('\\"io.h\\"', False)],
)
def test_a_script_may_say_what_a_computed_include_names(tree, value, is_read):
    files = {
        "Makefile": f"CFLAGS = -DBOARD_H={value}\n",
        "io.h": "#pragma once\n",
        "use.c": "#include BOARD_H\n#ifdef FPU\nint n;\n#endif\n",
    }
    assert bool(reason(tree.write(BOARD | files), "cpu.h:2")) == is_read


def test_prose_reads_nothing(tree):
    example = '#include "cpu.h"\nint n = FPU;\n'
    tree.write(BOARD | dict.fromkeys(["README", "guide.md", "docs/guide.txt", "cpu.3.in"], example))
    assert reason(tree, "cpu.h:2") == ""


def test_a_file_that_cannot_be_analysed_is_a_reader(tree):
    tree.write(BOARD | {"vendor/odd.c": '#include "../cpu.h"\n#if FPU\n'})
    assert reason(tree, "cpu.h:2") == "vendor/odd.c reaches it, and cannot be analysed"


def test_a_generated_header_may_need_the_words_of_its_original(tree):
    files = {
        "ast.h": "#pragma once\ntypedef int Node;\n",
        "other.h": "#pragma once\ntypedef int Other;\n",
        "parse.y": '%{\n#include "ast.h"\n%}\n%union { Node *node; }\n%%\ntop: ;\n',
        "lex.c": '#include "ast.h"\n#include "other.h"\n#include "y.tab.h"\nint n = TOKEN;\n',
    }
    assert tree.write(files).places() == ["unused-include lex.c:2"]


@pytest.mark.parametrize(
    ("code", "is_part"),
    [
        ('#include "ops.inc"', True),
        ('int table[] = {\n#include "rows.h"\n};', True),
        ("#include PORT_H", True),
        ("#ifdef USER_H\n#include USER_H\n#endif", False),
        ('#include "moc_ops.cpp"', False),
        ('#include "ops_config.h"', False),
    ],
)
def test_an_absent_fragment_may_need_all_above_it(tree, code, is_part):
    headers = {name: f"{text}int {name[:3]}(void);\n" for name, text in BOARD.items()}
    tree.write(headers | {"ops.c": f'#include "cpu.h"\n{code}\n'})
    assert ("unused-include ops.c:1" not in tree.places()) == is_part
    assert bool(reason(tree, "cpu.h:2")) == is_part


@pytest.mark.parametrize(
    ("text", "is_safe"),
    [
        ("#define SIZE (LIMIT + 1)", True),
        ("#define SIZE (INT_MAX / 2)", False),
        ("#ifndef __ASSEMBLER__\n#include <errno.h>\nenum { SIZE = INT_MAX };\n#endif", True),
    ],
)
def test_assembler_gets_no_header_with_code(tree, text, is_safe):
    files = {
        "limit.h": "#pragma once\n#define LIMIT 4\n",
        "size.h": f"#pragma once\n{text}\n",
        "start.S": '#include "size.h"\n',
        "main.c": '#include <limits.h>\n#include "limit.h"\n#include "size.h"\nint n = SIZE;\n',
    }
    tree.write(files).run("--fix")
    tree.shell(f"{CC} main.c && gcc -c start.S -o $OUT/start.o")
    assert ("limits.h" in tree.read("size.h")) == (is_safe and "INT_MAX" in text)


def test_a_list_that_assembler_reads_twice_gets_no_guard(tree):
    files = {"calls.h": "int call;\n", "calls.S": '#include "calls.h"\n#include "calls.h"\n'}
    assert tree.write(files).places() == []


def test_a_sparse_checkout_hides_readers(tree):
    tree.write({f"app/{name}": text for name, text in BOARD.items()})
    tree.write({"core/t.c": '#include "../app/cpu.h"\nint t = FPU;\n', "docs/a.md": "a\n"})
    tree.shell(f"git init -q && git add -A && {GIT} commit -qm c && git sparse-checkout set app")
    assert reason(tree, "app/cpu.h:2").startswith("core/t.c is not checked out")
    tree.shell("git sparse-checkout set app core")
    assert reason(tree, "app/cpu.h:2") == ""


def database(tree, *commands):
    entries = [{"directory": str(tree.root), "file": c.split()[-1], "command": c} for c in commands]
    return tree.write({"compile_commands.json": json.dumps(entries)})


@pytest.mark.parametrize("second", ["one.c", "two.c"])
def test_an_include_is_read_in_every_context(tree, second):
    files = {
        "a/board.h": "#pragma once\n#define UNRELATED 1\n",
        "b/board.h": "#pragma once\n#define BIG 1\n",
        "buf.h": '#pragma once\n#include "board.h"\n#ifdef BIG\nint big(void);\n#endif\n',
        "one.c": '#include "buf.h"\nint main(void) { return big(); }\n',
        second: '#include "buf.h"\nint main(void) { return big(); }\n',
    }
    database(tree.write(files), "gcc -Ia one.c", f"gcc -Ib {second}").run("--fix")
    tree.shell(f"{CC} -Ib {second}")


def test_a_header_that_only_a_later_command_forces(tree):
    tree.write(BOARD | {"fast.c": "#ifdef FPU\nint fast;\n#endif\n"})
    database(tree, "gcc fast.c", "gcc -include cpu.h fast.c").run("--fix")
    assert "fast" in tree.shell("gcc -E -P -include cpu.h fast.c")


@pytest.mark.parametrize("way", ["option", "script", "database"])
def test_a_define_may_name_the_macro_of_a_header(tree, way):
    define = "-DSIZE=FPU"
    tree.write({"fpu.h": BOARD["fpu.h"], "main.c": '#include "fpu.h"\nchar buffer[SIZE];\n'})
    assert tree.places() == ["unused-include main.c:1"]
    if way == "script":
        tree.write({"Makefile": f"CFLAGS = {define}\n"})
    if way == "database":
        database(tree, "gcc -DSIZE=1 main.c", f"gcc {define} main.c")
    assert tree.places(*([define] if way == "option" else [])) == []


def test_a_linked_file_looks_beside_the_link(tree):
    files = {
        "a/main.c": '#include "port.h"\n#ifdef BIG\nint big;\n#endif\n',
        "a/port.h": "#pragma once\n#define SMALL 1\n",
        "b/port.h": "#pragma once\n#define BIG 1\n",
    }
    tree.write(files).shell("ln -s ../a/main.c b/main.c")
    tree.run("--fix")
    assert "big" in tree.shell("gcc -E -P b/main.c")


def test_a_linked_file_gets_no_path_that_fails_beside_the_link(tree):
    files = {f"a/{name}": text for name, text in BOARD.items()}
    files["a/main.c"] = '#include "../a/cpu.h"\nint main(void) { return CPU + FPU; }\n'
    tree.write(files).shell("mkdir -p b && ln -s ../a/main.c b/main.c")
    tree.run("--fix")
    tree.shell(f"{CC} a/main.c b/main.c")


@pytest.mark.parametrize(
    ("top", "is_generated"),
    [
        ("/* Don't edit: this file has been merged from several. */", True),
        ("#pragma once\n// Amalgamated source of the library.", True),
        ("/* Any changes made here will be overwritten. */", True),
        ('#line 2 "scan.l"', True),
        ('#line 2 "other.c"', False),
        ("/* Keys are generated at random. */", False),
    ],
)
def test_generated_files_are_left_alone(tree, top, is_generated):
    tree.write({"out.c": f"{top}\n#include <stdio.h>\nint n;\n"})
    assert (tree.places() == []) == is_generated
