"""A C pointer that is only passed on needs no body. The compiler has the last word on each."""

import subprocess

import pytest
from conftest import needs_gcc

API = """\
#pragma once
#include <stdarg.h>
typedef struct part part;
typedef part *handle;
typedef struct { part *top; part **all; } shelf;
part *make(void);
part copy(void);
extern part *last;
void show(const part *), show_any(void *);
#define CHECK(x) do { if (!(x)) return -1; } while (0)
#define FIRST(x) x[0]
#define SAME(x) (x)
#define TOP(s) (s)->top
"""
PASSED_ON = [
    "show(make());",
    "part *a = make(), *b = a; if (a == b && !a) show(b);",
    "*out = s->all[1]; out++;",
    "handle h = s->top; CHECK(h); show(h ? h : last);",
    "show_any((part *)s->top);",
    "show(SAME(last));",
]
USED = [
    "return make()->size;",
    "return sizeof(part);",
    "return sizeof *make();",
    "return sizeof(**out);",
    "copy();",
    "**out = *last;",
    "show(&last[1]);",
    "show(&1[last]);",
    "show(1 + s->top);",
    "show(s->all[0] + 1);",
    "part *a = 0, *b = 0; b++;",
    "part *a = 0, b;",
    "handle h = 0; h += 2;",
    "return make() - last;",
    "show((s ? last : 0) + 1);",
    "show((part *)s + 1);",
    "return sizeof *(part *)s;",
    "show(&FIRST(last) + 1);",
    "show(SAME(last) + 1);",
    "show(TOP(s) + 1);",
    "typedef part *mine; mine m = 0; m++;",
    "struct { part *p; } box = {0}; box.p++;",
    "part *(*maker)(void) = make; show(maker() + 1);",
    "__typeof__(last) p = 0; p++;",
    "show(({ last; }) + 1);",
    "va_list list; show(va_arg(list, part *) + 1);",
    "for (part *a = 0, *b = 0; a; ++b) {}",
    'part *p = 0;\n#include "step.inc"\n',
    "show(last\n#if 1\n+ 1\n#endif\n);",
]


@needs_gcc
@pytest.mark.parametrize("code", PASSED_ON + USED)
def test_the_body_goes_only_if_it_is_not_needed(tree, code):
    function = f"int f(shelf *s, part **out) {{ {code} return 0; }}\n"
    tree.write(
        {
            "api.h": API,
            "step.inc": "p++;\n",
            "part.h": '#pragma once\n#include "api.h"\nstruct part { int size; };\n',
            "main.c": '#include "api.h"\n#include "part.h"\n' + function,
        }
    )
    is_unused = bool(tree.places("--select", "unused-include", "main.c"))
    without = '#include "api.h"\n' + function
    command = ["gcc", "-fsyntax-only", "-xc", "-"]
    compiles = not subprocess.run(command, input=without.encode(), capture_output=True).returncode
    assert is_unused == compiles == (code in PASSED_ON)


def test_a_header_keeps_the_body_for_the_users_of_its_macro(tree):
    sizes = '#include "api.h"\n#include "part.h"\npart *big(void);\n#define SIZE(p) (p)->size\n'
    tree.write({"api.h": API, "part.h": "struct part { int size; };\n", "sizes.h": sizes})
    assert tree.places("--select", "unused-include", "sizes.h") == []
