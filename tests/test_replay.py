"""After a fix, each name means what it meant, and each source defines what it defined."""

import pytest
from conftest import needs_gcc
from harmless import ONCE, assert_fix_is_harmless
from marked import files_of, projects

pytestmark = needs_gcc


@projects(
    library_name_in_a_fragment="""
        == steps.inc
        total += atoi("3");
        == main.c
        #include <stdlib.h> /*!*/
        int main(void) {
            int total = 0;
        #include "steps.inc"
            return total;
        }
        """,
    half_read_header_in_a_loop="""
        == tree.h
        typedef struct tree tree;
        #include "leaf.h"
        struct tree { leaf first; };
        == leaf.h
        #include "tree.h"
        typedef struct { tree *owner; } leaf;
        == main.c
        #include "tree.h" /*!*/
        #include "leaf.h"
        int main(void) { return sizeof(leaf); }
        """,
    nearer_namespace="""
        == outer.hh
        const int margin = 1;
        == inner.hh
        namespace ui { const int margin = 2; }
        == border.hh
        #include "outer.hh"
        namespace ui { inline int border() { return margin; } }
        == main.cc
        #include "inner.hh" /*!*/
        #include "border.hh"
        int main() { return ui::border(); }
        """,
    overload_that_must_come_later="""
        == narrow.hh
        inline int width(int) { return 1; }
        == broad.hh
        inline int width(long) { return 2; }
        == user.hh
        #include "narrow.hh"
        inline int user() { return width(1L); }
        == relay.hh
        #include "user.hh" /*!*/
        enum { RELAY };
        == main.cc
        #include "relay.hh"
        #include "broad.hh"
        #include "user.hh"
        int main() { return RELAY + user() + width(1L); }
        """,
    float_overload_of_the_library="""
        == relay.hh
        #include <math.h> /*!*/
        enum { RELAY };
        == main.cc
        #include <cmath>
        #include "relay.hh"
        int main() { return RELAY + sizeof(sqrt(1.0f)); }
        """,
    conversion_to_a_base="""
        == shapes.hh
        struct Shape {};
        struct Circle : Shape {};
        == canvas.hh
        struct Shape;
        struct Circle;
        inline Circle *circle() { return nullptr; }
        inline int kind(void *) { return 1; }
        inline int kind(Shape *) { return 2; }
        == user.hh
        #include "canvas.hh"
        inline int user() { return kind(circle()); }
        == main.cc
        #include "shapes.hh" /*!*/
        #include "user.hh"
        int main() { return user(); }
        """,
    namespace_made_inline="""
        == version.hh
        namespace lib { inline namespace v2 {} }
        == api.hh
        namespace lib { namespace v2 { inline int f() { return 2; } } }
        == main.cc
        #include "version.hh" /*!*/
        #include "api.hh"
        int main() { return lib::f(); }
        """,
    overload_for_a_declared_class="""
        == probe.hh
        template <class T> auto can(T t, int) -> decltype(show(t)) { return 1; }
        template <class T> int can(T, long) { return 2; }
        == widget.hh
        struct Widget {};
        == show.hh
        struct Widget;
        int show(const Widget &);
        == main.cc
        #include "probe.hh"
        #include "widget.hh"
        #include "show.hh" /*!*/
        int main() { return can(Widget{}, 0); }
        """,
    name_in_an_alias_attribute="""
        == impl.h
        static inline int impl(void) { return 5; }
        == main.c
        #include "impl.h" /*!*/
        int f(void) __attribute__((alias("impl")));
        int main(void) { return f(); }
        """,
    macro_wraps_a_function_that_includers_bring="""
        == wrap.h
        #define labs(n) (labs(n) + 1)
        == call.h
        #include "wrap.h"
        static inline long call(void) { return labs(-2); }
        == main.cc
        #include <stdlib.h> /*!*/
        #include "call.h"
        int main() { return call(); }
        """,
    function_that_is_not_called="""
        == main.cc
        #include <cwchar>
        #include <new>
        #include <string> /*!*/
        int main() { void (*release)(void *) = free; return !release; }
        """,
    standard_name_by_an_includers_directive="""
        == open.hh
        #include <cstddef>
        using namespace std;
        == count.hh
        inline int count() { return sizeof(array<int, 2>); }
        == main.cc
        #include <array> /*!*/
        #include "open.hh"
        #include "count.hh"
        int main() { return count(); }
        """,
    algorithm_that_a_template_finds_later="""
        == total.hh
        template <class V> int total(V &v) { return accumulate(v.rbegin(), v.rend(), 0); }
        == main.cc
        #include <array>
        #include "total.hh"
        #include <numeric> /*!*/
        int main() { std::array<int, 1> v{3}; return total(v); }
        """,
    local_of_some_builds="""
        == limit.h
        static const int limit = 3;
        == main.c
        #include "limit.h" /*!*/
        int main(void) {
        #ifdef TESTING
            int limit = 1;
        #endif
            return limit;
        }
        """,
    namesake_declared_later="""
        == size.hh
        const int N = 3;
        == main.cc
        #include "size.hh" /*!*/
        namespace a { int f() { return N; } const int N = 4; }
        int main() { return a::f(); }
        """,
    first_include_below_a_macro="""
        == check.h
        static inline int check(int n) { assert(n); return 1; }
        == main.c
        #define assert(x) if (!(x)) return 5
        #include "check.h"
        int main(void) { return check(0); }
        == other.c
        #include <assert.h> /*!*/
        #include "check.h"
        int other(void) { return check(1); }
        """,
)
def test_the_same_names(tree, text):
    assert_fix_is_harmless(tree, text)


