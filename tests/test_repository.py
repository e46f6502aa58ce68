"""Which files of a repository are known, and which of them are the project's own."""

import os

import pytest

from hdrlint.project.tree import list_tree

UNUSED = "#include <math.h>\nint a;\n"
GIT = "git -c user.name=a -c user.email=a@localhost -c protocol.file.allow=always"
COMMIT = f"git init -q && git add -A && {GIT} commit -qm c"


@pytest.fixture(autouse=True)
def own_git_configuration(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))


def reported(tree, *arguments):
    return [f["path"] for f in tree.findings("--select", "unused-include", *arguments)]


def listed(tree, which):
    return [os.path.relpath(path) for path in getattr(list_tree(str(tree.root)), which)]


def test_a_tracked_file_that_matches_gitignore_is_the_projects_own(tree):
    tree.write({"a.c": UNUSED, "core/log.c": UNUSED}).shell(COMMIT)
    tree.write({".gitignore": "core\n", "core/scratch.c": UNUSED, "new.c": UNUSED})
    assert reported(tree) == ["a.c", "core/log.c", "new.c"]


def test_all_of_gits_ignore_files_count(tree, monkeypatch):
    tree.write(dict.fromkeys(["sub/a.c", "sub/gen/b.c", "sub/mine.c", "sub/local.c"], UNUSED))
    tree.shell("git init -q")
    tree.write({".gitignore": "gen/", ".git/info/exclude": "local.c", "sub/.hdrlint.toml": ""})
    tree.write({"../home/.config/git/ignore": "mine.c"})
    monkeypatch.chdir("sub")
    assert reported(tree) == ["a.c"]


@pytest.mark.parametrize("odd", ["*.[a-Z]~", "!", "a\\", "[[:nothing:]"])
@pytest.mark.parametrize("setup", ["true", "git init -q"])
def test_an_odd_line_does_not_void_a_gitignore(tree, odd, setup):
    tree.write({".gitignore": f"x/\n{odd}\ny/\n", "a.c": UNUSED, "x/a.c": UNUSED, "y/a.c": UNUSED})
    tree.shell(setup)
    assert reported(tree) == ["a.c"]


def test_a_repository_is_walked_if_git_is_absent_or_refuses(tree, monkeypatch):
    tree.write({".gitignore": "b.c", "a.c": UNUSED, "b.c": UNUSED, "c.c": UNUSED}).shell(COMMIT)
    tree.write({".git/index": "damaged", ".git/info/exclude": "c.c"})
    assert reported(tree) == ["a.c"]
    monkeypatch.setenv("PATH", "")
    assert reported(tree) == ["a.c"]


def test_listing_runs_no_program_that_the_repository_names(tree):
    tree.write({"mark": '#!/bin/sh\ntouch "$OUT/ran"\n', ".gitattributes": "* filter=x\n"})
    tree.write({"a.c": "", "inner/b.c": ""}).shell(f"chmod +x mark; cd inner; {COMMIT}")
    tree.shell(COMMIT)
    for key in "core.fsmonitor", "filter.x.clean", "filter.x.process", "pager.ls-files":
        tree.shell(f'git config {key} "$PWD/mark" && git -C inner config {key} "$PWD/mark"')
    assert reported(tree.write({"a.c": UNUSED})) == ["a.c"]
    assert tree.shell('ls "$OUT"') == ""


def test_sources_stay_known_where_cmake_was_run_among_them(tree):
    tree.write({"a.c": UNUSED, "lib/b.c": UNUSED}).shell(COMMIT)
    tree.write({"lib/CMakeCache.txt": "", "out/CMakeCache.txt": "", "out/c.c": UNUSED})
    assert reported(tree) == ["a.c", "lib/b.c"]


@pytest.mark.parametrize("setup", ["true", COMMIT])
def test_the_files_that_are_not_linted_are_known(tree, setup):
    others = [".ci/probe.c", "boot.S", "local/a.c", "local/b.S", "parse.y"]
    unknown = ["local/a.o", "build/a.c", "node_modules/a.c", "out/CMakeCache.txt", "out/a.c"]
    tree.write(dict.fromkeys(["a.c", *others, *unknown, ".venv/pyvenv.cfg", ".venv/a.h"], ""))
    tree.write({".gitignore": "local/\nbuild/\nnode_modules/\n"})
    tree.shell(f"ln -s a.c link.c && {setup}")
    assert listed(tree, "files") == ["a.c"]
    assert listed(tree, "others") == sorted([*others, ".gitignore", "link.c"])


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_file_outside_a_sparse_checkout_is_absent_and_a_deleted_one_is_not(tree, index):
    tree.write(dict.fromkeys(["app/a.c", "lib/b.c", "lib/c.c"], UNUSED)).shell(COMMIT)
    tree.shell(f"git sparse-checkout set --cone {index} lib && rm lib/c.c")
    assert (listed(tree, "files"), listed(tree, "absent")) == (["lib/b.c"], ["app/a.c"])
