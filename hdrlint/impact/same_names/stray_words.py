"""The same names, should the scanner have misread: a word is enough for a doubt.

    #include "limits.h"  // declares `limit`
    #ifdef TESTING
    int limit = 1;       // so the `limit` below looks like a local, and in most builds is not
    #endif

The other mechanisms trust what each word was taken for. This one knows only which words a file
holds. It never keeps an include from being reported, only its removal from being safe.
"""

from collections.abc import Iterator, Set

from hdrlint.graph.model import Node
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.replay import Loss, Replay
from hdrlint.project.conventions import may_be_flag
from hdrlint.scanner.keywords import CXX
from hdrlint.scanner.records import Form, Kind, Trait
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.project_facts import ProjectFacts

_NO_ENTITY = (Kind.FORWARD, Kind.NAMESPACE, Kind.DIRECTIVE)
_TELLING_PIECE = 3  # a shorter word begins or ends too many names


class StrayWords:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts

    def losses(self, replay: Replay) -> Iterator[Loss]:
        file = self._facts[replay.root]
        gone = [node for node in replay.gone if node.kind.has_text and not node.is_opaque]
        if not gone:
            return
        symbols = file.symbols
        words = set(symbols.words.split()) - symbols.members - symbols.dropped - CXX.keywords
        unknown, pieces = self._unexplained(replay, file), self._pieces(file)
        for header in gone:
            if names := (
                self._taken(replay, file, header, words)
                or self._hidden(header, unknown)
                or self._pasted(header, pieces)
            ):
                hazard = Hazard(HazardKind.LOST_NAME, replay.root, name=min(names))
                yield replay.loss(hazard, replay.gone[header], [header])

    def _taken(self, replay: Replay, file: FileFacts, header: Node, words: Set[str]) -> set[str]:
        """Return the words of a file that a header declares in its sight, and no other does."""
        declared = self._facts[header].declarations_of
        # A use that leads to the header is `lost_names`'s to judge, which knows its conditions.
        judged = {
            each.use.name.rpartition("::")[2]
            for each in file.resolution.references
            if each.providers & header.bit
        }
        scopes = {"", *(use.scope for use in file.symbols.uses)}
        staying = replay.after.headers & ~replay.root.bit
        return {
            name
            for name in (declared.keys() & words) - judged
            for each in declared[name]
            if each.kind not in _NO_ENTITY and not each.traits & (Trait.NESTED | Trait.QUALIFIED)
            if any(f"{scope}::".startswith(f"{each.scope}::") or not each.scope for scope in scopes)
            if not any(
                other.scope == each.scope and (node.bit & staying or node is replay.root)
                for node, other in file.lookup.visible(name)
            )
        }

    def _unexplained(self, replay: Replay, file: FileFacts) -> set[str]:
        """Return the names of a source that none of its headers seems to declare."""
        if replay.root.is_header or replay.before.headers & self._facts.opaque:
            return set()
        return {use.name for use in file.unknown_uses if use.form is not Form.TEST}

    def _hidden(self, header: Node, unknown: Set[str]) -> set[str]:
        """Return those that a header may declare by some macro, or that a `-D` may lead to it."""
        words = set(self._facts[header].symbols.words.split()) if unknown else set()
        return {name for name in unknown if name in words or (words and _may_hold_flag(name))}

    def _pieces(self, file: FileFacts) -> tuple[str, ...]:
        """Return the words that mean nothing alone, if a macro with no text may paste them."""
        if not any(use.form is Form.CALL and use.name.isupper() for use in file.unknown_uses):
            return ()
        words = {use.name for use in file.unknown_uses} | file.symbols.mentions
        explains = self._facts.libraries[file.node].explains
        return tuple(
            word
            for word in words
            if len(word) >= _TELLING_PIECE
            if not (file.lookup.visible(word) or file.macros[word] or explains(word))
        )

    def _pasted(self, header: Node, pieces: tuple[str, ...]) -> set[str]:
        """`REGISTER(png)` may come to `png_init`."""
        names = self._facts[header].declared if pieces else ()
        guard = header.outline.guard and header.outline.guard.defined
        return {n for n in names if n != guard and (n.startswith(pieces) or n.endswith(pieces))}


def _may_hold_flag(name: str) -> bool:
    """Match `ARCH`, and `init_ARCH` as pasting leaves it where the flag is not known."""
    return may_be_flag(name) or may_be_flag(name.rpartition("_")[2])
