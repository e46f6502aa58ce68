"""The order in which a project's `.clang-format` keeps includes."""

import os
import re
from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec import Struct

from hdrlint.base import disk
from hdrlint.project.discovery import ancestors
from hdrlint.project.regexes import RegexError, Regexes, as_llvm_reads

SortKey = tuple[int, str, str]

_FILE_NAMES = (".clang-format", "_clang-format")
_OFF = ("", "false", "no", "off", "never")


class _Category(Struct, frozen=True, rename="pascal"):
    regex: str
    priority: int
    sort_priority: int = 0
    case_sensitive: str = "false"


class _Sorting(Struct, frozen=True, rename="pascal"):
    enabled: str = "true"
    ignore_case: str = "false"
    ignore_extension: str = "false"


class _Options(Struct, frozen=True, rename="pascal"):
    based_on_style: str = ""
    disable_format: str = "false"
    include_blocks: str = ""
    include_categories: tuple[_Category, ...] | None = None
    sort_includes: str | _Sorting = "true"


_PLAIN = _Sorting()
_UNMATCHED = _Category("", 1 << 30)
_LLVM = (
    _Category('^"(llvm|llvm-c|clang|clang-c)/', 2),
    _Category('^(<|"(gtest|gmock|isl|json)/)', 3),
    _Category(".*", 1),
)
_GOOGLE = (
    _Category(r"^<ext/.*\.h>", 2),
    _Category(r"^<.*\.h>", 1),
    _Category("^<.*", 2),
    _Category(".*", 3),
)


class SortStyle:
    def __init__(
        self, categories: Sequence[_Category], blocks: str = "Preserve", sorting: _Sorting = _PLAIN
    ) -> None:
        self.blocks = blocks
        self._categories = categories
        self._sorting = sorting
        patterns = [
            ("" if _is_on(category.case_sensitive) else "(?i)") + as_llvm_reads(category.regex)
            for category in categories
        ]
        self._regexes = Regexes(patterns, whole=False)
        self._known: dict[str, _Category] = {}

    def priority(self, spelling: str) -> int:
        return self._category(spelling).priority

    def key(self, spelling: str) -> SortKey:
        category = self._category(spelling)
        names = [spelling]
        if _is_on(self._sorting.ignore_extension):
            names.insert(0, re.sub(r"\.[^./]*$", "", spelling))
        if _is_on(self._sorting.ignore_case):
            names = [each for name in names for each in (name.lower(), name)]
        return category.sort_priority or category.priority, "\0".join(names), spelling

    def _category(self, spelling: str) -> _Category:
        if spelling not in self._known:
            matches = self._regexes.matching(spelling)
            self._known[spelling] = self._categories[matches[0]] if matches else _UNMATCHED
        return self._known[spelling]


class FormatFiles:
    """Each is read once, and noted, so that a workspace sees an edit to one."""

    def __init__(self) -> None:
        self._nearest = cache(_nearest_file)
        self._styles = cache(_style_in)

    def sort_style(self, folder: str) -> SortStyle:
        """Return the style for a folder. With no usable file that is LLVM's, as in clang-format."""
        return self._styles(self._nearest(folder))

    def cover(self, folder: str) -> bool:
        return self._nearest(folder) is not None


def _style_in(path: str | None) -> SortStyle:
    try:
        return _style(msgspec.convert(_settings(path), _Options, strict=False))
    except (msgspec.ValidationError, RegexError):
        return SortStyle(_LLVM)


def _style(options: _Options) -> SortStyle:
    base, sorting = options.based_on_style.lower(), options.sort_includes
    if isinstance(sorting, str):
        sorting = _Sorting(sorting, ignore_case=str(sorting == "CaseInsensitive"))
    categories = options.include_categories
    if categories is None:
        categories = _GOOGLE if base in ("google", "chromium") else _LLVM
    blocks = options.include_blocks or ("Regroup" if base == "google" else "Preserve")
    sorts = _is_on(sorting.enabled) and not _is_on(options.disable_format)
    return SortStyle(categories, blocks if sorts else "Preserve", sorting)


def _is_on(value: str) -> bool:
    return value.lower() not in _OFF


def _nearest_file(folder: str) -> str | None:
    paths = (os.path.join(above, name) for above in ancestors(folder) for name in _FILE_NAMES)
    return next(filter(disk.is_file, paths), None)


def _settings(path: str | None) -> dict[str, object]:
    """Return what a file says of C and C++, with what it inherits."""
    if path is None:
        return {}
    from hdrlint.project.yaml_files import YamlError, read_documents

    try:
        sections = read_documents(path)
    except YamlError:
        return {}
    settings: dict[str, object] = {}
    for section in sections:
        if isinstance(section, dict) and section.get("Language", "Cpp") in ("Cpp", "C"):
            settings |= section
    parent = os.path.dirname(home := os.path.dirname(path))
    if settings.get("BasedOnStyle") == "InheritParentConfig" and parent != home:
        del settings["BasedOnStyle"]
        return _settings(_nearest_file(parent)) | settings
    return settings
