"""Ordinary shapes cost no more than their size, and the short cuts for that change nothing."""

import cProfile
import pstats
import random
import shutil

import pytest

from benchmarks.scaling import SHAPES
from hdrlint.base import tuning
from hdrlint.checks import misspelling

PRONE = ("unresolved includes", "same-named headers", "behind an umbrella")


@pytest.mark.parametrize(
    "shape", [s for s in SHAPES if s.name.endswith(PRONE)], ids=lambda s: s.name
)
def test_four_times_the_files_take_about_four_times_the_calls(shape, tree):
    def calls(size):
        for path in tree.root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        tree.write(shape.files(size))
        with cProfile.Profile() as profile:
            assert tree.run("--no-cache", "-j", "1").code in (0, 1)
        return pstats.Stats(profile).total_calls

    calls(2)  # for what a process does only once
    assert calls(100) < 5 * calls(25)


@pytest.mark.parametrize("seed", range(10))
def test_the_favourites_among_namesakes_hold_the_best(seed, tree, monkeypatch):
    chance = random.Random(seed)
    folders = ["/".join(chance.choices("abc", k=chance.randint(1, 4))) for _ in range(30)]
    files = {f"{chance.choice(folders)}/only{n}.h": "" for n in range(12)}
    files |= {f"{folder}/same.h": "" for folder in folders[:12]}
    files |= {f"{folder}/.hdrlint.toml": "" for folder in chance.sample(folders, seed % 3)}
    for folder in folders:
        names = ["same", *(f"only{n}" for n in chance.sample(range(12), seed % 4))]
        files[f"{folder}/user.c"] = "".join(f'#include "{name}.h"\n' for name in names)
    tree.write(files)
    graphs = []
    for size in (1, 1 << 30):
        monkeypatch.setattr(tuning, "FEW_NAMESAKES", size)
        graphs.append(tree.run("graph", "--no-cache", "--output-format", "json"))
    assert graphs[0] == graphs[1]
    assert "same.h" in graphs[0].out


@pytest.mark.parametrize("seed", range(3))
def test_the_sifting_of_names_loses_no_near_match(seed, tree, monkeypatch):
    chance = random.Random(seed)
    names = ["".join(chance.choices("abcde_", k=chance.randint(4, 24))) for _ in range(40)]
    files = {f"{name}.h": "#pragma once\n" for name in names}
    for number, name in enumerate(names):
        at = chance.randrange(len(name))
        slip = name[:at] + chance.choice(["", "x", "xy"]) + name[at + chance.randint(0, 3) :]
        files[f"s{number}.c"] = f'#include "{slip}.{chance.choice(["h", "h", "hpp"])}"\n'
    sifted = tree.write(files).run("--no-cache", "--select", "unresolved-include")
    monkeypatch.setattr(
        misspelling._Spellings, "alike", lambda self, _: range(self._all.bit_length())
    )
    assert tree.run("--no-cache", "--select", "unresolved-include") == sifted
    assert "did you mean" in sifted.out
