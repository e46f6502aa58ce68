"""Habits that are inferred in every run, and the keys that overrule them."""

import pytest

SETUP = '#pragma once\n#include "port.h"\nint ready(void);\n'
PORT = "#pragma once\n#include <stdlib.h>\n#include <string.h>\nint port(void);\n"


def sources(text, count=12, folder="src"):
    return {f"{folder}/part{n}.c": text.replace("@", str(n)) for n in range(count)}


def with_prelude(count=12):
    user = '#include "setup.h"\nvoid stop@(void) { exit(ready()); }\n'
    return sources(user, count) | {"src/setup.h": SETUP, "src/port.h": PORT}


def rules(tree, *arguments):
    return {finding["rule"] for finding in tree.findings(*arguments)}


def test_a_prelude_provides_all_that_it_brings_and_stays(tree):
    tree.write(with_prelude() | {"src/idle.c": '#include "setup.h"\nint idle;\n'})
    assert tree.places() == []
    assert "Inferred house style: `preludes` setup.h." in tree.run().out


def test_a_handful_of_sources_has_no_prelude(tree):
    assert "transitive-include src/part0.c:2" in tree.write(with_prelude(5)).places()
    assert "Inferred" not in tree.run().out


@pytest.mark.parametrize(
    ("count", "value", "is_reported"), [(12, "[]", True), (2, '["setup.h"]', False)]
)
def test_the_key_wins(tree, count, value, is_reported):
    tree.write(with_prelude(count) | {".hdrlint.toml": f"preludes = {value}"})
    assert ("transitive-include" in rules(tree)) == is_reported
    assert "Inferred" not in tree.run().out


def test_each_sub_project_has_its_own_habits(tree):
    small = {f"tool/{name}": text for name, text in with_prelude(2).items()}
    tree.write(with_prelude() | small | {"tool/.hdrlint.toml": ""})
    assert {finding["path"].partition("/")[0] for finding in tree.findings()} == {"tool"}


def test_a_header_that_most_sources_include_further_down_is_no_prelude(tree):
    user = '#include "step@.h"\n#include "setup.h"\nvoid stop@(void) { exit(ready() + step@()); }\n'
    steps = {f"src/step{n}.h": f"#pragma once\nint step{n}(void);\n" for n in range(12)}
    tree.write(with_prelude() | sources(user) | steps)
    assert "transitive-include src/part0.c:3" in tree.places()


def test_only_private_headers_may_assume_the_prelude(tree):
    header = "#pragma once\nstatic inline void {}(void) {{ exit(1); }}\n"
    files = {
        "src/fail.h": header.format("fail"),
        "include/quit.h": header.format("quit"),
        "src/main.c": '#include "setup.h"\n#include "fail.h"\n#include "quit.h"\n'
        "int main(void) { fail(); quit(); }\n",
    }
    assert tree.write(with_prelude() | files).places() == ["missing-include include/quit.h:2"]


def test_the_include_that_leads_to_a_prelude_is_used_for_what_that_brings(tree):
    files = {
        "src/tool.h": '#pragma once\n#include "setup.h"\nint tool(void);\n',
        "src/main.c": '#include "tool.h"\nint main(void) { exit(0); }\n',
    }
    assert tree.write(with_prelude() | files).places() == []


def test_a_last_header_stays(tree):
    user = '#include <stdio.h>\n#include "bans.h"\nint say@(void) { return puts(""); }\n'
    files = sources(user, 4) | {"src/bans.h": "#pragma once\n#define gets(s) banned\n"}
    assert tree.write(files).places() == []
    assert "`last` bans.h" in tree.run().out


def test_new_includes_go_between_the_prelude_and_the_last_header(tree):
    files = {
        "zero.h": "#pragma once\nint zero(void);\n",
        "after.h": "#pragma once\nint after(void);\n",
        "a.c": '#include "zero.h"\n#include "after.h"\nint say(void) { return puts(""); }\n',
        ".hdrlint.toml": 'preludes = ["zero.h"]\nlast = ["after.h"]',
    }
    tree.write(files).run("--fix")
    assert tree.read("a.c").split()[1:6:2] == ['"zero.h"', "<stdio.h>", '"after.h"']


def test_a_header_that_only_sorts_last_is_no_last_header(tree):
    user = '#include <stdio.h>\n#include "zone.h"\nint say@(void) { return puts(""); }\n'
    files = sources(user, 4) | {"src/zone.h": "#pragma once\nint zone(void);\n"}
    assert "unused-include src/part0.c:2" in tree.write(files).places()


def test_keep_takes_paths_and_spellings(tree):
    files = {
        "src/trace.h": "#pragma once\nint trace(void);\n",
        "src/main.c": '#include <sys/types.h>\n#include <stdio.h>\n#include "trace.h"\nint x;\n',
        ".hdrlint.toml": 'keep = ["/src/trace.h", "sys/types.h"]',
    }
    assert tree.write(files).places() == ["unused-include src/main.c:2"]


