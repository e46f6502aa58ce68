"""`hdrlint slim`."""

import json

import pytest
from conftest import needs_gcc
from marked import files_of


def plan(tree, *options):
    run = tree.run("slim", "--format", "json", *options)
    assert run.code == 0, run.err
    return json.loads(run.out)


def edits(rows):
    return [[f"{e['path']}: {e['description']}" for e in row["edits"]] for row in rows]


def write(tree, text):
    return tree.write({".hdrlint.toml": "public = []\n", **files_of(text)})


TWO_ROUTES = """
== a.h
#pragma once
#include <map>
int a();
== b.h
#pragma once
#include <map>
int b();
== main.cpp
#include "a.h"
#include "b.h"
int main() { return a() + b(); }
== other.cpp
#include <cstdio>
int other() { return 0; }
"""

SESSION = """
== entry.h
#pragma once
#include <map>
struct Entry { std::map<int, int> fields; };
== session.h
#pragma once
#include "entry.h"
struct Session { int id() const; Entry *last() const; };
== idle.cpp
#include "session.h"
int idle(const Session &s) { return s.id(); }
== busy.cpp
#include "session.h"
int busy(const Session &s) { return s.last()->fields.size(); }
"""


def test_cuts_that_pay_only_together_are_one_step(tree):
    assert edits(plan(write(tree, TWO_ROUTES))["steps"]) == [
        ["a.h: remove #include <map>", "b.h: remove #include <map>"],
        ["other.cpp: remove #include <cstdio>"],
    ]


def test_a_cut_that_saves_nothing_is_not_made(tree):
    write(tree, TWO_ROUTES.replace("int b();", "std::map<int, int> *all(); int b();"))
    assert edits(plan(tree)["steps"]) == [["other.cpp: remove #include <cstdio>"]]


def test_top_takes_the_best_steps(tree):
    write(tree, TWO_ROUTES).run("slim", "--fix", "--top", "1")
    assert "<map>" not in tree.read("a.h") + tree.read("b.h")
    assert "<cstdio>" in tree.read("other.cpp")


def test_diff_writes_nothing(tree):
    before = write(tree, TWO_ROUTES).contents()
    run = tree.run("slim", "--diff")
    assert (run.code, run.out.count("\n-#include"), tree.contents()) == (1, 3, before)
    assert "2 steps would take the build from" in run.err


@needs_gcc
def test_the_saving_is_net_of_the_additions(tree):
    found = plan(write(tree, SESSION), "--fix")
    assert edits(found["steps"]) == [['session.h: replace #include "entry.h" with struct Entry;']]
    assert '"entry.h"' in tree.read("busy.cpp")
    assert '"entry.h"' not in tree.read("idle.cpp")
    assert found["after"] == pytest.approx(plan(tree)["before"], abs=50)
    tree.shell("g++ -fsyntax-only busy.cpp idle.cpp")


def test_a_check_asks_for_nothing_that_undoes_it(tree):
    write(tree, SESSION).run("slim", "--fix")
    assert tree.places() == []
    assert plan(tree)["steps"] == []


@needs_gcc
def test_streams_are_narrowed(tree):
    text = """
    == money.h
    #pragma once
    #include <iostream>
    struct Money { long cents; };
    std::ostream &operator<<(std::ostream &out, Money money);
    == money.cpp
    #include "money.h"
    std::ostream &operator<<(std::ostream &out, Money money) { return out << money.cents; }
    == bank.cpp
    #include "money.h"
    long cents(Money money) { return money.cents; }
    == log.cpp
    #include <iostream>
    void log(std::ostream &out) { out << 1; }
    """
    write(tree, text).run("slim", "--fix")
    includes = [
        [line for line in tree.read(name).splitlines() if line.startswith("#include <")]
        for name in ("money.h", "money.cpp", "bank.cpp", "log.cpp")
    ]
    assert includes == [["#include <iosfwd>"], ["#include <ostream>"], [], ["#include <ostream>"]]
    tree.shell("g++ -fsyntax-only money.cpp")


def test_an_umbrella_is_narrowed_to_the_parts_in_use(tree):
    text = """
    == all.h
    #pragma once
    #include "large.h"
    #include "small.h"
    == large.h
    #pragma once
    struct Large { int many, more, members; };
    == small.h
    #pragma once
    int small();
    == main.cpp
    #include "all.h"
    int main() { return small(); }
    """
    write(tree, text).run("slim", "--fix")
    assert tree.read("main.cpp") == '#include "small.h"\nint main() { return small(); }\n'


