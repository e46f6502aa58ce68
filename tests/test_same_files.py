"""An include that is added or respelled finds the intended file in every build."""

import json
import posixpath
import random

import pytest
from conftest import needs_gcc

pytestmark = needs_gcc

CC = "gcc -fsyntax-only -Werror=implicit-function-declaration"
CXX = "g++ -fsyntax-only"


def header(*lines):
    return "\n".join(["#pragma once", *lines, ""])


def fixed(tree, files, *builds):
    """Fix a tree, and require that it builds in each way, before and after."""
    tree.write(files).shell(" && ".join(builds))
    tree.run("--fix")
    tree.shell(" && ".join(builds))
    return tree


def reasons(tree, *arguments):
    return [f["fix"]["reason"] for f in tree.findings(*arguments) if f["fix"]["safety"] != "safe"]


# Search folders

FOLDERS = ("", "inc", "inc/lib", "src", "src/core", "port", "tools")


def random_tree(seed):
    """Return files, and each source's -I: just those that its own includes call for."""
    rng = random.Random(seed)
    files, needs, reaches = {}, {}, {}
    for number in range(12):
        is_source = number >= 7
        folder = rng.choice(FOLDERS)
        path = posixpath.join(folder, f"f{number}.{'c' if is_source else 'h'}")
        headers = [name for name in files if name.endswith(".h")]
        lines, needs[path], reaches[path] = [] if is_source else ["#pragma once"], set(), set()
        for target in rng.sample(headers, min(len(headers), rng.randint(1, 2))):
            root = rng.choice([f for f in FOLDERS if target.startswith(f"{f}/") or not f])
            if rng.random() < 0.5:
                lines.append(f'#include "{posixpath.relpath(target, folder or ".")}"')
            else:
                name = posixpath.relpath(target, root or ".")
                is_quoted = rng.random() < 0.5
                lines.append(f'#include "{name}"' if is_quoted else f"#include <{name}>")
                if not (is_quoted and root == folder):
                    needs[path].add(f"{'-iquote' if is_quoted else '-I'}{root or '.'}")
            needs[path] |= needs[target]
            reaches[path] |= {target} | reaches[target]
        terms = [posixpath.basename(name)[:-2].upper() for name in sorted(reaches[path])]
        lines.append(f"enum {{ F{number} = {' + '.join(['1', *terms])} }};")
        files[path] = "\n".join(lines) + "\n"
    return files, {path: sorted(needs[path]) for path in files if path.endswith(".c")}


@pytest.mark.parametrize("way", ["bare", "init", "database"])
@pytest.mark.parametrize("seed", range(8))
def test_each_source_still_builds_with_only_its_own_folders(tree, seed, way):
    files, flags = random_tree(seed)
    commands = {path: " ".join([CC, *flags[path], path]) for path in flags}
    tree.write(files)
    if way == "init":
        tree.run("init")
    elif way == "database":
        entries = [{"directory": ".", "file": f, "command": c} for f, c in commands.items()]
        tree.write({"compile_commands.json": json.dumps(entries)})
    contents = fixed(tree, {}, *commands.values()).contents()
    assert any(contents[path].decode() != text for path, text in files.items())


LIBRARY = {
    "inc/a.h": header('#include "b.h"', "enum { A = B };"),
    "inc/b.h": header("enum { B };"),
    "app/main.c": '#include "../inc/a.h"\nint n = A + B;\n',
    "other/main.c": "#include <b.h>\nint n = B;\n",
}


@pytest.mark.parametrize(
    ("entries", "spelling"), [(["-Iinc"], '"b.h"'), (["-Iinc", ""], '"../inc/b.h"')]
)
def test_a_folder_counts_if_every_entry_names_it(tree, entries, spelling):
    commands = [f"{CC} {flags} app/main.c" for flags in entries]
    database = [{"directory": ".", "file": "app/main.c", "command": c} for c in commands]
    fixed(tree, LIBRARY | {"compile_commands.json": json.dumps(database)}, *commands)
    assert f"#include {spelling}" in tree.read("app/main.c")


