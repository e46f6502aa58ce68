"""After a fix, each line is read under the macros and pragmas that it was read under."""

from conftest import needs_gcc
from harmless import assert_fix_is_harmless
from marked import projects

pytestmark = needs_gcc


@projects(
    later_definition_wins="""
        == two.h
        #undef SIZE
        #define SIZE 2
        == one.h
        #ifndef SIZE
        #define SIZE 1
        #endif
        == box.h
        #include "one.h"
        enum { BOX = SIZE };
        == relay.h
        #include "two.h" /*!*/
        enum { RELAY };
        == main.c
        #include "relay.h"
        #include "box.h"
        int main(void) { return BOX + RELAY; }
        """,
    test_of_a_library_macro="""
        == path.h
        #ifndef PATH_MAX
        #define PATH_MAX 10
        #endif
        enum { SHORT = PATH_MAX < 100 };
        == main.c
        #include <limits.h> /*!*/
        #include "path.h"
        int main(void) { return SHORT; }
        """,
    member_before_a_library_macro="""
        == stream.h
        struct stream { int EOF; };
        == relay.h
        #include "stream.h" /*!*/
        enum { RELAY };
        == late.h
        #include "stream.h"
        enum { SIZE = sizeof(struct stream) };
        == main.c
        #include "relay.h"
        #include <stdio.h>
        #include "late.h"
        int main(void) { return RELAY + SIZE + EOF; }
        """,
    guard_that_another_header_tests="""
        == a.hxx
        #ifndef A_HXX
        #define A_HXX
        int a(void);
        #endif
        == b.h
        #ifdef A_HXX
        enum { B = 1 };
        #else
        enum { B = 2 };
        #endif
        == main.c
        #include "a.hxx" /*!*/
        #include "b.h"
        int main(void) { return B; }
        """,
    macro_saved_and_restored="""
        == small.h
        enum { WIDTH = N };
        == relay.h
        #include "small.h" /*!*/
        enum { RELAY };
        == wide.h
        #pragma push_macro("N")
        #undef N
        #define N 9
        #include "small.h"
        #pragma pop_macro("N")
        enum { WIDE = WIDTH };
        == main.c
        #define N 1
        #include "relay.h"
        #include "wide.h"
        int main(void) { return RELAY + WIDE; }
        """,
    pack_by_operator="""
        == packed.h
        _Pragma("pack(1)")
        enum { PACKED };
        == wire.h
        struct wire { char a; int b; };
        == relay.h
        #include "wire.h" /*!*/
        enum { RELAY };
        == late.h
        #include "wire.h"
        enum { SIZE = sizeof(struct wire) };
        == main.c
        #include "relay.h"
        #include "packed.h"
        #include "late.h"
        int main(void) { return RELAY + PACKED + SIZE; }
        """,
    keyword_redefined="""
        == flag.h
        struct flag { long value; };
        == use.h
        #include "flag.h"
        enum { SIZE = sizeof(struct flag) };
        == main.c
        #include "flag.h" /*!*/
        #define long short
        #include "use.h"
        int main(void) { return SIZE; }
        """,
    flipped_at_each_read="""
        == flip.hxx
        #ifdef ODD
        #undef ODD
        #else
        #define ODD
        #endif
        == main.c
        #include "flip.hxx"
        #include "flip.hxx" /*!*/
        #ifdef ODD
        int main(void) { return 1; }
        #else
        int main(void) { return 2; }
        #endif
        """,
    feature_macro_that_looks_like_a_guard="""
        == gnu.hxx
        #ifndef _GNU_SOURCE
        #define _GNU_SOURCE
        #endif
        == main.c
        #include "gnu.hxx" /*!*/
        #include <string.h>
        int main(void) { char b[9]; return sizeof strerror_r(0, b, 9); }
        """,
    library_macro_by_accident="""
        == main.c
        #include <stdlib.h> /*!*/
        #if BYTE_ORDER == BIG_ENDIAN
        #error
        #endif
        int main(void) { return 0; }
        """,
    probe_of_the_library="""
        == main.c
        #include <string.h> /*!*/
        #if _POSIX_C_SOURCE < 200112L
        #error
        #endif
        #include <stdio.h>
        int main(void) { return puts("") < 0; }
        """,
    probe_in_a_header="""
        == port.h
        #ifdef __GLIBC__
        enum { PORT = 1 };
        #else
        enum { PORT = 2 };
        #endif
        == main.c
        #include <string.h> /*!*/
        #include "port.h"
        int main(void) { return PORT; }
        """,
    line_number_from_a_macro="""
        == base.h
        #define BASE 70
        == main.c
        #include "base.h" /*!*/
        #line BASE
        int main(void) { return 0; }
        """,
    limit_with_a_stand_in="""
        == main.c
        #include <dirent.h> /*!*/
        #ifndef NAME_MAX
        #define NAME_MAX 7
        #endif
        int main(void) { return NAME_MAX; }
        """,
    tested_macro_comes_by_accident="""
        == signals.h
        #ifdef SIGWINCH
        enum { RESIZES = 1 };
        #else
        enum { RESIZES = 2 };
        #endif
        == wait.h
        #include <sys/wait.h> /*!*/
        == relay.h
        #include "signals.h"
        #include "wait.h"
        enum { RELAY = RESIZES };
        == main.c
        #include "relay.h"
        int main(void) { return RELAY + WIFEXITED(0); }
        """,
    macro_of_the_implementation="""
        == api.h
        __BEGIN_DECLS
        int f(void);
        __END_DECLS
        == main.c
        #include <stdio.h> /*!*/
        #include "api.h"
        int f(void) { return 0; }
        int main(void) { return f(); }
        """,
    guard_of_a_system_header="""
        == stub.h
        #define _STRINGS_H
        == main.c
        #include "stub.h" /*!*/
        #include <string.h>
        static int index = 3;
        int main(void) { return index + strlen(""); }
        """,
    macro_set_after_its_first_test="""
        == log.h
        #define LEVEL 3
        == early.h
        #ifdef WANT_LOG
        #include "log.h"
        #endif
        enum { EARLY };
        == late.h
        #define WANT_LOG
        #include "log.h" /*!*/
        enum { LATE };
        == use.h
        #ifdef WANT_LOG
        enum { USE = LEVEL };
        #endif
        == main.c
        #include "early.h"
        #include "late.h"
        #include "use.h"
        int main(void) { return EARLY + LATE + USE; }
        """,
    standard_header_above_a_macro_named_like_a_member="""
        == pair.hh
        #include <utility>
        std::pair<int, int> both();
        == main.cc
        #include <tuple> /*!*/
        #define first 3
        #include "pair.hh"
        int main() { return first + sizeof both(); }
        """,
)
def test_the_same_text(tree, text):
    assert_fix_is_harmless(tree, text)
