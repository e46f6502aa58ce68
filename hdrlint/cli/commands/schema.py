"""`hdrlint schema`."""

import json
from argparse import Namespace

import msgspec

from hdrlint.project.config import Config


def run(options: Namespace) -> int:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | msgspec.json.schema(Config), indent=2))
    return 0
