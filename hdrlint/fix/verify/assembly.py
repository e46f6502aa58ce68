"""Decides whether two compilations of one source mean the same, from their assembly.

Assembly text has one shape for ELF, COFF and Mach-O, and names what an object file leaves to
relocations. Compilers number their own labels (`.L7`, `.LC3`, `count.0`) across the whole
translation unit, so any edit renumbers them. Here a label in code becomes its position in its
function, and a numbered constant, variable or function becomes a digest of what it holds.

Nothing is linked. If every unit keeps its code and its definitions, every program links as it did,
in the project or outside it. A weak definition counts too, since nothing here refers to this one:

    #include "pool-inl.h"
    template class Pool<int>;

The only definitions that may go are local ones that nothing uses, with what only they needed. The
only ones that may come are local constants that nothing uses, as <algorithm> has a few.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from itertools import zip_longest

from msgspec import Struct

INITIALISERS = "the list of initialisers"

_SECTION_KINDS = {
    "initialisers": re.compile(r"\.(init_array|fini_array|ctors|dtors)|__DATA,__mod_(init|term)"),
    "ignored": re.compile(r"\.(gcc_except|xdata|debug|note)|__TEXT,__gcc_except"),
    "linker options": re.compile(r"\.drectve"),
    "code": re.compile(r"\.text|.*pure_instructions"),
}
_READ_ONLY = re.compile(r"\.rodata|\.rdata|__TEXT,__const")
_PLAIN_SECTIONS = frozenset({".text", ".data", ".bss"})
_LINKAGES = {
    ".globl": "global",
    ".weak": "weak",
    ".weak_definition": "weak",
    ".weak_def_can_be_hidden": "weak",
    ".hidden": "hidden",
    ".private_extern": "hidden",
    ".local": "local",
}
# Directives that define a symbol with no label, and which of their operands is its name.
_NAME_OPERAND = {".comm": 0, ".lcomm": 0, ".set": 0, ".tbss": 0, ".zerofill": 2}
_BOOKKEEPING = re.compile(
    r"\.(cfi_|seh_|size|type|def|scl|endef|align|p2align|file|ident|build_version|addrsig"
    r"|subsections|linkonce|loh|data_region|end_data_region|weak_reference|att_syntax)|[#;]"
)
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[A-Za-z_.][\w.$]*')
_NUMBERED = re.compile(r".*(\.\d+|__cxx_global_(var_init|array_dtor))$")
_UNNAMED_TYPE = re.compile(r"\d+\._anon_\d+")
_EXPORT = re.compile(r'-export:([^\s",]+)')


def comparable_flags(is_c: bool) -> tuple[str, ...]:
    """Return what GCC and Clang need, after a build's own flags, to give comparable code."""
    return (
        *("-O0", "-g0", "-fno-lto", "-fdiagnostics-color=never"),
        # To many compilers, a function that has lost its declaration is only worth a warning.
        *(["-Werror=implicit-function-declaration"] if is_c else []),
        # The route by which a header is found changes its `__FILE__`.
        *('-D__FILE__="file"', "-Wno-builtin-macro-redefined"),
        # <iostream>'s initialiser may come and go. This turns it into a function declaration.
        "-D__ioinit=__ioinit()",
    )


