"""`hdrlint completion SHELL`."""

from argparse import Action, ArgumentParser, Namespace

import shtab

from hdrlint.api.model import all_rules
from hdrlint.cli.arguments import COMMANDS

_BY_METAVAR = {
    "FILE": shtab.FILE,
    "PATH": shtab.FILE,
    "HEADER": shtab.FILE,
    "DIR": shtab.DIRECTORY,
    "BUILD_DIR": shtab.DIRECTORY,
}


def run(options: Namespace) -> int:
    parser = ArgumentParser(prog="hdrlint")
    _, add_check_options = COMMANDS["check"]
    add_check_options(parser)
    # To a shell, the first word is either a command or a path, and the commands must come first.
    parser._actions[:] = [action for action in parser._actions if action.option_strings]
    _describe_values(parser, "check")
    commands = parser.add_subparsers()
    for name, (summary, add_options) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        add_options(command)
        _describe_values(command, name)
    script = shtab.complete(parser, options.shell)
    print(script.replace("complete -o bashdefault", "complete -o bashdefault -o default"))  # paths
    return 0


def _describe_values(parser: ArgumentParser, command: str) -> None:
    for action in parser._actions:
        if _names_rules(action, command):
            action.choices = list(all_rules())
        elif completer := _BY_METAVAR.get(str(action.metavar)):
            vars(action)["complete"] = completer


def _names_rules(action: Action, command: str) -> bool:
    return action.metavar == "R,.." or (command, action.dest) == ("rule", "name")
