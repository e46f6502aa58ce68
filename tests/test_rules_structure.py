"""The rules on which file includes which, and their fixes."""

from marked import assert_reports_marks, files_of, fix, projects


@projects(
    repeats="""
    == once.h
    #pragma once
    == main.c
    #include <stdio.h>
    #include <assert.h>
    #include <zlib.h>
    #include <zlib.h> /*!*/
    #include "once.h"
    #define LIMIT 3
    int a;
    #include "./once.h" /*!*/
    #include <assert.h> /*!*/
    #ifdef X
    #include <stdio.h> /*!*/
    #include <math.h>
    #include <math.h> /*!*/
    #endif
    #include <math.h>
    #include <stdio.h> // IWYU pragma: keep
    """,
    read_again="""
    == list.h
    ITEM(a)
    == wide.h
    #define WIDTH 64
    == single.h
    #ifndef SINGLE_H
    #define SINGLE_H
    #endif
    #ifdef SINGLE_IMPLEMENTATION
    int single;
    #endif
    == reset.h
    #ifndef RESET_H
    #define RESET_H
    #endif
    == main.c
    #include "list.h"
    #include "list.h"
    #include "single.h"
    #define SINGLE_IMPLEMENTATION
    #include "single.h"
    #include "reset.h"
    #undef RESET_H
    #include "reset.h"
    #define __need_size_t
    #include <stddef.h>
    #define __need_NULL
    #include <stddef.h>
    #include <lib/template.h>
    #include "wide.h"
    #include <lib/template.h>
    #include <pshpack1.h>
    #include <poppack.h>
    #include <pshpack1.h>
    #include <poppack.h>
    #include <lib/align.h>
    struct a { int n; };
    #include <lib/align.h>
    """,
)
def test_duplicate_include(tree, text):
    assert_reports_marks(tree, "duplicate-include", text)


def test_duplicate_is_removed_even_from_a_public_header(tree):
    kept = "#pragma once\n#include <stdio.h>\n"
    fix(tree, "duplicate-include", f"== include/a.h\n{kept}#include <stdio.h>\nFILE *f(void);\n")
    assert tree.read("include/a.h") == kept + "FILE *f(void);\n"


LOOP_OF_THREE = """
== a.h
#pragma once
#include "b.h"
struct a { struct b b; };
== b.h
#pragma once
#include "c.h"
struct b { struct c c; };
== c.h
#pragma once
#include "a.h" /*!*/
struct c { int n; };
"""


@projects(
    cheapest_edge=LOOP_OF_THREE,
    itself="""
    == a.h
    #pragma once
    #include "a.h" /*!*/
    """,
    umbrella_keeps_its_parts="""
    == all.h
    #pragma once
    #include "part.h"
    == part.h
    #pragma once
    #include "all.h" /*!*/
    int part(void);
    """,
    exclusive_branches="""
    == a.h
    #pragma once
    #ifdef X
    #include "b.h"
    #endif
    == b.h
    #pragma once
    #ifndef X
    #include "a.h"
    #endif
    """,
    deliberate="""
    == box.hpp
    #pragma once
    template <class T> struct Box { T get(); };
    #include "box.tpp"
    == box.tpp
    #include "box.hpp"
    template <class T> T Box<T>::get() { return T(); }
    == repeat.h
    #if DEPTH < 3
    #include "repeat.h"
    #endif
    == compat/zlib.h
    #pragma once
    #include <zlib.h>
    """,
)
def test_include_cycle(tree, text):
    assert_reports_marks(tree, "include-cycle", text)


def test_cycle_is_shown_whole(tree):
    out = tree.write(files_of(LOOP_OF_THREE)).run("--select", "include-cycle").out
    assert "c.h:2 -> a.h:2 -> b.h:2" in out


TALLY = """
== tally.h
#pragma once
int tally(void);
== tally.c
#include "tally.h"
int tally(void) { return 0; }
"""
MAIN = '== main.c\n#include "tally.c"{}\nint main(void) {{ return tally(); }}\n'


def database(*files):
    entries = (f'{{"directory": ".", "file": "{f}", "command": "cc -c {f}"}}' for f in files)
    return f"== compile_commands.json\n[{', '.join(entries)}]\n"


@projects(
    guessed=TALLY + MAIN.format(" /*!*/"),
    in_database=TALLY + MAIN.format(" /*!*/") + database("main.c", "tally.c"),
    not_in_database=TALLY + MAIN.format("") + database("main.c"),
    not_in_makefile=TALLY + MAIN.format("") + "== Makefile\napp: main.c\n",
    unity=TALLY + '== all.c\n#include "tally.c"\n',
    white_box_test=TALLY + MAIN.format("").replace("main.c", "tally_test.c"),
    statics="== tally.c\nstatic int tally(void) { return 0; }\n" + MAIN.format(""),
    header_only_mode=TALLY + '== lib.h\nint f();\n#ifdef HEADER_ONLY\n#include "tally.c"\n#endif\n',
)
def test_source_include(tree, text):
    assert_reports_marks(tree, "source-include", text)


