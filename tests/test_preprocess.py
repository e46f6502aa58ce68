"""`preprocess` and `deps`, with GCC as the judge."""

import json
import os
import re

import pytest
from conftest import needs_gcc

from hdrlint.base import limits
from hdrlint.preprocessor.lexer import tokenize

PROGRAMS = {
    "rescanning": """
        #define twice(x) x twice
        #define call(f) f(1)
        #define self self + other
        #define other self
        #define open call(
        #define pick call
        twice(a)(b) call(twice)(2) self other pick(twice) pick
        (twice) pick;
    """,
    "stringizing": r"""
        #define str(x) #x
        #define xstr(x) str(x)
        #define none
        #define pair(a, b) a   b
        #define all(...) #__VA_ARGS__
        str(  a  +  /* gap */ "q\n"  '\'' ) xstr(pair(1, 2)) xstr(none x none) str() all(a , b,c)
        xstr(pair(,z)) xstr(pair(z,)) str(a
          b)
    """,
    "pasting": """
        #define cat(a, b) a ## b
        #define three(a, b, c) a ## b ## c
        #define ab done
        #define minus -
        #define id(x) x
        cat(a, b) cat(, b) cat(a,) cat(,) three(1, , 3) three(,,) cat(<, <=) cat(L, "w") cat(1., e3)
        -minus minus-1 id(+)id(+) id(x)y id(.)id(.)id(.) id(/)id(/) kept
    """,
    "variadics": """
        #define gnu(f, ...) p(f, ## __VA_ARGS__)
        #define only(...) p(0, ## __VA_ARGS__)
        #define named(f, rest...) p(f, rest)
        #define opt(a, ...) p(a __VA_OPT__(,) __VA_ARGS__) #__VA_OPT__(x a) a ## __VA_OPT__(z)
        #define none
        gnu(1) gnu(1,) gnu(1, 2, 3) only() only(1) named(1, 2, 3) opt(q) opt(q, none) opt(q, 2)
    """,
    "conditions": """
        #define HAS(x) x
        #define READY defined(HAS) && !defined NOPE
        #if READY && -1 < 0 && -1 > 0u && (1 ? 2 : 1 / 0) && 'a' == 97 && 1 << 62 > 0
        one
        #elif 1 / 0
        #endif
        #if true
        two
        #elifndef NOPE
        three
        #else
        # bogus isn't run
        #endif
        #if __has_include(<stddef.h>) && !__has_include("none.h") && __has_builtin(__builtin_trap)
        four __has_attribute(noreturn) __has_builtin(__builtin_nothing)
        #endif
    """,
    "lines": """
        #define here __LINE__
        #define both(x) x __LINE__
        here both(
          here
        ) __COUNTER__ __COUNTER__ __FILE__ __INCLUDE_LEVEL__ spl\\
        iced here
        both(
        #ifdef here
          yes
        #else
          no
        #endif
        )
        #line 100 "other.c"
        here __FILE__ __BASE_FILE__
    """,
    "pragmas": r"""
        #define X 1
        #pragma push_macro("X")
        #undef X
        X
        #pragma pop_macro("X")
        #define DO(p) _Pragma(#p)
        X DO(pack(push, "a")) after
        #pragma weak X
    """,
    "literals": """
        #define FORMAT "d"
        #define BOTH "%"FORMAT
        "%"FORMAT BOTH u8"FORMAT" 'FORMAT' 0xFORMAT R"x(FORMAT
        #define no)x" // FORMAT
    """,
    "library": """
        #include <assert.h>
        #include <stdio.h>
        #include <limits.h>
        #define NAME(x) <x.h>
        #include NAME(stdint)
        int f(int n) { assert(n <
          INT_MAX); return UINT8_C(1) + EOF; }
    """,
}

LAYERED = {
    "main.c": """
        #include "guarded.h"
        #include "guarded.h"
        #include <vendor.h>
        int a;
        #include "list.inc"

        #include "list.inc"
        #include "sub dir/once.h"
        #include "sub dir/once.h"
        #if 0
        #include "never.h"



        \n\n\n\n\n
        #endif
        int b;
        #include <wrapped.h>
        #line 70 "renamed.c"
        int c;
    """,
    "guarded.h": "// licence\n#ifndef G\n#define G\nint guarded;\n#endif\n",
    "list.inc": "int item;\n",
    "sub dir/once.h": '#pragma once\nint once;\n#include "quiet$.h"\n',
    "sub dir/quiet$.h": 'int loud;\n#pragma GCC system_header\nint quiet;\n#include "deep.h"\n',
    "sub dir/deep.h": "int deep;\n",
    "forced.h": "int forced;\n",
    "system/vendor.h": '#include "inner.h"\nint vendor;\n',
    "system/inner.h": "int inner;\n",
    "first/wrapped.h": "#include_next <wrapped.h>\nint outer;\n",
    "second/wrapped.h": "int wrapped;\n",
}
LAYERED_FLAGS = "-Ifirst -I./second -isystem system -include forced.h"


def build(tree, flags, source="main.c"):
    entry = {"directory": str(tree.root), "file": source, "command": f"cc {flags} -c {source}"}
    tree.write({"compile_commands.json": json.dumps([entry])})


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize(("compiler", "source"), [("gcc", "main.c"), ("g++", "main.cc")])
@needs_gcc
def test_tokens_are_gccs(tree, name, compiler, source):
    tree.write({source: PROGRAMS[name]})
    run = tree.run("preprocess", "-P", "--compiler", compiler, source)
    assert run.code == 0, run.err
    assert tokenize(run.out) == tokenize(tree.shell(f"{compiler} -E -P {source}"))


