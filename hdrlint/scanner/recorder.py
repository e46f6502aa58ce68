"""What the readers of declarations share: their input, and the record of what they find."""

from hdrlint.preprocessor.lexer import Position
from hdrlint.scanner.keywords import Dialect
from hdrlint.scanner.records import Declaration, Kind, Trait, qualify
from hdrlint.scanner.scopes import Scope, check_depth
from hdrlint.scanner.stream import Stream
from hdrlint.scanner.syntax import Syntax
from hdrlint.scanner.uses import Walker

_STARTS_UP = Trait.STATIC | Trait.INLINE | Trait.RUNS_CODE


class Recorder:
    def __init__(self, stream: Stream, dialect: Dialect, walker: Walker) -> None:
        self.stream = stream
        self.dialect = dialect
        self.walker = walker
        self.syntax = Syntax(stream, dialect)
        self.declarations: list[Declaration] = []
        self.runs_code = False
        self.has_running_template = False
        self.has_unknown_macro_call = False
        self.fault: tuple[Position, str] | None = None

    @property
    def is_malformed(self) -> bool:
        return self.fault is not None

    def note_fault(self, index: int, cause: str) -> None:
        self.fault = self.fault or (self.stream.position(index), cause)

    def declare(
        self,
        name: str,
        index: int,
        kind: Kind,
        scope: Scope,
        traits: int = 0,
        signature: str = "",
        members: dict[str, str] | None = None,
        qualifier: str = "",
    ) -> None:
        """Record a declaration. In a class that is a member, and a nested class is both."""
        if traits & (Trait.STATIC | Trait.UNNAMED_NAMESPACE):
            self.walker.note_internal(name)
        if qualifier:
            check_depth(qualifier.count("::"))
        if scope.members is not None:
            self.runs_code |= traits & _STARTS_UP == _STARTS_UP
            if self.dialect.cxx or kind is Kind.VARIABLE or kind is Kind.FUNCTION:
                earlier = scope.members.get(name)
                scope.members[name] = f"{earlier} {signature}" if earlier else signature
                if kind is not Kind.CLASS and kind is not Kind.FORWARD:
                    return
            traits |= Trait.NESTED if self.dialect.cxx else 0
        position, condition, is_spelled = self.stream.place(index)
        traits |= scope.traits | (0 if is_spelled else Trait.GENERATED)
        if qualifier:
            traits |= Trait.QUALIFIED
        home = qualify(scope.name, qualifier)
        self.declarations.append(
            Declaration(name, home, kind, position, condition, traits, signature, members)
        )

    def skip(self, start: int, scope: Scope) -> int:
        """Pass over something that is no declaration. Any name in it may be a use."""
        end = max(self.syntax.statement_end(start), start + 1)
        tokens = self.stream.tokens[start:end]
        self.walker.mention(tokens)
        if scope.members is None:
            self.note_fault(start, "this is no declaration")
        else:
            scope.members.update(dict.fromkeys(filter(self.syntax.is_identifier, tokens), ""))
        return end
