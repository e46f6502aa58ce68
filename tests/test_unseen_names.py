"""Files that get names by no include: CUDA sources, and files with `import`."""

from marked import assert_reports_marks, projects, safety

ADDITIONS = "missing-include,transitive-include"


@projects(
    cuda="""
    == blur.h
    #pragma once
    __global__ void blur(float *pixels);
    == old.h
    #pragma once
    int old(void);
    == main.cu
    #include <vector> /*!*/
    #include "blur.h"
    #include "old.h" /*!*/
    __global__ void __launch_bounds__(64) clear(float *p) { p[threadIdx.x] = 0; }
    void run(float *p) { blur<<<1, 64>>>(p); }
    """,
    member_of_an_imported_result="""
    == part.h
    #pragma once
    struct Part { int size; };
    == old.h
    #pragma once
    int old();
    == main.cc
    #include "old.h" /*!*/
    #include "part.h"
    import parts;
    int main() { return make()->size; }
    """,
    operator_for_an_imported_class="""
    == compare.h
    #pragma once
    template <class T> bool operator!=(const T &a, const T &b) { return !(a == b); }
    == main.cc
    #include <cstdio> /*!*/
    #include "compare.h"
    import parts;
    int main() { return first() != last(); }
    """,
)
def test_unused_includes(tree, text):
    assert_reports_marks(tree, "unused-include", text)


@projects(
    cuda_has_its_own="""
    == host.h
    #pragma once
    struct float3 { float x, y, z; };
    == names.h
    #pragma once
    #include <string>
    std::string name();
    == main.cu
    #include "names.h"
    __device__ float norm(float3 v) { printf("."); return sqrtf(v.x); }
    std::string copy = name(); /*!*/
    """,
    the_library_is_imported="""
    == names.h
    #pragma once
    #include <string>
    std::string name();
    == main.cc
    #include "names.h"
    import std;
    std::string copy = name();
    std::vector<int> all;
    """,
    another_module_is_imported="""
    == names.h
    #pragma once
    #include <string>
    std::string name();
    == main.cc
    #include "names.h"
    import shapes;
    std::string copy = name(); /*!*/
    """,
)
def test_missing_includes(tree, text):
    assert_reports_marks(tree, ADDITIONS, text)


def test_a_module_may_hand_out_the_classes_of_a_header(tree):
    text = """
    == main.cc
    #include <cstdio>
    #include <vector>
    import shapes;
    int main() { for (int side : sides()) return side; }
    """
    assert safety(tree, "unused-include", text) == ["safe", "unsafe"]


def test_what_an_included_source_uses_keeps_an_include(tree):
    main = '#include <stdlib.h>\n#include <time.h>\n#include "own.h"\n#include "backend.c"\n'
    tree.write(
        {
            "own.h": "#pragma once\n#include <stdlib.h>\ndiv_t own(void);\n",
            "backend.c": "static void stop(void) { abort(); }\n",
            "main.c": main + "void run(void) { stop(); own(); }\n",
        }
    )
    assert [f["line"] for f in tree.findings() if f["rule"] == "unused-include"] == [2]
