"""The rules on what a header's declarations mean for the whole program."""

import subprocess

import pytest
from marked import assert_reports_marks, projects

C_DECLARATIONS = """
int f(void) { return 0; }
static int f(void) { return 0; }
static inline int f(void) { return 0; }
inline int f(void) { return 0; }
extern inline int f(void) { return 0; }
extern inline __attribute__((gnu_inline)) int f(void) { return 0; }
static int f(void); int f(void) { return 0; }
__attribute__((weak)) int f(void) { return 0; }
int f(void) __attribute__((weak)); int f(void) { return 0; }
int f(void);
int n;
int n = 1;
extern int n;
extern int n = 1;
const int n = 1;
int n[2];
int (*n)(void);
_Thread_local int n;
struct s { int a; } n;
struct s { int a; };
enum { A } n;
typedef int n;
typedef int fn(void); fn f;
typedef int (*fn)(void); fn n;
typedef struct { int a; } s; s n;
#define API static inline\\nAPI int f(void) { return 0; }
#define API\\nAPI int f(void) { return 0; }
#define EXTERN extern\\nEXTERN int n;
#define COUNTER(name) int name##_count = 0\\nCOUNTER(n);
"""
CXX_DECLARATIONS = """
int f() { return 0; }
inline int f() { return 0; }
inline int f(); int f() { return 0; }
constexpr int f() { return 0; }
void f(int) = delete;
namespace a { int f() { return 0; } }
namespace a { inline int f(); } int a::f() { return 0; }
namespace { int f() { return 0; } }
namespace { struct S { void f(); }; } void S::f() {}
const int n = 1;
constexpr int n = 1;
inline int n = 1;
extern const int n = 1;
extern const int n; const int n = 1;
const char *n = "";
const char *const n = "";
const char n[] = "";
typedef const int C; C n = 1;
using C = const int; C n = 1;
typedef char *P; const P n = 0;
extern "C" int n;
extern "C" { int n; }
extern "C" int f() { return 0; }
struct S { int a; }; S n;
struct S { S(int) {} }; S n(1);
struct S { int f() { return 0; } };
struct S { int f(); }; int S::f() { return 0; }
struct S { int f(); }; inline int S::f() { return 0; }
struct S { inline int f(); }; int S::f() { return 0; }
struct S { S(); }; S::S() {}
struct S { inline S(); }; S::S() {}
struct S { ~S(); }; S::~S() = default;
struct S { inline ~S(); }; S::~S() {}
struct S { operator int(); }; S::operator int() { return 0; }
struct S { struct T { void f(); }; }; void S::T::f() {}
struct S { static int n; }; int S::n = 0;
struct S { static const int n; }; const int S::n = 0;
struct S { static constexpr int n = 0; }; constexpr int S::n;
struct S { static constexpr int n = 0; }; const int S::n;
struct S { friend int f(S) { return 0; } };
struct S { friend inline int f(S); }; int f(S) { return 0; }
struct S {}; bool operator==(S, S) { return true; }
template <class T> int f(T) { return 0; }
template <class T> int f(T); template <> int f(int) { return 0; }
template <class T> int f(T); template <> inline int f(int) { return 0; }
template <class T> int f(T) { return 0; } template int f<int>(int);
template <class T> struct S { int f(); }; template <class T> int S<T>::f() { return 0; }
template <class T> struct S { int f(); }; template <> int S<int>::f() { return 0; }
template <class T> struct S { static int n; }; template <class T> int S<T>::n = 0;
template <class T> struct S { static int n; }; template <> int S<int>::n = 0;
template <class T> struct S { static int n; }; template <> int S<int>::n;
template <class T> struct S; template <> struct S<int> { int f(); }; int S<int>::f() { return 0; }
template <class T> struct S { S(T); }; S(char) -> S<int>;
template <class T> T n = T();
int f(auto a) { return a; }
auto n = [] { return 0; };
const auto n = [] { return 0; };
"""


