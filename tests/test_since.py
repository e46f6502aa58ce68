import pytest
from adoption import LEANER, LEGACY, MAIN, STORE, WITHOUT_STDLIB, commit

SINCE = "--since", "main"
UNUSED = "#include <signal.h>\n"


@pytest.fixture
def branch(tree):
    user = '#include "store.h"\nvoid use(void) { store_get(); }\n'
    wrapper = '#pragma once\n#include "store.h"\nstatic inline void wrap(void) { store_get(); }\n'
    leaning = '#include "wrap.h"\nvoid lean(void) { wrap(); store_get(); }\n'
    tree.write(LEGACY | {"tool/use.c": user, "tool/wrap.h": wrapper, "tool/lean.c": leaning})
    commit(tree).shell("git switch -q -c topic")
    return tree


def test_old_findings_are_counted_and_do_not_fail(branch):
    run = branch.run(*SINCE)
    assert run.code == 0
    assert "4 findings were already there at main" in run.out


def test_committed_edited_and_untracked_findings_are_new(branch):
    commit(branch.write({"src/main.c": UNUSED + MAIN}))
    branch.write({"tool/tool.c": UNUSED + LEGACY["tool/tool.c"], "new.c": UNUSED + "int fresh;\n"})
    expected = [f"unused-include {name}:1" for name in ("new.c", "src/main.c", "tool/tool.c")]
    assert branch.places(*SINCE) == expected


def test_a_finding_caused_in_an_untouched_file_is_new(branch):
    commit(branch.write({"src/main.c": LEANER})).write({"src/store.h": WITHOUT_STDLIB})
    for paths in [], ["src/store.h"]:
        assert branch.places("--since", "HEAD", *paths) == ["missing-include src/main.c:2"]


def test_a_repository_with_sha256_names(tree):
    tree.write(LEGACY).shell("git init -q -b main --object-format=sha256")
    commit(tree).write({"src/main.c": UNUSED + MAIN})
    assert tree.places(*SINCE) == ["unused-include src/main.c:1"]


def test_a_deleted_header_is_missed(branch):
    branch.shell("rm tool/wrap.h")
    assert "unresolved-include tool/lean.c:1" in branch.places(*SINCE)


def test_the_merge_base_counts_and_not_the_tip(branch):
    branch.shell("git switch -q main")
    commit(branch.write({"tool/tool.c": "int tool;\n"})).shell("git switch -q topic")
    assert branch.places(*SINCE) == []


@pytest.mark.parametrize(
    "move",
    [
        "git mv src/main.c src/start.c",
        "mv src/main.c tool/start.c",
        "mv src lib",
        "mkdir base && mv src/store.h base",
        "mv src/store.h src/depot.h && sed -i s/store.h/depot.h/ src/*.c tool/*",
    ],
)
def test_renames_are_followed(branch, move):
    branch.shell(move)
    assert len(branch.places()) == 4
    assert branch.places(*SINCE) == []
    assert branch.places(*SINCE, "tool") == []


def test_a_folder_with_namesakes_moves_as_one(tree):
    files = {"main.c": '#include "os.h"\nint main(void) { return any(); }\n'}
    for folder, name in ("lib", "any"), ("lib/one", "one"):
        files[f"{folder}/os.h"] = f"#pragma once\n#include <stdio.h>\nint {name}(void);\n"
        files[f"{folder}/os.c"] = f'#include "os.h"\nint {name}(void) {{ return EOF; }}\n'
    commit(tree.write(files)).run("-I", "lib", "--write-baseline", "accepted")
    tree.shell("mv lib base")
    assert len(tree.places("-I", "base")) == 2
    assert tree.places("-I", "base", *SINCE) == []
    assert tree.places("-I", "base", "--baseline", "accepted") == []


def test_a_rename_that_strands_an_includer_is_new(branch):
    branch.shell("mv tool/wrap.h tool/cover.h")
    assert "unresolved-include tool/lean.c:1" in branch.places(*SINCE)


def test_a_project_below_the_top_of_the_repository(branch, monkeypatch):
    branch.write({"src/.hdrlint.toml": "", "src/main.c": UNUSED + MAIN})
    monkeypatch.chdir("src")
    assert branch.places(*SINCE) == ["unused-include main.c:1"]


def test_fix_repairs_only_what_is_new(branch):
    branch.write({"src/main.c": UNUSED + MAIN})
    assert branch.run("--fix", *SINCE).code == 0
    assert branch.read("src/main.c") == MAIN


@pytest.mark.parametrize("ref", ["nowhere", "--output=file"])
def test_an_unknown_ref(branch, ref):
    run = branch.run(f"--since={ref}")
    assert run.code == 2
    assert f"no commit `{ref}`" in run.err


def test_a_shallow_clone(branch, monkeypatch):
    commit(branch.write({"src/main.c": UNUSED + MAIN}))
    branch.shell('git clone -q --depth 1 --no-single-branch "file://$PWD" ../clone')
    monkeypatch.chdir("../clone")
    assert "git fetch --unshallow" in branch.run("--since", "origin/main").err


def test_a_partial_clone_is_not_completed(branch, monkeypatch):
    commit(branch.write({"src/main.c": UNUSED + MAIN}))
    branch.shell("git config uploadpack.allowFilter true")
    branch.shell('git clone -q --filter=blob:none --no-checkout "file://$PWD" ../clone')
    monkeypatch.chdir("../clone")
    assert "without --filter" in branch.run("--since", "origin/main").err


def test_no_repository_and_no_git(tree, monkeypatch):
    assert "needs a git repository" in tree.write(LEGACY).run(*SINCE).err
    monkeypatch.setenv("PATH", "")
    assert "needs git on the PATH" in tree.run(*SINCE).err


def test_no_program_that_the_repository_names_is_run(branch):
    branch.write({"mark": '#!/bin/sh\ntouch "$OUT/ran"\n', ".gitattributes": "* filter=x diff=x\n"})
    branch.write({"src/store.h": STORE + "\n"}).shell("chmod +x mark")
    for key in "core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv":
        branch.shell(f'git config {key} "$PWD/mark"')
    branch.shell("mkdir -p .git/hooks && cp mark .git/hooks/post-index-change")
    assert branch.run(*SINCE).code == 0
    assert branch.shell('ls "$OUT"') == ""
