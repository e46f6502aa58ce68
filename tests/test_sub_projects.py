"""Nested configurations, `extend`, and submodules."""

import pytest
from conftest import REPOSITORY

UNUSED = "#include <math.h>\nint a;\n"
QUIET = 'ignore = ["unused-include"]'
GIT = "git -c user.name=a -c user.email=a@localhost -c protocol.file.allow=always"
COMMIT = f"git init -q && git add -A && {GIT} commit -qm c"


def reported(tree, *arguments):
    return [finding["path"] for finding in tree.findings(*arguments)]


def guarded(name, code):
    return f"#ifndef {name}\n#define {name}\n{code}\n#endif\n"


@pytest.mark.parametrize("release", sorted((REPOSITORY / "testdata/released").iterdir()), ids=str)
@pytest.mark.parametrize("folder", [".", "tools/gauge"])
def test_what_an_earlier_release_accepted_is_still_accepted(tree, monkeypatch, release, folder):
    tree.copy(release).shell("git init -q")
    monkeypatch.chdir(folder)
    run = tree.run()
    assert (run.code, run.err, "fixed since" in run.out) == (0, "", False)
    assert tree.run("--no-baseline").code == 1


@pytest.mark.parametrize("top", [".hdrlint.toml", ".git/HEAD"])
@pytest.mark.parametrize("folder, path", [(".", "core/c.h"), ("core", ".")])
def test_a_fix_in_a_sub_project_heeds_its_users_outside(tree, monkeypatch, top, folder, path):
    header = "#pragma once\n#include <math.h>\n#include <stdint.h>\nint c(void);\n"
    user = '#include "../core/c.h"\nuint8_t x(void) { return c(); }\n'
    tree.write({top: "", "core/.hdrlint.toml": "public = []", "core/c.h": header, "app/a.c": user})
    monkeypatch.chdir(folder)
    tree.run("--fix", path)
    assert tree.read("core/c.h") == header.replace("#include <math.h>\n", "")
    assert tree.read("app/a.c") == user


def test_each_file_takes_the_nearest_settings_whatever_is_named(tree):
    tree.write(dict.fromkeys(["a/m.c", "b/m.c", "c/m.c", "a/inner/m.c"], UNUSED))
    tree.write({"a/.hdrlint.toml": QUIET, "b/.hdrlint.toml": QUIET, "a/inner/.hdrlint.toml": ""})
    tree.shell("git init -q")
    assert reported(tree) == ["a/inner/m.c", "c/m.c"]
    assert reported(tree, "--force-exclude", "a/m.c", "b/m.c", "c/m.c") == ["c/m.c"]
    assert reported(tree, "--select", "unused-include", "b") == ["b/m.c"]


def test_fail_on_is_that_of_each_file(tree):
    tree.write({".hdrlint.toml": "", "a/.hdrlint.toml": 'fail-on = "error"', "a/m.c": UNUSED})
    assert (reported(tree), tree.run().code) == (["a/m.c"], 0)
    assert tree.write({"m.c": UNUSED}).run().code == 1


def test_a_named_configuration_holds_for_all_below(tree):
    tree.write({".hdrlint.toml": "", "a/.hdrlint.toml": QUIET, "a/m.c": UNUSED})
    assert reported(tree, "--config", ".hdrlint.toml") == ["a/m.c"]


@pytest.mark.parametrize("key", ["exclude", "vendored", "generated"])
def test_outer_settings_hide_a_sub_project_only_from_outside(tree, monkeypatch, key):
    tree.write({".hdrlint.toml": f'{key} = ["/a/"]', "a/.hdrlint.toml": "", "a/m.c": UNUSED})
    assert reported(tree) == []
    monkeypatch.chdir("a")
    assert reported(tree) == ["m.c"]


def test_a_broken_configuration_stops_only_the_runs_that_need_it(tree):
    tree.write({".hdrlint.toml": "", "a/.hdrlint.toml": "nonsense", "a/m.c": "", "b/m.c": ""})
    beside = tree.run("b")
    assert (tree.run().code, beside.code) == (2, 0)
    assert "going on without it" in beside.err


