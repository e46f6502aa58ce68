"""What a name says, by custom, about a file or a macro. Every such guess is made here.

Where two patterns answer nearly the same question, each says why it differs from the other.
"""

import re

from hdrlint.project.languages import Role, classify, is_c_family

# Folders

VENDOR_FOLDER = re.compile(
    r"(?:^|/)(?:(?:third|3rd)[-_]?party|vendor(?:ed)?|extern(?:al)?s?|_?deps|subprojects"
    r"|bundled|node_modules|vcpkg_installed)/",
    re.IGNORECASE,
)
# `build_tools/` and `build-aux/` are people's work, and `build-debug/` is not.
BUILD_FOLDER = re.compile(
    r"(?i)(?:_?build(?:[-_.](?:debug|dbg|rel|dev|x86|x64|a?arch|arm|amd|win|linux|mac|android|ios"
    r"|gcc|clang|msvc|mingw|ninja|cmake|meson|[a-z]{1,2}san|cov|static|shared|\d)[^/]*)?"
    r"|cmake-build-[^/]*|bazel-[^/]*)/"
)
# `gen/` alone may hold the generator.
GENERATED_FOLDER = re.compile(
    r"(?:^|/)(?:(?:auto)?generated|autogen|single[-_](?:include|header)|amalgamat(?:ed|ion))/"
)
OPTIONS_FOLDER = re.compile(r"(?:^|/)include/config/")  # Kconfig writes a header for each option
OWN_FOLDER = re.compile(r"(?:^|/)(?:src|source|lib|include)/$")
SEARCH_FOLDERS = frozenset({"include", "inc", "src", "source", "lib"})
TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|testing|unit_?tests?|examples?|samples?|demos?|bench(?:marks?)?|fuzz\w*)/"
    r"|(?:^|[/_-])(?:unit)?tests?[._-][^/]*$",
    re.IGNORECASE,
)
TEST_SUITE = re.compile(r"(?i)(?:[^/]+/)*?test(?:s|suite)?/(?=[^/]+/)")
# Sources that a build compiles to learn what the system has.
PROBE_PATH = re.compile(r"(?i)(?:^|/)(?:cmake|m4|config\.tests)/[^/]+$")
# Programs that each stand alone, and need not build wherever the project does.
EXAMPLE_PATH = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|contrib)/")
HOST_PATH = re.compile(r"(?i)(?:^|/)(?:tools?|scripts?|host|utils|sim(?:ulator)?)/")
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

LICENCE_NAME = re.compile(r"(?i)(?:licen[cs]e|copying|copyright)(?:[-_.][\w.-]*)?")
# Files that give away a kit which projects copy, with no licence file: gnulib, Kconfig, libintl.
KIT_MARKERS = frozenset({"c++defs.h", "arg-nonnull.h", "lkc.h", "gettextP.h"})
GENERATED_NAME = re.compile(r"(?:^|/)(?:lex\.\w+|[^/]*(?:\.pb|\.pb-c|\.tab|[._]generated))\.\w+$")
# What CMake and Meson write for a unity build: `unity_0_cxx.cxx`, `app-unity0.c`.
UNITY_SOURCE = re.compile(r"(?:[/\\]unity_[^/\\]+|-unity\d+)\.\w+$")
HOUSE_HEADER = re.compile(
    r"(?i)(?:^|[_.-])(?:common|internal|priv(?:ate)?|globals?|all|includes?|deps|defs)\.\w+$"
    r"|(?-i:[a-z](?:Common|Internal|Includes)\.\w+$)"
)
BRIDGING_HEADER = re.compile(r"(?i)bridging.?header|swift.?bridge")  # Swift sees all that it brings
PREREQUISITE_HEADER = "sys/types.h"  # before POSIX.1-2001, the others needed it first
LAST_SUFFIX = ".generated.h"  # Unreal's header tool allows no include below it
_COMPANION = re.compile(r"(.+?)(?:[_.-]?fwd|[_.-](?:forward|types?|decls?|defs?|export|version))")
_WRAPPER_PREFIX = re.compile(r"^(?:x|(?:compat|sys|wrap)[_-]?)")
_OWN_OPTIONS = re.compile(r"(.+?)[_.-]?(?:lib)?conf(?:ig)?")
# A header of declarations alone: `json_fwd.hpp`, `forward.h`, `NodeFwd.h`.
FORWARD_HEADER = re.compile(r"(?i)(?:fwds?(?:[_-]?decls?)?|forwards?(?:[_-]?decl\w*)?)\.\w+$")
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
# Headers of well-known libraries and SDKs that have no folder to show whose they are.
LIBRARY_HEADER = re.compile(
    r"(?:n?curses|panel|term|termcap|zlib|bzlib|lzma|zstd|lz4|png|jpeglib|tiffio|gif_lib|expat"
    r"|sqlite3|mysql|libpq-fe|pcre2?|yaml|jansson|archive|uv|ev|event|gmp|mpfr|fftw3|cblas|lapacke"
    r"|mpi|hdf5|netcdf|pcap|ldap|krb5|gssapi|libssh2|sodium|ffi|iconv|libintl|glib|cairo|ft2build"
    r"|Python|ruby|perl|tcl|tk|jni|lua|lauxlib|lualib|node|node_api|napi|v8|mex|R|Rinternals|postgres"
    r"|SDL(?:_\w+)?|raylib|imgui|cuda(?:_runtime)?|Arduino|FreeRTOS|CoreMinimal)\.h"
)
FORM_PREFIX = "ui_"
_QT_PREFIXES = ("moc_", FORM_PREFIX, "qrc_")
_PRECOMPILED = ("stdafx", "pch", "precomp", "precompiled", "precompiled_header", "stdinc")
_INLINE_SUFFIX = re.compile(r"[_.-]inl(?:ines?)?$")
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


