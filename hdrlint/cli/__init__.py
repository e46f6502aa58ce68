"""From arguments to a command to an exit code."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from hdrlint.base.errors import UserError, internal_error_text
from hdrlint.cli.arguments import parse_arguments

_FAILED = 2
_INTERRUPTED = 130
_OBJECTS_PER_COLLECTION = 3_000_000
_NEVER = 1 << 30


def main(arguments: Sequence[str]) -> int:
    """Run a command line. Each command is the function `run` of the module with its name."""
    try:
        options = parse_arguments(arguments)
        code: int = import_module(f"hdrlint.cli.commands.{options.command}").run(options)
        sys.stdout.flush()
    except UserError as error:
        return _fail(str(error), _FAILED)
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except BrokenPipeError:  # `hdrlint | head`
        return 1
    except OSError as error:
        return _fail(str(error), _FAILED)
    except MemoryError:
        return _fail("out of memory; try -j 1, or name fewer paths", _FAILED)
    except Exception as error:
        if os.environ.get("HDRLINT_TRACEBACK"):
            raise
        return _fail(internal_error_text(error), _FAILED)
    return code


def run() -> None:
    """The `hdrlint` program."""
    # A run builds millions of objects and needs most until it ends. Looking them over again and
    # again, and freeing them one by one on exit, would take a third of its time. So only a large
    # run looks at any, and at each only once.
    gc.set_threshold(_OBJECTS_PER_COLLECTION, _NEVER, _NEVER)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def _fail(message: str, code: int) -> int:
    from hdrlint.report.terminal import complain

    complain("error", message)
    return code
