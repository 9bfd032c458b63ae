"""The prover's transposition table, as kernels. Its entries hold whole keys, and only sure facts.

A *threshold* is a number for a question such as "is the value above 2?". An entry has the highest
that its state is known to pass, and the lowest that it is known to fail. A state's *side* is 1 if
the game is relative and MIN is to move there, so that its own values are the negatives of MAX's.

`thresholds` holds the current question's number for each side. From twice each number on, it has
that one's rank as a threshold that is passed, and as one that is failed.
Any thread may read and write. A stamp on each entry shows whether another has come between.
"""

from typing import NamedTuple

from ...graphs.kernels.arrays import Array
from ...graphs.kernels.hashing import POSITIVE, hashed
from ...graphs.kernels.primitives import acquire, helper, release, swap_if

UNSURE = 2  # in place of a winner
WORDS, BUCKETS, HEADER = 0, 1, 8  # the places of what a table begins with
WAYS = 4  # entries in a bucket. Each is a word of facts, and then a key
PASSED, FAILED, WORK, STAMP = 0, 16, 32, 38  # where the facts' fields begin
MOST_THRESHOLDS, KNOWN = 0xFFFF, 0xFFFFFFFF


class Known(NamedTuple):
    """What all the threads share."""

    table: Array
    thresholds: Array
    outcomes: Array  # the winner for each payoff, on each side
    busy: Array  # the digests of some states that are being searched, unless there is one thread
    relative: int


@helper
def bucket_for(table: Array, keys: Array, at: int, words: int) -> int:
    return HEADER + (hashed(keys, at, words) & table[BUCKETS] - 1) * WAYS * (1 + words)


@helper
def facts_of(table: Array, bucket: int, keys: Array, at: int, words: int) -> int:
    """Return what is known of a key, or 0. It has no branch that could be mispredicted."""
    entry = bucket
    for way in range(WAYS - 1, -1, -1):
        other = bucket + way * (1 + words)
        entry = other if _holds(table, other, keys, at, words) else entry
    facts = acquire(table, entry)
    is_same = _holds(table, entry, keys, at, words)
    return facts * (is_same & (facts == acquire(table, entry)))  # if no write came between


@helper
def winner_in(facts: int, thresholds: Array, side: int) -> int:
    passed, failed = facts >> PASSED & MOST_THRESHOLDS, facts >> FAILED & MOST_THRESHOLDS
    rank = thresholds[2 * thresholds[side]]
    winner = 1 - side if (failed > 0) & (thresholds[2 * failed + 1] <= rank) else UNSURE
    return side if (passed > 0) & (thresholds[2 * passed] >= rank) else winner


@helper
def work_in(facts: int) -> int:
    """Return the logarithm of the nodes that it took."""
    return facts >> WORK & 63


@helper
def record(
    table: Array, thresholds: Array, keys: Array, at: int, side: int, winner: int, work: int
) -> None:
    entry = _entry_for(table, keys, at)
    before = acquire(table, entry)
    facts = before if _holds(table, entry, keys, at, table[WORDS]) else 0
    if winner_in(facts, thresholds, side) == UNSURE:
        field = PASSED if winner == side else FAILED
        known = facts & KNOWN & ~(MOST_THRESHOLDS << field) | thresholds[side] << field
        known |= max(work_in(facts), work.bit_length()) << WORK
        _write(table, entry, before, keys, at, known)


def copy_entries(start: int, stop: int, old: Array, new: Array) -> None:
    """Copy some buckets to a table that has more."""
    size = 1 + old[WORDS]
    for entry in range(HEADER + start * WAYS * size, HEADER + stop * WAYS * size, size):
        if old[entry]:
            place = _entry_for(new, old, entry + 1)
            _write(new, place, new[place], old, entry + 1, old[entry] & (1 << STAMP) - 1)


@helper
def _entry_for(table: Array, keys: Array, at: int) -> int:
    """Return a key's own entry, or else that of its bucket which took the least work."""
    words = table[WORDS]
    least = bucket = bucket_for(table, keys, at, words)
    for way in range(WAYS):
        entry = bucket + way * (1 + words)
        if not table[entry] or _holds(table, entry, keys, at, words):
            return entry
        if work_in(table[entry]) < work_in(table[least]):
            least = entry
    return least


@helper
def _holds(table: Array, entry: int, keys: Array, at: int, words: int) -> bool:
    is_same = True
    for word in range(words):
        is_same &= acquire(table, entry + 1 + word) == keys[at + word]
    return is_same


@helper
def _write(table: Array, entry: int, before: int, keys: Array, at: int, facts: int) -> None:
    """Give up if another thread is writing there, or has since. Meanwhile the entry is blank."""
    stamp = ((before >> STAMP) % (POSITIVE >> STAMP) + 1) << STAMP
    if (not before or before & KNOWN) and swap_if(table, entry, before, stamp):
        for word in range(table[WORDS]):
            release(table, entry + 1 + word, keys[at + word])
        release(table, entry, stamp | facts)
