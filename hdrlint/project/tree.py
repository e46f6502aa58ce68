"""The files of the repository.

git says which files are the project's: those that it tracks, whatever `.gitignore` says of them,
and the untracked ones that it does not ignore. The disk says which are there, and which are links.
What a link points to inside the tree is found at its real place, so no file is linted twice.
"""

import os
from collections.abc import Iterable
from functools import cached_property

from hdrlint.project.config import FILE_NAME
from hdrlint.project.conventions import BUILD_FOLDER
from hdrlint.project.discovery import ancestors, is_inside, repository_of, wider_roots
from hdrlint.project.ignores import EVERYTHING, GitIgnores, Ignores, PatternIgnores
from hdrlint.project.languages import is_c_family

_BUILD_SCRIPTS = frozenset(
    {"CMakeLists.txt", "meson.build", "Makefile", "GNUmakefile", "makefile", "Makefile.am",
     "Makefile.in", "BUILD", "BUILD.bazel", "BUILD.gn", "SConstruct", "premake5.lua", "xmake.lua"}
)  # fmt: skip
_OUTPUT_MARKERS = frozenset(
    {"CMakeCache.txt", "meson-private", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
)
_VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", ".bzr"})
_GIT_INPUTS = ("index", "config", "info", "exclude", "sparse-checkout")
_TEMPLATE_SUFFIXES = (".in", ".cmake", ".cmakein", ".meson", ".tmpl", ".template", ".generic")
_ASSEMBLER_SUFFIXES = (".s", ".sx", ".asm")

_Folder = tuple[str, Ignores]


class Tree:
    """What lies below a root. All paths are absolute.

    The way to `home` leads through hidden folders too. git is asked, unless `ignores` is given.
    """

    def __init__(
        self, root: str, home: str, ignores: Ignores | None = None, is_flat: bool = False
    ) -> None:
        self.root = root
        self.has_home = False
        self.configured: list[str] = []  # the folders with a `.hdrlint.toml`
        self.files: list[str] = []  # C-family, in sight and not ignored; those of submodules too
        self.absent: list[str] = []  # tracked, and left out by a sparse checkout
        self.submodules: list[str] = []  # and other repositories inside this one
        self.templates: dict[str, list[str]] = {}  # by the stem of what a build writes from each
        self.build_scripts: list[str] = []
        self._home = home
        self._is_flat = is_flat  # no folder in it is entered
        self._links: set[str] = set()
        self._left_out: set[str] = set()  # folders that tools own
        self._others: list[str] = []
        self._put_off: list[_Folder] = []  # hidden and ignored folders, which may be huge
        if ignores is None and repository_of(root):
            ignores = self._from_git(root)
        self._walk([(root, ignores or PatternIgnores())], lints=True)
        self.files.sort()
        self.in_sight = sorted(self._others)  # those of `others` that cost no second walk

    @cached_property
    def others(self) -> list[str]:
        """Return every file that is present and not in `files`, and every link, even to a folder.

        Of ignored files, only C-family and assembler ones count. Build output, virtual
        environments and the stores of version control are left out.
        """
        self._walk(self._put_off, lints=False)
        return sorted(self._others)

    @cached_property
    def links(self) -> list[str]:
        return [path for path in self.others if path in self._links]

    def overlooks(self, path: str) -> bool:
        """Whether a file can come or go and leave the listing as it is."""
        folder, name = os.path.split(path)
        if name in _GIT_INPUTS or name in _OUTPUT_MARKERS:
            return False
        return any(
            above in self._left_out or os.path.basename(above) in _VERSION_CONTROL
            for above in ancestors(folder)
        )

    def _from_git(self, folder: str) -> Ignores | None:
        from hdrlint.project.git import list_files  # `subprocess` is slow to import

        if (listing := list_files(folder)) is None:
            return None
        self.absent += (path for path in listing.sparse if not os.path.lexists(path))
        return GitIgnores(listing)

    def _walk(self, pending: list[_Folder], lints: bool) -> None:
        while pending:
            folder, ignores = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError:
                continue
            if folder != self.root:
                if _is_output(folder, _OUTPUT_MARKERS.intersection(entries), ignores):
                    self._left_out.add(folder)
                    continue
                if lints and ".git" in entries and not _any_tracked(entries.values(), ignores):
                    self.submodules.append(folder)
                    ignores = self._from_git(folder) or PatternIgnores()
            ignores = ignores.inside(folder, entries)
            if lints:
                self.has_home |= folder == self._home
                if FILE_NAME in entries and entries[FILE_NAME].is_file():
                    self.configured.append(folder)
            for name, entry in entries.items():
                if name in _VERSION_CONTROL:
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    self._add_file(entry, ignores, lints)
                elif self._is_flat:
                    self._left_out.add(entry.path)
                elif not ignores.hides(entry.path, is_folder=True):
                    is_hidden = name[0] == "." and not is_inside(self._home, entry.path)
                    (self._put_off if is_hidden else pending).append((entry.path, ignores))
                elif name != "node_modules" and not BUILD_FOLDER.match(name + "/"):
                    self._put_off.append((entry.path, EVERYTHING))
                else:
                    self._left_out.add(entry.path)

    def _add_file(self, entry: os.DirEntry[str], ignores: Ignores, lints: bool) -> None:
        name, path = entry.name, entry.path
        is_code, is_plain = is_c_family(name), entry.is_file(follow_symlinks=False)
        if not is_plain:
            if not entry.is_symlink():
                return
            self._links.add(path)
        if not ignores.hides(path, is_folder=False):
            (self.files if lints and is_code and is_plain else self._others).append(path)
        elif is_code or name.lower().endswith(_ASSEMBLER_SUFFIXES):
            self._others.append(path)
        if lints and name in _BUILD_SCRIPTS:
            self.build_scripts.append(path)
        elif lints and name.endswith(_TEMPLATE_SUFFIXES):
            self.templates.setdefault(name.partition(".")[0], []).append(path)


def list_tree(home: str) -> Tree:
    """List the whole repository that a project is part of. It is no part of one that ignores it."""
    for root in wider_roots(home):
        if (tree := Tree(root, home)).has_home:
            return tree
    # A packager's `.gitignore` may hide everything but the packaging, as Debian's do.
    for ignores in None, PatternIgnores(), PatternIgnores(unheeded=home):
        if (tree := Tree(home, home, ignores)).files or tree.absent:
            break
    return tree


def _is_output(folder: str, markers: frozenset[str], ignores: Ignores) -> bool:
    """Whether a tool owns a folder. It does not if somebody ran it among tracked files."""
    if not markers or not ignores.tracks(folder):
        return bool(markers)
    return any(ignores.tracks(os.path.join(folder, marker)) for marker in markers)


def _any_tracked(entries: Iterable[os.DirEntry[str]], ignores: Ignores) -> bool:
    return any(ignores.tracks(entry.path) for entry in entries)
