"""When to forget what can be unpacked again."""

from hdrlint.base import tuning


class Budget:
    """Room for so many records, or for twice what one file needs if that is more.

    Otherwise a project whose files each need more would unpack it all for each of them.
    """

    def __init__(self) -> None:
        self._room: int | None = tuning.RECORDS_IN_MEMORY

    def is_spent(self, records: int) -> bool:
        """Ask between two files. On a yes, the caller forgets all of the records."""
        if self._room is None:
            self._room = max(tuning.RECORDS_IN_MEMORY, 2 * records)
        elif records > self._room:
            self._room = None
        return self._room is None
