"""Walks a translation unit as a compiler would, up to the first thing that would not build."""

from typing import NamedTuple

from .model import OWN_FOLDER, File, Item


class Place(NamedTuple):
    file: File
    item: Item


class BuildError(Exception):
    """The last item of the trail is wrong where it stands. The others include its file."""

    def __init__(self, reader):
        self.reader = reader
        self.trail = list(reader.trail)


class MissingError(BuildError):
    """The item needs a fact that does not hold."""

    def __init__(self, reader, fact):
        super().__init__(reader)
        self.fact = fact


class TooLateError(BuildError):
    """A header would do if it had been read before anything else that `includer` includes."""

    def __init__(self, reader, header, includer):
        super().__init__(reader)
        self.header = header
        self.includer = includer


class UnguardedError(BuildError):
    """A header is read again, and cannot bear it."""

    def __init__(self, reader, header):
        super().__init__(reader)
        self.header = header


class Reader:
    def __init__(self, files, program, configuration):
        self._files = files
        self._program = program
        self._scope = None  # the place of the namespace or `extern "C"` that is open
        self.facts = program.facts | set(configuration)
        self.trail = []
        self.entered = set()
        self.finished = []
        self.linking = []  # the places that need a definition from some source

    def target(self, item):
        return self._files[item.include.replace(OWN_FOLDER, self._program.folder)]

    def read(self, file):
        self.entered.add(file)
        for section in file.sections:
            for item in section:
                if not item.branch or (item.branch.macro in self.facts) == item.branch.is_defined:
                    self.trail.append(Place(file, item))
                    self._read_item(file, item)
                    self.trail.pop()
        self.finished.append(file)

    def _read_item(self, file, item):
        for fact in item.needs:
            if fact not in self.facts:
                raise MissingError(self, fact)
        if not self.facts.isdisjoint(item.clashes):
            raise TooLateError(self, file, self.trail[0].file)
        if item.include:
            self._include(item)
        if item.links:
            self.linking.append(self.trail[-1])
        self.facts.difference_update(item.takes)
        self.facts.update(item.gives)

    def _include(self, item):
        target, scope = self.target(item), self._scope
        if scope and (item.is_scope or not target.guard):
            raise BuildError(self)
        if target in self.entered:
            if target.guard:
                return
            if not target.is_repeatable:
                raise UnguardedError(self, target)
            if any(place.file is target for place in self.trail):
                raise BuildError(self)
        if not self.can_read(item):
            raise BuildError(self)
        if scope:
            raise TooLateError(self, target, scope.file)
        self._scope = self.trail[-1] if item.is_scope else None
        self.read(target)
        self._scope = None

    def can_read(self, item):
        return all(fact in self.facts or fact in item.inside for fact in self.target(item).needs)