def test_a_folder_that_one_branch_needs_is_not_searched_for_the_others(tree):
    main = '#include "own.h"\n#ifdef EXTRA\n#include <c.h>\nint c = C;\n#endif\nint n = OWN + B;\n'
    files = {
        "inc/c.h": header("enum { C };"),
        "app/own.h": header('#include "../inc/b.h"', "enum { OWN = B };"),
        "app/main.c": main,
    }
    assert "b.h" in fixed(tree, LIBRARY | files, f"{CC} app/main.c").read("app/main.c")


def test_a_namesake_in_a_readers_folder_may_be_found_first(tree):
    files = {
        "lib/api.h": header('#include "util.h"', "enum { API = UTIL };"),
        "lib/util.h": header("enum { UTIL };"),
        "lib/sub/part.h": header('#include "api.h"', "enum { PART = API + UTIL };"),
        "app/util.h": header("enum { MINE };"),
        "app/main.c": '#include "util.h"\n#include "sub/part.h"\nint n = PART + MINE;\n',
    }
    fixed(tree, files, f"{CC} -Iapp -Ilib app/main.c")
    assert '"../util.h"' in tree.read("lib/sub/part.h")


# Rivals


def test_the_parts_of_an_amalgamated_library_are_only_for_each_other(tree):
    files = {
        "include/z/z.h": header('#include "top.h"', '#include "mid.h"'),
        "include/z/top.h": header('#include "mid.h"', "enum { TOP = MID + LOW };"),
        "include/z/mid.h": header('#include "low.h"', "enum { MID = LOW };"),
        "include/z/low.h": header("enum { LOW };"),
        "dist/z/z.h": header("enum { LOW, MID, TOP };"),
        "tests/t.c": "#include <z/z.h>\nint n = LOW;\n",
    }
    fixed(tree, files, f"{CC} -Iinclude tests/t.c", f"{CC} -Idist tests/t.c")
    assert "low.h" in tree.read("include/z/top.h")
    assert tree.places() == []


def test_a_mere_namesake_is_no_rival(tree):
    files = {
        "client/util.h": header('#include "net.h"', "enum { CLIENT = NET };"),
        "client/net.h": header("enum { NET };"),
        "client/main.c": '#include "util.h"\nint n = CLIENT + NET;\n',
        "server/util.h": header("enum { SERVER };"),
    }
    assert "net.h" in fixed(tree, files, f"{CC} client/main.c").read("client/main.c")


def test_nothing_of_a_bundled_library_is_named_past_its_wrapper(tree):
    files = {
        "zip.h": header(
            "#ifdef SYSTEM", "#include <pack.h>", "#else", '#include "copy/pack.h"', "#endif"
        ),
        "copy/pack.h": header('#include "kinds.h"', "enum { PACK = KIND };"),
        "copy/kinds.h": header("enum { KIND };"),
        "main.c": '#include "zip.h"\nint n = PACK + KIND;\n',
    }
    assert tree.write(files).places("main.c") == []


def test_only_a_file_with_no_other_way_to_the_c_library_is_left_to_its_wrapper(tree):
    use = '#include "deps.h"\nsize_t size(void) { return DEPS + strlen(""); }\n'
    files = {
        "lib/deps.h": header("#include <string.h>", "#define DEPS sizeof(size_t)"),
        "kernel/deps.h": header("#define DEPS 1"),
        "lib/core.c": use,
        "lib/tool.c": f'#include <stdio.h>\n{use}int say(void) {{ return puts(""); }}\n',
    }
    assert tree.write(files).places("lib") == ["transitive-include lib/tool.c:3"]


