"""What is configured for each file: that which the nearest `.hdrlint.toml` says.

A sub-project is a folder with such a file. It inherits nothing, short of what it names in
`extend`. Only the mapping files and the libraries hold for the whole of a run, as a header means
one thing to all.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from hdrlint.base.errors import UserError
from hdrlint.base.memo import Memo
from hdrlint.project.config import FILE_NAME, Config, load_config
from hdrlint.project.discovery import ancestors, configured_folders, is_inside, name_in
from hdrlint.project.patterns import Patterns
from hdrlint.project.platforms import PATH_WORDS

_compiled = cache(Patterns)


class Settings:
    """The configuration of the files in a folder. Keys are named as in `Config`."""

    def __init__(
        self, folder: str, file: str | None, parent: "Settings | None", rule_names: Collection[str]
    ) -> None:
        self.folder = folder
        self.file = file
        self.parent = parent  # those of the folder above
        self.problem = ""  # why its file could not be read
        self.config = Config()
        self._bases: Mapping[str, str] = {}
        try:
            if file:
                self.config, self._bases = load_config(file, rule_names)
        except UserError as error:  # it may be of a part that this run has no need of
            self.problem = str(error)
        self.platform_words = PATH_WORDS | self.config.platform_words

    def base(self, key: str) -> str:
        """Return where a key's paths start: at the folder of the file that sets it."""
        return self._bases.get(key, self.folder)

    def start(self, key: str) -> str:
        """Return where a key's patterns start.

        Those of a shared file that lies off to one side start here, or they could match nothing.
        """
        base = self._bases.get(key)
        return base if base and is_inside(self.folder, base) else self.folder

    def name(self, path: str, key: str = "") -> str:
        """Return a file's path from this folder, or as the patterns of a key see it."""
        return name_in(self.start(key), path)

    def match(self, key: str, path: str, patterns: tuple[str, ...] | None = None) -> bool | None:
        """Match a file against a key's patterns, or against some that are part of its value."""
        patterns = getattr(self.config, key) if patterns is None else patterns
        return _compiled(patterns).match(self.name(path, key)) if patterns and path else None

    def match_spelling(self, key: str, name: str) -> bool:
        """Match the name in an include, for a header that need not be in the tree."""
        patterns = getattr(self.config, key)
        return bool(patterns) and name in _compiled(patterns)

    def outward(self) -> Iterator["Settings"]:
        """Yield these settings, then those of each folder above."""
        yield self
        if self.parent:
            yield from self.parent.outward()


class SettingsTree:
    """The settings of every folder. A file that `--config` names holds for all of `home`."""

    def __init__(
        self,
        root: str,
        home: str,
        configured: Iterable[str],
        chosen_file: str | None,
        rule_names: Collection[str],
    ) -> None:
        above = next(configured_folders(root), None)
        folders = {folder for folder in (above, *configured) if folder}
        files = {folder: os.path.join(folder, FILE_NAME) for folder in folders}
        if chosen_file:
            files = {folder: file for folder, file in files.items() if not is_inside(folder, home)}
            files[home] = chosen_file
        self._by_folder: dict[str, Settings] = {}
        for folder in sorted({above or root, *files}):
            parent = self._innermost(folder)
            self._by_folder[folder] = Settings(folder, files.get(folder), parent, rule_names)
        self.all = list(self._by_folder.values())  # each after those above it
        self.home = self._innermost(home) or self.all[0]
        self._of_folder = Memo[str, Settings](lambda folder: self._innermost(folder) or self.home)

    def of(self, path: str) -> Settings:
        """Return the settings of a file. One outside the project, or with no path, has `home`'s."""
        return self._of_folder[path.rpartition(os.sep)[0]] if len(self.all) > 1 else self.home

    def _innermost(self, folder: str) -> Settings | None:
        return next(filter(None, map(self._by_folder.get, ancestors(folder))), None)
