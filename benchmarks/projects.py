"""The projects that are measured, as Debian 12 ships their source."""

from typing import Literal

from msgspec import Struct

Language = Literal["c", "c++"]


class Project(Struct, frozen=True):
    name: str
    language: Language
    package: str
    """Debian's source package."""
    roots: str = "."
    """The folders that a maintainer would lint."""
    cmake: str | None = ""
    """Options for configuring. None: plain C files that need no build system."""
    cmake_folder: str = "."
    meson: str | None = None
    """Options for `meson setup`, in place of CMake."""
    make: str | None = None
    """In place of CMake, a shell command that builds in the tree. Bear records it."""
    configure: str = ""
    """A shell command to run before `make`."""
    generate: str = ""
    """The CMake or Ninja targets that write headers and sources."""
    finish: str = ""
    """A shell command for the build folder, where generated files have no target."""
    variants: tuple[str, ...] = ()
    """More CMake options, each for a build that is judged and that hdrlint is not told of."""
    sample: int | None = None
    """How many sources to compile, where all would cost too much. The rest are preprocessed."""
    also: str = ""
    """Patterns of sources that are in every sample, since a fix has harmed them before."""
    public: str = ""
    """The headers that are installed, or their folders."""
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

# In these, a source that the build leaves out borrows flags, and is judged on every target.
BORROWING = CORPUS + HELD_OUT

# These are judged only with the flags of their own builds, since generous flags hide breaks.
OWN_BUILDS = (
    Project(
        "curl",
        "c",
        "curl",
        cmake="-DCURL_USE_LIBSSH2=OFF -DCURL_USE_LIBPSL=OFF -DCURL_DISABLE_LDAP=ON",
        needs="libssl-dev zlib1g-dev",
        public="include",
    ),
    Project(
        "zstd",
        "c",
        "libzstd",
        make="make -C lib libzstd.a CFLAGS=-O0 && make -C programs zstd CFLAGS=-O0"
        " && make -C examples CFLAGS=-O0",
        needs="zlib1g-dev liblzma-dev",
        public="lib/zstd.h lib/zdict.h lib/zstd_errors.h",
    ),
    Project(
        "redis",
        "c",
        "redis",
        make="make MALLOC=libc BUILD_TLS=yes OPTIMIZATION=-O0",
        needs="libssl-dev pkg-config",
        public="src/redismodule.h",
    ),
    Project(
        "nginx",
        "c",
        "nginx",
        configure="./configure --with-cc-opt=-O0 --with-threads --with-http_ssl_module"
        " --with-http_v2_module --with-mail --with-stream",
        make="make",
        needs="libpcre2-dev libssl-dev zlib1g-dev",
    ),
    Project(
        "tmux",
        "c",
        "tmux",
        configure="./configure CFLAGS=-O0",
        make="make",
        needs="bison libevent-dev libncurses-dev pkg-config",
    ),
    Project("busybox", "c", "busybox", configure="make defconfig", make="make"),
    Project(
        "spdlog",
        "c++",
        "spdlog",
        cmake="-DSPDLOG_BUILD_TESTS=ON -DSPDLOG_FMT_EXTERNAL=ON",
        needs="catch2 libfmt-dev pkg-config",
        public="include",
    ),
    Project(
        "nlohmann-json",
        "c++",
        "nlohmann-json3",
        variants=("-DJSON_MultipleHeaders=OFF",),
        sample=40,
        public="include single_include",
    ),
    Project(
        "ledger",
        "c++",
        "ledger",
        cmake="-DPRECOMPILE_SYSTEM_HH=OFF",
        needs="libboost-date-time-dev libboost-filesystem-dev libboost-iostreams-dev"
        " libboost-regex-dev libboost-system-dev libboost-test-dev libedit-dev libgmp-dev"
        " libmpfr-dev libutfcpp-dev",
        sample=40,
    ),
    Project(
        "qbittorrent",
        "c++",
        "qbittorrent",
        # With `/fast`, Make does not first build the libraries that a target depends on.
        generate="qbt_base_autogen/fast qbt_gui_autogen/fast qbt_webui_autogen/fast"
        " qbt_app_autogen/fast",
        finish="make -f src/gui/CMakeFiles/qbt_gui.dir/build.make"
        " src/gui/CMakeFiles/qbt_gui.dir/depend",
        needs="libboost-dev libqt5svg5-dev libssl-dev libtorrent-rasterbar-dev qtbase5-dev"
        " qtbase5-private-dev qttools5-dev zlib1g-dev",
        sample=40,
    ),
    Project(
        "openttd",
        "c++",
        "openttd",
        generate="find_version table_strings table_settings script_window"
        " script_ai_includes script_game_includes script_template",
        needs="libfontconfig-dev libfreetype-dev libicu-dev liblzma-dev liblzo2-dev libpng-dev"
        " libsdl2-dev zlib1g-dev",
        sample=40,
    ),
    Project(
        "cmake",
        "c++",
        "cmake",
        cmake="-DBUILD_TESTING=OFF",
        needs="libncurses-dev libssl-dev",
        sample=60,
        also="Source/cmQtAutoGenerator.cxx",
    ),
)

