"""Finding the project's root and its files."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hdrlint.base.errors import UserError
from hdrlint.project import config
from hdrlint.project.languages import is_c_family
from hdrlint.project.patterns import Patterns

_BUILD_SCRIPTS = frozenset(
    {"CMakeLists.txt", "meson.build", "Makefile", "GNUmakefile", "makefile", "Makefile.am",
     "Makefile.in", "BUILD", "BUILD.bazel", "BUILD.gn", "SConstruct", "premake5.lua", "xmake.lua"}
)  # fmt: skip
_NOT_SOURCE_MARKERS = frozenset({"CMakeCache.txt", "meson-private", "pyvenv.cfg", "CACHEDIR.TAG"})
_TEMPLATE_SUFFIXES = (".in", ".cmake", ".cmakein", ".meson", ".tmpl", ".template", ".generic")


class Tree(Struct, frozen=True):
    files: list[str]
    templates: set[str]  # names of the headers that a build writes from a template
    build_scripts: list[str]


class _IgnoreFile(Struct, frozen=True):
    folder: str
    patterns: Patterns


def find_root(paths: Sequence[str]) -> str:
    """Return the root of the project that holds the named paths, which are real and absolute."""
    start = os.path.commonpath([p if os.path.isdir(p) else os.path.dirname(p) for p in paths])
    if root := _marked_root(start):
        return root
    here = os.path.realpath(os.curdir)
    return here if is_inside(start, here) else start


def leaves_by_link(path: str) -> bool:
    """Whether a path follows a link out of the project that holds the link.

    Whoever wrote the project chose where its links lead, and `--fix *.c` may not follow them.
    """
    for link in filter(os.path.islink, ancestors(os.path.join(os.getcwd(), path))):
        folder = os.path.realpath(os.path.dirname(link))
        # Outside any marked project, a link to a folder is the user's own shortcut.
        root = _marked_root(folder) or (find_root([folder]) if os.path.isfile(link) else None)
        if root and not is_inside(os.path.realpath(path), root):
            return True
    return False


def _marked_root(start: str) -> str | None:
    for marker in (config.FILE_NAME, ".git"):
        for folder in ancestors(start):
            if os.path.exists(os.path.join(folder, marker)):
                return folder
    return None


def ancestors(folder: str) -> Iterator[str]:
    """Yield a folder, then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def walk(root: str) -> Tree:
    """List the tree, without ignored files, hidden folders, build output and links.

    What a link points to inside the tree is found at its real place, so no file counts twice.
    """
    tree = _walk(root, heeds_root_ignores=True)
    # A packager's `.gitignore` may hide everything but the packaging, as Debian's do.
    return tree if tree.files else _walk(root, heeds_root_ignores=False)


def _walk(root: str, heeds_root_ignores: bool) -> Tree:
    tree = Tree([], set(), [])
    pending = [(root, _ignores(root, os.path.join(root, ".git", "info", "exclude")))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            continue
        if folder != root and not _NOT_SOURCE_MARKERS.isdisjoint(entries):
            continue
        if ".gitignore" in entries and (heeds_root_ignores or folder != root):
            ignores = _ignores(folder, entries[".gitignore"].path) + ignores
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name[0] != "." and not _is_ignored(entry.path + "/", ignores):
                    pending.append((entry.path, ignores))
            elif is_c_family(name):
                if entry.is_file(follow_symlinks=False) and not _is_ignored(entry.path, ignores):
                    tree.files.append(entry.path)
            elif name in _BUILD_SCRIPTS:
                tree.build_scripts.append(entry.path)
            elif name.endswith(_TEMPLATE_SUFFIXES):
                tree.templates.add(name.partition(".")[0])
    tree.files.sort()
    return tree


def _ignores(folder: str, path: str) -> tuple[_IgnoreFile, ...]:
    if not os.path.isfile(path):
        return ()
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            lines = file.read().splitlines()
        valid = (line for line in lines if not line.endswith("\\") and line != "!")
        patterns = Patterns(valid)
    except (OSError, UserError):  # git, too, goes on without it
        return ()
    return (_IgnoreFile(os.path.join(folder, ""), patterns),) if patterns else ()


def _is_ignored(path: str, innermost_first: Sequence[_IgnoreFile]) -> bool:
    for ignore in innermost_first:
        if (match := ignore.patterns.match(path[len(ignore.folder) :])) is not None:
            return match
    return False
