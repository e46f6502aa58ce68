"""Prints tables, in Markdown so that they can go into the docs, and writes details files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.corpus import Release
from benchmarks.tools import stderr


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*columns, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    Console(width=240, highlight=False, markup=False).print(title, table)


def share(part: int, whole: int) -> str:
    # Rounded down, so that a figure never seems to meet a goal that it misses.
    return f"{1000 * part // whole / 10:.1f}%" if whole else "-"


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def write_details(
    release: Release, benchmark: str, database: bool, sections: Mapping[str, Sequence[object]]
) -> None:
    suffix = "" if database else "-no-database"
    name = f"{release.project.name}-{benchmark}{suffix}.txt"
    write_sections(release.work / "details" / name, sections)


def write_sections(file: Path, sections: Mapping[str, Sequence[object]]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    texts = (
        "\n".join([f"## {title} ({len(entries)})", *map(str, entries), ""])
        for title, entries in sections.items()
    )
    file.write_text("\n".join(texts), encoding="utf-8")
    stderr.print(f"wrote {file}")
