"""The projects that are measured, as Debian 12 ships their source."""

from typing import Literal

from msgspec import Struct

Language = Literal["c", "c++"]


class Project(Struct, frozen=True):
    name: str
    language: Language
    package: str
    """Debian's source package."""
    roots: str
    """The folders that a maintainer would lint."""
    cmake: str | None = ""
    """Options for configuring. None: plain C files that need no build system."""
    cmake_folder: str = "."
    needs: str = ""
    """Debian packages that the build needs."""
    test: str | None = None
    """Runs the project's own tests in a finished build folder."""
    outside_flags: str = ""
    """Added to the borrowed command of a file outside the roots, such as a test."""
    target_flags: dict[str, str] = {}
    """Added for a target, where its build would not use this machine's definitions."""


CORPUS = (
    Project("lua", "c", "lua5.4", "src", cmake=None),
    Project(
        "libuv",
        "c",
        "libuv1",
        "src include",
        cmake="-DBUILD_TESTING=OFF",
        target_flags={
            "windows": "-U_POSIX_C_SOURCE -DWIN32_LEAN_AND_MEAN -D_WIN32_WINNT=0x0602",
            "macos": "-U_POSIX_C_SOURCE -D_DARWIN_UNLIMITED_SELECT=1",
        },
    ),
    Project(
        "libgit2",
        "c",
        "libgit2",
        "src include",
        cmake="-DBUILD_TESTS=OFF -DUSE_HTTPS=OFF -DUSE_NTLMCLIENT=OFF"
        " -DREGEX_BACKEND=regcomp -DUSE_HTTP_PARSER=system",
        needs="libhttp-parser-dev zlib1g-dev",
        outside_flags="-Itests/clar -Itests/libgit2 -Isrc/libgit2",
        target_flags={
            # The first definition hides the generated features.h, which describes Linux.
            "macos": "-DINCLUDE_features_h__ -DGIT_THREADS=1 -DGIT_ARCH_64=1 -DGIT_USE_NSEC=1"
            " -DGIT_USE_STAT_MTIMESPEC=1 -DGIT_REGEX_REGCOMP -DGIT_SHA1_COLLISIONDETECT=1"
            " -DGIT_SHA256_BUILTIN=1"
        },
    ),
    Project(
        "leveldb",
        "c++",
        "leveldb",
        "db table util port helpers include",
        cmake="-DLEVELDB_BUILD_TESTS=OFF -DLEVELDB_BUILD_BENCHMARKS=OFF",
        target_flags={"windows": "-ULEVELDB_PLATFORM_POSIX -DLEVELDB_PLATFORM_WINDOWS=1"},
    ),
    Project(
        "yaml-cpp",
        "c++",
        "yaml-cpp",
        "src include",
        cmake="-DYAML_CPP_BUILD_TESTS=OFF -DYAML_CPP_BUILD_TOOLS=OFF",
    ),
    Project("abseil", "c++", "abseil", "absl", cmake="-DCMAKE_CXX_STANDARD=17 -DBUILD_TESTING=OFF"),
)

# Pairs of one C and one C++ project. They run only when named, so that the first run on a pair
# shows how hdrlint does on code that it was not tuned on.
HELD_OUT = (
    Project("jansson", "c", "jansson", "src", cmake="-DJANSSON_BUILD_DOCS=OFF", test="ctest"),
    Project(
        "jsoncpp",
        "c++",
        "libjsoncpp",
        "src include",
        cmake="-DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF -DBUILD_SHARED_LIBS=OFF"
        " -DBUILD_OBJECT_LIBS=OFF",
        test="ctest -R jsoncpp_test",
    ),
    Project("libyaml", "c", "libyaml", "src include", test="ctest"),
    Project(
        "double-conversion",
        "c++",
        "double-conversion",
        "double-conversion",
        cmake="-DBUILD_TESTING=ON",
        test="ctest",
    ),
    Project("cmark", "c", "cmark", "src", test="ctest"),
    Project("pugixml", "c++", "pugixml", "src"),
    Project(
        "expat",
        "c",
        "expat",
        "expat/lib expat/xmlwf",
        cmake="-DEXPAT_BUILD_DOCS=OFF",
        cmake_folder="expat",
        test="ctest",
    ),
    Project(
        "snappy",
        "c++",
        "snappy",
        ".",
        cmake="-DSNAPPY_BUILD_TESTS=OFF -DSNAPPY_BUILD_BENCHMARKS=OFF",
    ),
)

PROJECTS = {project.name: project for project in CORPUS + HELD_OUT}
