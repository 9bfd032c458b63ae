"""Sorting keys, and finding some sorted keys among others.

It sorts by radix. NumPy's sort takes no tags along, and is five times slower on some processors
than on others.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...graphs.kernels.arrays import Array
from ...graphs.kernels.primitives import helper
from ...graphs.kernels.workers import compiled
from ...graphs.keys.arrays import as_array, copy_key, padded, words_of
from ...graphs.keys.layout import WORD

WIDEST_DIGIT = 12  # bits; with more, the places that a pass writes to no longer stay in the cache
CACHED = 1 << 15  # keys that are sorted within the cache
ABSENT = -1
SIGN = -1 << 63  # flipped in the words of a wide key, which have none


def ordered(keys: Array) -> tuple[Array, Array]:
    """Return the keys sorted, and where each was. Equal ones keep their order.

    The array that is given is overwritten.
    """
    order = np.arange(len(keys), dtype=np.int32)
    _sort(keys, order)
    return keys, order


def in_order(keys: Array) -> Array:
    """Return the keys sorted. The array that is given is overwritten."""
    _sort(keys, None)
    return keys


def distinct(keys: Array) -> Array:
    """The same, with each once."""
    keys = in_order(keys)
    return keys[: compiled(_drop_repeats)(keys)]


def places_in(known: Array, sought: Array, exactly: bool = False) -> Array:
    """Return how many `known` keys are below each `sought` one. Both are sorted.

    If they are sought `exactly`, one that is not known gets `ABSENT`.
    """
    words, places = max(words_of(known), words_of(sought)), np.empty(len(sought), np.int32)
    compiled(_gallop)(padded(known, words), padded(sought, words), exactly, places)
    return places


def split(keys: Array, firsts: list[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the number of each range that has some sorted keys, and where those start and stop."""
    borders = as_array(firsts, max(firsts[-1], 0).bit_length() // 64 + 1)
    cuts = [*places_in(keys, borders).tolist(), len(keys)]
    return ((n, start, stop) for n, (start, stop) in enumerate(pairwise(cuts)) if start < stop)


def grouped(places: Array, tags: Array, count: int) -> tuple[Array, Array]:
    """Return where the tags of each of so many places start and end, and the tags in that order."""
    target = _Side(np.empty_like(places), np.empty_like(tags))
    ends = _dealt(_Side(places, tags), target, 0, count.bit_length())
    return np.insert(ends[:count], 0, 0), target.tags


class _Side(NamedTuple):
    """Keys, and the tags that go with them, or None."""

    keys: Array
    tags: Array

    def part(self, start: int, stop: int) -> "_Side":
        return _Side(self.keys[start:stop], None if self.tags is None else self.tags[start:stop])


def _sort(keys: Array, tags: Array) -> None:
    spare = _Side(np.empty_like(keys), None if tags is None else np.empty_like(tags))
    _sort_part(_Side(keys, tags), spare, is_home=True)


def _sort_part(own: _Side, spare: _Side, is_home: bool) -> None:
    """Leave the sorted keys on their `own` side if that is home, and otherwise on the spare one.

    Many are first dealt by their highest digit, into piles that fit the cache. Few are dealt by
    each digit in turn, from the lowest.
    """
    count, varying = len(own.keys), _varying_bits(own.keys)
    if count > CACHED and varying.bit_length() > WIDEST_DIGIT:
        top = varying.bit_length() - 1
        shift = max(top + 1 - WIDEST_DIGIT, top - top % WORD)  # since a digit keeps to one word
        ends, start = _dealt(own, spare, shift, WIDEST_DIGIT), 0
        while start < count:
            first, full = ends.searchsorted([start, start + CACHED], "right")
            stop = int(ends[max(first, full - 1)])
            _sort_part(spare.part(start, stop), own.part(start, stop), not is_home)
            start = stop
        return
    width = min(WIDEST_DIGIT, count.bit_length() + 2)
    for shift in _digits(varying, width):
        _dealt(own, spare, shift, width)
        own, spare, is_home = spare, own, not is_home
    if not is_home:
        spare.keys[:] = own.keys
        if own.tags is not None:
            spare.tags[:] = own.tags


def _dealt(source: _Side, target: _Side, shift: int, width: int) -> Array:
    """Return where the keys with each value of a digit end, once they are dealt by it."""
    has_sign = source.keys.ndim == 1 and shift + width == WORD
    ends, sign = np.zeros(1 << width, np.uint32), has_sign << (width - 1)
    compiled(_deal)(*source, shift, sign, ends, *target)
    return ends


def _digits(varying: int, width: int) -> Iterator[int]:
    """Yield the places of as few digits as cover some bits, the lowest first."""
    while varying:
        lowest = (varying & -varying).bit_length() - 1
        yield (shift := min(lowest, lowest - lowest % WORD + WORD - width))
        varying &= -1 << (shift + width)


def _varying_bits(keys: Array) -> int:
    """Return the bits in which any keys differ."""
    words = (compiled(_varying)(keys, word) % (1 << WORD) for word in range(words_of(keys)))
    return sum(bits << WORD * word for word, bits in enumerate(words))


def _varying(keys: Array, word: int) -> int:
    bits = 0
    for item in range(len(keys)):
        bits |= _word(keys, item, word) ^ _word(keys, 0, word)
    return bits


def _deal(
    keys: Array, tags: Array, shift: int, sign: int, ends: Array, new_keys: Array, new_tags: Array
) -> None:
    """Copy the keys and the tags in the order of one digit. `ends` begins as zeros."""
    mask, word, shift = len(ends) - 1, shift // WORD, shift % WORD
    for item in range(len(keys)):
        ends[np.uint64(((_word(keys, item, word) >> shift) & mask) ^ sign)] += 1
    total = 0
    for value in range(len(ends)):
        ends[value], total = total, total + ends[value]
    for item in range(len(keys)):
        key = _word(keys, item, word)
        digit = np.uint64(((key >> shift) & mask) ^ sign)  # unsigned, which needs no test of sign
        place = ends[digit]
        ends[digit] = place + 1
        copy_key(keys, item, new_keys, place)
        if tags is not None:
            new_tags[place] = tags[item]


def _drop_repeats(keys: Array) -> int:
    """Move the distinct keys of a sorted array to its front, and return their number."""
    count = min(len(keys), 1)
    for item in range(1, len(keys)):
        is_new = _is_below(keys, item - 1, keys, item)
        copy_key(keys, item, keys, count)
        count += is_new
    return count


def _gallop(known: Array, sought: Array, exactly: bool, places: Array) -> None:
    """Write `places`, each by ever longer steps from the last."""
    low = 0
    for item in range(len(sought)):
        high, step = low, 1
        while high < len(known) and _is_below(known, high, sought, item):
            low, high, step = high + 1, high + step, 2 * step
        high = min(high, len(known))
        while low < high:
            middle = (low + high) >> 1
            if _is_below(known, middle, sought, item):
                low = middle + 1
            else:
                high = middle
        is_absent = exactly and (low == len(known) or _is_below(sought, item, known, low))
        places[item] = ABSENT if is_absent else low


@helper
def _word(keys: Array, item: int, word: int) -> int:
    if keys.ndim == 1:
        return keys[item]
    return keys[item, word]


@helper
def _is_below(keys: Array, item: int, others: Array, other: int) -> bool:
    if keys.ndim == 1:
        return keys[item] < others[other]
    word = keys.shape[1] - 1
    while word and keys[item, word] == others[other, word]:
        word -= 1
    return keys[item, word] ^ SIGN < others[other, word] ^ SIGN
