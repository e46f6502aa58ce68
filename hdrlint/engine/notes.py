"""What a run says once, about the project as a whole."""

from hdrlint.engine.check import Result
from hdrlint.project.platforms import SYSTEM_MACROS
from hdrlint.project.source import display

_MOST_NAMES = 3


def notes_on(result: Result) -> list[str]:
    return [note for note in (_opaque_note(result), _targets_note(result)) if note]


def _opaque_note(result: Result) -> str:
    reported = {finding.target for finding in result.findings}
    names = sorted(
        {
            edge.include.spelling
            for node in result.session.files
            for edge in node.edges
            if edge.include.delimiter == '"'
            and not (edge.target.path or edge.target.system or edge.target in reported)
        }
    )
    if not names:
        return ""
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return (
        f"Not found, and so never called unused: {display(', '.join(names[:_MOST_NAMES]))}{more}. "
        "-I or -p says where to look."
    )


def _targets_note(result: Result) -> str:
    session = result.session
    if session.project.config.targets is not None:
        return ""
    if not any(f.rule == "nonportable-include" and "windows" in f.message for f in result.findings):
        return ""
    mentions_windows = any(
        node.platform == "windows"
        or any(macro in b.test for b in node.outline.branches for macro in SYSTEM_MACROS["windows"])
        for node in session.graph.files.values()
    )
    if mentions_windows:
        return ""
    return (
        "Nothing here mentions Windows. If the project does not build there, "
        'put targets = ["linux", "macos"] in .hdrlint.toml.'
    )