@pytest.mark.parametrize(
    ("front", "inner", "is_named"),
    [("Text", "text.h", True), ("kit.h", "text.h", True), ("Lists", "text.h", False)],
)
def test_a_library_header_is_added_only_for_its_own_names(tree, front, inner, is_named):
    files = {
        f"vendor/kit/{front}": header(f'#include "{inner}"'),
        f"vendor/kit/{inner}": header("enum { TEXT };"),
        "base.h": header(f"#include <kit/{front}>", "enum { BASE = TEXT };"),
        "main.c": '#include "base.h"\nint n = BASE + TEXT;\n',
    }
    tree.write(files).run("--fix", "-I", "vendor")
    assert (front in tree.read("main.c")) == is_named


def test_a_mapping_for_a_declaration_provides_no_class(tree):
    files = {
        "x.h": header("struct X { int n; };"),
        "fwd.h": header("struct X;"),
        "all.h": header('#include "x.h"', "X make();"),
        "main.cc": '#include "all.h"\nint n() { X x = make(); return x.n; }\n',
        "m.imp": """[{symbol: [X, fwd-decl, '"fwd.h"', public]}]""",
        ".hdrlint.toml": 'mapping-files = ["m.imp"]',
    }
    assert '"x.h"' in fixed(tree, files, f"{CXX} main.cc").read("main.cc")


# Standards, platforms and conditions


@pytest.mark.parametrize(
    ("arguments", "added"), [((), "<stdint.h>"), (("--std", "c++11"), "<cstdint>")]
)
def test_a_newer_twin_needs_a_sign_of_its_standard(tree, arguments, added):
    files = {
        "a.hpp": header("#include <stdint.h>", "uint8_t a();"),
        "a2.cpp": '#include <cstdio>\n#include "a.hpp"\nuint32_t n = a() + std::puts("");\n',
        "b.cpp": '#include <cstdio>\nint b = std::puts("");\n',
    }
    tree.write(files).run("--fix", *arguments)
    assert added in tree.read("a2.cpp")


@pytest.mark.parametrize(
    "choice", ["namespace lib = std;", "namespace lib { using namespace std; }"]
)
def test_a_header_that_one_configuration_has_keeps_its_condition(tree, choice):
    files = {
        "pick.hpp": header(
            "#ifdef MODERN",
            "#include <optional>",
            choice,
            "#else",
            "#include <old/opt.hpp>",
            "#endif",
        ),
        "main.cpp": '#include "pick.hpp"\nlib::optional<int> n;\n',
    }
    tree.write(files).run("--fix", "--std", "c++17")
    assert "<optional>" not in tree.read("main.cpp").replace("MODERN\n#include <optional>", "")


def test_a_use_that_needs_a_standard_shows_it(tree):
    tree.write({"main.cpp": "#include <cstdio>\nstd::mutex m;\nint n = EOF;\n"}).run("--fix")
    assert "<mutex>" in tree.read("main.cpp")


def test_a_word_in_a_path_makes_no_platform(tree):
    files = {
        "os.h": header("#ifdef __APPLE__", "#include <sys/event.h>", "#endif", "int os(void);"),
        "mac.c": '#include "os.h"\nint sign(void) { return os(); }\n'
        "#ifdef HAVE_KQUEUE\nint queue(void) { return kqueue(); }\n#endif\n",
        "win32.c": "int window;\n",
    }
    fixed(tree, files, f"{CC} mac.c")


def test_a_platforms_header_is_not_added_for_all(tree):
    files = {
        "macos/glue.h": header("#include <AvailabilityMacros.h>", "typedef int glue_t;"),
        "other.h": header("enum { OTHER };"),
        "shared.h": header("glue_t glue(void);"),
        "macos/main.c": '#include "glue.h"\n#include "../shared.h"\nglue_t n(void) { glue(); }\n',
    }
    assert reasons(tree.write(files), "shared.h") == [
        '"macos/glue.h" may be for some platforms or configurations only'
    ]


