"""Random projects, fixed, must print the same in every configuration as they did before.

`HDRLINT_TEST_SEEDS` chooses other seeds than the usual ones: `500` is the first 500, `100-200`
is those from 100 up to 199, and `17,40,100-200` is a list. `generator` says how to look at one.
"""

import os

import pytest
from conftest import REPOSITORY, needs_gcc
from generator import generate
from generator.oracle import Oracle
from generator.render import Build, C
from marked import files_of

USUAL_SEEDS = "1,4,8,16,28,34,51,92,111,156,166,668,889,1040,1456,2668,2757"
FIXES = {
    "default": ({}, []),
    # Additions cover up wrong removals, and public headers are spared them.
    "removals": ({".hdrlint.toml": "public = []\n"}, ["--select", "unused-include,leaked-include"]),
}
IDIOMS = {
    "text": "tested_option pasted_name_in_if packing macro_shadows_name undefined_again assertions"
    " feature_test_macro unguarded_header_read_twice namespace_round_include",
    "names": "opaque_struct pasted_name x_macro_list fragment_of_statements better_overload"
    " overload_above_template overload_of_the_library inner_name_hides_outer conversion_to_base",
    "definitions": "globals_defined_through_header constructor_function inline_body_elsewhere"
    " template_body_elsewhere header_only_or_compiled static_registration specialisation",
}
# In each of these, a fix once had a header read on the other side of a macro that it tests.
MACRO_ORDER = sorted((REPOSITORY / "testdata/macro-order").glob("*.txt"))

pytestmark = needs_gcc


def parse_seeds(text):
    if text.isdigit():
        return list(range(int(text)))
    bounds = (part.partition("-") for part in text.split(",") if part)
    return [seed for low, _, end in bounds for seed in range(int(low), int(end or int(low) + 1))]


def fix_and_judge(tree, oracle, *options):
    original = tree.contents()
    run = tree.run("--fix", "-j", "1", *options)
    assert run.code in (0, 1), run.err
    fixed = tree.contents()
    if fixed != original:
        oracle.assert_behaves_as_before()
        tree.run("--fix", "-j", "1", *options)
        assert tree.contents() == fixed, "a second fix changed more"


def oracle_of(tree, builds):
    return Oracle(builds, tree.root, scratch=tree.root.parent / "out")


@pytest.mark.parametrize("seed", parse_seeds(os.environ.get("HDRLINT_TEST_SEEDS", USUAL_SEEDS)))
def test_a_fixed_project_behaves_as_before(seed, tree, subtests):
    project = generate(seed)
    files = project.files(tree.root)
    oracle = oracle_of(tree.write(files), project.builds)
    for name, (settings, options) in FIXES.items():
        with subtests.test(name):
            fix_and_judge(tree.write(files | settings), oracle, *options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("mechanism", IDIOMS)
def test_each_mechanism_holds_among_its_own_idioms(mechanism, seed, tree):
    project = generate(f"{mechanism} {seed}", focus=IDIOMS[mechanism].split())
    assert set(project.idioms) & set(IDIOMS[mechanism].split())
    settings, options = FIXES["removals"]
    tree.write(project.files(tree.root) | settings)
    fix_and_judge(tree, oracle_of(tree, project.builds), *options)


@pytest.mark.parametrize("fix", FIXES)
def test_most_projects_have_something_to_fix(fix, tree, monkeypatch):
    settings, options = FIXES[fix]
    patches = []
    for seed in range(20):
        files = generate(seed).files(tree.root / str(seed)) | settings
        tree.write({f"{seed}/{name}": text for name, text in files.items()})
        monkeypatch.chdir(tree.root / str(seed))
        patches.append(tree.run("--diff", *options).out)
    assert sum("\n-#include" in patch for patch in patches) >= 16


@pytest.mark.parametrize("seed", range(12))
def test_a_project_links_and_prints_as_it_is_generated(seed, tree):
    project = generate(seed)
    assert all(oracle_of(tree.write(project.files(tree.root)), project.builds).original_outputs())


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ("int size(void);", "undefined reference"),
        ("", "implicit declaration"),
        ("#define size() 2", "output changed"),
    ],
)
def test_the_oracle_notices_harm(edit, verdict, tree):
    main = '#include "size.h"\nint main(void) { return __builtin_printf("%d", size()) < 0; }\n'
    tree.write({"main.c": main, "size.h": "#define size() 1\n"})
    oracle = oracle_of(tree, [Build("app", C, ("main.c",))])
    tree.write({"size.h": edit})
    with pytest.raises(AssertionError, match=verdict):
        oracle.assert_behaves_as_before()


def assert_plain_c_behaves_as_before(tree):
    original = tree.contents()
    sources = tuple(name for name in original if name.endswith(".c"))
    configurations = [(), ("-DFAST",), ("-DSMALL",), ("-DFAST", "-DSMALL")]
    builds = [Build("app", (*C, *flags), sources) for flags in configurations]
    fix_and_judge(tree, oracle_of(tree, builds))
    assert tree.contents() != original


@pytest.mark.parametrize("example", MACRO_ORDER, ids=lambda path: path.stem)
def test_a_header_stays_on_its_side_of_a_macro_that_it_tests(example, tree):
    assert_plain_c_behaves_as_before(tree.write(files_of(example.read_text())))


def test_a_header_that_gains_an_include_under_a_condition_still_leans_elsewhere(tree):
    tree.write(
        {
            "option.h": "#pragma once\n#define OPTION\nenum { BASE = 1 };\n",
            "relay.h": '#pragma once\n#include "option.h"\nenum { RELAY = BASE };\n',
            "mode.h": '#pragma once\n#ifndef FAST\n#include "relay.h"\n#endif\n'
            "#ifdef OPTION\nenum { MODE = 1 };\n#else\nenum { MODE = 2 };\n#endif\n",
            "outer.h": '#pragma once\n#include "option.h"\n#include "mode.h"\nint outer(void);\n',
            "main.c": '#include "outer.h"\n#include "option.h"\n#include <stdio.h>\n'
            'int main(void) { return printf("%d", MODE + BASE) < 0; }\n',
        }
    )
    assert_plain_c_behaves_as_before(tree)