def is_companion(stem: str, other_stem: str) -> bool:
    """Whether a header's name says that the other holds its declarations, types or options."""
    match = _COMPANION.fullmatch(other_stem) or _OWN_OPTIONS.fullmatch(other_stem)
    return bool(match and match[1] in (stem, stem.rpartition("_")[0]))


def wraps_by_name(stem: str, system_header: str) -> bool:
    """Match `xregex.h` for <regex.h>."""
    return _WRAPPER_PREFIX.sub("", stem) + ".h" == system_header != f"{stem}.h"


def implemented_stem(stem: str) -> str:
    """Return `queue` for `queue-inl`, which holds the bodies of what that declares, or ""."""
    declaring, is_inline = _INLINE_SUFFIX.subn("", stem)
    return declaring if is_inline else ""


def tested_stem(stem: str) -> str:
    """Return `slug` for `slug_test`, `test-slug` and `slug`."""
    subject, has_suffix = _TEST_SUFFIX.subn("", stem)
    return subject if has_suffix else _TEST_PREFIX.sub("", subject)


def sorts_first(header_stem: str, source_stem: str) -> bool:
    """Whether clang-format takes a header for a source's own, and keeps it on top."""
    rest = source_stem.removeprefix(header_stem)
    return rest != source_stem and bool(_CLANG_FORMAT_TEST_SUFFIX.fullmatch(rest))


# Files that are not C or C++

SKETCH_SUFFIXES = (".ino", ".pde")
_TEMPLATE_SUFFIX = re.compile(
    r"(?:\.(?:in|cmake|cmakein|meson|tmpl|tpl|template|generic|j2|jinja2?|mako|erb|m4)|_shipped)$"
)
_PROSE_OR_DATA = re.compile(
    r"^[A-Z][A-Z_-]+(?:\.txt)?$|^[\da-f]{32,}$|~$|\.(?i:md|markdown|mdx|rst|adoc|asciidoc|org|pod|tex|texi|texinfo"
    r"|dox|qdoc|x?html?|sgml|man|\d\w?|po|pot|json|ya?ml|toml|csv|ipynb|patch|diff|orig|rej|bak"
    r"|log|sarif|svg|png|jpe?g|gif|ico|pdf|[ot]tf|wav|ogg|zip|gz|xz|bz2|zst|jar|[oad]|obj|so|pyc)$"
)
# Outside the manual, these may be templates or build scripts.
_PLAIN_DOCUMENT = re.compile(r"(?i)(?:^|/)(?:docs?|documentation|man)/.*\.(?:txt|xml)$")
# The preprocessor runs on these, and then something that knows no C library.
_OTHER_LANGUAGE = re.compile(
    r"(?i)\.(?:s|sx|asm|s43|ld|lds|ldh|sct|dtsi?|dtso|overlay|rc2?|r|idl|odl|f|f\d\d|fpp|hs|cl|clh"
    r"|[gh]lsli?|metal|ispc|slang|vert|frag|comp|geom|tes[ce]|fxh?|us[fh])$"
)
_GRAMMAR = re.compile(r"\.y(?:y|pp|xx|\+\+)?$")


def may_hold_code(path: str) -> bool:
    """Whether a build may read a file as a program, or make one from it."""
    product = _TEMPLATE_SUFFIX.sub("", path)
    return not (
        _PROSE_OR_DATA.search(product.rpartition("/")[2]) or _PLAIN_DOCUMENT.search(product)
    )


def is_other_language(name: str) -> bool:
    """Whether what a file includes is read as assembler or a shader, say, and not as C."""
    return bool(_OTHER_LANGUAGE.search(_TEMPLATE_SUFFIX.sub("", name)))


def ends_up_included(path: str) -> bool:
    """Whether a file is a header or a fragment, or the template of one."""
    product = _TEMPLATE_SUFFIX.sub("", path)
    return is_c_family(product) and classify(product)[0] is not Role.SOURCE


def holds_options(path: str) -> bool:
    return bool(OPTIONS_HEADER.search(_TEMPLATE_SUFFIX.sub("", path)))


def product_stem(basename: str) -> str:
    """Return what `parse.tab.h` shares with `parse.y`, and `limits.h` with `limits.h.in`."""
    return basename.partition(".")[0]


