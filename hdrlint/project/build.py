"""The flags of each file, from the user and from whatever the build has left behind."""

import codecs
import os
from collections import defaultdict
from functools import cache
from itertools import chain

from hdrlint.base.errors import UserError
from hdrlint.project.database import (
    DATABASE_NAME,
    FLAGS_NAME,
    Command,
    find_database,
    load_database,
    load_flags_file,
)
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.project.flags import Flags
from hdrlint.project.source import extends_ascii


class Build:
    def __init__(self, root: str, user_flags: Flags, build_dir: str | None) -> None:
        self.notes: list[str] = []
        self.commands: dict[str, list[Command]] = defaultdict(list)
        self._user_flags = user_flags
        self._by_folder: dict[str, Command] = {}
        self._flags: dict[tuple[str, str], Flags] = {}
        flags_file = os.path.join(root, FLAGS_NAME)
        shared = load_flags_file(flags_file) if os.path.isfile(flags_file) else Flags()
        self.default_flags = shared.overridden_by(user_flags)
        if build_dir is not None:
            is_file = os.path.isfile(build_dir)
            self._read(build_dir if is_file else os.path.join(build_dir, DATABASE_NAME), root)
        elif database := find_database(root):
            try:
                self._read(database, root)
            except UserError as error:  # nobody asked for it, so it may not stop the run
                self.notes.append(f"{error}; going on without it")

    def flags(self, path: str) -> Flags:
        """Return a file's flags: its own command's, or those of the nearest that has one."""
        command = self.command(path)
        return self._flags_of(command) if command else self.default_flags

    def command(self, path: str) -> Command | None:
        if commands := self.commands.get(path):
            return commands[0]
        if self._by_folder:
            for folder in ancestors(os.path.dirname(path)):
                if command := self._by_folder.get(folder):
                    return command
        return None

    def encoding(self) -> str:
        """Return the encoding of the sources. It is one for all, as they share their headers."""
        if self._user_flags.encoding:
            return self._user_flags.encoding
        commands = (commands[0] for commands in self.commands.values())
        naming = (c for c in commands if "-finput-charset" in (c.command or " ".join(c.arguments)))
        named = (
            flags.encoding for flags in chain([self.default_flags], map(self._flags_of, naming))
        )
        usable = (name for name in named if name and extends_ascii(name))
        return next((name for name in usable if codecs.lookup(name).name != "utf-8"), "")

    def _flags_of(self, command: Command) -> Flags:
        if (recipe := command.recipe) not in self._flags:
            self._flags[recipe] = command.flags().overridden_by(self._user_flags)
        return self._flags[recipe]

    def _read(self, database: str, root: str) -> None:
        commands = load_database(database)
        real_folder = cache(os.path.realpath)
        gone = 0
        for command in commands:
            folder, name = os.path.split(command.path)
            if not os.path.isfile(command.path):
                gone += 1
                continue
            path = os.path.join(real_folder(folder), name)
            if os.path.islink(path):
                path = os.path.realpath(path)
            self.commands[path].append(command)
            for above in ancestors(real_folder(folder)):
                if above in self._by_folder:
                    break
                self._by_folder[above] = command
        if commands and not any(is_inside(path, root) for path in self.commands):
            # The flags of another checkout would send every include to that one's headers.
            self.commands.clear()
            self._by_folder.clear()
            self.notes.append(
                f"{database} names no file of this project: it is stale, or from another "
                "machine or checkout; going on without it"
            )
        elif gone:
            self.notes.append(
                f"{database} may be stale: {gone} of its {len(commands)} entries name no file "
                "that exists; regenerate it"
            )
