"""Numbers keys in order of arrival, with a hash table of four bytes a slot.

A slot holds a key's number + 1 in its low bits. The bits to spare hold more of the hash, so a
probe seldom has to read a key that is not the one it wants. A probe tests a whole bucket of
slots in one instruction, and goes on to the next bucket only if this one is full.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compilers.interface import Codec
from ..game import State
from ..kernels.arrays import Array, Column, zeros
from ..kernels.native import BUCKET, matching
from ..kernels.workers import AHEAD, Workers, compiled, helper, prefetch, swap_if
from ..support.memory import require_memory
from .keys import as_array, as_integers, padded, shaped, words_of

BATCH = 512  # keys whose suspects are compared together
RECENT_BITS = 16
FULLEST = 0.6
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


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
        recent = np.zeros(1 << min(len(asked).bit_length(), RECENT_BITS), np.int32)
        wanted = wanted[: compiled(_drop_repeats)(asked, recent, wanted, places)]
        found, missing = np.empty((2, len(wanted)), np.int32)
        keys = self.keys
        suspects = np.empty(BATCH * BUCKET, np.int64)
        misses = compiled(_look_up)(wanted, self.slots, keys, found, missing, suspects)
        return Lookup(wanted, places, found, missing[:misses], len(keys))

    def insert(self, lookup: Lookup, pause_readers: Callable[[], object]) -> Array:
        """Return the numbers of the keys that were looked up, giving new keys the next ones."""
        if len(self) + len(lookup.missing) > self.capacity:
            pause_readers()
            self._grow(len(self) + len(lookup.missing))
        if len(lookup.missing):
            room = shaped(self._column.room[: self.capacity * self.words], self.words)
            arrays = padded(lookup.wanted, self.words), self.slots, room, lookup.found
            self._count = compiled(_insert)(*arrays, lookup.missing, lookup.seen, len(self))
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
        self.slots = _index(self.keys, count, self.workers)
        self.capacity = int(len(self.slots) * FULLEST)
        self._column.count = self._count * self.words
        self._column.reserve(self.capacity * self.words)


class KeyedStates:
    """States that are held as keys. Their table is built only if one is looked for."""

    def __init__(self, keys: Array, codec: Codec) -> None:
        self.keys, self.codec = keys, codec
        self._slots: Array = None

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[State]:
        for first in range(0, len(self), BATCH):
            yield from map(self.codec.decode, as_integers(self.keys[first : first + BATCH]))

    def __getitem__(self, index: int) -> State:
        key = self.keys[index]
        return self.codec.decode(int(key) if key.ndim == 0 else int.from_bytes(key, "little"))

    def find(self, state: State) -> int | None:
        if (key := self.codec.find(state)) is None:
            return None
        if self._slots is None:
            self._slots = _index(self.keys, len(self), Workers(len(self)))
        number = compiled(_find)(as_array([key], words_of(self.keys)), self._slots, self.keys)
        return None if number < 0 else number

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyedStates, (self.keys, self.codec)


def _index(keys: Array, room: int, workers: Workers) -> Array:
    size = max(1 << int(room / FULLEST).bit_length(), 1 << 12)
    if size > 1 << 20:
        require_memory(4 * size)
    slots = np.asarray(zeros(size, "I"))
    if len(keys):
        workers.run_compiled(_place, 0, len(keys), keys, slots)
    return slots


# An array of keys has one dimension or two. Numba compiles each kernel for either, and keeps only
# the side of these tests that applies.


@helper
def _stirred(keys: Array, item: int) -> int:
    """Return a word whose high bits depend on all of a key."""
    if keys.ndim == 1:
        return np.uint64(keys[item]) * MIXERS[0]  # type: ignore[return-value]
    mixed = np.uint64(0)
    for word in range(keys.shape[1]):
        mixed = (mixed ^ (mixed >> np.uint64(29)) ^ np.uint64(keys[item, word])) * MIXERS[0]
    return mixed  # type: ignore[return-value]


@helper
def _same(keys: Array, item: int, others: Array, other: int) -> bool:
    if keys.ndim == 1:
        return keys[item] == others[other]
    difference = 0
    for word in range(keys.shape[1]):
        difference |= keys[item, word] ^ others[other, word]
    return difference == 0


@helper
def _copy(source: Array, item: int, target: Array, place: int) -> None:
    if source.ndim == 1:
        target[place] = source[item]
    else:
        for word in range(source.shape[1]):
            target[place, word] = source[item, word]


@helper
def _home(keys: Array, item: int, slots: Array) -> tuple[int, int]:
    """Return the first slot of a key's bucket, and the tag that its slot carries."""
    mixed: Any = _stirred(keys, item)
    mixed = (mixed ^ mixed >> np.uint64(32)) * MIXERS[1]
    high, low = np.int64(mixed >> np.uint64(32)), np.int64(mixed)
    return high * len(slots) >> 32 & -BUCKET, low & 2**32 - len(slots)  # type: ignore[return-value]