@projects(
    order_of_initialisers="""
        == next.hh
        inline int next() { static int n; return ++n; }
        == first.hh
        #include "next.hh"
        static const int first = next();
        == second.hh
        #include "next.hh"
        static const int second = next();
        == relay.hh
        #include "first.hh" /*!*/
        enum { RELAY };
        == main.cc
        #include "relay.hh"
        #include "second.hh"
        #include "first.hh"
        int main() { return RELAY + first * 10 + second; }
        """,
    function_that_a_template_finds="""
        == point.hh
        namespace geo { struct Point {}; }
        == norm.hh
        namespace geo { inline int norm(Point) { return 2; } }
        == measure.hh
        template <class T> static int measure(T shape) { return norm(shape); }
        == main.cc
        #include "point.hh"
        #include "norm.hh" /*!*/
        #include "measure.hh"
        int main() { return measure(geo::Point()); }
        """,
    class_that_a_template_copies="""
        == item.hh
        struct Item { int weight; };
        == store.hh
        struct Item;
        Item &first();
        template <class F> int visit(F call) { return call(first()); }
        == store.cc
        #include "item.hh"
        #include "store.hh"
        Item &first() { static Item item{3}; return item; }
        == main.cc
        #include "item.hh" /*!*/
        #include "store.hh"
        int main() { return visit([](auto item) { return sizeof item; }); }
        """,
    operator_above_an_inline_body="""
        == money.hh
        struct Money { operator int() const { return 1; } };
        == twice.hh
        #include "money.hh"
        inline int operator-(Money) { return 2; }
        == user.hh
        #include "money.hh"
        inline int user() { return -Money(); }
        == relay.hh
        #include "twice.hh" /*!*/
        enum { RELAY };
        == main.cc
        #include "relay.hh"
        #include "user.hh"
        #include "twice.hh"
        int main() { return RELAY + user() + -Money(); }
        """,
    variables_defined_by_a_flag="""
        == globals.h
        #ifdef DEFINE_GLOBALS
        #define GLOBAL
        #else
        #define GLOBAL extern
        #endif
        GLOBAL int verbose;
        == globals.c
        #define DEFINE_GLOBALS
        #include "relay.h"
        int relay = RELAY;
        == relay.h
        #include "globals.h" /*!*/
        enum { RELAY };
        == main.c
        #include "globals.h"
        int main(void) { return verbose; }
        """,
    initialiser_that_counts="""
        == count.hh
        extern int n;
        == entry.hh
        #include "count.hh"
        inline int entry = ++n;
        == main.cc
        #include "count.hh"
        #include "entry.hh" /*!*/
        int n;
        int main() { return n; }
        """,
    initialiser_that_allocates="""
        == count.hh
        extern int n;
        struct R { R() { n++; } };
        == entry.hh
        #include "count.hh"
        static R *entry = new R;
        == main.cc
        #include "count.hh"
        #include "entry.hh" /*!*/
        int n;
        int main() { return n; }
        """,
    class_registered_by_its_base="""
        == count.hh
        extern int n;
        template <class T> struct R { static int x; R() { (void)x; } };
        template <class T> int R<T>::x = ++n;
        == entry.hh
        #include "count.hh"
        struct Png : R<Png> { Png() {} };
        == main.cc
        #include "count.hh"
        #include "entry.hh" /*!*/
        int n;
        int main() { return n; }
        """,
    class_that_a_template_reaches_through_a_member="""
        == owner.hh
        struct Entry;
        struct Owner { Entry *last() { return nullptr; } };
        == count.hh
        template <class T> int count(T &owner) { return sizeof owner.last()->size; }
        == entry.hh
        struct Entry { int size; };
        == main.cc
        #include "owner.hh"
        #include "count.hh"
        #include "entry.hh" /*!*/
        int main() { Owner owner; return count(owner); }
        """,
)
def test_the_same_definitions(tree, text):
    assert_fix_is_harmless(tree, text)


