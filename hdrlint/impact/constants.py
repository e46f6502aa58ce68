"""Constants that are built at start-up, in every source that reads their header.

    inline const QString EXTENSION = ".txt";

The scanner sees a call in an initialiser, but only the type says whether this runs a constructor.
"""

from hdrlint import stdlib
from hdrlint.scanner.records import Kind, Trait
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.implicit_uses import type_words


def constructs_objects(header: FileFacts) -> bool:
    """Whether a header defines a variable of a type that is not shown to be trivial."""
    pending = [
        each.signature
        for each in (header.symbols.declarations if header.node.has_cxx_syntax else ())
        if each.kind is Kind.VARIABLE and each.traits & Trait.DEFINITION
        if not each.traits & (Trait.CONSTEXPR | Trait.TEMPLATE)
    ]
    seen: set[str] = set()
    while pending:
        if "*" in (signature := pending.pop()):
            continue
        for word in type_words(signature) - seen:
            seen.add(word)
            if known := stdlib.lookup(word):
                if word.startswith("std::") and known.kind == "type" and not word.endswith("_t"):
                    return True
                continue
            declared = [each for _, each in header.lookup.visible(word)]
            defined = [each for each in declared if each.kind is not Kind.FORWARD]
            if not defined and (declared or _is_spelled_like_a_class(word)):
                return True
            for each in defined:
                if not {"()", f"~{word}"}.isdisjoint(each.members or ()):
                    return True
                if each.kind in (Kind.CLASS, Kind.ALIAS):  # bases, members, or what it stands for
                    pending += [each.signature, each.held]
    return False


def _is_spelled_like_a_class(word: str) -> bool:
    return word[0].isupper() and not word.isupper()
