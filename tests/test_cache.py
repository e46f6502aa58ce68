"""The cache and the workers change how long a run takes, and nothing else."""

import os
import random
import re
import sqlite3
import subprocess
import sys

import pytest
from generator import generate
from msgspec.structs import replace
from test_cases import CASES

from hdrlint.base import limits, tuning
from hdrlint.engine import ipc, jobs, loader, workers

C_FAMILY = re.compile(r"\.(c|cc|cpp|h|hh|hpp|inc|def)$")
DECLARING = {
    "api.h": "#pragma once\n#define API extern\n",
    "count.h": '#pragma once\n#include "api.h"\nAPI int count;\n',
}


@pytest.fixture
def cache(tree, monkeypatch):
    """Trust timestamps at once, as a run does for files that are a few seconds old."""
    monkeypatch.setattr(loader, "_SETTLING_NANOSECONDS", 0)
    return tree.root.parent / "cache"


@pytest.fixture
def eager_workers(monkeypatch):
    """Share every stage, however small, file by file."""
    run = workers.WorkerPool.run

    def run_shared(crew, stage, *rest):
        return run(crew, replace(stage, weight_per_worker=1), *rest)

    monkeypatch.setattr(workers.WorkerPool, "run", run_shared)
    monkeypatch.setattr(workers, "_LIGHTEST_CHUNK", 1)


def test_a_warm_run_scans_nothing(tree, cache, monkeypatch):
    cold = tree.write(generate(0).code).findings()
    monkeypatch.setattr(jobs.Scanning, "__call__", None)
    monkeypatch.setattr(jobs.Outlining, "__call__", None)
    assert tree.findings() == cold != []


def test_a_macro_in_another_header_changes_how_a_file_reads(tree, cache):
    assert tree.write(DECLARING).places() == []
    tree.write({"api.h": "#pragma once\n#define API static\n"})
    assert tree.places() == ["internal-linkage count.h:3"]


def test_a_new_file_shadows_an_include(tree, cache):
    tree.write({"include/api.h": DECLARING["api.h"], "src/count.h": DECLARING["count.h"]})
    assert tree.places() == []
    tree.write({"src/api.h": "#pragma once\n#define API static\n"})
    assert tree.places() == ["internal-linkage src/count.h:3"]


