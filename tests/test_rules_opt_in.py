"""The rules on bans, layers and order, which are off until asked for."""

from marked import assert_reports_marks, fix, projects, safety


@projects(
    bans="""
    == .hdrlint.toml
    [[forbidden-include]]
    headers = ["boost/*", "src/legacy.h"]
    [[forbidden-include]]
    headers = ["<iostream>"]
    files = ["src/core/**"]
    == src/legacy.h
    == src/core/a.cpp
    #include <iostream> /*!*/
    #include "../legacy.h" /*!*/
    == src/main.cpp
    #include <iostream>
    #include <boost/asio/io.hpp> /*!*/
    """,
    layers="""
    == .hdrlint.toml
    layers = ["ui", "core/", "core/base"]
    == ui/view.h
    #include "core/model.h"
    == glue.h
    #include "ui/view.h"
    == core/model.h
    #include "core/base/text.h"
    == core/model.c
    #include "ui/view.h" /*!*/
    #include "glue.h" /*!*/
    == core/base/text.h
    == core/base/text.c
    #include "core/model.h" /*!*/
    """,
)
def test_forbidden_include(tree, text):
    assert_reports_marks(tree, "forbidden-include", text)


UNSORTED = """
== util.h
#pragma once
== slug.h
#pragma once
== slug.cpp
#include "util.h" // helpers

#include <vector>
#include <stdio.h>

#include "slug.h" /*!*/
"""


@projects(
    groups=UNSORTED,
    configured="""
    == .hdrlint.toml
    include-order = { groups = ["project", "library"] }
    == util.h
    == a.c
    #include "util.h"
    #include <zlib.h>
    #include <stdio.h>
    == b.c
    #include <stdio.h>
    #include "util.h" /*!*/
    """,
    header_under_test="""
    == slug.h
    == slug_test.c
    #include "slug.h"
    #include <sys/unheard_of.h>
    #include <stdio.h>
    == test_util.h
    == test_util_test.c
    #include "test_util.h"
    #include <stdio.h>
    == slug_bench.c
    #include <stdio.h>
    #include "slug.h"
    """,
    pinned="""
    == pch.h
    == util.h
    == features_on.h
    #define _GNU_SOURCE
    == a.c
    #include "config.h"
    #include <stdio.h>
    == b.c
    #include "pch.h"
    #include <stdio.h>
    == c.c
    #include "features_on.h"
    #include <stdio.h>
    == d.c
    #include "util.h"
    // must come last
    #include <stdio.h>
    """,
)
def test_include_order(tree, text):
    assert_reports_marks(tree, "include-order", text)


def test_includes_are_sorted_with_their_comments(tree):
    fix(tree, "include-order", UNSORTED)
    assert tree.read("slug.cpp").split("\n\n") == [
        '#include "slug.h" /*!*/',
        "#include <stdio.h>",
        "#include <vector>",
        '#include "util.h" // helpers\n',
    ]


def test_sorting_is_unsafe_if_a_header_leans_on_an_earlier_one(tree):
    text = '== a.h\nFILE *a(void);\n== a.c\n#include <stdio.h>\n#include "a.h"\n'
    assert safety(tree, "include-order", text) == ["unsafe"]
