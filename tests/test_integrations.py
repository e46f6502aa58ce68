"""Editors, shells and CI services, and the files and pages that describe the configuration."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import jsonschema
import pytest
import tomli
import yaml
from adoption import LEGACY, MAIN, commit, recipe
from conftest import REPOSITORY

EXAMPLE = (REPOSITORY / ".hdrlint.toml.example").read_text()
MANUAL = (REPOSITORY / "docs/configuration.md").read_text()
SCHEMA = json.loads((REPOSITORY / "hdrlint.schema.json").read_text())
WORKFLOWS = ".github/workflows/hdrlint.yml", ".github/workflows/hdrlint-scan.yml"
SUBTABLES = {
    "guard-style": "GuardStyle",
    "include-order": "IncludeGroups",
    "forbidden-include": "Ban",
}


def keys_of(definition):
    return SCHEMA["$defs"][definition]["properties"].keys()


@pytest.fixture
def stdin(monkeypatch):
    return lambda text: monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
    )


@pytest.mark.parametrize("name", ["src/main.c", "src/unsaved/new.c"])
def test_stdin_stands_in_for_a_file(tree, stdin, name):
    stdin('#include "store.h"\nint nothing;\n')
    assert tree.write(LEGACY).places("--stdin-filename", name) == [f"unused-include {name}:1"]


@pytest.mark.parametrize("text", ["#include <math.h>\r\nint a;\r\n", "int a;\r\n"])
def test_fixed_stdin_goes_to_stdout(tree, stdin, text):
    stdin(text)
    run = tree.write(LEGACY).run("--fix", "--stdin-filename", "src/main.c", "-")
    assert (run.code, run.out) == (0, "int a;\r\n")
    assert tree.read("src/main.c") == MAIN


@pytest.mark.parametrize(
    "arguments", ["-", "--stdin-filename a.c b.c", "--write-baseline file --since main"]
)
def test_options_that_do_not_go_together(tree, arguments):
    run = tree.run(*arguments.split())
    assert run.code == 2
    assert arguments.split()[0] in run.err


@pytest.mark.parametrize(
    ("line", "offer"),
    [
        ("ini", "init"),
        ("--write", "--write-baseline"),
        ("check --output-format sa", "sarif"),
        ("--select unused-i", "unused-include"),
        ("rule missing-g", "missing-guard"),
    ],
)
def test_bash_completes(tree, line, offer):
    call = f"COMP_WORDS=(hdrlint {line}); COMP_CWORD={len(line.split())}; _shtab_hdrlint"
    tree.write(
        {"script": f'{tree.run("completion", "bash").out}\n{call}; echo "${{COMPREPLY[@]}}"'}
    )
    assert tree.shell("bash script").split() == [offer]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script(tree, shell):
    assert "write-baseline" in tree.run("completion", shell).out


def test_a_plain_check_imports_nothing_that_it_does_not_use(tree):
    log = tree.write(LEGACY).shell(f'! "{sys.executable}" -v -m hdrlint 2>&1')
    imported = set(re.findall(r"^import '([\w.]+)'", log, re.MULTILINE))
    assert "hdrlint.cli.commands.check" in imported
    unwanted = {"subprocess", "shtab", "xml", "hdrlint.baseline.identity", "hdrlint.init"}
    if sys.version_info < (3, 11):  # there msgspec brings it along, through `uuid`
        unwanted.remove("subprocess")
    assert not imported & unwanted


def test_the_schema_file_is_current(tree):
    assert json.loads(tree.run("schema").out) == SCHEMA, (
        "run `hdrlint schema > hdrlint.schema.json`"
    )


def test_the_example_shows_every_key(tree):
    example = tomli.loads(EXAMPLE)
    jsonschema.validate(example, SCHEMA)
    assert example.keys() == keys_of("Config")
    for key, definition in SUBTABLES.items():
        table = example[key][0] if isinstance(example[key], list) else example[key]
        assert table.keys() == keys_of(definition)
    assert (
        tree.write(
            {".hdrlint.toml": EXAMPLE, "qt.imp": "[]", "ci/base.toml": "", "a.c": "int a;\n"}
        )
        .run()
        .code
        == 0
    )


def test_the_manual_has_every_key_and_option(tree):
    keys = list(keys_of("Config") - SUBTABLES.keys())
    keys += [f"{table}.{key}" for table, name in SUBTABLES.items() for key in keys_of(name)]
    usage = tree.shell(f'"{sys.executable}" -m hdrlint --help').partition("\n\n")[0]
    options = re.findall(r"\[(-[\w-]+)", usage)
    assert "--since" in options
    assert [name for name in keys + options if not re.search(f"`{name}[` ]", MANUAL)] == []


@pytest.mark.parametrize(
    ("schema", "names"),
    [
        ("github-workflows", WORKFLOWS),
        ("gitlab-ci", [".gitlab-ci.yml"]),
        ("github-actions", ["action.yml"]),
    ],
)
def test_ci_files_meet_their_services_schemas(tree, schema, names):
    tree.write({name: recipe(name) for name in (*WORKFLOWS, ".gitlab-ci.yml")})
    shutil.copy(REPOSITORY / "action.yml", tree.root)
    command = f'"{sys.executable}" -m check_jsonschema --builtin-schema {schema} {" ".join(names)}'
    assert "ok" in tree.shell(command)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize(
    "action", ["OWNER/hdrlint@v0.1.0", "./"]
)  # a local one's inputs are checked
def test_workflows_pass_actionlint(tree, action):
    tree.write({name: recipe(name).replace("OWNER/hdrlint@v0.1.0", action) for name in WORKFLOWS})
    shutil.copy(REPOSITORY / "action.yml", tree.root)
    assert tree.shell("git init -q && actionlint") == ""


def test_the_actions_script_passes_its_inputs_on(tree):
    commit(tree.write(LEGACY)).write({"src/main.c": "#include <signal.h>\n" + MAIN})
    step = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]
    inputs = {
        "HDRLINT": os.path.join(sysconfig.get_path("scripts"), "hdrlint"),
        "LD_LIBRARY_PATH": os.path.join(sys.base_prefix, "lib"),
        "ARGS": "--exclude *.h src",
        "SINCE": "main",
        "OUTPUT_FORMAT": "gitlab",
        "OUTPUT_FILE": "my report.json",
    }
    assert inputs.keys() == step["env"].keys()
    assert subprocess.run(["bash", "-ec", step["run"]], env=os.environ | inputs).returncode == 1
    assert len(json.loads(tree.read("my report.json"))) == 1
