"""No size in `tuning` changes an answer, whichever way it sends the code."""

import pytest
from test_cases import CASES

from hdrlint.base import tuning

SIZES = [name for name in vars(tuning) if name.isupper()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_size_forced_both_ways(case, tree, monkeypatch):
    def outputs():
        return [tree.run(*form, "--no-cache") for form in ([], ["--diff"])]

    tree.copy(case)
    expected = outputs()
    for size in (1, 1 << 30):
        for name in SIZES:
            monkeypatch.setattr(tuning, name, size)
        assert outputs() == expected
