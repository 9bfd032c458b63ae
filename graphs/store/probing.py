"""The kernels of a hash table of keys, with four bytes a slot.

`keys` has every key at its number. `slots` has a power of two of slots, and a slot holds a key's
number + 1 in its low bits, or 0 if it is free. The bits to spare hold a *tag*, which is the next
bits of the hash, so a probe seldom has to read a key that is not the one it wants, and the table
can double without reading any. A probe tests a whole *bucket* of slots in one instruction, and goes
on to the next bucket only if this one is full.

An array of keys has one dimension or two. Numba compiles each kernel for either, and keeps only
the side of a test of `ndim` that applies.
"""

from typing import Any

import numpy as np

from ..kernels.arrays import Array
from ..kernels.native import BUCKET, matching
from ..kernels.primitives import AHEAD, fetch_add, helper, prefetch, swap_if, wide
from ..keys.arrays import copy_key

BATCH = 512  # keys whose suspects are compared together
MOST_SUSPECTS = BATCH * BUCKET
RECENT_BITS = 16
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def find(wanted: Array, slots: Array, keys: Array) -> int:
    """Return the number of the one key in `wanted`, or a negative number if it has none."""
    return _probe(wanted, 0, slots, keys, 0, len(keys))


def drop_repeats(asked: Array, recent: Array, wanted: Array, places: Array) -> int:
    """Copy the keys from `asked` to `wanted` without most repeats, and return how many are left.

    Neighbouring states share successors, and finding those here saves trips to memory. `places`
    gets where in `wanted` each key is. `recent`, at first zeros, has the last place for each hash.
    """
    count = 0
    for item in range(len(asked)):
        entry = np.int64(_stirred(asked, item) >> np.uint64(64 - RECENT_BITS)) & (len(recent) - 1)
        place = wide(recent[entry])
        is_new = (not _same(wanted, place, asked, item)) | (place == count)
        copy_key(asked, item, wanted, count)
        places[item] = recent[entry] = _either(is_new, count, place)
        count += is_new
    return count


def look_up(
    wanted: Array, slots: Array, keys: Array, found: Array, missing: Array, suspects: Array
) -> int:
    """Write each wanted key's number in `found`, or a negative one. Return how many are missing.

    `missing` gets their places in `wanted`. `suspects` is room to list the keys whose tags fit,
    each as a place in `wanted` and a number, which are then compared.

    Whether a key is there cannot be predicted, and after each wrong guess the processor has to
    start its reads again. So these loops always write an entry, and count it only if it is wanted.
    """
    mask, last = len(slots) - 1, len(wanted) - 1
    words = 1 if keys.ndim == 1 else keys.shape[1]
    for first in range(0, len(wanted), BATCH):
        count = 0
        for item in range(first, min(first + BATCH, len(wanted))):
            prefetch(slots, home(wanted, min(item + AHEAD, last), slots)[0])
            bucket, tag = home(wanted, item, slots)
            free = _free_lanes(slots, bucket)
            tagged = matching(slots, bucket, ~mask, tag) & ~free
            found[item] = -1 if free else _probe(wanted, item, slots, keys, 0, len(keys))
            while True:
                lane = _highest(tagged | 1)
                number = (slots[bucket + lane] - 1) & mask
                suspects[count] = (item << 32) | number
                # A number past `keys` was given out by the inserting thread just now.
                count += min(tagged, 1) & _all_ones_if_below(number, len(keys))
                tagged &= ~(1 << lane)
                if not tagged:
                    break
        for suspect in suspects[:count]:
            prefetch(keys, (suspect & mask) * words)
        for suspect in suspects[:count]:
            item, number = suspect >> 32, suspect & mask
            found[item] = _either(_same(keys, number, wanted, item), number, found[item])
    misses = 0
    for item in range(len(wanted)):
        missing[misses] = item
        misses += found[item] < 0
    return misses


def insert(
    wanted: Array, slots: Array, keys: Array, found: Array, missing: Array, seen: int, count: int
) -> int:
    """Number the keys at the places `missing` of `wanted`, and return the new `count` of keys.

    They are known not to be among the first `seen`. It writes `slots`, `keys` and `found`.
    """
    for miss in range(len(missing)):
        prefetch(slots, home(wanted, missing[min(miss + AHEAD, len(missing) - 1)], slots)[0])
        item = missing[miss]
        number = _probe(wanted, item, slots, keys, seen, count)
        if number < 0:
            slots[~number] = home(wanted, item, slots)[1] | (count + 1)
            copy_key(wanted, item, keys, count)
            number, count = count, count + 1
        found[item] = number
    return count


