"""Rewrites hdrlint/libraries/tables from Debian's packages: all tables, or those that are named.

The packages are downloaded and unpacked, and not installed. `libraries.toml` lists them.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import tomli

from hdrlint.indexing import index
from hdrlint.libraries.catalogue import CONTENTS, SHIPPED, contents_key
from hdrlint.libraries.records import SUFFIX
from hdrlint.libraries.table import Table

_HERE = Path(__file__).parent


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    packages: list[str]
    folders: list[str]  # patterns, from /usr
    headers: list[str] = []
    mappings: list[str] = []


def main(names: list[str]) -> None:
    text = (_HERE / "libraries.toml").read_text()
    recipes = msgspec.convert(tomli.loads(text), dict[str, Recipe])
    for name in names or recipes:
        print(name, file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            Path(SHIPPED, name + SUFFIX).write_bytes(_table(name, recipes[name], Path(folder)))
    rows = {
        f"{contents_key(spelling)}\t{path.stem}\n"
        for path in Path(SHIPPED).glob(f"*{SUFFIX}")
        for spelling in Table(str(path)).spellings
    }
    Path(CONTENTS).write_text("".join(sorted(rows)), newline="\n")


def _table(name: str, recipe: Recipe, root: Path) -> bytes:
    _run("apt-get", "download", *recipe.packages, cwd=root)
    versions = []
    for package in sorted(root.glob("*.deb")):
        _run("dpkg-deb", "--extract", package.name, ".", cwd=root)
        form = "--showformat=${Package} ${Version}"
        versions.append(_run("dpkg-deb", "--show", form, package.name, cwd=root))
    folders = [str(path) for each in recipe.folders for path in sorted(root.glob(f"usr/{each}"))]
    mappings = [str(_HERE / each) for each in recipe.mappings]
    return index(name, folders, recipe.headers, mappings, f"Debian's {', '.join(versions)}")


def _run(*command: str, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    main(sys.argv[1:])
