"""`.hdrlint.toml`. The structs here define it, validate it and give its JSON Schema."""

import os
import re
from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from hdrlint.base import disk, limits
from hdrlint.base.errors import UserError, did_you_mean
from hdrlint.project.flags import absolute, check_standard
from hdrlint.project.patterns import Patterns
from hdrlint.project.platforms import PLATFORMS, Target
from hdrlint.project.source import extends_ascii

FILE_NAME = ".hdrlint.toml"

Severity = Literal["error", "warning"]
Strings = tuple[str, ...]


class Table(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    pass


class GuardStyle(Table, frozen=True):
    """Turns on `guard-style`."""

    style: Annotated[
        Literal["prevailing", "ifndef", "pragma-once"], Meta(description="The kind of guard.")
    ] = "prevailing"
    name: Annotated[
        str, Meta(description="Template of a guard's name, with {FILE}, {PATH} and {PROJECT}.")
    ] = ""


class IncludeGroups(Table, frozen=True):
    """Turns on `include-order`."""

    groups: Annotated[
        tuple[Literal["own", "c", "c++", "library", "project"], ...],
        Meta(description="The groups of includes, first to last."),
    ] = ("own", "c", "c++", "library", "project")


class Ban(Table, frozen=True):
    """Headers that may not be included. Turns on `forbidden-include`."""

    headers: Annotated[Strings, Meta(description="Patterns of the banned headers.")]
    reason: Annotated[str, Meta(description="Shown with each finding.")] = ""
    files: Annotated[Strings, Meta(description="Where the ban holds; everywhere if unset.")] = ()


class Config(Table, frozen=True):
    """The configuration of hdrlint. Paths and patterns are relative to the file's folder."""

    extend: Annotated[str, Meta(description="Another configuration file to start from.")] = ""

    select: Annotated[Strings | None, Meta(description="Rules to run, or ALL.")] = None
    extend_select: Annotated[Strings, Meta(description="Rules to run as well.")] = ()
    ignore: Annotated[Strings, Meta(description="Rules not to run.")] = ()
    severity: Annotated[dict[str, Severity], Meta(description="Severity by rule.")] = {}
    per_file_ignores: Annotated[
        dict[str, Strings], Meta(description="Rules not to run, by file pattern.")
    ] = {}
    fail_on: Annotated[Severity, Meta(description="The lowest severity that fails.")] = "warning"
    baseline: Annotated[str, Meta(description="A file of accepted findings.")] = ""

    exclude: Annotated[Strings, Meta(description="Files that are not reported.")] = ()
    vendored: Annotated[Strings, Meta(description="Third-party code in the tree.")] = ()
    generated: Annotated[Strings, Meta(description="Files that a tool writes.")] = ()
    encoding: Annotated[
        str, Meta(description="Needed only for Shift-JIS, GBK and Big5 sources.")
    ] = ""

    include_dirs: Annotated[Strings, Meta(description="Folders to search, as with -I.")] = ()
    defines: Annotated[Strings, Meta(description="Macros, as with -D.")] = ()
    std: Annotated[str, Meta(description="The oldest language standard, such as c++17.")] = ""
    targets: Annotated[
        tuple[Target | Literal["freestanding"], ...] | None,
        Meta(description="Platforms that the code must build on."),
    ] = None
    platform_words: Annotated[
        dict[str, str], Meta(description="More words that mark a path as one platform's.")
    ] = {}

    public: Annotated[Strings | None, Meta(description="Headers that others include.")] = None
    private: Annotated[Strings, Meta(description="Headers that public ones must not include.")] = ()
    preludes: Annotated[
        Strings | None, Meta(description="Headers that provide all they bring, and stay first.")
    ] = None
    last: Annotated[Strings | None, Meta(description="Headers that stay, and stay last.")] = None
    umbrellas: Annotated[
        Strings | None, Meta(description="Headers that provide all they bring.")
    ] = None
    keep: Annotated[Strings | None, Meta(description="Headers that are never unused.")] = None
    indirect: Annotated[
        Strings | None, Meta(description="Headers that a file may reach through any other.")
    ] = None
    mapping_files: Annotated[Strings, Meta(description="IWYU mapping files (.imp).")] = ()
    libraries: Annotated[Strings, Meta(description="Tables that `hdrlint index` wrote.")] = ()

    guard_style: Annotated[GuardStyle | None, Meta(description="The guards to ask for.")] = None
    include_order: Annotated[IncludeGroups | None, Meta(description="The order to ask for.")] = None
    forbidden_include: Annotated[tuple[Ban, ...], Meta(description="Bans on headers.")] = ()
    layers: Annotated[
        Strings, Meta(description="Folders, highest first; none may include one above it.")
    ] = ()


_SUBTABLES: dict[str, type[Table]] = {
    "guard-style": GuardStyle,
    "include-order": IncludeGroups,
    "forbidden-include": Ban,
}


def load_config(
    path: str, rule_names: Collection[str], depth: int = 0
) -> tuple[Config, dict[str, str]]:
    """Return a file's configuration, and for each key that it inherits the folder that set it."""
    config, keys = _read(path, rule_names)
    if not config.extend:
        return config, {}
    other = absolute(config.extend, os.path.dirname(os.path.abspath(path)))
    if not disk.is_file(other):
        raise UserError(f"{path}: `extend` names {other}, which is no file")
    if depth == limits.EXTENDED_FILES:
        raise UserError(f"{path}: `extend` goes round in a loop")
    inherited, bases = load_config(other, rule_names, depth + 1)
    folder = disk.real_path(os.path.dirname(other))
    bases = {key: bases.get(key, folder) for key in _differing(inherited) - set(keys)}
    return _merged(inherited, config, keys, rule_names), bases


def _differing(config: Config) -> set[str]:
    """Return the keys that do not have their defaults."""
    defaults = msgspec.structs.asdict(Config())
    return {key for key, default in defaults.items() if getattr(config, key) != default}


def _merged(old: Config, new: Config, keys: Iterable[str], rule_names: Collection[str]) -> Config:
    """A key replaces the inherited one. Those that adjust rules add to it, short of `select`."""
    values = {key: getattr(new, key) for key in keys}
    values["severity"] = old.severity | new.severity
    if new.select is None:
        ignored = expand(old.ignore, rule_names) - expand(new.extend_select, rule_names)
        values["extend_select"] = old.extend_select + new.extend_select
        values["ignore"] = (*sorted(ignored), *new.ignore)
    else:
        values |= {"extend_select": new.extend_select, "ignore": new.ignore}
    return msgspec.structs.replace(old, **values)


def _read(path: str, rule_names: Collection[str]) -> tuple[Config, list[str]]:
    """Return what one file says, and which keys it sets."""
    import tomli

    try:
        table = tomli.loads(re.sub(r"\r\n?", "\n", disk.read(path).decode("utf-8-sig")))
        _check_keys(table, Config)
        config = msgspec.convert(table, Config)
        _check_values(config, rule_names)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UserError(f"{path}: not UTF-8, which TOML requires") from error
    except (ValueError, RecursionError, msgspec.ValidationError, UserError) as error:
        raise UserError(f"{path}: {str(error).replace('`$.', '`')}") from error
    return config, [key.replace("-", "_") for key in table]


def expand(names: Collection[str], rule_names: Iterable[str]) -> set[str]:
    return set(rule_names if "ALL" in names else names)


def check_rule_names(names: Iterable[str], valid: Collection[str], where: str) -> None:
    for name in names:
        if name != "ALL" and name not in valid:
            raise UserError(f"unknown rule `{name}` in {where}{did_you_mean(name, valid)}")


def _check_keys(table: dict[str, Any], shape: type[Table], prefix: str = "") -> None:
    valid = shape.__struct_encode_fields__
    for key, value in table.items():
        if key not in valid:
            raise UserError(f"unknown key `{prefix}{key}`{did_you_mean(key, valid)}")
        for entry in value if isinstance(value, list) else [value]:
            if key in _SUBTABLES and isinstance(entry, dict):
                _check_keys(entry, _SUBTABLES[key], f"{key}.")


def _check_values(config: Config, rule_names: Collection[str]) -> None:
    check_rule_names(config.select or (), rule_names, "`select`")
    check_rule_names(config.extend_select, rule_names, "`extend-select`")
    check_rule_names(config.ignore, rule_names, "`ignore`")
    check_rule_names(config.severity, rule_names, "`severity`")
    for names in config.per_file_ignores.values():
        check_rule_names(names, rule_names, "`per-file-ignores`")
    for platform in config.platform_words.values():
        if platform not in PLATFORMS:
            hint = did_you_mean(platform, PLATFORMS)
            raise UserError(f"unknown platform `{platform}` in `platform-words`{hint}")
    check_standard(config.std)
    Patterns([*config.exclude, *config.vendored, *config.generated, *config.per_file_ignores])
    Patterns([*(config.public or ()), *config.private, *(config.keep or ())])
    Patterns(config.indirect or ())
    Patterns([*(config.preludes or ()), *(config.last or ()), *(config.umbrellas or ())])
    if config.encoding and not extends_ascii(config.encoding):
        raise UserError(
            f"`encoding` cannot be `{config.encoding}`; write it like shift_jis, gbk or big5"
        )
