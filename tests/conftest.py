import json
import os
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

from hdrlint.cli import main

REPOSITORY = Path(__file__).parent.parent
COMMAND_NOT_FOUND = 127

needs_gcc = pytest.mark.skipif(not shutil.which("g++"), reason="needs gcc and g++")


class Run(NamedTuple):
    code: int
    out: str
    err: str


class Tree:
    """A project in a temporary folder, which is also the working directory."""

    def __init__(self, root, capture):
        self.root = root
        self._capture = capture

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            is_text = isinstance(content, str)
            path.write_bytes(dedent(content).lstrip("\n").encode() if is_text else content)
        return self

    def copy(self, folder):
        shutil.copytree(folder, self.root, dirs_exist_ok=True)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def contents(self):
        files = (path for path in sorted(self.root.rglob("*")) if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def run(self, *arguments):
        self._capture.readouterr()
        code = main([str(argument) for argument in arguments])
        out, err = self._capture.readouterr()
        return Run(code, out.decode(errors="replace"), err.decode(errors="replace"))

    def findings(self, *arguments):
        run = self.run("--output-format", "json", *arguments)
        assert run.code in (0, 1), run.err
        return json.loads(run.out)["findings"]

    def places(self, *arguments):
        """Return each finding as `rule file:line`."""
        return [f"{f['rule']} {f['path']}:{f['line']}" for f in self.findings(*arguments)]

    def shell(self, command):
        done = subprocess.run(command, shell=True, cwd=self.root, capture_output=True)
        if done.returncode == COMMAND_NOT_FOUND and not os.environ.get("CI"):
            pytest.skip(done.stderr.decode(errors="replace"))
        assert done.returncode == 0, f"{command}\n{done.stderr.decode(errors='replace')}"
        return done.stdout.decode(errors="replace")


@pytest.fixture
def tree(tmp_path, monkeypatch, capsysbinary):
    root = tmp_path / "project"
    root.mkdir()
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("OUT", str(tmp_path / "out"))
    monkeypatch.setenv("HDRLINT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HDRLINT_TRACEBACK", "1")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    return Tree(root, capsysbinary)
