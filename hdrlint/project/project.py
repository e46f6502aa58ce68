"""The project: its files, and what their places in the tree say about them."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from enum import Enum
from itertools import chain

from msgspec import Struct

from hdrlint.base.errors import UserError
from hdrlint.base.packing import digest
from hdrlint.base.wording import some_of
from hdrlint.project.build import Build
from hdrlint.project.build_scripts import BuildScripts
from hdrlint.project.conventions import (
    BUILD_FOLDER,
    GENERATED_FOLDER,
    GENERATED_NAME,
    VENDOR_FOLDER,
)
from hdrlint.project.discovery import (
    common_folder,
    find_home,
    is_inside,
    leaves_by_link,
    name_in,
    repository_of,
)
from hdrlint.project.flags import Flags, check_standard
from hdrlint.project.ignores import PatternIgnores
from hdrlint.project.imported import imported_folders
from hdrlint.project.languages import is_c_family
from hdrlint.project.patterns import Patterns
from hdrlint.project.platforms import platform_of
from hdrlint.project.settings import Settings, SettingsTree
from hdrlint.project.source import Sources
from hdrlint.project.tree import Tree, list_tree


class Origin(Enum):
    """Who maintains a file. Only the project's own are reported and edited."""

    OWN = "own"
    GENERATED = "generated"
    VENDORED = "vendored"
    EXTERNAL = "external"
    UNSCANNED = "not scanned"  # only its includes and its words are known


class Options(Struct, frozen=True):
    """What the command line says about the project."""

    config: str | None = None
    build_dir: str | None = None
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    std: str = ""
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    skips_sub_projects: bool = False
    is_flat: bool = False  # the files in the named folder are all there is


