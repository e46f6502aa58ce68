"""`hdrlint server`."""

import os
import sys
from argparse import Namespace

from hdrlint.cli.adoption import beyond_baselines
from hdrlint.cli.request import make_request
from hdrlint.server.handlers import serve


def run(options: Namespace) -> int:
    # The protocol gets stdout to itself: whatever else is printed goes to stderr.
    with open(os.dup(sys.stdout.fileno()), "wb") as writer:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        was_shut_down = serve(make_request(options, ()), beyond_baselines, sys.stdin.buffer, writer)
    return int(not was_shut_down)
