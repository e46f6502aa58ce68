"""No file hangs or crashes a run, or hides the findings of the others."""

import os
import subprocess
import sys

import pytest

from hdrlint.base import limits

MEGABYTE = 1 << 20
OTHER = {"other.c": "#include <math.h>\nint a;\n"}


def repeat(template, count):
    return "".join(template.format(n=n, next=n + 1) for n in range(count))


DOUBLING = "#define A0 int a;\n" + repeat("#define A{next} A{n} A{n}\n", 60)
TOO_DEEP = "namespace a {\n" * 50_000 + "}\n" * 50_000

REFUSED = {
    "doubling macro": (DOUBLING + "A60", "limit of 2,000,000 tokens"),
    "round brackets": ("int a = " + "(" * 200_000 + ")" * 200_000 + ";", "limit of 2048"),
    "braces": ("void f() " + "{" * 200_000 + "}" * 200_000, "limit of 2048"),
    "conditions": ("#if A\n" * 50_000 + "#endif\n" * 50_000, "limit of 256"),
    "namespaces": (TOO_DEEP, "limit of 128"),
    "classes": ("struct a {\n" * 1_000 + "};\n" * 1_000, "limit of 128"),
    "namespace path": ("namespace a" + "::a" * 50_000 + " {}", "limit of 128"),
    "qualifier": ("void a" + "::a" * 5_000 + "() { b = c; }", "limit of 128"),
    "long condition": ("#if " + "A + " * 20_000 + "A\n#endif", "limit of 65536"),
    "open template arguments": ("int a = " + "b<" * 20_000, "steps"),
    "open macro calls": ("#define F(x) int x\n" + "F(" * 20_000, "steps"),
    "open comments": ("/* " * (MEGABYTE // 3), "line 1: unterminated comment"),
    "open string": ('\nchar *a = "' + 'a\\"' * (MEGABYTE // 3), "line 2: unterminated string"),
    "open raw strings": ('R"x(' * (MEGABYTE // 4), "line 1: unterminated string"),
    "open condition": ("int a;\n#if A\n", "line 2: #if without #endif"),
    "stray #endif": ("#endif\n", "line 1: #endif without #if"),
    "conflict": ("// <<<<<<< a\n<<<<<<< a\n=======\n>>>>>>> b\n", "line 2: unresolved merge"),
    "binary": ("\x7fELF\0\0", "binary"),
    "half of utf-16": ("\xff\xfea", "not UTF-16"),
    "double-byte string": ('f("\x95\\", "a");\n', "`encoding`"),
}

ACCEPTED = {
    "nested conditions": repeat("#if A{n}\n#include <stdio.h>\nFILE *a{n};\n", 200)
    + "#endif\n" * 200,
    "namespaces at the limit": "namespace a {" * 128 + "int b = c;" + "}" * 128,
    "classes at the limit": "struct a {" * 128 + "int b = c;" + "};" * 128,
    "less-than signs": "<" * MEGABYTE,
    "includes itself": '#include "odd.h"\nint a;\n',
    "includes a device": '#include "/dev/zero"\n',
    "doubling include": DOUBLING + "#include A60\n" * 20,
    "long chain of macros": repeat("#define A{n}(x) A{next}(x)\n", 300) + "int a = A0(1);",
    "derailed expansions": "#define A(x) int x" + "(" * 300 + ")\n" + "A(a);\n" * 20,
    "blanks": " " * MEGABYTE + "int a;",
    "open annotations": "// " + "NOLINT( hdrlint: ignore[" * 20_000,
    "open regions": "// NOLINTBEGIN\n" * 30_000,
    "defaults": repeat("#ifndef A{n}\n#define A{n} 1\n#endif\n", 5_000),
    "repeated bases": "struct a0 {};"
    + repeat("struct a{next} : a{n}, a{n}, a{n}, a{n}, a{n} {{ int f() {{ return b; }} }};", 40),
    "overloads": repeat("namespace a {{ void f(int (*)[{n}]) {{}} }}\n", 20_000),
    "members defined outside": repeat("struct a{n} {{ void f(); }}; void a{n}::f() {{}}\n", 15_000),
    "unnamed namespaces": repeat("namespace {{ int &a{n} = b; }}\n", 20_000),
    "open ranges": repeat("// IWYU pragma: begin_keep\n#include <a{n}.h>\n", 20_000),
    "blanks before a stale comment": " " * MEGABYTE + "; // hdrlint: ignore[missing-include]",
    "prose under a condition": '#ifdef NOTES\na 5" disk\n#endif\n',
    "latin-1 before a quote": 'char *a = "\\"caf\xe9\\"";\n',
}


def run_capped(tree):
    """Run with 2 GB. The cap on processor time only ends a hang."""
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    command = [sys.executable, "-m", "hdrlint", "--fix", "--output-format", "concise"]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_file_gets_one_message_and_no_fix(tree, name):
    text, reason = REFUSED[name]
    data = text.encode("latin-1")
    run = run_capped(tree.write({"odd.hpp": data, **OTHER}))
    (message,) = run.stderr.splitlines()
    assert run.returncode == 2 and message.startswith("error: odd.hpp: ") and reason in message
    assert tree.contents() == {"odd.hpp": data, "other.c": b"int a;\n"}


@pytest.mark.parametrize("name", ACCEPTED)
def test_odd_files_within_the_limits(tree, name):
    odd = {"odd.h": ACCEPTED[name].encode("latin-1"), "user.cpp": '#include "odd.h"\n'}
    run = run_capped(tree.write(odd | OTHER))
    assert run.returncode in (0, 1) and not run.stderr
    assert tree.read("other.c") == "int a;\n"


def test_an_ignore_pattern_that_would_never_finish_is_passed_over(tree):
    tree.write({".gitignore": "*a" * 12 + "*b", "a" * 200 + ".c": "", **OTHER})
    assert run_capped(tree).stdout == "Fixed 1 finding. No findings left in 2 files.\n"


PRIVATE = "#pragma once\n// IWYU pragma: private\nint secret(void);\n"
LONG_NAME = "a" * 100
BACKTRACKING = "(.*)*(a*)*z"
ALIASES = "a0: &a0 [x]\n" + repeat("a{next}: &a{next} [*a{n}, *a{n}]\n", 60)
MERGES = "- &a0 {ref: ''}\n" + repeat("- &a{next} {{<<: [*a{n}, *a{n}]}}\n", 60)


def test_a_friend_that_would_never_finish_matching(tree):
    header = PRIVATE + f'// IWYU pragma: friend "{BACKTRACKING}"\n'
    user = '#include "lib/secret.h"\nint a = secret();\n'
    tree.write({"lib/secret.h": header, f"{LONG_NAME}.c": user})
    assert "[private-include]" in run_capped(tree).stdout


def test_a_mapping_that_would_never_finish_matching(tree):
    mapping = f"[{{include: ['@{BACKTRACKING}', private, <b.h>, public]}}]"
    files = {".hdrlint.toml": 'mapping-files = ["a.imp"]', "a.imp": mapping}
    run = run_capped(tree.write(files | {"a.c": f"#include <{LONG_NAME}.h>\n"} | OTHER))
    assert run.stdout.startswith("Fixed 1 finding. No findings left in 2 files.\n")


UNUSABLE_MAPPINGS = {
    "aliases": MERGES,
    "nested deeper": "[" * 500 + "]" * 500,
    "limit of 8 MiB": "#" * (8 * MEGABYTE + 1),
    "not UTF-8": b"\xff",
    "no such mapping file": '[{ref: "\\0"}]',
    "`a(?!b)` is no POSIX": "[{include: ['@a(?!b)', private, <b.h>, public]}]",
    "262,144 characters": f"[{{include: ['@{'a' * MEGABYTE}', private, <b.h>, public]}}]",
    "repeat too much": f"[{{include: ['@{'(a|bc){1000}' * 1_000}', private, <b.h>, public]}}]",
}


@pytest.mark.parametrize("reason", UNUSABLE_MAPPINGS)
def test_an_unusable_mapping_file_gets_one_message(tree, reason):
    files = {".hdrlint.toml": 'mapping-files = ["a.imp"]', "a.imp": UNUSABLE_MAPPINGS[reason]}
    run = run_capped(tree.write(files | OTHER))
    (message,) = run.stderr.splitlines()
    assert run.returncode == 2 and reason in message


def test_a_chain_of_mapping_files_has_a_limit(tree):
    tree.write({f"{n}.imp": f"[{{ref: {n + 1}.imp}}]" for n in range(200)})
    run = tree.write({".hdrlint.toml": 'mapping-files = ["0.imp"]', **OTHER}).run()
    assert run.code == 2 and "limit of 100" in run.err


ODD_STYLES = {
    "backtracking": f"IncludeCategories: [{{Regex: '{BACKTRACKING}', Priority: 1}}]",
    "no expression": "IncludeCategories: [{Regex: '(', Priority: 1}]",
    "no priority": "IncludeCategories: [{Regex: a, Priority: .inf}]",
    "aliases": ALIASES + "BasedOnStyle: *a60",
    "nesting": "[" * MEGABYTE,
    "no date": "Since: 2020-13-45",
}


@pytest.mark.parametrize("name", ODD_STYLES)
def test_no_clang_format_file_stops_a_fix(tree, name):
    source = f'#include <{LONG_NAME}.h>\n#include <stdlib.h>\n#include "b.h"\nFILE *a = B;\n'
    files = {"a.c": source, "b.h": "#pragma once\n#include <stdio.h>\n#define B stdin\n"}
    run = run_capped(tree.write(files | {".clang-format": ODD_STYLES[name]}))
    assert not run.stderr and "#include <stdio.h>" in tree.read("a.c")


def test_a_baseline_may_count_millions(tree):
    entries = repeat("old/other.c\tunused-include\t<a{n}.h>\t999999\n", 1_000)
    files = {".hdrlint.toml": 'baseline = "b"', "b": f"# hdrlint baseline, version 1\n{entries}"}
    assert run_capped(tree.write(files | OTHER)).stdout.startswith("Fixed 1 finding.")


def test_missing_headers_are_found_in_a_project_large_enough_to_be_indexed(tree):
    for n in range(50):
        tree.write({f"h{n}.h": f"#pragma once\nint f{n}();", f"s{n}.c": f"int a = f{n}();"})
    found = {(finding["path"], finding["header"]) for finding in tree.findings()}
    assert found == {(f"s{n}.c", f'"h{n}.h"') for n in range(50)}


def test_a_huge_file_is_not_read(tree):
    tree.write({"huge.c": "", **OTHER})
    os.truncate("huge.c", limits.FILE_BYTES + 1)
    run = tree.run()
    assert run.code == 2 and "huge.c: larger than the limit of 64 MiB" in run.err
    assert "other.c:1" in run.out


@pytest.mark.parametrize("blob", [b"\0", TOO_DEEP], ids=["when outlined", "when scanned"])
def test_a_refused_header_is_opaque_and_blocks_nothing(tree, blob):
    tree.write(
        {
            "vendor/blob.hpp": blob,
            "unrelated.h": "#pragma once\nint from_blob(void);\n",
            "a.cpp": '#include "vendor/blob.hpp"\nint a = from_blob();\n',
            "b.cpp": '#include "vendor/blob.hpp"\n',
            **OTHER,
        }
    )
    assert tree.places() == ["unused-include other.c:1"]
    assert tree.run("vendor/blob.hpp").code == 2


@pytest.mark.parametrize(
    "name", ["pipe.h", ".hdrlint.toml", ".gitignore", ".clang-format", "compile_flags.txt",
             "compile_commands.json", "CMakeLists.txt"]
)  # fmt: skip
def test_a_pipe_is_never_opened(tree, name):
    tree.write({"a.c": f'#include "{name}"\n#include <stdlib.h>\nFILE *a;\n', **OTHER})
    os.mkfifo(name)
    subprocess.run([sys.executable, "-m", "hdrlint", "--fix"], capture_output=True, timeout=60)
    assert tree.read("other.c") == "int a;\n"


@pytest.mark.parametrize("code", ["int f(void) { if (a) {\n", "int a; }\n", "int a = f(;\n"])
def test_brackets_that_never_balance_get_a_note(tree, code):
    before = tree.write({"a.c": "#include <math.h>\n" + code}).contents()
    run = tree.run("--fix")
    assert run.code == 0 and "not checked for unused or missing includes: a.c" in run.out
    assert tree.contents() == before


def test_a_chain_of_includes_may_be_longer_than_the_stack(tree):
    link = '#pragma once\n#include "h{next}.h"\ntypedef t{next} t{n};\n'
    tree.write({f"h{n}.h": link.format(n=n, next=n + 1) for n in range(1_100)})
    tree.write({"h1100.h": "#pragma once\ntypedef int t1100;", "a.c": '#include "h0.h"\nt1100 a;'})
    assert "transitive-include a.c:2" in tree.places()