def stems_made_from(basename: str) -> list[str]:
    """Return the stems of the headers that a build may make from a file."""
    if _GRAMMAR.search(basename):
        return list(dict.fromkeys([product_stem(basename), "y"]))  # yacc's own is `y.tab.h`
    return [] if is_other_language(basename) else [product_stem(basename)]


def is_moc_output(basename: str) -> bool:
    """Whether Qt writes a file from a class's declaration, and so adds no name of its own."""
    return basename.startswith("moc_") or basename.endswith(".moc")


# Libraries

_LIBRARY_DETAIL = re.compile(
    r"(?:^|/)(?:internal|details?|private|impl|aux_|preprocessed)/|_(?:p|impl|internal)\.h\w*$"
)
_INTERNAL_NAMESPACE = re.compile(r"(?i)(?:detail|internal|private|impl|aux)s?_?(?:::|$)")
_SHORTEST_STEM = 3  # `z.h` is no front for `zlib.h`
# What moc reads a class for. Its output deals with every type that the class's signals, slots and
# properties have.
MOC_MACROS = ("Q_OBJECT", "Q_GADGET")


def is_library_detail(name: str) -> bool:
    return bool(_LIBRARY_DETAIL.search(name))


def is_internal_namespace(scope: str) -> bool:
    return bool(_INTERNAL_NAMESPACE.search(scope))


def is_piece_of(name: str, front: str) -> bool:
    """Whether a header is named after another: `SDL_video.h`, `boost/optional/bad_access.hpp`."""
    stem = front.rpartition(".")[0] or front
    return len(stem.rpartition("/")[2]) >= _SHORTEST_STEM and name.startswith(stem)


def is_written_by_qt(basename: str) -> bool:
    """Whether moc, uic or rcc writes a file. Each includes what it needs of Qt itself."""
    return basename.startswith(_QT_PREFIXES) or is_moc_output(basename)


# Names

# The standard headers that other headers bring for their own signatures, and what shows their use.
# The C library's functions are not among them: to lean on a header for `free` is never a habit.
EVERYDAY_NAMES = {
    "stddef.h": ("size_t",),
    "stdint.h": ("uint8_t", "uint16_t", "uint32_t", "uint64_t", "int32_t", "int64_t"),
    "memory": ("std::unique_ptr", "std::shared_ptr"),
    "string": ("std::string",),
    "utility": ("std::move", "std::pair"),
    "vector": ("std::vector",),
}
_DISTINCTIVE = re.compile(r".[_A-Z]")


def is_distinctive(name: str) -> bool:
    """Whether a name is unlikely to be a local, or a word in a comment, as `size` or `Type` is."""
    return len(name) > 3 and bool(_DISTINCTIVE.search(name))


# Macros

IMPLEMENTATION = re.compile(r"(?i)(?:^|[_-])(?:impl|implement|implementation|main|define)(?:_|$)")
OPENS_NAMESPACE = re.compile(r"NAMESPACE|(?:^|_)NS(?:_|$)")  # of a macro whose body is not known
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
_EXISTENCE_TEST = re.compile(
    r"(?:defined\()?(?:\w*_)?HAVE_(?P<macro>\w+)\)?|__has_include ?\( ?<(?P<name>[^>]*)> ?\)"
)
# A macro of 0 or 1 that turns something on or off, and is no mere number.
SWITCH = re.compile(
    r"(?:^|_)(?:HAVE|HAS|USE|WITH|NO|ENABLED?|DISABLED?|ALLOW|FORCE|STATIC|SHARED|DEBUG|ONLY|WANT"
    r"|EXPERIMENTAL|IMPLEMENTATION|DEPRECATED|COMPAT|WIDECHAR)(?:_|$)"
)
# Guards that well-known libraries have with no prefix, in capitals. Another library may bring them.
LIBRARY_GUARDS = frozenset(
    {"ZLIB_H", "ZCONF_H", "PNG_H", "PNGCONF_H", "JPEGLIB_H", "JERROR_H", "JMORECFG_H", "SQLITE3_H",
     "LUA_H", "LUACONF_H", "LAUXLIB_H", "LUALIB_H", "LZMA_H", "UV_H", "YAML_H", "JANSSON_H"}
)  # fmt: skip


def is_named_after(macro: str, header: str) -> bool:
    """Whether a macro looks meant for a library's header, as `PCRE2_STATIC` does for <pcre2.h>."""
    prefix, underscore, _ = macro.strip("_").lower().partition("_")
    return bool(underscore) and len(prefix) > 1 and header.lower().startswith(prefix)


def may_be_flag(name: str) -> bool:
    """Whether a name is spelled as builds spell what they define with `-D`."""
    return name.isupper() and len(name) > 2


def asks_if_exists(test: str, header: str) -> bool:
    """Match `defined(HAVE_SYS_TIME_H)` and `__has_include(<sys/time.h>)` for that header."""
    match = _EXISTENCE_TEST.fullmatch(test)
    return match is not None and re.sub(r"\W", "_", header).upper() == (
        match["macro"] or re.sub(r"\W", "_", match["name"]).upper()
    )
