"""A new guard takes no name that is in use, and shuts out no reading that matters."""

import pytest

GUARDS = "--select", "missing-guard,broken-guard,guard-style"
MISSING = "--select", "missing-guard"


@pytest.mark.parametrize(
    ("name", "other", "is_free"),
    [
        ("box", {"b.c": "/* BOX_H */\n"}, True),
        ("box", {"b.c": "struct size { int BOX_H; };\n"}, False),
        ("box", {"b.c": "#define AREA (BOX_W * BOX_H)\n"}, False),
        ("box", {"Makefile": "CFLAGS = -DBOX_H=4\n"}, False),
        ("box", {".hdrlint.toml": 'defines = ["BOX_H=4"]\n'}, False),
        ("box", {"b.c": "#include <shapes/box.h>\n"}, False),
        ("zlib", {}, False),
    ],
)
def test_its_name_is_free(tree, name, other, is_free):
    tree.write({f"{name}.h": "struct own { int n; };\n"} | other).run("--fix", *MISSING)
    directive, guard = tree.read(f"{name}.h").split()[:2]
    assert directive == "#ifndef"
    assert (guard == f"{name.upper()}_H") == is_free


def test_a_configured_name_that_is_in_use_is_unsafe(tree):
    files = {
        ".hdrlint.toml": 'public = []\n[guard-style]\nstyle = "ifndef"\nname = "{FILE}"\n',
        "box.h": "#pragma once\nenum { BOX_W, BOX_H };\n",
    }
    (finding,) = tree.write(files).findings(*GUARDS)
    assert finding["fix"]["reason"] == "other code refers to `BOX_H`"


VARIABLES = "#ifndef KIND\n#define KIND extern\n#endif\nKIND int level;\n"
PLAIN = '#pragma once\n#include "v.h"\n'


def safety(tree, files):
    findings = tree.write({"v.h": VARIABLES} | files).findings(*MISSING)
    return next((f["fix"]["safety"] for f in findings if f["path"] == "v.h"), None)


@pytest.mark.parametrize(
    "files",
    [
        {"m.c": '#include "a.h"\n#undef KIND\n#define KIND\n#include "v.h"\n'},
        {
            "b.h": '#pragma once\n#undef KIND\n#define KIND\n#include "v.h"\n',
            "m.c": '#include "a.h"\n#include "b.h"\n',
        },
        {
            "b.h": '#pragma once\n#define KIND\n#include "v.h"\n#undef KIND\n',
            "m.c": '#include "b.h"\n#include "a.h"\n',
        },
        {
            "b.h": '#include "v.h"\n',
            "m.cc": '#include "a.h"\nnamespace again {\n#include "b.h"\n}\n',
        },
        {"v.h": "#pragma pack(push, 1)\nstruct first { int n; };\n"},
        {"v.h": 'int first(void);\n#ifdef __cplusplus\nextern "C" {\n#endif\n'},
    ],
)
def test_a_header_that_is_read_twice_on_purpose_needs_none(tree, files):
    assert safety(tree, {"a.h": PLAIN} | files) is None


@pytest.mark.parametrize(
    "files",
    [
        {
            "b.h": "#pragma once\n#undef KIND\n#define KIND\n",
            "m.c": '#include "a.h"\n#include "b.h"\n#include "v.h"\n',
        },
        {
            "v.h": "#ifdef SEEN\nint level;\n#endif\nextern int level;\n#define SEEN\n",
            "m.c": '#include "a.h"\n#include "v.h"\n',
        },
    ],
)
def test_one_that_may_be_is_unsafe(tree, files):
    assert safety(tree, {"a.h": PLAIN} | files) == "unsafe"


def test_a_macro_that_is_set_above_both_readings_does_not_matter(tree):
    files = {"a.h": PLAIN, "m.c": '#define KIND static\n#include "a.h"\n#include "v.h"\n'}
    assert safety(tree, files) == "safe"


@pytest.mark.parametrize(
    ("name", "text"), [("list.in.h", "int list;\n"), ("seed.h", "int list;\n@ITEMS@\n")]
)
def test_a_template_needs_none(tree, name, text):
    assert tree.write({name: text, "m.c": '#include "list.h"\n'}).places(*MISSING) == []
