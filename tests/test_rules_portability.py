"""The rules on includes that work only on some machines, and their fixes."""

import pytest
from marked import assert_reports_marks, fix, projects, safety


@projects(
    families="""
    == main.cpp
    #include <stdio.h>
    #include <sys/stat.h>
    #include <zlib.h>
    #include <unistd.h> /*!*/
    #include <sys/epoll.h> /*!*/
    #include <sys/event.h> /*!*/
    #include <mach/mach.h> /*!*/
    #include <Windows.h> /*!*/
    #include <bits/stdc++.h> /*!*/
    #ifndef NDEBUG
    #include <execinfo.h> /*!*/
    #endif
    #ifdef HAVE_POLL_H
    #include <poll.h>
    #endif
    #ifndef _WIN32
    #include <pthread.h>
    #endif
    """,
    targets="""
    == .hdrlint.toml
    targets = ["linux", "macos"]
    == main.c
    #include <unistd.h>
    #include <sys/epoll.h> /*!*/
    """,
    platform_files="""
    == .hdrlint.toml
    platform-words = { redmond = "windows" }
    == win/io.c
    #include <windows.h>
    == io_redmond.c
    #include <windows.h>
    == env_posix.c
    #include "descriptors.h"
    == descriptors.h
    #include <unistd.h>
    == only.c
    #ifndef __linux__
    #error Linux only
    #endif
    #include <sys/epoll.h>
    == window.c
    #include <windows.h> /*!*/
    """,
    back_end_chosen_by_the_build="""
    == hash.h
    #ifdef USE_KEYCHAIN
    #include "keychain.h"
    #endif
    == keychain.h
    #include <CommonCrypto/CommonDigest.h>
    == keychain.c
    #include "keychain.h"
    #include <mach/mach.h>
    == timer.h
    #include <unistd.h> /*!*/
    == timer.c
    #include "timer.h"
    #include <sys/time.h> /*!*/
    """,
    standard="""
    == .hdrlint.toml
    std = "c++14"
    == main.cpp
    #include <thread>
    #include <optional> /*!*/
    #if __cplusplus >= 202002L
    #include <span>
    #endif
    """,
)
def test_nonportable_include(tree, text):
    assert_reports_marks(tree, "nonportable-include", text)


def test_finding_names_the_platforms_and_the_replacement(tree):
    out = tree.write({"a.cpp": "#include <unistd.h>\nvoid nap() { sleep(1); }\n"}).run().out
    assert "<unistd.h> does not exist on windows" in out
    assert "sleep_for` for `sleep`" in out


@pytest.mark.parametrize(("other", "count"), [("", 1), ("#ifdef _WIN32\n#endif\n", 0)])
def test_summary_says_how_to_set_targets_unless_windows_is_mentioned(tree, other, count):
    source = "#include <unistd.h>\nstatic void nap(void) { sleep(1); }\n"
    run = tree.write({"a.c": source, "b.c": source + other}).run()
    assert (run.out + run.err).count("targets = [") == count


PATHS = r"""
== ui/Dialog.h
#pragma once
== ui/menu.c
#include "../UI/dialog.h" /*!*/
== main.c
#include "ui/Dialog.h"
#include "UI/Dialog.h" /*!*/
#include "ui\Dialog.h" /*!*/
#include "ui\\dialog.h" /*!*/
#include <sys\stat.h> /*!*/
#include <Stdio.h> /*!*/
"""


@projects(
    misspelt=PATHS,
    absolute=r"""
    == main.c
    #include "/home/me/lib.h" /*!*/
    #include "C:\sdk\lib.h" /*!*/
    """,
    fine="""
    == main.c
    #include <Windows.h>
    #include <X11/Xlib.h>
    #include "//'SYS1.SAMPLIB(CSRSIC)'"
    """,
)
def test_nonportable_path(tree, text):
    assert_reports_marks(tree, "nonportable-path", text)


def test_paths_are_respelt(tree):
    fix(tree, "nonportable-path", PATHS)
    tree.shell("gcc -fsyntax-only main.c ui/menu.c")


def test_absolute_path_into_the_project_is_made_relative(tree):
    fix(tree, "nonportable-path", f'== ui/a.h\n== main.c\n#include "{tree.root}/ui/a.h"\n')
    assert tree.read("main.c") == '#include "ui/a.h"\n'


@projects(
    cxx="""
    == main.cpp
    #include <iostream.h> /*!*/
    #include <strstream> /*!*/
    #include <cstdbool> /*!*/
    #include <ext/hash_map> /*!*/
    #include <stdio.h>
    #ifdef OLD_COMPILER
    #include <fstream.h>
    #endif
    """,
    older_standard="""
    == .hdrlint.toml
    std = "c++14"
    == main.cpp
    #include <codecvt>
    #include <strstream> /*!*/
    """,
    c="""
    == main.c
    #include <varargs.h> /*!*/
    #include <sys/timeb.h> /*!*/
    #include <algo.h>
    == win32/clock.c
    #include <sys/timeb.h>
    """,
    own_header_of_that_name='== values.h\n== main.c\n#include "values.h"\n',
)
def test_deprecated_header(tree, text):
    assert_reports_marks(tree, "deprecated-header", text)


def test_deprecated_header_is_replaced_safely_only_by_an_equal(tree):
    text = "== a.cpp\n#include <ccomplex>\n#include <iostream.h>\n#include <codecvt>\n"
    assert safety(tree, "deprecated-header", text) == ["safe", "unsafe", None]
    tree.run("--select", "deprecated-header", "--fix")
    assert tree.read("a.cpp").startswith("#include <complex>\n#include <iostream.h>\n")
