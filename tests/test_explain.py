"""`why`, `cost` and `graph`."""

import json
import re
from xml.etree import ElementTree

import pytest
from conftest import needs_gcc

SHOP = {
    "app/main.c": """
        #include "../lib/cart.h"
        #include "../lib/item.h"
        #include "../lib/spare.h"
        int main(void) { free(0); return first()->price; }
    """,
    "app/till.c": '#include "../lib/cart.h"\nint till(void) { return !first(); }\n',
    "lib/cart.h": """
        #pragma once
        #ifndef TINY
        #include <stdlib.h>
        #endif
        #include "tax.h"
        struct item *first(void);
    """,
    "lib/item.h": '#pragma once\n#include "tax.h"\nstruct item { tax price; };\n',
    "lib/tax.h": "#pragma once\n/* costs nothing */\ntypedef int tax;\n",
    "lib/spare.h": "#pragma once\nint spare(void);\n",
}
LOOP = {
    "main.c": '#include "a.h"\n',
    "a.h": '#pragma once\n#include "b.h"\nint a;\n',
    "b.h": '#pragma once\n#include "a.h"\nint bb;\n',
}


def as_json(tree, *arguments):
    run = tree.run(*arguments, "--output-format", "json")
    assert run.code == 0, run.err
    return json.loads(run.out)


def test_why_a_symbol_shows_lines_and_conditions(tree):
    assert tree.write(SHOP).run("why", "app/main.c", "free").out == (
        "`free` comes from <stdlib.h>, which app/main.c reaches through 1 include\n\n"
        '  app/main.c:1  #include "../lib/cart.h"\n'
        "    lib/cart.h:3  #include <stdlib.h>  if !defined(TINY)\n\n"
        "app/main.c uses:\n"
        "  free  spelled  line 4\n"
    )


def test_why_shows_a_route_through_each_include(tree):
    out = tree.write(SHOP).run("why", "app/main.c", "tax.h").out
    assert 'lib/cart.h:5  #include "tax.h"' in out
    assert 'lib/item.h:2  #include "tax.h"' in out


def test_why_shows_the_uses_that_are_not_spelled(tree):
    out = tree.write(SHOP).run("why", "app/main.c", "item.h").out
    assert "implied" in out
    assert "unused" not in out


@pytest.mark.parametrize(
    ("line", "header", "remark"),
    [
        ('#include "lib/spare.h"', "spare.h", "unused: nothing keeps it"),
        ('#include "lib/spare.h" // IWYU pragma: keep', "spare.h", "kept: a pragma says so"),
        ("#include <png.h>", "png.h", "kept: hdrlint cannot see what it declares"),
    ],
)
def test_why_says_what_keeps_an_include(tree, line, header, remark):
    tree.write(SHOP | {"one.c": f"{line}\nint one;\n"})
    assert remark in tree.run("why", "one.c", header).out


@pytest.mark.parametrize("subject", ["spare.h", "spare", "<math.h>"])
def test_why_exits_with_1_if_nothing_brings_it(tree, subject):
    run = tree.write(SHOP).run("why", "app/till.c", subject)
    assert run.code == 1
    assert "does not reach" in run.out


@pytest.mark.parametrize(
    ("command", "nearest"),
    [
        ("why app/mian.c free", "app/main.c"),
        ("why app/main.c crat.h", "cart.h"),
        ("why app/main.c frist", "first"),
        ("graph lib/crat.h", "lib/cart.h"),
        ("cost app/mian.c", "app/main.c"),
        ("report app/mian.c", "app/main.c"),
        ("deps app/mian.c", "app/main.c"),
        ("preprocess app/mian.c", "app/main.c"),
    ],
)
def test_an_unknown_name_gets_the_nearest(tree, command, nearest):
    run = tree.write(SHOP).run(*command.split())
    assert run.code == 2
    assert f"did you mean `{nearest}`" in run.err


def test_a_cut_saves_only_what_comes_by_no_other_route(tree):
    cart = SHOP["lib/cart.h"].replace("<stdlib.h>", "<unknown.h>")
    costs = as_json(tree.write(SHOP | {"lib/cart.h": cart}), "cost")
    cuts = {(c["path"], c["line"]): (c["saving"], c["sources"], c["remedy"]) for c in costs["cuts"]}
    assert cuts["lib/cart.h", 5][:2] == (len("typedef int tax;\n"), 1)
    assert cuts["app/main.c", 3] == (len("int spare(void);\n"), 1, "unused-include")
    assert ("lib/item.h", 2) not in cuts
    cart = next(header for header in costs["headers"] if header["path"] == "lib/cart.h")
    assert cart["size"] == len("typedef int tax;\nstruct item *first(void);\n")
    assert (cart["sources"], cart["rebuild"]) == (2, costs["total"])