class Project:
    """A whole repository, of which the named paths are reported.

    `root` is its top, where the names of files start. `home` has the settings of the project or
    sub-project that holds all the named paths, and is where patches and `--baseline` start.
    """

    def __init__(
        self,
        paths: Sequence[str],
        options: Options,
        rule_names: Collection[str],
        overlay: Mapping[str, bytes],
    ) -> None:
        for path in paths:
            if (real := os.path.realpath(path)) not in overlay and not os.path.exists(real):
                raise UserError(f"{path}: no such file or folder")
        escaping = [path for path in paths if leaves_by_link(path)]
        self.named = [os.path.realpath(path) for path in paths if path not in escaping]
        start = common_folder(self.named or [os.path.realpath(os.curdir)])
        self.options = options
        if options.is_flat:
            self.tree = Tree(home := start, start, PatternIgnores(), is_flat=True)
        else:
            self.tree = list_tree(home := find_home(start))
        self.root = self.tree.root
        self._prefix = os.path.join(self.root, "")
        settings = SettingsTree(self.root, home, self.tree.configured, options.config, rule_names)
        self.settings_for = settings.of
        self.home = settings.home
        self._around_home = set(self.home.outward())
        self._around_named = {
            outer for path in self.named for outer in self._settings_at(path).outward()
        }
        self._excluded = Patterns(options.exclude)
        self._submodules = tuple(os.path.join(folder, "") for folder in self._find_submodules())
        self.imported = tuple(imported_folders(self.tree))
        self._listed = set(self.tree.files)
        unsaved = (path for path in overlay if path in self.named or not os.path.lexists(path))
        self._listed.update(path for path in unsaved if is_inside(path, self.root))
        self._named_files = {p for p in self.named if is_c_family(p) and not os.path.isdir(p)}
        self._named_folders = tuple(os.path.join(p, "") for p in self.named if os.path.isdir(p))
        self.files = sorted(self._listed | self._named_files)
        self.reported_settings = self._find_reported_settings(settings.all)
        self.build = Build(self.root, settings, self._user_flags(), options.build_dir)
        self.build.notes += self._notes(escaping, settings.all)
        self.sources = Sources(overlay, self.build.encodings())
        self.scripts = BuildScripts(self.tree, self.sources)

    def with_overlay(self, overlay: Mapping[str, bytes]) -> "Project":
        """Return the project with other contents in some of its `files`."""
        other = copy(self)
        other.sources = Sources(overlay, self.build.encodings())
        return other

    def listing(self) -> bytes:
        """Digest what is known of the tree from its folders and from git."""
        tree = self.tree
        unordered = tree.absent, tree.submodules, tree.build_scripts, tree.configured
        lists = (
            *([self.root, self.home.folder], self.files, self.imported, self._submodules),
            *(sorted(self._listed), tree.others, tree.in_sight, tree.links),
            *map(sorted, (*unordered, chain(*tree.templates.values()))),
        )
        return digest("\0\0".join(map("\0".join, lists)).encode(errors="surrogatepass"))

    def relative(self, path: str) -> str:
        """Return a path from the root, with `/`. One outside the root stays absolute."""
        return path.removeprefix(self._prefix).replace(os.sep, "/")

    def local_name(self, path: str) -> str:
        """Return a path from the top of its sub-project, or else from the root."""
        return name_in(max(self.settings_for(path).folder, self.root, key=len), path)

    def origin(self, path: str) -> Origin:
        if not path.startswith(self._prefix):
            return Origin.EXTERNAL
        settings = self.settings_for(path)
        origin = self._origin_under(settings, path)
        # A library that was imported with its configuration is still vendored, seen from outside.
        while origin is Origin.OWN and settings not in self._around_home and settings.parent:
            origin = self._origin_under(settings := settings.parent, path)
        return origin

    def platform(self, path: str) -> str:
        """A sub-project that states its targets is not judged by the folders above it."""
        settings = self.settings_for(path)
        name = self.local_name(path) if settings.config.targets else self.relative(path)
        return platform_of(name, settings.platform_words)

    def is_excluded(self, path: str) -> bool:
        """The settings above a sub-project exclude it too, unless a named path leads into it."""
        own = self.settings_for(path)
        if self.options.skips_sub_projects and own is not self.home:
            return True
        for settings in own.outward():
            if settings.match("exclude", path):
                return True
            if settings in self._around_named:
                break
        return bool(self._excluded) and self.home.name(path) in self._excluded

    def is_insisted_on(self, path: str) -> bool:
        """Whether a person named a file. A hook passes any, and adds `--force-exclude`."""
        return path in self._named_files and not self.options.force_exclude

    def is_selected(self, path: str, origin: Origin) -> bool:
        """Whether the named paths ask for a file to be reported."""
        if self.is_insisted_on(path):
            return not self._is_in_submodule(path)
        return (
            origin is Origin.OWN
            and (path in self._named_files or path.startswith(self._named_folders))
            and not self.is_excluded(path)
        )

    def builds(self, name: str) -> bool:
        """Whether a build script speaks of a file that is not in the tree, and so may write it."""
        return self.scripts.mention(name)

    def _settings_at(self, path: str) -> Settings:
        return self.settings_for(os.path.join(path, "") if os.path.isdir(path) else path)

    def _origin_under(self, settings: Settings, path: str) -> Origin:
        name = name_in(max(settings.folder, self.root, key=len), path)
        vendored = settings.match("vendored", path)
        if vendored is None:
            vendored = bool(VENDOR_FOLDER.search(name)) or self._is_imported(path, settings)
        if vendored:
            return Origin.VENDORED
        if self._is_in_submodule(path):
            return Origin.VENDORED
        generated = settings.match("generated", path)
        if generated is None:
            is_ignored = path not in self._listed and is_c_family(path)
            generated = is_ignored or bool(
                BUILD_FOLDER.match(name)
                or GENERATED_FOLDER.search(name)
                or GENERATED_NAME.search(name)
            )
        return Origin.GENERATED if generated else Origin.OWN

    def _is_imported(self, path: str, settings: Settings) -> bool:
        """A sub-project's own settings do not see the licence at its top, or one above it."""
        return path.startswith(self.imported) and not is_inside(
            settings.folder, next(filter(path.startswith, self.imported)).rstrip(os.sep)
        )

    def _is_in_submodule(self, path: str) -> bool:
        """Whether a file is another repository's, and no `!` in `vendored` takes it back."""
        return path.startswith(self._submodules) and all(
            settings.match("vendored", path) is not False
            for settings in self.settings_for(path).outward()
        )

    def _find_submodules(self) -> list[str]:
        """Return the repositories inside this one, but for that in which hdrlint was started.

        A folder that is no repository may be a workspace. Its clones are the project if they are
        named, or if it holds nothing else.
        """
        inner, entered = self.tree.submodules, [os.path.realpath(os.curdir)]
        if inner and not repository_of(self.root):
            entered += self.named
            prefixes = tuple(os.path.join(folder, "") for folder in inner)
            if all(path.startswith(prefixes) for path in self.tree.files):
                return [f for f in inner if any(f.startswith(prefix) for prefix in prefixes)]
        return [folder for folder in inner if not any(is_inside(p, folder) for p in entered)]

    def _find_reported_settings(self, known: Sequence[Settings]) -> list[Settings]:
        """Return `home`, then the settings of the files to report. None of these may be broken."""
        named = (
            p for p in self.files if p in self._named_files or p.startswith(self._named_folders)
        )
        reported = [self.home]
        for path in named if len(known) > 1 else ():
            settings = self.settings_for(path)
            if settings not in reported and self.is_selected(path, self.origin(path)):
                reported.append(settings)
        for settings in reported:
            if settings.problem:
                raise UserError(settings.problem)
        return reported

    def _notes(self, escaping: Sequence[str], known: Sequence[Settings]) -> Iterator[str]:
        for path in escaping:
            yield (
                f"{path} is skipped: a symbolic link leads it out of the project; "
                "name the real place"
            )
        if not self.options.force_exclude:
            named = (p for p in self.named if self._is_in_submodule(os.path.join(p, "")))
            if names := some_of([self.relative(path) for path in named]):
                yield f"skipped, as part of a submodule: {names}; run hdrlint from inside it"
        yield from (f"{s.problem}; going on without it" for s in known if s.problem)

    def _user_flags(self) -> Flags:
        options = self.options
        check_standard(options.std)
        return Flags(
            include_dirs=tuple(map(os.path.abspath, options.include_dirs)),
            defines=options.defines,
            undefines=options.undefines,
            std=options.std,
        )
