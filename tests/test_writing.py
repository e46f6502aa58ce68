"""`--fix` changes every file or none, and `--diff` prints a patch that git accepts."""

import errno
import itertools
import os
import stat
import subprocess
import sys
import tempfile

import pytest

LEAKY = {
    "store.h": "#pragma once\n#include <stdio.h>\nint load(void);\n",
    "store.c": '#include "store.h"\nint load(void) { return getchar(); }\n',
    "main.c": '#include "store.h"\nint main(void) { return load() + puts(""); }\n',
}
UNUSED = b"#include <math.h>\nint a;\n"


def on_call(monkeypatch, module, name, number, action):
    """Run an action just before one of the calls to a function."""
    real, calls = getattr(module, name), itertools.count()

    def wrapper(*arguments, **options):
        if next(calls) == number:
            action()
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, wrapper)


def raising(error):
    def action():
        raise error

    return action


def test_modes_are_kept_and_nothing_is_left_behind(tree):
    tree.write(LEAKY)
    os.chmod("main.c", 0o751)
    assert tree.run("--fix").code == 0
    assert "stdio" in tree.read("main.c") and "stdio" not in tree.read("store.h")
    assert stat.S_IMODE(os.stat("main.c").st_mode) == 0o751
    assert tree.contents().keys() == LEAKY.keys()


def test_a_read_only_file_stops_the_whole_plan(tree):
    before = tree.write(LEAKY).contents()
    os.chmod("store.h", 0o444)
    run = tree.run("--fix")
    assert run.code == 2 and "store.h is read-only; no file was changed" in run.err
    assert tree.contents() == before


def test_an_edit_during_the_write_is_kept(tree, monkeypatch):
    before = tree.write(LEAKY).contents()
    on_call(monkeypatch, tempfile, "mkstemp", 0, lambda: tree.write({"main.c": "int mine;"}))
    run = tree.run("--fix")
    assert run.code == 2 and "main.c changed while" in run.err
    assert tree.contents() == before | {"main.c": b"int mine;"}


def test_an_edit_during_the_analysis_is_kept(tree, monkeypatch):
    from hdrlint.cli import fixing

    tree.write({"a.c": UNUSED})
    saved = b"int mine;\n" + UNUSED
    on_call(monkeypatch, fixing, "plan", 0, lambda: tree.write({"a.c": saved}))
    run = tree.run("--fix")
    assert run.code == 2 and "a.c" in run.err and "changed while" in run.err
    assert tree.contents() == {"a.c": saved}


# Either include may go, as long as the other stays.
TWO_ROUTES = {
    "a.h": "#pragma once\n#include <stdint.h>\n#define A 0\n",
    "b.h": "#pragma once\n#include <stdint.h>\n#define B 0\n",
    "main.c": '#include "a.h"\n#include "b.h"\nint main(void) { return (uint8_t)A + B; }\n',
    "other.c": "int other;\n",
}


@pytest.mark.parametrize(("module", "name"), [(tempfile, "mkstemp"), (os, "replace")])
def test_a_fix_backs_out_if_a_file_that_it_counts_on_changes(tree, monkeypatch, module, name):
    before = tree.write(TWO_ROUTES).contents()
    edit = {"b.h": b"#pragma once\n#define B 0\n"}
    on_call(monkeypatch, module, name, 0, lambda: tree.write(edit))
    run = tree.run("--fix", "a.h")
    assert run.code == 2 and "b.h changed while" in run.err
    assert tree.contents() == before | edit


def test_an_edit_to_an_unrelated_file_stops_no_fix(tree, monkeypatch):
    on_call(monkeypatch, tempfile, "mkstemp", 0, lambda: tree.write({"other.c": "int mine;"}))
    assert tree.write(TWO_ROUTES).run("--fix", "a.h").code == 0
    assert "stdint" not in tree.read("a.h")


def test_a_second_fix_waits_for_the_first(tree, monkeypatch):
    command, second = [sys.executable, "-m", "hdrlint", "--fix", "b.h"], []

    def start_second():
        second.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        assert b"waiting for another" in second[0].stderr.readline()

    on_call(monkeypatch, tempfile, "mkstemp", 0, start_second)
    assert tree.write(TWO_ROUTES).run("--fix", "a.h").code == 0
    assert second[0].communicate()[1] == b""
    assert ["stdint" in tree.read(name) for name in ("a.h", "b.h")] == [False, True]


