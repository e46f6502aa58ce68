"""`hdrlint rule [NAME]`: the list of rules, one's manual page, or for ALL the whole reference."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from hdrlint.api.model import all_rules
from hdrlint.base.errors import UserError, did_you_mean
from hdrlint.project.config import Config
from hdrlint.report import terminal
from hdrlint.report.manual import rule_page, rule_reference
from hdrlint.report.model import Span


def run(options: Namespace) -> int:
    rules = all_rules()
    if options.name is None:
        terminal.write(_listing(), sys.stdout)
    elif options.name == "ALL":
        sys.stdout.write(rule_reference())
    elif options.name not in rules:
        raise UserError(f"unknown rule `{options.name}`{did_you_mean(options.name, rules)}")
    elif terminal.wants_colour(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console(force_terminal=True).print(Markdown(rule_page(rules[options.name])))
    else:
        sys.stdout.write(rule_page(rules[options.name]))
    return 0


def _listing() -> Iterator[Span]:
    width = max(map(len, all_rules()))
    for rule in all_rules().values():
        yield f"{rule.name:{width}}  ", "bold"
        yield f"{rule.severity if rule.is_default(Config()) else 'off':7}  ", "dim"
        yield f"{rule.summary}\n", ""
