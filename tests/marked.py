"""Small projects that mark the lines where a rule should report."""

import re
from textwrap import dedent

import pytest

MARK = "/*!*/"


def files_of(text):
    """Split a text into files, at lines such as `== src/main.c`."""
    _, *parts = re.split(r"(?m)^== (.*)\n", dedent(text))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def projects(**texts):
    return pytest.mark.parametrize("text", texts.values(), ids=texts.keys())


def marked_lines(files):
    return sorted(
        f"{name}:{number}"
        for name, content in files.items()
        for number, line in enumerate(content.splitlines(), 1)
        if MARK in line
    )


def assert_reports_marks(tree, rule, text):
    files = files_of(text)
    findings = tree.write(files).findings("--select", rule)
    found, marked = sorted(f"{f['path']}:{f['line']}" for f in findings), marked_lines(files)
    assert found == marked, f"reported {found}, marked {marked}"


def fix(tree, rule, text, *options):
    """Fix a project, and check that nothing is left to report."""
    tree.write(files_of(text)).run("--select", rule, "--fix", *options)
    assert tree.places("--select", rule) == []


def safety(tree, rule, text):
    findings = tree.write(files_of(text)).findings("--select", rule)
    return [finding["fix"] and finding["fix"]["safety"] for finding in findings]
