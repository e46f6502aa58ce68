"""The commands and links in the manual work."""

import json
import os
import re
import subprocess
import sysconfig

import pytest
from adoption import commit
from conftest import COMMAND_NOT_FOUND, REPOSITORY, needs_gcc

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

BLOCK_OR_SPAN = re.compile(r"(?ms)^(`{3,})(\w*)\n(.*?)^\1$|`([^`]+)`")
RUNNABLE_SPAN = re.compile(r"^(?:\w+=\w+ )?(?:hdrlint|python -m \w+|pytest) [^\[].*")
# Installs, and what works on their results or on the benchmarks' downloads.
NEEDS_NETWORK = re.compile(
    r"\b(?:pip|apt-get|micromamba|npm|code) |-m (?:venv|benchmarks|tools)|bin/activate|^export PATH"
)
PLACEHOLDERS = {"FILE": "src/main.c", "HEADER": "utils.h", "NAME": "unused-include"}
FINDINGS_ARE_NO_FAILURE = 'hdrlint() { command hdrlint "$@" || [ $? = 1 ]; }'


def commands(page):
    """Yield the commands in a page's shell blocks and code spans, in order."""
    for _, language, block, span in BLOCK_OR_SPAN.findall(page.read_text(encoding="utf-8")):
        lines = block.splitlines() if language == "sh" else RUNNABLE_SPAN.findall(span)
        for command in (part for line in lines for part in line.split(" && ")):
            if not NEEDS_NETWORK.search(command):
                filled = re.sub(r"\b[A-Z]+\b", lambda m: PLACEHOLDERS.get(m[0], m[0]), command)
                yield filled.removeprefix(".venv/bin/")


@pytest.fixture
def newcomer(tree, monkeypatch):
    """The example as a clone with a build, and with no configuration yet."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", os.environ["OUT"])
    monkeypatch.setenv("PYTEST_ADDOPTS", "--collect-only")  # or the suite would run itself
    monkeypatch.delenv("HDRLINT_TRACEBACK")  # a traceback exits with 1, as findings do
    tree.copy(REPOSITORY / "testdata/example").shell("rm .hdrlint.toml && mkdir docs")
    commit(tree).shell("git update-ref refs/remotes/origin/main HEAD")
    entries = [
        {"directory": str(tree.root), "file": name, "command": f"gcc -c {name}"}
        for name in ("src/main.c", "src/utils.c")
    ]
    buffer = tree.read("src/main.c")
    return tree.write({"build/compile_commands.json": json.dumps(entries), "buffer": buffer})


def failures(page, tree):
    """Run a page's commands one after another, and return those that fail, with their errors."""
    failed = []
    for command in commands(page):
        folder = REPOSITORY if re.search("pytest|testdata/", command) else tree.root
        bash = ["bash", "-o", "pipefail", "-c", f"{FINDINGS_ARE_NO_FAILURE}; {command}"]
        done = subprocess.run(bash, cwd=folder, capture_output=True, text=True)
        is_excused = done.returncode == COMMAND_NOT_FOUND and not os.environ.get("CI")
        if done.returncode and not is_excused:
            failed.append((command, done.stderr))
    return failed


def test_the_example_has_the_findings_that_the_readme_promises(tree):
    assert tree.copy(REPOSITORY / "testdata/example").places() == [
        "unused-include src/main.c:1",
        "transitive-include src/main.c:8",
        "leaked-include src/utils.h:3",
    ]


def test_commands_are_read_from_blocks_and_spans():
    shown = list(commands(REPOSITORY / "docs/adoption.md"))
    assert {"hdrlint --since origin/main", "hdrlint --no-baseline"} <= set(shown)


FIRST_STEPS = [REPOSITORY / "README.md", REPOSITORY / "docs/adoption.md"]
OTHERS = [page for page in PAGES if page not in FIRST_STEPS and any(commands(page))]


@pytest.mark.parametrize("page", FIRST_STEPS, ids=lambda page: page.name)
@needs_gcc
def test_the_first_steps_end_in_a_clean_run(page, newcomer):
    assert failures(page, newcomer) == []
    assert newcomer.run().code == 0


@pytest.mark.parametrize("page", OTHERS, ids=lambda page: page.name)
@needs_gcc
def test_every_other_command_runs(page, newcomer):
    assert failures(page, newcomer) == []


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
