"""The text of a new `.hdrlint.toml`."""

import re
from collections.abc import Iterable, Sequence

from hdrlint.engine import Session
from hdrlint.graph.model import Node
from hdrlint.headers.house.census import Evidence
from hdrlint.init import inference
from hdrlint.project.project import Origin

BASELINE_NAME = ".hdrlint-baseline"

_WIDTH = 100


def configuration_for(session: Session) -> str:
    habits = session.analysis.style.habits[session.project.home]
    targets, evidence = habits.targets
    paragraphs = [
        "# Written by `hdrlint init` from what the tree shows. Correct what it got wrong.\n"
        "# Patterns are as in .gitignore; `hdrlint schema` describes every key.",
        "# Findings listed here do not fail. `hdrlint --write-baseline` writes the file.\n"
        f'baseline = "{BASELINE_NAME}"',
        _setting(
            "Where includes are looked for.", "include-dirs", inference.include_roots(session)
        ),
        _setting(
            "Headers that other people include. Taking an include out of one is an unsafe fix.",
            "public",
            _patterns(inference.public_folders(session)),
        ),
        _setting(
            "Other people's code: read, but never reported or edited.",
            "vendored",
            _patterns(inference.vendored_folders(session)),
        ),
        _setting(
            "What a tool writes: read, but never reported or edited.",
            "generated",
            _patterns(inference.generated_folders(session)),
        ),
        _setting(
            "The platforms that the code must build on." + (evidence and f"\n# {evidence}."),
            "targets",
            targets,
        ),
        _habit("These provide all that they bring, and stay first.", "preludes", habits.preludes),
        _habit("These stay, and stay below every other include.", "last", habits.last),
        _habit("These are never unused.", "keep", habits.keep),
        _habit(
            "A file that includes one of these may rely on all that it brings.",
            "umbrellas",
            habits.umbrellas,
        ),
    ]
    if style := inference.guard_style(session):
        paragraphs.append(f'# Nearly every header is guarded so.\n[guard-style]\nstyle = "{style}"')
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _setting(comment: str, key: str, values: Sequence[str]) -> str:
    if not values:
        return ""
    strings = [_string(value) for value in values]
    line = f"{key} = [{', '.join(strings)}]"
    if len(line) > _WIDTH:
        line = "\n".join([f"{key} = [", *(f"    {string}," for string in strings), "]"])
    return f"# {comment}\n{line}"


def _habit(comment: str, key: str, evidence: Evidence) -> str:
    if not evidence:
        return ""
    lines = sorted(
        f"    {_string(_pattern_for(header))},  # {_string(why)[1:-1]}"
        for header, why in evidence.items()
    )
    return "\n".join([f"# {comment}", f"{key} = [", *lines, "]"])


def _pattern_for(header: Node) -> str:
    """What a build writes, and its template, are one header: where it lies depends on the build."""
    if not header.kind.has_text:
        return header.name
    (pattern,) = _patterns([header.local_name or header.basename])
    if header.origin is Origin.OWN:
        return pattern
    return ".".join(pattern.rpartition("/")[2].split(".")[:2]) + "*"


def _patterns(names: Iterable[str]) -> list[str]:
    """Return patterns that match just these paths from the root."""
    return ["/" + re.sub(r"[\\*?\[]", r"\\\g<0>", name) for name in names]


def _string(text: str) -> str:
    text = text.encode(errors="replace").decode()  # TOML has no way to say what is not Unicode
    return '"{}"'.format(re.sub(r'[\0-\x1f\x7f"\\]', lambda c: f"\\u{ord(c[0]):04X}", text))
