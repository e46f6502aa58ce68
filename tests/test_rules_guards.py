"""The four rules on include guards, and their fixes."""

import pytest
from marked import assert_reports_marks, files_of, fix, projects, safety


def guarded(path, name, ending="#endif"):
    tag = "".join(filter(str.isalnum, path))
    return f"== {path}\n#ifndef {name}\n#define {name}\nstruct {tag} {{ int a; }};\n{ending}\n"


def style(settings):
    return f"== .hdrlint.toml\n[guard-style]\n{settings}\n"


def assert_guards_work(tree, *headers):
    source = "".join(f'#include "{header}"\n' for header in headers * 2)
    tree.write({"twice.c": source}).shell("gcc -Werror -fsyntax-only twice.c")


@projects(
    needed="""
    == plain.h
    struct plain { int a; }; /*!*/
    == macros.h
    #define LIMIT 3 /*!*/
    == student.hpp
    #include <string> /*!*/
    using namespace std;
    class Student { string name; };
    == linked.h
    #pragma comment(lib, "ws2_32") /*!*/
    struct linked { int a; };
    == default.h
    #ifndef SIZE /*!*/
    #define SIZE 8
    #endif
    struct buffer { char bytes[SIZE]; };
    """,
    unusual_guards="""
    == nested.h
    #ifndef LIMITED_API
    #ifndef NESTED_H
    #define NESTED_H
    struct nested { int a; };
    #endif
    #endif
    == otherwise.h
    #if defined(OTHERWISE_H)
    #else
    #define OTHERWISE_H
    struct otherwise { int a; };
    #endif
    == strict.h
    #ifdef STRICT_H
    #error included twice
    #endif
    #define STRICT_H
    struct strict { int a; };
    == operator.h
    _Pragma("once")
    struct by_operator { int a; };
    """,
    not_needed="""
    == empty.h
    /* nothing yet */
    == all.hpp
    extern "C" {
    #include <stdio.h>
    }
    == push.h
    #pragma pack(push, 1)
    == undefine.h
    #undef min
    == colours.h
    COLOUR(red)
    == generic.h
    static T NAME(T a) { return a; }
    #undef T
    == open.hpp
    namespace lib {
    == table.inc
    int table[2];
    """,
)
def test_missing_guard(tree, text):
    assert_reports_marks(tree, "missing-guard", text)


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ({}, "TCP_H"),
        ({"net/udp.h": "NET_UDP_H_", "io/raw/file.h": "IO_RAW_FILE_H_"}, "NET_TCP_H_"),
        ({"net/udp.h": "ACME_UDP_H", "io/file.h": "ACME_FILE_H"}, "ACME_TCP_H"),
        ({"net/udp.h": "udp_h", "io/file.h": "file_h"}, "tcp_h"),
        ({"net/udp.h": "UDP_INCLUDED"}, "TCP_INCLUDED"),
        ({"net/udp.h": "__UDP_H__"}, "TCP_H_"),
        ({"old/tcp.h": "TCP_H", "io/file.h": "FILE_H"}, "NET_TCP_H"),
    ],
)
def test_new_guard_is_named_in_the_habit(tree, models, expected):
    others = "".join(guarded(path, name) for path, name in models.items())
    fix(tree, "missing-guard", others + "== net/tcp.h\nstruct tcp { int a; };\n")
    assert tree.read("net/tcp.h").startswith(f"#ifndef {expected}\n#define {expected}\n")
    assert_guards_work(tree, "net/tcp.h")


@pytest.mark.parametrize("ending", ["#endif", "#endif  // {}", "#endif /* !{} */"])
def test_new_guard_ends_in_the_habit(tree, ending):
    fix(tree, "missing-guard", guarded("a.h", "A_H", ending.format("A_H")) + "== b.h\nint b();\n")
    assert tree.read("b.h").splitlines()[-1] == ending.format("B_H")


def test_new_pragma_goes_below_the_licence_and_above_the_documentation(tree):
    header = "/* Copyright */\n\n/** A b. */\nint b(void);\n"
    fix(tree, "missing-guard", f"== a.h\n#pragma once\n== b.h\n{header}")
    assert tree.read("b.h") == header.replace("\n\n", "\n\n#pragma once\n\n")


def test_new_guards_are_valid_and_distinct(tree):
    paths = "a/3d-model.h", "b/3d-model.h"
    fix(tree, "missing-guard", "".join(f"== {p}\nstruct {p[0]} {{ int a; }};\n" for p in paths))
    assert len({tree.read(path).splitlines()[0] for path in paths}) == 2
    assert_guards_work(tree, *paths)


BROKEN = """
== typo.h
#ifndef TYPO_H /*!*/
#define TPYO_H
struct typo { int a; };
#endif
== dotted.h
#ifndef DOTTED.H /*!*/
#define DOTTED.H
struct dotted { int a; };
#endif
== early.h
#ifndef EARLY_H /*!*/
#define EARLY_H
#endif
struct early { int a; };
"""


@projects(
    broken=BROKEN,
    sound="""
    == single.h
    #ifndef SINGLE_H
    #define SINGLE_H 1
    int single(void);
    #endif
    #ifdef SINGLE_IMPLEMENTATION
    int single(void) { return 0; }
    #endif
    == both.h
    #pragma once
    #ifndef BOTH_H
    #define BOTH_H
    #endif
    int both(void);
    == fallback.h
    #ifndef HAVE_STRLCPY
    #define NEED_STRLCPY
    #endif
    == wrapped.h
    #ifdef __cplusplus
    extern "C" {
    #endif
    #ifndef WRAPPED_H
    #define WRAPPED_H
    int wrapped(void);
    #endif
    #ifdef __cplusplus
    }
    #endif
    """,
)
def test_broken_guard(tree, text):
    assert_reports_marks(tree, "broken-guard", text)


