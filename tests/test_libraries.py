"""Libraries that are known from tables: those that come with hdrlint, and a project's own."""

import json
from pathlib import Path

import pytest
from conftest import needs_gcc

from hdrlint.libraries.catalogue import SHIPPED, Catalogue
from hdrlint.libraries.table import Table

USAGE_RULES = "unused-include,leaked-include,transitive-include,missing-include"


def advice(tree, *options):
    """Return each finding as `-<header>` or `+<header>`, with `?` if its fix is not safe."""
    return sorted(
        "+-"[f["rule"] == "unused-include"] + f["header"] + "?" * (f["fix"]["safety"] != "safe")
        for f in tree.findings("--select", USAGE_RULES, *options)
    )


def source(includes, code):
    lines = (name if name[0] == "#" else f"#include {name}" for name in includes)
    return "\n".join([*lines, code, ""])


# Each has an include that is unused, which also shows that the file was judged.
SHIPPED_TABLES = {
    "qt": ("a.cpp", ["<QDir>", "<QTimer>"], "void f() { QTimer t; }", "<QDir>"),
    "qt by module": ("a.cpp", ["<QtCore/QDir>", "<QtCore/QTimer>"], "QTimer t;", "<QtCore/QDir>"),
    "boost": (
        "a.cpp",
        ["<boost/array.hpp>", "<boost/shared_ptr.hpp>"],
        "boost::shared_ptr<int> f();",
        "<boost/array.hpp>",
    ),
    "glib": (
        "a.c",
        ["<glib.h>", "<gmodule.h>"],
        "void f(void *p) { g_free(p); }",
        "<gmodule.h>",
    ),
    "gtk": (
        "a.c",
        ["<gtk/gtk.h>", "<zlib.h>"],
        "void f(GtkWidget *w) { g_object_unref(w); }",
        "<zlib.h>",
    ),
    "googletest": (
        "a.cc",
        ["<gmock/gmock.h>", "<gtest/gtest.h>"],
        "TEST(Sum, Adds) { EXPECT_EQ(1, 1); }",
        "<gmock/gmock.h>",
    ),
    "fmt": ("a.cc", ["<fmt/format.h>"], "int f() { return 1; }", "<fmt/format.h>"),
    "openssl": (
        "a.c",
        ["<openssl/rand.h>", "<openssl/sha.h>"],
        "void f(unsigned char *p) { SHA256(p, 1, p); }",
        "<openssl/rand.h>",
    ),
    "sdl": ("a.c", ["<SDL2/SDL.h>", "<zlib.h>"], "void f(void) { SDL_Delay(1); }", "<zlib.h>"),
    "python": ("a.c", ["<Python.h>", "<zlib.h>"], "PyObject *f(void);", "<zlib.h>"),
    "windows": (
        "a.c",
        ["<Windows.h>", "<TlHelp32.h>"],
        "void f(void) { Sleep(1); }",
        "<TlHelp32.h>",
    ),
}


@pytest.mark.parametrize("example", SHIPPED_TABLES.values(), ids=list(SHIPPED_TABLES))
def test_a_shipped_table_tells_used_from_unused(tree, example):
    name, includes, code, unused = example
    assert advice(tree.write({name: source(includes, code)})) == [f"-{unused}"]


UNSPELLED = {
    "a member's result": (
        ["<QHeaderView>", "<QTableView>"],
        "void f(QTableView *v) { v->verticalHeader()->hide(); }",
    ),
    "an inherited member's result": (
        ["<QMainWindow>", "<QStatusBar>"],
        "struct W : QMainWindow { void f() { statusBar()->hide(); } };",
    ),
    "a macro's result": (["<QDebug>", "<QObject>"], "void f(QObject *o) { qDebug() << o; }"),
    "a converted argument": (
        ["<QKeySequence>", "<QShortcut>"],
        "void f() { new QShortcut(Qt::Key_A, nullptr); }",
    ),
    "an operator": (["<QString>", "<QStringBuilder>"], "QString f(QString a) { return a % a; }"),
    "a member of a form": (
        ["<QLineEdit>", '"ui_form.h"'],
        "void f(Ui::Form *ui) { ui->combo->lineEdit()->clear(); }",
    ),
    "a name of another version": (["<QDir>", "<QTimer>"], "QTimer t; QFutureThing *f();"),
    "the same in a namespace": (["<boost/crc.hpp>"], "namespace b = boost; b::newer f();"),
    "a tested macro": (["<QtGlobal>"], "#ifdef Q_OS_WIN\nint a;\n#endif"),
    "a macro that renames": (["<SDL.h>"], "int main(int, char **) { return 0; }"),
    "a header that defines main": (["#define CATCH_CONFIG_MAIN", "<catch2/catch.hpp>"], ""),
    "a formatter": (
        ["<fmt/format.h>", "<fmt/ranges.h>"],
        'void f(int (&a)[2]) { fmt::print("{}", a); }',
    ),
}


