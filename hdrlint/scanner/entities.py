"""Reading declarations of functions, variables and typedefs: specifiers, then declarators."""

from hdrlint.base import limits
from hdrlint.preprocessor.lexer import is_name
from hdrlint.scanner import keywords
from hdrlint.scanner.classes import ClassReader
from hdrlint.scanner.keywords import looks_like_macro
from hdrlint.scanner.recorder import Recorder
from hdrlint.scanner.records import Form, Kind, Trait, qualify
from hdrlint.scanner.scopes import Head, Scope
from hdrlint.scanner.syntax import Declarator, Name

_ACTING = frozenset({"new", "++", "--", "=", "+=", "-=", "|="})
_INTERNAL = Trait.STATIC | Trait.UNNAMED_NAMESPACE
_SHARED_BODY = Trait.INLINE | Trait.CONSTEXPR | Trait.TEMPLATE
_INITIALISERS = ("=", "{", "(", ":")  # and a bit-field's width
_STATEMENT_KEYWORDS = frozenset(
    {"public", "protected", "private", "namespace", "template", "using", "static_assert", "extern"}
)


class EntityReader:
    def __init__(self, recorder: Recorder, classes: ClassReader) -> None:
        self._out = recorder
        self._classes = classes
        self._dialect = recorder.dialect
        self._openers = _STATEMENT_KEYWORDS & recorder.dialect.keywords
        self._syntax = recorder.syntax
        self._walker = recorder.walker
        self._tokens = recorder.stream.tokens

    def read(self, start: int, scope: Scope, traits: int) -> int:
        """Read one declaration, and return the index after it."""
        tokens = self._tokens
        head = Head(start, traits | scope.traits & ~Trait.NESTED, walked=start)
        index = head.end = self._specifiers(start, scope, head)
        if index > start and self._is_stray(head, tokens[index]):
            self._walker.walk(head.walked, index, scope.name)
            return index
        if not head.has_type and self._is_unknown_macro(index, scope):
            return self._unknown_macro(start, index, scope)
        while tokens[index] != ";":
            declarator = self._syntax.declarator(index)
            name = declarator.name
            if name is None and tokens[declarator.end] == ":" and scope.members is not None:
                return self._out.skip(start, scope)  # padding: `int : 3;`
            if name is None or not (head.has_type or declarator.is_function):
                return self._out.skip(head.walked, scope)
            depth = self._walker.open_scope()
            index, is_complete = self._entity(index, declarator, name, scope, head)
            self._walker.close_scope(depth)
            if is_complete or tokens[index] != ",":
                return index
            index += 1
        self._out.runs_code |= tokens[start].strip("_") == "asm"
        self._walker.walk(head.walked, index, scope.name)
        return index + 1

    def _is_stray(self, head: Head, following: str) -> bool:
        """Match what declares nothing: `Q_OBJECT public:`, `_Pragma("x") namespace`, `END }`."""
        if following in ("}", ""):
            return not head.has_type or looks_like_macro(head.type_name)
        return following in self._openers and bool(head.type_name or not head.has_type)

    def _specifiers(self, index: int, scope: Scope, head: Head) -> int:
        tokens, dialect, syntax = self._tokens, self._dialect, self._syntax
        while True:
            token = tokens[index]
            if token in dialect.specifiers:
                if token == "extern" and tokens[index + 1].startswith('"'):
                    return index
                head.traits |= dialect.specifiers[token]
                head.is_const |= token == "const"
                has_operand = token == "explicit" and tokens[index + 1] == "("
                index = syntax.closer(index + 1) + 1 if has_operand else index + 1
            elif token in dialect.types:
                if head.type_name:  # it was a macro: `API int`
                    head.traits |= Trait.UNSURE
                head.has_type, head.type_name = True, ""
                index += 1
            elif token in dialect.tags:
                index = self._classes.read(index, scope, head)
            elif token in keywords.TYPE_OPERATORS:
                index = self._type_operator(index, head)
            elif token == "[" or token in keywords.ATTRIBUTES:
                end, traits = syntax.attributes(index)
                if end == index:
                    return index
                index, head.traits = end, head.traits | traits
            elif end := self._after_macro_scope(index):
                head.has_type, head.type_name = True, token
                index = end
            elif (token == "::" or syntax.is_identifier(token)) and self._is_type(
                name := syntax.name(index), head
            ):
                head.traits |= Trait.UNSURE if head.has_type else 0
                head.has_type, head.type_name = True, name.text
                index = name.end
            else:
                return index

    def _after_macro_scope(self, index: int) -> int:
        """Return the index after `typename TRAITS_OF(T)::type`, or 0."""
        tokens = self._tokens
        if tokens[index + 1] != "(" or tokens[index - 1] != "typename":
            return 0
        end = self._syntax.closer(index + 1) + 1
        return self._syntax.name(end).end if tokens[end] == "::" else 0

    def _type_operator(self, index: int, head: Head) -> int:
        tokens = self._tokens
        if tokens[index + 1] != "(":
            return index + 1
        head.has_type = True
        end = self._syntax.closer(index + 1) + 1
        return self._syntax.name(end).end if tokens[end] == "::" else end

    def _is_type(self, name: Name, head: Head) -> bool:
        """Whether a name belongs to the specifiers, as a type or a macro, and is not declared."""
        tokens = self._tokens
        after = tokens[name.end]
        if after == "::" or name.text.startswith(("~", "operator")):
            return False
        if after == "(":
            return not head.has_type and self._is_nested_declarator(name.end)
        if not head.has_type or after in keywords.POINTERS:
            return True
        if not is_name(after) or after in keywords.ATTRIBUTES:
            return False
        # `Mutex lock GUARDED`, but `API Mutex LOCK` and `int WINAPI main`.
        is_suffixed = looks_like_macro(after) and not looks_like_macro(name.text)
        return not is_suffixed or after in self._dialect.keywords or self._goes_on(name.end)

    def _goes_on(self, macro: int) -> bool:
        """Match the last two in `INLINE u32 __pure hash(...)` and `INLINE u32 __hash(...) {`."""
        tokens = self._tokens
        if tokens[macro + 1] == "(":
            return tokens[self._syntax.closer(macro + 1) + 1] == "{" and not self._dialect.cxx
        is_plain = self._syntax.is_identifier(tokens[macro + 1])
        return is_plain and tokens[macro + 2] == "(" and not looks_like_macro(tokens[macro + 1])

    def _is_nested_declarator(self, opening: int) -> bool:
        """Match the bracket in `T (*name)(int)` or `T (name)(int)`."""
        tokens = self._tokens
        closing = self._syntax.closer(opening)
        if tokens[closing + 1] == "(" or (
            tokens[closing + 1] == "[" and tokens[closing + 2] != "["
        ):
            return True
        return tokens[opening + 1] in keywords.POINTERS and tokens[closing + 1] in (";", "=")

    def _is_unknown_macro(self, index: int, scope: Scope) -> bool:
        """Match `NAME(...)` with no type in front, unless it is a constructor."""
        tokens = self._tokens
        token = tokens[index]
        if tokens[index + 1] != "(" or not self._syntax.is_identifier(token):
            return False
        if token == scope.class_name:
            return False
        if self._dialect.cxx or looks_like_macro(token):
            return True
        after = tokens[self._syntax.closer(index + 1) + 1]  # C89: `main(argc, argv) int argc; {`
        return after != "{" and after not in self._dialect.types

    def _unknown_macro(self, start: int, index: int, scope: Scope) -> int:
        """Read `TEST(Suite, Name) {...}`, `REGISTER(x);` or the front of `API(int) name(void);`."""
        tokens, walker = self._tokens, self._walker
        end = self._syntax.closer(index + 1) + 1
        walker.walk(start, index + 1, scope.name)
        walker.mention(tokens[index:end])
        if tokens[end] == "{":
            # Its body may be a method of any class, so a name in it may be a member.
            closing = self._syntax.closer(end)
            fixture = tokens[index + 2] if self._dialect.cxx and tokens[index + 3] == "," else ""
            walker.walk(end, closing + 1, qualify(scope.name, fixture))
            return closing + 1
        if tokens[end] in ("->", "."):  # `BENCHMARK(f)->Arg(8);`, or a deduction guide
            rest, end = end, self._syntax.statement_end(end)
            walker.mention(tokens[rest:end])
            self._out.has_unknown_macro_call |= looks_like_macro(tokens[index])
            return end
        if scope.members is not None:
            scope.members.update(dict.fromkeys(filter(is_name, tokens[index + 1 : end]), ""))
        declarator = self._syntax.declarator(end)
        name = declarator.name
        if name and not looks_like_macro(name.text) and tokens[declarator.end] in (";", "{", "="):
            traits = Trait.UNSURE | scope.traits
            if "typedef" in tokens[start:index]:
                traits |= Trait.TYPEDEF
            head = Head(start, traits, end, end, has_type=True)
            depth = walker.open_scope()
            end, _ = self._entity(end, declarator, name, scope, head)
            walker.close_scope(depth)
        elif scope.members is None:
            self._out.has_unknown_macro_call = True
        return end

    def _entity(
        self, start: int, declarator: Declarator, name: Name, scope: Scope, head: Head
    ) -> tuple[int, bool]:
        """Read from a declarator on. Return the next index, and whether a body ended there."""
        tokens, walker = self._tokens, self._walker
        rest, traits = self._syntax.trailer(declarator.end)
        traits |= head.traits
        inner = qualify(scope.name, name.qualifier)
        if head.walked < head.end:
            walker.walk(head.walked, name.start, scope.name)
            head.walked = head.end
        self._walk_name(name, scope)
        if name.qualifier and traits & Trait.FRIEND:  # it must have been declared
            walker.record(f"{name.qualifier}::{name.text}", name.start, scope.name, Form.CALL)
        if name.end < rest:
            self._walk_suffixes(declarator, name, rest, inner)
        is_function = declarator.is_function and not self._constructs(declarator, head)
        if is_function and not traits & Trait.TYPEDEF:
            kind = Kind.FUNCTION
            end, found = self._function_rest(rest, declarator, name, inner, scope, traits)
        else:
            kind = Kind.ALIAS if traits & Trait.TYPEDEF else Kind.VARIABLE
            end, found = self._variable_rest(rest, declarator, inner, head)
        traits |= found | (Trait.SPECIALISATION if name.has_arguments else 0)
        specifiers = [head.tag] if head.tag else tokens[head.start : head.end]
        around = tokens[start : name.start], tokens[name.end : rest]
        deduced = (
            tokens[rest : min(end, rest + limits.DEDUCED_TOKENS)] if "auto" in specifiers else ()
        )
        arguments = tokens[name.last + 1 : name.end]
        signature = " ".join([*specifiers, *around[0], "@", *around[1], *deduced, *arguments])
        if scope.members is None and self._out.stream.is_doubtful(head.start, name.start):
            traits |= Trait.UNSURE
        elif scope.members is not None and self._may_be_inline(kind, traits, head, name):
            signature = f"inline {signature}"
        if name.text != scope.class_name or kind is not Kind.FUNCTION:
            self._out.declare(
                name.text, name.last, kind, scope, traits, signature, head.members, name.qualifier
            )
        elif scope.members is not None:  # converting constructors need their parameters' types
            scope.members["()"] = f"{scope.members.get('()', '')} {signature}"
        return end, kind is Kind.FUNCTION and tokens[end - 1] == "}"

    def _may_be_inline(self, kind: Kind, traits: int, head: Head, name: Name) -> bool:
        """Match a member declared with a macro that is `inline` in some other configuration."""
        is_declared_only = kind is Kind.FUNCTION and not traits & Trait.DEFINITION
        return is_declared_only and self._out.stream.is_doubtful(head.start, name.start)

    def _walk_name(self, name: Name, scope: Scope) -> None:
        """`Box<T>::size` uses `Box`, `convert<int>` its primary, and `operator Foo` a type."""
        if name.end == name.start + 1:
            return
        tokens, walker = self._tokens, self._walker
        if name.qualifier:
            walker.record(name.qualifier, name.start, scope.name, Form.PLAIN)
        if name.has_arguments:
            walker.record(qualify(name.qualifier, name.text), name.start, scope.name, Form.CALL)
        if "<" in (parts := tokens[name.start : name.end]) and "operator" not in parts:
            walker.walk(name.start + parts.index("<"), name.end, scope.name)
        elif tokens[name.last] == "operator":
            walker.walk(name.last + 1, name.end, scope.name)

    def _walk_suffixes(self, declarator: Declarator, name: Name, end: int, scope: str) -> None:
        walker = self._walker
        walker.walk(
            name.end, declarator.end, scope, in_parameters="(" in self._tokens[name.end : end]
        )
        if declarator.end < end:
            arrow = self._tokens[declarator.end : end]
            split = declarator.end + (arrow.index("->") if "->" in arrow else len(arrow))
            walker.walk(declarator.end, split, scope)
            walker.walk(split + 1, end, scope)

    def _constructs(self, declarator: Declarator, head: Head) -> bool:
        """Match `static Registrar entry(factory);`, which reads like a function's declaration."""
        if not (self._dialect.cxx and head.type_name and head.traits & Trait.STATIC):
            return False
        if self._tokens[declarator.end] != ";" or declarator.pointer:
            return False
        arguments = self._tokens[declarator.parameters + 1 : declarator.end - 1]
        return bool(arguments) and (
            any(token[-1] == '"' for token in arguments)
            or (len(arguments) == 1 and self._syntax.is_identifier(arguments[0]))
        )

    def _function_rest(
        self, index: int, declarator: Declarator, name: Name, inner: str, scope: Scope, traits: int
    ) -> tuple[int, int]:
        tokens, syntax, walker = self._tokens, self._syntax, self._walker
        if tokens[index] == "=":
            how = {"default": Trait.DEFINITION, "delete": Trait.DEFINITION | Trait.INLINE}
            return syntax.expression_end(index), how.get(tokens[index + 1], 0)
        if tokens[index] in (":", "try"):
            opening = syntax.body_start(index)
        else:
            opening = self._old_style_body(index, declarator)
        if tokens[opening] != "{":
            return index, 0
        end = syntax.closer(opening) + 1
        while tokens[end] == "catch":
            end = syntax.statement_end(end)
        is_shared = scope.members is not None or traits & _SHARED_BODY
        internal = _INTERNAL if scope.members is None else Trait.UNNAMED_NAMESPACE
        if is_shared and not traits & internal:
            walker.owner = self._out.stream.position(name.last)
        walker.walk(index, end, inner)
        walker.owner = 0
        return end, Trait.DEFINITION

    def _old_style_body(self, index: int, declarator: Declarator) -> int:
        """Return the index of the `{` in `f(a, b) int a; char *b; {`, else the index given."""
        tokens = self._tokens
        if self._dialect.cxx or not is_name(tokens[index]):
            return index
        parameters = tokens[declarator.parameters + 1 : declarator.end - 1]
        if not parameters or set(parameters[1::2]) - {","} or parameters == ["void"]:
            return index
        opening = index
        for _ in parameters[::2]:
            opening = self._syntax.statement_end(opening)
            if tokens[opening] == "{":
                for name in parameters[::2]:
                    self._walker.declare(name)
                return opening
        return index

    def _variable_rest(
        self, index: int, declarator: Declarator, scope: str, head: Head
    ) -> tuple[int, int]:
        tokens = self._tokens
        is_initialised = tokens[index] in ("=", "{", "(") or declarator.is_function
        end = self._syntax.expression_end(index) if tokens[index] in _INITIALISERS else index
        if end > index:
            self._walker.walk(index, end, scope)
        traits = Trait.INITIALISED if is_initialised else 0
        if is_initialised or not head.traits & Trait.EXTERN:
            traits |= Trait.DEFINITION
        if declarator.pointer == "const" or (head.is_const and not declarator.pointer):
            traits |= Trait.CONSTANT
        is_constant = head.traits & (Trait.CONSTEXPR | Trait.TYPEDEF)
        if self._dialect.cxx and traits & Trait.DEFINITION and not is_constant:
            is_constructed = head.type_name and not declarator.pointer and tokens[index] != "="
            has_effects = self._calls(index, end) or self._acts(index + 1, end)
            if head.traits & Trait.TEMPLATE:
                self._out.has_running_template |= has_effects
            elif is_constructed or has_effects:
                traits |= Trait.RUNS_CODE
        return end, traits

    def _acts(self, start: int, end: int) -> bool:
        """Whether an initialiser allocates or assigns. `.x = 1` only designates."""
        tokens = self._tokens
        return not _ACTING.isdisjoint(tokens[start:end]) and any(
            tokens[index] in _ACTING and tokens[index - 2] != "." for index in range(start, end)
        )

    def _calls(self, start: int, end: int) -> bool:
        tokens = self._tokens
        return "(" in tokens[start:end] and any(
            tokens[index] == "("
            and tokens[index - 1] not in ("min", "max")  # `numeric_limits<T>::max()`
            and (is_name(tokens[index - 1]) or tokens[index - 1] in ("]", "}", ">"))
            and tokens[index - 1] not in self._dialect.keywords
            for index in range(start, end)
        )
