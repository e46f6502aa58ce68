"""Reading declarations at namespace and class scope.

This is no full parser. It finds where each declaration begins and ends, which name it declares and
with what linkage, and hands everything else to the `Walker` as code. What it cannot read it skips
up to the next `;` or block, and it says so: no rule may then assume that it knows the whole file.
"""

from collections.abc import Callable

from msgspec.structs import replace

from hdrlint.scanner import keywords
from hdrlint.scanner.classes import ClassReader
from hdrlint.scanner.entities import EntityReader
from hdrlint.scanner.recorder import Recorder
from hdrlint.scanner.records import Form, Kind, Trait
from hdrlint.scanner.scopes import Scope

_Handler = Callable[[int, Scope, int], int]
_ACCESS = frozenset({"public", "protected", "private", "signals", "Q_SIGNALS"})


class Parser:
    """Each reading method takes the index where its construct starts and returns the next."""

    def __init__(self, recorder: Recorder) -> None:
        self.statements: list[tuple[int, int]] = []  # at file scope, as ranges of tokens
        self.linkage_blocks: list[tuple[int, int]] = []
        self.namespaces: list[tuple[int, int]] = []  # the outermost
        self.imports: list[str] = []
        self.includes_start = self.purview_start = 0
        self._out = recorder
        self._syntax = recorder.syntax
        self._walker = recorder.walker
        self._tokens = recorder.stream.tokens
        self._entities = EntityReader(recorder, ClassReader(recorder, self._sequence))
        self._handlers: dict[str, _Handler] = {"extern": self._extern}
        self._handlers |= dict.fromkeys(keywords.ASSERTIONS, self._code)
        if recorder.dialect.cxx:
            self._handlers |= dict.fromkeys(_ACCESS, self._access)
            self._handlers |= dict.fromkeys(("module", "import"), self._module)
            self._handlers |= {"namespace": self._namespace, "inline": self._inline}
            self._handlers |= {"using": self._using, "template": self._template}
            self._handlers |= {"export": self._export, "concept": self._alias}

    def read_file(self) -> None:
        try:
            index = self._sequence(0, Scope())
            while index < self._out.stream.end:  # a stray `}`
                self._out.note_fault(index, "a `}` closes nothing")
                index = self._sequence(index + 1, Scope())
        finally:  # they point back here, and would keep the tokens alive
            del self._handlers, self._entities

    def _sequence(self, index: int, scope: Scope) -> int:
        """Read declarations up to a `}` or the end, and return its index."""
        tokens = self._tokens
        is_outermost = scope.members is None and not scope.name
        while (token := tokens[index]) and token != "}":
            start, blocks = index, len(self.linkage_blocks)
            index = start + 1 if token == ";" else max(self._one(start, scope, 0), start + 1)
            if is_outermost and len(self.linkage_blocks) == blocks:
                self.statements.append((start, index - 1))
        return index

    def _one(self, index: int, scope: Scope, traits: int) -> int:
        return self._handlers.get(self._tokens[index], self._entities.read)(index, scope, traits)

    def _block(self, opening: int, scope: Scope) -> int:
        closing = self._sequence(opening + 1, scope)
        if not self._tokens[closing]:
            self._out.note_fault(opening, "a block is never closed")
            return closing
        return closing + 1

    def _code(self, index: int, scope: Scope, traits: int) -> int:
        end = self._syntax.statement_end(index)
        depth = self._walker.open_scope()
        self._walker.walk(index, end, scope.name)
        self._walker.close_scope(depth)
        return end

    def _access(self, index: int, scope: Scope, traits: int) -> int:
        if ":" in (label := self._tokens[index : index + 3]):  # `public slots:`
            return index + label.index(":") + 1
        return self._entities.read(index, scope, traits)

    def _extern(self, index: int, scope: Scope, traits: int) -> int:
        language = self._tokens[index + 1]
        if language == "template":
            return self._instantiation(index + 1, scope, traits | Trait.EXTERN)
        if not language.startswith('"'):
            return self._entities.read(index, scope, traits)
        linkage = Trait.C_LINKAGE if language == '"C"' else 0
        if self._tokens[index + 2] != "{":
            return self._entities.read(index + 2, scope, traits | linkage | Trait.EXTERN)
        end = self._block(index + 2, scope.block(traits=linkage))
        self.linkage_blocks.append((index, end - 1))
        return end

    def _export(self, index: int, scope: Scope, traits: int) -> int:
        if self._tokens[index + 1] == "{":
            return self._block(index + 1, scope.block())
        return index + 1

    def _module(self, index: int, scope: Scope, traits: int) -> int:
        """Read `module;`, `module name;` or `import name;`. Both words are also ordinary names."""
        tokens = self._tokens
        end = self._syntax.statement_end(index)
        if scope.depth or not {"(", "=", "{", "*", "::"}.isdisjoint(tokens[index:end]):
            return self._entities.read(index, scope, traits)
        if tokens[index + 1] == ";":
            self.includes_start = index + 1
            return end
        if tokens[index] == "module" and not self.purview_start:
            self.purview_start = end - 1
        if tokens[index] == "import" or tokens[index - 1] != "export":
            self.imports.append(tokens[index + 1])  # an implementation unit imports its interface
        return end

    def _inline(self, index: int, scope: Scope, traits: int) -> int:
        if self._tokens[index + 1] == "namespace":
            return self._namespace(index + 1, scope, Trait.INLINE)
        return self._entities.read(index, scope, traits)

    def _namespace(self, index: int, scope: Scope, traits: int) -> int:
        tokens, out = self._tokens, self._out
        if tokens[index + 2] == "=":
            end = self._syntax.statement_end(index)
            target = "".join(tokens[index + 3 : end - 1])
            out.declare(tokens[index + 1], index + 1, Kind.NAMESPACE_ALIAS, scope, 0, target)
            self._walker.mention(tokens[end - 2 : end - 1])
            return end
        keyword = index
        inner = scope
        index = self._syntax.attributes(index + 1)[0]
        if tokens[index] == "{":
            inner = scope.block(traits=Trait.UNNAMED_NAMESPACE)
            out.declare("", keyword, Kind.NAMESPACE, inner)
        while self._syntax.is_identifier(tokens[index]) or tokens[index] in ("::", "inline"):
            if (
                tokens[index - 1] in ("namespace", "::", "inline", "]")
                and tokens[index] != "inline"
            ):
                is_inline = traits & Trait.INLINE or tokens[index - 1] == "inline"
                out.declare(tokens[index], index, Kind.NAMESPACE, inner, is_inline and Trait.INLINE)
                inner = inner.block("" if is_inline else tokens[index])
            index += 1
        index = self._syntax.trailer(index)[0]
        inner = scope.block() if inner is scope else inner
        if tokens[index] != "{":
            return out.skip(keyword, scope)
        outer = len(self.namespaces)
        end = self._block(index, inner)
        self.namespaces[outer:] = [(index, end - 1)]
        return end

    def _using(self, index: int, scope: Scope, traits: int) -> int:
        tokens = self._tokens
        if tokens[self._syntax.trailer(index + 2)[0]] == "=":
            return self._alias(index, scope, traits)
        end = self._syntax.statement_end(index)
        if tokens[index + 1] in ("namespace", "enum"):
            target = "".join(tokens[index + 2 : end - 1])
            self._out.declare(tokens[index + 1], index, Kind.DIRECTIVE, scope, 0, target)
            self._walker.mention(tokens[end - 2 : end - 1])
            return end
        name = self._syntax.name(index + 1 + (tokens[index + 1] == "typename"))
        self._walker.walk(index + 1, end, scope.name)
        if name.text.startswith("operator") and name.qualifier and scope.members is None:
            self._walker.record(
                f"{name.qualifier}::{name.text}", name.start, scope.name, Form.PLAIN
            )
        target = " ".join(tokens[name.start : name.end])
        self._out.declare(name.text, name.last, Kind.USING, scope, 0, target)
        return end

    def _alias(self, index: int, scope: Scope, traits: int) -> int:
        """Read `using name = ...;` or `concept name = ...;`."""
        tokens = self._tokens
        equals = end = self._syntax.trailer(index + 2)[0]
        while tokens[end] in ("=", ","):
            end = self._syntax.expression_end(end + 1)
        depth = self._walker.open_scope()
        self._walker.walk(equals + 1, end, scope.name, in_parameters=tokens[index] == "using")
        self._walker.close_scope(depth)
        target = " ".join(tokens[equals + 1 : end])
        self._out.declare(tokens[index + 1], index + 1, Kind.ALIAS, scope, traits, target)
        return end

    def _template(self, index: int, scope: Scope, traits: int) -> int:
        tokens, walker = self._tokens, self._walker
        if tokens[index + 1] != "<":
            return self._instantiation(index, scope, traits)
        depth, start = walker.open_scope(), index
        while tokens[index] == "template" and tokens[index + 1] == "<":
            end = self._syntax.after_arguments(index + 1)
            if end == index + 1:
                walker.close_scope(depth)
                return self._out.skip(index, scope)
            traits |= Trait.SPECIALISATION if end == index + 3 else Trait.TEMPLATE
            traits |= Trait.HAS_DEFAULTS if "=" in tokens[index:end] else 0
            for parameter in range(index + 2, end):
                if tokens[parameter - 1] == "..." and tokens[parameter - 2] in (
                    "class",
                    "typename",
                ):
                    walker.declare(tokens[parameter])
            if tokens[end] == "requires":
                end = self._syntax.after_requires(end)
            walker.walk(index + 1, end, scope.name, in_parameters=True)
            index = end
        declarations = self._out.declarations
        first = len(declarations)
        end = self._one(index, scope, traits) if tokens[index] != "template" else index
        if traits & Trait.HAS_DEFAULTS and len(declarations) > first:
            parameters = " ".join(tokens[start:index])
            declarations[first] = replace(declarations[first], template_parameters=parameters)
        walker.close_scope(depth)
        return end

    def _instantiation(self, index: int, scope: Scope, traits: int) -> int:
        """Read `template class Box<int>;`, which decides where code is emitted."""
        end = self._syntax.statement_end(index)
        depth = self._walker.open_scope()
        self._walker.walk(index, end, scope.name, in_parameters=True)
        self._walker.close_scope(depth)
        self._walker.mention(self._tokens[index:end])
        signature = " ".join(self._tokens[index + 1 : end])
        self._out.declare("", index, Kind.FUNCTION, scope, traits | Trait.SPECIALISATION, signature)
        return end
