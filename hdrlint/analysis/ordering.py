"""The groups that includes fall into."""

from hdrlint.preprocessor.nodes import Node
from hdrlint.project.project import Origin


def group_of(header: Node, delimiter: str) -> str:
    """Return c, c++, library or project."""
    if header.system:
        return "c++" if header.system.family == "c++" else "c"
    if header.path:
        return "project" if header.origin in (Origin.OWN, Origin.GENERATED) else "library"
    return "library" if delimiter == "<" or "/" in header.name else "project"
