"""The project: its files, and what their places in the tree say about them."""

import os
from collections.abc import Collection, Mapping, Sequence
from enum import Enum

from msgspec import Struct

from hdrlint.base.errors import UserError
from hdrlint.project.build import Build
from hdrlint.project.build_scripts import BuildScripts
from hdrlint.project.config import FILE_NAME, Config, load_config
from hdrlint.project.conventions import BUILD_FOLDER, GENERATED_NAME, VENDOR_FOLDER
from hdrlint.project.discovery import find_root, is_inside, leaves_by_link
from hdrlint.project.flags import Flags, absolute, check_standard
from hdrlint.project.languages import is_c_family
from hdrlint.project.patterns import Patterns
from hdrlint.project.platforms import DEFAULT_TARGETS, PATH_WORDS, platform_of
from hdrlint.project.source import Sources
from hdrlint.project.tree import list_tree


class Origin(Enum):
    """Who maintains a file. Only the project's own are reported and edited."""

    OWN = "own"
    GENERATED = "generated"
    VENDORED = "vendored"
    EXTERNAL = "external"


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


class Project:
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
        self.root = find_root(self.named or [os.path.realpath(os.curdir)])
        self.options = options
        self.config = _find_config(self.root, options, rule_names)
        self.targets = self.config.targets or DEFAULT_TARGETS
        self.build = Build(self.root, self._user_flags(), options.build_dir)
        self.build.notes += [
            f"{path} is skipped: a symbolic link leads it out of the project; name the real place"
            for path in escaping
        ]
        self.sources = Sources(overlay, self.build.encoding())
        self.tree = list_tree(self.root)
        self.scripts = BuildScripts(self.tree, self.sources)
        self._prefix = os.path.join(self.root, "")
        self._listed = set(self.tree.files)
        self._excluded = Patterns(self.config.exclude + options.exclude)
        self._vendored = Patterns(self.config.vendored)
        self._generated = Patterns(self.config.generated)
        self._platform_words = PATH_WORDS | self.config.platform_words
        self._listed.update(path for path in overlay if is_inside(path, self.root))
        self._named_files = {p for p in self.named if is_c_family(p) and not os.path.isdir(p)}
        self._named_folders = tuple(os.path.join(p, "") for p in self.named if os.path.isdir(p))
        self.files = sorted(self._listed | self._named_files)

    def relative(self, path: str) -> str:
        """Return a path from the root, with `/`. One outside the root stays absolute."""
        return path.removeprefix(self._prefix).replace(os.sep, "/")

    def origin(self, path: str) -> Origin:
        if not path.startswith(self._prefix):
            return Origin.EXTERNAL
        relative = self.relative(path)
        vendored = self._vendored.match(relative)
        if vendored or (vendored is None and VENDOR_FOLDER.search(relative)):
            return Origin.VENDORED
        generated = self._generated.match(relative)
        if generated is None:
            is_ignored = path not in self._listed and is_c_family(path)
            generated = is_ignored or bool(
                BUILD_FOLDER.match(relative) or GENERATED_NAME.search(relative)
            )
        return Origin.GENERATED if generated else Origin.OWN

    def platform(self, path: str) -> str:
        return platform_of(self.relative(path), self._platform_words)

    def is_excluded(self, path: str) -> bool:
        return self.relative(path) in self._excluded

    def is_selected(self, path: str, origin: Origin) -> bool:
        """Whether the named paths ask for a file to be reported."""
        if path in self._named_files and not self.options.force_exclude:
            return True
        return (
            origin is Origin.OWN
            and (path in self._named_files or path.startswith(self._named_folders))
            and not self.is_excluded(path)
        )

    def builds(self, name: str) -> bool:
        """Whether a build script speaks of a file that is not in the tree, and so may write it."""
        return self.scripts.mention(name)

    def _user_flags(self) -> Flags:
        options, config = self.options, self.config
        check_standard(options.std)
        return Flags(
            include_dirs=(
                *map(os.path.abspath, options.include_dirs),
                *(absolute(folder, self.root) for folder in config.include_dirs),
            ),
            defines=config.defines + options.defines,
            undefines=options.undefines,
            std=options.std or config.std,
            encoding=config.encoding,
        )


def _find_config(root: str, options: Options, rule_names: Collection[str]) -> Config:
    path = options.config or os.path.join(root, FILE_NAME)
    return load_config(path, rule_names) if options.config or os.path.isfile(path) else Config()
