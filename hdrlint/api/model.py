"""What a rule is, and how the engine finds them all."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.analysis import Analysis
from hdrlint.api.view import FileView
from hdrlint.graph.model import Edge, Node
from hdrlint.impact.edits import Intent
from hdrlint.preprocessor.lexer import Position
from hdrlint.project.config import Config, Severity

_PACKAGE = "hdrlint.rules"


class Finding(Struct, frozen=True):
    at: Position
    message: str
    symbol: str = ""
    header: Node | Edge | None = None  # one to add, or an include that is there
    route: Sequence[Edge] = ()
    help: str = ""  # the remedy, where no fix says it
    fix: Intent | None = None
    yields_to: str = ""  # a rule that reports the same cause in another file


Check = Callable[[FileView], Iterable[Finding]]


class Rule(Struct, frozen=True):
    severity: Severity
    is_default: Callable[[Config], bool] = lambda config: True
    replaces: Sequence[str] = ()  # checks of other linters, whose NOLINT comments it honours
    yields_to: Sequence[str] = ()  # rules whose finding at the same place has the same cause
    # Loads at once what the rule would load file by file, so that workers can share it.
    prepare: Callable[[Analysis, Sequence[Node]], object] | None = None
    follows_headers: bool = False  # naming a header runs it on the files that reach the header
    runs_last: bool = False  # it judges the suppressions that other rules have left unused
    enforces_targets: bool = False  # while it is on, no fix adds a header that a target lacks
    cuts_cost: bool = False  # `hdrlint cost` offers its removals as remedies
    name: str = ""
    check: Check = lambda file: ()

    def __call__(self, check: Check) -> "Rule":
        """Decorate a rule's function, which gives the rule its name and its manual."""
        return replace(self, name=check.__name__.replace("_", "-"), check=check)

    @property
    def manual(self) -> str:
        """Return the rule's docstring: Markdown that starts with a one-sentence summary."""
        from inspect import cleandoc

        return cleandoc(self.check.__doc__ or "")

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())


rule = Rule


@cache
def all_rules() -> dict[str, Rule]:
    """Return the rule in each module of the rules package, where it has the module's name."""
    files = (name for folder in import_module(_PACKAGE).__path__ for name in os.listdir(folder))
    modules = sorted(name[:-3] for name in files if name.endswith(".py") and name[0] != "_")
    rules = (getattr(import_module(f"{_PACKAGE}.{module}"), module) for module in modules)
    return {found.name: found for found in rules}