@needs_gcc
def test_a_template_elsewhere_keeps_the_class_that_it_reaches(tree):
    more = """== count.h
#pragma once
template <class T> int count(const T &owner) { return owner.last()->fields.size(); }
== late.cpp
#include "count.h"
#include "session.h"
int late(const Session &s) { return count(s); }
"""
    assert plan(write(tree, SESSION + more), "--fix")["steps"]
    tree.shell("g++ -fsyntax-only late.cpp")


def test_a_reader_in_doubt_gets_the_include_itself(tree):
    more = '== odd.cpp\n#include "a.h"\nint odd() { return std::unheard_of(a()); }\n'
    write(tree, TWO_ROUTES + more).run("slim", "--fix")
    assert "<map>" not in tree.read("a.h")
    assert "#include <map>" in tree.read("odd.cpp")


def test_a_public_header_is_held_back_with_its_saving(tree):
    write(tree, SESSION).write({".hdrlint.toml": 'public = ["session.h"]\n'})
    found = plan(tree)
    assert (found["steps"], found["after"]) == ([], found["before"])
    assert "public header" in found["held_back"][0]["edits"][0]["reason"]
    saving = plan(tree, "--unsafe-fixes")["steps"][0]["saving"]
    assert found["held_back_saving"] == pytest.approx(saving, rel=0.01)


@pytest.mark.parametrize("comment", ["IWYU pragma: keep", "hdrlint: ignore[unused-include]"])
def test_a_comment_protects_a_line(tree, comment):
    assert plan(write(tree, f"== a.cpp\n#include <map> // {comment}\n"))["steps"] == []


def test_only_the_paths_named_are_edited(tree):
    before = write(tree, SESSION).contents()
    assert plan(tree, "--fix", "session.h")["steps"] == []
    assert tree.contents() == before


def test_advice_names_the_body_to_move(tree):
    text = """
    == name.h
    #pragma once
    #include <regex>
    struct Name {
        int size() const;
        bool is_valid() const { return std::regex_match("a", std::regex("a")); }
    };
    == name.cpp
    #include "name.h"
    int Name::size() const { return 1; }
    == main.cpp
    #include "name.h"
    int main() { return Name().size(); }
    """
    found = plan(write(tree, text))
    advice = "name.h: `Name::is_valid` is the only reason for <regex>; move its body to name.cpp"
    assert edits(found["advice"]) == [[advice]]
    assert found["advice"][0]["saving"] == pytest.approx(found["before"] / 2, rel=0.01)
    assert "50.0%  name.h:2: `Name::is_valid`" in tree.run("slim").out


@needs_gcc
def test_verify_drops_a_step_that_changes_the_code(tree, monkeypatch):
    text = """
    == idle.c
    #include <stdio.h>
    int idle(void) { return 0; }
    == main.c
    #include <stdio.h>
    #include "hook.h"
    int main(void) { return 0; }
    == hook.h
    #pragma once
    int rather_a_long_declaration(void);
    #ifdef __GNUC__
    #include <absent_hook.h>
    #endif
    """
    system = tree.root.parent / "system"
    system.mkdir()
    hook = "__attribute__((constructor)) static void hook(void) { __builtin_trap(); }\n"
    (system / "absent_hook.h").write_text(hook)
    write(tree, text)
    assert 'main.c: remove #include "hook.h"' in str(edits(plan(tree, "--unsafe-fixes")["steps"]))
    monkeypatch.setenv("CPATH", str(system))
    run = tree.run("slim", "--fix", "--unsafe-fixes", "--verify", "--compiler", "gcc")
    assert "--verify dropped the fix at main.c:2" in run.err
    assert ("hook.h" in tree.read("main.c"), "stdio" in tree.read("idle.c")) == (True, False)


def test_verify_needs_a_compiler(tree):
    run = write(tree, SESSION).run("slim", "--fix", "--verify")
    assert (run.code, "-p or --compiler" in run.err) == (2, True)


def test_a_tree_with_no_source_has_no_step(tree):
    assert "No step" in write(tree, "== a.h\n#include <map>\n").run("slim").out


@needs_gcc
def test_whoever_assigns_an_owner_gets_the_class(tree):
    text = """
    == car.h
    #pragma once
    #include <memory>
    #include "entry.h"
    struct Car { Car(); ~Car(); Car &operator=(Car &&); std::unique_ptr<Entry> entry; };
    == assign.cpp
    #include "car.h"
    Car &Car::operator=(Car &&) = default;
    == main.cpp
    #include "car.h"
    int main() { Car car; }
    """
    write(write(tree, SESSION), text).run("slim", "--fix")
    assert "struct Entry;" in tree.read("car.h")
    tree.shell("g++ -fsyntax-only assign.cpp")