def place(start: int, stop: int, keys: Array, slots: Array) -> None:
    """Enter some of the distinct `keys` in `slots`. Other threads may be entering others."""
    for number in range(start, stop):
        prefetch(slots, home(keys, min(number + AHEAD, stop - 1), slots)[0])
        _enter(keys, number, number, slots)


def place_strays(start: int, stop: int, strays: Array, keys: Array, slots: Array) -> None:
    """The same for the `keys` that have the numbers in `strays`."""
    for item in range(start, stop):
        prefetch(slots, home(keys, min(item + AHEAD, stop - 1), slots)[0])
        _enter(keys, item, wide(strays[item]), slots)


def split(
    start: int, stop: int, slots: Array, follows_full: Array, strays: Array, count: Array
) -> None:
    """Move some buckets of a table that fills the first half of `slots` to twice their places.

    The highest bit of a tag says which of two buckets a key now belongs in. But a key after a full
    bucket may not be in its own. Such keys are left out, and added to the `count[0]` in `strays`.
    """
    half = len(slots) // 2
    for bucket in range(start, stop):
        first = BUCKET * bucket
        for slot in range(first, first + BUCKET):
            entry, slots[slot] = wide(slots[slot]), 0
            number, tag = entry & (half - 1), entry & -half
            if not follows_full[bucket]:  # it keeps its lane, so no two collide
                slots[slot + first + BUCKET * (tag >> 31)] = (tag << 1) & 0xFFFFFFFF | number
            elif number:
                strays[fetch_add(count, 0, 1)] = number - 1


def mark_full(start: int, stop: int, slots: Array, follows_full: Array) -> None:
    """Note which buckets come after one of these that is full."""
    for bucket in range(start, stop):
        follows_full[(bucket + 1) & len(follows_full) - 1] = not _free_lanes(slots, BUCKET * bucket)


@helper
def _enter(keys: Array, item: int, number: int, slots: Array) -> None:
    bucket, tag = home(keys, item, slots)
    while True:
        free = _free_lanes(slots, bucket)
        if not free:
            bucket = _next_bucket(slots, bucket)
        elif swap_if(slots, bucket + _highest(free), 0, tag | (number + 1)):
            break


@helper
def home(keys: Array, item: int, slots: Array) -> tuple[int, int]:
    """Return the first slot of a key's bucket, and the tag that its slot carries."""
    mixed: Any = _stirred(keys, item)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * MIXERS[1]
    scaled = np.int64(mixed >> np.uint64(32)) * (len(slots) // BUCKET)  # with 32 bits of fraction
    spare_bits = 2**32 - len(slots)
    return (scaled >> 32) * BUCKET, scaled & spare_bits  # type: ignore[return-value]


@helper
def _probe(wanted: Array, item: int, slots: Array, keys: Array, first: int, stop: int) -> int:
    """Return a key's number if it is from `first` up to `stop`, or else ~(a free slot)."""
    bucket, tag = home(wanted, item, slots)
    mask = len(slots) - 1
    while True:
        free = _free_lanes(slots, bucket)
        tagged = matching(slots, bucket, ~mask, tag) & ~free
        while tagged:
            lane = _highest(tagged)
            number = (slots[bucket + lane] & mask) - 1
            if first <= number < stop and _same(keys, number, wanted, item):
                return number
            tagged ^= 1 << lane
        if free:
            return ~(bucket + _highest(free))
        bucket = _next_bucket(slots, bucket)


@helper
def _free_lanes(slots: Array, bucket: int) -> int:
    """Return a bit for each slot of a bucket that is free."""
    return matching(slots, bucket, -1, 0)


@helper
def _next_bucket(slots: Array, bucket: int) -> int:
    return (bucket + BUCKET) & (len(slots) - 1)


@helper
def _highest(bits: int) -> int:
    return bits.bit_length() - 1


@helper
def _either(condition: bool, yes: int, no: int) -> int:
    """Return `yes if condition else no`, with no branch for the processor to guess at."""
    return no + condition * (yes - no)


@helper
def _all_ones_if_below(number: int, limit: int) -> int:
    """Return `-1 if number < limit else 0`, by spreading the sign of the difference."""
    return (number - limit) >> 63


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
