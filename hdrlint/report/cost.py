"""The answer of `hdrlint cost`, as tables and as JSON."""

import json
from collections.abc import Iterator, Sequence

import msgspec

from hdrlint.explain.cost import Costs, Cut
from hdrlint.report.model import Span, one_line, plural, shown_path

_VERSION = 1
REMEDIES = {
    "unused-include": "unused",
    "leaked-include": "move to the source",
    "forward-declarable": "forward-declare",
}


def tables(costs: Costs, top: int) -> Iterator[Span]:
    own = sum(source.own_size for source in costs.sources)
    yield f"The build compiles {size_text(costs.total)} of code in ", "bold"
    yield f"{plural(len(costs.sources), 'source')}", "bold"
    yield f"; {1 - own / costs.total:.0%} of it comes from headers.\n" if costs.total else ".\n", ""
    for note in costs.notes:
        yield f"{one_line(note)}\n", "dim"
    headers = [header for header in costs.headers if header.is_actionable][:top]
    yield from _table(
        "Heaviest headers",
        (">Total", ">Each", ">Own", ">Sources", ">Rebuilds", "Header"),
        [
            (size_text(h.size * h.sources), size_text(h.size), size_text(h.own_size),
             f"{h.sources:,}", f"{h.rebuild / (costs.total or 1):.0%}",
             shown_path(h.path) if h.in_project else h.name)
            for h in headers
        ],
    )  # fmt: skip
    yield from _cuts("Cuts: what deleting one line saves", costs.cuts[:top], costs)
    ready = [cut for cut in costs.cuts[top:] if cut.remedy][:top]
    yield from _cuts("Further cuts that a fix can make", ready, costs)
    yield from _table(
        "Candidates for a precompiled header",
        (">Saves", ">Sources", "Header"),
        [(size_text(c.saving), f"{c.sources:,}", c.header) for c in costs.precompiled[:top]],
    )
    yield from _table(
        "Largest sources",
        (">Size", ">Own", ">Headers", "Source"),
        [
            (size_text(s.size), size_text(s.own_size), f"{s.headers:,}", shown_path(s.path))
            for s in costs.sources[:top]
        ],
    )


def as_json(costs: Costs) -> Iterator[Span]:
    document = {"version": _VERSION, **msgspec.to_builtins(costs)}
    for row in (*document["sources"], *document["headers"], *document["cuts"]):
        if row.get("in_project", True):
            row["path"] = shown_path(row["path"])
    yield json.dumps(document) + "\n", ""


def size_text(count: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count} B"


def _cuts(title: str, cuts: Sequence[Cut], costs: Costs) -> Iterator[Span]:
    rows = [
        (size_text(cut.saving), f"{cut.saving / costs.total:.1%}", f"{cut.sources:,}",
         f"{shown_path(cut.path)}:{cut.line}", cut.header, REMEDIES.get(cut.remedy or "", ""))
        for cut in cuts
    ]  # fmt: skip
    return _table(title, (">Saves", ">Share", ">Sources", "Line", "Includes", "Fix"), rows)


def _table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Span]:
    """Lay out rows under their headings. A heading that starts with `>` holds numbers."""
    if not rows:
        return
    headings = [column.lstrip(">") for column in columns]
    widths = [max(map(len, cells)) for cells in zip(headings, *rows, strict=True)]
    yield f"\n{title}\n", "bold blue"
    for row in (headings, *rows):
        last = max(index for index, cell in enumerate(row) if cell)
        for index, cell in enumerate(map(one_line, row[: last + 1])):
            is_number = columns[index].startswith(">")
            text = cell.rjust(widths[index]) if is_number else cell.ljust(widths[index])
            style = "bold" if index == 0 else "green" if columns[index] == "Fix" else ""
            yield (
                f"  {text.rstrip() if index == last else text}",
                "dim" if row is headings else style,
            )
        yield "\n", ""
