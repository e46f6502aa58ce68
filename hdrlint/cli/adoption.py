"""The part of `hdrlint check` that tells new findings from old: baselines and `--since`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from hdrlint.base.errors import UserError
from hdrlint.baseline.file import Baseline, baseline_text, count_fixed, read_baseline
from hdrlint.baseline.identity import Key, key_of, tally
from hdrlint.cli.output import refuse_links, write_file
from hdrlint.engine import Diagnostic, Result
from hdrlint.project.discovery import is_inside
from hdrlint.project.project import Project
from hdrlint.project.settings import Settings
from hdrlint.report import terminal
from hdrlint.report.model import plural, shown_path


class OldFindings:
    """The findings that are neither reported nor fixed."""

    def __init__(self, result: Result, options: Namespace, earlier: Counter[Key] | None) -> None:
        session = result.session
        self._ref = options.since
        self._earlier = Baseline(session.project.root, earlier or Counter())
        self._baselines = []
        if options.baseline:
            folder = _folder_of(options.baseline, session.project)
            self._baselines.append(read_baseline(options.baseline, folder, session))
        if not (options.no_baseline or options.write_baseline):
            self._baselines += _configured(result, replaced=options.baseline)

    def choose(self, result: Result) -> Sequence[Diagnostic]:
        return _beyond([*self._baselines, self._earlier], result.findings)

    def notes(self, result: Result, chosen: Sequence[Diagnostic]) -> Iterator[str]:
        unlisted = len(_beyond(self._baselines, result.findings))
        if baselined := len(result.findings) - unlisted:
            yield f"{plural(baselined, 'finding is', 'findings are')} in the baseline."
        if fixed := sum(count_fixed(baseline, result) for baseline in self._baselines):
            yield (
                f"{plural(fixed, 'finding of the baseline has', 'findings of the baseline have')} "
                "been fixed since; --write-baseline brings it up to date."
            )
        if older := unlisted - len(chosen):
            yield f"{plural(older, 'finding was', 'findings were')} already there at {self._ref}."


def beyond_baselines(result: Result) -> Sequence[Diagnostic]:
    """Return the findings that no configured baseline accepts, and print nothing."""
    baselines = _configured(result, replaced=None, is_quiet=True) if result.findings else ()
    return _beyond(list(baselines), result.findings)


def write_baseline(path: str, result: Result) -> None:
    """Accept a run's findings, but for those that a sub-project's own baseline accepts."""
    session, project = result.session, result.session.project
    refuse_links(path, project.root)
    folder = _folder_of(path, project)
    exists = os.path.exists(path)
    old = read_baseline(path, folder, session) if exists else Baseline(folder, Counter())
    inside = [finding for finding in result.findings if is_inside(finding.path, folder)]
    unaccepted = _beyond(list(_configured(result, replaced=path)), inside)
    # An entry is a count from a key's first finding, so a key is written whole or not at all.
    keys = tally(unaccepted, folder)
    findings = [finding for finding in inside if key_of(finding, folder) in keys]
    write_file(path, baseline_text(old, findings, result).encode(), project.root)
    lines = [f"Accepted {plural(len(findings), 'finding')} in {path}.\n"]
    if not _naming(path, project):
        lines.append("Name it with --baseline, or with `baseline` in .hdrlint.toml.\n")
    terminal.write(((line, "") for line in lines), sys.stdout)


def _beyond(baselines: Sequence[Baseline], findings: Sequence[Diagnostic]) -> list[Diagnostic]:
    left = [set(baseline.beyond(findings)) for baseline in baselines if baseline.entries]
    return [finding for finding in findings if all(finding in some for some in left)]


def _configured(result: Result, replaced: str | None, is_quiet: bool = False) -> Iterator[Baseline]:
    """Yield the baselines that settings name. One on the command line replaces that of `home`."""
    session, project = result.session, result.session.project
    paths = {
        _path_of(settings): settings for settings in result.settings if settings.config.baseline
    }
    if replaced:
        for settings in _naming(replaced, project), project.home:
            paths.pop(_path_of(settings or project.home), None)
    for path, settings in paths.items():
        name, top = settings.config.baseline, min(project.root, settings.folder, key=len)
        if "\0" in name or not is_inside(path, top):
            raise UserError(f"`baseline` must be a file in the project, and {name} is not")
        refuse_links(path, top)
        if os.path.exists(path):
            yield read_baseline(shown_path(path), settings.start("baseline"), session)
        elif not is_quiet:  # as it is straight after `hdrlint init`
            advice = f"`hdrlint --write-baseline {shown_path(path)}` makes it"
            terminal.complain("note", f"no baseline yet; {advice}")


def _folder_of(path: str, project: Project) -> str:
    """Return where the paths start in a baseline that the command line names."""
    settings = _naming(path, project)
    return settings.start("baseline") if settings else project.home.folder


def _naming(path: str, project: Project) -> Settings | None:
    """Return the settings that have a file as their baseline."""
    known = (*project.reported_settings, *project.home.outward())
    real = os.path.realpath(path)
    return next((s for s in known if s.config.baseline and _path_of(s) == real), None)


def _path_of(settings: Settings) -> str:
    return os.path.normpath(os.path.join(settings.base("baseline"), settings.config.baseline))