# Batches that were first run unopened, and are judged like those above.
FIRST_CONTACT = (
    Project(
        "htop",
        "c",
        "htop",
        configure="autoreconf -i && ./configure CFLAGS=-O0",
        make="make",
        needs="autoconf automake libncurses-dev pkg-config",
    ),
    Project(
        "tig",
        "c",
        "tig",
        configure="./configure CFLAGS=-O0",
        make="make",
        needs="libncurses-dev pkg-config",
    ),
    Project("lighttpd", "c", "lighttpd", meson="", needs="libpcre2-dev zlib1g-dev"),
    Project(
        "libevent",
        "c",
        "libevent",
        cmake="-DEVENT__DISABLE_MBEDTLS=ON -DEVENT__LIBRARY_TYPE=STATIC"
        " -DEVENT__DISABLE_REGRESS=ON",
        needs="libssl-dev",
        public="include",
    ),
    Project("ninja", "c++", "ninja-build", cmake="-DBUILD_TESTING=OFF"),
    Project("taglib", "c++", "taglib", cmake="-DBUILD_BINDINGS=OFF", needs="zlib1g-dev"),
    Project("timewarrior", "c++", "timew"),
    Project(
        "gperf",
        "c++",
        "gperf",
        configure="./configure CFLAGS=-O0 CXXFLAGS=-O0",
        make="make -C lib && make -C src",
    ),
    # The second batch.
    Project(
        "nano",
        "c",
        "nano",
        configure="./configure CFLAGS=-O0",
        make="make -C lib && make -C src",
        needs="libncurses-dev pkg-config",
    ),
    Project(
        "dropbear",
        "c",
        "dropbear",
        configure="./configure CFLAGS=-O0",
        make="make",
        needs="zlib1g-dev",
        sample=120,
    ),
    Project(
        "cmus", "c", "cmus", configure="./configure", make="make", needs="libncurses-dev pkg-config"
    ),
    Project(
        "libpng",
        "c",
        "libpng1.6",
        generate="genfiles",
        needs="zlib1g-dev",
        public="png.h pngconf.h",
    ),
    Project(
        "ncmpc",
        "c++",
        "ncmpc",
        meson="-Ddocumentation=disabled -Dnls=disabled",
        needs="libboost-dev libmpdclient-dev libncurses-dev",
        sample=40,
    ),
    Project(
        "ccache",
        "c++",
        "ccache",
        cmake="-DREDIS_STORAGE_BACKEND=OFF -DENABLE_TESTING=OFF -DENABLE_DOCUMENTATION=OFF",
        needs="libzstd-dev",
        sample=40,
    ),
    Project(
        "hunspell",
        "c++",
        "hunspell",
        configure="autoreconf -i && ./configure CXXFLAGS=-O0",
        make="make -C src",
        needs="autoconf automake autopoint libtool",
    ),
    Project("libebml", "c++", "libebml", public="ebml"),
    # The third batch.
    Project(
        "memcached",
        "c",
        "memcached",
        configure="./configure CFLAGS=-O0 --disable-docs --disable-coverage",
        make="make",
        needs="libevent-dev",
    ),
    Project(
        "irssi",
        "c",
        "irssi",
        meson="-Dwith-perl=no",
        generate="default-config.h default-theme.h irssi-version.h",
        needs="libglib2.0-dev libncurses-dev libssl-dev",
    ),
    Project(
        "libssh2",
        "c",
        "libssh2",
        cmake="-DBUILD_TESTING=OFF",
        needs="libssl-dev zlib1g-dev",
        public="include",
    ),
    Project("less", "c", "less", configure="./configure CFLAGS=-O0", make="make"),
    Project(
        "par2cmdline",
        "c++",
        "par2cmdline",
        configure="autoreconf -i && ./configure CXXFLAGS=-O0",
        make="make",
        needs="autoconf automake",
    ),
    Project(
        "exiv2",
        "c++",
        "exiv2",
        cmake="-DEXIV2_BUILD_SAMPLES=OFF -DEXIV2_ENABLE_XMP=OFF",
        needs="zlib1g-dev",
        sample=40,
        public="include",
    ),
    Project(
        "zeromq",
        "c++",
        "zeromq3",
        cmake="-DBUILD_TESTS=OFF -DBUILD_SHARED=OFF -DENABLE_PRECOMPILED=OFF",
        sample=40,
        public="include",
    ),
    Project(
        "lftp",
        "c++",
        "lftp",
        configure="./configure CFLAGS=-O0 CXXFLAGS=-O0 --without-gnutls --with-openssl",
        make="make -C lib && make -C src",
        needs="libreadline-dev libssl-dev zlib1g-dev",
        sample=40,
    ),
)

# Programs that are written in the libraries for which hdrlint has tables.
LIBRARY_USERS = (
    Project(
        "qgit",
        "c++",
        "qgit",
        finish="make -f CMakeFiles/qgit.dir/build.make CMakeFiles/qgit.dir/depend",
        generate="qgit_autogen",
        needs="qtbase5-dev",
        sample=12,
    ),
    Project(
        "galculator",
        "c",
        "galculator",
        configure="autoreconf -fi && intltoolize && ./configure CFLAGS='-O0 -fcommon'",
        make="make -C src",
        needs="autopoint flex intltool libgtk-3-dev",
    ),
    Project(
        "source-highlight",
        "c++",
        "source-highlight",
        configure="./configure CFLAGS=-O0 CXXFLAGS='-O0 -std=c++14' --disable-shared",
        make="make -C gl && make -C lib/srchilite",
        needs="libboost-regex-dev",
        sample=20,
    ),
    Project(
        "leveldb-tests",
        "c++",
        "leveldb",
        make="mkdir -p build && for test in $(ls */*_test.cc | grep -v windows); do"
        " g++ -I. -Iinclude -DLEVELDB_PLATFORM_POSIX -c $test -o build/$(basename $test).o; done",
        needs="libgmock-dev libgtest-dev",
    ),
)

PROJECTS = {
    project.name: project for project in BORROWING + OWN_BUILDS + FIRST_CONTACT + LIBRARY_USERS
}
