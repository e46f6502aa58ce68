"""The examples in the rules' manual pages, and the docs that are made from those pages."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import REPOSITORY

from hdrlint.api.model import all_rules

each_rule = pytest.mark.parametrize("name", all_rules())


def example(manual, heading):
    """Return the files under a heading. The first line of each block names its file."""
    section = manual.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"(?s)```\w+\n(?://|#) (\S+)\n(.*?)```", section))


def lint(tree, name, *headings):
    for heading in headings:
        tree.write(example(all_rules()[name].manual, heading))
    return tree.findings("--extend-select", name)


@each_rule
def test_bad_example_is_reported_once(name, tree):
    assert [finding["rule"] for finding in lint(tree, name, "Bad")] == [name]


@each_rule
def test_good_example_is_clean(name, tree):
    assert lint(tree, name, "Bad", "Good") == []


@each_rule
def test_fix_cures_the_bad_example_and_converges(name, tree):
    has_fix = all(finding["fix"] for finding in lint(tree, name, "Bad"))
    bad = tree.contents()
    command = "--extend-select", name, "--fix", "--unsafe-fixes"
    assert tree.run(*command).code == (0 if has_fix else 1)
    fixed = tree.contents()
    assert (fixed != bad) == has_fix
    tree.run(*command)
    assert tree.contents() == fixed


@each_rule
def test_manual_page(name, tree):
    page = tree.run("rule", name).out
    assert re.findall("(?m)^## (.*)", page)[:3] == ["Why", "Bad", "Good"]
    assert re.search(f"(?m)^{name} ", tree.run("rule").out)


def test_unknown_rule_gets_a_suggestion(tree):
    run = tree.run("rule", "missing-gaurd")
    assert run.code == 2
    assert "missing-guard" in run.err


def test_reference_is_current(tree):
    written = (REPOSITORY / "docs/rules.md").read_text()
    assert written == tree.run("rule", "ALL").out, "run: hdrlint rule ALL > docs/rules.md"


def test_every_replaced_check_is_mapped_to_its_rule():
    rows = (REPOSITORY / "docs/coming-from.md").read_text().splitlines()
    unmapped = [
        (check, rule.name)
        for rule in all_rules().values()
        for check in rule.replaces
        if not any(f"`{check}`" in row and f"`{rule.name}`" in row for row in rows)
    ]
    assert unmapped == []


def test_a_rule_is_added_by_one_file(tree, tmp_path):
    guide = (REPOSITORY / "docs/adding-a-rule.md").read_text()
    name, code = re.search(r"(?s)````python\n# rules/(\w+)\.py\n(.*?)````", guide).groups()
    package = tmp_path / "installed/hdrlint"
    shutil.copytree(REPOSITORY / "hdrlint", package)
    shutil.copytree(REPOSITORY / "rules", package / "rules")
    (package / f"rules/{name}.py").write_text(code)
    manual = re.sub(r"(?m)^    ", "", code)

    def output(heading):
        tree.write(example(manual, heading))
        command = [sys.executable, "-m", "hdrlint", "--output-format", "concise"]
        environment = {**os.environ, "PYTHONPATH": str(package.parent)}
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    first_line = output("Bad").splitlines()[0]
    assert f"[{name.replace('_', '-')}]" in first_line
    assert first_line in guide
    assert "warning" not in output("Good")
