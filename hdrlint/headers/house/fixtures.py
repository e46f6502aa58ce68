"""The toy projects that a build tool's tests feed to it. They are odd on purpose.

    Tests/Lib/CMakeLists.txt, testString.cxx    includes the project's headers: a test
    Tests/Simple/CMakeLists.txt, main.c         includes none: a test's input

One such folder may be a test of how the project is installed. It takes many to show a suite.
"""

from collections import defaultdict
from collections.abc import Iterator, Set

from hdrlint.base import limits
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Node
from hdrlint.project.conventions import TEST_SUITE
from hdrlint.project.project import Origin


class Fixtures:
    def __init__(self, graph: Graph) -> None:
        self._project = project = graph.project
        suites = defaultdict(set)
        for name in map(project.relative, project.tree.build_scripts):
            if suite := TEST_SUITE.match(name):
                suites[suite[0]].add(name.rpartition("/")[0])
        self._suites = {
            node: suite
            for suite, folders in suites.items()
            if len(folders) >= limits.FIXTURE_FOLDERS
            for node in _inputs(graph, suite, folders)
        }

    def suite_of(self, node: Node) -> str:
        """Return the folder of tests whose input a file is, or ""."""
        if node not in self._suites or self._project.is_insisted_on(node.path):
            return ""
        is_taken_back = self._project.settings_for(node.path).match("exclude", node.path) is False
        return "" if is_taken_back else self._suites[node]


def _inputs(graph: Graph, suite: str, folders: Set[str]) -> Iterator[Node]:
    """Yield the files of the folders with a build script, if none there needs the project."""
    files = defaultdict(list)
    for node in graph.files.values():
        if node.name.startswith(suite) and (folder := _innermost(node.name, folders)):
            files[folder].append(node)
    product = graph.mask_where(lambda n: n.origin is Origin.OWN and not n.name.startswith(suite))
    inputs = [
        nodes
        for nodes in files.values()
        if not any(graph.reach.always(node) & product for node in nodes)
    ]
    for nodes in inputs if len(inputs) >= limits.FIXTURE_FOLDERS else ():
        yield from nodes


def _innermost(name: str, folders: Set[str]) -> str:
    while name and name not in folders:
        name = name.rpartition("/")[0]
    return name
