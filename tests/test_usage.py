"""What keeps an include, and what asks for one. Each example is a source file and its headers."""

import pytest
from canary import findings_beside_canary

USAGE_RULES = "unused-include,leaked-include,transitive-include,missing-include"
COMPILERS = {
    "main.c": "gcc -std=gnu11 -Werror=implicit-function-declaration",
    "main.cc": "g++ -std=c++20",
}

PART = "struct Part { int size; int twice() const { return 2 * size; } };"
MAKER = "struct Part; Part *make(); Part &last(); Part copy(); void take(Part);"


def project(tree, name, source, headers):
    """Write a source file that includes every header, in order."""
    includes = "".join(f'#include "{header}"\n' for header in headers if header[0] != "_")
    files = {header: f"#pragma once\n{text}\n" for header, text in headers.items()}
    return tree.write({**files, name: includes + source + "\n"})


def verdicts(tree, name, *options):
    """Return what is reported in a file, having checked that hdrlint did not give up on it."""
    findings = findings_beside_canary(tree, name, "--select", USAGE_RULES, *options)
    return sorted(f"{f['rule']} {f['header']}" for f in findings if f["path"] == name)


def places(tree, name):
    """Return what is reported in any file, having checked that hdrlint did not give up on one."""
    findings = findings_beside_canary(tree, name, "--select", USAGE_RULES)
    return [f"{f['rule']} {f['path']}:{f['line']}" for f in findings]


def compiles(tree, name):
    tree.shell(f"{COMPILERS[name]} -fsyntax-only {name}")