@pytest.mark.parametrize("example", UNSPELLED.values(), ids=list(UNSPELLED))
def test_an_include_stays_for_what_is_not_spelled(tree, example):
    includes, code = example
    found = advice(tree.write({"a.cpp": source([*includes, "<zlib.h>"], code)}))
    assert [each.rstrip("?") for each in found if each[0] == "-"] == ["-<zlib.h>"]


def test_a_class_that_the_project_only_declares_keeps_its_header(tree):
    header = "#pragma once\nclass QTimer;\nQTimer *ticker();\n"
    code = source(['"tick.h"', "<QDir>", "<QTimer>"], "void f() { ticker()->stop(); }")
    assert advice(tree.write({"tick.h": header, "a.cpp": code})) == ["-<QDir>"]


def test_a_header_that_leans_on_its_includer_keeps_the_include(tree):
    code = source(["<QDir>", "<QTimer>", '"tick.h"'], "void f() { tick(); }")
    tree.write({"tick.h": "#pragma once\ninline void tick() { QTimer t; }\n", "a.cpp": code})
    tree.run("--fix", "a.cpp")
    assert tree.read("a.cpp") == code.replace("#include <QDir>\n", "")


def test_an_include_moves_to_the_source_that_needs_it(tree):
    tree.write({"a.h": "#pragma once\n#include <QTimer>\nvoid f();\n"})
    tree.write({"a.cpp": source(['"a.h"'], "int main() { QTimer t; }")}).run("--fix")
    assert "QTimer" not in tree.read("a.h")
    assert "#include <QTimer>" in tree.read("a.cpp")


def test_a_library_on_top_of_a_known_one_makes_a_removal_unsafe(tree):
    code = source(
        ["<KView>", "<QHeaderView>", "<QWidget>"],
        "void f(KView *v, QWidget *) { v->kids()->hide(); }",
    )
    assert advice(tree.write({"a.cpp": code})) == ["-<QHeaderView>?"]


def test_a_setting_between_two_headers_makes_a_removal_unsafe(tree):
    code = source(["<QDir>", "#define QT_NO_KEYWORDS", "<QTimer>"], "QTimer t;")
    assert "-<QDir>" not in advice(tree.write({"a.cpp": code}))


def test_mocs_output_keeps_the_classes_of_its_signals(tree):
    header = """
        #pragma once
        #include <QObject>
        class QUrl; struct Job;
        class A : public QObject { Q_OBJECT signals: void done(Job *, const QUrl &); };
    """
    code = source(['"a.h"', '"job.h"', "<QUrl>", "<zlib.h>"], '#include "moc_a.cpp"')
    tree.write({"a.h": header, "job.h": "#pragma once\nstruct Job {};\n", "a.cpp": code})
    assert advice(tree) == ["-<zlib.h>"]


