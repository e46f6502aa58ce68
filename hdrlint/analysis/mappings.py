"""IWYU mapping files (`.imp`): which headers are private, and which stand in for them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import msgspec

from hdrlint.errors import UserError

_Visibility = Literal["private", "public"]


class _Item(msgspec.Struct, forbid_unknown_fields=True):
    include: tuple[str, _Visibility, str, _Visibility] | None = None
    symbol: tuple[str, str, str, _Visibility] | None = None
    ref: str = ""


class Mappings:
    """Headers are named as an include spells them, with delimiters."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.symbols: dict[str, list[str]] = defaultdict(list)
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._patterns: list[tuple[re.Pattern[str], str, bool]] = []
        self._private: set[str] = set()
        self._read: set[str] = set()
        for path in paths:
            self._load(path)

    def __bool__(self) -> bool:
        return bool(self._read)

    def is_private(self, spelling: str) -> bool:
        return spelling in self._private or any(
            private and pattern.fullmatch(spelling) for pattern, _, private in self._patterns
        )

    def stand_ins(self, spelling: str) -> list[str]:
        """Return the public headers that provide all that a header does, along any chain."""
        chain = [spelling]
        for name in chain:
            onward = self._exact.get(name, []) + [
                to for pattern, to, _ in self._patterns if pattern.fullmatch(name)
            ]
            chain += [to for to in dict.fromkeys(onward) if to not in chain]
        return [name for name in chain[1:] if name not in self._private]

    def _load(self, path: str) -> None:
        import yaml

        if os.path.realpath(path) in self._read:
            return
        self._read.add(os.path.realpath(path))
        if not os.path.isfile(path):
            raise UserError(f"{path}: no such mapping file")
        try:
            with open(path, "rb") as file:
                loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
                items = msgspec.convert(yaml.load(file, loader) or [], list[_Item])
            for item in items:
                self._add(item, os.path.dirname(path))
        except (OSError, yaml.YAMLError, msgspec.ValidationError, re.error) as error:
            reason = " ".join(str(error).split())
            raise UserError(f"{path}: not a mapping file: {reason}") from error

    def _add(self, item: _Item, folder: str) -> None:
        if item.ref:
            self._load(item.ref if os.path.isfile(item.ref) else os.path.join(folder, item.ref))
        if item.symbol:
            self.symbols[item.symbol[0]].append(item.symbol[2])
        if item.include:
            source, visibility, target, target_visibility = item.include
            if source.startswith("@"):
                self._patterns.append((re.compile(source[1:]), target, visibility == "private"))
            else:
                self._exact[source].append(target)
                if visibility == "private":
                    self._private.add(source)
            if target_visibility == "private":
                self._private.add(target)
