"""Rules about what a header is read with: a namespace, a pragma, a rival's guard, its source."""

import pytest
from marked import assert_reports_marks, files_of, projects, safety


@projects(
    standard="== a.hpp\nnamespace a::b {\n#include <vector> /*!*/\n}\n",
    unnamed="== a.cpp\nnamespace {\n#include <stdio.h> /*!*/\n}\n",
    opened_by_a_macro="""
    == a.hpp
    #define OPEN namespace a {
    OPEN
    #include <vector> /*!*/
    }
    """,
    only_macros="== a.hpp\nnamespace a {\n#include <cassert>\n}\n",
    between_namespaces="== a.hpp\nnamespace a {}\n#include <vector>\nnamespace b {}\n",
    read_above="== a.hpp\n#include <cstdio>\nnamespace a {\n#include <stdio.h>\n}\n",
    perhaps_read_above="== a.hpp\n#include <lib/lib.h>\nnamespace a {\n#include <stdio.h>\n}\n",
    behind_another="""
    == c.h
    #pragma once
    #include <stdlib.h>
    int c(void);
    == a.hpp
    namespace a {
    #include "c.h" /*!*/
    }
    """,
    a_wrapped_c_library="""
    == c.h
    #pragma once
    int c(void);
    == c.c
    #include "c.h"
    == a.hpp
    namespace a {
    #include "c.h"
    }
    """,
    wanted_outside_too="""
    == c.h
    #pragma once
    int c(void);
    == a.hpp
    #pragma once
    namespace a {
    #include "c.h" /*!*/
    }
    == main.cpp
    #include "a.hpp"
    #include "c.h"
    """,
)
def test_include_in_namespace(tree, text):
    assert_reports_marks(tree, "include-in-namespace", text)


@pytest.mark.parametrize(
    ("above", "below", "is_open"),
    [
        ("#pragma pack(1)", "", True),
        ("#pragma pack(1)", "#pragma pack()", False),
        ("#pragma pack(push)\n#pragma pack(1)", "#pragma pack(pop)", False),
        ("#pragma pack(push, 1)", "#pragma pack()", True),
        ("#pragma pack(push, 1)", "#include <poppack.h>", False),
        ("#pragma pack(push, 1)", '#define END _Pragma("pack(pop)")\nEND', False),
        ("#pragma GCC diagnostic push", "", True),
        ("#pragma GCC diagnostic push", "#pragma clang diagnostic pop", False),
        ("#pragma warning(push)\n#pragma warning(push)", "#pragma warning(pop)", True),
        ("#pragma warning(disable: 4996)", "", False),
        ("#ifdef _MSC_VER\n#pragma warning(push)\n#endif", "", True),
        (
            "#if A\n#pragma pack(push)\n#else\n#pragma pack(push)\n#endif",
            "#pragma pack(pop)",
            False,
        ),
        ("", "#pragma pack(push, 1)", False),
    ],
)
def test_unbalanced_pragma(tree, above, below, is_open):
    text = f"#pragma once\n{above}\nstruct frame {{ char kind; int size; }};\n{below}\n"
    tree.write({"frame.h": text, "pack_begin.h": text})
    paths = [finding["path"] for finding in tree.findings("--select", "unbalanced-pragma")]
    assert paths == ["frame.h"] * is_open


API = "== include/api.h\n#pragma once\nint fold(int);\n"
FOLD = "int fold(int n) { return n; }"


@projects(
    public=f"{API}== src/a.c\n{FOLD} /*!*/\n",
    reached=f"{API}== src/a.c\n#include <api.h>\n{FOLD}\n",
    static=f"{API}== src/a.c\nstatic {FOLD}\n",
    defined_twice=f"{API}== src/a.c\n{FOLD}\n== tools/b.c\n{FOLD}\n",
    a_mock=f"{API}== tests/a.c\n{FOLD}\n",
    an_overload=f"{API}== src/a.cpp\nint fold(double n) {{ return 0; }}\n",
    another_namespace=f"{API}== src/a.cpp\nnamespace a {{ {FOLD} }}\n",
    perhaps_reached=f'{API}== src/a.c\n#include "generated/all.h"\n{FOLD}\n',
    a_variable="== n.h\n#pragma once\nextern int n;\n== n.c\nint n = 1; /*!*/\n",
)
def test_missing_own_header(tree, text):
    assert_reports_marks(tree, "missing-own-header", text)


@pytest.mark.parametrize(
    ("declarations", "expected"),
    [
        ("int fold(int);", "safe"),
        ("long fold(int);", None),
        ("int fold(int); Unknown other(void);", None),
        ("int fold(int); int helper(void);", None),
        ("int fold(int);\n#define helper 1", None),
        ('int fold(int) __attribute__((visibility("hidden")));', None),
    ],
)
def test_an_own_header_is_added_only_if_it_fits(tree, declarations, expected):
    text = f"== fold.h\n#pragma once\n{declarations}\n== fold.c\nstatic int helper;\n{FOLD}\n"
    assert safety(tree, "missing-own-header", text) == [expected]


def guarded(name, guard, body):
    return f"== {name}\n#ifndef {guard}\n#define {guard}\n{body}\n#endif\n"


@pytest.mark.parametrize(
    ("includes", "reported"),
    [
        ('#include "a/types.h"\n#include "b/types.h"', ["b/types.h"]),
        ('#if A\n#include "a/types.h"\n#else\n#include "b/types.h"\n#endif', []),
        ('#include <sys/time.h>\n#include "clock.h"', ["clock.h"]),
        ('#include <time.h>\n#include "clock.h"', []),
    ],
)
def test_guards_collide_where_one_file_reads_both(tree, includes, reported):
    text = guarded("a/types.h", "TYPES_H", "struct a;") + guarded(
        "b/types.h", "TYPES_H", "struct b;"
    )
    text += guarded("clock.h", "_SYS_TIME_H", "struct uptime;") + f"== main.c\n{includes}\n"
    findings = tree.write(files_of(text)).findings("--select", "duplicate-guard")
    assert [finding["path"] for finding in findings] == reported
