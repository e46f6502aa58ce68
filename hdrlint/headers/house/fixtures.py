"""The toy projects that a build tool's tests feed to it. They are odd on purpose.

    Tests/Lib/CMakeLists.txt, testString.cxx    includes the project's headers: a test
    Tests/Simple/CMakeLists.txt, main.c         includes none: a test's input

One such folder may be a test of how the project is installed. It takes many to show a suite.
"""

from collections import defaultdict
from collections.abc import Iterable

from hdrlint.base import limits
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Node
from hdrlint.project.conventions import TEST_CASE_FOLDER
from hdrlint.project.project import Origin


class Fixtures:
    def __init__(self, graph: Graph) -> None:
        self._project = project = graph.project
        suites = defaultdict(set)
        for path in project.tree.build_scripts:
            if match := TEST_CASE_FOLDER.match(project.relative(path)):
                suites[match["suite"]].add(match[0])
        self._folders: set[str] = set()
        for suite, cases in suites.items():
            if len(cases) >= limits.FIXTURE_FOLDERS:
                inputs = cases - _using_the_project(suite, graph.files.values())
                self._folders |= inputs if len(inputs) >= limits.FIXTURE_FOLDERS else set()

    def suite_of(self, node: Node) -> str:
        """Return the folder of tests whose input a file is, or ""."""
        match = TEST_CASE_FOLDER.match(node.name) if self._folders else None
        if not match or match[0] not in self._folders or self._project.is_insisted_on(node.path):
            return ""
        is_taken_back = self._project.settings_for(node.path).match("exclude", node.path) is False
        return "" if is_taken_back else match["suite"]


def _using_the_project(suite: str, files: Iterable[Node]) -> set[str]:
    return {
        match[0]
        for node in files
        if node.name.startswith(suite) and (match := TEST_CASE_FOLDER.match(node.name))
        for edge in node.edges
        if edge.target.origin is Origin.OWN and not edge.is_guess
        if not edge.target.name.startswith(suite)
    }
