"""A run ends cleanly whatever happens to it, and treats a repository as data."""

import json
import os
import subprocess
import sys
from textwrap import dedent

import pytest

from hdrlint.engine import jobs

# Enough code for workers to start.
BULK = {f"f{n}.c": "#include <math.h>\n" + "// padding\n" * 20_000 + "int a;\n" for n in range(8)}
IN_WORKERS = """
    import os, signal, time
    from hdrlint.engine.jobs import Scanning
    from hdrlint.engine.selection import Selection
    parent, work = os.getpid(), {job}
    def sabotaged(self, number):
        if os.getpid() == parent:
            time.sleep(0.05)
        else:
            {action}
        return work(self, number)
    {job} = sabotaged
"""
forks = pytest.mark.skipif(sys.platform != "linux", reason="patches reach only forked workers")


def command(prelude, *arguments):
    program = f"{dedent(prelude)}\nfrom hdrlint.cli import run\nrun()"
    return [sys.executable, "-c", program, "--no-cache", "-j", "2", *arguments]


def run_after(prelude, *arguments, **environment):
    """Return when the output is closed, and so when no worker is left."""
    return subprocess.run(
        command(prelude, *arguments),
        capture_output=True,
        text=True,
        timeout=60,
        env=os.environ | {"HDRLINT_TRACEBACK": ""} | environment,
    )


@pytest.mark.parametrize(
    "prelude",
    [
        "",
        "import multiprocessing; multiprocessing.set_start_method('spawn')",
        "import sys; sys.modules['multiprocessing.synchronize'] = None",
        "import sys; sys.modules['_multiprocessing'] = None",
        "import os\ndef fork(): raise BlockingIOError\nos.fork = fork",
    ],
    ids=["default", "spawn", "no semaphores", "no multiprocessing", "no processes"],
)
def test_findings_are_the_same_with_any_workers_or_none(tree, prelude):
    alone = tree.write(BULK).run("-j", "1")
    run = run_after(prelude)
    assert (run.returncode, run.stdout, run.stderr) == alone


@forks
@pytest.mark.parametrize(
    ("action", "code", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", 2, "error: a worker process was killed"),
        ("raise MemoryError", 2, "error: out of memory"),
        ("raise OverflowError", 2, "error: internal error"),
        ("os.kill(parent, signal.SIGINT); time.sleep(600)", 130, "error: interrupted"),
    ],
)
@pytest.mark.parametrize("job", ["Scanning.__call__", "Selection.for_file"])
def test_trouble_while_workers_run(tree, job, action, code, message):
    tree.write(BULK)
    run = run_after(IN_WORKERS.format(job=job, action=action))
    (line,) = run.stderr.splitlines()
    assert run.returncode == code and line.startswith(message)


@forks
def test_workers_end_when_the_main_process_is_killed(tree):
    tree.write(BULK)
    action = "os.getppid() == parent and os.kill(parent, signal.SIGKILL)"
    assert run_after(IN_WORKERS.format(job="Scanning.__call__", action=action)).returncode < 0


def test_no_more_workers_are_asked_for_than_windows_allows(tree):
    prelude = """
        import concurrent.futures, sys, types
        from hdrlint.engine import workers
        def refuse(count, *arguments):
            print("workers:", count)
            raise OSError
        concurrent.futures.ProcessPoolExecutor = refuse
        workers.sys = types.SimpleNamespace(platform="win32")
        from hdrlint.engine.loader import _OUTLINING
        _OUTLINING.weight_per_worker = 1
    """
    tree.write({f"{number}.c": "int a;\n" for number in range(70)})
    assert run_after(prelude, "-j", "100").stdout.startswith("workers: 61\n")


def test_an_internal_error_names_the_file(tree, monkeypatch):
    monkeypatch.delenv("HDRLINT_TRACEBACK")
    monkeypatch.setattr(jobs, "read_outline", lambda *arguments: [][0])
    run = tree.write({"a.c": "int a;"}).run()
    (line,) = run.err.splitlines()
    assert run.code == 2 and "a.c: IndexError" in line and "Please report it" in line


@pytest.mark.parametrize("colour", ["", "1"])
@pytest.mark.parametrize("arguments", [[], ["--diff"], ["rule"]])
def test_a_closed_pipe(tree, arguments, colour):
    tree.write({"a.c": "#include <math.h>\n"})
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [sys.executable, "-m", "hdrlint", *arguments],
        stdout=writer,
        stderr=subprocess.PIPE,
        env=os.environ | {"FORCE_COLOR": colour},
    )
    os.close(writer)
    assert run.returncode == 1 and b"rror" not in run.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk(tree):
    with open("/dev/full", "w") as full:
        run = subprocess.run(command(""), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr) == (2, "error: [Errno 28] No space left on device\n")


@pytest.mark.parametrize("colour", ["", "1"])
def test_an_ascii_terminal(tree, colour):
    tree.write({"é.c": "#include <math.h> // 名\n"})
    run = run_after("", PYTHONIOENCODING="ascii", FORCE_COLOR=colour)
    assert run.returncode == 1 and "?.c:1:1" in run.stdout and not run.stderr


@pytest.mark.parametrize("output", ["full", "concise", "json", "sarif", "github", "junit"])
def test_control_characters_never_reach_the_terminal(tree, output):
    trap = "\x1b[2J\x07\x9b\u202e"
    tree.write(
        {
            f"{trap}\r.c": f'#include <math.h> // {trap}\n#include "{trap}.h"\n',
            f"{trap}-binary.c": b"\0",
        }
    )
    run = tree.run("--output-format", output)
    assert "math.h" in run.out and "binary" in run.err
    assert set(run.out + run.err).isdisjoint("\x1b\x07\x9b\u202e\r")


def test_no_program_of_the_repository_runs(tree):
    script = '#!/bin/sh\ntouch "$OUT/ran"\n'
    entry = {"directory": ".", "file": "a.c", "command": "./cc $(./cc) `./cc` -fplugin=./cc a.c"}
    tree.write(
        {
            "cc": script,
            "a.c": '#include <math.h>\n#include "b.h"\nFILE *a;\n',
            "b.h": "#pragma once\n#include <stdio.h>\nFILE *b(void);\n",
            "compile_commands.json": json.dumps([entry]),
            ".clang-format": "SortIncludes: !!python/object/apply:os.system [./cc]\n",
        }
    )
    os.chmod("cc", 0o755)
    assert tree.run("--fix", "-p", ".").code == 0
    assert not os.listdir(os.environ["OUT"])


def test_outside_files_are_never_shown(tree):
    (tree.root.parent / "out" / "secret.h").write_text(
        "static int hidden;\nusing namespace hidden;"
    )
    (tree.root / "link.h").symlink_to("../out/secret.h")
    tree.write({"a.cpp": '#include "link.h"\n#include "../out/secret.h"\n#include <cmath>\n'})
    for arguments in (["."], ["a.cpp", "link.h"], ["--diff", "--unsafe-fixes"]):
        run = tree.run("--select", "ALL", *arguments)
        assert "cmath" in run.out and "hidden" not in run.out + run.err
