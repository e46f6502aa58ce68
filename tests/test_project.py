"""Finding the root, the files, the configuration and the flags."""

import json

import pytest

UNUSED = "#include <math.h>\nint a;\n"
# Only a header that is known for sure can be called unused.
TWINS = {"a.c": '#include "twin.h"\n', "x/twin.h": "#pragma once\nint x();", "y/twin.h": ""}


def reported(tree, *arguments):
    return [f["path"] for f in tree.findings("--select", "unused-include", *arguments)]


def test_what_is_reported(tree):
    skipped = [
        "build/a.c", "third_party/a.c", ".hidden/a.c", "a.pb.cc", "ignored.c", "src/local.c",
        "out/a.c", "notes.txt",
    ]  # fmt: skip
    tree.write(dict.fromkeys([*skipped, "a.c", "src/ignored.c", "local.c"], UNUSED))
    tree.write({".gitignore": "ignored.c\n", "src/.gitignore": "!ignored.c\nlocal.c\n"})
    tree.write({"out/CMakeCache.txt": "", "made.c": "// Do not edit.\n" + UNUSED})
    assert reported(tree) == ["a.c", "local.c", "src/ignored.c"]
    assert reported(tree, "src") == ["src/ignored.c"]


def test_a_name_alone_does_not_make_a_source_generated(tree):
    written = ["build-aux/a.c", "build_tools/a.c", "src/moc_server.c", "src/ui_button.c"]
    tree.write(dict.fromkeys([*written, "build-debug/a.c", "build_x64/a.c"], UNUSED))
    banner = "/* WARNING! All changes made in this file will be lost when recompiling UI file! */"
    tree.write({"src/ui_dialog.h": f"{banner}\n{UNUSED}"})
    assert reported(tree) == written


def test_a_packagers_gitignore_does_not_hide_the_whole_project(tree):
    tree.write({".gitignore": "/*\n!/debian/\n", "src/.gitignore": "b.c\n"})
    assert reported(tree.write({"src/a.c": UNUSED, "src/b.c": UNUSED})) == ["src/a.c"]


def test_commands_that_differ_only_in_a_flag_keep_their_own(tree):
    entries = [
        {"directory": ".", "file": f"{n}.c", "command": f"cc -o {n}.o -I{n} -c {n}.c"} for n in "xy"
    ]
    tree.write({f"{n}/twin.h": f"#pragma once\nint {n}(void);" for n in "xy"})
    tree.write({f"{n}.c": '#include "twin.h"\nint f(void) { return x(); }' for n in "xy"})
    assert reported(tree.write({"compile_commands.json": json.dumps(entries)})) == ["y.c"]


def test_a_folder_is_not_selected_by_a_prefix_of_its_name(tree):
    assert reported(tree.write({"src/a.c": UNUSED, "src2/a.c": UNUSED}), "src") == ["src/a.c"]


def test_excludes_spare_a_named_file_unless_forced(tree):
    tree.write({"a.c": UNUSED, "old/b.c": UNUSED, ".hdrlint.toml": 'exclude = ["old/"]'})
    assert reported(tree) == ["a.c"]
    assert reported(tree, "--exclude", "a.*") == []
    assert reported(tree, "old/b.c") == ["old/b.c"]
    assert reported(tree, "old/b.c", "--force-exclude") == []


@pytest.mark.parametrize("marker", [".hdrlint.toml", ".git/HEAD", ".git"])
def test_the_root_is_found_from_below(tree, monkeypatch, marker):
    tree.write({marker: "", "src/a.c": '#include "b.h"\n', "include/b.h": "#pragma once\nint b();"})
    monkeypatch.chdir("src")
    assert reported(tree) == ["a.c"]


def test_a_project_elsewhere_and_a_shortcut_to_it(tree, monkeypatch):
    tree.write({"a.c": UNUSED})
    monkeypatch.chdir("../out")
    (tree.root.parent / "out" / "shortcut").symlink_to(tree.root)
    assert reported(tree, tree.root) == reported(tree, "shortcut") == ["../project/a.c"]


