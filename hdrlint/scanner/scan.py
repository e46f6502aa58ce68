"""The scan of one file, from its text to its `Symbols`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice, pairwise

from hdrlint.graph.model import Node
from hdrlint.preprocessor.conditions import conjoin
from hdrlint.preprocessor.lexer import Position, Text, is_name, offset_of, tokenize
from hdrlint.preprocessor.records import Branch, Macro, Outline
from hdrlint.preprocessor.replacements import body_tokens, parameter_names
from hdrlint.scanner import keywords
from hdrlint.scanner.declarations import Parser
from hdrlint.scanner.effort import Effort
from hdrlint.scanner.keywords import Dialect
from hdrlint.scanner.loose_code import loose_names, pragma_names, quoted_names
from hdrlint.scanner.recorder import Recorder
from hdrlint.scanner.records import Form, Symbols, Use
from hdrlint.scanner.stream import Piece, Stream, UnbalancedError, read_pieces
from hdrlint.scanner.uses import Gathered, Walker
from hdrlint.scanner.visible_macros import VisibleMacros

_HEADER_TEST = re.compile(r"__has_include\w* ?\([^)]*\)")
_LIBRARY_MACRO = re.compile(r"[A-Z][A-Z0-9_]{2,}|offsetof|assert|errno")
_PIECE = re.compile(r"\w+")
_LOOSE_TOKEN = re.compile(r"\w+|::|[(;]", re.ASCII)
# Objective-C and CUDA, whose syntax the parser may take for something else.
_OTHER_LANGUAGES = frozenset({"@", "__global__", "__device__"})
_OBJECTIVE_C = frozenset({"interface", "protocol", "class", "implementation"})


def scan(node: Node, text: Text, macros: VisibleMacros) -> Symbols:
    if not node.is_scanned:
        return _words_only(text)
    dialect = keywords.CXX if node.has_cxx_syntax else keywords.C
    found = Gathered()
    pieces, aside = read_pieces(text, node.outline)
    effort = Effort(len(text.code))
    stream = Stream(pieces, macros, effort)
    recorder = Recorder(stream, dialect, Walker(stream, dialect, found))
    parser = Parser(recorder)
    try:
        parser.read_file()
    except UnbalancedError as error:
        recorder.note_fault(error.opening, "a bracket is never closed")
    tokens = stream.tokens
    if recorder.is_malformed or parser.imports or not _OTHER_LANGUAGES.isdisjoint(tokens):
        recorder.walker.mention(tokens)
    for piece in aside:
        recorder.walker.mention(piece.tokens)
        found.members.update(filter(is_name, piece.tokens))
    for arguments in stream.dropped:
        recorder.walker.mention(arguments)
    dropped = {name for arguments in stream.dropped for name in loose_names(arguments)[0]}
    in_pragmas = [*quoted_names(tokens), *_pragma_names(node.outline)]
    found.mentions.update(in_pragmas)
    for branch in node.outline.branches:
        for use in _tested_names(text, branch):
            found.add(use)
    if node.is_header:
        for use in _macros_in_macros(node, text, macros):
            found.add(use)
    else:
        _walk_own_macros(node, text, macros, dialect, effort, found)
    written = [*chain.from_iterable(piece.tokens for piece in (*pieces, *aside)), ""]
    return Symbols(
        declarations=tuple(recorder.declarations),
        uses=tuple(sorted(found.uses.values(), key=lambda use: use.position)),
        members=frozenset(found.members),
        mentions=frozenset(found.mentions),
        dropped=frozenset(dropped - stream.pasted - dialect.keywords),
        pieces=frozenset(filter(_PIECE.fullmatch, stream.pasted)),
        implied=frozenset(found.implied),
        local_directives=tuple(found.directives),
        enclosed_includes=_includes_within(node, stream, parser.statements),
        wrapped_includes=_includes_within(node, stream, parser.linkage_blocks),
        namespaced_includes=_includes_within(node, stream, parser.namespaces),
        pragmas=tuple(_pragmas(tokens)),
        includes_start=parser.includes_start and stream.position(parser.includes_start),
        runs_code=recorder.runs_code,
        has_running_template=recorder.has_running_template,
        has_unknown_macro_call=recorder.has_unknown_macro_call or recorder.is_malformed,
        is_malformed=recorder.is_malformed,
        fault=recorder.fault,
        purview_start=parser.purview_start and stream.position(parser.purview_start),
        imports=tuple(parser.imports),
        is_objective_c="@" in tokens and tokens[tokens.index("@") + 1] in _OBJECTIVE_C,
        words=_joined(written + in_pragmas),
        called=_joined(compress(written, map("(".__eq__, islice(written, 1, None)))),
    )


def _words_only(text: Text) -> Symbols:
    """In another language there is no telling code from a comment or a string: any word counts."""
    tokens = _LOOSE_TOKEN.findall(text.code)
    words = frozenset(filter(is_name, tokens))
    return Symbols(
        members=words,
        mentions=(words | loose_names(tokens)[0]) - keywords.ISO_C,
        pieces=frozenset(filter(_PIECE.fullmatch, tokens)),
        local_directives=("std",) if "namespace std" in text.code else (),
        words=_joined(words),
        called=_joined(compress(tokens, map("(".__eq__, islice(tokens, 1, None)))),
    )


def _joined(tokens: Iterable[str]) -> str:
    return " ".join(filter(is_name, set(tokens)))


def _pragma_names(outline: Outline) -> Iterator[str]:
    for pragma in outline.pragmas:
        if pragma.keyword == "pragma":
            yield from pragma_names(pragma.text)
        elif pragma.keyword == "line":
            yield from pragma_names(f"line {pragma.text}")


def _pragmas(tokens: Sequence[str]) -> Iterator[str]:
    """Yield the start of each `_Pragma("pack(1)")` and `__pragma(pack(1))`."""
    if "_Pragma" in tokens or "__pragma" in tokens:
        for index, token in enumerate(tokens):
            if token == "_Pragma" and tokens[index + 2].startswith('"'):
                yield tokens[index + 2].strip('"').strip()
            elif token == "__pragma":
                yield " ".join(tokens[index + 2 : index + 5])


def _directive_tokens(text: Text, position: Position) -> list[str]:
    """Return the tokens of a directive's first line, so that indexes add up to positions."""
    start = offset_of(position)
    end = text.code.find("\n", start)
    return tokenize(text.code[start : end if end >= 0 else None])


