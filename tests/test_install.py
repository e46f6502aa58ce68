"""hdrlint installs from a wheel and from git, and works away from its checkout."""

import shutil
import subprocess
import sys

import pytest
from conftest import REPOSITORY

from hdrlint.api.model import all_rules

PIP = [sys.executable, "-m", "pip", "--quiet"]
BY_PRODUCTS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
# Without `site`, an editable install cannot lend what the installed copy lacks.
PROGRAM = "import sys; sys.path[:0] = {!r}; from hdrlint.cli import run; run()"


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed(tree, tmp_path, source):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    shutil.copytree(REPOSITORY, checkout, ignore=BY_PRODUCTS)
    expected = files_in(checkout / "hdrlint")
    expected |= {"rules" / path for path in files_in(checkout / "rules")}
    if source == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "-w", tmp_path, checkout], check=True)
        (package,) = tmp_path.glob("*.whl")
    else:
        git = "git -c user.name=a -c user.email=a@example.com"
        tree.shell(f"cd ../checkout && git init && git add . && {git} commit -m one")
        package = f"git+{checkout.as_uri()}"
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, package], check=True)
    shutil.rmtree(checkout)

    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {
        "bin",
        "hdrlint",
    }
    assert files_in(site / "hdrlint") == expected
    libraries = [path for path in sys.path if path.endswith("-packages")]
    hdrlint = [sys.executable, "-I", "-S", "-c", PROGRAM.format([str(site), *libraries])]
    tree.write({"a.c": "#include <math.h>\nFILE *a;\n"})
    subprocess.run([*hdrlint, "--fix"], check=True)
    assert tree.read("a.c") == "#include <stdio.h>\nFILE *a;\n"
    manual = subprocess.run([*hdrlint, "rule"], capture_output=True, text=True).stdout
    assert all(name in manual for name in all_rules())
