"""A project in the making: its layout, its programs, and the means by which idioms add to it."""

import itertools
import posixpath
from collections import defaultdict

from .model import CXX, Branch, Expression, File, Item, Program

OPTIONS = {"FAST": 1, "LEVEL": 3, "NDEBUG": 1}  # that a configuration may set with -D
GUARDS = ["once"] * 4 + ["ifndef"] * 3 + ["defined", "", ""]
LIBRARY = {  # light headers only: each is compiled many times
    "string": ("strlen", '(int)strlen("abc")'),
    "stdlib": ("atoi", 'atoi("7")'),
    "ctype": ("toupper", "toupper('a')"),
    "limits": ("CHAR_BIT", "CHAR_BIT"),
    "stdint": ("uint16_t", "(int)sizeof(uint16_t)"),
    "stddef": ("ptrdiff_t", "(int)sizeof(ptrdiff_t)"),
}


class Draft:
    def __init__(self, chance):
        self.chance = chance
        self.files = {}
        self.entries = []  # the ways to include each header that anyone may include
        self.providers = defaultdict(list)  # for each fact, the entries that lead to it
        self.expressions = []
        self.featured = []  # the expressions that some source is sure to print
        self.has_cxx = chance.random() < 0.55
        self.options = chance.sample(list(OPTIONS), 2)
        self.configurations = [
            {option: OPTIONS[option] for option in chosen}
            for count in range(3)
            for chosen in itertools.combinations(self.options, count)
        ]
        self.programs = []
        self._lay_out()
        for name in chance.sample(list(LIBRARY), 2):
            symbol, text = LIBRARY[name]
            self.standard_header(name, symbol)
            self.expressions.append(Expression(text, (symbol,)))

    def _lay_out(self):
        chance = self.chance
        has_tool = chance.random() < 0.3
        is_flat = not has_tool and chance.random() < 0.4
        # A header in one program's folder would find that program's files first.
        third = "include/kit" if has_tool else chance.choice(["include/kit", "app"])
        self.folders = [""] if is_flat else ["lib", "lib/util", third]
        roots = [] if is_flat else ["include", "lib"]
        self.search_path = [root for root in roots if chance.random() < 0.7]
        self._add_program("app", "" if is_flat else "app", self.has_cxx)
        if has_tool:
            self._add_program("tool", "tool", self.has_cxx and chance.random() < 0.6)
        elif chance.random() < 0.7:
            self._add_part(self.programs[0])

    def _add_program(self, name, folder, is_cxx):
        self.programs.append(Program(name, folder, is_cxx, [], {}))
        self._add_source(self.programs[-1], posixpath.join(folder, "main"), "int main(void)")

    def _add_source(self, program, stem, function):
        source = File(stem + (".cc" if program.is_cxx else ".c"), function=function)
        self.files[source.path] = source
        program.sources.append(source)
        return source

    def _add_part(self, program):
        """Add a second source, with its own header."""
        header = self.header("part", folder=self.folders[0])
        self.declare(header, "part", "int part(void);")
        source = self._add_source(program, header.path.removesuffix(".h"), "int part(void)")
        source.top.append(Item(include=header.path))
        program.sources[0].statements.append(Item("    part();", needs=("part",)))

    @property
    def sources(self):
        return [source for program in self.programs for source in program.sources]

    def header(self, stem, *needs, folder=None, entry=None, **traits):
        """Add a header that anyone may include: plainly, or within the lines of `entry`."""
        file = self.private_file(stem + (".hpp" if CXX in needs else ".h"), folder, **traits)
        file.needs = needs
        file.guard = traits.get("guard", self.chance.choice(GUARDS))
        entry = entry or Item()
        entry.include = file.path
        self.entries.append(entry)
        return file

    def private_file(self, name, folder=None, **traits):
        """Add a file that is included only where an idiom says so."""
        folder = self.chance.choice(self.folders) if folder is None else folder
        file = File(posixpath.join(folder, name), **traits)
        self.files[file.path] = file
        return file

    def standard_header(self, name, *symbols):
        """Make a C library header known, in both its spellings, with some names from it."""
        spellings = {f"<{name}.h>": (), **({f"<c{name}>": (CXX,)} if self.has_cxx else {})}
        for path, needs in spellings.items():
            if path not in self.files:
                guard = "" if name == "assert" else "once"
                self.files[path] = File(path, guard, needs, is_repeatable=True, is_closed=True)
                self.entries.append(Item(include=path))
            for symbol in symbols:
                self.declare(self.files[path], symbol, "")

    def declare(self, file, name, text, *needs, **traits):
        self.add(file, Item(text, needs=needs, gives=(name,), **traits))

    def add(self, file, item):
        file.body.append(item)
        for fact in item.gives:
            self.providers[fact] += [entry for entry in self.entries if entry.include == file.path]

    def offer(self, text, *needs, swayed_by=(), **traits):
        """Offer an expression. It compiles without what it is swayed by, but has another value."""
        self.expressions.append(Expression(text, needs, **traits))
        self.featured.append(Expression(text, (*swayed_by, *needs), **traits))
        self.expressions.append(self.featured[-1])

    def expression(self):
        return self.chance.choice(self.expressions)

    def unconditional_expression(self):
        return self.chance.choice([e for e in self.expressions if not e.branch])

    def branch(self):
        """Return a branch that depends on the configuration."""
        macro = self.chance.choice(self.options)
        tests = [f"#ifdef {macro}", f"#if defined({macro})", f"#if {macro} >= {OPTIONS[macro]}"]
        test = self.chance.choice(tests)
        if self.chance.random() < 0.5:
            return Branch(test, macro, True)
        return Branch(self.chance.choice([f"#ifndef {macro}", f"{test}\n#else"]), macro, False)

    def branch_at_times(self):
        return self.branch() if self.chance.random() < 0.25 else None

    def use_what_is_offered(self):
        uses = [(self.chance.choice(self.sources), expression) for expression in self.featured]
        uses += [(source, self.expression()) for source in self.sources for _ in range(2)]
        for source, expression in uses:
            item = expression.printed()
            item.branch = item.branch or self.branch_at_times()
            source.statements.append(item)

    def strew_includes(self):
        """Add includes that nobody asked for. Most lead to older headers; the rest make cycles."""
        age = {path: number for number, path in enumerate(self.files)}
        for file in self.files.values():
            if file.is_closed:
                continue
            for _ in range(
                self.chance.randint(1, 3) if file.function else self.chance.randint(0, 2)
            ):
                entry = self.chance.choice(self.entries)
                is_older = age.get(entry.include, 0) < age[file.path]
                if file.function or is_older or self.chance.random() < 0.3:
                    place = self.chance.randint(0, len(file.head))
                    file.head.insert(place, copy_of(entry, self.branch_at_times()))


def copy_of(entry, branch=None):
    return Item(**{**vars(entry), "branch": branch})
