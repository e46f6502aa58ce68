"""All that a rule imports, besides its checks. It is for `rules/` alone, and may change."""

from hdrlint.api.model import Finding, all_rules, rule
from hdrlint.api.view import FileView
from hdrlint.base.errors import did_you_mean
from hdrlint.graph.model import Edge
from hdrlint.impact.edits import (
    AddInclude,
    RemoveInclude,
    RemoveSuppression,
    RespellInclude,
    SetGuard,
    SortIncludes,
)
from hdrlint.preprocessor.records import GuardFault
from hdrlint.project.config import IncludeGroups
from hdrlint.project.source import from_path
from hdrlint.scanner.records import Kind
from hdrlint.usage.verdicts import Leaked, Unused, Used

__all__ = [
    "AddInclude",
    "Edge",
    "FileView",
    "Finding",
    "GuardFault",
    "IncludeGroups",
    "Kind",
    "Leaked",
    "RemoveInclude",
    "RemoveSuppression",
    "RespellInclude",
    "SetGuard",
    "SortIncludes",
    "Unused",
    "Used",
    "all_rules",
    "did_you_mean",
    "from_path",
    "rule",
]