UNSPELLED = {
    "delete": ("void f() { delete make(); }", {"maker.h": MAKER, "part.h": PART}),
    "sizeof": ("int f() { return sizeof(*make()); }", {"maker.h": MAKER, "part.h": PART}),
    "copy": ("void f() { take(last()); }", {"maker.h": MAKER, "part.h": PART}),
    "discarded result": ("void f() { copy(); }", {"maker.h": MAKER, "part.h": PART}),
    "stored type": (
        "int f(Shelf s) { return s.top->twice(); }",
        {"shelf.h": "struct Part; struct Shelf { Part *top; };", "part.h": PART},
    ),
    "through an alias": (
        "int f(Handle h) { return h->size; }",
        {"handle.h": "struct Part; using Handle = Part *;", "part.h": PART},
    ),
    "through an alias in a class": (
        "int f(Shelf s) { return s.top()->size; }",
        {"shelf.h": "struct Part; struct Shelf { using P = Part *; P top(); };", "part.h": PART},
    ),
    "through an alias in a base": (
        "int f(Shelf s) { return sizeof(*s.top()); }",
        {
            "shelf.h": "struct Part; struct B { typedef Part *P; }; struct Shelf : B { P top(); };",
            "part.h": PART,
        },
    ),
    "derived to base": (
        "void f() { show(circle()); }",
        {
            "api.h": "struct Shape; struct Circle; Circle *circle(); void show(Shape *);",
            "circle.h": "struct Shape {}; struct Circle : Shape {};",
        },
    ),
    "inherited member": (
        "struct Mine : Base { int f() { return part->size; } };",
        {"base.h": "struct Part; struct Base { Part *part; };", "part.h": PART},
    ),
    "smart pointer": (
        "int f(Box b) { return b->size; }",
        {"box.h": "struct Part; struct Box { Part *operator->(); };", "part.h": PART},
    ),
    "range-for": (
        "int f() { int n = 0; for (int x : row()) n += x; return n; }",
        {"api.h": "struct Row; Row &row();", "row.h": "struct Row { int *begin(), *end(); };"},
    ),
    "structured binding": (
        "int f() { auto [size] = last(); return size; }",
        {"maker.h": MAKER, "part.h": PART},
    ),
    "literal suffix": (
        "long f() { return 3_km; }",
        {"units.h": 'inline long operator""_km(unsigned long long n) { return n * 1000; }'},
    ),
    "argument-dependent lookup": (
        "int f(geo::Point p) { return norm(p); }",
        {
            "point.h": "namespace geo { struct Point {}; }",
            "norm.h": '#include "point.h"\nnamespace geo { int norm(Point); }',
        },
    ),
    "overload for a template": (
        "int f(geo::Point p) { return describe(p); }",
        {
            "point.h": "namespace geo { struct Point {}; }",
            "describe.h": "template <class T> int describe(T t) { return to_code(t); }",
            "code.h": '#include "point.h"\nnamespace geo { int to_code(Point); }',
        },
    ),
    "better overload": (
        "int f() { return width(1L); }",
        {"a.h": "int width(int);", "b.h": "int width(long);"},
    ),
    "specialisation": (
        "int f() { return Traits<char>::code; }",
        {
            "traits.h": "template <class T> struct Traits {};",
            "chars.h": '#include "traits.h"\ntemplate <> struct Traits<char> { enum { code }; };',
        },
    ),
    "nested class": (
        "int f(Outer o) { return o.inner->depth; }",
        {
            "outer.h": "struct Outer { struct Inner; Inner *inner; };",
            "inner.h": '#include "outer.h"\nstruct Outer::Inner { int depth; };',
        },
    ),
    "pasted name": (
        "#define LIMIT (TRAIT(MAX) - 1)\nint f() { return LIMIT; }",
        {
            "trait.h": "#ifdef WIDE\n#define TRAIT(x) WIDE_##x\n#else\n"
            "#define TRAIT(x) SLIM_##x\n#endif",
            "wide.h": "enum { WIDE_MAX = 9 };",
            "slim.h": "enum { SLIM_MAX = 3 };",
        },
    ),
    "macro that needs what its header lacks": (
        "int f() { return ASK(); }",
        {"ask.h": "#define ASK() answer()", "answer.h": "int answer();"},
    ),
    "using-directive": (
        "int f() { return kilo; }",
        {
            "metric.h": "namespace metric { const int kilo = 1000; }",
            "open.h": '#include "metric.h"\nusing namespace metric;',
        },
    ),
    "namespace": ("using namespace metric;", {"metric.h": "namespace metric { int f(); }"}),
    "namespace alias": (
        "int f() { return si::kilo; }",
        {
            "metric.h": "namespace metric { const int kilo = 1000; }",
            "alias.h": '#include "metric.h"\nnamespace si = metric;',
        },
    ),
    "packing": (
        "struct Wire { char a; int b; };\nstatic_assert(sizeof(Wire) == 5);",
        {"pack.h": "#pragma pack(1)"},
    ),
    "setting for the next header": (
        "static_assert(depth == 9);",
        {
            "deep.h": "#define DEPTH 9",
            "tree.h": "#ifndef DEPTH\n#define DEPTH 1\n#endif\nconst int depth = DEPTH;",
        },
    ),
    "name for the next header": (
        "int f() { return area(2); }",
        {"length.h": "typedef int Length;", "area.h": "int area(Length);"},
    ),
    "default template argument": (
        "Box<> box;",
        {
            "fwd.h": "template <class T = int> struct Box;",
            "box.h": "template <class T> struct Box {};",
        },
    ),
    "packing by operator": (
        "struct Wire { char a; int b; };\nstatic_assert(sizeof(Wire) == 5);",
        {"pack.h": '#define PACKED _Pragma("pack(1)")\nint other();\nPACKED'},
    ),
    "class for a template": (
        "void f() { each([](auto &part) { part.size++; }); }",
        {
            "each.h": "struct Part; Part *next(); "
            "template <class F> void each(F f) { f(*next()); }",
            "part.h": PART,
        },
    ),
    "class for the next header": (
        "int f() { return size_of(nullptr); }",
        {"part.h": PART, "size.h": "struct Part; inline int size_of(Part *p) { return p->size; }"},
    ),
    "static member's initialiser": (
        "",
        {"entry.h": "int enrol(); struct Entry { static inline int id = enrol(); };"},
    ),
    "assembler": ("", {"marker.h": 'int other(); asm(".globl marker");'}),
    "operator for a class that comes under a condition": (
        "int f(Part p) { return 1 >> p; }",
        {
            "_part.h": PART,
            "choice.h": '#ifdef SYSTEM\n#include <part.h>\n#else\n#include "_part.h"\n#endif',
            "shift.h": '#include "_part.h"\nint operator>>(int, Part);',
        },
    ),
    "overload that only its argument finds": (
        "int f(geo::Point p) { return norm(p) + norm(1); }",
        {
            "point.h": "namespace geo { struct Point {}; }",
            "plain.h": "int norm(int);",
            "norm.h": '#include "point.h"\nnamespace geo { int norm(Point); }',
        },
    ),
    "overload of a library function": (
        "int f(geo::Point p) { return remove(p); }",
        {
            "point.h": "namespace geo { struct Point {}; }",
            "remove.h": '#include "point.h"\nnamespace geo { int remove(Point); }',
        },
    ),
    "implicit destructor": (
        "void f() { Outer outer; }",
        {
            "outer.h": "template <class T> struct Ref { T *to; ~Ref() { to->twice(); } };\n"
            "struct Part; struct Inner { Ref<Part> part; }; struct Outer { Inner inner; };",
            "part.h": PART,
        },
    ),
    "implicit copy": (
        "Shelf f(Shelf &shelf) { return shelf; }",
        {
            "shelf.h": "template <class T> struct Row { Row(Row &) { T(); } };\n"
            "struct Part; struct Shelf { Shelf(); ~Shelf(); Row<Part> parts; };",
            "part.h": PART,
        },
    ),
    "deduced member": (
        "int f(Shelf s) { return s.get()->size; }",
        {
            "shelf.h": "struct Part; struct Shelf { Part *p; auto get() { return p; } };",
            "part.h": PART,
        },
    ),
    "class in a default template argument": (
        "Box<> box;",
        {"box.h": "struct Part; template <class T = Part> struct Box { T t; };", "part.h": PART},
    ),
    "operand that converts": (
        "int f(Part p) { return -p; }",
        {
            "part.h": PART,
            "minus.h": '#include "part.h"\nstruct Any { Any(Part); }; int operator-(Any);',
        },
    ),
    "suffix of a hexadecimal number": (
        "int f() { return 0x10_u8; }",
        {"units.h": 'int operator""_u8(unsigned long long);'},
    ),
    "range of its own name": (
        "int f() { for (int n : n) { return n; } return 0; }",
        {"n.h": "extern int n[2];"},
    ),
    "namesake of a scoped enumerator": (
        "int f() { enum class Colour { red }; return red; }",
        {"red.h": "extern int red;"},
    ),
    "tag with the name of a local": (
        "int f(int Part) { return Part + sizeof(struct Part); }",
        {"part.h": PART},
    ),
    "deduced result": (
        "int f() { return first()->size; }",
        {"maker.h": MAKER + " inline auto first() { return make(); }", "part.h": PART},
    ),
    "friend": (
        "struct Mine { friend int kit::peek(); };",
        {"peek.h": "namespace kit { int peek(); }"},
    ),
    "inline namespace": (
        "namespace kit { namespace v1 { int n; } }\nint f() { return kit::n; }",
        {"version.h": "namespace kit { inline namespace v1 {} }"},
    ),
    "destructor by an alias": (
        "void f(int *p) { p->~Count(); }",
        {"count.h": "using Count = int;"},
    ),
    "name that a dependent base also has": (
        "template <class T> struct Base { int size(); };\n"
        "template <class T> struct Mine : Base<T> { int f() { return size(); } };",
        {"size.h": "int size();"},
    ),
    "after a loop with no braces": (
        "int f(int n) { for (int i = 0; i < 2; i++) n += i; return n + i; }",
        {"i.h": "extern int i;"},
    ),
    "captured under its own name": (
        "auto f() { return [total = total] { return total; }; }",
        {"total.h": "extern int total;"},
    ),
    "default argument": (
        "int scale(int n) { return n; }\nint f() { return scale(); }",
        {"scale.h": "int scale(int n = 1);"},
    ),
}


