"""Random C and C++ projects with untidy includes, for a compiler to judge fixes on.

A seed picks a layout, one or two programs, some configurations and a few *idioms*: ways in which
one header can matter to another (`idioms`, `cxx_idioms`). Ordinary headers and the sources use what
the idioms offer, and includes are strewn at random (`draft`). Then `reader` walks each source as a
compiler would, and `repair` answers each error as a careless programmer would: with an include in
any place that helps. So a project builds, often by accident, and no compiler runs to make it.

To look at one seed, from the repository's root:

    python -m tests.generator 17 /tmp/seed17    # writes it, and prints its idioms and commands
    cd /tmp/seed17 && git init -q && git add .
    make -s > ../before; hdrlint --fix; make -s | diff ../before -; git diff

`make` builds and runs each program in each configuration. Each line of output names an expression.

To add an idiom, write a function in `idioms` or `cxx_idioms`, and say in its items what they need
to *compile*. What they mean in each order is the compiler's business. Any such change gives every
seed a new project, so a fault that a seed finds is kept as a case in testdata/cases.
"""

import random

from . import cxx_idioms, idioms
from .draft import Draft
from .render import Project, render
from .repair import repair

__all__ = ["Project", "generate"]


def generate(seed, focus=()):
    """`focus` names idioms, of which the project gets two besides its own."""
    chance = random.Random(seed)
    draft = Draft(chance)
    chosen = chance.sample(idioms.ALL, chance.randint(1, 2 if draft.has_cxx else 4))
    if draft.has_cxx:
        chosen += chance.sample(cxx_idioms.ALL, 2)
    if len(draft.programs) > 1:
        chosen.append(chance.choice(idioms.OF_TWO_PROGRAMS))
    usable = idioms.ALL + (cxx_idioms.ALL if draft.has_cxx else [])
    wanted = [idiom for idiom in usable if idiom.__name__ in focus and idiom not in chosen]
    chosen += chance.sample(wanted, min(2, len(wanted)))
    for number, idiom in enumerate(chance.sample(chosen, len(chosen))):
        idiom(draft, number)
        idioms.ordinary_header(draft, number)
    draft.use_what_is_offered()
    draft.strew_includes()
    repair(draft)
    return render(draft, sorted(idiom.__name__ for idiom in chosen))