@pytest.mark.parametrize(
    ("includes", "code", "expected"),
    [
        (["<QLabel>"], "struct A : QLabel { Q_OBJECT QString s; QWidget w; };", ["+<QString>"]),
        (["<QtWidgets/QLabel>"], "QLabel a; QString s;", ["+<QtCore/QString>"]),
        (["<QLabel>"], "struct A : QLabel { void f() { raise(); } };", []),
        (["<QDir>"], "QDir d; QStringListIterator i(d.entryList());", []),
        (["<QtWidgets>"], "QLabel a; QString s;", []),
        (["<QLabel>"], "QLabel a; qint64 n = qMax(1, 2); QTimer *t;", []),
        (["<QLabel>"], "QLabel a; struct QTimer {}; QTimer t;", []),
        (["<QTimer>"], "QTimer t; QStringDecoder d;", ["+<QStringDecoder>"]),
        (["<openssl/ssl.h>"], "void f(SSL *s) { X509_free(0); }", []),
    ],
)
def test_a_header_is_proposed_by_the_name_that_its_users_know(tree, includes, code, expected):
    assert advice(tree.write({"a.cpp": source(includes, code)})) == expected


def test_a_header_is_proposed_that_the_project_includes_elsewhere(tree):
    code = "void f(SSL *s) { X509_free(0); }"
    tree.write({"a.c": source(["<openssl/ssl.h>"], code)})
    tree.write({"b.c": source(["<openssl/x509.h>"], "void g(void) { X509_free(0); }")})
    assert advice(tree) == ["+<openssl/x509.h>"]


def test_a_name_is_left_alone_where_a_fork_of_the_library_may_supply_it(tree):
    includes = ["#ifdef FORK", "<fork/ssl.h>", "#else", "<openssl/ssl.h>", "#endif"]
    tree.write({"a.c": source(includes, "void f(SSL *s) { X509_free(0); }")})
    tree.write({"b.c": source(["<openssl/x509.h>"], "void g(void) { X509_free(0); }")})
    assert advice(tree) == []


def test_a_form_provides_its_widgets_before_and_after_it_is_written(tree):
    tree.write({"a.cpp": source(["<QTimer>", '"ui_a.h"'], "QTimer t; QLabel l; Ui::A a;")})
    assert advice(tree) == []
    form = "#pragma once\n#include <QtWidgets/QLabel>\nnamespace Ui { struct A { QLabel l; }; }\n"
    assert advice(tree.write({"../gen/ui_a.h": form}), "-I", "../gen") == []


def test_a_new_include_goes_under_the_condition_of_its_use(tree):
    code = "QTimer t;\n#ifdef WITH_GUI\nQLabel label;\n#endif"
    tree.write({"a.cpp": source(["<QTimer>"], code)}).run("--fix")
    assert "#ifdef WITH_GUI\n#include <QLabel>\n" in tree.read("a.cpp")


def test_a_copy_in_the_project_outranks_the_table(tree):
    tree.write({"third_party/z/zlib.h": "int own_function(void);\n"})
    tree.write({"a.c": source(["<zlib.h>"], "int f(void) { return own_function(); }")})
    assert advice(tree) == []


def test_an_installed_copy_changes_nothing(tree):
    tree.write({"../sdk/QTimer": "class QTimer {}; class QString {};\n"})
    tree.write({"a.cpp": source(["<QTimer>"], "QTimer t; QString s;")})
    assert advice(tree, "-I", "../sdk") == advice(tree) == ["+<QString>"]


def test_the_shipped_tables_are_as_they_were_written():
    catalogue = Catalogue([])
    for path in Path(SHIPPED).glob("*.hdrlib"):
        (table := Table(str(path))).check()
        some = [name for name in table.spellings if "/" not in name][:20] or [*table.spellings][:20]
        assert all(table.name in [h.table.name for h in catalogue.find(name)] for name in some)


def test_a_header_has_a_weight():
    (small,), (large,) = (Catalogue([]).find(name) for name in ("openssl/sha.h", "openssl/ssl.h"))
    assert 0 < small.weight < large.weight
    assert "stddef.h" in small.system_headers


SDK = {
    "../sdk/gfx/gfx.h": '#pragma once\n#define GFX_INSIDE\n#include "colour.h"\nvoid gfx_init();\n',
    "../sdk/gfx/colour.h": """
        #pragma once
        #ifndef GFX_INSIDE
        #error "Only <gfx/gfx.h> can be included directly."
        #endif
        struct Colour { int red; };
    """,
    "../sdk/gfx/canvas.h": """
        #pragma once
        #include <gfx/gfx.h>
        struct Pen;
        struct Canvas { Pen *pen(); };
    """,
    "../sdk/gfx/pen.h": "#pragma once\nstruct Pen { void lift(); };\n",
    "../sdk/gfx/font.h": "#pragma once\nstruct Font {};\n",
    "../sdk/other.h": "#pragma once\nint other();\n",
}
USER = source(
    ["<gfx/canvas.h>", "<gfx/font.h>", "<gfx/pen.h>"], "void f(Canvas c) { c.pen()->lift(); }"
)


