"""IWYU mapping files (`.imp`): which headers are private, and which stand in for them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import msgspec

from hdrlint.base import disk, limits
from hdrlint.base.errors import UserError
from hdrlint.project.regexes import RegexError, Regexes, substitute

_Visibility = Literal["private", "public"]


class _Item(msgspec.Struct, forbid_unknown_fields=True):
    include: tuple[str, _Visibility, str, _Visibility] | None = None
    symbol: tuple[str, str, str, _Visibility] | None = None
    ref: str = ""


class _Pattern(msgspec.Struct, frozen=True):
    regex: str
    target: str
    is_private: bool

    def target_for(self, name: str) -> str:
        return substitute(self.regex, name, self.target) if "\\" in self.target else self.target


class Mappings:
    """Headers are named as an include spells them, with delimiters."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.symbols: dict[str, list[str]] = defaultdict(list)
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._patterns: list[_Pattern] = []
        self._private: set[str] = set()
        self._read: set[str] = set()
        for path in paths:
            self._load(path, 0)
        try:
            self._regexes = Regexes([pattern.regex for pattern in self._patterns], whole=True)
        except RegexError as error:
            raise UserError(f"mapping-files: {error}") from error

    def __bool__(self) -> bool:
        return bool(self._read)

    def is_private(self, spelling: str) -> bool:
        return spelling in self._private or any(p.is_private for p in self._matching(spelling))

    def public_headers(self, spelling: str) -> list[str]:
        """Return the public headers that provide all that a header does, along any chain."""
        chain, seen = [spelling], {spelling}
        for name in chain:
            targets = [*self._exact.get(name, ())]
            # Patterns that rewrite names could make new ones for ever.
            if len(chain) < limits.MAPPED_HEADERS and len(name) < limits.MAPPED_NAME:
                targets += (pattern.target_for(name) for pattern in self._matching(name))
            for target in targets:
                if target not in seen:
                    seen.add(target)
                    chain.append(target)
        return [name for name in chain[1:] if not self.is_private(name)]

    def _matching(self, spelling: str) -> list[_Pattern]:
        """A pattern does not hold for the very header that it maps to."""
        patterns = (self._patterns[index] for index in self._regexes.matching(spelling))
        return [pattern for pattern in patterns if pattern.target_for(spelling) != spelling]

    def _load(self, path: str, depth: int) -> None:
        if not disk.is_file(path):
            raise UserError(f"{path}: no such mapping file")
        if depth > limits.MAPPING_NESTING:
            raise UserError(
                f"{path}: `ref` nested deeper than the limit of {limits.MAPPING_NESTING}"
            )
        if (real := disk.real_path(path)) in self._read:
            return
        self._read.add(real)
        for item in _items(path):
            if item.ref:
                beside = os.path.join(os.path.dirname(path), item.ref)
                self._load(item.ref if disk.is_file(item.ref) else beside, depth + 1)
            self._add(item)

    def _add(self, item: _Item) -> None:
        if item.symbol and item.symbol[1] != "fwd-decl":  # which serves no use of the whole class
            self.symbols[item.symbol[0]].append(item.symbol[2])
        if item.include:
            source, visibility, target, target_visibility = item.include
            if source.startswith("@"):
                self._patterns.append(_Pattern(source[1:], target, visibility == "private"))
            else:
                self._exact[source].append(target)
                if visibility == "private":
                    self._private.add(source)
            if target_visibility == "private":
                self._private.add(target)


def _items(path: str) -> list[_Item]:
    from hdrlint.project.yaml_files import YamlError, read_documents

    try:
        lists = [msgspec.convert(each or [], list[_Item]) for each in read_documents(path)]
    except (YamlError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: not a mapping file: {error}") from error
    return [item for items in lists for item in items]
