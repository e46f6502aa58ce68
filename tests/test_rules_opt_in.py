"""The rules on bans, layers, order and forward declarations, which are off until asked for."""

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


ENGINE = """
== engine.hpp
#pragma once
#include <string>
namespace car {
struct Part { std::string name; };
class Engine : public Part { public: int rpm; };
template <class T> class Box {};
enum Fuel { PETROL };
typedef Engine Motor;
}
"""


def user(code, mark=""):
    return f'{ENGINE}== user.hpp\n#pragma once\n#include "engine.hpp"{mark}\n{code}\n'


@projects(
    pointer=user("void start(car::Engine *engine, const car::Part &part);", " /*!*/"),
    member=user("struct Car { car::Engine engine; };"),
    base=user("struct Turbo : car::Engine { car::Engine *inner; };"),
    pointer_then_value=user("void f(car::Engine *);\nextern car::Engine spare[2];"),
    access=user("inline int rpm(car::Engine *e) { return e->rpm; }"),
    deletion=user("struct Car { car::Engine *e; ~Car() { delete e; } };"),
    conversion=user("inline car::Part *part(car::Engine *e) { return e; }"),
    copy=user("inline void copy(car::Engine &a, car::Engine &b) { a = b; }"),
    arithmetic=user("struct Row { car::Engine *e; void next() { ++e; } };"),
    template=user("void pack(car::Box<int> *box);"),
    enum=user("void fill(car::Fuel *fuel);"),
    alias=user("void run(car::Motor *motor);"),
    versioned_namespace=user("void f(car::Engine *);").replace(
        "namespace car {",
        "#if V2\n#define OPEN inline namespace v2 {\n#else\n#define OPEN\n#endif\n"
        "namespace car { OPEN",
    ),
    vendored=user("void f(car::Engine *);").replace("engine.hpp", "vendor/engine.hpp"),
)
def test_forward_declarable(tree, text):
    assert_reports_marks(tree, "forward-declarable", text)


def test_forward_declaration_leaves_everyone_what_they_need(tree):
    main = '== main.cpp\n#include "user.hpp"\nint main() { return car::Engine().rpm; }\n'
    fix(tree, "forward-declarable", user("std::string describe(car::Engine &engine);") + main)
    assert "namespace car { class Engine; }" in tree.read("user.hpp")
    tree.shell("g++ -fsyntax-only -x c++ -w user.hpp main.cpp")