def test_no_libc_include_is_asked_for_beside_the_wrapper(tree):
    wrapper = "#pragma once\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint z;\n"
    user = '#include "step@.h"\n#include "libc.h"\nvoid stop@(void) { exit(step@()); }\n'
    steps = {f"src/step{n}.h": f"#pragma once\nint step{n}(void);\n" for n in range(12)}
    tree.write(sources(user) | steps | {"src/libc.h": wrapper.replace("int z", "extern int z")})
    assert tree.places() == []


def test_a_header_provides_its_companion(tree):
    files = {
        "town_type.h": "#pragma once\ntypedef int town_id;\n",
        "town_func.h": '#pragma once\n#include "town_type.h"\ntown_id found(void);\n',
        "main.c": '#include "town_func.h"\nint main(void) { town_id id = found(); return id; }\n',
    }
    assert tree.write(files).places() == []


def test_inline_bodies_may_rely_on_the_header_that_declares_them(tree):
    files = {
        "log.h": "#pragma once\n#include <stdio.h>\nstatic inline void note(FILE *to);\n",
        "log-inl.h": '#pragma once\n#include "log.h"\n'
        "static inline void note(FILE *to) { fflush(to); }\n",
    }
    assert tree.write(files).places() == []


def test_a_small_folder_has_a_prelude_if_that_brings_much(tree):
    names = ("ctype", "errno", "limits", "stdio", "time")
    gathering = SETUP + "".join(f"#include <{name}.h>\n" for name in names)
    assert "transitive-include" in rules(tree.write(with_prelude(7)))
    assert tree.write({"src/setup.h": gathering}).places() == []


def test_outsiders_are_sent_to_the_front_header(tree):
    files = {
        "include/kite/kite.h": '#pragma once\n#include "tail.h"\nint kite(void);\n',
        "include/kite/tail.h": "#pragma once\nint tail(void);\n",
        "app/sky.h": "#pragma once\n#include <kite/kite.h>\nenum { SKY = sizeof kite() };\n",
        "app/main.c": '#include "sky.h"\nint main(void) { return SKY + tail(); }\n',
    }
    assert [finding["header"] for finding in tree.write(files).findings()] == ["<kite/kite.h>"]


def test_windows_is_no_target_where_nothing_provides_for_it(tree):
    tree.write(sources("#include <unistd.h>\nint spawn@(void) { return fork(); }\n"))
    assert tree.places() == []
    assert "`targets` linux, macos" in tree.run().out
    ports = sources("#ifdef _WIN32\nint console@;\n#endif\n", folder="console")
    assert rules(tree.write(ports)) == {"nonportable-include"}


KERNEL = sources("#include <stdint.h>\nuint8_t page@;\n", 30, "kernel") | {
    "kernel/log.c": '#include <stdio.h>\nint say(void) { return puts(""); }\n',
    "kernel/copy.c": "void copy(char *to, char *from) { strcpy(to, from); }\n",
    "tools/pack.c": '#include <stdio.h>\nint main(void) { return puts(""); }\n',
}


@pytest.mark.parametrize(
    "file", [{"Makefile": "CFLAGS = -ffreestanding"}, {".hdrlint.toml": 'targets=["freestanding"]'}]
)
def test_a_freestanding_project_has_no_c_library(tree, file):
    assert tree.write(KERNEL).places() == ["missing-include kernel/copy.c:1"]
    assert tree.write(file).places() == ["nonportable-include kernel/log.c:1"]


IDLE = "#include <stdio.h>\nint idle@;\n"


def test_a_folder_with_another_licence_is_imported(tree):
    licences = {
        "LICENSE": "Copyright 2020 Acme",
        "libs/ours/LICENSE": "Copyright 2024 Acme",
        "libs/zip/COPYING": "Copyright 1995 the authors of zip",
    }
    tree.write(licences | sources(IDLE, 2) | sources(IDLE, 1, "libs/ours"))
    out = tree.write(sources(IDLE, 1, "libs/zip")).run().out
    assert "libs/ours/part0.c" in out
    assert "libs/zip/part0.c" not in out
    assert 'vendored = ["!/libs/zip/"] takes one back' in out
    tree.write({".hdrlint.toml": 'vendored = ["!/libs/zip/"]'})
    assert "unused-include libs/zip/part0.c:1" in tree.places()


def test_an_amalgamation_is_not_reported(tree):
    joined = "".join(f"#include <stddef.h>\nsize_t size{n}(void);\n" for n in range(40))
    assert tree.write({"all.h": "#pragma once\n" + joined}).places() == []