def test_a_fix_needs_no_cache_folder(tree, monkeypatch):
    monkeypatch.setenv("HDRLINT_CACHE_DIR", str(tree.write({"a.c": UNUSED}).root / "a.c/cache"))
    assert (tree.run("--fix").code, tree.read("a.c")) == (0, "int a;\n")


@pytest.mark.parametrize("options", [[], ["--fix"], ["--fix", "--unsafe-fixes"]])
def test_no_option_is_offered_for_a_fix_that_it_would_not_make(tree, options):
    out = tree.write(LEAKY).run(*options, "store.h").out
    assert "1 fix cannot be made" in out and "--unsafe-fixes" not in out


@pytest.mark.parametrize(("count", "is_named"), [(1, False), (30, True)])
def test_a_large_fix_names_verify(tree, count, is_named):
    out = tree.write({f"{number}.c": UNUSED for number in range(count)}).run("--fix").out
    assert ("--verify" in out) == is_named


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize(("module", "name"), [(tempfile, "mkstemp"), (os, "replace")])
@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), 2, "No space left; no file was changed"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failure_undoes_everything(tree, monkeypatch, module, name, number, error, code, message):
    before = tree.write(LEAKY).contents()
    on_call(monkeypatch, module, name, number, raising(error))
    run = tree.run("--fix")
    assert run.code == code and message in run.err
    assert tree.contents() == before


def test_the_tree_builds_wherever_the_process_is_killed(tree, monkeypatch):
    tree.write(LEAKY)
    real, states = os.replace, []

    def replace(source, destination):
        real(source, destination)
        states.append(tree.shell("gcc -fsyntax-only -Werror=implicit-function-declaration *.c"))

    monkeypatch.setattr(os, "replace", replace)
    assert tree.run("--fix").code == 0
    assert len(states) >= len(LEAKY)


@pytest.mark.parametrize("named", [".", "link.c", "folder", "folder/a.c"])
def test_nothing_is_written_through_a_link_that_leaves_the_project(tree, named):
    outside = tree.root.parent / "out"
    (outside / "a.c").write_bytes(UNUSED)
    tree.write({".hdrlint.toml": "", "main.c": '#include "link.c"\n'})
    (tree.root / "link.c").symlink_to(outside / "a.c")
    (tree.root / "folder").symlink_to(outside)
    for arguments in ([named], [named, "main.c"]):
        run = tree.run("--fix", "--unsafe-fixes", *arguments)
        assert "math.h" not in run.out
        assert (outside / "a.c").read_bytes() == UNUSED


def test_git_applies_the_patch(tree):
    tree.write(LEAKY).write(
        {
            "crlf.c": UNUSED.replace(b"\n", b"\r\n"),
            "cr.c": UNUSED.replace(b"\n", b"\r"),
            "bom.c": b"\xef\xbb\xbf" + UNUSED,
            "utf16.c": UNUSED.decode().encode("utf-16"),
            "latin1.c": UNUSED + b"// \xe9\x85\x0c\n",
            "unended.c": b"int a;\n#include <math.h>",
            "emptied.c": b"#include <math.h>\n",
            "a folder/a b.c": UNUSED,
            'é"\t.c': UNUSED,
        }
    )
    before = tree.contents()
    assert tree.run("--diff", "-o", os.environ["OUT"] + "/patch").code == 1
    assert tree.contents() == before
    tree.run("--fix")
    fixed = tree.contents()
    assert all(fixed[name] != before[name] for name in before)
    tree.write(before).shell("git apply $OUT/patch")
    assert tree.contents() == fixed
    assert tree.run("--diff") == (0, "", "")


def test_the_patch_is_coloured_and_printable_on_a_terminal(tree, monkeypatch):
    tree.write({"a.c": UNUSED + b"// \x1b]0;title\x07\n"})
    assert tree.run("--diff").out.startswith("--- a/a.c\n+++ b/a.c\n@@")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    out = tree.run("--diff").out
    assert "\x1b[31m-#include <math.h>" in out and "\x1b]" not in out
