"""A small project with old findings, for the tests of what tells those from new ones."""

import re

from conftest import REPOSITORY

GIT = "git -c user.name=Tester -c user.email=tester@example.invalid -c commit.gpgsign=false"

STORE = """\
#pragma once
#include <stdlib.h>
static inline void *store_get(void) { return malloc(8); }
"""
MAIN = """\
#include <ctype.h>
#include "store.h"
void drop(void) { free(store_get()); }
void quit(void) { exit(1); }
"""
LEGACY = {"src/store.h": STORE, "src/main.c": MAIN, "tool/tool.c": "#include <math.h>\nint tool;\n"}
LEANER = '#include "store.h"\nvoid lean(void) { free(store_get()); }\n'
WITHOUT_STDLIB = "#pragma once\nvoid *store_get(void);\n"


def commit(tree):
    tree.shell(f"git init -q -b main; git add -A && {GIT} commit -q -m change")
    return tree


def recipe(file_name):
    """Return the code block of the adoption guide whose first line names a file."""
    guide = (REPOSITORY / "docs/adoption.md").read_text()
    return re.search(rf"```\w+\n(# {re.escape(file_name)}.*?)```", guide, re.DOTALL)[1]
