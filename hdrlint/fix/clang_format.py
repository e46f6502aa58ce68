"""The order in which a project's `.clang-format` keeps includes."""

import os
import re
from functools import cache
from typing import Any

from msgspec import Struct

from hdrlint.project.discovery import ancestors

_UNMATCHED = 1 << 30
_LLVM = (('^"(llvm|llvm-c|clang|clang-c)/', 2), ('^(<|"(gtest|gmock|isl|json)/)', 3), (".*", 1))
_GOOGLE = ((r"^<ext/.*\.h>", 2), (r"^<.*\.h>", 1), ("^<.*", 2), (".*", 3))
_POSIX_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9", "[:alpha:]": "a-zA-Z", "[:digit:]": "0-9", "[:lower:]": "a-z",
    "[:upper:]": "A-Z", "[:space:]": r"\s",
}  # fmt: skip


class _Category(Struct, frozen=True):
    pattern: re.Pattern[str]
    priority: int
    sort_priority: int


class SortStyle(Struct, frozen=True):
    categories: tuple[_Category, ...]
    blocks: str = "Preserve"
    ignores_case: bool = False
    is_configured: bool = False

    def priority(self, spelling: str) -> int:
        category = self._category(spelling)
        return category.priority if category else _UNMATCHED

    def key(self, spelling: str) -> tuple[int, str, str]:
        category = self._category(spelling)
        folded = spelling.lower() if self.ignores_case else spelling
        return category.sort_priority if category else _UNMATCHED, folded, spelling

    def _category(self, spelling: str) -> _Category | None:
        return next((c for c in self.categories if c.pattern.search(spelling)), None)


@cache
def sort_style(folder: str) -> SortStyle:
    """Return the style for a folder. With no usable file that is LLVM's, as in clang-format."""
    options = _options(folder)
    base = str(options.get("BasedOnStyle", "")).lower()
    sorting = options.get("SortIncludes", True)
    defaults = _GOOGLE if base in ("google", "chromium") else _LLVM
    listed = [{"Regex": regex, "Priority": priority} for regex, priority in defaults]
    try:
        categories = tuple(map(_category, options.get("IncludeCategories", listed)))
    except (re.error, TypeError, KeyError, ValueError, AttributeError):
        return SortStyle(tuple(map(_category, listed)))
    if isinstance(sorting, dict):
        is_enabled, ignores_case = sorting.get("Enabled", True), sorting.get("IgnoreCase", False)
    else:
        is_enabled, ignores_case = sorting not in (False, "Never"), sorting == "CaseInsensitive"
    blocks = options.get("IncludeBlocks", "Regroup" if base == "google" else "Preserve")
    is_configured = bool(options and is_enabled and not options.get("DisableFormat"))
    return SortStyle(
        categories, blocks if is_configured else "Preserve", ignores_case, is_configured
    )


def _category(entry: dict[str, Any]) -> _Category:
    regex = re.sub(r"\[:\w+:\]", lambda name: _POSIX_CLASSES[name[0]], entry["Regex"])
    pattern = re.compile(regex, 0 if entry.get("CaseSensitive") else re.IGNORECASE)
    priority = int(entry["Priority"])
    return _Category(pattern, priority, int(entry.get("SortPriority") or priority))


def _options(folder: str) -> dict[str, Any]:
    paths = (
        os.path.join(f, name)
        for f in ancestors(folder)
        for name in (".clang-format", "_clang-format")
    )
    path = next(filter(os.path.isfile, paths), None)
    if path is None:
        return {}
    import yaml

    options: dict[str, Any] = {}
    try:
        with open(path, "rb") as file:
            for section in yaml.safe_load_all(file):
                if isinstance(section, dict) and section.get("Language", "Cpp") in ("Cpp", "C"):
                    options |= section
    except (OSError, yaml.YAMLError, RecursionError):
        return {}
    parent = os.path.dirname(home := os.path.dirname(path))
    if options.get("BasedOnStyle") == "InheritParentConfig" and parent != home:
        del options["BasedOnStyle"]
        return _options(parent) | options
    return options
