"""The headers that a project's files use and, as a rule, do not include.

    #include "report.h"  // leads to value.h
    value_t total;       // and of fifty files that name `value_t`, five include value.h

The graph cannot show this habit: a header that all files reach and few include may as well be one
that few use. So a sample of the files is asked which of the header's names they spell. Their word
lists answer that without a scan, and a small run reads none until a finding is at stake.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, reduce
from heapq import nsmallest
from operator import and_, or_

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.house.census import Evidence
from hdrlint.headers.house.fronts import is_companion
from hdrlint.headers.house.style import HouseStyle
from hdrlint.project.conventions import EVERYDAY_NAMES, is_distinctive
from hdrlint.project.project import Origin
from hdrlint.project.settings import Settings
from hdrlint.scanner.records import Kind
from hdrlint.sema.derived import EVERY_SOURCE, Inquiries, Inquiry, Topic
from hdrlint.sema.index import declared_names
from hdrlint.sema.project_facts import ProjectFacts

EVERY_HEADER = "*"  # of the project, as a pattern

_MARGIN = 2  # times as many files must lean on a header as include it
_STRAY = 0.1  # of the files that spell a rare word may do so for another reason
_CORE = 32  # the most widely reached headers, which speak for all
_MOST = 0.6  # of their uses
_FEWEST_LEANED_ON = 6  # of them, for the habit to be the whole project's

_BORROWING = (Kind.FORWARD, Kind.USING)  # a name that some other header defines

_Files = int  # a set of sampled files, one bit each


class _Tally(Struct, frozen=True):
    """The sampled files that use a header, by how they come by it."""

    leaning: int
    including: int
    fewest: int = limits.HABIT_FILES

    @property
    def uses(self) -> int:
        return self.leaning + self.including

    @property
    def is_habit(self) -> bool:
        return self.leaning >= max(self.fewest, _MARGIN * self.including)


class _Sampled(Struct, frozen=True):
    node: Node
    included: Mask
    reached: Mask  # whenever its own includes are read
    given: Mask  # by some other habit, so that the file tells nothing about this one


class Leaning:
    """What one sub-project's files take through other headers."""

    def __init__(self, facts: ProjectFacts, style: HouseStyle, settings: Settings) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._style = style
        self._settings = settings
        self._companions = Memo(_companions_of)
        self._tallies = Memo(self._tally)
        self._names = Memo(self._find_names)
        self._files_by_word: dict[bytes, _Files] = defaultdict(int)
        self._read: _Files = 0  # those whose words it holds

    def allows(self, header: Node) -> bool:
        """Whether a file that reaches a header need not include it."""
        listed = self._settings.config.indirect
        if listed is None:
            answer = self._is_habit(header)
            name = "\0".join((self._settings.folder, header.path, header.name))
            self._facts.derived.note(EVERY_SOURCE, Inquiry(Topic.HABIT, name, str(answer)))
            return answer
        if _is_in_tree(header):
            return bool(self._settings.match("indirect", header.path))
        return any(f"<{name}>" in listed for name in _spellings(header))

    @cached_property
    def throughout(self) -> str:
        """Return what shows that the habit holds for all of the project's headers, or ""."""
        tallies = [self._tallies[header] for header in self._core]
        leaning, uses = sum(t.leaning for t in tallies), sum(t.uses for t in tallies)
        if leaning < _MOST * uses or sum(t.is_habit for t in tallies) < _FEWEST_LEANED_ON:
            return ""
        return f"{leaning} of {uses} sampled uses of the commonest headers are indirect"

    def inferred(self, among: Iterable[Node]) -> Evidence:
        """Return those of some headers that have the habit in their own right."""
        return {
            header: f"{tally.leaning} of {tally.uses} sampled files that use it do not include it"
            for header in among
            if not self._goes_with_all(header) and (tally := self._tallies[header]).is_habit
        }

    def refresh(self, source: Node) -> None:
        """Take in that a source has other words."""
        if self._read and (bit := self._bits.get(source)):
            self._read &= ~bit
            for word in self._files_by_word:
                self._files_by_word[word] &= ~bit
            self._tallies.clear()
            vars(self).pop("throughout", None)

    def answers_alike(self, source: Node, inquiries: Inquiries) -> bool:
        """Whether all that `allows` has said still holds, now that a source has other words."""
        for inquiry in inquiries.get(EVERY_SOURCE, ()):
            if inquiry.topic is Topic.HABIT:
                folder, path, name = inquiry.name.split("\0")
                if folder == self._settings.folder and source in self._bits:
                    header = self._graph.files[path] if path else self._graph.header(name)
                    if str(self._is_habit(header)) != inquiry.answer:
                        return False
        return True

    def _is_habit(self, header: Node) -> bool:
        return self._goes_with_all(header) or self._tallies[header].is_habit

    @cached_property
    def _core(self) -> list[Node]:
        return self._graph.fact(("core", self._settings.folder), self._find_core)

    def _find_core(self) -> list[Node]:
        reached = (file.reached & ~file.given for file in self._sample)
        counts = Counter(h for mask in reached for h in self._graph.nodes(mask) if _is_own(h))
        return nsmallest(_CORE, counts, key=lambda header: (-counts[header], header.name))

    def _goes_with_all(self, header: Node) -> bool:
        return _is_in_tree(header) and bool(self.throughout)

    def _tally(self, header: Node) -> _Tally:
        if _is_in_tree(header):
            providers, able = header.bit, [f for f in self._sample if f.reached & header.bit]
        elif names := _everyday_names(header):
            known = filter(None, map(stdlib.lookup, names))
            providers = reduce(or_, (self._facts.masks.of(name.providers) for name in known))
            able = self._sample
        elif header.library and header.basename.isidentifier():  # <QString>, for its class
            # Headers get by with `class QString;`, which words do not show.
            providers, able = header.bit, [f for f in self._sample if not f.node.is_header]
        else:
            return _Tally(0, 0)
        if len(able) < limits.HABIT_FILES:
            return _Tally(0, 0)
        users = self._users(header, reduce(or_, (self._bits[file.node] for file in able)))
        using = [f for f in able if self._bits[f.node] & users and not f.given & providers]
        including = sum(bool(file.included & providers) for file in using)
        # A library's next version may well bring less, so that takes more evidence.
        fewest = limits.HABIT_FILES * (2 if header.library else 1)
        return _Tally(len(using) - including, including, fewest)

    def _users(self, header: Node, able: _Files) -> _Files:
        """Return the files that spell one of a header's names."""
        self._read_words()
        users = 0
        if not _is_in_tree(header):
            for name in _everyday_names(header) or [header.basename]:
                users |= reduce(and_, map(self._spelling, name.split("::")))
            return users
        others = self._read & ~able & ~self._bits.get(header, 0)
        for name in self._names[header].split():
            spelling = self._spelling(name)
            # `failf` is no word of English, if the many files that cannot have it never spell it.
            is_rare = (
                others.bit_count() >= limits.LEANING_FILES
                and (spelling & others).bit_count() <= _STRAY * spelling.bit_count()
            )
            users |= spelling if is_rare or is_distinctive(name) else 0
        return users

    def _spelling(self, word: str) -> _Files:
        return self._files_by_word.get(word.encode("latin-1", "replace"), 0)

    def _find_names(self, header: Node) -> str:
        """Return the names that are a header's own, between blanks, which is compact."""
        symbols = self._facts.index.peek(header)
        borrowed = {d.name for d in symbols.declarations if d.kind in _BORROWING}
        borrowed -= {d.name for d in symbols.declarations if d.kind not in _BORROWING}
        return " ".join(declared_names(header.outline, symbols) - borrowed)

    @cached_property
    def _sample(self) -> list[_Sampled]:
        return self._graph.fact(("sample", self._settings.folder), self._draw_sample)

    def _draw_sample(self) -> list[_Sampled]:
        """Files are drawn by their names, so one more or less changes one member at the most."""
        if self._settings.config.indirect is not None:
            return []
        files = [node for node in self._graph.own_files(self._settings) if node.edges]
        if len(files) < limits.LEANING_FILES:
            return []
        return list(map(self._sampled, nsmallest(limits.LEANING_SAMPLE, files, key=_lot)))

    def _sampled(self, node: Node) -> _Sampled:
        included = [edge.target for edge in node.edges]
        reached = reduce(or_, map(self._graph.reach.always, included)) & ~node.bit
        return _Sampled(node, mask_of(included), reached, self._given(node))

    def _given(self, node: Node) -> Mask:
        style = self._style
        house = [*style.preludes_reached(node), *style.preludes_assumed(node)]
        mask = reduce(or_, map(self._graph.reach.maybe, house), style.behind_umbrellas(node))
        for header in (edge.target for edge in node.edges):
            is_own = header.stem == node.stem
            mask |= style.parts[header] | self._companions[header]
            mask |= header.bit | mask_of(edge.target for edge in header.edges) if is_own else 0
        return mask

    @cached_property
    def _bits(self) -> dict[Node, _Files]:
        return {file.node: 1 << number for number, file in enumerate(self._sample)}

    def _read_words(self) -> None:
        if self._read.bit_count() < len(self._bits):
            unread = [node for node, bit in self._bits.items() if not bit & self._read]
            words = self._facts.index.scanner.words(unread)
            for node in unread:
                self._read |= (bit := self._bits[node])
                for word in words[node.path].split():
                    self._files_by_word[word] |= bit


def _companions_of(header: Node) -> Mask:
    return mask_of(edge.target for edge in header.edges if is_companion(edge))


def _lot(node: Node) -> int:
    return zlib.crc32(node.local_name.encode(errors="replace"))


def _is_in_tree(header: Node) -> bool:
    return header.origin in (Origin.OWN, Origin.VENDORED, Origin.GENERATED)


def _is_own(header: Node) -> bool:
    return header.origin is Origin.OWN and header.is_header


def _spellings(header: Node) -> tuple[str, ...]:
    """Return both names of a header such as <stddef.h>, which is <cstddef> too."""
    twin = header.system.twin if header.system else ""
    return (header.name, twin) if twin else (header.name,)


def _everyday_names(header: Node) -> list[str]:
    return [name for each in _spellings(header) for name in EVERYDAY_NAMES.get(each, ())]
