"""A hook's run on the files of a commit that breaks some other file."""

import pytest
from adoption import commit

HEADER = """\
#pragma once
#define LIMIT 3
typedef int handle;
handle acquire(void);
#ifdef OLD_LIBRARY
int lib_poll(void);
#endif
"""
USER = """\
#include <lib/lib.h>
#include "pool.h"
int main(void) { handle h = acquire(); return h + LIMIT + lib_poll(); }
"""


@pytest.fixture
def pool(tree):
    return commit(tree.write({"pool.h": HEADER, "main.c": USER, "other.c": USER}))


def hook(tree, *paths):
    return [
        (each["rule"], each["path"], each["symbol"] or each["header"])
        for each in tree.findings("--force-exclude", "--", *paths)
    ]


@pytest.mark.parametrize("name", ["LIMIT", "handle", "acquire"])
def test_a_name_in_use_goes(pool, name):
    pool.write({"pool.h": HEADER.replace(name, "renamed")})
    assert hook(pool, "pool.h") == [("missing-include", f, name) for f in ("main.c", "other.c")]


def test_a_stand_in_for_a_librarys_name_may_go(pool):
    assert hook(pool.write({"pool.h": HEADER.replace("lib_poll", "unused")}), "pool.h") == []


def test_a_name_may_move_to_a_header_that_cannot_be_read(pool):
    moved = HEADER.replace("#define LIMIT 3", "#include <lib/limits.h>")
    assert hook(pool.write({"pool.h": moved}), "pool.h") == []


def test_a_header_is_renamed(pool):
    pool.shell("git mv pool.h handles.h")
    lost = [("unresolved-include", name, '"pool.h"') for name in ("main.c", "other.c")]
    assert hook(pool, "handles.h") == lost


def test_a_header_that_never_was_in_the_tree_is_not_the_commits_fault(tree):
    commit(tree.write({"main.c": '#include "elsewhere.h"\n', "new.c": "int n;\n"}))
    assert hook(tree, "new.c") == []


def test_the_same_files_pass_once_they_are_committed(pool):
    assert hook(pool.write({"pool.h": HEADER.replace("LIMIT", "MOST")}), "pool.h")
    assert hook(commit(pool), "pool.h") == []
