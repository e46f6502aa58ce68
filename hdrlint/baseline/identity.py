"""What makes a finding the same finding after an edit, or on another machine."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from hdrlint.engine.diagnostics import Diagnostic
from hdrlint.project.project import Origin

# What a line of tab-separated UTF-8 cannot hold, and what would make it look like a comment.
_AWKWARD = re.compile("[\0-\x1f%\udc80-\udcff]|^#")


class Key(NamedTuple):
    path: str  # from the project's root
    rule: str
    subject: str


@cache
def portable(name: str) -> str:
    """Spell a name the same way on every file system, and safely for a line of text."""
    return _AWKWARD.sub(lambda match: f"%{ord(match[0]) & 0xFF:02X}", normalize("NFC", name))


def key_of(finding: Diagnostic) -> Key:
    return Key(portable(finding.file.name), finding.rule, portable(_subject(finding)))


def _subject(finding: Diagnostic) -> str:
    """A header outranks a symbol, since which of its symbols comes first changes as code moves."""
    target = finding.target
    if target is None:
        return finding.symbol
    if target.origin in (Origin.OWN, Origin.VENDORED):
        return target.name
    if target.system:  # <cstdio> or <stdio.h> is only a matter of the habit that prevails
        has_c_twin = target.system.twin.endswith(".h")
        return f"<{target.system.twin if has_c_twin else target.name}>"
    # The place of a generated or external header differs from one machine to the next.
    return "<{}>".format(finding.header.strip('"<>'))


def tally(findings: Iterable[Diagnostic]) -> Counter[Key]:
    return Counter(map(key_of, findings))


def numbered(findings: Iterable[Diagnostic]) -> Iterator[tuple[Diagnostic, Key, int]]:
    """Yield each finding with its key, and with how many before it had that key."""
    seen: Counter[Key] = Counter()
    for finding in findings:
        key = key_of(finding)
        yield finding, key, seen[key]
        seen[key] += 1


def beyond(known: Counter[Key], findings: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the findings that the known ones do not account for."""
    return [finding for finding, key, earlier in numbered(findings) if earlier >= known[key]]


def renamed(known: Counter[Key], names: Mapping[str, str]) -> Counter[Key]:
    """Follow files to their new names, both as places and as subjects."""
    if not names:
        return known
    moved: Counter[Key] = Counter()
    for (path, rule, subject), count in known.items():
        moved[Key(names.get(path, path), rule, names.get(subject, subject))] += count
    return moved


def fingerprints(findings: Iterable[Diagnostic]) -> Iterator[tuple[Diagnostic, str]]:
    """Yield each finding with a digest that no other has, and that holds no line number."""
    from hashlib import blake2b

    for finding, key, earlier in numbered(findings):
        yield finding, blake2b(f"{'/'.join(key)}/{earlier}".encode(), digest_size=16).hexdigest()
