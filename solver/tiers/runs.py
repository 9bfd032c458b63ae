"""Reading *runs*: shards whose ranges overlap, and in which a key may come several times."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ...graphs.kernels.arrays import Array
from ...graphs.keys.arrays import KeyBuffer, as_array, words_of
from ..saved.shards import Entry, Shard
from .sorting import places_in

Range: TypeAlias = tuple[int | None, int | None]  # of keys, with the first and without the last
EVERY: Range = None, None


def overlaps(entry: Entry, tier: int, keys: Range) -> bool:
    low, high = keys
    is_above, is_below = low is None or low <= entry.last, high is None or entry.first < high
    return entry.tier == tier and is_above and is_below


def blocks_in(runs: Iterable[Shard], tier: int, keys: Range) -> Iterator[tuple[Shard, int]]:
    """Yield each block that may have a tier's keys in a range, with its run."""
    low, high = keys
    for run in runs:
        if overlaps(run.entry, tier, keys):
            first = 0 if low is None else run.block_of(low - 1)
            last = run.block_of(run.entry.last if high is None else high - 1)
            yield from ((run, block) for block in range(first, last + 1))


def part_in(run: Shard, keys: Array, wanted: Range) -> "slice[int, int, None]":
    """Return where the keys of one of a run's blocks are in a range that the run overlaps."""
    low, high = wanted
    start = 0 if low is None or low <= run.entry.first else _below(keys, low)
    return slice(start, len(keys) if high is None or high > run.entry.last else _below(keys, high))


def keys_in(runs: Iterable[Shard], tier: int, wanted: Range = EVERY) -> Iterator[Array]:
    """Yield a tier's keys in a range, a block at a time."""
    for run, block in blocks_in(runs, tier, wanted):
        keys = run.keys(block)
        if len(keys := keys[part_in(run, keys, wanted)]):
            yield keys


def in_rounds(batches: Iterable[Array], room: int) -> Iterator[Array]:
    """Gather arrays of keys into arrays of about so many. Only the last has fewer."""
    buffer = KeyBuffer()
    for keys in batches:
        buffer.add(keys)
        if len(buffer) >= room:
            yield buffer.keys
            buffer = KeyBuffer()
    if len(buffer):
        yield buffer.keys


def _below(keys: Array, key: int) -> int:
    """Return how many of the keys are below one that is no wider."""
    return places_in(keys, as_array([key], words_of(keys)))[0]