@pytest.mark.parametrize(
    ("constant", "safety"),
    [
        ('const Text NAME = "x";', "unsafe"),
        ('class text;\nconst text NAME = "x";', "unsafe"),
        ("struct a { a(int); };\ntypedef a b;\nconst b ONE = 1;", "unsafe"),
        ("struct a { a(int); };\nstruct b { a m; };\nconst b ONE = {1};", "unsafe"),
        ("struct a { a(int); };\nstruct b { a *m; };\nconst b NONE = {0};", "safe"),
        ("const small_t LIMIT = 1;", "safe"),
    ],
)
def test_a_constant_with_a_constructor_is_an_initialiser(tree, constant, safety):
    tree.write({"names.hh": f"{ONCE}\n{constant}\n", "main.cc": '#include "names.hh"\nint n;\n'})
    assert [finding["fix"]["safety"] for finding in tree.findings()] == [safety]


@pytest.mark.parametrize(
    ("template", "unused"),
    [("lib/locale.in.h", [2]), ("sys_time.h.in", [1]), ("other.h.in", [1, 2])],
)
def test_a_system_header_that_the_build_replaces_may_declare_anything(tree, template, unused):
    main = "#include <locale.h>\n#include <sys/time.h>\nint n;\n"
    tree.write({template: "#pragma once\n#define EXTRA @EXTRA@\n", "main.c": main})
    assert tree.places("main.c", "--select", "unused-include") == [
        f"unused-include main.c:{line}" for line in unused
    ]


def reason_to_add(tree, text, path):
    findings = tree.write(files_of(text)).findings()
    (fix,) = [f["fix"] for f in findings if f["path"] == path and f["rule"] == "missing-include"]
    return fix["reason"]


@pytest.mark.parametrize(
    ("declaration", "clashes"),
    [
        ("static int helper(void) { return 1; }", True),
        ("enum { helper };", True),
        ("#define spare 1", True),
        ("int helper(int count);", False),
        ("struct helper { int n; };", False),
    ],
)
def test_a_new_header_may_clash_with_what_a_source_has(tree, declaration, clashes):
    text = f"""
        == tools.h
        {ONCE}
        int tool_count(void);
        int helper(int);
        extern int spare;
        == main.c
        {declaration}
        #include <stddef.h>
        size_t size;
        int main(void) {{ return tool_count(); }}
        """
    assert bool(reason_to_add(tree, text, "main.c")) == clashes


def test_a_plain_check_of_many_files_leaves_safety_to_the_fix(tree):
    source = "#include <stdio.h>\nint n;\n"
    tree.write({f"{number}.c": source.replace("n;", f"n{number};") for number in range(40)})
    assert "1 can be fixed with --fix" in tree.run("0.c").out
    assert "40 possible fixes" in tree.run().out
    assert "40 with a safe fix" in tree.run("--statistics").out
    assert {finding["fix"]["safety"] for finding in tree.findings()} == {"safe"}


@pytest.mark.parametrize("use", ["REAL x;", "int x = JOIN(init_, ARCH)();"])
def test_a_flag_that_is_not_known_may_name_anything(tree, use):
    macros = "#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)\n"
    header = f"{ONCE}\ntypedef int fixed;\nint init_arm(void);\n"
    tree.write(
        {"port.h": header, "main.c": f'#include "port.h"\n{macros}void f(void) {{ {use} }}\n'}
    )
    assert [finding["fix"]["safety"] for finding in tree.findings()] == ["unsafe"]


@pytest.mark.parametrize(("plugin", "safety"), [("png", "unsafe"), ("gif", "safe")])
def test_a_macro_that_is_not_known_may_paste(tree, plugin, safety):
    main = f'#include <plugins.h>\n#include "codec.h"\nREGISTER({plugin})\n'
    tree.write({"codec.h": f"{ONCE}\nint png_init(void);\n", "main.c": main})
    assert [finding["fix"]["safety"] for finding in tree.findings()] == [safety]
