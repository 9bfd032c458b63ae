"""Numbers 64-bit keys in order of arrival, with a hash table of four bytes a slot.

A slot holds a key's number + 1 in its low bits. The bits to spare hold more of the hash, so a
probe seldom has to read a key that is not the one it wants.
"""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from retrograph.graphs.engine.arrays import Array, Column, HoldsArrays, zeros
from retrograph.graphs.engine.kernels import AHEAD, Workers, compiled, helper, prefetch, swap_if
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.game import State

FULLEST = 0.75
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def as_key(state: State) -> int | None:
    """Return the 64-bit integer that equals a state, as dict keys do, or None."""
    if type(state) is int or isinstance(state, numbers.Real):
        return int(state) if -(2**63) <= state < 2**63 and state == int(state) else None
    return None


class Table:
    """A growing set of keys. One thread may `insert` while any number `look_up`."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.keys = Column("q")
        self.capacity = 0
        self.grow(1)

    def __len__(self) -> int:
        return self.keys.count

    def grow(self, count: int) -> None:
        """Make room for `count` keys in all. Nobody may be using the table meanwhile."""
        self.slots: Array = None  # it is rebuilt from the keys, so the two never coexist
        self.slots = _index(self.keys.filled, count, self.workers)
        self.capacity = int(len(self.slots) * FULLEST)
        self.keys.reserve(self.capacity)

    def look_up(self, wanted: Array) -> tuple[Array, Array]:
        """Return the keys' numbers, and the places in `wanted` of the keys not found."""
        found, missing = np.empty((2, len(wanted)), np.int32)
        keys = np.asarray(self.keys.filled)
        return found, missing[: compiled(_look_up)(wanted, self.slots, keys, found, missing)]

    def insert(self, wanted: Array, found: Array, missing: Array) -> None:
        """Complete what `look_up` returned, giving new keys the next numbers."""
        keys = np.asarray(self.keys.room)
        self.keys.count = compiled(_insert)(wanted, self.slots, keys, len(self), found, missing)

    def number(self, wanted: Array) -> Array:
        """Return the keys' numbers, inserting those that are new."""
        found, missing = self.look_up(wanted)
        if len(missing):
            if len(self) + len(missing) > self.capacity:
                self.grow(len(self) + len(missing))
            self.insert(wanted, found, missing)
        return found


class IntegerStates(HoldsArrays):
    """States that are 64-bit integers. Their table is built only if one is looked for."""

    _slots: Array = None

    def __init__(self, keys: Array) -> None:
        self.keys = keys

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[int]:
        return iter(self.keys)

    def __getitem__(self, index: int) -> int:
        return self.keys[index]

    def find(self, state: State) -> int | None:
        if (key := as_key(state)) is None:
            return None
        if self._slots is None:
            self._slots = _index(self.keys, len(self), Workers(len(self)))
        number = compiled(_find)(key, self._slots, np.asarray(self.keys))
        return None if number < 0 else number

    def __getstate__(self) -> dict[str, Any]:
        return {"keys": super().__getstate__()["keys"]}


def _index(keys: Array, room: int, workers: Workers) -> Array:
    size = max(1 << int(room / FULLEST).bit_length(), 1 << 12)
    if size > 1 << 20:
        require_memory(4 * size)
    slots = np.asarray(zeros(size, "I"))
    if len(keys):
        workers.run_compiled(_place, 0, len(keys), keys, slots)
    return slots


@helper
def _home(key: int, slots: Array) -> tuple[int, int]:
    """Return the slot where a key's probe begins, and the tag that its slot carries."""
    mixed = np.uint64(key) * MIXERS[0]
    mixed = (mixed ^ mixed >> np.uint64(32)) * MIXERS[1]
    return np.int64(mixed >> np.uint64(32)) * len(slots) >> 32, np.int64(mixed) & 2**32 - len(slots)  # type: ignore[return-value]


@helper
def _probe(key: int, slots: Array, keys: Array, count: int) -> int:
    """Return the key's number among the first `count` keys, or else ~(the free slot)."""
    place, tag = _home(key, slots)
    while slots[place]:
        number = (slots[place] ^ tag) - 1  # far too large if the tags differ
        if 0 <= number < count and keys[number] == key:
            return number
        place = place + 1 & len(slots) - 1
    return ~place


def _find(key: int, slots: Array, keys: Array) -> int:
    return _probe(key, slots, keys, len(keys))


def _look_up(wanted: Array, slots: Array, keys: Array, found: Array, missing: Array) -> int:
    misses, last = 0, len(wanted) - 1
    for place in range(len(wanted)):
        prefetch(slots, _home(wanted[min(place + 2 * AHEAD, last)], slots)[0])
        home, tag = _home(wanted[min(place + AHEAD, last)], slots)
        likely = (slots[home] ^ tag) - 1
        prefetch(keys, likely if likely < len(keys) else 0)
        found[place] = _probe(wanted[place], slots, keys, len(keys))
        missing[misses] = place
        misses += found[place] < 0
    return misses


def _insert(
    wanted: Array, slots: Array, keys: Array, count: int, found: Array, missing: Array
) -> int:
    for miss in range(len(missing)):
        prefetch(slots, ~found[missing[min(miss + AHEAD, len(missing) - 1)]])
        key = wanted[missing[miss]]
        number = _probe(key, slots, keys, count)
        if number < 0:
            keys[count] = key
            slots[~number] = _home(key, slots)[1] | count + 1
            number, count = count, count + 1
        found[missing[miss]] = number
    return count


def _place(start: int, stop: int, keys: Array, slots: Array) -> None:
    for number in range(start, stop):
        prefetch(slots, _home(keys[min(number + 2 * AHEAD, stop - 1)], slots)[0])
        place, tag = _home(keys[number], slots)
        while slots[place] or not swap_if(slots, place, 0, tag | number + 1):
            place = place + 1 & len(slots) - 1