@helper
def _probe(wanted: Array, item: int, slots: Array, keys: Array, first: int, stop: int) -> int:
    """Return a key's number if it is from `first` up to `stop`, or else ~(a free slot)."""
    bucket, tag = _home(wanted, item, slots)
    mask = len(slots) - 1
    while True:
        free = matching(slots, bucket, -1, 0)
        tagged = matching(slots, bucket, ~mask, tag) & ~free
        while tagged:
            lane = tagged.bit_length() - 1
            number = (slots[bucket + lane] & mask) - 1
            if first <= number < stop and _same(keys, number, wanted, item):
                return number
            tagged ^= 1 << lane
        if free:
            return ~(bucket + free.bit_length() - 1)
        bucket = bucket + BUCKET & mask


def _find(wanted: Array, slots: Array, keys: Array) -> int:
    return _probe(wanted, 0, slots, keys, 0, len(keys))


def _drop_repeats(asked: Array, recent: Array, wanted: Array, places: Array) -> int:
    """Neighbouring states share successors, and finding those here saves trips to memory."""
    count = 0
    for item in range(len(asked)):
        entry = np.int64(_stirred(asked, item) >> np.uint64(64 - RECENT_BITS)) & (len(recent) - 1)
        place = recent[entry] + 0
        new = (not _same(wanted, place, asked, item)) | (place == count)
        _copy(asked, item, wanted, count)
        places[item] = recent[entry] = place + new * (count - place)
        count += new
    return count


def _look_up(
    wanted: Array, slots: Array, keys: Array, found: Array, missing: Array, suspects: Array
) -> int:
    """List the keys whose tags fit, and then compare them.

    Whether a key is there cannot be predicted, and after each wrong guess the processor has to
    start its reads again. So these loops count where they would branch.
    """
    mask, last = len(slots) - 1, len(wanted) - 1
    words = 1 if keys.ndim == 1 else keys.shape[1]
    for first in range(0, len(wanted), BATCH):
        count = 0
        for item in range(first, min(first + BATCH, len(wanted))):
            prefetch(slots, _home(wanted, min(item + AHEAD, last), slots)[0])
            bucket, tag = _home(wanted, item, slots)
            free = matching(slots, bucket, -1, 0)
            tagged = matching(slots, bucket, ~mask, tag) & ~free
            found[item] = -1 if free else _probe(wanted, item, slots, keys, 0, len(keys))
            while True:
                lane = (tagged | 1).bit_length() - 1
                number = slots[bucket + lane] - 1 & mask
                suspects[count] = item << 32 | number
                count += min(tagged, 1) & number - len(keys) >> 63
                tagged &= ~(1 << lane)
                if not tagged:
                    break
        for suspect in suspects[:count]:
            prefetch(keys, (suspect & mask) * words)
        for suspect in suspects[:count]:
            item, number = suspect >> 32, suspect & mask
            found[item] += _same(keys, number, wanted, item) * (number - found[item])
    misses = 0
    for item in range(len(wanted)):
        missing[misses] = item
        misses += found[item] < 0
    return misses


def _insert(
    wanted: Array, slots: Array, keys: Array, found: Array, missing: Array, seen: int, count: int
) -> int:
    for miss in range(len(missing)):
        prefetch(slots, _home(wanted, missing[min(miss + AHEAD, len(missing) - 1)], slots)[0])
        item = missing[miss]
        number = _probe(wanted, item, slots, keys, seen, count)
        if number < 0:
            slots[~number] = _home(wanted, item, slots)[1] | (count + 1)
            _copy(wanted, item, keys, count)
            number, count = count, count + 1
        found[item] = number
    return count


def _place(start: int, stop: int, keys: Array, slots: Array) -> None:
    for number in range(start, stop):
        prefetch(slots, _home(keys, min(number + AHEAD, stop - 1), slots)[0])
        bucket, tag = _home(keys, number, slots)
        while True:
            free = matching(slots, bucket, -1, 0)
            if not free:
                bucket = bucket + BUCKET & len(slots) - 1
            elif swap_if(slots, bucket + free.bit_length() - 1, 0, tag | number + 1):
                break
