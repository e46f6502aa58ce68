"""The rules' manual pages, for `hdrlint rule` and for the reference in the docs."""

import re

from hdrlint.api.model import Rule, all_rules
from hdrlint.project.config import Config

_PREFACE = """\
# Rules

`hdrlint rule NAME` prints one of these pages. They are the docstrings in `rules/`, and
`hdrlint rule ALL > docs/rules.md` writes this file. In an example, the first line of each block
names its file, and the good files replace the bad ones of the same name.
"""


def rule_page(rule: Rule) -> str:
    state = "on by default" if rule.is_default(Config()) else "off until configured or selected"
    facts = f"Severity: {rule.severity}; {state}."
    if rule.replaces:
        facts += f" Honours `NOLINT` for {', '.join(f'`{name}`' for name in rule.replaces)}."
    summary, _, rest = rule.manual.partition("\n\n")
    return f"# {rule.name}\n\n{summary}\n\n{facts}\n\n{rest}\n"


def rule_reference() -> str:
    rules = all_rules().values()
    rows = "".join(f"| [`{rule.name}`](#{rule.name}) | {rule.summary} |\n" for rule in rules)
    pages = "\n".join(re.sub(r"(?m)^(#+ )", r"#\1", rule_page(rule)) for rule in rules)
    return f"{_PREFACE}\n| Rule | Reports |\n|---|---|\n{rows}\n{pages}"