@pytest.mark.parametrize("example", UNSPELLED)
def test_an_unspelled_use_keeps_its_header(example, tree):
    project(tree, "main.cc", *UNSPELLED[example])
    compiles(tree, "main.cc")
    assert verdicts(tree, "main.cc") == []


SUPPORTED = {
    "<chrono>": "using namespace std::literals;\nauto f() { return 10ms; }",
    "<string>": 'using namespace std::literals;\nauto f() { return "a"s; }',
    "<coroutine>": "template <class T> T f() { co_return; }",
    "<algorithm>": "void f(int *a, int *b) { std::move(a, a + 1, b); }",
    "<numeric>": "#include <vector>\n"
    "int f(std::vector<int> v) { return reduce(v.begin(), v.end()); }",
    "<cmath>": '#include <cstdlib>\nauto half = std::abs(-0.5) + std::atoi("1");',
    "<climits>": '#include "fallback.h"\nint n = LONGEST;',
    "<filesystem>": "namespace fs = std::filesystem;",
    "<vector>": "using namespace std;",
    "<unistd.h>": "struct File { void close(); void f() { close(); ::close(0); } };",
    "<initializer_list>": "auto f() { auto all = {1, 2}; return all.size(); }",
    "<cstdlib>": "void (*release)(void *) = free;",
    "<sys/stat.h>": "struct stat *info();\nlong f() { return info()->st_size; }",
}


