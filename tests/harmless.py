"""Includes that look needless and are not, and additions that look harmless and are not.

In each project the marked line is such an include. The check first shows that deleting it does
harm, and then that `--fix` does none.
"""

import subprocess

from marked import MARK, files_of

ONCE = "#pragma once"
FIXES = [(), ("--select", "unused-include,leaked-include")]


def outcome(tree):
    """Return the exit status of the program, or None if it does not build."""
    sources = sorted(name for name in tree.contents() if name.endswith((".c", ".cc")))
    compiler = "g++" if sources[0].endswith(".cc") else "gcc -Werror=implicit-function-declaration"
    build = f"{compiler} {' '.join(sources)} -o $OUT/a"
    if subprocess.run(build, shell=True, cwd=tree.root, capture_output=True).returncode:
        return None
    return subprocess.run("$OUT/a", shell=True, capture_output=True).returncode


def assert_fix_is_harmless(tree, text):
    files = files_of(text) | {".hdrlint.toml": "public = []\n"}
    files = {n: f"{ONCE}\n{t}" if n.endswith((".h", ".hh")) else t for n, t in files.items()}
    expected = outcome(tree.write(files))
    lines = {name: content.splitlines(keepends=True) for name, content in files.items()}
    tree.write({name: "".join(x for x in each if MARK not in x) for name, each in lines.items()})
    assert expected is not None
    assert outcome(tree) != expected
    for options in FIXES:
        original = tree.write(files).contents()
        tree.run("--fix", *options)
        assert tree.contents() == original or outcome(tree) == expected