@pytest.mark.parametrize(
    ("declarations", "extension", "compiler"),
    [(C_DECLARATIONS, "c", "gcc -fno-common"), (CXX_DECLARATIONS, "cpp", "g++ -std=c++20")],
    ids=["c", "c++"],
)
def test_definition_in_header_agrees_with_the_linker(tree, declarations, extension, compiler):
    lines = declarations.strip().splitlines()
    for number, line in enumerate(lines):
        header = "#pragma once\n" + line.replace("\\n", "\n") + "\n"
        tree.write({f"{number}/x.h": header, f"{number}/u{number}.{extension}": '#include "x.h"\n'})
    tree.shell(f"{compiler} -w -fPIC -c */*.{extension}")

    def fails_to_link(number):
        command = ["ld", "-r", f"u{number}.o", f"u{number}.o", "-o", "both.o"]
        return b"multiple definition" in subprocess.run(command, capture_output=True).stderr

    findings = tree.findings("--select", "definition-in-header")
    reported = {lines[int(finding["path"].partition("/")[0])] for finding in findings}
    assert reported == {line for number, line in enumerate(lines) if fails_to_link(number)}


@projects(
    opt_in_blocks="""
    == lib.h
    #pragma once
    #ifdef LIB_IMPLEMENTATION
    int lib_run(void) { return 0; }
    #endif
    #ifdef LIB_STORAGE
    int lib_state;
    #endif
    #ifdef SIGNAL_NAMES
    char *signal_names[] = {"hup"};
    #else
    #define SIGNAL_NAMES "hup"
    #endif
    #ifdef _WIN32
    int on_windows; /*!*/
    #endif
    #ifdef LIB_ENABLE_TRACE
    int trace_depth; /*!*/
    #endif
    == lib.c
    #define LIB_STORAGE
    #include "lib.h"
    """,
    macros_in_doubt="""
    == lib.h
    #pragma once
    #ifdef OWNER
    #define GLOBAL
    #else
    #define GLOBAL extern
    #endif
    GLOBAL int verbosity;
    UNSEEN_INLINE int twice(int n) { return n * 2; }
    struct frame { char tag; } UNSEEN_PACKED;
    unseen_handler_fn on_exit_signal;
    unseen_window *main_window; /*!*/
    int MAX_USERS; /*!*/
    """,
    members_in_doubt="""
    == lib.hpp
    #pragma once
    struct Value { UNSEEN_INLINE bool empty() const; bool full() const; };
    bool Value::empty() const { return true; }
    bool Value::full() const { return true; } /*!*/
    int main() { return 0; }
    """,
    fragments="""
    == table.inc
    int table[] = {1};
    == codec_impl.h
    #pragma once
    int decode(void) { return 0; }
    == main.c
    #include "table.inc"
    #include "codec_impl.h"
    """,
    constant_of_no_known_language="""
    == limits_of_use.h
    #pragma once
    const int most = 3;
    == a.c
    int a;
    == b.cpp
    int b;
    """,
)
def test_definition_in_header(tree, text):
    assert_reports_marks(tree, "definition-in-header", text)


@projects(
    c="""
    == a.h
    #pragma once
    #define LOCAL static
    #define FAST static inline
    typedef const int fixed;
    typedef int handler(void);
    static int count; /*!*/
    LOCAL int hidden; /*!*/
    static const char *names[] = {"a"}; /*!*/
    static int (*hook)(void); /*!*/
    static int plain(void) { return 0; } /*!*/
    static const char *const fixed_names[] = {"a"};
    static char const *const title = "a";
    static int (*const fixed_hook)(void) = 0;
    static const struct { int a; } table[] = {{1}};
    static fixed limit = 3;
    static handler declared_only;
    static int prototype(void);
    FAST int quick(void) { static int calls; return ++calls; }
    static inline int early(void);
    static int early(void) { return 0; }
    static UNSEEN_INLINE int doubtful(void) { return 0; }
    static __attribute__((always_inline)) int forced(void) { return 0; }
    #ifdef A_IMPLEMENTATION
    static int state;
    #endif
    == a.c
    #include "a.h"
    static int own;
    """,
    cxx="""
    == a.hpp
    #pragma once
    struct Log { static int level; static int get() { return 0; } };
    Log &the_log();
    namespace { /*!*/
    static int inside;
    }
    namespace app { static Log log; } /*!*/
    namespace cpo { namespace { Log &log = the_log(); } }
    static thread_local int depth; /*!*/
    static Log &shared = the_log();
    static constexpr int size = 1;
    static constexpr int square(int n) { return n * n; }
    template <class T> static T zero() { return T(); }
    """,
)
def test_internal_linkage(tree, text):
    assert_reports_marks(tree, "internal-linkage", text)


