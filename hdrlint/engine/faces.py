"""What a file's outline shows to the graph and to other files."""

from collections.abc import Iterable

from msgspec import msgpack
from msgspec.structs import astuple, replace

from hdrlint.base.packing import digest
from hdrlint.preprocessor.lexer import position_at
from hdrlint.preprocessor.records import Annotation, Guard, Macro, Outline, Pragma


def face_of(outline: Outline) -> bytes:
    """Digest all of an outline, but for where things stand below its last include.

    Other files ask only what precedes an include. So an edit to the code below leaves the face as
    it was, and one to any directive does not.
    """
    last = outline.includes[-1] if outline.includes else None
    end, end_line = (last.position + 1, last.line + 1) if last else (0, 0)

    def placed(items: Iterable[Macro | Pragma | Annotation | Guard]) -> list[object]:
        return [(min(item.position, end), _without_numbers(astuple(item))) for item in items]

    face = (
        replace(
            outline,
            packed_macros=b"",
            packed_layout=b"",
            annotations=(),
            guard=None,
            first_line=min(outline.first_line, end_line),
            code_line=min(outline.code_line, end_line),
            size=0,
        ),
        placed([*outline.macros, *outline.pragmas, *outline.annotations]),
        placed([outline.guard] if outline.guard else []),
        [(min(b.position, end), min(b.end, end), b.test, b.condition) for b in outline.branches],
        [(s.start, s.condition) for s in outline.code_spans if position_at(s.start) < end],
        bool(outline.code_spans),
    )
    return digest(msgpack.encode(face))


def _without_numbers(fields: Iterable[object]) -> list[object]:
    return [field for field in fields if type(field) is not int]
