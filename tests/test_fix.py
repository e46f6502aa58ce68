"""Where fixes put includes, and which fixes are held back."""

import re
from textwrap import dedent

import pytest

PROGRAM = {"main.c": "int main(void) { return 0; }\n"}
TEXT = "#pragma once\n#include <string.h>\nstatic inline int len(char *s) { return strlen(s); }\n"
USE = 'int f(char *s) { return len(s) + strcmp(s, ""); }\n'


def fixed(tree, files, name, *options):
    tree.write(PROGRAM | files).run("--fix", *options)
    return tree.read(name)


def reasons(tree, files, *arguments):
    findings = tree.write(files).findings(*arguments)
    return {f"{f['path']}:{f['line']}": f["fix"]["reason"] for f in findings if f["fix"]}


KEEP = " // IWYU pragma: keep"
PLACES = {
    "sorted into its block": (
        f'#include <math.h>{KEEP}\n#include <time.h>{KEEP}\n\n#include "text.h"\n',
        f"#include <math.h>{KEEP}\n#include <string.h>\n#include <time.h>{KEEP}\n\n"
        '#include "text.h"\n',
    ),
    "after an unsorted block": (
        f'#include <time.h>{KEEP}\n#include <math.h>{KEEP}\n\n#include "text.h"\n',
        f"#include <time.h>{KEEP}\n#include <math.h>{KEEP}\n#include <string.h>\n\n"
        '#include "text.h"\n',
    ),
    "in a block of its own": (
        '/* Banner. */\n\n#include "text.h"\n',
        '/* Banner. */\n\n#include <string.h>\n\n#include "text.h"\n',
    ),
    "below a feature-test macro": (
        f'#include <math.h>{KEEP}\n#define _GNU_SOURCE\n#include "text.h"\n',
        f"#include <math.h>{KEEP}\n#define _GNU_SOURCE\n\n#include <string.h>\n\n"
        '#include "text.h"\n',
    ),
    "indented like its neighbours": (
        f'#  include <math.h>{KEEP}\n#  include "text.h"\n',
        f'#  include <math.h>{KEEP}\n#  include <string.h>\n#  include "text.h"\n',
    ),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_new_include_goes_where_a_maintainer_would_put_it(place, tree):
    before, after = PLACES[place]
    files = {"text.h": TEXT, "use.c": f"{before}\n{USE}"}
    assert fixed(tree, files, "use.c") == f"{after}\n{USE}"


def test_the_own_header_stays_first(tree):
    files = {"text.h": TEXT, "use.h": "#pragma once\nint f(char *);\n"}
    files["use.c"] = f'#include "use.h"\n\n#include "text.h"\n\n{USE}'
    expected = f'#include "use.h"\n\n#include <string.h>\n\n#include "text.h"\n\n{USE}'
    assert fixed(tree, files, "use.c") == expected


def test_clang_format_categories_choose_the_block(tree):
    files = {
        ".clang-format": "BasedOnStyle: Google\n",
        "list.h": "#pragma once\n#include <vector>\nstd::vector<int> list();\n",
        "use.cc": '#include <stdio.h>\n\n#include "list.h"\n\n'
        "std::vector<int> v = list();\nFILE *f;\n",
    }
    assert fixed(tree, files, "use.cc").startswith(
        '#include <stdio.h>\n\n#include <vector>\n\n#include "list.h"\n\n'
    )


@pytest.mark.parametrize(
    ("category", "row"),
    [
        ("{Regex: '^<[[:lower:]]{6}[[:punct:]]', Priority: 1}", 0),
        ("{Regex: STRING, Priority: 1}", 0),
        ("{Regex: STRING, Priority: 1, CaseSensitive: true}", 1),
        ("{Regex: string, Priority: 1, SortPriority: 3}", 1),
        # To LLVM these are malformed, or have a plain letter or backslash.
        ("{Regex: '^<(?!x)', Priority: 3}, {Regex: string, Priority: 1}", 0),
        ("{Regex: '(?:string)', Priority: 1}", 1),
        ("{Regex: 'string|', Priority: 1}, {Regex: math, Priority: 3}", 0),
        (r"{Regex: '\w{6}', Priority: 1}", 1),
        (r"{Regex: '<\s[\w]*tring', Priority: 1}", 0),
    ],
)
def test_clang_format_categories_order_a_block(category, row, tree):
    files = {
        ".clang-format": f"IncludeCategories: [{category}, {{Regex: '.*', Priority: 2}}]",
        "text.h": TEXT,
        "use.c": f'#include <math.h>{KEEP}\n\n#include "text.h"\n\n{USE}',
    }
    assert fixed(tree, files, "use.c").splitlines().index("#include <string.h>") == row


@pytest.mark.parametrize(("ignores", "row"), [("true", 1), ("false", 0)])
def test_clang_format_may_ignore_extensions(ignores, row, tree):
    files = {
        ".clang-format": f"SortIncludes: {{Enabled: true, IgnoreExtension: {ignores}}}",
        "io.h": "#pragma once\nint io();\n",
        "io-file.h": "#pragma once\nint file();\n",
        "zip.h": '#pragma once\n#include "io-file.h"\ninline int zip() { return file(); }\n',
        "use.cc": '#include "io.h"\n#include "zip.h"\n\nint n = io() + file() + zip();\n',
    }
    assert fixed(tree, files, "use.cc").splitlines().index('#include "io-file.h"') == row


@pytest.mark.parametrize(
    ("habit", "added"), [("<cstdlib>", "<cstring>"), ("<stdlib.h>", "<string.h>")]
)
def test_a_c_header_is_spelled_as_the_file_spells_others(habit, added, tree):
    source = f'#include {habit}\n#include "text.h"\nint n = atoi("1");\n{USE}'
    assert f"#include {added}\n" in fixed(tree, {"text.h": TEXT, "use.cc": source}, "use.cc")


def test_a_platform_header_is_added_under_the_condition_of_its_use(tree):
    files = {
        "os.h": '#pragma once\n#include "posix_io.h"\nenum { OS = sizeof(posix_io) };\n',
        "posix_io.h": '#pragma once\n#ifndef _WIN32\n#include "unix/fd.h"\n'
        "unix_fd posix_io();\n#endif\n",
        "unix/fd.h": "#pragma once\n#include <unistd.h>\ntypedef pid_t unix_fd;\n",
        "use.c": """
            #include "os.h"

            int f(void) {
            #ifndef _WIN32
                sleep(1);
            #endif
                return OS;
            }
            """,
    }
    assert fixed(tree, files, "use.c").startswith(
        '#include "os.h"\n\n#ifndef _WIN32\n#include <unistd.h>\n#endif\n\nint f'
    )


def test_a_file_named_for_a_platform_may_be_compiled_on_others(tree):
    source = (
        '#include "os.h"\n\nint f(void) {\n#ifdef __APPLE__\n    sleep(1);\n#endif\n'
        "    return OS;\n}\n"
    )
    files = {
        "os.h": '#pragma once\n#ifndef _WIN32\n#include "unix.h"\n#endif\nenum { OS };\n',
        "unix.h": "#pragma once\n#include <unistd.h>\ntypedef pid_t process;\n",
        "nap_osx.c": source,
    }
    assert "#ifdef __APPLE__\n#include <unistd.h>\n#endif" in fixed(tree, files, "nap_osx.c")


def test_a_removal_leaves_no_empty_group_and_no_doubled_blank_line(tree):
    source = """\
        /* Banner. */

        #include <math.h> /* for a
                             long comment */

        #ifdef A
        #include <time.h>
        #ifdef B
        #include <ctype.h>
        #endif
        #endif

        #ifdef C
        #define D 1
        #else
        #include <errno.h>
        #endif

        int n;
        """
    expected = "/* Banner. */\n\n#ifdef C\n#define D 1\n#endif\n\nint n;\n"
    assert fixed(tree, {"use.c": dedent(source)}, "use.c") == expected


def test_a_file_that_leaned_on_a_removed_include_without_naming_it_gets_its_own(tree):
    files = {
        "record.h": "#pragma once\nstruct record { int weight; };\n",
        "store.h": '#pragma once\n#include "record.h"\nint count(void);\n',
        "first.h": "#pragma once\nstruct record;\nstruct record *first(void);\n",
        "use.c": '#include "first.h"\n#include "store.h"\n'
        "int f(void) { return first()->weight + count(); }\n",
    }
    assert '#include "record.h"' in fixed(tree, files, "use.c")
    assert "#include" not in tree.read("store.h")
    tree.shell("gcc -fsyntax-only use.c")


def test_a_header_in_a_loop_cannot_count_on_the_rest_of_the_loop(tree):
    files = {
        "base.h": '#pragma once\n#include <string.h>\n#include "text.h"\n#include "copy.h"\n'
        "typedef int base;\nenum { BASE = sizeof(len(0)) + sizeof(dup(0)) };\n",
        "text.h": '#pragma once\n#include "base.h" // IWYU pragma: keep\n'
        "static inline int len(char *s) { return strlen(s); }\n",
        "copy.h": "#pragma once\n#include <string.h>\n"
        "static inline void *dup(char *s) { return strdup(s); }\n",
        "use.c": '#include "base.h"\nbase n;\n',
    }
    assert "<string.h>" not in fixed(tree, files, "base.h", "--select", "unused-include")
    tree.shell("gcc -Werror=implicit-function-declaration -fsyntax-only use.c")


def test_an_unsafe_removal_leaves_later_headers_what_they_leaned_on(tree):
    files = {
        "id.h": "#pragma once\ntypedef int id;\n",
        "all.h": '#pragma once\n#include "id.h"\nint all(void);\n',
        "find.h": "#pragma once\nid find(void);\n",
        "use.c": '#include "all.h"\n#include "find.h"\nint f(void) { return all() + find(); }\n',
    }
    options = "--select", "unused-include", "--unsafe-fixes"
    assert "#include" not in fixed(tree, files, "all.h", *options)
    tree.shell("gcc -fsyntax-only use.c")


WRAPPERS = {
    "linkage": ('extern "C" {', "}"),
    "packing": ("#pragma pack(push, 1)", "#pragma pack(pop)"),
    "renaming": ("#define send their_send", "#undef send"),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("wrapping", ["use.cc", "api.h"])
def test_a_header_is_not_taken_out_of_what_wraps_it(wrapper, wrapping, tree):
    files = {
        "wire.h": "#pragma once\nstruct wire { char a; int b; };\nint send(void);\n",
        "api.h": '#pragma once\n#include "wire.h"\nint api(void);\n',
        "use.cc": '#include "api.h"\nint n = api() + sizeof(wire);\n',
    }
    opening, closing = WRAPPERS[wrapper]
    files[wrapping] = re.sub("(#include.*)", rf"{opening}\n\1\n{closing}", files[wrapping])
    tree.write(PROGRAM | files)
    tree.write({"use.cc": files["use.cc"] + "int (*call)(void) = FUNCTION;\n"})
    function = "their_send" if wrapper == "renaming" else "send"
    before = tree.shell(command := f"g++ -DFUNCTION={function} -S -o - use.cc")
    tree.run("--fix")
    assert tree.shell(command) == before


def test_c_code_is_never_given_a_cxx_header(tree):
    files = {
        "swap.h": "#pragma once\n#include <math.h>\n"
        "#define RENEW(p) do { int new = p; p = new; } while (0)\n",
        "use.c": '#include "swap.h"\nvoid f(int p) { RENEW(p); }\n',
    }
    assert fixed(tree, files, "use.c") == files["use.c"]
    assert "#include" not in tree.read("swap.h")


LEANED_ON = {
    "lib/knob.h": "#pragma once\n#include <stdlib.h>\nint knob(void);\n",
    "app/use.c": '#include "../lib/knob.h"\nint f(void) { return abs(knob()); }\n',
}


def test_a_fix_that_needs_an_edit_elsewhere_is_held_back(tree):
    assert reasons(tree, PROGRAM | LEANED_ON, "lib") == {
        "lib/knob.h:2": "it needs an edit in app/use.c, which is outside the paths named"
    }
    before = tree.contents()
    tree.run("--fix", "--unsafe-fixes", "lib")
    assert tree.contents() == before


@pytest.mark.parametrize("name", ["third_party/use.c", "app/use.pb.c"])
def test_other_peoples_files_are_never_edited(name, tree):
    files = {"lib/knob.h": LEANED_ON["lib/knob.h"], name: LEANED_ON["app/use.c"]}
    before = tree.write(PROGRAM | files).contents()
    tree.run("--fix", "--unsafe-fixes")
    assert tree.contents() == before


@pytest.mark.parametrize(
    ("header", "others", "is_public"),
    [
        ("include/knob.h", PROGRAM, True),
        ("src/knob.h", {"include/api.h": ""}, False),
        ("knob.h", {}, True),
        ("detail/knob.h", {}, False),
        ("knob.h", {"internal/zone/include/zone.h": ""}, True),
        ("knob.h", PROGRAM, False),
        ("knob.h", PROGRAM | {"CMakeLists.txt": "add_library(knob knob.c)"}, True),
        ("include/knob.h", {".hdrlint.toml": "public = []"}, False),
    ],
)
def test_taking_an_include_out_of_a_public_header_is_unsafe(header, others, is_public, tree):
    found = reasons(tree, {header: LEANED_ON["lib/knob.h"], **others})
    assert found[f"{header}:2"].startswith("public header") == is_public
    assert ("`public` in .hdrlint.toml" in tree.run().out) == is_public


def test_no_fix_makes_a_cycle(tree):
    files = {
        "a.h": '#pragma once\n#include "b.h"\nstruct a { struct b *b; b_id id; };\n'
        "typedef int a_id;\n",
        "b.h": "#pragma once\ntypedef int b_id;\n#define FIRST_A ((a_id)1)\n",
        "use.c": '#include "a.h"\nstruct a one;\n',
    }
    assert "#include" not in fixed(tree, files, "b.h", "--unsafe-fixes")


def test_no_fix_spreads_a_nonportable_include(tree):
    files = {
        "nap.h": "#pragma once\n#include <unistd.h>\nstatic inline void nap(void) { sleep(1); }\n",
        "use.c": '#include "nap.h"\nint f(void) { nap(); return getpid(); }\n',
    }
    assert reasons(tree, files) == {"use.c:2": "<unistd.h> does not exist on windows"}
    assert reasons(tree, {".hdrlint.toml": 'targets = ["linux"]'}) == {"use.c:2": ""}


def test_a_header_that_would_clash_with_the_file_is_not_added(tree):
    source = "#include <stdio.h>\nstatic int clock = 1;\nFILE *out;\ntime_t now;\n"
    assert "declares `clock`" in reasons(tree, {"use.c": source})["use.c:4"]


def test_a_system_header_is_not_put_above_an_includers_feature_macro(tree):
    files = {
        "count.h": "#pragma once\n#define COUNT 1\nextern FILE *log_file;\n",
        "use.c": '#define FILE struct _IO_FILE\n#include "count.h"\n#undef FILE\n',
        "late.h": "#pragma once\nextern uint8_t byte;\n",
        "other.c": 'typedef unsigned char uint8_t;\n#include "late.h"\n'
        "#define _GNU_SOURCE\nint n = sizeof byte;\n",
    }
    before = tree.write(PROGRAM | files).contents()
    tree.run("--fix", "--ignore", "unused-include")
    assert tree.contents() == before


def test_a_c_header_above_an_unknown_library_is_removed_only_on_evidence(tree):
    files = {"use.c": "#include <stdio.h>\n#include <jpeglib.h>\n"}
    assert "before <jpeglib.h>" in reasons(tree, files)["use.c:1"]
    assert reasons(tree, {"first.c": "#include <jpeglib.h>\n"}) == {"use.c:1": ""}


def test_a_header_that_many_namesakes_hide_keeps_its_includes(tree):
    ports = {
        f"port{n}/cpu/io.h": "#pragma once\n#include <string.h>\nint in(void);\n" for n in range(9)
    }
    user = '#include "cpu/io.h"\nint f(char *s) { return in() + strlen(s); }\n'
    assert fixed(tree, ports | {"src/a.c": user}, "port0/cpu/io.h") == ports["port0/cpu/io.h"]
    assert sum("string.h" in tree.read(name) for name in ports) >= len(ports) - 1


def test_a_computed_include_takes_its_name_from_the_includer(tree):
    files = {
        "a.c": '#define PART leaf.h\n#include "pick.h"\nint f(char *s) { return strlen(s); }\n',
        "pick.h": "#define QUOTED(x) #x\n#define NAME(x) QUOTED(x)\n#include NAME(PART)\n",
        "leaf.h": "#pragma once\n#include <string.h>\nint leaf(void);\n",
    }
    assert "#include <string.h>" in fixed(tree, files, "a.c")
    tree.shell("gcc -fsyntax-only -Werror=implicit-function-declaration a.c")


def test_json_names_the_file_that_a_leaked_include_moves_to(tree):
    files = {
        "src/name.h": "#pragma once\n#include <string.h>\nint size(char *s);\n",
        "src/name.c": '#include "name.h"\nint size(char *s) { return strlen(s); }\n',
    }
    (finding,) = tree.write(PROGRAM | files).findings()
    assert (finding["rule"], finding["fix"]["moves_to"]) == ("leaked-include", "src/name.c")


def test_all_headers_are_public_in_a_tree_that_is_an_include_folder(tree, monkeypatch):
    unused = "#pragma once\n#include <math.h>\nint a(void);\n"
    tree.write({"include/a.h": unused, "include/lib/include/b.h": "#pragma once\n"})
    monkeypatch.chdir("include")
    assert [finding["fix"]["safety"] for finding in tree.findings()] == ["unsafe"]
