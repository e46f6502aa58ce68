"""Which rules run, on which files. The command line beats the configuration."""

from collections.abc import Iterable, Sequence

from hdrlint.api.model import Rule, all_rules
from hdrlint.graph.model import Node
from hdrlint.project.config import Config, check_rule_names
from hdrlint.project.patterns import Patterns


class Selection:
    def __init__(
        self,
        config: Config,
        select: Sequence[str] | None,
        extend_select: Sequence[str],
        ignore: Sequence[str],
    ) -> None:
        known = all_rules()
        check_rule_names(select or (), known, "--select")
        check_rule_names(extend_select, known, "--extend-select")
        check_rule_names(ignore, known, "--ignore")
        if select is not None:
            names = _expand(select)
        else:
            defaults = {name for name, rule in known.items() if rule.is_default(config)}
            names = defaults if config.select is None else _expand(config.select)
            names = (names | _expand(config.extend_select)) - _expand(config.ignore)
        self.names = (names | _expand(extend_select)) - _expand(ignore)
        self.rules = [rule for name, rule in known.items() if name in self.names]
        self.enforces_targets = any(rule.enforces_targets for rule in self.rules)
        self._per_file = [
            (Patterns([pattern]), _expand(ignored))
            for pattern, ignored in config.per_file_ignores.items()
        ]

    def for_file(self, node: Node) -> list[Rule]:
        ignored = {name for files, names in self._per_file if node.name in files for name in names}
        return [rule for rule in self.rules if rule.name not in ignored]


def _expand(names: Iterable[str]) -> set[str]:
    return set(all_rules()) if "ALL" in names else set(names)
