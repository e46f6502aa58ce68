"""Resolving each use in a file to the headers that can satisfy it."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.records import Macro
from hdrlint.scanner.macro_index import MacroView
from hdrlint.scanner.records import Form, Kind, Use
from hdrlint.sema.index import Entry, SymbolIndex
from hdrlint.sema.lookup import Lookup, ScopeView
from hdrlint.stdlib.traits import NESTED_NAMESPACES

_TAG_KINDS = (Kind.CLASS, Kind.FORWARD)
_TAG_FORMS = (Form.TAG, Form.TAG_POINTER)
_PREPROCESSOR_FORMS = (Form.TEST, Form.MACRO)
_MAY_CALL_MACRO = (Form.CALL, Form.MACRO, Form.TEST, Form.FROM_MACRO, Form.IN_OWN_MACRO)


class Strength(IntEnum):
    POSSIBLE = 0  # keeps an include that it could not do without
    IMPLIED = 1  # keeps the include that provides it
    SPELLED = 2  # demands one, too


class Reference(Struct):
    """A use, and what it resolves to among the things that the file reaches."""

    symbol: str
    use: Use
    strength: Strength
    providers: Mask = 0  # any one satisfies it
    declarers: Mask = 0  # these only declare the class; that will often do
    entries: Sequence[Entry] = ()
    macros: Sequence[tuple[Node, Macro]] = ()
    stdlib_name: stdlib.StdlibName | None = None
    is_own: bool = False  # the file declares it too

    @property
    def has_stand_in(self) -> bool:
        """Whether the project has a name of the library too. A macro that wraps it is none."""
        macros = (macro for _, macro in self.macros if macro.name not in (macro.body or ""))
        return bool(self.entries) or any(macros)


class Resolution(Struct, frozen=True):
    references: list[Reference]
    unresolved: list[Use]
    members: set[str]  # members of the enclosing class, used without `this->`


class StdlibMasks:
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
        self, index: SymbolIndex, masks: StdlibMasks, node: Node, lookup: Lookup, reach: Mask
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
                # Only a type hides a name before `::` or after `struct`, and this may be none.
                is_type = "::" in use.name or use.form in _TAG_FORMS
                is_in_sight = is_type or first in view.dependent
                if is_in_sight and (reference := self.resolve(use, view, [])):
                    reference.strength = min(reference.strength, Strength.IMPLIED)
                    result.references.append(reference)
            elif reference := self.resolve(use, view, result.references):
                result.references.append(reference)
            elif use.name not in self._defines:
                result.unresolved.append(use)
        return result

    def resolve(self, use: Use, view: ScopeView, also: list[Reference]) -> Reference | None:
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
                also.append(
                    self._reference(use.name.partition("::")[0], use, found.aliases, (), None)
                )
            if entries and (not self._cxx or form in _TAG_FORMS):
                is_tag = form in _TAG_FORMS
                entries = [e for e in entries if (e[1].kind in _TAG_KINDS) == is_tag]
        stdlib_name = None
        if not _is_settled(entries, macros, form):
            stdlib_name, name = self._in_stdlib(name, use, view)
        is_option = is_preprocessor and self._index.switched_off.get(name, 0) & self._reach
        if not (entries or macros or stdlib_name or is_option):
            return None
        reference = self._reference(name, use, entries, macros, stdlib_name)
        if is_option:
            reference.providers |= is_option
            reference.strength = Strength.IMPLIED
        if stdlib_name and form is Form.CALL and self._may_call_another(use, stdlib_name, view):
            reference.strength = min(reference.strength, Strength.IMPLIED)
        return reference

    def _may_call_another(self, use: Use, name: stdlib.StdlibName, view: ScopeView) -> bool:
        """Whether what looks like a call of the library may find a function by its arguments, or
        a member of a base that is out of sight: `copy(from, to)`, `connect(...)`."""
        if view.has_unknown_base and name.origin != "iso":
            return True
        if not self._cxx or "::" in use.name:
            return False
        nested = (stdlib.lookup(f"{scope}::{use.name}") for scope in NESTED_NAMESPACES)
        return any(
            other and self._masks.of(other.providers) & self._reach for other in nested
        ) or any(
            declaration.kind is Kind.FUNCTION and declaration.scope not in view.ranks
            for _, declaration in self._lookup.visible(use.name)
        )

    def _in_stdlib(
        self, name: str, use: Use, view: ScopeView
    ) -> tuple[stdlib.StdlibName | None, str]:
        if use.form is Form.TEST and (guarded := stdlib.guarded_by(name)):
            return guarded, name
        if use.form in _TAG_FORMS and "::" not in name:
            return stdlib.lookup(f"struct {name}"), f"struct {name}"
        if name.startswith("std::"):
            return longest_stdlib_name(name)
        if self._cxx:
            for scope in view.ranks:
                if (
                    scope.startswith("std")
                    and (found := longest_stdlib_name(f"{scope}::{name}"))[0]
                ):
                    return _with_c_twin(found, name)
        if "::" in name:
            return None, name
        stdlib_name = stdlib.lookup(name)
        if stdlib_name is None and self._cxx and use.form is not Form.CALL:
            return stdlib.lookup(f"struct {name}"), name
        return stdlib_name, name

    def _reference(
        self,
        symbol: str,
        use: Use,
        entries: Sequence[Entry],
        macros: Sequence[tuple[Node, Macro]],
        stdlib_name: stdlib.StdlibName | None,
    ) -> Reference:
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
        if stdlib_name:
            providers |= self._masks.of(stdlib_name.providers)
            declarers |= self._masks.of(stdlib_name.forward)
        strength = Strength.SPELLED
        if is_own or use.form is Form.FROM_MACRO or not providers | declarers:
            strength = Strength.POSSIBLE if use.form is Form.FROM_MACRO else Strength.IMPLIED
        elif stdlib_name and stdlib_name.kind == "guard":  # the file only asks whether it is there
            strength = Strength.IMPLIED
        elif stdlib_name and stdlib_name.kind == "function" and not symbol.startswith("std::"):
            # A library function's name that is not called is more often a local that we missed.
            is_called = use.form in (Form.CALL, Form.MACRO, Form.IN_OWN_MACRO)
            strength = Strength.SPELLED if is_called else Strength.IMPLIED
        return Reference(
            symbol, use, strength, providers, declarers, entries, macros, stdlib_name, is_own
        )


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


def longest_stdlib_name(written: str) -> tuple[stdlib.StdlibName | None, str]:
    """Find `std::string` in `std::string::npos`, past namespaces such as `std::chrono`."""
    name, *rest = written.split("::")
    for part in rest:
        name += "::" + part
        stdlib_name = stdlib.lookup(name)
        if stdlib_name and stdlib_name.kind != "namespace":
            return stdlib_name, name
    return None, written


def _with_c_twin(
    found: tuple[stdlib.StdlibName | None, str], bare: str
) -> tuple[stdlib.StdlibName | None, str]:
    """After `using namespace std`, `printf` is both `std::printf` and the C library's."""
    cxx, symbol = found
    c = stdlib.lookup(bare)
    if cxx is None or c is None:
        return found
    providers = tuple(dict.fromkeys(cxx.providers + c.providers))
    return stdlib.StdlibName(cxx.kind, cxx.origin, providers, cxx.forward), symbol
