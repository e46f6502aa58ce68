"""From parsed arguments to what the engine is asked."""

from argparse import Namespace
from collections.abc import Sequence

from hdrlint.engine import Request
from hdrlint.project.project import Options


def make_request(options: Namespace, paths: Sequence[str]) -> Request:
    select = getattr(options, "select", None)
    return Request(
        paths=tuple(paths) or (".",),
        options=Options(
            config=options.config,
            build_dir=options.build_dir,
            include_dirs=tuple(options.include_dirs),
            defines=tuple(options.defines),
            undefines=tuple(options.undefines),
            std=options.std,
            exclude=tuple(options.exclude),
            force_exclude=options.force_exclude,
        ),
        select=None if select is None else tuple(select),
        extend_select=tuple(getattr(options, "extend_select", None) or ()),
        ignore=tuple(getattr(options, "ignore", None) or ()),
        use_cache=not options.no_cache,
        jobs=options.jobs,
    )
