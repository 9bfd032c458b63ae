"""Sorting keys, and finding some sorted keys among others.

It sorts by radix. NumPy's sort takes no tags along, and is five times slower on some processors
than on others.
"""

import numpy as np

from ...graphs.kernels.arrays import Array
from ...graphs.kernels.primitives import helper
from ...graphs.kernels.workers import compiled
from ...graphs.store.keys import padded, words_of

WIDEST_DIGIT = 12  # bits; with more, the places that a pass writes to no longer stay in the cache
ABSENT = -1
NO_TAGS = np.empty(0, np.int32)


def ordered(keys: Array) -> tuple[Array, Array]:
    """Return the keys sorted, and where each was. Equal ones keep their order.

    The array that is given is overwritten.
    """
    order = np.arange(len(keys), dtype=np.int32)
    if keys.ndim == 1:
        return _sorted(keys, order)
    for word in keys.T:
        order = _sorted(word[order], order)[1]
    return keys[order], order


def distinct(keys: Array) -> Array:
    """Return the keys sorted, each once. The array that is given is overwritten."""
    keys = _sorted(keys, NO_TAGS)[0] if keys.ndim == 1 else ordered(keys)[0]
    return keys[: compiled(_drop_repeats)(keys)]


def places_in(known: Array, sought: Array, exactly: bool = False) -> Array:
    """Return how many `known` keys are below each `sought` one. Both are sorted.

    If they are sought `exactly`, one that is not known gets `ABSENT`.
    """
    words, places = max(words_of(known), words_of(sought)), np.empty(len(sought), np.int32)
    compiled(_gallop)(padded(known, words), padded(sought, words), exactly, places)
    return places


def _sorted(keys: Array, tags: Array) -> tuple[Array, Array]:
    if len(keys) < 2:
        return keys, tags
    varying = int(np.bitwise_or.reduce(keys) ^ np.bitwise_and.reduce(keys)) % (1 << 64)
    # The narrowest digits that need no more passes than the widest would.
    widths = range(1, min(WIDEST_DIGIT, len(keys).bit_length() + 4) + 1)
    width = min(widths, key=lambda one: len(_digits(varying, one)))
    spare = np.empty_like(keys), np.empty_like(tags)
    for shift in _digits(varying, width):
        sign = 1 << (width - 1) if shift + width == 64 else 0
        compiled(_deal)(keys, tags, shift, sign, np.zeros(1 << width, np.uint32), *spare)
        (keys, tags), spare = spare, (keys, tags)
    return keys, tags


def _digits(varying: int, width: int) -> list[int]:
    """Return the places of as few digits as cover some bits, the lowest first."""
    shifts = []
    while varying:
        shifts.append(min((varying & -varying).bit_length() - 1, 64 - width))
        varying &= -1 << (shifts[-1] + width)
    return shifts


def _deal(
    keys: Array, tags: Array, shift: int, sign: int, ends: Array, new_keys: Array, new_tags: Array
) -> None:
    """Copy the keys, and any tags, in the order of one digit. `ends` is a zero for each value."""
    mask = len(ends) - 1
    for key in keys:
        ends[np.uint64(((key >> shift) & mask) ^ sign)] += 1
    total = 0
    for digit in range(len(ends)):
        ends[digit], total = total, total + ends[digit]
    for item in range(len(keys)):
        digit = np.uint64(((keys[item] >> shift) & mask) ^ sign)  # type: ignore[assignment]
        place = ends[digit]
        ends[digit] = place + 1
        new_keys[place] = keys[item]
        if len(tags):
            new_tags[place] = tags[item]


def _drop_repeats(keys: Array) -> int:
    """Move the distinct keys of a sorted array to its front, and return their number."""
    count = min(len(keys), 1)
    for item in range(1, len(keys)):
        is_new = _is_below(keys, item - 1, keys, item)
        if keys.ndim == 1:
            keys[count] = keys[item]
        else:
            for word in range(keys.shape[1]):
                keys[count, word] = keys[item, word]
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
def _is_below(keys: Array, item: int, others: Array, other: int) -> bool:
    if keys.ndim == 1:
        return keys[item] < others[other]
    word = keys.shape[1] - 1
    while word and keys[item, word] == others[other, word]:
        word -= 1
    return keys[item, word] < others[other, word]