def test_flags_and_patterns_start_at_the_sub_project(tree):
    config = 'include-dirs = ["x"]\nexclude = ["/old.c"]'
    tree.write({".hdrlint.toml": "", "a/.hdrlint.toml": config, "a/old.c": UNUSED, "old.c": UNUSED})
    tree.write({f"a/{n}/twin.h": f"#pragma once\nint {n}(void);" for n in "xy"})
    tree.write(dict.fromkeys(["a/m.c", "m.c"], '#include "twin.h"\n'))
    assert reported(tree) == ["a/m.c", "old.c"]


def test_a_sub_project_has_its_own_guards(tree):
    config = '[guard-style]\nname = "{PROJECT}_{PATH}"'
    tree.write({".hdrlint.toml": "", "libs/kit/.hdrlint.toml": config, "libs/kit/b.h": "int b();"})
    tree.write({f"{n}.h": f"#pragma once\nint {n}();" for n in "xyz"})
    tree.write({"libs/kit/io/a.h": guarded("KIT_IO_A_H", "int a();")})
    assert tree.run("--fix").code == 0
    assert tree.read("libs/kit/b.h").startswith("#ifndef KIT_B_H\n")


def test_strangers_in_other_sub_projects_cause_no_findings(tree):
    tree.write({".hdrlint.toml": "", "a/.hdrlint.toml": ""})
    tree.write({"a/x.h": guarded("UTIL_H", "int x();"), "a/m.c": "extern int size;\nthing_t t;\n"})
    tree.write({"b/y.h": guarded("UTIL_H", "typedef int thing_t;"), "b/m.c": "long size;\n"})
    assert tree.places() == []
    (tree.root / "a/.hdrlint.toml").unlink()
    rules = {finding["rule"] for finding in tree.findings()}
    assert rules == {"duplicate-guard", "declaration-mismatch", "missing-include"}


def test_a_sub_projects_own_header_outranks_a_neighbours_namesake(tree):
    tree.write({f"b/inc/{n}.h": f"#pragma once\nint {n}(void);\n" for n in ("x", "y", "util")})
    tree.write({"b/m.c": '#include "x.h"\n#include "y.h"\n', ".hdrlint.toml": ""})
    tree.write({"a/inc/util.h": "#pragma once\nint own(void);\n", "a/m.c": '#include "util.h"\n'})
    (finding,) = tree.write({"a/.hdrlint.toml": ""}).findings("a")
    assert finding["header_path"] == "a/inc/util.h"


def test_a_header_that_a_sub_project_generates_is_no_neighbours(tree):
    tree.write({".hdrlint.toml": "", "b/src/config.h": "#pragma once\nint b(void);\n"})
    tree.write({"a/.hdrlint.toml": "", "a/m.c": '#include "config.h"\n'})
    assert tree.places("a") == ["unused-include a/m.c:1"]
    assert tree.write({"a/config.h.in": "#cmakedefine A\n"}).places("a") == []


def test_a_shared_guard_is_reported_where_sub_projects_meet(tree):
    tree.write(
        {".hdrlint.toml": "", "a/.hdrlint.toml": "", "m.c": '#include "a/x.h"\n#include "y.h"'}
    )
    tree.write({"a/x.h": guarded("UTIL_H", "int x();"), "y.h": guarded("UTIL_H", "int y();")})
    assert reported(tree, "--select", "duplicate-guard") == ["y.h"]


def test_stated_targets_outrank_the_name_of_a_folder_above(tree):
    tree.write({".hdrlint.toml": "", "linux/a/m.c": "#include <unistd.h>\npid_t p;\n"})
    assert reported(tree.write({"linux/a/.hdrlint.toml": ""})) == []
    assert reported(tree.write({"linux/a/.hdrlint.toml": 'targets = ["windows"]'})) == [
        "linux/a/m.c"
    ]


def test_a_sub_projects_baseline_starts_at_its_folder_and_holds_from_the_top(tree, monkeypatch):
    tree.write({".hdrlint.toml": 'baseline = "top"', "a/.hdrlint.toml": 'baseline = "own"'})
    tree.write({"m.c": UNUSED, "a/n.c": UNUSED})
    with monkeypatch.context() as inside:
        inside.chdir("a")
        tree.run("--write-baseline", "own")
    tree.run("--write-baseline", "top")
    assert tree.read("a/own").splitlines()[2:] == ["n.c\tunused-include\t<math.h>\t1"]
    assert tree.read("top").splitlines()[2:] == ["m.c\tunused-include\t<math.h>\t1"]
    assert reported(tree.write({"a/new.c": UNUSED})) == ["a/new.c"]


