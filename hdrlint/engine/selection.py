"""Which rules run, on which files. The command line beats the configuration."""

from collections.abc import Sequence

from hdrlint.api.model import Rule, all_rules
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Node
from hdrlint.project.config import check_rule_names, expand
from hdrlint.project.project import Project
from hdrlint.project.settings import Settings


class Selection:
    """`names` and `rules` are those that run on any file."""

    def __init__(
        self,
        project: Project,
        select: Sequence[str] | None,
        extend_select: Sequence[str],
        ignore: Sequence[str],
    ) -> None:
        known = all_rules()
        check_rule_names(select or (), known, "--select")
        check_rule_names(extend_select, known, "--extend-select")
        check_rule_names(ignore, known, "--ignore")

        def choose(settings: Settings) -> set[str]:
            names = _configured(settings) if select is None else expand(select, known)
            return (names | expand(extend_select, known)) - expand(ignore, known)

        self._settings_for = project.settings_for
        self._names = Memo(choose)
        self.names = {name for s in project.reported_settings for name in self._names[s]}
        self.rules = [rule for name, rule in known.items() if name in self.names]
        self.enforces_targets = any(rule.enforces_targets for rule in self.rules)

    def names_for(self, path: str) -> set[str]:
        """Return the rules that a file's settings select, before `per-file-ignores`."""
        return self._names[self._settings_for(path)]

    def for_file(self, node: Node) -> list[Rule]:
        settings = self._settings_for(node.path)
        names = self._names[settings]
        for pattern, ignored in settings.config.per_file_ignores.items():
            if settings.match("per_file_ignores", node.path, (pattern,)):
                names = names - expand(ignored, all_rules())
        return [rule for rule in self.rules if rule.name in names]


def _configured(settings: Settings) -> set[str]:
    config, known = settings.config, all_rules()
    defaults = {name for name, rule in known.items() if rule.is_default(config)}
    names = defaults if config.select is None else expand(config.select, known)
    return (names | expand(config.extend_select, known)) - expand(config.ignore, known)
