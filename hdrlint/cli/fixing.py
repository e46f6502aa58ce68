"""The part of `hdrlint check` behind `--fix` and `--diff`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from hdrlint.base.packing import digest
from hdrlint.cli.output import write_file
from hdrlint.engine import Result
from hdrlint.engine.cache import cache_folder
from hdrlint.fix.rounds import Choose, Outcome, fix_in_memory
from hdrlint.fix.write.patch import patch_lines
from hdrlint.fix.write.transaction import write_all
from hdrlint.project.discovery import widest_root
from hdrlint.report import terminal
from hdrlint.report.model import plural
from hdrlint.report.reasons import hazard_text

_MANY_FIXES = 20  # more than anyone will check by eye
_PATCH_STYLES = {b"+": "green", b"-": "red", b"@": "cyan"}


@contextmanager
def taking_turns(paths: Sequence[str]) -> Iterator[None]:
    """Wait for any other `--fix` of the repository, whose edits would void this one's plan."""
    from filelock import FileLock, Timeout

    name = digest(os.fsencode(widest_root(paths))).hex()
    with ExitStack() as held:
        with suppress(OSError):  # without a lock, the write still notices another's edits
            os.makedirs(folder := cache_folder(), mode=0o700, exist_ok=True)
            lock = FileLock(os.path.join(folder, f"{name}.lock"))
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                terminal.complain("note", "waiting for another `hdrlint --fix` in this project")
                held.enter_context(lock)
        yield


def plan(result: Result, choose: Choose, options: Namespace) -> Outcome:
    if not options.verify:
        return fix_in_memory(result, choose, options.unsafe_fixes)
    from hdrlint.fix.verify.rounds import fix_and_verify

    return fix_and_verify(result, choose, options.unsafe_fixes, options.compiler)


def notes(outcome: Outcome) -> Iterator[str]:
    for finding, fix in outcome.rejected.items():
        place = f"{finding.file.name}:{finding.line}"
        yield f"--verify dropped the fix at {place} ({fix.description}): {hazard_text(fix.hazard)}"
    yield from outcome.notes


def hints(outcome: Outcome, options: Namespace) -> Iterator[str]:
    if outcome.fixed >= _MANY_FIXES and not options.verify:
        yield "With --verify, a compiler checks that the fixes leave the code the same."


def write(outcome: Outcome, stdin_filename: str | None) -> None:
    """Write the fixed files. What came from stdin goes to stdout, fixed or not."""
    if stdin_filename:
        sources = outcome.result.session.project.sources
        sys.stdout.buffer.write(sources.bytes(os.path.realpath(stdin_filename)))
    else:
        write_all(outcome.originals, outcome.stages, outcome.basis)


def show_patch(outcome: Outcome, output_file: str | None) -> int:
    """Print the patch and what it fixes, and return the exit code."""
    write_patch(outcome, output_file)
    if contents := outcome.contents:
        counts = plural(outcome.fixed, "finding"), plural(len(contents), "file")
        terminal.complain("note", "--fix would fix {} in {}".format(*counts))
    return int(bool(contents))


def write_patch(outcome: Outcome, output_file: str | None) -> None:
    """Its paths start at the sub-project's top."""
    project, contents = outcome.result.session.project, outcome.contents
    lines = [
        line
        for path, data in contents.items()
        for line in patch_lines(project.home.name(path), outcome.originals[path], data)
    ]
    if output_file:
        write_file(output_file, b"".join(lines), project.root)
    elif sys.stdout.isatty() or terminal.wants_colour(sys.stdout):
        texts = (line.decode(errors="replace").replace("\r\n", "\n") for line in lines)
        styles = (_PATCH_STYLES.get(line[:1], "") for line in lines)
        terminal.write(zip(texts, styles, strict=True), sys.stdout)
    else:
        sys.stdout.buffer.writelines(lines)