LIBRARY = """
== lib/api.h
#pragma once
#include "detail.h"
== lib/detail.h
#pragma once
// IWYU pragma: private, include "lib/api.h"
// IWYU pragma: friend "tools/.*"
int detail(void);
"""


@projects(
    pragma=LIBRARY
    + '== app.c\n#include "lib/detail.h" /*!*/\n'
    + "".join(
        f'== {name}\n#include "lib/detail.h"\n'
        for name in ("lib/detail.c", "tests/detail_test.c", "tools/dump.c")
    )
    + '== lib/api.c\n#include "api.h"\n#include "detail.h"\n',
    pragma_for_another_tree=LIBRARY.replace('lib/api.h"', 'gone/api.h"')
    + '== app.c\n#include "lib/detail.h"\n',
    friend_by_posix_class=LIBRARY.replace("tools/.*", "[[:alpha:]]+[.]c")
    + '== app.c\n#include "lib/detail.h"\n== app2.c\n#include "lib/detail.h" /*!*/\n',
    friend_from_a_search_folder=LIBRARY
    + '== src/tools/dump.c\n#include "lib/detail.h"\n'
    + '== mytools/dump.c\n#include "lib/detail.h" /*!*/\n',
    friend_in_brackets=LIBRARY.replace('"tools/.*"', "<tools/.*> for dumps")
    + '== tools/dump.c\n#include "lib/detail.h"\n',
    friend_with_a_space=LIBRARY.replace("tools/.*", "(my tools|aids)/.*")
    + '== aids/dump.c\n#include "lib/detail.h"\n== app.c\n#include "lib/detail.h" /*!*/\n',
    unreadable_friend=LIBRARY.replace("tools/.*", "(") + '== app.c\n#include "lib/detail.h"\n',
    mapping="""
    == .hdrlint.toml
    mapping-files = ["lib.imp"]
    == lib.imp
    [{ include: ["<lib/impl.h>", private, "<lib/lib.h>", public] }]
    == app.c
    #include <lib/impl.h> /*!*/
    """,
    standard_library="""
    == app.cpp
    #include <bits/stl_vector.h> /*!*/
    #ifdef __GLIBCXX__
    #include <bits/c++config.h>
    #endif
    """,
    exposed="""
    == .hdrlint.toml
    public = ["include/**"]
    == include/api.h
    #include "types.h"
    #include "../src/state.h" /*!*/
    == include/types.h
    == src/state.h
    == src/api.c
    #include "state.h"
    """,
    folder_name_is_no_mark='== include/a.h\n#include "../internal/b.h"\n== internal/b.h\n',
)
def test_private_include(tree, text):
    assert_reports_marks(tree, "private-include", text)


def test_private_header_is_replaced_by_its_public_one(tree):
    code = "int main(void) { return detail(); }\n"
    fix(tree, "private-include", f'{LIBRARY}== app.c\n#include "lib/detail.h"\n{code}')
    assert tree.read("app.c") == f'#include "lib/api.h"\n{code}'
    tree.shell("gcc -Werror=implicit-function-declaration -fsyntax-only app.c")


@projects(
    mistakes="""
    == net/socket.h
    == net/address.hpp
    == io/stream.h
    == main.cpp
    #include "nowhere.h" /*!*/
    #include "net/sockett.h" /*!*/
    #include "net/address.h" /*!*/
    #include "net/stream.h" /*!*/
    """,
    generated="""
    == build_info.h.in
    == Makefile
    opcodes.h: ; ./generate > $@
    == main.cpp
    #include "config.h"
    #include "build_info.h"
    #include "opcodes.h"
    #include "person.pb.h"
    #include "moc_window.cpp"
    """,
    libraries="""
    == test/test.h
    == a.cpp
    #include "gtest/gtest.h"
    #include "SDL.h"
    #include <absent.h>
    #include "stdio.h"
    #if __has_include("optional_part.h")
    #include "optional_part.h"
    #endif
    #ifdef __MVS__
    #include "vendor_only.h"
    #endif
    == b.cpp
    #include "SDL.h"
    """,
)
def test_unresolved_include(tree, text):
    assert_reports_marks(tree, "unresolved-include", text)


def test_near_match_is_suggested(tree):
    tree.write({"net/socket.h": "", "main.c": '#include "net/sockett.h"\n'})
    assert 'did you mean "net/socket.h"?' in tree.run().out


def test_a_name_that_climbs_out_of_a_search_folder_is_not_lost(tree):
    headers = {f"include/{name}.h": "#pragma once\n" for name in ("a", "b", "c")}
    source = '#include "a.h"\n#include "b.h"\n#include "../include/c.h"\n#include "x.skel.h"\n'
    tree.write(headers | {"src/deep/user.c": source})
    assert tree.places("--select", "unresolved-include") == []
