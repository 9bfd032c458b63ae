"""The shards in the files of a tier's links and waves. Some hold no keys, but a plain column."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import zstandard

from ...graphs.kernels.arrays import Array
from ...graphs.kernels.workers import compiled
from ..saved.container import PAGE
from ..saved.shards import LEVEL, Entry, Shard

# What a shard holds. That stands in place of its tier.
LINKS, HOPES, OFFERS, STARTS, SOURCES, SETTLED, MAIL = range(7)
GULP = 1 << 19  # bytes that are read at once


def of_kind(shards: Iterable[Shard], kind: int) -> list[Shard]:
    return [shard for shard in shards if shard.entry.tier == kind]


def packed_hopes(start: int, hopes: Array) -> Shard:
    content = zstandard.compress(hopes.astype(hopes.dtype.newbyteorder("<"), copy=False), LEVEL)
    return Shard(Entry(HOPES, len(hopes), start, start + len(hopes) - 1, len(content), 0), content)


def unpacked_hopes(shard: Shard) -> Array:
    raw = zstandard.decompress(shard.content[:])
    return np.frombuffer(raw, f"<u{len(raw) // len(shard)}").copy()


def plain(kind: int, items: Array, first: int, last: int) -> Shard:
    """It is not compressed, so that a wave can read just the parts that it needs."""
    content = items.astype(items.dtype.newbyteorder("<"), copy=False).view(np.uint8).data
    return Shard(Entry(kind, len(items), first, last, len(content), 0), content)


def spans(shard: Shard, low: Array, high: Array) -> Array:
    """Return a plain shard's items in some rising ranges. Near ones are read together."""
    width = shard.entry.size // len(shard)
    items, done = np.empty((high - low).sum(), f"<u{width}"), 0
    is_apart = (low[1:] - high[:-1] > PAGE // width) | (np.diff(low // (GULP // width)) > 0)
    for first, stop in pairwise([0, *np.flatnonzero(is_apart) + 1, len(low)] if len(low) else []):
        start, end = int(low[first]), int(high[stop - 1])
        read = np.frombuffer(shard.content[width * start : width * end], items.dtype)
        done = compiled(_copy)(read, start, low[first:stop], high[first:stop], items, done)
    return items


def _copy(read: Array, start: int, low: Array, high: Array, items: Array, done: int) -> int:
    for span in range(len(low)):
        for place in range(low[span] - start, high[span] - start):
            items[done] = read[place]
            done += 1
    return done
