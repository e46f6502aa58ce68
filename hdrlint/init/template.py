"""The text of a new `.hdrlint.toml`."""

import re
from collections.abc import Iterable, Sequence

from hdrlint.engine import Session
from hdrlint.graph.model import Node
from hdrlint.headers.house.census import Evidence
from hdrlint.headers.house.leaning import EVERY_HEADER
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
        _habit(
            "These provide all that they bring, and stay first.",
            "preludes",
            _by_pattern(habits.preludes),
        ),
        _habit("These stay, and stay below every other include.", "last", _by_pattern(habits.last)),
        _habit("These are never unused.", "keep", _by_pattern(habits.keep)),
        _habit(
            "A file that includes one of these may rely on all that it brings.",
            "umbrellas",
            _by_pattern(habits.umbrellas),
        ),
        _habit(
            "A file need not include these, if it reaches them.", "indirect", _indirect(session)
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


def _habit(comment: str, key: str, evidence: dict[str, str]) -> str:
    if not evidence:
        return ""
    lines = sorted(
        f"    {_string(pattern)},  # {_string(why)[1:-1]}" for pattern, why in evidence.items()
    )
    return "\n".join([f"# {comment}", f"{key} = [", *lines, "]"])


def _by_pattern(evidence: Evidence) -> dict[str, str]:
    return {_pattern_for(header): why for header, why in evidence.items()}


def _indirect(session: Session) -> dict[str, str]:
    leaning = session.analysis.leaning[session.project.home]
    headers = session.graph.nodes(
        session.graph.reach.maybe_through(e for node in session.files for e in node.edges)
    )
    found = {
        _pattern_for(header) if header.kind.has_text else header.label: why
        for header, why in leaning.inferred(headers).items()
    }
    return found | ({EVERY_HEADER: leaning.throughout} if leaning.throughout else {})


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
