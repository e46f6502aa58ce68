"""A project as the generator sees it: text, and the facts that the text needs and gives.

A fact is a string that holds from some point of a translation unit on. Most are the name of a
declaration or a macro. The others say where we are: in C++, in some program, inside some wrapper.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

CXX = "__cplusplus"
OWN_FOLDER = "<program>"  # in an include, the folder of whichever program is being compiled


class Branch(NamedTuple):
    """The opening of an `#if` branch, which is taken if a macro is defined, or if it is not."""

    opening: str
    macro: str
    is_defined: bool


@dataclass(eq=False)
class Item:
    """Some lines that stay or go together: `text`, then perhaps an include, then `after`."""

    text: str = ""
    include: str = ""  # the path of a `File`
    after: str = ""
    branch: Branch | None = None
    needs: tuple = ()
    gives: tuple = ()
    takes: tuple = ()
    clashes: tuple = ()  # facts that must not hold yet
    links: tuple = ()  # facts that some source of the program must give
    inside: tuple = ()  # facts that hold only while the include is read
    is_scope: bool = False  # no header but the included one may be first read inside


class Expression(NamedTuple):
    """An `int` that code can print. The other fields pass to the item that uses it."""

    text: str
    needs: tuple = ()
    gives: tuple = ()
    links: tuple = ()
    branch: Branch | None = None

    def used_in(self, template, *gives):
        text, gives = template.replace("@", self.text), self.gives + gives
        return Item(text, branch=self.branch, needs=self.needs, gives=gives, links=self.links)

    def printed(self):
        label = self.text.replace('"', "'")
        return self.used_in(f'    __builtin_printf("{label} = %d\\n", (int)(@));')


@dataclass(eq=False)
class File:
    path: str  # in angle brackets for a standard header
    guard: str = ""  # a key of `render.GUARDS`
    needs: tuple = ()  # of whoever reads it
    is_repeatable: bool = False  # it may be read twice
    is_closed: bool = False  # it gets no includes but those that it was written with
    top: list = field(default_factory=list)  # what stays above all includes
    head: list = field(default_factory=list)  # the block of includes
    body: list = field(default_factory=list)
    function: str = ""  # that a source defines
    statements: list = field(default_factory=list)  # of that function

    @property
    def sections(self):
        return self.top, self.head, self.body, self.statements


class Program(NamedTuple):
    name: str
    folder: str
    is_cxx: bool
    sources: list  # the first has `main`
    macros: dict  # from -D

    @property
    def facts(self):
        return {self.name, *self.macros, *([CXX] if self.is_cxx else [])}