def test_sys_types_stays_where_sources_open_with_it(tree):
    user = "#include <sys/types.h>\nint idle@;\n"
    assert rules(tree.write(sources(user, 3))) == {"unused-include"}
    assert tree.write(sources(user)).places() == []


def test_macros_that_open_and_close_a_function_are_understood(tree):
    files = {
        "check.h": "#pragma once\n#define START int test(void) {\n#define STOP return 0; }\n",
        "unit.c": '#include <stdio.h>\n#include "check.h"\nSTART\nSTOP\n',
    }
    assert tree.write(files).places() == ["unused-include unit.c:1"]


def test_a_list_between_its_includers_macros_is_a_fragment(tree):
    files = {
        "runner.h": "#pragma once\n#define LIST_START int tasks[] = {\n#define LIST_END 0 };\n",
        "list.h": "LIST_START\n1, 2,\nLIST_END\n",
        "main.c": '#include "runner.h"\n#include "list.h"\nint main(void) { return tasks[2]; }\n',
    }
    assert tree.write(files).places() == []


def test_what_is_not_understood_has_its_line_and_cause(tree):
    out = tree.write({"a.c": "int a;\n\nint f(void) {\n"}).run().out
    assert "a.c:3 (a bracket is never closed)" in out


def test_a_name_with_no_route_has_a_likely_carrier(tree):
    (finding,) = tree.write({"a.cpp": "#include <map>\nstd::map<int, std::string> a;\n"}).findings()
    assert finding["message"].endswith("through some other header, perhaps <map>")


def test_a_broken_input_of_a_test_fails_no_run(tree):
    tree.write({"tests/inputs/open.c": "#if 1\n"})
    assert tree.run().code == 0
    assert tree.run("tests/inputs/open.c").code == 2


def test_a_header_that_one_platform_precompiles_provides_nothing_to_the_rest(tree):
    tree.write(
        {
            "CMakeLists.txt": "set_target_properties(app PROPERTIES COMPILE_FLAGS /FIpch.h)\n",
            "win32/pch.h": "#include <string.h>\n",
            "text.h": "#pragma once\n#include <string.h>\nsize_t width(void);\n",
            "main.c": '#include "text.h"\nint main(void) { return width() + strlen(""); }\n',
        }
    )
    assert tree.places("--select", "transitive-include") == ["transitive-include main.c:2"]


def test_a_header_that_many_include_to_override_the_library_stays(tree):
    user = '#include "step@.h"\n#include "safe.h"\n#include <time.h>\nint at@ = STEP * TIME_UTC;\n'
    steps = {f"src/step{n}.h": "#pragma once\n#define STEP 1\n" for n in range(20)}
    tree.write(steps | sources(user, 20) | {"src/safe.h": "#pragma once\n#define gets(s) banned\n"})
    assert tree.places() == []
    assert "`keep` safe.h" in tree.run().out


def test_a_header_that_opens_with_the_prelude_passes_it_to_its_parts(tree):
    files = {
        "src/tls.h": '#pragma once\n#include "setup.h"\n#include "aes.h"\nint tls(void);\n',
        "src/aes.h": "#pragma once\nstatic inline void aes(void) { exit(1); }\n",
    }
    assert "missing-include src/aes.h:2" not in tree.write(with_prelude() | files).places()


def test_a_header_provides_its_own_options(tree):
    files = {
        "kiteconf.h": "#pragma once\ntypedef int kite_int;\n",
        "kite.h": '#pragma once\n#include "kiteconf.h"\nkite_int fly(void);\n',
        "main.c": '#include "kite.h"\nint main(void) { kite_int n = fly(); return n; }\n',
    }
    assert tree.write(files).places() == []


def test_a_header_that_only_picks_a_copy_of_a_library_is_never_unused(tree):
    files = {
        "pick.h": "#pragma once\n#ifdef OWN\n#include <a/x.h>\n#else\n#include <b/x.h>\n#endif\n",
        "log.h": '#pragma once\n#include "pick.h"\nint note(void);\n',
        "main.c": '#include "log.h"\n#include "pick.h"\nint main(void) { return note() + x(); }\n',
    }
    assert tree.write(files).places() == []


def test_an_example_need_not_build_on_every_target(tree):
    user = "#include <unistd.h>\nint spawn(void) { return fork(); }\n"
    tree.write({"src/run.c": user, "docs/examples/run.c": user})
    assert tree.places() == ["nonportable-include src/run.c:1"]


def test_a_platforms_own_header_marks_a_port_where_the_project_has_many(tree):
    tree.write({"src/midi.c": "#include <windows.h>\nvoid nap(void) { Sleep(1); }\n"})
    assert tree.places() == ["nonportable-include src/midi.c:1"]
    assert tree.write(sources("int console@;\n", folder="win32")).places() == []


