"""What is read from build scripts."""

import pytest

from hdrlint.project.project import Options, Project

LIBRARY = {
    "include/other.h": "#pragma once\nint other(void);\n",
    "lib/api.h": "#pragma once\n#include <stdint.h>\nint api(void);\n",
    "lib/api.c": '#include "api.h"\nint api(void) { return 0; }\n',
}


def scripts_of(tree, files):
    tree.write({"a.c": "int a;\n", **files})
    return Project(["."], Options(), [], {}).scripts


def safety_of_removal(tree):
    (finding,) = tree.findings("--select", "unused-include")
    return finding["fix"]["safety"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lib/CMakeLists.txt", "install(FILES api.h DESTINATION include)"),
        ("CMakeLists.txt", "set(H lib/api.h)\ninstall(\n  FILES ${H}\n  DESTINATION include)"),
        ("CMakeLists.txt", "file(GLOB H ${PROJECT_SOURCE_DIR}/lib/*.h)\nINSTALL(FILES ${H})"),
        ("CMakeLists.txt", 'set_target_properties(x PROPERTIES PUBLIC_HEADER "a.h;lib/api.h")'),
        ("CMakeLists.txt", "target_sources(x PUBLIC FILE_SET HEADERS FILES lib/api.h)"),
        ("cmake/install.cmake", "install(DIRECTORY lib/ DESTINATION include)"),
        ("lib/Makefile.am", "pkginclude_HEADERS = \\\n\tapi.h"),
        ("lib/meson.build", "headers = files('api.h')\ninstall_headers(headers)"),
        ("meson.build", "install_subdir('lib', install_dir: 'include')"),
        ("Makefile", "H := lib/api.h\ninstall: all\n\tmkdir -p $(D)\n\t$(INSTALL) $(H) $(D)"),
        ("lib/lib.pro", "headers.files = api.h"),
    ],
)
def test_an_installed_header_is_public(tree, name, text):
    tree.write({**LIBRARY, name: text + "\n"})
    assert safety_of_removal(tree) == "unsafe"
    tree.write({".hdrlint.toml": 'public = ["include/"]\n'})
    assert safety_of_removal(tree) == "unsafe"
    tree.write({".hdrlint.toml": "public = []\n"})
    assert safety_of_removal(tree) == "safe"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lib/Makefile.am", "noinst_HEADERS = api.h"),
        ("lib/CMakeLists.txt", "add_library(x api.c api.h)\n# install(FILES api.h)"),
        ("CMakeLists.txt", "install(DIRECTORY ${CMAKE_BINARY_DIR}/lib DESTINATION share)"),
        ("Makefile", "api.o: lib/api.h\ninstall: api.o\n\tcp api.o /lib"),
    ],
)
def test_a_header_that_is_only_listed_is_not_public(tree, name, text):
    tree.write({**LIBRARY, name: text + "\n"})
    assert safety_of_removal(tree) == "safe"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile", "-include deps.h\nP = pre.h\nCFLAGS += -include $(TOP)/$(P)"),
        ("CMakeLists.txt", 'add_compile_options("SHELL:-include ${X}/pre.h" "/FIpre.h")'),
        ("CMakeLists.txt", 'target_precompile_headers(a PRIVATE "$<$<BOOL:1>:${X}/pre.h>")'),
        ("meson.build", "executable('a', 'a.c', c_pch : 'pre.h', extra_files: 'b.h')"),
        ("meson.build", "add_project_arguments('-include', 'pre.h', language: 'c')"),
        ("a.pro", "PRECOMPILED_HEADER = $$PWD/pre.h"),
        ("a.vcxproj", "<ForcedIncludeFiles>pre.h;%(ForcedIncludeFiles)</ForcedIncludeFiles>"),
        ("a.xcodeproj/project.pbxproj", 'GCC_PREFIX_HEADER = "$(SRCROOT)/pre.h";'),
        ("premake5.lua", 'forceincludes { "pre.h" }'),
    ],
)
def test_forced_headers(tree, name, text):
    assert [name for _, name in scripts_of(tree, {name: text + "\n"}).forced] == ["pre.h"]


def test_defines(tree):
    files = {
        "Makefile": "CFLAGS = -DONE -D TWO=2 a/Docs no-Dash\n",
        "CMakeLists.txt": "target_compile_definitions(${T} PRIVATE THREE TWO=3)\n",
    }
    assert scripts_of(tree, files).defines == {"ONE": [], "TWO": ["2", "3"], "THREE": []}


@pytest.mark.parametrize(
    ("name", "text", "c", "cxx"),
    [
        ("Makefile", "A = -std=gnu11 -std=c99\nB = -std=c++17", 1999, 2017),
        ("CMakeLists.txt", "set(CMAKE_CXX_STANDARD 20)\nfeatures(cxx_std_14)", None, 2014),
        ("CMakeLists.txt", "set_property(TARGET a PROPERTY C_STANDARD 90)", 1990, None),
        ("meson.build", "project('a', default_options: ['c_std=c11'])", 2011, None),
        ("configure.ac", "AX_CXX_COMPILE_STDCXX([11])", None, 2011),
        ("a.vcxproj", "<LanguageStandard>stdcpp17</LanguageStandard>", None, 2017),
        ("Makefile", "SRC_11 = C_11.c", None, None),
    ],
)
def test_oldest_standard(tree, name, text, c, cxx):
    scripts = scripts_of(tree, {name: text + "\n"})
    assert (scripts.oldest_standard(cxx=False), scripts.oldest_standard(cxx=True)) == (c, cxx)
