"""The standard-library table, through its four functions and against a real compiler."""

import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from hdrlint import stdlib
from hdrlint.stdlib import header, lookup, portable_replacement, public_header


def keys(table):
    text = Path(stdlib.__file__).with_name(f"{table}.tsv").read_text(encoding="utf-8")
    return [line.partition("\t")[0] for line in text.splitlines()]


@pytest.mark.parametrize(
    ("name", "kind", "origin", "first"),
    [
        ("free", "function", "iso", "stdlib.h"),
        ("size_t", "type", "iso", "stddef.h"),
        ("uint32_t", "type", "iso", "stdint.h"),
        ("errno", "value", "iso", "errno.h"),
        ("INT_MAX", "value", "iso", "limits.h"),
        ("va_list", "type", "iso", "stdarg.h"),
        ("assert", "function", "iso", "assert.h"),
        ("bool", "type", "iso", "stdbool.h"),
        ("EINTR", "value", "posix", "errno.h"),
        ("ssize_t", "type", "posix", "sys/types.h"),
        ("struct stat", "type", "posix", "sys/stat.h"),
        ("htons", "function", "posix", "arpa/inet.h"),
        ("_SC_PAGESIZE", "value", "posix", "unistd.h"),
        ("IFF_UP", "value", "extension", "net/if.h"),
        ("arc4random", "function", "extension", "stdlib.h"),
        ("_stricmp", "function", "extension", "string.h"),
        ("struct _stat", "type", "extension", "sys/stat.h"),
        ("std::move", "function", "iso", "utility"),
        ("std::printf", "function", "iso", "cstdio"),
        ("std::auto_ptr", "type", "iso", "memory"),
        ("std::chrono", "namespace", "iso", "chrono"),
        ("std::ranges::sort", "function", "iso", "algorithm"),
        ("std::placeholders::_1", "value", "iso", "functional"),
        ("std::regex_constants::icase", "value", "iso", "regex"),
        ('std::operator""ms', "function", "iso", "chrono"),
    ],
)
def test_name_has_its_kind_origin_and_proposed_header(name, kind, origin, first):
    entry = lookup(name)
    assert (entry.kind, entry.origin, entry.providers[0]) == (kind, origin, first)


@pytest.mark.parametrize(
    ("name", "promised", "accidental"),
    [
        ("pid_t", "unistd.h fcntl.h sys/wait.h", "stdlib.h"),
        ("size_t", "cstddef stdio.h cstring", "stdint.h vector"),
        ("uint32_t", "cstdint inttypes.h cinttypes", "stdlib.h"),
        ("struct timeval", "sys/select.h winsock2.h", "time.h"),
        ("mmap", "sys/mman.h", "stdio.h"),
        ("SIGINT", "signal.h csignal", "sys/param.h sys/wait.h"),
        ("strcasecmp", "strings.h string.h", "stdlib.h"),
        ("major", "sys/sysmacros.h sys/types.h", "sys/stat.h"),
        ("read", "unistd.h io.h", "fcntl.h"),
        ("static_assert", "assert.h", "cassert"),
        ("std::printf", "cstdio", "stdio.h"),
        ("std::size_t", "cstddef cstring", "vector"),
        ("std::begin", "iterator vector", "algorithm"),
        ("std::atomic", "atomic", "memory"),
        ("std::endl", "ostream iostream sstream fstream", "iosfwd"),
        ('std::operator""s', "string chrono", "string_view"),
    ],
)
def test_providers_are_promised_not_accidental(name, promised, accidental):
    providers = set(lookup(name).providers)
    assert providers >= set(promised.split())
    assert providers.isdisjoint(accidental.split())


def test_iosfwd_only_declares_the_streams():
    stream = lookup("std::ostream")
    assert "iosfwd" in stream.forward
    assert "iosfwd" not in stream.providers


@pytest.mark.parametrize(
    "name", ["", "fre", "~", "größe", "_GNU_SOURCE", "_STDIO_H", "__off_t", "std::npos"]
)
def test_unknown_and_internal_names_are_absent(name):
    assert lookup(name) is None


def test_every_name_is_found_and_has_known_providers():
    for name in keys("names"):
        entry = lookup(name)
        assert entry.providers, name
        assert all(map(header, entry.providers + entry.forward)), name


def test_platforms_tell_mingw_from_msvc():
    assert "mingw" in header("unistd.h").platforms
    assert "windows" not in header("unistd.h").platforms
    assert "windows" in header("sys/stat.h").platforms
    assert header("sys/epoll.h").platforms == {"linux"}


def test_standard_headers_have_years_twins_and_includes():
    stdint = header("stdint.h")
    assert (stdint.c_since, stdint.cxx_since, stdint.twin) == (1999, 2011, "cstdint")
    assert (header("cstring").twin, header("string").twin) == ("string.h", "")
    assert set(header("iostream").includes) == {"ios", "streambuf", "istream", "ostream", "iosfwd"}


def test_only_retired_headers_are_deprecated():
    strstream = header("strstream")
    assert strstream.deprecation == "is deprecated since C++98 and removed in C++26"
    assert (strstream.deprecated_since, strstream.replacement) == (1998, "sstream")
    assert header("iostream.h").family == "pre-standard"
    assert not header("stdio.h").deprecation


@pytest.mark.parametrize("name", ["linux/bpf.h", "mach/mach.h", "WinSock2.h", "immintrin.h"])
def test_platform_families_are_known_but_opaque(name):
    assert (header(name).name, header(name).listed) == (name, False)


@pytest.mark.parametrize("name", ["zlib.h", "GL/gl.h", "config.h", "util.h", "String.h", "linux"])
def test_other_peoples_headers_are_not_claimed(name):
    assert header(name) is None


def test_replacement_depends_on_the_language():
    assert portable_replacement("usleep", cxx=True) == "std::this_thread::sleep_for"
    assert portable_replacement("usleep", cxx=False) == "thrd_sleep"
    assert portable_replacement("opendir", cxx=False) == ""
    assert portable_replacement("fork", cxx=True) == ""


def test_internal_headers_have_public_ones():
    assert public_header("bits/stl_pair.h") == "utility"
    assert public_header("bits/types.h") == "sys/types.h"
    assert public_header("__algorithm/sort.h") == "algorithm"
    assert public_header("stdio.h") == ""


@pytest.mark.parametrize("table", ["headers", "names", "private", "replacements"])
def test_table_is_sorted_for_binary_search(table):
    found = [key + "\t" for key in keys(table)]
    assert found == sorted(set(found))


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="needs GCC on Linux")
def test_proposed_header_declares_each_posix_function_and_typedef():
    checks = defaultdict(str)
    for name in keys("names"):
        entry = lookup(name)
        if entry.origin == "posix" and entry.kind != "value" and name.isidentifier():
            check = f"#ifndef {name}\n__typeof__({name}) *check_{name};\n#endif\n"
            checks[entry.providers[0]] += check
    assert {"unistd.h", "pthread.h", "sys/socket.h"} <= checks.keys()
    for first, text in checks.items():
        result = subprocess.run(
            ["gcc", "-D_GNU_SOURCE", "-w", "-fsyntax-only", "-xc", "-"],
            input=f"#include <{first}>\n{text}",
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr
