"""YAML that a project supplies: `.clang-format` and mapping files.

The tools that own those formats read no aliases, and neither does this: a few lines of them can
stand for gigabytes. Every scalar is a string, so no tag or number runs a constructor.
"""

import yaml

from hdrlint.base import disk, limits

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlError(ValueError):
    """A file cannot be read as plain YAML. The message quotes nothing from it."""


def read_documents(path: str) -> list[object]:
    try:
        if (size := disk.status(path).st_size) > limits.YAML_BYTES:
            raise YamlError(f"larger than the limit of {limits.YAML_BYTES >> 20} MiB")
        # The kernel's pseudo-files claim to be empty, and may block.
        data = disk.read(path) if size else b""
        _refuse_excess(data)
        return list(yaml.load_all(data, _Loader))
    except OSError as error:
        raise YamlError(error.strerror) from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(f"line {line}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise YamlError("it is not UTF-8 text") from error


def _refuse_excess(data: bytes) -> None:
    depth = 0
    for event in yaml.parse(data, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.YAML_NESTING:
            raise YamlError(f"nested deeper than the limit of {limits.YAML_NESTING}")
        if isinstance(event, yaml.AliasEvent):
            raise YamlError("YAML aliases are not read")
