"""What a name says, by custom, about a file or a macro. Every such guess is made here.

Where two patterns answer nearly the same question, each says why it differs from the other.
"""

import re

# Folders

VENDOR_FOLDER = re.compile(
    r"(?:^|/)(?:(?:third|3rd)[-_]?party|vendor(?:ed)?|extern(?:al)?s?|_?deps|subprojects"
    r"|node_modules|vcpkg_installed)/",
    re.IGNORECASE,
)
# `build_tools/` and `build-aux/` are people's work, and `build-debug/` is not.
BUILD_FOLDER = re.compile(
    r"(?i)(?:_?build(?:[-_.](?:debug|dbg|rel|dev|x86|x64|a?arch|arm|amd|win|linux|mac|android|ios"
    r"|gcc|clang|msvc|mingw|ninja|cmake|meson|[a-z]{1,2}san|cov|static|shared|\d)[^/]*)?"
    r"|cmake-build-[^/]*|bazel-[^/]*)/"
)
GENERATED_FOLDER = re.compile(r"(?:.*?/)?(?:auto)?gen(?:erated)?/")
OWN_FOLDER = re.compile(r"(?:^|/)(?:src|source|lib|include)/$")
SEARCH_FOLDERS = frozenset({"include", "inc", "src", "source", "lib"})
TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|testing|unit_?tests?|examples?|samples?|demos?|bench(?:marks?)?|fuzz\w*)/"
    r"|(?:^|[/_-])(?:unit)?tests?[._-][^/]*$",
    re.IGNORECASE,
)
_INCLUDE_FOLDER = re.compile(r"(?:.*?/)??include/")
_INTERNAL_FOLDER = re.compile(r"(?:^|/)(?:internal|details?|private)/")


def is_internal(path: str) -> bool:
    """Whether a path from the root is in a place that a project does not publish."""
    return bool(_INTERNAL_FOLDER.search(path) or TEST_PATH.search(path))


def public_folder(path: str) -> str:
    """Return the `include/` that publishes a file, or "". One in `tests/` publishes nothing."""
    match = _INCLUDE_FOLDER.match(path)
    return match[0] if match and not is_internal(match[0]) else ""


# Files

GENERATED_NAME = re.compile(r"(?:^|/)(?:lex\.yy|[^/]*(?:\.pb|\.pb-c|\.tab|[._]generated))\.\w+$")
HOUSE_HEADER = re.compile(
    r"(?i)(?:^|[/_.-])(?:common|internal|utils?|globals?|all|includes?|prelude|defs)\.\w+$"
)
# Headers that come in pairs around others: <pshpack1.h> and <poppack.h>.
PAIRED_HEADER = re.compile(
    r"(?i)p(?:sh|op)pack|(?<![a-z])(?:push|pop|begin|end|prefix|suffix|undef|warnings?)(?![a-z])"
)
# `verbs.src.h`, `config_template.h`: what a build makes `verbs.h` or `config.h` from.
TEMPLATE_MARK = re.compile(r"(?i)[._-](?:in|src|tmpl|tpl|templ|template|cmake|skel)(?=\.\w+$)")
# A header of options, which another build may fill differently. `version.h` holds none.
OPTIONS_HEADER = re.compile(r"(?i)(?:config\w*|conf|features?|options?)\.h\w*$")
# A header that a build writes. `options.h` is not among them: that is mostly a command line's.
_CONFIGURED_HEADER = re.compile(
    r"(?i)(?:^|[/_.-])(?:\w*config\w*|\w*conf|features?|version|exports?|build_?info|autoconf)"
    r"\.h\w*$|\.moc$"
)
_QT_PREFIXES = ("moc_", "ui_", "qrc_")
_PRECOMPILED = ("stdafx", "pch", "precomp", "precompiled", "precompiled_header", "stdinc")
_TEST_PREFIX = re.compile(r"^tests?[_-]")
_TEST_SUFFIX = re.compile(r"[_.-](?:(?:unit)?tests?|bench(?:mark)?|fuzz(?:er)?)$")
# clang-format's `IncludeIsMainRegex`, which also needs no separator: `BoxTest.cpp`.
_CLANG_FORMAT_TEST_SUFFIX = re.compile(r"(?:[-_]?(?:unit)?test)?")


def is_written_by_build(name: str) -> bool:
    """Whether a header that is not in the tree has the name of one that a build writes."""
    basename = name.rpartition("/")[2]
    return (
        bool(_CONFIGURED_HEADER.search(name) or GENERATED_NAME.search(name))
        or basename.startswith(_QT_PREFIXES)
        or basename.count(".") > 1  # made from `probe.bpf`, as `probe.skel.h`
    )


def is_precompiled(basename: str) -> bool:
    stem = basename.partition(".")[0].lower()
    return stem in _PRECOMPILED or stem.endswith(("_pch", "-pch"))


def tested_stem(stem: str) -> str:
    """Return `slug` for `slug_test`, `test-slug` and `slug`."""
    subject, has_suffix = _TEST_SUFFIX.subn("", stem)
    return subject if has_suffix else _TEST_PREFIX.sub("", subject)


def sorts_first(header_stem: str, source_stem: str) -> bool:
    """Whether clang-format takes a header for a source's own, and keeps it on top."""
    rest = source_stem.removeprefix(header_stem)
    return rest != source_stem and bool(_CLANG_FORMAT_TEST_SUFFIX.fullmatch(rest))


# Macros

IMPLEMENTATION = re.compile(r"(?i)(?:^|[_-])(?:impl|implement|implementation|main|define)(?:_|$)")
_PLATFORM = r"_\w+|N?DEBUG|WIN(?:32|64)"
# Set by the compiler, and so by no header of options.
PLATFORM_MACRO = re.compile(_PLATFORM)
# Set by the build, and so by no unknown header. This is narrow, for a match lets an include go.
BUILD_OPTION = re.compile(rf"{_PLATFORM}|(?:HAVE|USE|ENABLE|WITH|NO|CONFIG)_\w+")
# Set for all sources alike, and so not by one that opts in. `LIB_HAS_X` may be a library's own, and
# `NO_X` is how a user opts out.
BUILD_WIDE = re.compile(
    rf"{_PLATFORM}|(?:\w+_)?(?:HAVE|HAS|USE|ENABLED?|WITH|CONFIG|FEATURE|N?DEBUG|OS)(?:_\w+)?"
)
# Guards that well-known libraries have with no prefix, in capitals. Another library may bring them.
LIBRARY_GUARDS = frozenset(
    {"ZLIB_H", "ZCONF_H", "PNG_H", "PNGCONF_H", "JPEGLIB_H", "JERROR_H", "JMORECFG_H", "SQLITE3_H",
     "LUA_H", "LUACONF_H", "LAUXLIB_H", "LUALIB_H", "LZMA_H", "UV_H", "YAML_H", "JANSSON_H"}
)  # fmt: skip