@pytest.mark.parametrize("header", SUPPORTED)
def test_a_standard_header_is_kept_without_a_plain_call(header, tree):
    fallback = (
        "#pragma once\n#ifndef PATH_MAX\n#define PATH_MAX 7\n#endif\nenum { LONGEST = PATH_MAX };\n"
    )
    tree.write({"fallback.h": fallback, "main.cc": f"#include {header}\n{SUPPORTED[header]}\n"})
    compiles(tree, "main.cc")
    assert verdicts(tree, "main.cc") == []


LOOKALIKES = {
    "local": "int f() { int count = 1, *other = &count, total; total = *other; return total; }",
    "parameter": "int f(const int *count, int (*total)(int)) { return total(*count); }",
    "member": "struct S { int count; int f(); };\nint S::f() { return count; }",
    "inherited": "struct B { int total(); };\nstruct S : B { int f() { return total(); } };",
    "template parameter": "template <class Widget, int count> int f(Widget) { return count; }",
    "lambda": "auto f = [total = 1](int count) { return total + count; };",
    "loop": "int f(int (&all)[2]) { for (const auto &count : all) { return count; } return 0; }",
    "binding": "struct P { int a, b; };\nint f(P p) { auto [count, total] = p; return count; }",
    "label": "void f() { goto total; total: return; }",
    "enumerator": "enum class E { count, total };\nE f() { return E::count; }",
    "other namespace": "namespace mine { int total(); int f() { return total(); } }",
    "qualified": "namespace mine { struct Widget {}; }\nmine::Widget f();",
    "designator": "struct S { int count; };\nS s = {.count = 1};",
    "attribute": "[[gnu::cold]] __attribute__((noinline)) void f();",
    "catch": "struct E {};\nvoid f() { try {} catch (const E &count) { (void)count; } }",
}


@pytest.mark.parametrize("example", LOOKALIKES)
def test_a_name_that_only_looks_alike_is_no_use(example, tree):
    header = "extern int count, noinline; int total(); struct Widget {};"
    project(tree, "main.cc", LOOKALIKES[example], {"names.h": header})
    compiles(tree, "main.cc")
    assert verdicts(tree, "main.cc") == ['unused-include "names.h"']


SHADOWED = {
    "after its block": "int f() { { int total = 0; (void)total; } return total(); }",
    "after its loop": "int f() { for (int total = 0;;) { break; } return total(); }",
    "in the next function": "int f(int total) { return total; }\nint g() { return total(); }",
    "in a product": "int f(int n) { return n * count; }",
    "in a condition": "int f(int n) { if (n & count) return 1; return n < 1 && 2 > count; }",
    "in a table": "int f(int n) { int all[] = {n * count, 1}; return all[0]; }",
    "after a macro": "#define LOCK\nvoid f() { LOCK total(); }",
    "global qualifier": "int f(int count) { return ::count + count; }",
    "in an attribute": "int x __attribute__((aligned(sizeof(Widget))));",
    "in a base list": "struct S : public Widget {};",
    "in an initialiser list": "struct S { int n; S() : n(total()) {} };",
    "as a template argument": "template <class> struct B {};\nB<B<Widget>> b;",
    "in a trailing return type": "auto f() -> Widget;",
}


@pytest.mark.parametrize("example", SHADOWED)
def test_a_use_is_seen_wherever_it_stands(example, tree):
    headers = {"_names.h": "extern int count; int total(); struct Widget {};"}
    headers["facade.h"] = '#include "_names.h"\nWidget widget();'
    project(tree, "main.cc", SHADOWED[example] + "\nauto w = widget;", headers)
    compiles(tree, "main.cc")
    assert verdicts(tree, "main.cc") == ['transitive-include "_names.h"']


C_DECLARATIONS = {
    "old-style": "int f(time, signal) int time; char *signal; { return time + *signal; }",
    "function pointer": "typedef int (*clock)(void);\nint f(clock time) { return time(); }",
    "bit-field": "struct s { unsigned time : 3, : 2, clock : 1; };",
    "member of a macro": "#define GET(p, m) ((p)->m)\nstruct s { int time; };\n"
    "int f(struct s *p) { return GET(p, time); }",
}


@pytest.mark.parametrize("example", C_DECLARATIONS)
def test_c_declarations_shadow_the_library(example, tree):
    tree.write({"main.c": C_DECLARATIONS[example] + "\n"})
    compiles(tree, "main.c")
    assert verdicts(tree, "main.c") == []


def test_a_field_that_only_points_needs_no_body(tree):
    shelf = "template <class T> struct Row {}; struct Part; struct Shelf { Row<Part *> parts; };"
    project(tree, "main.cc", "Shelf shelf;", {"shelf.h": shelf, "part.h": PART})
    assert verdicts(tree, "main.cc") == ['unused-include "part.h"']


@pytest.mark.parametrize(
    ("code", "is_missing"),
    [
        ("struct Box { Part part; };", True),
        ("struct Box { const Part parts[2]; };", True),
        ("struct Box : virtual Part {};", True),
        ("struct Box { Part *part; static Part first; Part copy(); };", False),
    ],
)
@pytest.mark.parametrize("declaration", ["struct Part;", '#include "_fwd.h"'])
def test_a_base_or_a_field_needs_a_body(tree, declaration, code, is_missing):
    headers = {"part.h": PART, "_fwd.h": "struct Part;", "box.h": f"{declaration}\n{code}"}
    project(tree, "main.cc", "Box *box; Part part;", headers)
    assert verdicts(tree, "box.h") == ['missing-include "part.h"'] * is_missing


@pytest.mark.parametrize(("name", "header"), [("bool", "stdbool.h"), ("u_char", "sys/types.h")])
def test_a_header_may_take_a_common_name_from_its_includer(tree, name, header):
    main = f'#include <{header}>\n#include "ready.h"\nint f(void) {{ return ready(); }}\n'
    tree.write({"ready.h": f"#pragma once\n{name} ready(void);\n", "main.c": main}).run("--fix")
    compiles(tree, "main.c")


@pytest.mark.parametrize(
    ("code", "header"),
    [
        ("int f(void) { return umask(0); }", "<sys/stat.h>"),
        ("#include <pwd.h>\nvoid *f(void) { return getpwuid(getuid()); }", "<unistd.h>"),
        ("int f(void) { return getuid(); }", "<unistd.h>"),
        ("int f(void) { return S_IRWXU; }", None),
        ("#ifdef HAVE_UMASK\nint f(void) { return umask(0); }\n#endif", None),
    ],
)
def test_a_posix_name_behind_an_unknown_header(tree, code, header):
    tree.write({"main.c": f"#include <kit/kit.h>\n{code}\n"})
    findings = tree.findings("--select", USAGE_RULES)
    assert [finding["header"] for finding in findings] == ([header] if header else [])


@pytest.mark.parametrize(("std", "count"), [("c11", 1), ("c23", 0)])
def test_bool_behind_an_unknown_header_has_no_fix(tree, std, count):
    tree.write({"main.c": "#include <kit/kit.h>\nbool done;\n"})
    assert [finding["fix"] for finding in tree.findings("--std", std)] == [None] * count


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("locale.h", "const char *f(void) { return getlocalename_l(0, 0); }"),
        ("stdlib.h", "once_flag once;"),
        ("float.h", "float most = INFINITY;"),
        ("stdio.h", "va_list arguments;"),
    ],
)
def test_what_the_newest_standards_add_to_a_header(tree, header, code):
    assert tree.write({"main.c": f"#include <{header}>\n{code}\n"}).places("--std", "c23") == []


