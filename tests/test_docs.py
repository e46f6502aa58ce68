"""The commands and links in the manual work."""

import json
import re
import shlex

import pytest
from conftest import REPOSITORY

from hdrlint.cli.arguments import parse_arguments

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(page):
    blocks = re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    lines = re.findall(r"(?m)^(?:\$ )?hdrlint (.*)", "".join(blocks))
    return [shlex.split(re.split(r" [|<>#] ", line)[0]) for line in lines]


def test_the_example_has_the_findings_that_the_readme_promises(tree):
    assert tree.copy(REPOSITORY / "testdata/example").places() == [
        "unused-include src/main.c:1",
        "transitive-include src/main.c:8",
        "leaked-include src/utils.h:3",
    ]


@pytest.mark.parametrize("page", ["README.md", "docs/adoption.md"])
def test_a_newcomer_can_follow_the_commands(page, tree):
    tree.copy(REPOSITORY / "testdata/example")
    (tree.root / ".hdrlint.toml").unlink()
    git = "git -c user.name=a -c user.email=a@example.com"
    tree.shell(f"git init -q && git add . && {git} commit -qm one")
    tree.shell("git update-ref refs/remotes/origin/main HEAD")
    entry = {"directory": "..", "file": "src/main.c", "command": "gcc -c src/main.c"}
    tree.write({"build/compile_commands.json": json.dumps([entry])})
    plain = [
        command for command in commands(REPOSITORY / page) if "--stdin-filename" not in command
    ]
    runs = [tree.run(*command) for command in plain]
    assert [run.err for run in runs if run.code > 1] == []
    assert tree.run().code == 0


def test_every_command_in_the_manual_is_accepted():
    shown = [command for page in PAGES for command in commands(page)]
    assert {parse_arguments(command).command for command in shown} >= {"check", "init", "rule"}


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
