"""Numbers keys in order of arrival, with the hash table of `probing.py`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..kernels.arrays import Array, Column, zeros
from ..kernels.workers import Workers, compiled
from ..support.memory import require_memory
from . import probing
from .keys import padded, shaped

FULLEST = 0.6  # the share of slots in use, past which the table grows


@dataclass
class Lookup:
    """Keys on their way into a table."""

    wanted: Array  # with most repeats left out
    places: Array  # of each key that was asked for, in `wanted`
    found: Array  # each key's number; negative where it has none yet
    missing: Array  # the places in `wanted` of those without
    seen: int  # how many keys the table had


class Table:
    """A growing set of keys. One thread may `insert` while any number `look_up`."""

    def __init__(self, workers: Workers) -> None:
        self.workers, self.words = workers, 1
        self._count, self._column = 0, Column("q")
        self._grow(1)

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Array:
        return shaped(self._column.room[: self._count * self.words], self.words)

    def look_up(self, asked: Array) -> Lookup:
        """Find the keys, which may be narrower than the table's but no wider."""
        asked = padded(asked, self.words)
        wanted, places = np.empty_like(asked), np.empty(len(asked), np.int32)
        recent = np.zeros(1 << min(len(asked).bit_length(), probing.RECENT_BITS), np.int32)
        wanted = wanted[: compiled(probing.drop_repeats)(asked, recent, wanted, places)]
        found, missing = np.empty((2, len(wanted)), np.int32)
        keys = self.keys
        suspects = np.empty(probing.MOST_SUSPECTS, np.int64)
        misses = compiled(probing.look_up)(wanted, self.slots, keys, found, missing, suspects)
        return Lookup(wanted, places, found, missing[:misses], len(keys))

    def insert(self, lookup: Lookup, pause_readers: Callable[[], object]) -> Array:
        """Return the numbers of the keys that were looked up, giving new keys the next ones."""
        if len(self) + len(lookup.missing) > self.capacity:
            pause_readers()
            self._grow(len(self) + len(lookup.missing))
        if len(lookup.missing):
            room = shaped(self._column.room[: self.capacity * self.words], self.words)
            arrays = padded(lookup.wanted, self.words), self.slots, room, lookup.found
            self._count = compiled(probing.insert)(*arrays, lookup.missing, lookup.seen, len(self))
        return lookup.found.take(lookup.places)

    def widen(self, words: int, pause_readers: Callable[[], object]) -> None:
        """Make room for keys of so many words."""
        if words > self.words:
            pause_readers()
            require_memory(16 * words * len(self))
            wider = Column("q")
            wider.extend(padded(self.keys, words).ravel())
            self._column, self.words = wider, words
            self._grow(len(self))

    def _grow(self, count: int) -> None:
        self.slots: Array = None  # it is rebuilt from the keys, so the two never coexist
        self.slots = slots_for(self.keys, count, self.workers)
        self.capacity = int(len(self.slots) * FULLEST)
        self._column.count = self._count * self.words
        self._column.reserve(self.capacity * self.words)


def slots_for(keys: Array, room: int, workers: Workers) -> Array:
    """Return a hash table of these distinct keys, that can take `room` keys in all."""
    size = max(1 << int(room / FULLEST).bit_length(), 1 << 12)
    if size > (1 << 20):
        require_memory(4 * size)
    slots = np.asarray(zeros(size, "I"))
    if len(keys):
        workers.run_compiled(probing.place, 0, len(keys), keys, slots)
    return slots