def test_the_c_library_stays_under_the_condition_that_a_file_keeps_it_under(tree):
    files = {
        "env.h": header("#ifndef BARE", "#include <stdio.h>", "#endif", "int env(void);"),
        "main.c": '#include "env.h"\nint a(void) { return env(); }\n'
        '#ifndef BARE\nint b(void) { return puts(""); }\n#endif\n',
    }
    fixed(tree, files, f"{CC} main.c", f"{CC} -DBARE -nostdinc main.c")
    assert "<stdio.h>" in tree.read("main.c")


TWO_BRANCHES = '#include "a.h"\nint a = A;\n#if ONE\nint b = B;\n#{}\nint b = B;\n#endif\n'


@pytest.mark.parametrize("second", ["else", "elif TWO"])
def test_no_condition_is_invented(tree, second):
    files = {
        "a.h": header("#if ONE || TWO", '#include "b.h"', "#endif", "enum { A };"),
        "b.h": header("enum { B };"),
        "main.c": TWO_BRANCHES.format(second),
    }
    fixed(tree, files, f"{CC} -DONE main.c", f"{CC} -DTWO main.c")
    assert tree.read("main.c").startswith('#include "a.h"\n\n#if ONE || TWO\n#include "b.h"\n')


# Other fixes


def test_a_name_that_a_library_may_have_is_not_respelled(tree):
    files = {
        "python.h": header("int run(void);"),
        "main.c": '#include "Python.h"\nPyObject *module;\n',
    }
    assert "outside the project" in reasons(tree.write(files), "--select", "nonportable-path")[0]


@pytest.mark.parametrize(
    ("main", "between"),
    [
        ('#ifdef ON\n#include "x.h"\n#endif\n{}#ifdef ON\n#include "x.h"\n#endif\n', "#define ON"),
        ('#include "x.h"\n{}#include "x.h"\n', "#undef X_H"),
        ("#include <assert.h>\n{}#include <assert.h>\n", "#define NDEBUG"),
    ],
)
def test_a_repeat_is_no_duplicate_if_a_header_in_between_changes_it(tree, main, between):
    files = {
        "x.h": "#ifndef X_H\n#define X_H\nint x(void);\n#endif\n",
        "outer.h": header('#include "inner.h"'),
        "inner.h": header(between),
        "main.c": main.format('#include "outer.h"\n'),
        "plain.c": main.format(""),
    }
    places = tree.write(files).places("--select", "duplicate-include")
    assert [place.split()[1].partition(":")[0] for place in places] == ["plain.c"]


@pytest.mark.parametrize(
    ("code", "is_declarable"),
    [
        ("struct User { Leaf *get(); void put(const Leaf &); };", True),
        ("struct User : Maker { Leaf *make(); };", False),
        ("struct User : Maker { auto make() -> Leaf * override; };", False),
        ("inline void *down(Base *b) { return static_cast<Leaf *>(b); }", False),
        ("inline void *down(Base *b) { return (Leaf *)(b); }", False),
        ("inline void run() try {} catch (const Leaf &) {}", False),
    ],
)
def test_a_class_that_is_converted_is_needed_whole(tree, code, is_declarable):
    files = {
        "base.hpp": header("struct Base {};", "struct Maker { virtual Base *make(); };"),
        "leaf.hpp": header('#include "base.hpp"', "struct Leaf : Base {};"),
        "user.hpp": header('#include "base.hpp"', '#include "leaf.hpp"', code),
    }
    places = tree.write(files).places("--select", "forward-declarable")
    assert ("forward-declarable user.hpp:3" in places) == is_declarable


@pytest.mark.parametrize("notice", ["/*\n * Copyright A\n */\n", "// Copyright A\n// MIT\n"])
def test_an_include_goes_below_a_notice_inside_the_guard(tree, notice):
    tree.write({"a.h": f"#pragma once\n{notice}\nsize_t a(void);\n"}).run("--fix")
    assert tree.read("a.h") == f"#pragma once\n{notice}\n#include <stddef.h>\n\nsize_t a(void);\n"