class Listing:
    """The definitions in one assembly file."""

    def __init__(self, text: str) -> None:
        self.linkage: dict[str, set[str]] = defaultdict(set)
        self.constants: set[str] = set()
        self._is_read_only = False
        self._bodies: dict[str, list[str]] = {INITIALISERS: []}
        self._aliases: dict[str, list[str]] = defaultdict(list)
        self._stand_ins: dict[str, str] = {}
        self._private_prefixes = ("L", "l") if ".build_version" in text else (".L",)
        self._section = "code"
        # A jump table interrupts its function, so each kind of section has its own open body.
        self._open: dict[str, list[str]] = defaultdict(list)
        self._open["initialisers"] = self._bodies[INITIALISERS]
        for line in _UNNAMED_TYPE.sub("unnamed", text).split("\n"):
            self._read(line.strip())

    @cached_property
    def definitions(self) -> dict[str, str]:
        return {name: self._resolved(name) for name in self._bodies if not self._is_numbered(name)}

    def reached_from(self, names: Iterable[str]) -> set[str]:
        """Return some symbols, with all that they refer to however indirectly, and its aliases."""
        pending, reached = list(names), set()
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += _TOKEN.findall("\n".join(self._bodies.get(name, ())))
                pending += self._aliases[name]
        return reached

    def is_strong(self, name: str) -> bool:
        return "global" in self.linkage[name] and "weak" not in self.linkage[name]

    def _read(self, line: str) -> None:
        if not line:
            return
        word, *rest = line.split(maxsplit=1)
        operands = rest[0] if rest else ""
        if word.endswith(":"):
            self._label(word[:-1])
        elif word == ".section" or word in _PLAIN_SECTIONS:
            self._enter(operands or word)
        elif word in _LINKAGES:
            self.linkage[operands].add(_LINKAGES[word])
        elif word in _NAME_OPERAND:
            parts = [part.strip() for part in operands.split(",")]
            name = parts.pop(_NAME_OPERAND[word])
            self._bodies[name] = [f"{word} {','.join(parts)}"]
            if word == ".set":
                self._aliases["".join(parts)].append(name)
        elif operands.startswith("= "):
            self._bodies[word] = [operands]
            self._aliases[operands.removeprefix("= ")].append(word)
        elif self._section == "linker options":
            for name in _EXPORT.findall(operands):
                self.linkage[name].add("exported")
        elif not _BOOKKEEPING.match(word):
            self._open[self._section].append(f"{word} {operands}")

    def _enter(self, section: str) -> None:
        kinds = (kind for kind, pattern in _SECTION_KINDS.items() if pattern.match(section))
        self._section = next(kinds, "data")
        self._is_read_only = bool(_READ_ONLY.match(section))
        if comdat := re.search(r",discard,([^,]+)", section):  # how COFF says "weak"
            self.linkage[comdat[1]].add("weak")

    def _label(self, name: str) -> None:
        if self._section == "code" and name.startswith(self._private_prefixes):
            self._stand_ins[name] = f"<line {len(self._open['code'])}>"
        elif self._section in ("code", "data"):
            self._open[self._section] = self._bodies.setdefault(name, [])
            self.constants.update([name] if self._is_read_only else ())

    def _is_numbered(self, name: str) -> bool:
        return name.startswith(self._private_prefixes) or _NUMBERED.match(name) is not None

    def _resolved(self, name: str) -> str:
        return _TOKEN.sub(lambda token: self._stand_in(token[0]), "\n".join(self._bodies[name]))

    def _stand_in(self, token: str) -> str:
        if token not in self._stand_ins:
            if token in self._bodies and self._is_numbered(token):
                self._stand_ins[token] = "<itself>"  # ends the recursion in a jump table
                self._stand_ins[token] = (
                    f"<{sha256(self._resolved(token).encode()).hexdigest()[:12]}>"
                )
            else:
                self._stand_ins[token] = token
        return self._stand_ins[token]


class Difference(Struct, frozen=True):
    """What an edit did to a translation unit: the first thing of each kind, or nothing."""

    change: str = ""  # to its code or data
    loss: str = ""  # of a definition that the linker may need


def compare(old_text: str, new_text: str) -> Difference:
    if old_text == new_text:
        return Difference()
    old, new = Listing(old_text), Listing(new_text)
    return Difference(_change(old, new), _loss(old, new))


def _change(old: Listing, new: Listing) -> str:
    before, after = old.definitions, new.definitions
    for name in sorted(before.keys() & after.keys()):
        if before[name] != after[name]:
            return f"{name} differs: {_first_difference(before[name], after[name])}"
        if old.linkage[name] != new.linkage[name]:
            return f"{name} was {sorted(old.linkage[name])}, and is {sorted(new.linkage[name])}"
    # All else is as it was, so nothing refers to these.
    local_constants = {name for name in new.constants if new.linkage[name] <= {"local"}}
    appeared = after.keys() - before.keys() - local_constants
    return f"{min(appeared)} appears" if appeared else ""


def _loss(old: Listing, new: Listing) -> str:
    gone = old.definitions.keys() - new.definitions.keys()
    if not gone:
        return ""
    if dangling := gone & new.reached_from(new.definitions):
        return f"{min(dangling)} is still used, and no longer defined"
    weak = {name for name in gone if "weak" in old.linkage[name]}
    strong = set(filter(old.is_strong, gone))
    unneeded = old.reached_from(gone - weak - strong)
    # Each unit has its own `DW.ref.` pointers, for the exception tables that are not compared.
    lost = strong | {name for name in weak - unneeded if not name.startswith("DW.ref.")}
    return f"{min(lost)} is no longer defined" if lost else ""


def _first_difference(before: str, after: str) -> str:
    pairs = zip_longest(before.split("\n"), after.split("\n"), fillvalue="")
    old, new = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    return f"`{old}` became `{new}`"
