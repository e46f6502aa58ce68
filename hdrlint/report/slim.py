"""The plan of `hdrlint slim`: as records, which JSON and the report page hold, and as text."""

import json
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec import Struct

from hdrlint.base.wording import some_of
from hdrlint.project.source import display
from hdrlint.report.cost import size_text
from hdrlint.report.model import Span, one_line, plural
from hdrlint.report.reasons import hazard_text
from hdrlint.slim.advice import Move, Refusal
from hdrlint.slim.cuts import Cut
from hdrlint.slim.plan import Slimming, Step

_VERSION = 1
_STEPS_SHOWN = 20
_EDITS_SHOWN = 4
_ADVICE_SHOWN = 5

_Namer = Callable[[str], str]


class Edit(Struct, frozen=True):
    path: str
    line: int
    description: str
    reason: str | None = None  # why it is unsafe


class Row(Struct, frozen=True):
    saving: int
    edits: list[Edit]
    additions: int = 0  # of includes, in other files


class Summary(Struct, frozen=True):
    sources: int
    before: int
    after: int
    steps: list[Row]
    advice: list[Row]
    held_back: list[Row]  # those that save something alone
    held_back_count: int
    held_back_saving: int
    notes: list[str]


def summarise(slimming: Slimming, name: _Namer) -> Summary:
    held_back = slimming.held_back
    return Summary(
        slimming.sources,
        slimming.before,
        slimming.before - slimming.saving,
        [_step(step, slimming, name) for step in slimming.steps],
        [_move(move, name) for move in slimming.moves],
        [_refusal(refusal, name) for refusal in held_back.best],
        held_back.cuts,
        held_back.saving,
        slimming.notes,
    )


def _step(step: Step, slimming: Slimming, name: _Namer) -> Row:
    edited = {cut.edge.source for cut in step.cuts}
    edited.update(cut.removal.then.file for cut in step.cuts if cut.removal.then)
    others = {(edge.source, edge.target) for edge in step.additions if edge.source not in edited}
    return Row(step.saving, [_edit(cut, step, slimming, name) for cut in step.cuts], len(others))


def _edit(cut: Cut, step: Step, slimming: Slimming, name: _Namer) -> Edit:
    edge, plan = cut.edge, slimming.plan
    fix = plan.fixes[cut.finding]
    then = cut.removal.then
    own = dict.fromkeys(
        display(each.include.spelling)
        for each in step.additions
        if each.source is edge.source and edge in plan.repairs[each]
        if not (then and each.target is then.header)
    )
    description = fix.description + (f", and include {some_of(list(own))}" if own else "")
    reason = hazard_text(fix.hazard) or None
    return Edit(name(edge.source.path), edge.include.line, description, reason)


def _move(move: Move, name: _Namer) -> Row:
    code = move.code
    functions = ", ".join(f"`{display(each)}`" for each in code.functions)
    verb, bodies = ("is", "its body") if len(code.functions) == 1 else ("are", "their bodies")
    text = (
        f"{functions} {verb} the only reason for {display(code.edge.include.spelling)}; "
        f"move {bodies} to {name(code.source.path) if code.source else 'a source file'}"
    )
    return Row(move.saving, [Edit(name(code.edge.source.path), code.edge.include.line, text)])


def _refusal(refusal: Refusal, name: _Namer) -> Row:
    edge, fix = refusal.cut.edge, refusal.fix
    place = name(edge.source.path), edge.include.line
    return Row(refusal.saving, [Edit(*place, fix.description, hazard_text(fix.hazard))])


def as_json(summary: Summary) -> Iterator[Span]:
    yield json.dumps({"version": _VERSION, **msgspec.to_builtins(summary)}) + "\n", ""


def as_text(summary: Summary, is_applied: bool, shows_all: bool) -> Iterator[Span]:
    before, steps = summary.before, summary.steps
    yield (
        f"The build compiles {size_text(before)} in {plural(summary.sources, 'source')}.\n",
        "bold",
    )
    for note in summary.notes:
        yield f"{one_line(note)}\n", "dim"
    shown, rest = (steps, []) if shows_all else (steps[:_STEPS_SHOWN], steps[_STEPS_SHOWN:])
    yield from _rows("Steps: what each saves beyond those above it", shown, before)
    if rest:
        saving = sum(step.saving for step in rest)
        yield f"{_figures(saving, before)}  {plural(len(rest), 'more step')}\n", "dim"
    yield from _rows("Advice: what a person could save", summary.advice[:_ADVICE_SHOWN], before)
    yield from _rows("Held back: not shown to be safe", summary.held_back[:_ADVICE_SHOWN], before)
    yield "\n", ""
    yield f"{result_text(summary, is_applied)}\n", "bold"
    if summary.held_back_saving:
        cuts, share = plural(summary.held_back_count, "cut"), summary.held_back_saving / before
        yield f"The {cuts} held back might save {share:.1%} more.\n", ""
    if steps and not is_applied:
        yield (
            "--diff shows the edits, --fix makes them, and --top N takes only the first N.\n",
            "dim",
        )


def result_text(summary: Summary, is_applied: bool) -> str:
    if not summary.steps:
        return "No step makes the build smaller."
    before, after = summary.before, summary.after
    return (
        f"{plural(len(summary.steps), 'step')} {'took' if is_applied else 'would take'} the build "
        f"from {size_text(before)} to {size_text(after)}, which is {1 - after / before:.1%} less."
    )


def _rows(title: str, rows: Sequence[Row], total: int) -> Iterator[Span]:
    if rows:
        yield f"\n{title}\n", "bold blue"
    for row in rows:
        figures = _figures(row.saving, total)
        for number, (text, style) in enumerate(_lines(row)):
            yield " " * len(figures) if number else figures, "bold"
            yield f"  {one_line(text)}\n", style


def _lines(row: Row) -> Iterator[Span]:
    for edit in row.edits[:_EDITS_SHOWN]:
        yield f"{edit.path}:{edit.line}: {edit.description}", ""
        if edit.reason:
            yield f"unsafe: {edit.reason}", "yellow"
    if rest := row.edits[_EDITS_SHOWN:]:
        yield f"and {plural(len(rest), 'more cut')} in this group", "dim"
    if row.additions:
        yield f"adds {plural(row.additions, 'include')} to other files", "dim"


def _figures(saving: int, total: int) -> str:
    return f"{size_text(saving):>10} {saving / total:6.1%}"