@projects(
    uses="""
    == ids.hpp
    #pragma once
    static int last = 0;
    static const int step = 1;
    static inline int pure(int n) { return n; }
    namespace { struct Token { int id; }; int hidden() { return 0; } }
    inline int next() { return ++last + last; } /*!*/
    inline int peek() { return last; } /*!*/
    inline int size() { Token token{}; return token.id; } /*!*/
    template <class T> int call(T) { return hidden(); } /*!*/
    struct Ids { int get() { return last; } }; /*!*/
    struct Own { int last; int get() { return last; } };
    inline int fine() { return pure(step); }
    static inline int local() { return last; }
    namespace { inline int unnamed() { return last; } }
    inline int shadow() { int last = 0; return last; }
    #ifdef IDS_IMPLEMENTATION
    inline int once() { return last; }
    #endif
    == main.cpp
    #include "ids.hpp"
    inline int in_source() { return last; }
    """
)
def test_tu_local_exposure(tree, text):
    assert_reports_marks(tree, "tu-local-exposure", text)


@projects(
    c_types="""
    == define.c
    #include <stdint.h>
    #include <stddef.h>
    typedef long count_t;
    struct point { int x; };
    enum mode { OFF };
    count_t total, same_total;
    char name[8], same_name[8], sized[8];
    const int limit = 1;
    unsigned mask;
    size_t length, same_length;
    uint8_t flags;
    struct point origin;
    enum mode mode;
    static double private_scale;
    int area(int w, int h) { return w * h; }
    int sum(const int v[], const int n) { return v[n]; }
    void reset(void) {}
    double ratio(int n) { return n; }
    int old(a) char a; { return a; }
    int each(int (*visit)(int)) { return visit(0); }
    int action(void) { return 0; }
    == use.c
    #include <stdint.h>
    extern int total; /*!*/
    extern signed long int same_total;
    extern char *name; /*!*/
    extern char same_name[];
    extern char sized[4]; /*!*/
    extern int limit; /*!*/
    extern unsigned int mask;
    extern int length; /*!*/
    extern unsigned long same_length;
    extern uint32_t flags; /*!*/
    extern struct point *origin; /*!*/
    extern int mode;
    extern int private_scale;
    int area(int); /*!*/
    int sum(const int *, int);
    void reset();
    int ratio(int); /*!*/
    int old(int);
    int each(int visit(int));
    extern int action; /*!*/
    extern unseen_t mask;
    """,
    stale_header="""
    == api.h
    #pragma once
    int scale(int n); /*!*/
    == api.c
    long scale(long n) { return n; }
    """,
    cxx="""
    == define.cpp
    struct Point { int x; };
    struct Size { int w; };
    namespace a { long depth; }
    int scale(int n) { return n; }
    long width(int n) { return n; }
    extern "C" int c_scale(int n) { return n; }
    Point origin;
    == use.cpp
    struct Size { int w; };
    namespace a { extern int depth; } /*!*/
    namespace b { extern int depth; }
    double scale(double);
    int width(int); /*!*/
    extern "C" int c_scale(double); /*!*/
    extern Size origin; /*!*/
    """,
    two_programs="""
    == one.c
    long count;
    int main(void) { return 0; }
    == two.c
    extern int count;
    int main(void) { return count; }
    """,
    two_definitions="""
    == a.c
    long count;
    == b.c
    int count;
    == use.c
    extern int count;
    """,
    two_platforms="""
    == win/handle.c
    void *handle;
    == unix/use.c
    extern int handle;
    == branch.c
    #ifdef WIDE
    long cell;
    #endif
    == use.c
    #ifndef WIDE
    extern int cell;
    #endif
    """,
)
def test_declaration_mismatch(tree, text):
    assert_reports_marks(tree, "declaration-mismatch", text)


