"""What makes a finding the same finding after an edit, or on another machine."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from hdrlint.engine.diagnostics import Diagnostic
from hdrlint.project.discovery import is_inside, name_in
from hdrlint.project.project import Origin

# What a line of tab-separated UTF-8 cannot hold, and what would make it look like a comment.
_AWKWARD = re.compile("[\0-\x1f%\udc80-\udcff]|^#")


class Key(NamedTuple):
    path: str  # from the folder that the baseline is for
    rule: str
    subject: str


@cache
def portable(name: str) -> str:
    """Spell a name the same way on every file system, and safely for a line of text."""
    return _AWKWARD.sub(lambda match: f"%{ord(match[0]) & 0xFF:02X}", normalize("NFC", name))


def key_of(finding: Diagnostic, folder: str = "") -> Key:
    """Return a finding's key, with paths that start at a folder: by default, the root."""
    path = _name_from(folder, finding.path) if folder else finding.file.name
    return Key(portable(path), finding.rule, portable(_subject(finding, folder)))


def _name_from(folder: str, path: str) -> str:
    if is_inside(path, folder):
        return name_in(folder, path)
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _subject(finding: Diagnostic, folder: str) -> str:
    """A header outranks a symbol, since which of its symbols comes first changes as code moves."""
    target = finding.target
    if target is None:
        return finding.symbol
    if target.origin in (Origin.OWN, Origin.VENDORED):
        if not folder:
            return target.name
        if is_inside(target.path, folder):  # to a sub-project, all the rest is external
            return name_in(folder, target.path)
    if target.system:  # <cstdio> or <stdio.h> is only a matter of the habit that prevails
        has_c_twin = target.system.twin.endswith(".h")
        return f"<{target.system.twin if has_c_twin else target.name}>"
    # The place of a generated or external header differs from one machine to the next.
    return "<{}>".format(finding.header.strip('"<>'))


def tally(findings: Iterable[Diagnostic], folder: str) -> Counter[Key]:
    return Counter(key_of(finding, folder) for finding in findings)


def numbered(findings: Iterable[Diagnostic], folder: str) -> Iterator[tuple[Diagnostic, Key, int]]:
    """Yield each finding with its key, and with how many before it had that key."""
    seen: Counter[Key] = Counter()
    for finding in findings:
        key = key_of(finding, folder)
        yield finding, key, seen[key]
        seen[key] += 1


def beyond(known: Counter[Key], findings: Iterable[Diagnostic], folder: str) -> list[Diagnostic]:
    """Return the findings that the known ones do not account for."""
    counted = numbered(findings, folder)
    return [finding for finding, key, earlier in counted if earlier >= known[key]]


def renamed(known: Counter[Key], names: Mapping[str, str]) -> Counter[Key]:
    """Follow files to their new names, both as places and as subjects."""
    if not names:
        return known
    moved: Counter[Key] = Counter()
    for (path, rule, subject), count in known.items():
        moved[Key(names.get(path, path), rule, names.get(subject, subject))] += count
    return moved


def fingerprints(findings: Iterable[Diagnostic], folder: str) -> Iterator[tuple[Diagnostic, str]]:
    """Yield each finding with a digest that no other has, and that holds no line number."""
    from hashlib import blake2b

    for finding, key, earlier in numbered(findings, folder):
        yield finding, blake2b(f"{'/'.join(key)}/{earlier}".encode(), digest_size=16).hexdigest()