def test_since_and_patches_in_a_sub_project(tree, monkeypatch):
    tree.write({"a/.hdrlint.toml": "", "a/old.c": UNUSED, "b.c": ""}).shell(COMMIT)
    tree.write({"a/new.c": UNUSED, "b.c": UNUSED})
    monkeypatch.chdir("a")
    assert reported(tree, "--since", "HEAD") == ["new.c"]
    assert "--- a/new.c\n" in tree.run("--since", "HEAD", "--diff").out


def test_graph_and_why_speak_of_the_sub_project_that_they_run_in(tree, monkeypatch):
    tree.write(
        {".hdrlint.toml": "", "libs/a/.hdrlint.toml": "", "libs/a/src/m.c": '#include "u.h"'}
    )
    tree.write({"libs/a/inc/u.h": "", "libs/b/u.h": "", "libs/b/v.h": ""})
    monkeypatch.chdir("libs/a")
    assert tree.run("graph", "--folder-depth", "1").out.split() == ["src/", "└──", "inc/"]
    assert tree.run("graph", "--reverse", "u.h").out.split() == ["inc/u.h", "└──", "src/m.c"]
    assert [tree.run("why", "m.c", name).code for name in ("u.h", "v.h")] == [0, 1]


def test_init_leaves_a_sub_project_to_itself(tree):
    tree.write({"a/.hdrlint.toml": "", "a/include/a.h": "#pragma once\n", "include/b.h": ""})
    tree.run("init")
    assert 'public = ["/include/"]' in tree.read(".hdrlint.toml")


def test_extend_adjusts_rules_and_keeps_where_patterns_start(tree):
    top = 'ignore = ["unused-include", "missing-guard"]\nexclude = ["/a/old.c"]'
    own = 'extend = "../.hdrlint.toml"\nextend-select = ["unused-include"]'
    tree.write({".hdrlint.toml": top, "a/.hdrlint.toml": own, "a/x.h": "int x();"})
    tree.write(dict.fromkeys(["m.c", "a/m.c", "a/old.c"], UNUSED))
    assert reported(tree) == reported(tree, "a") == ["a/m.c"]


def test_patterns_of_a_shared_file_to_one_side_start_at_its_user(tree):
    tree.write({".hdrlint.toml": 'extend = "ci/base.toml"', "ci/base.toml": 'exclude = ["/old.c"]'})
    assert reported(tree.write({"m.c": UNUSED, "old.c": UNUSED})) == ["m.c"]


@pytest.mark.parametrize(
    ("other", "complaint"), [("gone", "which is no file"), (".hdrlint.toml", "in a loop")]
)
def test_a_bad_extend_gets_one_line(tree, other, complaint):
    run = tree.write({".hdrlint.toml": f'extend = "{other}"'}).run()
    assert (run.code, run.err.count("\n"), complaint in run.err) == (2, 1, True)


@pytest.fixture
def superproject(tree):
    tree.write({"../kit/k.c": UNUSED, "../kit/k.h": "#pragma once\nint k(void);\n"})
    tree.write({"m.c": '#include "libs/kit/k.h"\n'})
    tree.shell(f"(cd ../kit && {COMMIT}) && {COMMIT} && {GIT} submodule -q add ../kit libs/kit")
    return tree


@pytest.mark.parametrize("path", [".", "libs", "libs/kit", "libs/kit/k.c"])
def test_a_submodule_is_neither_reported_nor_edited(superproject, path):
    run = superproject.run("--fix", "--unsafe-fixes", path)
    assert (run.code, superproject.read("libs/kit/k.c")) == (0, UNUSED)
    assert ("part of a submodule" in run.err) == ("kit" in path)


def test_a_submodule_is_read(superproject):
    assert superproject.places() == ["unused-include m.c:1"]


def test_a_submodule_is_checked_from_inside_or_if_taken_back(superproject, monkeypatch):
    with monkeypatch.context() as inside:
        inside.chdir("libs/kit")
        assert reported(superproject) == ["k.c"]
    superproject.write({".hdrlint.toml": 'vendored = ["!/libs/kit/"]'})
    assert reported(superproject) == ["libs/kit/k.c", "m.c"]


def test_clones_in_a_plain_folder_are_the_project(tree):
    tree.write({"a/m.c": UNUSED, "b/m.c": UNUSED}).shell("git init -q a && git init -q b")
    assert reported(tree) == ["a/m.c", "b/m.c"]