@projects(
    scopes="""
    == a.hpp
    #pragma once
    #include <string>
    namespace lib { namespace detail {} namespace other {} }
    using namespace std; /*!*/
    using std::string;
    namespace lib {
    using namespace std; /*!*/
    using namespace detail;
    using namespace std::string_literals;
    }
    inline void f() { using namespace std; }
    #define OPEN_STD using namespace std;
    #if LIB_USING_NAMESPACE
    using namespace lib;
    #endif
    == a.cpp
    #include "a.hpp"
    using namespace lib;
    """
)
def test_using_namespace_in_header(tree, text):
    assert_reports_marks(tree, "using-namespace-in-header", text)


@projects(
    cxx="""
    == a.hpp
    #pragma once
    #define new new(__FILE__) /*!*/
    #ifdef TESTING
    #define private public /*!*/
    #endif
    #if __cplusplus < 201103L
    #define nullptr 0
    #endif
    #define class klass
    #undef class
    #pragma push_macro("this")
    #define this self
    #pragma pop_macro("this")
    #define true true
    == a.cpp
    #define protected public
    """,
    c="""
    == a.h
    #pragma once
    #define int long /*!*/
    #define restrict __restrict__
    #define bool char
    #define new(T) allocate(sizeof(T))
    == config.h
    #define const
    == a.c
    #include "a.h"
    """,
)
def test_keyword_macro(tree, text):
    assert_reports_marks(tree, "keyword-macro", text)


@projects(
    a_macro_that_its_header_takes_back="""
    == loop.hpp
    #pragma once
    #define M STEP()
    #undef M
    == solve.hpp
    #pragma once
    #include "loop.hpp"
    template <class M> typename M::size_type solve(M &m) { return 0; }
    """,
    a_macro_in_a_return_type="""
    == convert.hpp
    #pragma once
    #define TRAITS(t) traits<t>
    template <class T> typename TRAITS(T)::type convert(T &t) { return t; }
    """,
    a_macro_that_holds_a_body="""
    == code.hpp
    #pragma once
    #define FIELDS(n) { char bytes[n]; }
    struct Code FIELDS(1);
    """,
    a_member_that_is_inline_in_some_builds="""
    == clock.hpp
    #pragma once
    #ifdef HEADER_ONLY
    #define LINKAGE inline
    #else
    #define LINKAGE
    #endif
    struct Clock { static LINKAGE int now(); int then(); };
    int Clock::now() { return 0; }
    int Clock::then() { return 0; } /*!*/
    """,
)
def test_macros_do_not_make_a_definition_seem_to_clash(tree, text):
    assert_reports_marks(tree, "definition-in-header", text)


@projects(
    a_register_variable="""
    == current.h
    #pragma once
    register long stack_pointer __asm__("sp");
    """,
    a_function_declared_through_a_conditional_typedef="""
    == hash.h
    #pragma once
    #ifdef WITH_IPV6
    typedef unsigned (hash_fn)(int);
    hash_fn hash6;
    hash_fn *hasher; /*!*/
    #endif
    """,
    unknown_macros_around_the_type="""
    == hash.h
    #pragma once
    static __always_inline u32 __attribute_const__
    hash(u64 a) { return a; }
    """,
)
def test_c_idioms_that_define_nothing_twice(tree, text):
    assert_reports_marks(tree, "definition-in-header", text)


@projects(
    two_ports="""
    == arch/arm/fault.c
    void die(int code);
    == arch/x86/traps.c
    void die(const char *why) {}
    == arch/x86/fault.c
    void die(int code); /*!*/
    """,
    an_attribute_after_the_star="""
    == probe.c
    char *__attribute__((cold)) probe(int unit) { return 0; }
    == space.c
    char *probe(int unit);
    """,
    symbols_for_the_linker="""
    == table.c
    int table[4];
    int open_file(int a) { return a; }
    == user.c
    extern const void table;
    long open_file(void) __asm__("open_file64");
    """,
)
def test_declarations_that_are_not_about_that_definition(tree, text):
    assert_reports_marks(tree, "declaration-mismatch", text)
