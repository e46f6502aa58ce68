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
    files = users(12) | {
        "include/acme/acme.h": "#pragma once\nint acme(void);\n",
        "src/acme.c": "#include <acme/acme.h>\nint acme(void) { return 0; }\n",
        "third_party/zip/zip.h": "int zip;\n",
        "libs/[tiny] json/json.h": "int json;\n",
        "libs/[tiny] json/LICENSE": "Copyright the authors of tiny json",
        "src/generated/tables.h": "#pragma once\nint table;\n",
    }
    assert initialised(tree, files) == {
        "baseline": ".hdrlint-baseline",
        "include-dirs": ["include"],
        "public": ["/include/"],
        "vendored": ["/libs/\\[tiny] json/", "/third_party/"],
        "generated": ["/src/generated/"],
        "targets": ["linux", "macos", "windows"],
        "preludes": ["/src/common.h"],
        "guard-style": {"style": "pragma-once"},
    }
    assert tree.places() == []


def test_a_handful_of_files_shows_no_habit(tree):
    assert initialised(tree, users(5)).keys().isdisjoint({"preludes", "umbrellas"})


def test_a_prelude_from_a_template_is_written_by_its_name(tree):
    files = users(12)
    files["src/common.h.in"] = files.pop("src/common.h")
    assert tree.write(files).places() == []
    assert initialised(tree, {})["preludes"] == ["common.h*"]
    assert tree.places() == []


def test_it_gives_its_evidence(tree):
    initialised(tree, users(12))
    assert '"/src/common.h",  # 12 of 12 sources in src/ open with it' in tree.read(".hdrlint.toml")


def test_roots_that_hold_namesakes_stay_inferred(tree):
    files = {}
    for part in "client", "server":
        files[f"{part}/api.h"] = f"#pragma once\nint {part}(void);\n"
        files[f"{part}/cmd/main.c"] = f'#include "api.h"\nint main(void) {{ return {part}(); }}\n'
    assert "include-dirs" not in initialised(tree, files)
    assert tree.places() == []


def test_a_windows_program_targets_only_windows(tree):
    files = {f"part{n}.c": f"#include <windows.h>\nHANDLE window{n};\n" for n in range(12)}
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
    tree.write({".hdrlint.toml": "preludes = []"})
    assert "these causes" not in tree.write(users(20)).run().out
    *_, cause, remedy, baseline = tree.write(users(200)).run().out.splitlines()
    assert cause.strip() == '200  transitive-include: reached through "src/common.h"'
    assert "`umbrellas`" in remedy
    assert "--write-baseline" in baseline
