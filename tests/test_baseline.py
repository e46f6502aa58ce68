import pytest
from adoption import GIT, LEANER, LEGACY, MAIN, WITHOUT_STDLIB, commit

TITLE = "# hdrlint baseline, version 1\n"


@pytest.fixture
def legacy(tree):
    tree.write(LEGACY | {".hdrlint.toml": 'baseline = "accepted"'})
    assert tree.run("--write-baseline", "accepted").code == 0
    return tree


def entries(tree):
    return [line.split("\t") for line in tree.read("accepted").splitlines() if line[0] != "#"]


def test_the_file_is_sorted_and_holds_no_lines(legacy):
    assert legacy.read("accepted").startswith(TITLE)
    assert entries(legacy) == [
        ["src/main.c", "transitive-include", "<stdlib.h>", "1"],
        ["src/main.c", "unused-include", "<ctype.h>", "1"],
        ["tool/tool.c", "unused-include", "<math.h>", "1"],
    ]


def test_only_new_findings_fail(legacy):
    run = legacy.run()
    assert run.code == 0
    assert "3 findings are in the baseline" in run.out
    legacy.write({"src/main.c": "#include <signal.h>\n" + MAIN})
    assert legacy.places() == ["unused-include src/main.c:1"]
    assert len(legacy.places("--no-baseline")) == 4


def test_moving_code_and_changing_line_endings_fails_nothing(legacy):
    first, second, drop, quit = MAIN.splitlines()
    legacy.write({"src/main.c": "\r\n\r\n".join([second, first, quit, drop, ""]).encode()})
    legacy.write({"accepted": legacy.read("accepted").replace("\n", "\r\n").encode()})
    assert legacy.places() == []


def test_blanks_at_the_ends_of_lines_do_no_harm(legacy):
    assert legacy.write({"accepted": legacy.read("accepted").replace("\n", " \t\n")}).places() == []


def test_a_file_is_followed_to_another_folder(legacy):
    legacy.shell("mv src lib")
    assert legacy.places() == []


def test_one_more_of_the_same_is_new(tree):
    twice = "#include <stdio.h>\n#include <stdio.h>\nFILE *log;\n"
    tree.write({"a.c": twice}).run("--write-baseline", "accepted")
    tree.write({"a.c": "#include <stdio.h>\n" + twice})
    assert tree.places("--baseline", "accepted") == ["duplicate-include a.c:3"]


def test_fixed_findings_are_counted_only_where_the_run_looked(legacy):
    legacy.write({"tool/tool.c": "int tool;\n"})
    assert "1 finding of the baseline has been fixed" in legacy.run().out
    assert "fixed" not in legacy.run("src").out
    assert "fixed" not in legacy.run("--select", "missing-guard").out


@pytest.mark.parametrize("part", [["src"], ["--exclude", "tool"], ["--select", "missing-guard"]])
def test_a_partial_run_keeps_the_other_entries(legacy, part):
    before = entries(legacy)
    legacy.write({"tool/tool.c": "int tool;\n"}).run("--write-baseline", "accepted", *part)
    assert entries(legacy) == before


def test_a_whole_run_drops_deleted_files(legacy):
    legacy.shell("rm tool/tool.c")
    legacy.run("--write-baseline", "accepted")
    assert {entry[0] for entry in entries(legacy)} == {"src/main.c"}


def test_a_named_header_reports_its_includers_under_their_usual_keys(legacy):
    legacy.write({"src/store.h": WITHOUT_STDLIB, "src/main.c": LEANER})
    assert legacy.places("src/store.h") == ["missing-include src/main.c:2"]
    legacy.run("--write-baseline", "accepted")
    assert legacy.places("src/store.h") == []


def test_fix_leaves_accepted_findings_alone(legacy):
    legacy.write({"src/main.c": "#include <signal.h>\n" + MAIN})
    assert legacy.run("--fix").code == 0
    assert legacy.read("src/main.c") == MAIN


def test_awkward_names_survive(tree):
    names = ["#1 50%.c", "tab\there.c", "e\u0301.c", "\udcff.c"]
    tree.write(dict.fromkeys(names, LEGACY["tool/tool.c"])).run("--write-baseline", "accepted")
    assert len(entries(tree)) == 4
    tree.shell("mv e\u0301.c \u00e9.c")
    assert tree.places("--baseline", "accepted") == []


def test_branches_that_fix_different_files_merge(legacy):
    commit(legacy).shell("git switch -q -c other")
    legacy.write({"tool/tool.c": "int tool;\n"}).run("--write-baseline", "accepted")
    commit(legacy).shell("git switch -q main")
    legacy.write({"src/main.c": "#include <stdlib.h>\n" + MAIN}).run("--write-baseline", "accepted")
    commit(legacy).shell(f"{GIT} merge -q --no-edit other")
    assert entries(legacy) == [["src/main.c", "unused-include", "<ctype.h>", "1"]]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# hdrlint baseline, version 7\n", "version 7"),
        (TITLE + "<<<<<<< HEAD\n=======\n>>>>>>> other\n", "merge conflict"),
        (TITLE + "a.c unused-include\n", "line 2"),
        ("int main(void);\n", "not a baseline"),
    ],
)
def test_a_bad_file_is_explained_and_never_overwritten(legacy, text, complaint):
    legacy.write({"accepted": text})
    for run in legacy.run(), legacy.run("--write-baseline", "accepted"):
        assert run.code == 2
        assert complaint in run.err
    assert legacy.read("accepted") == text


def test_a_missing_file_accepts_nothing(legacy):
    legacy.shell("rm accepted")
    assert legacy.run("--baseline", "accepted").code == 2
    run = legacy.run()
    assert run.code == 1
    assert "--write-baseline accepted" in run.err


def test_the_configured_file_must_be_in_the_project(legacy):
    legacy.write({".hdrlint.toml": 'baseline = "../out/accepted"'}).shell('mv accepted "$OUT"')
    assert "must be a file in the project" in legacy.run().err


@pytest.mark.parametrize("option", ["--write-baseline", "-o"])
@pytest.mark.parametrize("name", ["link", "folder/file"])
def test_nothing_is_written_through_a_link(legacy, option, name):
    legacy.shell('ln -s "$OUT/file" link && ln -s "$OUT" folder')
    run = legacy.run(option, name)
    assert run.code == 2
    assert "symbolic link" in run.err
    assert legacy.shell('ls "$OUT"') == ""
