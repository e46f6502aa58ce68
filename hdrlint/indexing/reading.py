"""A library's files, joined by their includes and scanned as a project's are."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain

from hdrlint import stdlib
from hdrlint.base.errors import UserError
from hdrlint.base.packing import unpack
from hdrlint.engine.jobs import Outlining, Scanning
from hdrlint.graph.model import Edge, FileKind, Node
from hdrlint.graph.numbering import Numbering
from hdrlint.graph.reach import Reach
from hdrlint.preprocessor.records import Include, Outline
from hdrlint.project.languages import Language, Role, classify, is_c_family
from hdrlint.project.patterns import Patterns
from hdrlint.project.source import Sources, from_path, to_path
from hdrlint.scanner.macro_index import MacroIndex
from hdrlint.scanner.records import Symbols
from hdrlint.scanner.visible_macros import MacroSources


class Library:
    """Each node's bit is that of its part in the table, so masks here are sets of parts."""

    def __init__(self, folders: Sequence[str], patterns: Patterns) -> None:
        self._folders = [os.path.abspath(folder) for folder in folders]
        # <QtCore/QTimer> is found from above the folder that <QTimer> is found in.
        parents = (os.path.dirname(f) for f in self._folders if os.path.basename(f) != "include")
        self._roots = list(dict.fromkeys([*self._folders, *parents]))
        self._patterns = patterns
        self._sources = Sources({}, ())
        self._known: dict[str, Node] = {}  # by real path, or by name if it is not the library's
        self.numbering = Numbering()
        self.reach = Reach()
        self.nodes: list[Node] = []
        self.spellings: dict[Node, list[str]] = {}  # of the headers that were asked for
        for folder in folders:
            if not os.path.isdir(folder):
                raise UserError(f"{folder}: no such folder")
        for path in chain.from_iterable(_headers_in(each, patterns) for each in self._folders):
            if (node := self._file(path)) and (spellings := list(self._spellings_of(path))):
                self.spellings.setdefault(node, []).extend(spellings)
        if not self.spellings:
            raise UserError(f"no {'matching ' if patterns else ''}headers in {', '.join(folders)}")
        for node in self.nodes:
            self._connect(node)
        self.files = [node for node in self.nodes if node.kind.has_text]
        self.symbols = dict(zip(self.files, self._scan(), strict=True))

    def text(self, node: Node) -> str:
        return self._sources.text(node.path)

    def _spellings_of(self, path: str) -> Iterator[str]:
        for root in self._roots:
            name = os.path.relpath(path, root).replace(os.sep, "/")
            if not name.startswith("../") and name.isprintable() and not _is_standard(name):
                yield from_path(name)

    def _file(self, path: str) -> Node | None:
        """Return the node of a file, unless it is no source text."""
        real = os.path.realpath(path)
        if real not in self._known:
            outline = unpack(Outlining(self._sources, [real])(0), Outline)
            if outline.problem:
                return None
            name = min(self._spellings_of(path), key=len, default=os.path.basename(path))
            node = Node(name, FileKind.INCLUDED_FILE, path, outline)
            is_cxx = classify(name)[1] is Language.CXX or "." not in node.basename
            node.language = Language.CXX if is_cxx else Language.C
            self._add(real, node)
        return self._known[real]

    def _outside(self, name: str) -> Node:
        if name not in self._known:
            system = stdlib.header(name)
            kind = FileKind.SYSTEM_HEADER if system else FileKind.UNKNOWN_HEADER
            self._add(name, Node(name, kind, system=system))
        return self._known[name]

    def _add(self, key: str, node: Node) -> None:
        self._known[key] = node
        self.nodes.append(node)
        self.numbering.add(node)

    def _connect(self, node: Node) -> None:
        for include in node.outline.includes:
            if include.delimiter and include.name.isprintable():
                target = self._find(node, include) or self._outside(include.name)
                node.edges.append(edge := Edge(node, target, include, include.condition))
                target.includers.append(edge)
                if target.parent is None and target not in self.spellings:
                    target.parent = node

    def _find(self, node: Node, include: Include) -> Node | None:
        own = [node.folder] if include.delimiter == '"' else []
        roots = own if _is_standard(include.name) else [*own, *self._roots]
        paths = (os.path.normpath(os.path.join(root, to_path(include.name))) for root in roots)
        path = next(filter(os.path.isfile, paths), None)
        is_left_out = (
            self._patterns.match(include.name) is False or include.keyword == "include_next"
        )
        return self._file(path) if path and not is_left_out else None

    def _scan(self) -> Iterator[Symbols]:
        """A part that is never included alone has its macros from the header that leads to it."""
        maybe, jobs = self.reach.maybe, []
        for node in self.files:
            top = node
            while top.parent:
                top = top.parent
            first = (edge.source for edge in top.includers[:1])
            jobs.append((node, MacroSources(maybe(node), maybe(next(first, top)), ())))
        scanning = Scanning(self._sources, MacroIndex(self.numbering), jobs)
        return (unpack(scanning(number), Symbols) for number in range(len(jobs)))


def _is_standard(name: str) -> bool:
    system = stdlib.header(name)
    return system is not None and system.listed


def _headers_in(folder: str, patterns: Patterns) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            path = os.path.join(parent, name)
            is_header = is_c_family(name) and classify(name)[0] is Role.HEADER
            is_wanted = (
                not patterns or os.path.relpath(path, folder).replace(os.sep, "/") in patterns
            )
            if (is_header or "." not in name) and is_wanted:
                yield path