def with_table(tree, *options):
    run = tree.write(SDK).run("index", "gfx", "../sdk", *options)
    assert run.code == 0, run.err
    return tree.write({".hdrlint.toml": 'libraries = ["gfx.hdrlib"]\n'})


@needs_gcc
def test_a_library_goes_from_unjudged_to_judged(tree):
    run = tree.write({"a.cpp": USER}).run()
    assert run.code == 0
    assert "not judged: <gfx/> (3). `hdrlint index`" in run.out + run.err
    run = with_table(tree).run("--fix")
    assert "hdrlint index" not in run.out + run.err
    assert tree.read("a.cpp") == USER.replace("#include <gfx/font.h>\n", "")
    tree.shell("g++ -I../sdk -fsyntax-only a.cpp")


def test_a_private_header_is_known_by_its_front(tree):
    with_table(tree).write({"b.cpp": source(["<gfx/gfx.h>"], "Colour b;")})
    assert advice(tree.write({"a.cpp": source(["<gfx/canvas.h>"], "Canvas a; Colour c;")})) == [
        "+<gfx/gfx.h>"
    ]


def test_index_takes_patterns_and_mapping_files(tree):
    mapping = [{"include": ["<gfx/pen.h>", "private", "<gfx/canvas.h>", "public"]}]
    tree.write({"gfx.imp": json.dumps(mapping)})
    with_table(tree, "--headers", "/gfx/", "--mapping-file", "gfx.imp")
    assert sorted(name for name in Table("gfx.hdrlib").spellings if name.startswith("gfx/")) == [
        "gfx/canvas.h",
        "gfx/font.h",
        "gfx/gfx.h",
    ]
    assert Table("gfx.hdrlib").header("other.h") is None


def test_a_table_is_the_same_wherever_it_is_made(tree):
    first = with_table(tree).read("gfx.hdrlib")
    tree.shell("mkdir ../elsewhere && mv ../sdk ../elsewhere")
    tree.run("index", "gfx", "../elsewhere/sdk")
    assert tree.read("gfx.hdrlib") == first


def test_a_table_that_is_written_again_is_read_again(tree):
    assert advice(with_table(tree).write({"a.cpp": USER})) == ["-<gfx/font.h>"]
    with_table(tree, "--headers", "canvas.h")
    assert advice(tree) == []


def test_a_checkout_may_change_the_line_endings(tree):
    text = with_table(tree).write({"a.cpp": USER}).read("gfx.hdrlib")
    tree.write({"gfx.hdrlib": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert advice(tree) == ["-<gfx/font.h>"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("table 1", "table 2", "a table of format 2"),
        ("hdrlint library", "other", "not a library table"),
        ("\tclass\t", "\t", "damaged or edited"),
    ],
)
def test_a_bad_table_is_refused(tree, old, new, complaint):
    text = with_table(tree).read("gfx.hdrlib")
    run = tree.write({"gfx.hdrlib": text.replace(old, new).encode(), "a.cpp": USER}).run()
    assert (run.code, complaint in run.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["index", "gfx", "nowhere"], "nowhere: no such folder"),
        (["index", "gfx", "../sdk", "--headers", "*.hh"], "no matching headers in ../sdk"),
        (["index", "../sdk", "../sdk"], "is no name for a library"),
        (["check"], "gfx.hdrlib: No such file"),
    ],
)
def test_bad_input_gets_a_clear_error(tree, arguments, complaint):
    tree.write({**SDK, "a.cpp": USER, ".hdrlint.toml": 'libraries = ["gfx.hdrlib"]\n'})
    run = tree.run(*arguments)
    assert (run.code, complaint in run.err) == (2, True)
