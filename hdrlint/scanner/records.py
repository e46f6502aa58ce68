"""The vocabulary of the scan."""

from enum import IntEnum
from typing import Final

from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.records import Record


class Kind(IntEnum):
    FUNCTION = 0
    VARIABLE = 1
    ENUMERATOR = 2
    CLASS = 3  # a struct, union or enum too, with its body
    FORWARD = 4  # the same without a body
    ALIAS = 5  # a typedef, alias or concept
    USING = 6  # `using other::name;`
    NAMESPACE = 7
    NAMESPACE_ALIAS = 8
    DIRECTIVE = 9  # `using namespace name;`


class Trait:
    """Bits of `Declaration.traits`. Plain integers, as `enum.Flag` is slow to combine."""

    DEFINITION: Final = 1 << 0
    STATIC: Final = 1 << 1
    INLINE: Final = 1 << 2
    EXTERN: Final = 1 << 3
    CONSTANT: Final = 1 << 4  # the object itself, not what it points to
    CONSTEXPR: Final = 1 << 5
    TEMPLATE: Final = 1 << 6
    SPECIALISATION: Final = 1 << 7
    QUALIFIED: Final = 1 << 8  # defined outside its class or namespace
    UNNAMED_NAMESPACE: Final = 1 << 9
    C_LINKAGE: Final = 1 << 10
    INITIALISED: Final = 1 << 11
    RUNS_CODE: Final = 1 << 12  # at start-up: a dynamic initialiser, a constructor attribute
    MERGEABLE: Final = 1 << 13  # weak, selectany, gnu_inline
    GENERATED: Final = 1 << 14  # a macro made its name
    UNSURE: Final = 1 << 15  # an unknown or many-valued macro may hide a specifier
    TYPEDEF: Final = 1 << 16
    FRIEND: Final = 1 << 17
    NESTED: Final = 1 << 18  # inside a class
    STRUCT: Final = 1 << 19
    UNION: Final = 1 << 20
    ENUM: Final = 1 << 21
    HAS_DEFAULTS: Final = 1 << 22  # of template parameters


TAG_TRAITS = {"struct": Trait.STRUCT, "union": Trait.UNION, "enum": Trait.ENUM}


class Form(IntEnum):
    """How a name is written."""

    PLAIN = 0
    CALL = 1
    POINTER = 2  # `T *` or `T &`: a declaration of T will do
    TAG = 3  # `struct T`
    TAG_POINTER = 4
    TEST = 5  # in `#if`
    MACRO = 6  # a macro that is in sight
    FROM_MACRO = 7  # it came out of a macro
    IN_OWN_MACRO = 8  # in the body of a macro that the file defines


class Declaration(Record, frozen=True):
    name: str
    scope: str  # `a::b`, without inline and unnamed namespaces
    kind: Kind
    position: Position
    condition: Condition
    traits: int = 0
    # Tokens joined by blanks: a type with `@` for the name, a class's bases, an alias's target.
    signature: str = ""
    members: dict[str, str] | None = None  # signatures by name
    template_parameters: str = ""  # if some have defaults
    held: str = ""  # the types that a class's implicit constructors and destructor deal with

    @property
    def qualified_name(self) -> str:
        return qualify(self.scope, self.name)

    @property
    def tag(self) -> str:
        """Return the keyword that defines a class, or "" for any other kind of declaration."""
        tags = (keyword for keyword, trait in TAG_TRAITS.items() if self.traits & trait)
        return next(tags, "class") if self.kind is Kind.CLASS else ""


class Use(Record, frozen=True):
    """The first use of a name in one scope, under one condition."""

    name: str  # as written: `free`, `std::vector`, `::open`
    scope: str
    form: Form
    position: Position
    condition: Condition
    # The inline function or template with external linkage whose body it is in, else 0.
    owner: Position = 0


class Symbols(Record, frozen=True):
    declarations: tuple[Declaration, ...] = ()
    uses: tuple[Use, ...] = ()
    members: frozenset[str] = frozenset()  # names after `.`, `->` and `>::`
    mentions: frozenset[str] = frozenset()  # names that may or may not be uses
    dropped: frozenset[str] = frozenset()  # those of them in arguments that a macro leaves out
    pieces: frozenset[str] = frozenset()  # the words and numbers given to macros that paste
    implied: frozenset[str] = frozenset()  # library names that syntax needs: `std::type_info`
    local_directives: tuple[str, ...] = ()  # `using namespace` inside functions
    enclosed_includes: tuple[Position, ...] = ()  # inside braces other than `extern "C"`
    wrapped_includes: tuple[Position, ...] = ()  # inside `extern "C"`
    pragmas: tuple[str, ...] = ()  # those given by `_Pragma` or `__pragma`
    includes_start: Position = 0  # after `module;`
    runs_code: bool = False  # outside its declarations: `asm`, a static member's initialiser
    has_running_template: bool = False  # each instance of one of its variables runs code
    has_unknown_macro_call: bool = False  # an unknown macro at file scope might declare anything
    is_malformed: bool = False  # not a sequence of declarations
    fault: tuple[Position, str] | None = None  # where that first shows, and how
    imports: tuple[str, ...] = ()  # the first token of each: `std`, `<`, `shapes`
    is_objective_c: bool = False  # Objective-C in a `.h`
    problem: str = ""
    # Whatever they are to the language, a macro can change these. Each string has blanks between.
    words: str = ""  # every name and keyword in the code, as written
    called: str = ""  # those that some `(` follows
    purview_start: Position = 0  # after `module name;`
    namespaced_includes: tuple[Position, ...] = ()


def qualify(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope and name else scope or name
