"""Includes that projects have had to add after a break, each of a kind that was once missed."""

from marked import assert_reports_marks, projects

ADDITIONS = "missing-include,transitive-include"
PRELUDE = """
    == .hdrlint.toml
    preludes = ["all.h"]
    vendored = ["bundled/"]
"""


@projects(
    beside_a_prelude_with_a_library=PRELUDE
    + """
    == all.h
    #include <xcb/xcb.h>
    == main.c
    #include "all.h"
    #include <stdio.h>
    int main(void) { return puts("") + errno; } /*!*/
    == trusting.c
    #include "all.h"
    int last(void) { return errno; }
    """,
    behind_a_preludes_stand_in=PRELUDE
    + """
    == all.h
    #ifdef _MSC_VER
    #include "old_msvc.h"
    #endif
    == old_msvc.h
    typedef int int32;
    #include <limits.h>
    == main.c
    #include "all.h"
    int main(void) { return INT_MAX; } /*!*/
    """,
    in_each_back_end_of_a_prelude=PRELUDE
    + """
    == all.h
    #ifdef _WIN32
    #include "one.h"
    #else
    #include "other.h"
    #endif
    == one.h
    #include <limits.h>
    == other.h
    #include <limits.h>
    == main.c
    #include "all.h"
    int main(void) { return INT_MAX; }
    """,
    behind_a_preludes_bundled_library=PRELUDE
    + """
    == all.h
    #include "bundled/format.h"
    == bundled/format.h
    #include <string.h>
    int format(void);
    == main.c
    #include "all.h"
    int main(void) { return format() + strlen(""); } /*!*/
    """,
    posix_under_an_option="""
    == main.c
    #ifdef _WIN32
    #include <windows.h>
    #endif
    #ifndef USE_PPOLL
    int wait_any(void) { return pselect(0, 0, 0, 0, 0, 0); } /*!*/
    #endif
    """,
    posix_that_an_sdk_may_have="""
    == main.c
    #ifdef ON_WINDOWS
    #include <winsock2.h>
    int open_one(void) { return listen(0, 0); }
    #endif
    """,
    posix_beside_a_library="""
    == main.c
    #include <termkit/termkit.h>
    int owner(void) { return getuid(); } /*!*/
    int serve(void) { return listen(0, 0); }
    """,
    renamed_for_windows_alone="""
    == util.h
    #pragma once
    #ifdef _MSC_VER
    #define unlink _unlink
    #endif
    == main.c
    #include "util.h"
    int drop(void) { return unlink(""); } /*!*/
    """,
    device_numbers="""
    == main.c
    #include <sys/types.h>
    int kind(dev_t device) { return major(device); } /*!*/
    == bsd.c
    #include <sys/types.h>
    #ifdef __FreeBSD__
    int kind(dev_t device) { return major(device); }
    #endif
    """,
    a_call_in_a_macro="""
    == check.h
    #pragma once
    #define CHECK(x) do { if (!(x)) abort(); } while (0)
    #define IGNORE(x)
    #define TRACE(s) IGNORE(puts(s))
    == main.c
    #include "check.h"
    void run(int n) { CHECK(n); } /*!*/
    void trace(void) { TRACE(""); }
    """,
    declared_and_defined_inline="""
    == os.h
    #pragma once
    int pid();
    #include "os-inl.h"
    == os-inl.h
    #pragma once
    inline int pid() { return 0; }
    == file.h
    #pragma once
    #include "os.h"
    inline int handle() { return pid(); }
    == main.cc
    #include "file.h"
    int main() { return handle() + pid(); } /*!*/
    """,
)
def test_it_is_asked_for(tree, text):
    assert_reports_marks(tree, ADDITIONS, text)


def test_a_bridging_header_has_its_includes_for_swift(tree):
    tree.write(
        {"event.h": "int post(void);\n", "App-Bridging-Header.h": '#include "event.h"\nint n();\n'}
    )
    assert tree.places("--select", "unused-include") == []
