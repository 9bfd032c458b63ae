"""Numbers keys in order of arrival, with the hash table of `probing.py`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..kernels.arrays import INDEX, Array, Column, zeros
from ..kernels.workers import Workers, compiled
from ..keys.arrays import padded, shaped
from ..support.memory import require_memory
from . import probing

FULLEST = 0.6  # the share of slots in use, past which the table grows


@dataclass
class Lookup:
    """Keys on their way into a table."""

    wanted: Array  # with most repeats left out
    places: Array  # of each key that was asked for, in `wanted`
    found: Array  # each key's number; negative where it has none yet
    missing: Array  # the places in `wanted` of those without
    seen: int  # how many keys the table had

    def write_numbers(self, numbers: Array) -> None:
        """Write that of each key that was asked for, once all are inserted."""
        compiled(_gather)(self.found, self.places, numbers)


class KeyTable:
    """A growing set of keys. One thread may `insert` while any number `look_up`."""

    def __init__(self, workers: Workers) -> None:
        self.workers, self.words = workers, 1
        self.slots: Array = None
        self._count, self._column = 0, Column("q")
        self._rebuild()

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Array:
        return shaped(self._column.room[: self._count * self.words], self.words)

    @property
    def capacity(self) -> int:
        return int(self._slots.count * FULLEST)

    def close(self) -> None:
        """Give back the memory of the slots. Only the keys are left."""
        self._slots, self.slots = Column("I"), None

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

    def insert(self, lookup: Lookup, pause_readers: Callable[[], object]) -> None:
        """Give the next numbers to the new keys among those that were looked up."""
        if len(self) + len(lookup.missing) > self.capacity:
            pause_readers()
            self._grow(len(self) + len(lookup.missing))
        if len(lookup.missing):
            room = shaped(self._column.room[: self.capacity * self.words], self.words)
            arrays = padded(lookup.wanted, self.words), self.slots, room, lookup.found
            self._count = compiled(probing.insert)(*arrays, lookup.missing, lookup.seen, len(self))

    def widen(self, words: int, pause_readers: Callable[[], object]) -> None:
        """Make room for keys of so many words."""
        if words > self.words:
            pause_readers()
            require_memory(16 * words * len(self))
            wider = Column("q")
            wider.extend(padded(self.keys, words).ravel())
            self._column, self.words = wider, words
            self._rebuild()

    def _grow(self, count: int) -> None:
        """Double the slots in place, which reads them in order and spares fresh pages."""
        while count > self.capacity:
            size, self.slots = 2 * len(self.slots), None
            _require_slots(size // 2)
            self._slots.reserve(size)
            self._slots.count = size
            self.slots = np.asarray(self._slots.filled)
            self._split(size // 2 // probing.BUCKET)
        self._make_room()

    def _split(self, buckets: int) -> None:
        """The upper half of the buckets can move at once, and then the upper half of the rest."""
        run, slots = self.workers.run_compiled, self.slots
        follows_full, count = np.empty(buckets, bool), np.zeros(1, np.int64)
        strays = np.asarray(zeros(len(self) + 1, INDEX))
        run(probing.mark_full, 0, buckets, slots, follows_full)
        while buckets:
            run(probing.split, buckets // 2, buckets, slots, follows_full, strays, count)
            buckets //= 2
        run(probing.place_strays, 0, count[0], strays, self.keys[strays[: count[0]]], slots)

    def _rebuild(self) -> None:
        self.close()  # so that old and new slots never coexist
        self._slots = _filled_slots(self.keys, self.workers)
        self.slots = np.asarray(self._slots.filled)
        self._make_room()

    def _make_room(self) -> None:
        self._column.count = self._count * self.words
        self._column.reserve(self.capacity * self.words)


def slots_for(keys: Array, workers: Workers) -> Array:
    """Return a hash table of these distinct keys."""
    return np.asarray(_filled_slots(keys, workers).filled)


def _filled_slots(keys: Array, workers: Workers) -> Column:
    slots, size = Column("I"), max(1 << int(len(keys) / FULLEST).bit_length(), 1 << 12)
    _require_slots(size)
    slots.reserve(size)
    slots.count = size
    if len(keys):
        workers.run_compiled(probing.place, 0, len(keys), keys, slots.filled)
    return slots


def _gather(found: Array, places: Array, numbers: Array) -> None:
    for item in range(len(places)):
        numbers[item] = found[places[item]]


def _require_slots(count: int) -> None:
    if count > (1 << 20):
        require_memory(4 * count)