def test_severities_and_per_file_ignores(tree):
    config = """
        fail-on = "error"
        severity = { unused-include = "error" }
        per-file-ignores = { "old/*" = ["unused-include"] }
    """
    tree.write({"a.c": UNUSED, "old/b.c": UNUSED, ".hdrlint.toml": config})
    assert [(f["path"], f["severity"]) for f in tree.findings()] == [("a.c", "error")]
    assert (tree.run().code, tree.run("--ignore", "unused-include").code) == (1, 0)


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("exclud = []", "unknown key `exclud`; did you mean `exclude`?"),
        ('[guard-style]\nstile = ""', "unknown key `guard-style.stile`; did you mean `style`?"),
        ('ignore = ["unused"]', "unknown rule `unused` in `ignore`; did you mean `unused-"),
        ('exclude = "old"', "`exclude`"),
        ('targets = ["amiga"]', "amiga"),
        ('platform-words = { nt = "window" }', "did you mean `windows`?"),
        ('encoding = "klingon"', "`encoding`"),
        ('encoding = "rot13"', "`encoding`"),
        ('std = "modern"', "unknown standard `modern`"),
        ('exclude = ["a\\\\"]', "a\\"),
        ('private = ["[z-a]"]', "bad character range"),
        ("\nexclude = [", "end of document"),
        ("a = " + "[" * 5_000, ""),
        (b"# caf\xe9", "not UTF-8"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_broken_configuration_gets_one_line(tree, config, complaint):
    run = tree.write({"a.c": UNUSED, ".hdrlint.toml": config}).run()
    (line,) = run.err.splitlines()
    assert (run.code, run.out) == (2, "")
    assert ".hdrlint.toml: " in line and complaint in line


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["gone.c"], "gone.c: no such file or folder"),
        (["--config", "gone.toml"], "gone.toml: No such file"),
        (["-p", "gone"], "compile_commands.json: No such file"),
        (["--std", "c+17"], "unknown standard `c+17`"),
        (["--select", "unused-includes"], "did you mean `unused-include`?"),
    ],
)
def test_bad_usage_gets_one_line(tree, arguments, complaint):
    run = tree.run(*arguments)
    (line,) = run.err.splitlines()
    assert run.code == 2 and complaint in line


def database(command, file="a.c"):
    return json.dumps([{"directory": ".", "file": file, "command": command}])


@pytest.mark.parametrize(
    "flags", ["-Ix", "-I x", "-iquote x", "-isystem x", "-idirafter y -Ix", "@flags", "'-I'\"x\""]
)
def test_search_flags(tree, flags):
    tree.write({**TWINS, "flags": "-Ix"})
    assert reported(tree) == []
    tree.write({"compile_commands.json": database(f"ccache cc {flags} -c a.c")})
    assert reported(tree) == ["a.c"]


def test_the_command_line_outranks_the_database(tree):
    tree.write({**TWINS, "a.c": '#include "twin.h"\nint b = x();\n', "y/twin.h": "int y();"})
    tree.write({"compile_commands.json": database("cc -Iy a.c")})
    assert (reported(tree), reported(tree, "-I", "x")) == (["a.c"], [])


def test_a_database_entry_for_a_link_applies_to_its_target(tree):
    tree.write({**TWINS, "b.c": ""})
    (tree.root / "x/link.c").symlink_to("../a.c")
    entries = [database("cc b.c", "b.c"), database("cc -Ix x/link.c", "x/link.c")]
    tree.write({"compile_commands.json": json.dumps([json.loads(e)[0] for e in entries])})
    assert reported(tree) == ["a.c"]


@pytest.mark.parametrize(
    "flags", ["-I\0", "-include \0", "@\0", "-D", "-D=", "-DA(", "-DA=名", "-include 名", "-std=?"]
)
def test_strange_flags_do_not_stop_a_run(tree, flags):
    tree.write({"a.c": "#include_next <b.h>\n#include A\nA a;\n", "b.c": UNUSED})
    tree.write({"compile_commands.json": database(f"cc a.c {flags}")})
    assert reported(tree) == ["b.c"]


NOT_C = {
    "Makefile.inc": "SRC = $(wildcard src/*.c)\n",
    "exports.def": 'LIBRARY "kit\nEXPORTS\n',
    "plot.m": "files = dir('data'); % all of data/*\n",
    "rev1.c": 'const char revision[] = "r',
    "rev2.c": '";\nconst int number = 0;\n',
}


@pytest.mark.parametrize("name", NOT_C)
def test_a_file_that_is_not_c_fails_only_a_run_that_insists_on_it(tree, name):
    tree.write({name: NOT_C[name], "a.c": "int a;\n", "Makefile": f'.include "{name}"\n'})
    runs = [], ["--write-baseline", "accepted"], ["--force-exclude", name], [name]
    assert [tree.run(*arguments).code for arguments in runs] == [0, 0, 0, 2]


@pytest.mark.parametrize(
    "files",
    [
        {"rows.inc": "/* open", "a.c": '#include "rows.inc"\n'},
        {"view.m": "#import <Cocoa/Cocoa.h>\n/* open"},
        {"cut.c": '#include <stdio.h>\nchar *s = "r'},
        {"slip.c": 'char *s = "r;\nint n;\n'},
    ],
)
def test_broken_c_still_fails_a_run(tree, files):
    assert tree.write(files).run().code == 2


@pytest.mark.parametrize(("count", "is_found"), [(2, False), (6, True)])
def test_a_folder_whose_files_name_each_other_in_brackets_is_searched(tree, count, is_found):
    names = [f"part{number}" for number in range(count)]
    tree.write({f"src/web/{name}.h": f"#pragma once\nint {name}(void);\n" for name in names})
    tree.write({"src/web/web.c": "".join(f"#include <{name}.h>\n" for name in names)})
    assert ("unused-include src/web/web.c:1" in tree.places()) == is_found