def placed_lines(output):
    """Return the markers that enter or leave a file, and each line of code with its place."""
    found, file, line, system = [], "", 0, False
    for text in output.splitlines():
        if marker := re.fullmatch(r'# (\d+) (".*")((?: \d)*)', text):
            line, file, system = int(marker[1]), marker[2], "3" in marker[3]
            found += [text] * marker[3].startswith((" 1", " 2"))
        else:
            found += [(file, line, system, text)] * bool(text.strip())
            line += 1
    return found


def test_linemarkers_and_their_flags_are_gccs(tree):
    build(tree.write(LAYERED), LAYERED_FLAGS)
    ours = placed_lines(tree.run("preprocess", "--compiler", "gcc", "main.c").out)
    assert ours == placed_lines(tree.shell(f"gcc -E {LAYERED_FLAGS} main.c"))
    assert '# 1 "system/inner.h" 1 3 4' in ours


@pytest.mark.parametrize(("ours", "gccs"), [((), "-MM"), (("--system",), "-M")])
def test_rules_are_gccs(tree, ours, gccs):
    build(tree.write(LAYERED), LAYERED_FLAGS)
    run = tree.run("deps", "--compiler", "gcc", *ours, "main.c")
    assert run.out == tree.shell(f"gcc {gccs} {LAYERED_FLAGS} main.c")


def test_one_header_gives_each_source_its_own_answer(tree):
    tree.write({
        "pick.h": '#ifdef FAST\n#define WAY "fast.h"\n#else\n#define WAY "slow.h"\n#endif\n'
                  "#include WAY\n",
        "fast.h": "", "slow.h": "",
        "a.c": '#include "pick.h"\n', "b.c": '#define FAST\n#include "pick.h"\n',
        "c.c": '#include <stdio.h>\n#include "pick.h"\n',
    })  # fmt: skip
    assert tree.run("deps", "a.c", "b.c", "c.c").out == tree.shell("gcc -MM a.c b.c c.c")


@pytest.mark.parametrize(
    "flags", ["-DA=1 -UA", "-UA -DA=2", "-imacros a.h", "-std=c99", "-O2 -funsigned-char"]
)
def test_flags_act_as_they_do_for_gcc(tree, flags):
    source = "A __OPTIMIZE__ __CHAR_UNSIGNED__ __STDC_VERSION__ ??!\n"
    build(tree.write({"main.c": source, "a.h": "#define A 3\nint dropped;\n"}), flags)
    run = tree.run("preprocess", "-P", "--compiler", "gcc", "main.c")
    assert tokenize(run.out) == tokenize(tree.shell(f"gcc -E -P {flags} main.c"))


@needs_gcc
def test_only_language_and_target_flags_reach_the_compiler(tree):
    tree.write({"main.c": "int a;\n", "spy": '#!/bin/sh\necho "$@" >> "$OUT/log"\nexec gcc "$@"\n'})
    (tree.root / "spy").chmod(0o755)
    risky = "-fplugin=x.so -B. -specs=x -wrapper x -Xclang -mfoo -mllvm -mbar -MF x.d -o x.o"
    build(tree, f"-std=c11 -fPIC {risky}")
    assert tree.run("preprocess", "--compiler", "./spy", "main.c").code == 0
    assert tree.shell('cat "$OUT/log"') == "-E -x c -std=c11 -fPIC -dD -v -\n"


def test_without_a_compiler_system_includes_stay(tree):
    tree.write({"main.c": "#include <stdio.h>\nint a = N;\n"})
    run = tree.run("preprocess", "-P", "-DN=2", "main.c")
    assert (run.code, run.out) == (0, "#include <stdio.h>\nint a = 2;\n")
    assert "--compiler" in run.err


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [
        ("#error stop here\n", 1, "main.c:1: #error: stop here"),
        ("#warning mind\n", 0, "main.c:1: #warning: mind"),
        ("\n#if 1\n", 1, "main.c:2: unterminated #if"),
        ("#else\n", 1, "#else without #if"),
        ("#if 1 +\n#endif\n", 1, "invalid #if"),
        ("#define f(a) a\nf(1, 2)\n", 1, "main.c:2: invalid use of a macro"),
        ("#define f(a) a\nf(1\n", 1, "lack their `)`"),
        ('#include "gone.h"\n', 2, '"gone.h"'),
        ('#include "main.c"\n', 2, f"limit of {limits.INCLUDE_DEPTH}"),
        ('#include "pipe"\n', 2, "no regular file"),
        ("#define f(a) a\n" + "f(" * 300 + ")" * 300, 2, "nested"),
    ],
)
def test_faults_are_reported(tree, source, code, message):
    tree.write({"main.c": source.encode()})
    os.mkfifo(tree.root / "pipe")
    run = tree.run("preprocess", "main.c")
    assert run.code == code
    assert message in run.err


def test_only_preprocess_quotes_files_outside_the_project(tree):
    tree.write({"main.c": '#include "../out/far.h"\n', "../out/far.h": "#error secret\n"})
    assert "secret" in tree.run("preprocess", "main.c").err
    run = tree.run("deps", "main.c")
    assert run.code == 1
    assert "secret" not in run.out + run.err


def test_a_compiler_that_is_not_there(tree):
    run = tree.write({"main.c": ""}).run("deps", "--compiler", "./no-such-cc", "main.c")
    assert run.code == 2
    assert "--compiler ./no-such-cc" in run.err