def test_an_edit_that_keeps_size_and_timestamp_is_seen(tree):
    tree.write(DECLARING).run()
    before = os.stat("api.h")
    tree.write({"api.h": "#pragma once\n#define API static\n"})
    os.utime("api.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert tree.places() == ["internal-linkage count.h:3"]


def overwrite(path):
    path.write_bytes(b"not a database" * 500)


def scramble_rows(path):
    with sqlite3.connect(path) as database:
        database.execute("UPDATE facts SET value = substr(value, 2)")
    database.close()


@pytest.mark.parametrize("damage", [overwrite, scramble_rows])
def test_a_damaged_cache_only_costs_time(damage, tree, cache):
    cold = tree.write(generate(1).code).findings()
    (database,) = cache.iterdir()
    damage(database)
    assert tree.findings() == tree.findings() == cold


def test_an_unwritable_cache_only_costs_time(tree, cache):
    cache.write_text("a file where the folder should be")
    tree.write(generate(1).code)
    assert tree.findings() == tree.findings("--no-cache") != []


def test_caches_of_projects_that_are_no_longer_linted_are_pruned(tree, cache):
    cache.mkdir()
    stale, foreign = cache / f"{'0' * 32}.sqlite", cache / "notes.sqlite"
    for path in (stale, foreign):
        path.touch()
        os.utime(path, (0, 0))
    tree.write(DECLARING).run()
    assert foreign.exists()
    assert not stale.exists()


def test_concurrent_runs_agree(tree):
    expected = tree.write(generate(2).code).run("--no-cache").out
    command = [sys.executable, "-m", "hdrlint"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [run.communicate()[0] for run in runs] == [expected] * 3


def without_fixes(findings):
    """A run on one file holds back the fixes that need an edit in another."""
    return [{**finding, "fix": None} for finding in findings]


def change(tree, chance, seed):
    names = sorted(tree.contents())
    path = tree.root / chance.choice(names)
    action = chance.choice(["rewrite", "rewrite", "cut", "rename", "delete"])
    if action == "rewrite":
        path.write_text(chance.choice(list(generate(seed).code.values())))
    elif action == "cut":
        lines = path.read_text().splitlines(keepends=True)
        path.write_text(
            "".join(
                line for line in lines if "#if" in line or "#e" in line or chance.random() < 0.8
            )
        )
    elif action == "rename":
        (tree.root / "moved").mkdir(exist_ok=True)
        path.replace(tree.root / "moved" / path.name)
    else:
        path.unlink()


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_give_the_same_findings_warm_and_cold(seed, tree, cache, eager_workers):
    chance = random.Random(seed)
    tree.write(generate(seed).code)
    for _ in range(6):
        cold = tree.findings("--no-cache", "-j", "1")
        assert tree.findings("-j", "1") == cold
        assert tree.findings("--no-cache", "-j", "2") == cold
        sources = [name for name in tree.contents() if name.endswith((".c", ".cc"))]
        source = chance.choice(sources or ["."])
        alone = without_fixes(tree.findings(source))
        assert alone == without_fixes(f for f in cold if source in (".", f["path"]))
        change(tree, chance, seed)


def assert_load_order_changes_nothing(tree, monkeypatch):
    """Forget all after each file, share the files among workers, and lint each file alone."""

    def outputs(*options):
        return [tree.run(*form, "--no-cache", *options) for form in ([], ["--diff"])]

    expected, findings = outputs("-j", "1"), tree.findings("-j", "1")
    for name in filter(C_FAMILY.search, tree.contents()):
        alone = without_fixes(tree.findings("-j", "1", "--force-exclude", name))
        # A run on a header also reports what its includers are missing.
        assert alone == [f for f in without_fixes(findings) if f["path"] == name or f in alone]
    monkeypatch.setattr(tuning, "RECORDS_IN_MEMORY", -1)
    assert outputs("-j", "1") == outputs("-j", "3") == expected


@pytest.mark.parametrize("seed", range(8))
def test_load_order_changes_nothing_in_a_random_project(seed, tree, eager_workers, monkeypatch):
    assert_load_order_changes_nothing(tree.write(generate(seed).files(tree.root)), monkeypatch)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_load_order_changes_nothing_in_a_case(case, tree, eager_workers, monkeypatch):
    assert_load_order_changes_nothing(tree.copy(case), monkeypatch)


@pytest.mark.parametrize("options", [[], ["--no-cache"]])
def test_workers_that_are_no_forks_share_the_checking(options, tree, eager_workers, monkeypatch):
    expected = tree.write(generate(4).files(tree.root)).run("--no-cache", "-j", "1")
    received, receive = [], ipc.Channel.receive
    monkeypatch.setattr(workers, "_start_method", lambda: "spawn")
    monkeypatch.setattr(ipc.Channel, "receive", lambda *each: received.append(1) or receive(*each))
    assert tree.run("-j", "2", *options) == expected
    assert received


def test_a_table_of_macros_counts_like_any_other_header(tree, monkeypatch):
    monkeypatch.setattr(tuning, "RECORDS_IN_MEMORY", -1)
    table = "".join(f"#define REG{n} {n}\n" for n in range(limits.SEARCHED_MACROS + 1))
    tree.write(
        {
            "registers.h": f"#pragma once\n#define LOCAL static\n{table}",
            "chip.h": '#pragma once\n#include "registers.h"\nLOCAL int state = REG1;\n',
            "a.c": '#include "chip.h"\nint a(void) { return state + REG7; }\n',
            "b.c": '#include "registers.h"\nint b;\n',
        }
    )
    assert tree.places() == [
        "transitive-include a.c:2",
        "unused-include b.c:1",
        "internal-linkage chip.h:3",
    ]


def test_a_planned_fix_leaves_the_cache_warm(tree, cache, monkeypatch):
    cold = tree.write(generate(3).code).findings()
    assert tree.run("--diff").code == 1
    monkeypatch.setattr(jobs.Scanning, "__call__", None)
    assert tree.findings() == cold