def test_a_kit_with_no_licence_file_is_imported(tree):
    tree.write(sources(IDLE, 1) | sources(IDLE, 3, "lib") | {"lib/c++defs.h": ""})
    assert tree.places() == ["unused-include src/part0.c:1"]
    assert "imported from another project: lib/" in tree.run().out


def test_the_small_projects_in_a_suite_of_tests_are_its_inputs(tree):
    def suite(count):
        names = [f"Tests/Case{n}/{name}" for n in range(count) for name in ("Makefile", "a.c")]
        return {name: IDLE.replace("@", "") if name.endswith(".c") else "" for name in names}

    files = {
        "src/tool.h": "#pragma once\nint tool(void);\n",
        "Tests/Unit/Makefile": "",
        "Tests/Unit/a.c": '#include "../../src/tool.h"\nint idle;\n',
    }
    assert len(tree.write(files | suite(3)).places()) == 4
    assert tree.write(suite(30)).places() == ["unused-include Tests/Unit/a.c:1"]
    assert tree.places("Tests/Case0/a.c") == ["unused-include Tests/Case0/a.c:1"]
    assert 'exclude = ["!/Tests/"] takes them back' in tree.run().out
    assert len(tree.write({".hdrlint.toml": 'exclude = ["!/Tests/"]'}).places()) == 31


def test_a_static_function_that_is_marked_unused_is_copied_on_purpose(tree):
    header = "#pragma once\n{} static int one(void) {{ return 1; }}\n"
    marks = {"a.h": "", "b.h": "__attribute__((unused))"}
    tree.write({name: header.format(mark) for name, mark in marks.items()})
    assert tree.places() == ["internal-linkage a.h:2"]


@pytest.mark.parametrize(
    ("name", "is_kept"), [("src/all.c", False), ("tests/all.c", True), ("cmake/all.c", True)]
)
def test_a_probe_and_a_test_that_only_compiles_headers_keep_their_includes(tree, name, is_kept):
    headers = {f"src/{each}.h": f"#pragma once\nint {each}(void);\n" for each in "abc"}
    text = "".join(f'#include "../{header}"\n' for header in headers) + "int idle;\n"
    assert (tree.write(headers | {name: text}).places() == []) == is_kept


@pytest.mark.parametrize(
    ("name", "text"),
    [("xstdio.h", "#include <stdio.h>"), ("conf.h", "#ifndef NO_IO\n#include <stdio.h>\n#endif")],
)
def test_a_wrapper_and_a_header_of_options_provide_their_system_header(tree, name, text):
    user = f'#include "{name}"\nint main(void) {{ return puts(ready()); }}\n'
    tree.write({name: f"#pragma once\n{text}\nchar *ready(void);\n", "main.c": user})
    assert tree.places() == []


@pytest.mark.parametrize(("parts", "repeats"), [(3, 2), (5, 0)])
def test_the_parts_of_a_joined_file_keep_their_includes(tree, parts, repeats):
    text = "".join(f"#include <stddef.h>\nsize_t size{n};\n" for n in range(parts))
    assert len(tree.write({"all.c": text}).places()) == repeats


def test_a_stand_in_that_is_not_found_does_for_its_standard_header(tree):
    tree.write({"a.cpp": "#include <compat/memory>\nstd::unique_ptr<int> a;\n"})
    assert tree.places() == []


def test_a_plain_c_name_gets_the_header_that_the_file_would_write(tree):
    text = (
        '#include <stdio.h>\nusing namespace std;\nint main() { return puts("") + strlen(""); }\n'
    )
    assert [finding["header"] for finding in tree.write({"a.cc": text}).findings()] == [
        "<string.h>"
    ]


def test_a_new_include_joins_its_block_below_a_header_that_sets_things_up(tree):
    files = {
        "a.h": "#pragma once\n#include <stdint.h>\nextern uint8_t flag;\n",
        "setup.h": "#pragma once\n#define _GNU_SOURCE\n",
        "main.c": '#include "a.h"\n#include "setup.h"\n\n#include <stdio.h>\n\n'
        'int main(void) { uint32_t n = flag; return puts("") + n; }\n',
    }
    tree.write(files).run("--fix")
    assert '"setup.h"\n\n#include <stdint.h>\n#include <stdio.h>\n' in tree.read("main.c")


def test_a_prelude_that_is_set_is_not_inferred_to_be_an_umbrella(tree):
    files = {name.replace("setup", "common"): text for name, text in with_prelude().items()}
    files = {name: text.replace("setup", "common") for name, text in files.items()}
    files["src/common.h"] += "#include <errno.h>\n#include <time.h>\n"
    tree.write(files | {".hdrlint.toml": 'preludes = ["common.h"]'})
    assert "Inferred" not in tree.run().out
