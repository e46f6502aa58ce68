import json
import os
import shutil
import sysconfig

import pytest
from adoption import recipe

# Only a database can say which `pick.h` is meant, and so that it is unused.
PROJECT = {
    "src/main.c": "#include <pick.h>\nint main(void) { return 0; }\n",
    "the one/pick.h": "#pragma once\nint one(void);\n",
    "other/pick.h": "#pragma once\nint other(void);\n",
}
BUILDS = {
    "cmake": (
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.13)\nproject(demo C)\n{recipe}"
        'add_executable(demo src/main.c)\ntarget_include_directories(demo PRIVATE "the one")\n',
        "cmake -B build",
        "cmake --build build --target hdrlint",
    ),
    "meson": (
        "meson.build",
        "project('demo', 'c')\n{recipe}"
        "executable('demo', 'src/main.c', include_directories: 'the one')\n",
        "meson setup build",
        "meson compile -C build hdrlint",
    ),
}


def needs(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


def picked(tree):
    return [finding["header_path"] for finding in tree.findings()]


def with_database(tree, *entries):
    return tree.write(PROJECT | {"compile_commands.json": json.dumps(entries)})


@pytest.mark.parametrize("tool", BUILDS)
def test_real_builds_and_their_recipes(tree, tool, monkeypatch):
    needs(tool)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    name, script, configure, lint = BUILDS[tool]
    tree.write(PROJECT | {name: script.format(recipe=recipe(name))})
    assert picked(tree) == []
    tree.shell(configure)
    assert picked(tree) == ["the one/pick.h"]
    assert "nothing in <pick.h> is used" in tree.shell(f"! {lint}")

    built = {name: data for name, data in tree.contents().items() if name.startswith("build/")}
    assert "compiled 1 of the sources" in tree.run("--fix", "--verify", "-p", "build").err
    assert built == {k: data for k, data in tree.contents().items() if k.startswith("build/")}
    tree.shell(lint)


def test_bear(tree):
    needs("bear")
    tree.write(PROJECT | {"Makefile": b'all:\n\tcd src && gcc -I "../the one" -c main.c\n'})
    tree.shell("bear -- make")
    assert picked(tree) == ["the one/pick.h"]


def test_msvc_style(tree):
    command = r'"C:\Program Files\VC\cl.exe" /nologo /I"..\the one" /DA=\"b\" /Fom.obj /c main.c'
    with_database(tree, {"directory": f"{tree.root}/src", "file": r".\main.c", "command": command})
    assert picked(tree) == ["the one/pick.h"]


@pytest.mark.parametrize("directory", ["/home/someone/demo", "C:\\work\\demo", "../out"])
@pytest.mark.parametrize("named", [[], ["-p", "."]])
def test_one_from_elsewhere_gets_one_note(tree, directory, named):
    tree.write({"../out/src/main.c": "", "a.c": "#include <math.h>\nint a;\n"})
    entry = {"directory": directory, "file": "src/main.c", "command": "cc -c src/main.c"}
    run = with_database(tree, entry, entry).run(*named)
    (note,) = run.err.splitlines()
    assert "another machine" in note
    assert run.code == 1


def test_a_stale_one_gets_one_note_and_is_still_used(tree):
    entries = [
        {"directory": ".", "file": name, "arguments": ["cc", "-Ithe one", name]}
        for name in ("src/main.c", "gone.c", "lost.c")
    ]
    (note,) = with_database(tree, *entries).run().err.splitlines()
    assert "2 of its 3 entries" in note
    assert picked(tree) == ["the one/pick.h"]


def test_a_damaged_one_stops_the_run_only_if_it_was_named(tree):
    tree.write(PROJECT | {"compile_commands.json": '[{"directory": '})
    assert (tree.run().code, tree.run("-p", ".").code) == (0, 2)


def test_an_open_quote_does_not_stop_the_run(tree):
    with_database(tree, {"directory": ".", "file": "src/main.c", "command": "cc -Iother -DA='b"})
    assert picked(tree) == ["other/pick.h"]


def with_command(tree, command):
    return with_database(tree, {"directory": ".", "file": "src/main.c", "command": command})


@pytest.mark.parametrize(
    "command",
    [
        "cc --include-directory=other",
        "cc --include-directory other",
        "cc --include-directory-after=other",
        "cc -Wp,-MD,m.d,-Iother",
        "cc -Xpreprocessor -I -Xpreprocessor other",
        "cc -Xlinker -x -Iother",
        "cc @outer.rsp",
        "cc '-Ithe one' -Iother -isystem 'the one'",
        "cc '-Ithe one' -Iother -idirafter './the one/'",
        "cl @wide.rsp",
        "clang-cl-18 /Iother",
        "clang-cl /clang:-isystem /clang:other",
        "clang-cl -Xclang -isystem -Xclang other",
        r'cl /Fo"x64\Debug\\" /I"src\..\other\\"',
        r'cl /DA="\\\" /Ithe one" /Iother',
    ],
)
def test_ways_to_name_a_folder(tree, command):
    tree.write({"outer.rsp": "-O2 @inner.rsp", "inner.rsp": "@outer.rsp -Iother"})
    tree.write({"wide.rsp": "/Isrc\\..\\other\r\n".encode("utf-16")})
    assert picked(with_command(tree, f"{command} -c src/main.c")) == ["other/pick.h"]


@pytest.mark.parametrize(
    "flag", ["--include=pre.h", "--include pre.h", "-Wp,-include,pre.h", "--include-barrier"]
)
def test_ways_to_force_an_include(tree, flag):
    with_command(tree, f"cc {flag} -c src/main.c")
    tree.write({"pre.h": "#include <stdio.h>\n", "src/main.c": "FILE *log_file;\n"})
    assert bool(tree.places("--select", "missing-include")) == ("pre.h" not in flag)


def test_the_nearest_compile_flags_hold(tree):
    tree.write(PROJECT | {"app.c": PROJECT["src/main.c"], "compile_flags.txt": "-Iother\n"})
    tree.write({"src/compile_flags.txt": "-I\n../the one\n"})
    assert picked(tree) == ["other/pick.h", "the one/pick.h"]


@pytest.mark.parametrize("folder", ["build", "../out/build"])
@pytest.mark.parametrize("configure", ["cmake -DCMAKE_UNITY_BUILD=ON -B", "meson setup --unity=on"])
def test_a_unity_build_gives_its_flags_to_its_sources(tree, configure, folder):
    needs(tool := configure.split()[0])
    name, script, *_ = BUILDS[tool]
    tree.write(PROJECT | {name: script.format(recipe=recipe(name))}).shell(f"{configure} {folder}")
    assert [f["header_path"] for f in tree.findings("-p", folder)] == ["the one/pick.h"]
    run = tree.run("--fix", "--verify", "-p", folder)
    assert run.err == "note: --verify compiled 1 of the sources with the fixes that it kept\n"
    assert "pick.h" not in tree.read("src/main.c")
