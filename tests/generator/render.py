"""From a draft to the text of its files and the commands that build them."""

import json
import posixpath
import re
import shlex
from typing import NamedTuple

from .model import OWN_FOLDER

GUARDS = {
    "": "{text}",
    "once": "#pragma once\n\n{text}",
    "ifndef": "#ifndef {name}\n#define {name}\n\n{text}\n#endif\n",
    "defined": "#if !defined({name})\n#define {name} 1\n\n{text}\n#endif /* {name} */\n",
}
C = ("gcc", "-std=gnu11", "-Werror=implicit-function-declaration", "-Werror=implicit-int")
CXX = ("g++", "-std=c++17")


class Build(NamedTuple):
    """One program in one configuration."""

    program: str
    command: tuple
    sources: tuple


class Project(NamedTuple):
    code: dict
    builds: list
    idioms: list
    has_database: bool

    def files(self, root):
        """Return the text of every file, for a project that is written to the folder `root`."""
        recipes = "".join(
            f"\t{shlex.join([*build.command, *build.sources])} -o a.out && ./a.out && rm a.out\n"
            for build in self.builds
        )
        files = {**self.code, "Makefile": f"run:\n{recipes}"}
        if self.has_database:  # as a real one does, it knows of one configuration
            entries = [
                {"directory": str(root), "file": file, "arguments": [*build.command, "-c", file]}
                for build in {build.program: build for build in self.builds}.values()
                for file in build.sources
            ]
            files["compile_commands.json"] = json.dumps(entries, indent=1)
        return files


def render(draft, idioms):
    chance = draft.chance
    code = {path: text_of(draft, file) for path, file in draft.files.items() if path[0] != "<"}
    # Two opposite configurations take every branch. Each one more costs as much again.
    first = chance.randrange(2)
    configurations = [draft.configurations[first], draft.configurations[-1 - first]]
    if chance.random() < 0.2:
        configurations.append(draft.configurations[1 - first])
    builds = [build_of(draft, p, macros) for p in draft.programs for macros in configurations]
    return Project(code, builds, idioms, has_database=chance.random() < 0.3)


def build_of(draft, program, configuration):
    folders = [folder.replace(OWN_FOLDER, program.folder) for folder in draft.search_path]
    macros = {**program.macros, **configuration}
    command = (
        *(CXX if program.is_cxx else C),
        *(f"-I{folder}" for folder in folders),
        *(f"-D{name}={value}" for name, value in macros.items()),
    )
    return Build(program.name, command, tuple(source.path for source in program.sources))


def text_of(draft, file):
    top, head, body, statements = (
        "".join(lines_of(draft, file, item) for item in section) for section in file.sections
    )
    function = file.function and f"{file.function}\n{{\n{statements}    return 0;\n}}\n"
    text = "\n".join(filter(None, [top + head, body, function]))
    name = re.sub(r"\W", "_", file.path).upper()
    # To `#pragma once`, gcc takes files with the same text and time for one. Hence the banner.
    return f"/* {file.path} */\n" + GUARDS[file.guard].format(name=name, text=text)


def lines_of(draft, file, item):
    include = item.include and f"#include {spelling(draft, file, item.include)}"
    lines = [item.text, include, item.after]
    if item.branch:
        lines = [item.branch.opening, *lines, "#endif"]
    return "".join(f"{line}\n" for line in lines if line)


def spelling(draft, includer, path):
    folder = posixpath.dirname(includer.path)
    if posixpath.dirname(path) != folder:
        for root in draft.search_path:
            if path.startswith(f"{root}/"):
                name = path.removeprefix(f"{root}/")
                return f"<{name}>" if root == "include" else f'"{name}"'
    return path if path[0] == "<" else f'"{posixpath.relpath(f"/{path}", f"/{folder}")}"'
