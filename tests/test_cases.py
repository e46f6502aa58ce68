"""The small projects in testdata/cases, each with a known right answer."""

import re
from collections import Counter

import pytest
import tomli
from canary import findings_beside_canary
from conftest import REPOSITORY

CASES = sorted(path.parent for path in (REPOSITORY / "testdata/cases").glob("*/case.toml"))
FIXED_IN_SOURCES = ("transitive-include", "missing-include", "unused-include")

pytestmark = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def specification(case):
    return tomli.loads((case / "case.toml").read_text())


def matching(pattern, places):
    return [place for place in places if re.match(rf"{re.escape(pattern)}($|[ :])", place)]


def sources_that_keep_includes(case):
    """Headers are left out, since an umbrella would export a canary."""
    forbidden = "\n".join(specification(case)["forbid"])
    return sorted({*re.findall(r"(?m)^unused-include (.+\.(?:c|cc|cpp))(?::\d+)?$", forbidden)})


def other_lines(data):
    """Return the lines that no fix may touch, with their endings."""
    lines = data.split(b"\n")
    return [line for line in lines if not re.fullmatch(rb"\s*(?:#.*|struct \w+;)?\s*", line)]


def kinds(findings):
    """A leaked include that stays is merely unused, once the source has its own."""
    return Counter(finding["rule"].replace("leaked", "unused") for finding in findings)


def test_findings(case, tree):
    places = tree.copy(case).places()
    assert [
        pattern for pattern in specification(case)["expect"] if not matching(pattern, places)
    ] == []
    assert [
        place for pattern in specification(case)["forbid"] for place in matching(pattern, places)
    ] == []
    for source in sources_that_keep_includes(case):
        findings_beside_canary(tree, source, ".", source)  # named, as it may be generated


def test_output_and_patch(case, tree, snapshot):
    tree.copy(case)
    snapshot.snapshot_dir = REPOSITORY / "tests/snapshots"
    text = tree.run().out + "\n" + tree.run("--diff").out
    snapshot.assert_match(text.encode(), f"{case.name}.txt")


def test_fix_leaves_a_project_that_builds(case, tree):
    tree.copy(case).run("--fix")
    left = [re.sub(r":\d+$", "", place) for place in tree.places()]
    for pattern in specification(case)["expect"]:
        rule, _, file = re.sub(r":\d+$", "", pattern).partition(" ")
        is_source = not file.endswith((".h", ".hpp"))
        if rule == "missing-guard" or (rule in FIXED_IN_SOURCES and is_source):
            assert f"{rule} {file}" not in left
    for command in specification(case)["build"]:
        tree.shell(command)


@pytest.mark.parametrize("options", [(), ("--unsafe-fixes",)], ids=["safe", "unsafe"])
def test_fix_converges_and_touches_nothing_else(case, tree, options):
    original = tree.copy(case).contents()
    before = tree.findings()
    tree.run("--fix", *options)
    fixed = tree.contents()
    after = tree.findings()

    assert [f for f in after if f["fix"] and f["fix"]["safety"] == "safe"] == []
    assert not kinds(after) - kinds(before)
    tree.run("--fix", *options)
    assert tree.contents() == fixed

    for name, data in original.items():
        assert other_lines(fixed[name]) == other_lines(data)
        assert data.endswith(b"\n") == fixed[name].endswith(b"\n")
