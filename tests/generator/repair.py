"""Makes a draft build, in every configuration, with includes in any place that happens to help."""

from collections import Counter

from .draft import copy_of
from .model import Item
from .reader import BuildError, MissingError, Reader, TooLateError, UnguardedError

CARELESS_TRIES = 3  # for each error; then the include goes where it belongs
MOST_TRIES = 6  # then the item goes


def repair(draft):
    repairs = Repairs(draft)
    builds = [(p, configuration) for p in draft.programs for configuration in draft.configurations]
    while any([repairs.mend_build(*build) for build in builds]):  # noqa: C419 (try all in a round)
        pass


class Repairs:
    def __init__(self, draft):
        self._draft = draft
        self._chance = draft.chance
        self._tries = Counter()

    def mend_build(self, program, configuration):
        """Return whether anything had to change."""
        readers, has_changed = [], False
        while len(readers) < len(program.sources):
            reader = Reader(self._draft.files, program, configuration)
            try:
                reader.read(program.sources[len(readers)])
                readers.append(reader)
            except BuildError as error:
                has_changed = True
                if not self._mend(error):
                    drop(error.trail[-1])
        defined = set().union(*(reader.facts for reader in readers))
        for place in (place for reader in readers for place in reader.linking):
            if not defined.issuperset(place.item.links):
                has_changed = True
                drop(place)
        return has_changed

    def _mend(self, error):
        key = error.trail[-1].item, getattr(error, "fact", None)
        self._tries[key] += 1
        if self._tries[key] > MOST_TRIES:
            return False
        if isinstance(error, MissingError):
            return self._supply(error, is_careless=self._tries[key] <= CARELESS_TRIES)
        if isinstance(error, UnguardedError) and not error.header.is_closed:
            error.header.guard = "ifndef"
            return True
        return isinstance(error, TooLateError) and self._read_earlier(error)

    def _read_earlier(self, error):
        entries = [entry for entry in self._draft.entries if entry.include == error.header.path]
        if not entries or is_included_first(error.includer, error.header):
            return False
        error.includer.head.insert(0, copy_of(entries[0]))
        return True

    def _supply(self, error, is_careless):
        reader = error.reader
        entries = [
            entry
            for entry in self._draft.providers[error.fact]
            if reader.target(entry) not in reader.entered
            and reader.can_read(entry)
            and reader.facts.issuperset(entry.needs)
        ]
        if not entries:
            return False
        entry = self._chance.choice(entries)
        trail = [place for place in error.trail if not place.file.is_closed]
        earlier = [file for file in reader.finished if not file.is_closed]
        way = self._chance.choice(["direct", "includer", "earlier", "relay"]) if is_careless else ""
        if way == "earlier" and earlier:
            self._chance.choice(earlier).head.append(copy_of(entry))
            return True
        file, item = self._chance.choice(trail) if way == "includer" else trail[-1]
        if way == "relay":
            entry = self._relay(entry, file)
        last = file.head.index(item) if item in file.head else len(file.head)
        place = self._chance.randint(0, last) if is_careless else last
        file.head.insert(place, copy_of(entry, item.branch if is_careless else None))
        return True

    def _relay(self, entry, user):
        """Return the entry of a new header, which includes another for no reason of its own."""
        name = f"relay{len(self._draft.files)}"
        relay = self._draft.header(name, guard="once")
        relay.head.append(copy_of(entry))
        self._draft.declare(relay, name, f"enum {{ {name} = 1 }};")
        if user.function and self._chance.random() < 0.7:
            user.statements.append(Item(f"    (void){name};", needs=(name,)))
        return Item(include=relay.path)


def is_included_first(includer, header):
    return bool(includer.head) and includer.head[0].include == header.path


def drop(place):
    for section in place.file.sections:
        if place.item in section:
            section.remove(place.item)
