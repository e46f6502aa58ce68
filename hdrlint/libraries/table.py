"""One library's table. Like that of the standard library, it is searched where it lies."""

import codecs
import re
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice, takewhile

from msgspec import Struct

from hdrlint.base import disk, limits
from hdrlint.base.errors import UserError
from hdrlint.libraries import records
from hdrlint.libraries.records import Member, Name, NameKind, Part, Parts, Role

# `Q` for `QTimer`, `Gtk` for `GtkBox`, `SSL_` for `SSL_new`, `inflate` for `inflateEnd`.
_PREFIX = re.compile(r"_*(?:[^_]+_|[A-Z]+(?=[A-Z][a-z])|[A-Z]?[a-z]+|\w+)")


def table_text(name: str, source: str, rows: Iterable[str]) -> bytes:
    """Return the file that holds some rows. Its text has one character for each byte."""
    lines = sorted(row.encode("latin-1") for row in rows)
    preamble = (
        f"{records.TITLE} {records.VERSION}\nname\t{name}\nsource\t{source}\n"
        f"checksum\t{_checksum(lines)}\n"
    )
    return b"\n".join([preamble.encode(errors="replace"), *lines, b""])


def _checksum(rows: Sequence[bytes]) -> str:
    return format(zlib.crc32(b"\n".join(rows)), "08x")


def _prefix_of(word: str) -> str:
    match = _PREFIX.match(word)
    return match[0] if match else ""