def test_a_newer_standard_does_not_make_a_provider_needless(tree):
    source = "#include <float.h>\nfloat most = INFINITY, least = FLT_MIN;"
    project(tree, "main.c", source, {"maths.h": "#include <math.h>\ndouble_t f(void);"})
    tree.run("--fix")
    compiles(tree, "main.c")


def test_macos_lacks_some_of_cxx23(tree):
    source = "#include <generator>\nstd::generator<int> f();\n"
    tree.write({".hdrlint.toml": 'targets = ["macos"]', "main.cc": source})
    assert tree.places() == ["nonportable-include main.cc:1"]


@pytest.mark.parametrize("code", ['char *s = "%"PRIu64;', '#define S "%"PRIu64\nchar *s = S;'])
def test_a_macro_may_touch_a_string(tree, code):
    tree.write({"main.c": f"#include <inttypes.h>\n{code}\n"})
    compiles(tree, "main.c")
    assert verdicts(tree, "main.c") == []


def test_a_field_needs_no_enumerators(tree):
    box = "enum class Mode; struct B { Mode m; };"
    headers = {"mode.h": "enum class Mode { on };", "box.h": box}
    assert verdicts(project(tree, "main.cc", "B b{Mode::on};", headers), "box.h") == []


def test_a_common_name_keeps_only_its_best_header(tree):
    includes = "#include <locale.h>\n#include <stddef.h>\n#include <stdio.h>\n"
    tree.write({"main.c": includes + "void *f(void) { return stdin ? NULL : stdout; }\n"})
    assert verdicts(tree, "main.c") == ["unused-include <locale.h>"]


def test_a_header_with_a_stand_in_is_the_provider(tree):
    compat = "#ifdef _MSC_VER\ntypedef char bool;\n#else\n#include <stdbool.h>\n#endif"
    project(tree, "main.c", "bool done;", {"compat.h": compat})
    assert places(tree, "main.c") == []


def test_the_macros_in_a_headers_macro_are_its_own_uses(tree):
    tree.write(
        {
            "cast.h": "#pragma once\n#define CAST(x) ((int)(x))\n",
            "base.h": '#pragma once\n#include "cast.h"\nenum { BASE = CAST(1) };\n',
            "wrap.h": '#pragma once\n#include "base.h"\n#define WRAP(x) (CAST(x) + BASE)\n',
        }
    )
    assert verdicts(tree, "wrap.h") == ['transitive-include "cast.h"']


@pytest.mark.parametrize("name", ["stdafx.h", "pch.h"])
def test_a_precompiled_header_provides_all_that_it_reaches(name, tree):
    source = "int f(void) { return puts(0); }"
    project(tree, "main.c", source, {name: "#include <stdio.h>\n#include <math.h>\nint g(void);"})
    assert places(tree, "main.c") == []


def test_a_forced_include_provides_its_names(tree):
    tree.write(
        {
            "compile_flags.txt": "-include\nprefix.h\n",
            "prefix.h": "#pragma once\n#include <stdio.h>\nstatic FILE *const none = 0;\n",
            "main.c": "int f(void) { return fclose(none); }\n",
        }
    )
    assert verdicts(tree, "main.c") == []


def test_a_library_is_used_through_the_header_that_its_users_include(tree):
    tree.write(
        {
            "../sdk/acme/acme.h": '#pragma once\n#include "impl/ping.h"\nint acme_version(void);\n',
            "../sdk/acme/impl/ping.h": "#pragma once\nint acme_ping(void);\n",
            "../sdk/acme/extra.h": "#pragma once\nint acme_extra(void);\n",
            "../sdk/acme/far.h": '#pragma once\n#include "acme.h"\nint acme_far(void);\n',
            "both.c": "#include <acme/acme.h>\n#include <acme/far.h>\nint (*p)(void) = acme_ping;",
            "net.h": "#pragma once\n#include <acme/acme.h>\nenum { N = sizeof(acme_version()) };\n",
            "main.c": '#include <acme/extra.h>\n#include "net.h"\n'
            "int f(void) { return acme_ping() + N; }",
        }
    )
    assert verdicts(tree, "main.c") == []
    assert verdicts(tree, "both.c", "-I", "../sdk") == ["unused-include <acme/far.h>"]
    assert verdicts(tree, "main.c", "-I", "../sdk") == [
        "transitive-include <acme/acme.h>",
        "unused-include <acme/extra.h>",
    ]


