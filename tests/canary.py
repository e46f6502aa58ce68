"""A control for tests which say that an include is kept.

hdrlint reports nothing in a file that it cannot read, so silence alone proves little. The canary is
an include that nothing uses: where it is reported, the file's other includes were judged too.
"""

from pathlib import PurePosixPath

CANARY = "canary.h"


def findings_beside_canary(tree, name, *options):
    """Lint with a canary at the end of a file, check that it is found, and return the rest."""
    header, original = PurePosixPath(name).with_name(CANARY), (tree.root / name).read_bytes()
    include = f'\n#include "{CANARY}"\n'.encode()
    tree.write({header: "#pragma once\nint canary(void);\n", name: original + include})
    findings = tree.findings(*options)
    tree.write({name: original})
    (tree.root / header).unlink()

    caught = [f for f in findings if f["header"] == f'"{CANARY}"']
    assert [(f["rule"], f["path"]) for f in caught] == [("unused-include", name)], "no canary"
    return [f for f in findings if f not in caught]
