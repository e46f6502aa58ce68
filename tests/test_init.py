import pytest
import tomli
from adoption import LEGACY

COMMON = "#pragma once\n#include <stdlib.h>\nint ready(void);\n"
USER = '#include "common.h"\nvoid stop_{}(void) {{ exit(ready()); }}\n'


def users(count):
    return {f"src/user{n}.c": USER.format(n) for n in range(count)} | {"src/common.h": COMMON}


def initialised(tree, files):
    run = tree.write(files).run("init")
    assert run.code == 0, run.err
    return tomli.loads(tree.read(".hdrlint.toml"))


def test_it_reads_the_habits_of_a_tree(tree):
    files = users(6) | {
        "include/acme/acme.h": "#pragma once\nint acme(void);\n",
        "src/acme.c": "#include <unistd.h>\n#include <acme/acme.h>\n"
        "int acme(void) { return fork(); }\n",
        "third_party/zip/zip.h": "int zip;\n",
        "libs/[tiny] json/json.h": "int json;\n",
        "libs/[tiny] json/LICENSE": "",
        "src/gen/tables.h": "#pragma once\nint table;\n",
    }
    assert initialised(tree, files) == {
        "baseline": ".hdrlint-baseline",
        "include-dirs": ["include"],
        "public": ["/include/"],
        "vendored": ["/libs/\\[tiny] json/", "/third_party/"],
        "generated": ["/src/gen/"],
        "targets": ["linux", "macos"],
        "umbrellas": ["/src/common.h"],
        "guard-style": {"style": "pragma-once"},
    }
    assert tree.places() == []


def test_a_header_that_is_merely_leaned_on_is_no_umbrella(tree):
    files = {
        k.replace("common", "ready"): v.replace("common", "ready") for k, v in users(6).items()
    }
    assert "umbrellas" not in initialised(tree, files)


def test_roots_that_hold_namesakes_stay_inferred(tree):
    files = {}
    for part in "client", "server":
        files[f"{part}/api.h"] = f"#pragma once\nint {part}(void);\n"
        files[f"{part}/cmd/main.c"] = f'#include "api.h"\nint main(void) {{ return {part}(); }}\n'
    assert "include-dirs" not in initialised(tree, files)
    assert tree.places() == []


def test_a_windows_program_targets_only_windows(tree):
    files = {"main.c": "#include <windows.h>\nHANDLE window;\n"}
    assert initialised(tree, files)["targets"] == ["windows"]


def test_its_next_steps_lead_to_a_green_run(tree):
    out = tree.write(LEGACY).run("init").out
    assert "2 unused-include" in out
    assert "hdrlint --write-baseline .hdrlint-baseline" in out
    assert tree.run("--write-baseline", ".hdrlint-baseline").code == 0
    assert tree.run().code == 0


@pytest.mark.parametrize("setup", ["echo '# mine' >", 'ln -s "$OUT/file"'])
def test_it_never_overwrites(tree, setup):
    tree.write(LEGACY).shell(f"{setup} .hdrlint.toml")
    before = tree.contents()
    assert "exists already" in tree.run("init").err
    assert tree.contents() == before


def test_a_big_first_run_ends_with_its_causes(tree):
    assert "hdrlint init" not in tree.write(users(20)).run().out
    *_, cause, init, baseline = tree.write(users(200)).run().out.splitlines()
    assert cause.strip() == '200  transitive-include: reached through "src/common.h"'
    assert "hdrlint init" in init
    assert "--write-baseline" in baseline