def test_the_tables_look_past_the_top_for_cuts_that_a_fix_can_make(tree):
    for n in range(1, 51):
        tree.write({f"h{n}.h": f"#pragma once\nint {'a' * n}(void);\n"})
        tree.write({f"s{n}.c": f'#include "h{n}.h"\nint b = {"a" * n if n > 3 else "c"}();\n'})
    cuts = re.findall(r"(s\d+\.c):1", tree.run("cost", "--top", "2").out)
    assert cuts == ["s50.c", "s49.c", "s3.c", "s2.c"]


def test_a_suppressed_cut_is_not_marked(tree):
    line = '#include "lib/spare.h" // hdrlint: ignore[unused-include]\nint one;\n'
    cuts = as_json(tree.write(SHOP | {"one.c": line}), "cost", "one.c")["cuts"]
    assert [(cut["path"], cut["remedy"]) for cut in cuts] == [("one.c", None)]


def test_a_cycle_is_no_second_route(tree):
    cuts = as_json(tree.write(LOOP), "cost")["cuts"]
    assert [(cut["path"], cut["saving"]) for cut in cuts] == [("main.c", 15), ("a.h", 8)]


def test_a_forward_declaration_is_marked(tree):
    tree.write({
        "engine.hpp": "#pragma once\nclass Engine { int n; };\n",
        "car.hpp": '#pragma once\n#include "engine.hpp"\nvoid fit(Engine &);\n',
        "car.cpp": '#include "car.hpp"\n',
    })  # fmt: skip
    assert '"engine.hpp"  forward-declare' in tree.run("cost").out


@needs_gcc
@pytest.mark.parametrize("options", [["--compiler", "gcc"], []], ids=["measured", "typical"])
def test_system_headers_count(tree, options):
    costs = as_json(tree.write(SHOP), "cost", *options)
    size = next(source["size"] for source in costs["sources"] if source["path"] == "app/till.c")
    assert size == pytest.approx(
        len(tree.shell("gcc -E -P app/till.c")), rel=0.05 if options else 0.3
    )
    assert (costs["cuts"][0]["header"], costs["cuts"][0]["sources"]) == ("<stdlib.h>", 2)
    assert [candidate["header"] for candidate in costs["precompiled"]] == ["<stdlib.h>"]


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ("app/till.c", ["app/till.c", "└── lib/cart.h", "    └── lib/tax.h"]),
        ("tax.h --reverse --depth 1", ["lib/tax.h", "├── lib/cart.h", "└── lib/item.h"]),
        (
            "cart.h --system",
            ["lib/cart.h", "├── <stdlib.h>  if !defined(TINY)", "└── lib/tax.h"],
        ),
        ("--folders", ["app/", "└── lib/  (4 includes)"]),
    ],
)
def test_trees(tree, arguments, lines):
    assert tree.write(SHOP).run("graph", *arguments.split()).out.splitlines() == lines


def test_cycles_are_marked_in_every_format(tree):
    edges = as_json(tree.write(LOOP), "graph")["edges"]
    assert {edge["source"] for edge in edges if edge["in_cycle"]} == {"a.h", "b.h"}
    assert tree.run("graph").out.count("[cycle]") == 2
    assert tree.run("graph", "--format", "dot").out.count("penwidth") == 2
    assert "linkStyle 0,1 " in tree.run("graph", "--format", "mermaid").out


def test_odd_names_stay_text(tree, monkeypatch):
    name = '<script>"[bold]&amp;\\N`x`.c'
    tree.write({name: '#include "a.h"\n', "a.h": "int a;\n"})
    tree.run("graph", "--format", "dot", "-o", "graph.dot")
    drawing = ElementTree.fromstring(tree.shell("dot -Tsvg graph.dot"))
    assert {text.text for text in drawing.findall(".//{*}text")} == {name, "a.h"}
    mermaid = tree.run("graph", "--format", "mermaid").out
    assert '["#60;script#62;#34;#91;bold#93;#38;amp#59;#92;N#96;x#96;.c"]' in mermaid
    monkeypatch.setenv("FORCE_COLOR", "1")
    for command in (["graph"], ["cost"], ["why", name, "a.h"]):
        assert name in tree.run(*command).out


def test_typical_sizes_count_what_headers_share_once(tree):
    def total(*headers):
        tree.write({"a.cpp": "".join(f"#include <{header}>\n" for header in headers)})
        return as_json(tree, "cost")["total"]

    assert total("iosfwd") < total("ostream") < total("iostream") == total("iostream", "ostream")
    assert total("map") < total("map", "set") < total("map") + total("set")
    assert total("QString") < total("QWidget") == total("QWidget", "QString")


def test_a_route_through_a_template_names_no_test(tree):
    template = "#if @WITH_IO@\n#include <stdio.h>\n#endif\n"
    tree.write({"system.h.in": template, "main.c": '#include "system.h"\nint n;\n'})
    assert "<stdio.h>  if a test that is not read\n" in tree.run("why", "main.c", "<stdio.h>").out