class Table:
    def __init__(self, path: str) -> None:
        self.path = path
        self.part = cache(self._read_part)
        self.names = cache(self._read_names)
        self.members = cache(self._read_members)
        self.leads = cache(lambda name: self._named_by(name.leads))
        self.member_leads = cache(self._find_member_leads)
        self.header = cache(self._find_header)
        self._has_prefix = cache(self._find_has_prefix)

    def __reduce__(self) -> tuple[type["Table"], tuple[str]]:
        return Table, (self.path,)

    @property
    def name(self) -> str:
        return self._content[0]["name"]

    def check(self) -> None:
        """Refuse a file that is not as `hdrlint index` wrote it, so that every row can be read."""
        preamble, rows = self._content
        if preamble.get("checksum") != _checksum(rows) or "name" not in preamble:
            raise UserError(f"{self.path}: damaged or edited; write it again with `hdrlint index`")

    @cached_property
    def spellings(self) -> dict[str, int]:
        """Return the part that each spelling of a public header finds."""
        return {key[1:-1]: int(part) for key, part in self._rows_from("<")}

    @cached_property
    def constructor_leads(self) -> dict[str, list[Name]]:
        """Return what an argument of each class's constructors may be converted to. Where they
        take very many types, as a variant's do, a conversion would be ambiguous."""
        rows = self.member_leads(records.CONSTRUCTOR)
        return {owner: leads for owner, leads in rows if len(leads) <= limits.CONVERTIBLE_TYPES}

    def spellings_of(self, part: int) -> list[str]:
        return self._spellings_by_part.get(part, [])

    def may_hold(self, word: str) -> bool:
        """Whether a name begins as some of the library's do, and so may be another version's."""
        return self._has_prefix(_prefix_of(word))

    def parts(self, parts: Parts) -> Iterator[Part]:
        return map(self.part, records.numbers_in(parts))

    def walk(self, start: int, links: Callable[[Part], Iterable[int]], past: Parts = 0) -> Parts:
        """Return a part and all that its links lead to, without entering those that are `past`."""
        seen, pending = past, [start]
        for number in pending:
            if not seen >> number & 1:
                seen |= 1 << number
                pending += links(self.part(number))
        return seen & ~past

    def _named_by(self, leads: Iterable[str]) -> list[Name]:
        return [
            name
            for scope, _, word in (lead.rpartition("::") for lead in leads)
            for name in self.names(word)
            if name.scope == scope and name.kind is not NameKind.OPTION
        ]

    def _find_member_leads(self, member: str) -> list[tuple[str, list[Name]]]:
        """Return each class in which a member leads to anything, and to what."""
        rows = [(row.owners, self._named_by(row.leads)) for row in self.members(member)]
        return [(owner, leads) for owners, leads in rows if leads for owner in owners]

    def _find_has_prefix(self, prefix: str) -> bool:
        return any(
            not scope and kind != NameKind.OPTION.value and _prefix_of(name) == prefix
            for name, kind, scope, *_ in (self._rows_from(prefix) if prefix else ())
        )

    def _find_header(self, spelling: str) -> "LibraryHeader | None":
        rows = self._rows(records.spelling_key(spelling))
        return next((LibraryHeader(self, int(part)) for (part,) in rows), None)

    def _read_part(self, number: int) -> Part:
        return Part.parse(self._rows(records.part_key(number))[0])

    def _read_names(self, word: str) -> list[Name]:
        rows = self._rows(word) if word[:1] not in "#.<" else ()
        return [Name.parse(word, columns) for columns in rows]

    def _read_members(self, word: str) -> list[Member]:
        return list(map(Member.parse, self._rows(records.member_key(word))))

    def _rows(self, key: str) -> list[list[str]]:
        rows, prefix = self._content[1], key.encode("latin-1", "replace")
        start = bisect_left(rows, prefix + b"\t")
        found = rows[start : bisect_left(rows, prefix + b"\n", start)]
        return [row.decode("latin-1").split("\t")[1:] for row in found]

    def _rows_from(self, start: str) -> Iterator[list[str]]:
        rows, prefix = self._content[1], start.encode("latin-1", "replace")
        for index in range(bisect_left(rows, prefix), len(rows)):
            if not rows[index].startswith(prefix):
                return
            yield rows[index].decode("latin-1").split("\t")

    @cached_property
    def _spellings_by_part(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for spelling, part in self.spellings.items():
            found.setdefault(part, []).append(spelling)
        return found

    @cached_property
    def _content(self) -> tuple[dict[str, str], list[bytes]]:
        try:
            lines = disk.read(self.path).removeprefix(codecs.BOM_UTF8).splitlines()
        except OSError as error:
            raise UserError(f"{self.path}: {error.strerror}") from error
        title, _, version = b"".join(lines[:1]).decode(errors="replace").rpartition(" ")
        if title != records.TITLE:
            raise UserError(f"{self.path}: not a library table; `hdrlint index` writes one")
        if version != str(records.VERSION):
            raise UserError(
                f"{self.path}: a table of format {version}, and this hdrlint reads format "
                f"{records.VERSION}; write it again with `hdrlint index`"
            )
        preamble = [
            line.decode(errors="replace") for line in takewhile(bool, islice(lines, 1, None))
        ]
        return dict(line.partition("\t")[::2] for line in preamble), lines[len(preamble) + 2 :]


class LibraryHeader(Struct, frozen=True, dict=True):
    """A public header, as one table has it."""

    table: Table
    number: int

    @property
    def part(self) -> Part:
        return self.table.part(self.number)

    @cached_property
    def always(self) -> Parts:
        """Return what it brings in every configuration."""
        return self.table.walk(self.number, lambda part: part.always)

    @cached_property
    def maybe(self) -> Parts:
        return _beyond(self, 0)

    @cached_property
    def exported(self) -> Parts:
        """Return the parts that it is included for."""
        return self.table.walk(self.number, lambda part: part.exports)

    @cached_property
    def content(self) -> Parts:
        """Return the part that it is, or the one that it only forwards to."""
        part = self.part
        is_forwarding = len(part.always) == 1 and not (part.weight or part.sometimes)
        return 1 << (part.always[0] if is_forwarding else self.number)

    @cached_property
    def distinctive(self) -> Parts:
        """Return what it exports, short of the basics that are no reason to choose this one."""
        parts = self.exported & ~(1 << self.number) | self.content
        basics = records.parts_of(
            n for n in records.numbers_in(parts) if self.table.part(n).is_basic
        )
        return parts if self.content & basics else parts & ~basics

    @cached_property
    def provided(self) -> Parts:
        """Return the parts that its users need not include: a class comes with its bases."""
        return self.table.walk(self.number, lambda part: (*part.exports, *part.bases))

    def beyond(self, present: Parts) -> Parts:
        """Return what it may add to some parts, each of which has brought its own includes."""
        return _beyond(self, present & self.maybe)

    @property
    def exported_parts(self) -> Iterator[Part]:
        return self.table.parts(self.exported)

    @property
    def weight(self) -> int:
        """Return the bytes of code that it always brings, short of `system_headers`."""
        return sum(part.weight for part in self.table.parts(self.always))

    @property
    def system_headers(self) -> list[str]:
        """Return the standard and system headers that it always includes."""
        return [part.name for part in self.table.parts(self.always) if part.role is Role.SYSTEM]


@lru_cache(maxsize=1 << 12)
def _beyond(header: LibraryHeader, present: Parts) -> Parts:
    return header.table.walk(header.number, lambda part: (*part.always, *part.sometimes), present)