def test_mapping_files_chain_and_name_symbols(tree):
    tree.write(
        {
            ".hdrlint.toml": 'mapping-files = ["maps/all.imp"]',
            "maps/all.imp": """[  # a comment
                { ref: "more.imp" },
                { include: ['@"detail/.*"', private, '"middle.h"', private] },
            ]""",
            "maps/more.imp": """[
                { include: ['"middle.h"', private, '"api.h"', public] },
                { symbol: [shared_total, private, '"api.h"', public] },
            ]""",
            "detail/core.h": "#pragma once\nint core(void);\n",
            "totals.h": "#pragma once\nextern int shared_total;\n",
            "middle.h": '#pragma once\n#include "detail/core.h"\nint middle(void);\n',
            "api.h": '#pragma once\n#include "middle.h"\n#include "totals.h"\n'
            "#define A shared_total\n",
            "wrap.h": '#pragma once\n#include "api.h"\nenum { W = sizeof(A) };\n',
            "direct.c": '#include "api.h"\nint f(void) { return core() + shared_total; }\n',
            "main.c": '#include "wrap.h"\nint g(void) { return core() + shared_total + W; }\n',
        }
    )
    assert verdicts(tree, "direct.c") == []
    assert verdicts(tree, "main.c") == ['transitive-include "api.h"']


def test_a_mappings_target_may_name_a_group(tree):
    mapping = r"[{include: ['@<kit/detail/(.*)_impl\.h>', private, '<kit/\1.h>', public]}]"
    files = {
        ".hdrlint.toml": 'mapping-files = ["a.imp"]',
        "include/kit/detail/saw_impl.h": "#pragma once\nint saw(void);\n",
        "include/kit/saw.h": "#pragma once\n#include <kit/detail/saw_impl.h>\nint oil(void);\n",
        "right.c": "#include <kit/saw.h>\nint right(void) { return saw(); }\n",
        "wrong.c": "#include <kit/detail/saw_impl.h>\nint wrong(void) { return saw(); }\n",
    }
    (finding,) = tree.write(files | {"a.imp": mapping}).findings()
    assert (finding["rule"], finding["path"]) == ("private-include", "wrong.c")
    assert "<kit/saw.h>" in finding["fix"]["description"]


@pytest.mark.parametrize("target", [r"<x\1>", r"<\1\1\1>", r"<\9>"])
def test_a_mapping_that_makes_new_names_for_ever_ends(tree, target):
    mapping = f"[{{include: ['@<(.*)>', public, '{target}', public]}}]"
    tree.write({".hdrlint.toml": 'mapping-files = ["a.imp"]', "a.imp": mapping})
    assert tree.write({"a.c": "#include <math.h>\nint a;\n"}).places() == ["unused-include a.c:1"]


def test_a_broken_mapping_file_is_an_error(tree):
    tree.write({".hdrlint.toml": 'mapping-files = ["a.imp"]', "a.imp": "[{include: 1}]", "a.c": ""})
    run = tree.run()
    assert run.code == 2
    assert "a.imp: not a mapping file" in run.err


def test_ranges_of_kept_includes(tree):
    kept = "// IWYU pragma: begin_keep\n#include <math.h>\n// IWYU pragma: end_keep\n"
    tree.write({"main.c": kept + "#include <time.h>\n"})
    assert verdicts(tree, "main.c") == ["unused-include <time.h>"]


def test_objective_c_gets_no_findings_but_keeps_what_it_uses(tree):
    name, source = "view.m", "@interface View\n@end\nint f(void) { return size(); }"
    tree.write(
        {
            "size.h": "#pragma once\nint size(void);\n",
            "facade.h": '#pragma once\n#include "size.h"\nint other(void);\n',
            name: f'#include <math.h>\n#include "facade.h"\n{source}\n',
        }
    )
    assert tree.places("--select", USAGE_RULES, name) == []
    tree.run("--fix", "--unsafe-fixes")
    assert '"size.h"' in tree.read("facade.h") + tree.read(name)


def test_freestanding_code_is_offered_no_hosted_header(tree):
    source = "uint8_t f(char *s) { return strlen(s); }\n"
    tree.write({"compile_flags.txt": "-ffreestanding\n", "main.c": source})
    assert verdicts(tree, "main.c") == ["missing-include <stdint.h>"]


