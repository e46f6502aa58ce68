import re
import shutil
import subprocess
import sys

import pytest
import yaml
from adoption import GIT, LEANER, LEGACY, MAIN, WITHOUT_STDLIB, commit, recipe
from conftest import REPOSITORY

from hdrlint.project.languages import _KINDS

PRE_COMMIT = f'"{sys.executable}" -m pre_commit'
INSTALLED_FROM = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")


@pytest.fixture
def hooks(tree, tmp_path, monkeypatch):
    """Return the recipe, pointed at a repository of the working tree: pre-commit clones commits."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    source = tmp_path / "hdrlint"
    for package in "hdrlint", "rules":
        shutil.copytree(REPOSITORY / package, source / package, ignore=lambda *_: ["__pycache__"])
    for name in INSTALLED_FROM:
        shutil.copy(REPOSITORY / name, source)
    tree.shell(
        f"cd ../hdrlint && git init -q && git add -A && {GIT} commit -qm all && git tag v0.1.0"
    )
    return re.sub("repo: .*", f"repo: {source}", recipe(".pre-commit-config.yaml"))


def try_commit(tree):
    command = f"git add -A && {GIT} commit -m change 2>&1"
    return subprocess.run(command, shell=True, cwd=tree.root, stdout=subprocess.PIPE, text=True)


def test_the_hooks_block_fix_and_pass(tree, hooks):
    tree.write(LEGACY | {"src/lean.c": LEANER, ".pre-commit-config.yaml": hooks}).run("init")
    tree.run("--write-baseline", ".hdrlint-baseline")
    commit(tree).shell(f"{PRE_COMMIT} install")

    good = MAIN + "int more;\n"
    tree.write({"src/main.c": "#include <signal.h>\n" + good, "third_party/z.h": "int z = 0;\n"})
    blocked = try_commit(tree.write({"-dash.c": "int dash;\n"}))
    assert blocked.returncode == 1
    assert "nothing in <signal.h> is used" in blocked.stdout
    assert "1 warning in 2 files" in blocked.stdout

    tree.write({".pre-commit-config.yaml": hooks.replace("id: hdrlint", "id: hdrlint-fix")})
    assert "files were modified by this hook" in try_commit(tree).stdout
    assert try_commit(tree).returncode == 0
    assert tree.shell("git show HEAD:src/main.c") == good

    broke_another = try_commit(tree.write({"src/store.h": WITHOUT_STDLIB}))
    assert broke_another.returncode == 1
    assert "src/lean.c:2" in broke_another.stdout


def test_the_hooks_take_every_kind_of_file_that_hdrlint_reads():
    for hook in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text()):
        assert all(re.search(hook["files"], f"file.{extension}") for extension in _KINDS)
        assert not re.search(hook["files"], "index.html")
