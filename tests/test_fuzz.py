"""Properties that hold for any input.

Each runs on a few seeded examples. To search for new faults, give each many random ones:

    HDRLINT_FUZZ=20000 pytest tests/test_fuzz.py
"""

import os
import re
import shutil
from contextlib import suppress

from conftest import REPOSITORY
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.directives import split_definition
from hdrlint.preprocessor.lexer import SPACE, Text, position_at, tokenize, tokenize_spaced
from hdrlint.preprocessor.macros import Expander
from hdrlint.preprocessor.records import Macro

EXAMPLES = int(os.environ.get("HDRLINT_FUZZ", 0))
fuzz = settings(
    max_examples=EXAMPLES or 40,
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

CHARACTERS = [*"aRuL8e1.+-<>:%#\"'\\/*() \t\n\xe9\xa0\x85\x0c\x1c", 'R"(', ')"', "\\\n", "/*", "*/"]
MACRO_WORDS = 'A B C F G x y ( ( ) ) , # ## __VA_ARGS__ __VA_OPT__ 1 "s" / * %:%:'
MACRO_HEADS = "A B C F(x) F(x,y) F() G(...) G(x,...) G(x,y...)"
CODE_WORDS = """
    ; ; ; , , :: :: < > >> = * & && ~ . -> : ... ? @ [[ ]] () {} [] ( ) { } [ ] 0 1.5f "C" 'c' 1_km
    a b T std size_t FILE free vector API F F(a) BEGIN END int void const static extern inline
    struct class union enum namespace using typedef template typename operator friend public
    auto decltype requires concept constexpr noexcept new for if else return try catch goto sizeof
    __attribute__ __declspec alignas static_assert asm export import module final virtual _Pragma
"""
DIRECTIVES = [
    '#include "a.h"', "#include <stdlib.h>", "#include <vector>", "#include F(a.h)", "#include",
    "#define API", "#define API static", "#define F(x) x##_t x", "#define F(x) #x", "#undef F",
    "#define BEGIN namespace a {", "#define END }", "#define", "#define F(", "#pragma once",
    "// NOLINTBEGIN", "// hdrlint: ignore[ALL]", "// IWYU pragma: export", "#error", "#",
]  # fmt: skip
WRAPPERS = [
    "( @ )", "{ @ }", "[ @ ]", "< @ >", "struct a { @ } ;", "namespace a { @ }", "F( @ )",
    "void f ( ) { @ }", "template < @ >", 'extern "C" { @ }', "class b : @ { } ;",
    "\n#if a\n@\n#endif\n", "\n#ifndef A_H\n#define A_H\n@\n#endif\n",
    "\n#if b\n@\n#else\n@\n#endif\n",
]  # fmt: skip
CASES = sorted(path for path in (REPOSITORY / "testdata" / "cases").iterdir() if path.is_dir())
SCRAPS = [
    tokenize(re.sub(r"(?m)^\s*#.*", "", path.read_text("latin-1")))
    for path in sorted((REPOSITORY / "testdata" / "cases").rglob("*.[ch]*"))
]


def words(vocabulary, most):
    return st.lists(st.sampled_from(vocabulary.split()), max_size=most).map(" ".join)


texts = st.lists(st.sampled_from(CHARACTERS), max_size=40).map("".join)
directives = st.sampled_from(DIRECTIVES).map("\n{}\n".format)
code = st.recursive(
    st.one_of(words(CODE_WORDS, 10), words(CODE_WORDS, 4), directives),
    lambda inner: st.one_of(
        st.lists(inner, max_size=5).map(" ".join),
        st.builds(str.replace, st.sampled_from(WRAPPERS), st.just("@"), inner),
    ),
    max_leaves=20,
)


def rewrite(tree, files):
    for entry in tree.root.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return tree.write(files)


@fuzz
@given(texts)
def test_each_token_is_found_where_it_was_written(physical):
    text = Text(physical)
    tokens = tokenize(text.code)
    assert [token for token in tokenize_spaced(text.code) if token != SPACE] == tokens
    places = text.locate([position_at(0) + number for number in range(len(tokens))])
    for token, (line, column, length) in zip(tokens, places.values(), strict=True):
        assert (text.lines[line - 1][column], length) == (token[0], len(token))


@fuzz
@given(
    st.lists(st.tuples(st.sampled_from(MACRO_HEADS.split()), words(MACRO_WORDS, 8)), max_size=5),
    words(MACRO_WORDS, 14),
)
def test_expansion_ends_and_leaves_other_text_alone(definitions, text):
    macros = {m.name: m for m in (Macro(*split_definition(" ".join(d))) for d in definitions)}
    tokens = tokenize(text)
    with suppress(UnreadableError):
        expansion = Expander(macros.get).expand(["start", *tokens])
        assert expansion[0] == "start"
        assert all(expansion)
        assert expansion[1:] == tokens or not macros.keys().isdisjoint(tokens)


@fuzz
@given(code, code, st.sampled_from(["a.c", "a.cpp"]), texts)
def test_any_code_gets_findings_or_a_message(tree, header, source, name, noise):
    files = {"a.h": header, name: f'#include "a.h"\n{source}', "b.h": noise}
    rewrite(tree, {path: text.encode("latin-1") for path, text in files.items()})
    run = tree.run("--no-cache", "--select", "ALL", "--fix", "--unsafe-fixes")
    assert run.code in (0, 1) or re.search(r"^error: [ab]\.\w+: ", run.err, re.MULTILINE)


@fuzz
@given(st.randoms(use_true_random=True))
def test_any_code_made_of_scraps_gets_findings_or_a_message(tree, random):
    files = {}
    for name in ("a.h", "b.hpp", "a.c", "a.cpp", "b.cpp"):
        tokens = []
        for _ in range(random.randint(1, 4)):
            scrap = random.choice(SCRAPS)
            start = random.choice([0, random.randint(0, len(scrap))])
            tokens += scrap[start : start + random.choice([3, 10, 30, 300])]
            tokens += random.choices(CODE_WORDS.split(), k=random.randint(0, 3))
        files[name] = '#include "a.h"\n' + " ".join(tokens)
    run = rewrite(tree, files).run("--no-cache", "--select", "ALL")
    assert run.code in (0, 1) or re.search(r"^error: [ab]\.\w+: ", run.err, re.MULTILINE)


@fuzz
@given(st.sampled_from(CASES), st.randoms(use_true_random=False))
def test_a_fix_of_damaged_code_changes_only_directives_and_settles(tree, case, random):
    rewrite(tree, {}).copy(case)
    sources = [name for name in tree.contents() if re.search(r"\.[ch](?:pp|c)?$", name)]
    for name in random.choices(sources, k=3):
        lines = (tree.root / name).read_bytes().splitlines(keepends=True)
        at = random.randint(0, len(lines))
        new = [line.encode() + b"\n" for line in DIRECTIVES[:3]]
        lines[at : at + random.randint(0, 1)] = [random.choice([b"", *lines, *new])]
        tree.write({name: b"".join(lines)})
    before = tree.contents()
    tree.run("--no-cache", "--fix")
    after = tree.contents()
    for name, data in before.items():
        assert code_lines(after[name]) == code_lines(data)
    tree.run("--no-cache", "--fix")
    assert tree.contents() == after


def code_lines(data):
    return [line for line in data.splitlines() if line.strip()[:1] not in (b"", b"#")]
