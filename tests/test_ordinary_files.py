"""However a file is saved or named, it gets the same findings and the same fix."""

import codecs
import json
import os

import pytest

HEADER = "#pragma once\n#include <stdlib.h>\nsize_t room(void);\n"
BODY = '\n/* notes */\nint main(void) {\n    puts("text");\n    return (int)room();\n}\n'
SOURCE = '#include "room.h"\n\n#include <assert.h>\n#include <math.h>\n#include <time.h>\n' + BODY
SOURCE += "void late(void) { assert(time(0)); }\n"
FIXED = SOURCE.replace("math.h", "stdio.h")
FINDINGS = [("unused-include", "<math.h>"), ("transitive-include", "<stdio.h>")]


def edited(old, new, encoding="utf-8"):
    return lambda text: text.replace(old, new).encode(encoding)


FORMS = {
    "crlf": edited("\n", "\r\n"),
    "cr": edited("\n", "\r"),
    "mixed endings": lambda text: text.replace(";\n", ";\r\n").replace("{\n", "{\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text.replace("notes", "€")).encode("utf-16-be"),
    "latin-1": edited("notes", "caf\xe9 \x85 \xa0", "latin-1"),
    "form feeds": edited("/* notes */", "\f\n\f/* notes */\v"),
    "ctrl-z": lambda text: text.encode() + b"\x1a",
    "no final newline": lambda text: text.rstrip().encode(),
    "odd spacing": edited('#include "room.h"', ' \t# \t include"room.h" \t'),
    "comments in directives": edited('#include "room.h"', '/**/#/* a\n */include/**/"room.h"//'),
    "splice in a directive": edited('#include "room.h"', '#inc\\\nlude "ro\\\nom.h"'),
    "splice in a name": edited("puts", "pu\\\nts"),
    "splice in a comment": edited("/* notes */", "/\\\n/ sqrt(2) \\\nsqrt(3)"),
    "non-ascii names": edited("late", "später_名"),
    "universal character names": edited("void late", "int \\u00e9cos, l\\u00e4sin; void late"),
}

# Each of these characters ends in the byte of a backslash.
DOUBLE_BYTE = {"shift_jis": "表", "gbk": "乗", "big5": "功"}


def found(tree, *arguments):
    return [(finding["rule"], finding["header"]) for finding in tree.findings(*arguments)]


def assert_fixed(tree, name, expected, *arguments):
    assert found(tree, *arguments) == FINDINGS
    assert tree.run("--fix", *arguments).code == 0
    assert (tree.root / name).read_bytes() == expected


@pytest.mark.parametrize("form", FORMS)
def test_forms(tree, form):
    save = FORMS[form]
    tree.write({"main.c": save(SOURCE), "room.h": save(HEADER)})
    assert_fixed(tree, "main.c", save(FIXED))


@pytest.mark.parametrize("content", [b"", b"\n", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, b"\x1a"])
def test_empty_files(tree, content):
    tree.write({"a.c": content, "a.h": content})
    assert tree.run("--fix") == (0, "No findings in 2 files.\n", "")
    assert set(tree.contents().values()) == {content}


@pytest.mark.parametrize("name", ["MAIN.CPP", "MAIN.C", "a b.c", "é名.c", os.fsdecode(b"\xe9.c")])
def test_names(tree, name):
    folder = name.partition(".")[0]
    tree.write({f"{folder}/{name}": SOURCE, f"{folder}/room.h": HEADER})
    assert tree.run().code == 1
    assert_fixed(tree, f"{folder}/{name}", FIXED.encode())


def test_patterns_and_names_need_not_be_unicode(tree):
    unused = "#include <math.h>\nint a;\n"
    tree.write(
        {".gitignore": b"\xe8*\n", **{os.fsdecode(n): unused for n in (b"\xe8.c", b"\xe9.c")}}
    )
    assert [finding["rule"] for finding in tree.findings()] == ["unused-include"]


@pytest.mark.parametrize("name", [b"r m.h", "é.h".encode(), b"\xe9.h", b"ROOM.H"])
def test_names_of_headers(tree, name):
    source, fixed = (text.encode().replace(b"room.h", name) for text in (SOURCE, FIXED))
    tree.write({"main.c": source, os.fsdecode(name): HEADER})
    assert_fixed(tree, "main.c", fixed)


@pytest.mark.parametrize("name", ["é.h".encode("latin-1"), "名.h".encode("gbk")])
def test_an_include_need_not_be_utf_8_where_file_names_are(tree, monkeypatch, name):
    monkeypatch.setattr(os, "fsdecode", lambda data: data.decode(errors="surrogatepass"))  # Windows
    tree.write({"a.c": b'#include <math.h>\n#include "' + name + b'"\n'})
    assert tree.places("--no-cache") == ["unused-include a.c:1", "unresolved-include a.c:2"]


def test_a_file_name_in_a_message_is_readable(tree):
    tree.write({"é名.h": "#pragma once\n#include <stdio.h>\nFILE *open_log(void);\n"})
    tree.write({"a.c": '#include "é名.h"\nFILE *a(void) { return open_log(); }\n'})
    (finding,) = tree.findings()
    assert '"é名.h"' in finding["message"]


def double_byte_project(tree, encoding):
    def save(text):
        character = DOUBLE_BYTE[encoding]
        return text.replace("{\n    puts", f"{{ // {character}\n    puts").encode(encoding)

    tree.write({"main.c": save(SOURCE), "room.h": HEADER})
    return save(FIXED)


@pytest.mark.parametrize("encoding", DOUBLE_BYTE)
def test_double_byte_encodings_by_key(tree, encoding):
    fixed = double_byte_project(tree, encoding)
    before = tree.contents()
    run = tree.run("--fix")
    assert run.code == 2 and "main.c: line 8" in run.err and "`encoding`" in run.err
    assert tree.contents() == before
    tree.write({".hdrlint.toml": f'encoding = "{encoding}"'})
    assert_fixed(tree, "main.c", fixed)


@pytest.mark.parametrize("file", ["compile_commands.json", "compile_flags.txt"])
def test_double_byte_encodings_by_flag(tree, file):
    fixed = double_byte_project(tree, "shift_jis")
    flag = "-finput-charset=CP932"
    database = json.dumps([{"directory": ".", "file": "main.c", "command": f"cc {flag} main.c"}])
    tree.write({file: flag if file.endswith(".txt") else database})
    assert_fixed(tree, "main.c", fixed)


@pytest.mark.parametrize("charset", ["IBM-unheard-of", "hex", "utf-16"])
def test_a_charset_that_cannot_be_used_is_passed_over(tree, charset):
    tree.write({"main.c": SOURCE, "room.h": HEADER})
    tree.write({"compile_flags.txt": f"-finput-charset={charset}"})
    assert_fixed(tree, "main.c", FIXED.encode())


def test_a_bom_outranks_the_encoding_key(tree):
    save = FORMS["bom"]
    tree.write({"main.c": save(SOURCE), "room.h": save(HEADER), ".hdrlint.toml": 'encoding="gbk"'})
    assert_fixed(tree, "main.c", save(FIXED))


def test_links_and_their_loops(tree):
    tree.write({"src/main.c": SOURCE, "src/room.h": HEADER})
    links = {"alias.c": "src/main.c", "view": "src", "src/up": "..", "x.h": "y.h", "y.h": "x.h"}
    for link, target in links.items():
        (tree.root / link).symlink_to(target)
    assert found(tree, "view") == found(tree, "alias.c") == FINDINGS
    assert_fixed(tree, "src/main.c", FIXED.encode())
    assert all((tree.root / link).is_symlink() for link in links)


def test_a_header_reached_through_a_link_is_the_same_header(tree):
    tree.write({"main.c": SOURCE, "lib/real.h": HEADER})
    (tree.root / "room.h").symlink_to("lib/real.h")
    assert_fixed(tree, "main.c", FIXED.encode())


def test_worktrees_and_submodules(tree, monkeypatch):
    git = "git -c user.name=a -c user.email=a@example.com -c protocol.file.allow=always"
    tree.write({"library/room.h": HEADER, "main/main.c": SOURCE})
    tree.shell(f"cd library && git init && git add . && {git} commit -m one")
    tree.shell(f"cd main && git init && {git} submodule add ../library && git add .")
    tree.shell(f"cd main && {git} commit -m one && git worktree add ../copy")
    tree.shell(f"cd copy && {git} submodule update --init")
    monkeypatch.chdir("copy")
    assert_fixed(tree, "copy/main.c", FIXED.encode())


@pytest.mark.parametrize("form", ["bom", "crlf"])
@pytest.mark.parametrize("name", [".hdrlint.toml", "compile_commands.json", "compile_flags.txt"])
def test_settings(tree, name, form):
    command = {"directory": ".", "file": "main.c", "arguments": ["cc", "-Ib"]}
    settings = {
        ".hdrlint.toml": 'include-dirs = [\n"b"]\n',
        "compile_commands.json": json.dumps([command], indent=1),
        "compile_flags.txt": "-Ib\n-Wall\n",
    }
    tree.write({"main.c": '#include "room.h"\n', "a/room.h": HEADER, "b/room.h": HEADER})
    tree.write({name: FORMS[form](settings[name])})
    assert tree.places() == ["unused-include main.c:1"]
