"""What a rule would like done about a finding. The planner decides how, and whether it is safe."""

from collections.abc import Sequence

from msgspec import Struct

from hdrlint.graph.model import Edge, Node
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.records import Annotation


class AddInclude(Struct, frozen=True, eq=False, gc=False):
    file: Node
    header: Node
    before: Position  # of the first use
    conditions: tuple[Condition, ...]  # of the uses


class ForwardDeclaration(Struct, frozen=True):
    name: str
    scope: str
    text: str  # `class Engine;`
    before: Position  # of the first use

    @property
    def on_one_line(self) -> str:
        namespaces = self.scope.split("::") if self.scope else []
        openings = (f"namespace {name} {{" for name in namespaces)
        return " ".join([*openings, self.text, *"}" * len(namespaces)])


class RemoveInclude(Struct, frozen=True, eq=False):
    edge: Edge
    then: AddInclude | None = None  # what takes its place, here or in another file
    declarations: Sequence[ForwardDeclaration] = ()  # those that do
    # The line is not wrong, only costly. A reader keeps a mere declaration where that will do, and
    # gets an include of its own for anything else that it might miss.
    is_for_size: bool = False


class RespellInclude(Struct, frozen=True, eq=False):
    edge: Edge
    spelling: str
    is_same_header: bool = True  # False if it may declare other things


class SortIncludes(Struct, frozen=True, eq=False):
    file: Node
    order: Sequence[Edge]
    own: Sequence[Edge]  # of those, the file's own headers


class SetGuard(Struct, frozen=True, eq=False):
    """Give a header a sound guard. What is left open follows the project's habit."""

    file: Node
    style: str = ""  # ifndef or pragma-once
    name: str = ""


class RemoveSuppression(Struct, frozen=True, eq=False):
    file: Node
    annotation: Annotation
    rules: Sequence[str]


Intent = AddInclude | RemoveInclude | RespellInclude | SortIncludes | SetGuard | RemoveSuppression