def _tested_names(text: Text, branch: Branch) -> Iterator[Use]:
    if not branch.test:
        return
    written = _directive_tokens(text, branch.position)
    outer = branch.condition[:-1]
    tokens = tokenize(_HEADER_TEST.sub("0", branch.test))
    for index, token in enumerate(tokens):
        is_feature = (
            index > 1 and tokens[index - 1] == "(" and tokens[index - 2].startswith("__has_")
        )
        if is_name(token) and token != "defined" and not is_feature:
            ordinal = written.index(token, 2) if token in written[2:] else 0
            yield Use(token, "", Form.TEST, branch.position + ordinal, outer)


def _placeholders(macro: Macro, tokens: Sequence[str]) -> set[str]:
    """Return the words in a macro's body that are no names: parameters, and what is pasted."""
    pasted = (pair for pair in pairwise(tokens) if "##" in pair) if "##" in tokens else ()
    return set(parameter_names(macro)).union(*pasted)


def _macros_in_macros(node: Node, text: Text, macros: VisibleMacros) -> Iterator[Use]:
    """A header answers for the macros that its macros use. Other names in them are looked up
    wherever they are expanded, so they only keep includes."""
    done = {macro.name for macro in node.outline.macros}
    for macro in node.outline.macros:
        if not macro.body or macro.body[0].isdigit():
            continue
        body = body_tokens(macro.body)
        words = set(body) - done - _placeholders(macro, body)
        names = macros.names_among(words) | {w for w in words if _LIBRARY_MACRO.fullmatch(w)}
        written = _directive_tokens(text, macro.position) if names else []
        for name in sorted(names.intersection(written)):
            position = macro.position + written.index(name)
            yield Use(name, "", Form.IN_OWN_MACRO, position, macro.condition)
        done |= set() if macro.condition else words


def _walk_own_macros(
    node: Node, text: Text, macros: VisibleMacros, dialect: Dialect, effort: Effort, found: Gathered
) -> None:
    """What a source file's own macros use, the file uses, provided that it expands them."""
    used = {use.name: use for use in reversed(found.uses.values()) if use.form is Form.MACRO}
    for macro in reversed(node.outline.macros):  # a macro's helpers are usually defined above it
        if macro.body and macro.name in used:
            inner = _walk_macro(macro, text, macros, dialect, effort)
            site = used[macro.name]
            condition = conjoin(macro.condition, site.condition)
            for use in inner.uses.values():
                use = Use(use.name, use.scope, Form.IN_OWN_MACRO, use.position, condition)
                found.add(use)
                used.setdefault(use.name, use)


def _walk_macro(
    macro: Macro, text: Text, macros: VisibleMacros, dialect: Dialect, effort: Effort
) -> Gathered:
    tokens = _directive_tokens(text, macro.position)
    start = tokens.index(")") + 1 if macro.parameters is not None and ")" in tokens else 3
    stream = Stream([Piece(tokens[start:], macro.position + start, ())], macros, effort)
    inner = Gathered()
    walker = Walker(stream, dialect, inner)
    parameters = _placeholders(macro, tokens)
    for name in parameters:
        walker.declare(name)
    try:
        walker.walk(0, stream.end, "")
    except UnbalancedError:
        inner.uses.clear()
    unfit = (Form.FROM_MACRO, Form.TAG, Form.TAG_POINTER)
    inner.uses = {
        key: use
        for key, use in inner.uses.items()
        if use.form not in unfit and use.name not in parameters
    }
    return inner


def _includes_within(
    node: Node, stream: Stream, ranges: Sequence[tuple[int, int]]
) -> tuple[Position, ...]:
    outline = node.outline
    late = [include.position for include in outline.includes if include.line > outline.code_line]
    inside: list[Position] = []
    for first, last in ranges if late else ():
        bounds = (bisect_left(late, stream.position(index)) for index in (first, last))
        inside += late[slice(*bounds)]
    return tuple(inside)