def test_broken_guards_are_repaired(tree):
    assert safety(tree, "broken-guard", BROKEN) == ["safe", "unsafe", "safe"]
    fix(tree, "broken-guard", BROKEN, "--unsafe-fixes")
    assert "#define TYPO_H\n" in tree.read("typo.h")
    assert_guards_work(tree, *files_of(BROKEN))


@projects(
    copied=guarded("a.h", "A_H") + guarded("b.h", "A_H").replace("A_H", "A_H /*!*/", 1),
    own_file_yields_to_vendored=guarded("vendor/z.h", "Z_H")
    + guarded("a.h", "Z_H").replace("Z_H", "Z_H /*!*/", 1),
    one_file_name=guarded("arm/cpu.h", "CPU_H") + guarded("x86/cpu.h", "CPU_H"),
    platforms=guarded("io_win.h", "IO_H") + guarded("io_posix.h", "IO_H"),
    branches=guarded("fast.h", "M_H")
    + guarded("small.h", "M_H")
    + '== m.c\n#if FAST\n#include "fast.h"\n#else\n#include "small.h"\n#endif\n',
    stand_in="".join(
        f"== {name}.h\n#ifndef OPTIONS_H\n#define OPTIONS_H\n#define LEVEL {level}\n#endif\n"
        for level, name in enumerate(("options", "options_for_ci"))
    ),
)
def test_duplicate_guard(tree, text):
    assert_reports_marks(tree, "duplicate-guard", text)


def test_duplicate_guard_is_renamed_unsafely(tree):
    text = guarded("a.h", "A_H") + guarded("b.h", "A_H", "#endif // A_H")
    assert safety(tree, "duplicate-guard", text) == ["unsafe"]
    fix(tree, "duplicate-guard", text, "--unsafe-fixes")
    assert tree.read("b.h").count("B_H") == 3


@projects(
    reserved="""
    == a.h
    #ifndef _A_H /*!*/
    #define _A_H
    #endif
    == b.hpp
    #ifndef B_H__ /*!*/
    #define B_H__
    #endif
    == c.h
    #ifndef C_H__
    #define C_H__
    #endif
    == c.c
    #include "c.h"
    """,
    prevailing=guarded("a.h", "A_H") + guarded("b.h", "B_H") + "== c.h\n#pragma once /*!*/\n",
    both_kinds=style('style = "ifndef"')
    + "== a.h\n#ifdef _MSC_VER\n#ifndef A_H\n#define A_H\n#pragma once\nint a();\n#endif\n#endif\n",
    implementation_block=style('style = "pragma-once"')
    + guarded("a.h", "A_H", "#endif\n#ifdef A_IMPLEMENTATION\nint a;\n#endif"),
    template_gives_one_name_twice=style('name = "{FILE}"')
    + guarded("a/util.h", "A_UTIL_H")
    + guarded("b/util.h", "B_UTIL_H"),
)
def test_guard_style(tree, text):
    assert_reports_marks(tree, "guard-style", text)


def test_guard_becomes_pragma_and_back(tree):
    ifndef = (
        "// Copyright\n\n#ifndef A_H\n#define A_H\n\nstruct a { int n; };\n\n#endif /* A_H */\n"
    )
    fix(tree, "guard-style", style('style = "pragma-once"') + f"== a.h\n{ifndef}", "--unsafe-fixes")
    assert tree.read("a.h") == "// Copyright\n\n#pragma once\n\nstruct a { int n; };\n"
    fix(tree, "guard-style", style('style = "ifndef"'))
    assert tree.read("a.h") == ifndef


@pytest.mark.parametrize(
    "ending",
    ["#endif /* the end\n of it */", "#else\n#define SEEN_TWICE\n#endif", "#else\n#endif"],
    ids=["long comment", "else", "empty else"],
)
def test_conversion_to_pragma_leaves_a_header_that_compiles(tree, ending):
    tree.write(files_of(style('style = "pragma-once"') + guarded("a.h", "A_H", ending)))
    tree.run("--fix", "--unsafe-fixes")
    assert_guards_work(tree, "a.h")


def test_guard_is_named_by_the_template(tree):
    text = style('name = "{PROJECT}_{PATH}_"') + guarded(
        "include/net/tcp.h", "T_H", "#endif // T_H"
    )
    fix(tree, "guard-style", text, "--unsafe-fixes")
    assert tree.read("include/net/tcp.h").count("PROJECT_NET_TCP_H_") == 3


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("", "safe"),
        ("#ifdef _A_H\nint seen;\n#endif\n", "unsafe"),
        ("#define _A_H\n", "unsafe"),
    ],
)
def test_renaming_is_unsafe_if_other_code_knows_the_name(tree, other, expected):
    text = guarded("a.h", "_A_H") + f"== main.c\n{other}int main(void) {{ return 0; }}\n"
    assert safety(tree, "guard-style", text) == [expected]


@projects(
    a_macro_that_expands_to_nothing="""
    == os.h
    #ifndef OS_H
    #define OS_H
    #define SELF_TEST(x)
    int os(void);
    #endif
    SELF_TEST(os)
    """,
    a_default_that_is_taken_back="""
    == loop.h
    #ifndef LOOP_config_valid
    #define LOOP_config_id 1
    #include "body.inc"
    #undef LOOP_config_id
    #endif
    == body.inc
    """,
)
def test_what_only_looks_like_a_broken_guard(tree, text):
    assert_reports_marks(tree, "broken-guard", text)
