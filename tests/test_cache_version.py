"""A cache that other code has written is never read."""

import shutil
import subprocess
import sys

import pytest
from conftest import REPOSITORY


@pytest.mark.parametrize("changed", ["stdlib/names.tsv", "fix/new/deep/module.py", "lexer.so"])
def test_any_change_to_the_installation_starts_a_new_cache(changed, tree, tmp_path, monkeypatch):
    def count_caches():
        subprocess.run([sys.executable, "-m", "hdrlint"], check=True, capture_output=True)
        return len(list((tmp_path / "cache").iterdir()))

    package = shutil.copytree(REPOSITORY / "hdrlint", tmp_path / "site/hdrlint")
    shutil.copytree(REPOSITORY / "rules", package / "rules")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    tree.write({"main.c": "int n;\n"})
    assert [count_caches(), count_caches()] == [1, 1]

    (package / changed).parent.mkdir(parents=True, exist_ok=True)
    (package / changed).touch()
    assert count_caches() == 2
