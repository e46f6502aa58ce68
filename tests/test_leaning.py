"""The habits by which files come by a header through others, and the key `indirect`."""

import pytest


def sources(text, count, name="src/part"):
    return {f"{name}{n}.c": text.replace("@", str(n)) for n in range(count)}


def layered(bases, leaning, including=0):
    """Return sources that each use every base header, which their own step header leads to."""
    names = [f"base{n}" for n in range(bases)]
    direct = "".join(f'#include "{name}.h"\n' for name in names)
    calls = " + ".join(f"{name}_size()" for name in names)
    user = f'#include "step@.h"\nint run@(void) {{ return step@() + {calls}; }}\n'
    step = f"#pragma once\n{direct}static inline int step@(void) {{ return {calls}; }}\n"
    files = {f"src/{name}.h": f"#pragma once\nint {name}_size(void);\n" for name in names}
    for n in range(leaning):
        # One header in the middle includes the bases for several sources.
        files[f"src/step{n // 8}.h"] = step.replace("@", str(n // 8))
        files[f"src/part{n}.c"] = user.replace("run@", f"run{n}").replace("@", str(n // 8))
    own = f"#include <time.h>\n{direct}int more@(void) {{ return clock() + {calls}; }}\n"
    return files | sources(own, including, "src/more")


STRAY = {
    "src/rare.h": "#pragma once\nint rare_size(void);\n",
    "src/utils.h": '#pragma once\n#include <stdlib.h>\n#include "rare.h"\n'
    "static inline void *make(void) { return malloc(rare_size()); }\n",
    "src/main.c": '#include "utils.h"\nint main(void) { free(make()); return rare_size(); }\n',
}


def asked_for(tree, *arguments):
    return {finding["header"] for finding in tree.findings(*arguments)}


def test_a_header_that_its_users_seldom_include_is_not_asked_for(tree):
    tree.write(layered(1, 40) | STRAY)
    assert asked_for(tree) == {'"rare.h"', "<stdlib.h>"}
    assert asked_for(tree, "src/part0.c") == set()
    assert "`indirect` base0.h." in tree.run().out


@pytest.mark.parametrize(("leaning", "including"), [(24, 0), (24, 16)])
def test_a_small_project_or_a_divided_one_has_no_such_habit(tree, leaning, including):
    assert asked_for(tree.write(layered(1, leaning, including))) == {'"base0.h"'}


def test_a_project_that_leans_throughout_is_still_told_of_the_c_library(tree):
    tree.write(layered(6, 40) | STRAY)
    assert asked_for(tree) == {"<stdlib.h>"}
    tree.run("init")
    assert '"*",  # 240 of ' in tree.read(".hdrlint.toml")
    assert asked_for(tree) == {"<stdlib.h>"}


@pytest.mark.parametrize(
    ("value", "headers"),
    [
        ("[]", {'"base0.h"', '"rare.h"', "<stdlib.h>"}),
        ('["rare.h", "<cstdlib>"]', {'"base0.h"'}),
    ],
)
def test_the_key_wins(tree, value, headers):
    tree.write(layered(1, 40) | STRAY | {".hdrlint.toml": f"indirect = {value}"})
    assert asked_for(tree) == headers


def test_only_private_headers_may_take_such_a_header_from_their_includers(tree):
    header = "#pragma once\nstatic inline int {}(void) {{ return base0_size(); }}\n"
    files = {
        "src/inner.h": header.format("inner"),
        "include/outer.h": header.format("outer"),
        "src/main.c": '#include "base0.h"\n#include "inner.h"\n#include "outer.h"\n'
        "int main(void) { return inner() + outer() + base0_size(); }\n",
    }
    assert tree.write(layered(1, 40) | files).places() == ["missing-include include/outer.h:2"]


def test_size_t_is_not_asked_for_where_nobody_includes_its_header(tree):
    user = "#include <stdint.h>\nsize_t wide@(uint8_t *p) { return *p; }\n"
    assert asked_for(tree.write(sources(user, 12))) == {"<stddef.h>"}
    assert asked_for(tree.write(sources(user, 40))) == set()


def test_an_umbrella_provides_for_those_who_reach_it_through_another_header(tree):
    files = {
        "all.h": "#pragma once\n#include <stdlib.h>\ntypedef int code;\n",
        "job.h": '#pragma once\n#include "all.h"\ncode job(void);\n',
        "main.c": '#include "job.h"\nint main(void) { code c = job(); exit(c); }\n',
    }
    assert asked_for(tree.write(files)) == {'"all.h"', "<stdlib.h>"}
    assert asked_for(tree.write({".hdrlint.toml": 'umbrellas = ["all.h"]'})) == set()


def test_a_library_that_all_its_examples_include_is_their_umbrella(tree):
    names = ("ctype", "errno", "float", "limits", "locale", "math")
    names += ("setjmp", "signal", "stdarg", "stdio", "stdlib", "time")
    library = "".join(f"#include <{name}.h>\n" for name in names) + "int kite(void);\n"
    user = '#include <string.h>\n#include "../src/kite.h"\nint f@(void) { exit(strlen("")); }\n'
    tree.write({"src/kite.h": f"#pragma once\n{library}"})
    assert "<stdlib.h>" in asked_for(tree.write(sources(user, 12, "demo/fly")))
    assert asked_for(tree.write(sources(user, 20, "demo/fly"))) == set()


def test_a_source_that_is_included_provides_what_it_includes(tree):
    files = {
        "stop.c": "#include <stdlib.h>\nstatic void stop(void) { abort(); }\n",
        "check.c": '#include "stop.c"\nint main(void) { stop(); exit(0); }\n',
    }
    assert "transitive-include check.c:2" not in tree.write(files).places()


def test_the_route_is_not_by_an_include_at_the_end_of_the_file(tree):
    files = {
        "base.h": "#pragma once\n#include <stdio.h>\nextern FILE *base;\n",
        "sink.h": '#pragma once\n#include "base.h"\n#define SINK base\n',
        "log.h": '#pragma once\n#include "sink.h"\nstatic inline FILE *to(void) { return SINK; }\n'
        '#include "more.h"\n',
        "more.h": "#pragma once\n#include <stdio.h>\nint more(FILE *);\n",
    }
    messages = [finding["message"] for finding in tree.write(files).findings()]
    assert '`FILE` comes from <stdio.h>, which is reached only through "sink.h"' in messages


def test_an_edit_to_one_source_that_tips_the_habit_bears_on_all_others(tree):
    tree.write(layered(1, 30, 11))  # and four step headers include it
    assert asked_for(tree) == set()
    tree.write({"src/part0.c": '#include "step0.h"\nint run0(void) { return step0(); }\n'})
    assert asked_for(tree) == {'"base0.h"'}


def test_fixed_width_types_are_asked_for_if_no_file_in_reach_has_their_header(tree):
    files = {
        f"src/part{n}.cc": "#include <string>\nstd::string s; uint32_t n;\n" for n in range(40)
    }
    assert asked_for(tree.write(files)) == {"<stdint.h>"}


def test_a_plain_word_counts_if_only_those_who_reach_its_header_spell_it(tree):
    files = {name: text.replace("base0_size", "failf") for name, text in layered(1, 40).items()}
    assert asked_for(tree.write(files)) == {'"base0.h"'}
    others = sources("#include <time.h>\ntime_t start@;\n", 40, "tools/clock")
    assert asked_for(tree.write(others)) == set()


def test_a_library_class_that_no_source_includes_is_not_asked_for(tree):
    user = '#include <QLabel>\nQLabel label@(QString("a"));\n'
    files = {f"{name}pp": text for name, text in sources(user, 40).items()}
    assert asked_for(tree.write(files)) == set()
    assert asked_for(tree.write({".hdrlint.toml": "indirect = []"})) == {"<QString>"}


def test_a_form_brings_its_widgets(tree):
    user = "#include <QDialog>\n{}int size = sizeof(QDialog) + sizeof(QComboBox);\n"
    tree.write({"a.cpp": user.format(""), "b.cpp": user.format('#include "ui_b.h"\n')})
    assert tree.places() == ["transitive-include a.cpp:2"]
