"""The flags of each file, from the user and from whatever the build has left behind."""

import codecs
import os
from collections import defaultdict
from functools import cache

from msgspec.structs import replace

from hdrlint.base import disk
from hdrlint.base.errors import UserError
from hdrlint.project.database import (
    DATABASE_NAME,
    FLAGS_NAME,
    Command,
    find_database,
    load_database,
    load_flags_file,
    unity_members,
)
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.project.flags import Flags, absolute
from hdrlint.project.settings import Settings, SettingsTree
from hdrlint.project.source import extends_ascii


class Build:
    def __init__(
        self, root: str, settings: SettingsTree, user_flags: Flags, build_dir: str | None
    ) -> None:
        self.notes: list[str] = []
        self.commands: dict[str, list[Command]] = defaultdict(list)
        self._root = root
        self._settings = settings
        self._user_flags = user_flags
        self._by_folder: dict[str, Command] = {}
        self._in_unity: dict[str, Command] = {}  # sources that a generated one includes
        self._real_folder = cache(disk.real_path)
        self._flags: dict[tuple[tuple[str, str], Settings], Flags] = {}
        self._flags_file = cache(self._find_flags_file)
        self._defaults = cache(self._make_defaults)
        if build_dir is not None:
            is_file = disk.is_file(build_dir)
            self._read(build_dir if is_file else os.path.join(build_dir, DATABASE_NAME), root)
            return
        # A sub-project's own database comes first, and so gives a file its first command.
        for folder in dict.fromkeys(max(s.folder, root, key=len) for s in reversed(settings.all)):
            if database := find_database(folder):
                try:
                    self._read(database, folder)
                except UserError as error:  # nobody asked for it, so it may not stop the run
                    self.notes.append(f"{error}; going on without it")

    def flags(self, path: str) -> Flags:
        """Return a file's flags: its own command's, or those of the nearest that has one."""
        command = self.command(path)
        return self.flags_of(command, path) if command else self.default_flags(path)

    def flags_of(self, command: Command, path: str) -> Flags:
        """Return the flags that a command gives a file, with those of the user."""
        key = command.recipe, (settings := self._settings.of(path))
        if key not in self._flags:
            self._flags[key] = command.flags().overridden_by(self._configured(settings))
        return self._flags[key]

    def default_flags(self, path: str) -> Flags:
        """Return the flags of a file that has no command: the user's, and `compile_flags.txt`."""
        return self._defaults(self._flags_file(os.path.dirname(path)), self._settings.of(path))

    def all_flags(self, path: str) -> list[Flags]:
        """Return a file's flags under each of its commands."""
        return [self.flags_of(c, path) for c in self.commands.get(path, ())] or [self.flags(path)]

    def command(self, path: str) -> Command | None:
        if commands := self.commands.get(path):
            return commands[0]
        if command := self._in_unity.get(path):
            return command
        if self._by_folder:
            flags_file = self._flags_file(os.path.dirname(path))
            for folder in ancestors(os.path.dirname(path)):
                if command := self._by_folder.get(folder):
                    return command
                if flags_file and folder == os.path.dirname(flags_file):
                    break
        return None

    def encodings(self) -> list[tuple[str, str]]:
        """Return the encoding below each folder, the innermost first.

        One that flags name holds for a whole sub-project, as its sources share their headers.
        """
        named: dict[Settings, str] = {}
        for path, (command, *_) in self.commands.items():
            if "-finput-charset" in (command.command or " ".join(command.arguments)):
                settings = self._settings.of(path)
                named[settings] = named.get(settings) or _encoding(self.flags_of(command, path))
        found = []
        for settings in reversed(self._settings.all):
            prefix = os.path.join(settings.folder, "")
            shared = _encoding(self.default_flags(max(prefix, self._root + os.sep, key=len)))
            found.append((prefix, settings.config.encoding or shared or named.get(settings, "")))
        found.append(("", dict(found)[os.path.join(self._settings.home.folder, "")]))
        return found if any(encoding for _, encoding in found) else []

    def _configured(self, settings: Settings) -> Flags:
        config, user, base = settings.config, self._user_flags, settings.base("include_dirs")
        return replace(
            user,
            include_dirs=(*user.include_dirs, *(absolute(d, base) for d in config.include_dirs)),
            defines=config.defines + user.defines,
            std=user.std or config.std,
        )

    def _make_defaults(self, flags_file: str | None, settings: Settings) -> Flags:
        shared = load_flags_file(flags_file) if flags_file else Flags()
        return shared.overridden_by(self._configured(settings))

    def _find_flags_file(self, folder: str) -> str | None:
        if not is_inside(folder, self._root):
            folder = self._root
        if disk.is_file(path := os.path.join(folder, FLAGS_NAME)):
            return path
        return None if folder == self._root else self._flags_file(os.path.dirname(folder))

    def _read(self, database: str, top: str) -> None:
        """Take in the database of the project in a folder."""
        commands = load_database(database)
        present = [command for command in commands if disk.is_file(command.path)]
        compiled = [(self._real_path(command.path), command) for command in present]
        members = [(self._real_path(path), c) for c in present for path in unity_members(c)]
        if commands and not any(is_inside(path, top) for path, _ in compiled + members):
            # The flags of another checkout would send every include to that one's headers.
            self.notes.append(
                f"{database} names no file of this project: it is stale, or from another "
                "machine or checkout; going on without it"
            )
            return
        if gone := len(commands) - len(present):
            self.notes.append(
                f"{database} may be stale: {gone} of its {len(commands)} entries name no file "
                "that exists; regenerate it"
            )
        for path, command in compiled:
            self.commands[path].append(command)
        for path, command in members:
            self._in_unity.setdefault(path, command)
        for path, command in members + compiled:
            for above in ancestors(os.path.dirname(path)):
                if above in self._by_folder or (top != self._root and not is_inside(above, top)):
                    break
                self._by_folder[above] = command

    def _real_path(self, path: str) -> str:
        folder, name = os.path.split(path)
        path = os.path.join(self._real_folder(folder), name)
        return disk.real_path(path) if disk.is_link(path) else path


def _encoding(flags: Flags) -> str:
    name = flags.encoding
    return name if name and extends_ascii(name) and codecs.lookup(name).name != "utf-8" else ""