def test_an_ambiguous_include_is_opaque(tree):
    tree.write(
        {
            "a/util.h": "#pragma once\nint a(void);\n",
            "b/util.h": "#pragma once\nint b(void);\n",
            "main.c": '#include "util.h"\nint f(void) { return 0; }\n',
        }
    )
    assert findings_beside_canary(tree, "main.c") == []


def test_a_test_of_a_c_librarys_guard_keeps_that_header(tree):
    number = "int parse(void);\n#if defined(_STDIO_H) || defined(_STDIO_H_)\n#define IO 1\n#endif"
    source = '#include <stdio.h>\n#include "_number.h"\nint f(void) { return parse(); }'
    project(tree, "main.c", source, {"_number.h": number})
    assert places(tree, "main.c") == []


def test_the_shape_comes_from_the_definition_that_the_projects_own_macros_choose(tree):
    make = """
        #define FLAGS() 1
        #define OLD_COMPILER() 2
        #if ~FLAGS() & OLD_COMPILER()
        #define MAKE(name) int name##_count(void);
        #else
        #define MAKE(name) int name##_old(void);
        #endif
    """
    headers = {"_make.h": make, "_apples.h": '#include "_make.h"\nMAKE(apple)'}
    headers["fruit.h"] = '#include "_apples.h"\nint ripe(void);'
    project(tree, "main.c", "int f(void) { return ripe() + apple_count(); }", headers)
    assert verdicts(tree, "main.c") == ['transitive-include "_apples.h"']


def test_a_header_with_a_stand_in_is_proposed_for_all_that_it_stands_in_for(tree):
    compat = "#ifdef OLD\ntypedef char bool;\n#else\n#include <stdbool.h>\n#endif"
    headers = {"_compat.h": compat, "flag.h": '#include "_compat.h"\nvoid set(bool);'}
    project(tree, "main.c", "void f(void) { set(true); }", headers)
    assert verdicts(tree, "main.c") == ['transitive-include "_compat.h"']


def test_a_macro_that_its_header_takes_back_provides_nothing(tree):
    headers = {
        "_loop.h": "#define N 3\nint row[N];\n#undef N",
        "all.h": '#include "_loop.h"\nint g();',
    }
    project(tree, "main.c", "enum { M };\nint f(void) { return g() + N; }", headers)
    assert verdicts(tree, "main.c") == []


@pytest.mark.parametrize(("name", "is_unused"), [("LIB_HELPER", True), ("max", False)])
def test_an_undef_is_an_effect_unless_it_cleans_up_the_librarys_own(tree, name, is_unused):
    header = f"#ifndef LIB_BOX_H\n#define LIB_BOX_H\nint box(void);\n#undef {name}\n#endif\n"
    tree.write({"box.h": header, "main.c": '#include "box.h"\n'})
    assert bool(verdicts(tree, "main.c")) == is_unused


def test_a_test_keeps_the_header_that_it_opens_with_and_is_named_after(tree):
    tree.write({"box.h": "#pragma once\nint box(void);\n"})
    tree.write(dict.fromkeys(["box_test.c", "crate_test.c"], '#include "box.h"\n'))
    assert places(tree, "box_test.c") == ["unused-include crate_test.c:1"]


@pytest.mark.parametrize("function", ["#ifndef QUIET\nresult trace", "#if LEVEL > 0\nvoid trace"])
def test_a_stub_macro_does_not_swallow_the_function_that_other_builds_define(tree, function):
    trace = "#ifdef QUIET\n#define trace(x)\n#else\nvoid trace(int level);\n#endif"
    source = f"#include <math.h>\ntypedef void result;\n{function}(int level) {{}}\n#endif"
    project(tree, "main.c", source, {"trace.h": trace})
    assert verdicts(tree, "main.c") == ["unused-include <math.h>"]


def test_a_header_that_only_lends_a_standard_name_is_not_asked_for(tree):
    tree.write(
        {
            "options.h": "#pragma once\n#include <string>\nusing std::string;\nstring option();\n",
            "name.h": "#pragma once\nstring name();\n",
            "main.cc": '#include "options.h"\n#include "name.h"\nauto n = name() + option();\n',
        }
    )
    assert not [each for each in tree.findings() if "options.h" in each["message"]]
