"""The manual's set-ups work in the real editors: open, see a finding, apply its fix, see it go."""

import os
import re
import shutil
import subprocess
import sysconfig
import time

import pytest
from adoption import commit
from conftest import REPOSITORY
from editing import PATIENCE

MANUAL = (REPOSITORY / "docs/editors.md").read_text(encoding="utf-8")
SCRIPTS = REPOSITORY / "tests/editors"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def set_up(language, word=""):
    return next(b for b in re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL) if word in b)


@pytest.fixture
def home(tree, tmp_path, monkeypatch):
    """The home of a user who has hdrlint on the PATH, and is in a clone of the example."""
    commit(tree.copy(REPOSITORY / "testdata/example"))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    return "../home"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_only_the_unused_include_went(tree):
    assert tree.places("src/main.c") == ["transitive-include src/main.c:6"]


@needs("nvim")
def test_neovim(tree, home):
    tree.write({f"{home}/.config/nvim/init.lua": set_up("lua")})
    run("nvim", "--headless", "src/main.c", "-S", SCRIPTS / "neovim.lua")
    assert_only_the_unused_include_went(tree)


@needs("emacs")
@pytest.mark.parametrize("package", ["eglot", "lsp-mode"])
def test_emacs(tree, home, package):
    tree.write({f"{home}/init.el": set_up("elisp", package)})
    run(
        "emacs",
        "--batch",
        "-l",
        f"{home}/init.el",
        "-l",
        SCRIPTS / "emacs.el",
        "-f",
        f"try-{package}",
    )
    assert_only_the_unused_include_went(tree)


@needs("hx")
@needs("tmux")
def test_helix(tree, home, tmp_path_factory):
    tree.write({f"{home}/.config/helix/languages.toml": set_up("toml")})
    tmux = "tmux", "-S", tmp_path_factory.mktemp("tmux") / "socket"

    def press(*keys, until):
        run(*tmux, "send-keys", *keys)
        deadline = time.monotonic() + PATIENCE
        while not re.search(until, screen := run(*tmux, "capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)

    run(*tmux, "new-session", "-d", "-x", "120", "-y", "30", "hx", "src/main.c")
    try:
        press("g", "g", until="nothing in <time.h> is used")
        press("Space", "a", until="Remove #include <time.h>")
        press("Enter", until="● 1 ")  # the status line's count of warnings
        press(":write", "Enter", until="written")
    finally:
        run(*tmux, "kill-server")
    assert_only_the_unused_include_went(tree)
