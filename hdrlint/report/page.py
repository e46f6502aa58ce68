"""The HTML report: one file that holds its style, its scripts and its data.

Nothing from the project is ever written as markup. It travels as JSON, and the scripts put it on
the page as text nodes. The page's policy lets only those scripts run, and lets nothing load.
"""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from hdrlint.report.model import printable

_STYLES = ("page", "tables", "findings", "treemap", "folders")
_SCRIPTS = (  # each uses only those before it
    *("data", "wording", "address", "keyboard", "elements", "tables", "masthead"),
    *("finding", "filters", "facets", "findings"),
    *("squarify", "treemap", "slim", "cost", "folders", "files", "main"),
)


def render(data: object) -> str:
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
        style=style,
        script=script,
        data=json.dumps(_all_printable(data), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return (files("hdrlint.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _all_printable(value: object) -> object:
    match value:
        case str():
            return printable(value)
        case dict():
            return {key: _all_printable(item) for key, item in value.items()}
        case list() | tuple():
            return [_all_printable(item) for item in value]
    return value
