"""Random projects, fixed, must print the same in every configuration as they did before."""

import itertools
import os
import random
from typing import NamedTuple

import pytest

# These once had a header read on the other side of a macro that it tests.
SEEDS = sorted(
    {*range(int(os.environ.get("HDRLINT_TEST_SEEDS", "24"))), 207, 219, 259, 299, 347, 379, 419}
)
FLAGS = ("FAST", "SMALL")
CONFIGURATIONS = [set(on) for n in range(3) for on in itertools.combinations(FLAGS, n)]
TESTS = [None] * 5 + [(flag, wanted) for flag in FLAGS for wanted in (True, False)]
LIBRARY = {
    "<string.h>": '(int)strlen("abc")',
    "<stdlib.h>": 'atoi("7")',
    "<ctype.h>": "toupper('a')",
    "<limits.h>": "CHAR_BIT",
    "<stdint.h>": "(int)sizeof(uint16_t)",
}


class Item(NamedTuple):
    """Lines of a file: an include, or code that offers an expression or needs some."""

    text: str
    test: tuple | None = None
    includes: str = ""
    offers: str = ""
    needs: tuple = ()  # now
    passes_on: tuple = ()  # where its macro is expanded


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.files = {}
        self.expressions = dict.fromkeys(LIBRARY.values(), ())
        self.options = []
        for number in range(6):
            self.files[f'"h{number}.h"'] = self.includes() + self.declarations(number)
        for name in ("a", "b"):
            self.files[name] = self.includes() + self.includes() + self.statements()
        while broken := next(self.unbuildable(), None):
            self.files[broken[0]].remove(broken[1])

    def includes(self):
        headers = [*LIBRARY, *(name for name in self.files if name[0] == '"')] + [
            name for name in self.files if name[0] == '"'
        ]
        chosen = dict.fromkeys(self.random.sample(headers, self.random.randint(1, 4)))
        return [Item(f"#include {name}", self.random.choice(TESTS), name) for name in chosen]

    def pick(self):
        expression = self.random.choice(list(self.expressions))
        return expression, (expression, *self.expressions[expression])

    def declarations(self, n):
        used, needs = self.pick()
        option = self.random.choice(self.options or ["UNSET"])
        tuned = f"#ifdef {option}\nenum {{ T{n} = 1 }};\n#else\nenum {{ T{n} = 2 }};\n#endif"
        boxed = f"struct box{n};\nstatic inline struct box{n} *peek{n}(void) {{ return 0; }}"
        choices = [
            Item(f"static inline int f{n}(void) {{ return {used}; }}", None, "", f"f{n}()", needs),
            Item(f"#define M{n} ({used} + 1)", None, "", f"M{n}", (), needs),
            Item(f"enum {{ E{n} = {n} }};", self.random.choice(TESTS), "", f"E{n}"),
            Item(f"#define OPTION{n}", self.random.choice(TESTS)),
            Item(tuned, None, "", f"T{n}"),
            Item(boxed, None, "", f"(peek{n}() == 0)"),
        ]
        items = self.random.sample(choices, 3)
        if f"(peek{n - 1}() == 0)" in self.expressions:
            member, peek = f"(int)sizeof(peek{n - 1}()->size)", f"(peek{n - 1}() == 0)"
            items.append(
                Item(f"struct box{n - 1} {{ long size; }};", None, "", member, (), (peek,))
            )
        self.options.append(f"OPTION{n}")
        self.expressions.update({item.offers: item.passes_on for item in items if item.offers})
        return items

    def statements(self):
        picks = [self.pick() for _ in range(6)]
        return [
            Item(f"    total = total * 3 + {used};", self.random.choice(TESTS), needs=needs)
            for used, needs in picks
        ]

    def unbuildable(self):
        """Yield what some source cannot compile. Headers may lean on their includers."""
        for source, flags in itertools.product("ab", CONFIGURATIONS):
            yield from self.read(source, flags, set(), set())

    def read(self, name, flags, seen, known):
        seen.add(name)
        for item in self.files[name]:
            if item.test and (item.test[0] in flags) != item.test[1]:
                continue
            if item.includes in LIBRARY:
                known.add(LIBRARY[item.includes])
            elif item.includes and item.includes not in seen:
                yield from self.read(item.includes, flags, seen, known)
            elif not known.issuperset(item.needs):
                yield name, item
            known.add(item.offers)

    def texts(self):
        texts = {"main.c": "#include <stdio.h>\nint a(void), b(void);\n"}
        texts["main.c"] += 'int main(void) { return printf("%d %d", a(), b()) < 0; }\n'
        for name, items in self.files.items():
            top = "".join(lines(item) for item in items if item.includes)
            rest = "".join(lines(item) for item in items if not item.includes)
            if name[0] == '"':
                texts[name.strip('"')] = f"#pragma once\n{top}\n{rest}"
            else:
                body = f"int {name}(void)\n{{\n    int total = 0;\n{rest}    return total;\n}}\n"
                texts[f"{name}.c"] = f"{top}\n{body}"
        return texts


def lines(item):
    if item.test is None:
        return item.text + "\n"
    return f"#{'ifdef' if item.test[1] else 'ifndef'} {item.test[0]}\n{item.text}\n#endif\n"


def outputs(tree):
    compile_and_run = (
        "gcc -std=c11 -Werror=implicit-function-declaration {} *.c -o $OUT/a && $OUT/a"
    )
    return [
        tree.shell(compile_and_run.format(" ".join(f"-D{flag}" for flag in flags)))
        for flags in CONFIGURATIONS
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fixed_project_behaves_as_before(seed, tree):
    original = tree.write(Generator(seed).texts()).contents()
    expected = outputs(tree)

    tree.run("--fix")
    fixed = tree.contents()
    assert fixed != original
    assert outputs(tree) == expected

    tree.run("--fix")
    assert tree.contents() == fixed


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
    original, expected = tree.contents(), outputs(tree)

    tree.run("--fix")

    assert tree.contents() != original
    assert outputs(tree) == expected
