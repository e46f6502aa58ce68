"""One file, as a rule sees it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Concatenate, ParamSpec, TypeVar

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge, Node
from hdrlint.preprocessor.records import Annotation, Outline
from hdrlint.project.config import Config
from hdrlint.project.settings import Settings
from hdrlint.scanner.records import Use
from hdrlint.usage.missing import MissingInclude, missing_includes
from hdrlint.usage.unused import is_leaked_by_own_header, verdicts
from hdrlint.usage.verdicts import Verdict
from hdrlint.usage.withdrawn import withdrawn_names

P = ParamSpec("P")
T = TypeVar("T")


class FileView:
    """The few things that many rules read. Anything else is a check, which `ask` runs."""

    def __init__(
        self, file: AnalysedFile, unused_suppressions: Mapping[Annotation, list[str]] | None = None
    ) -> None:
        self._file = file
        self.node: Node = file.node
        self.outline: Outline = file.outline
        self.settings: Settings = file.analysis.project.settings_for(file.node.path)
        self.config: Config = self.settings.config
        self.includes: Sequence[Edge] = file.includes
        # The names in each comment that hid nothing. Only a rule that runs last is told.
        self.unused_suppressions = unused_suppressions or {}

    @property
    def is_whole_header(self) -> bool:
        """Whether it is a header in its own right, and no fragment."""
        return self._file.is_whole_header

    @property
    def verdicts(self) -> Mapping[Edge, Verdict]:
        return verdicts(self._file)

    @property
    def missing_includes(self) -> Sequence[MissingInclude]:
        return missing_includes(self._file)

    @property
    def withdrawn_names(self) -> Sequence[tuple[Use, Node]]:
        return withdrawn_names(self._file)

    def is_leaked_by_own_header(self, header: Node) -> bool:
        return is_leaked_by_own_header(self._file, header)

    def spelling(self, header: Node) -> str:
        """Return what an include of a header should say in this file, with its delimiters."""
        return self._file.spelling(header)

    def ask(
        self, check: Callable[Concatenate[AnalysedFile, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a function of `hdrlint.checks` on this file."""
        return check(self._file, *args, **kwargs)
