"""Resolving each use in a file to the headers that can satisfy it."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.analysis.index import Entry, SymbolIndex
from hdrlint.analysis.lookup import Lookup, View
from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.records import Macro
from hdrlint.symbols.macro_index import MacroView
from hdrlint.symbols.records import Form, Kind, Use

_TAG_KINDS = (Kind.CLASS, Kind.FORWARD)
_TAG_FORMS = (Form.TAG, Form.TAG_POINTER)
_PREPROCESSOR_FORMS = (Form.TEST, Form.MACRO)
_MAY_CALL_MACRO = (Form.CALL, Form.MACRO, Form.TEST, Form.UNSPELLED, Form.IN_OWN_MACRO)


class Strength(IntEnum):
    POSSIBLE = 0  # keeps an include that it could not do without
    IMPLIED = 1  # keeps the include that provides it
    SPELLED = 2  # demands one, too


class Need(Struct):
    """A use, and what it resolves to among the things that the file reaches."""

    symbol: str
    use: Use
    strength: Strength
    providers: Mask = 0  # any one satisfies it
    declarers: Mask = 0  # these only declare the class; that will often do
    entries: Sequence[Entry] = ()
    macros: Sequence[tuple[Node, Macro]] = ()
    library: stdlib.LibraryName | None = None
    is_own: bool = False  # the file declares it too


class Resolution(Struct, frozen=True):
    needs: list[Need]
    unresolved: list[Use]
    members: set[str]  # members of the enclosing class, used without `this->`


class LibraryMasks:
    """The system headers that provide each name, of those that the project includes."""

    def __init__(self, index: SymbolIndex) -> None:
        self._graph = index.graph
        self._masks: dict[tuple[str, ...], Mask] = {}

    @property
    def cxx(self) -> Mask:
        return self._graph.mask_where(_is_cxx_header)

    def of(self, headers: tuple[str, ...]) -> Mask:
        if (mask := self._masks.get(headers)) is None:
            mask = 0
            for name in headers:
                mask |= self._graph.header(name).bit
            self._masks[headers] = mask
        return mask


class Resolver:
    def __init__(
        self, index: SymbolIndex, masks: LibraryMasks, node: Node, lookup: Lookup, reach: Mask
    ) -> None:
        self._index = index
        self._masks = masks
        self._node = node
        self._lookup = lookup
        self._reach = reach
        self._cxx = node.has_cxx_syntax
        self._macros = MacroView(index.macros, reach, node)
        self._defines = {define.partition("=")[0] for define in node.flags.defines}

    def resolve_all(self, uses: Sequence[Use]) -> Resolution:
        result = Resolution([], [], set())
        views = self._lookup.view
        for use in uses:
            view = views(use.scope)
            first = use.name.partition("::")[0]
            if first in view.members:
                result.members.add(first)
            elif need := self.resolve(use, view, result.needs):
                result.needs.append(need)
            elif use.name not in self._defines:
                result.unresolved.append(use)
        return result

    def resolve(self, use: Use, view: View, also: list[Need]) -> Need | None:
        name, form = use.name, use.form
        is_preprocessor = form in _PREPROCESSOR_FORMS
        macros = self._macros[name]
        if macros and form not in _MAY_CALL_MACRO:
            macros = [entry for entry in macros if entry[1].parameters is None]
        entries: Sequence[Entry] = ()
        if form is not Form.TEST:
            found = self._lookup.find(name, view)
            name, entries = found.name, found.entries
            if found.aliases:
                also.append(self._need(use.name.partition("::")[0], use, found.aliases, (), None))
            if entries and (not self._cxx or form in _TAG_FORMS):
                is_tag = form in _TAG_FORMS
                entries = [e for e in entries if (e[1].kind in _TAG_KINDS) == is_tag]
        library = None
        if not _is_settled(entries, macros, form):
            library, name = self._library(name, use, view)
        is_option = is_preprocessor and self._index.switched_off.get(name, 0) & self._reach
        if not (entries or macros or library or is_option):
            return None
        need = self._need(name, use, entries, macros, library)
        if is_option:
            need.providers |= is_option
            need.strength = Strength.IMPLIED
        if view.has_unknown_base and form is Form.CALL and library and library.origin != "iso":
            # `connect(...)` in a class that derives from one we cannot see.
            need.strength = min(need.strength, Strength.IMPLIED)
        return need

    def _library(self, name: str, use: Use, view: View) -> tuple[stdlib.LibraryName | None, str]:
        if use.form is Form.TEST and (guarded := stdlib.guarded_by(name)):
            return guarded, name
        if use.form in _TAG_FORMS and "::" not in name:
            return stdlib.lookup(f"struct {name}"), f"struct {name}"
        if name.startswith("std::"):
            return _longest_library_name(name)
        if self._cxx:
            for scope in view.ranks:
                if (
                    scope.startswith("std")
                    and (found := _longest_library_name(f"{scope}::{name}"))[0]
                ):
                    return _with_c_twin(found, name)
        if "::" in name:
            return None, name
        library = stdlib.lookup(name)
        if library is None and self._cxx and use.form is not Form.CALL:
            return stdlib.lookup(f"struct {name}"), name
        return library, name

    def _need(
        self,
        symbol: str,
        use: Use,
        entries: Sequence[Entry],
        macros: Sequence[tuple[Node, Macro]],
        library: stdlib.LibraryName | None,
    ) -> Need:
        this = self._node
        providers = declarers = 0
        is_own = False
        for node, declaration in entries:
            if node is this:
                is_own = True
            elif declaration.kind is Kind.FORWARD:
                declarers |= node.bit
            elif declaration.kind is not Kind.NAMESPACE:
                providers |= node.bit
        for node, _ in macros:
            if node is this:
                is_own = True
            else:
                providers |= node.bit
        if library:
            providers |= self._masks.of(library.providers)
            declarers |= self._masks.of(library.forward)
        strength = Strength.SPELLED
        if is_own or use.form is Form.UNSPELLED or not providers | declarers:
            strength = Strength.POSSIBLE if use.form is Form.UNSPELLED else Strength.IMPLIED
        elif library and library.kind == "guard":  # the file only asks whether it is there
            strength = Strength.IMPLIED
        elif library and library.kind == "function" and not symbol.startswith("std::"):
            # A library function's name that is not called is more often a local that we missed.
            is_called = use.form in (Form.CALL, Form.MACRO, Form.IN_OWN_MACRO)
            strength = Strength.SPELLED if is_called else Strength.IMPLIED
        return Need(symbol, use, strength, providers, declarers, entries, macros, library, is_own)


def _is_cxx_header(node: Node) -> bool:
    return node.system is not None and node.system.family == "c++"


def _is_settled(entries: Sequence[Entry], macros: Sequence[tuple[Node, Macro]], form: Form) -> bool:
    """Whether the project defines a name in every configuration, and so outranks the library."""
    for _, macro in macros:
        if not macro.condition and form is not Form.TEST and macro.name not in (macro.body or ""):
            return True
    for _, declaration in entries:
        if declaration.scope or not (declaration.condition or declaration.kind is Kind.FORWARD):
            return True
    return False


def _longest_library_name(written: str) -> tuple[stdlib.LibraryName | None, str]:
    """Find `std::string` in `std::string::npos`, past namespaces such as `std::chrono`."""
    name, *rest = written.split("::")
    for part in rest:
        name += "::" + part
        library = stdlib.lookup(name)
        if library and library.kind != "namespace":
            return library, name
    return None, written


def _with_c_twin(
    found: tuple[stdlib.LibraryName | None, str], bare: str
) -> tuple[stdlib.LibraryName | None, str]:
    """After `using namespace std`, `printf` is both `std::printf` and the C library's."""
    cxx, symbol = found
    c = stdlib.lookup(bare)
    if cxx is None or c is None:
        return found
    providers = tuple(dict.fromkeys(cxx.providers + c.providers))
    return stdlib.LibraryName(cxx.kind, cxx.origin, providers, cxx.forward), symbol
