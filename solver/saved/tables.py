"""The keys and the worths in a file, as each version of the format lays them out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from typing import Protocol

import numpy as np
import zstandard

from ...graphs.game import Payoff
from ...graphs.kernels.arrays import LARGEST, Array, narrowest
from ...graphs.keys.arrays import as_integers, joined
from ...graphs.support.types import Fields
from ..distances import Distances
from ..labels import Worth
from .codec import decode
from .container import Container
from .shards import Shard, read_shards

CACHED = 256  # blocks, or fewer where keys have several words


class SavedStates(Protocol):
    """A state's *place* is where the file has it."""

    def find(self, key: int, tier: int | None) -> int | None:
        """Return a key's place. Without its `tier`, every tier is searched."""

    def key(self, place: int) -> int: ...

    def worth(self, place: int) -> Worth: ...

    def __iter__(self) -> Iterator[int]:
        """Yield the keys."""

    def values(self) -> Sequence[Payoff]:
        """Return in rising order those that states may have."""

    def all_keys(self) -> Array: ...

    def all_worths(self) -> Distances: ...


class FlatStates:
    """Versions 1 and 2: all the keys in order, then all the ranks, then all the spans."""

    def __init__(self, container: Container, header: Fields) -> None:
        codes = header["ranks"], header["lengths"]
        if not set(codes) <= set(LARGEST):
            raise ValueError
        count = header["counts"]["states"]
        self._keys, *columns = (container.next_array(count, code) for code in ("q", *codes))
        self._worths = Distances([decode(value) for value in header["values"]], *columns)

    def find(self, key: int, tier: int | None) -> int | None:
        place = bisect_left(self._keys, key)
        return place if place < len(self._keys) and self._keys[place] == key else None

    def key(self, place: int) -> int:
        return self._keys[place]

    def worth(self, place: int) -> Worth:
        return self._worths[place]

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def values(self) -> Sequence[Payoff]:
        return sorted(self._worths.values)

    def all_keys(self) -> Array:
        return np.asarray(self._keys.whole())

    def all_worths(self) -> Distances:
        return Distances(
            self._worths.values, self._worths.ranks.whole(), self._worths.spans.whole()
        )


class ShardedStates:
    """Version 3: shards, in the order of their tiers and then of their keys."""

    def __init__(self, container: Container, header: Fields) -> None:
        self._container, self.shards = container, read_shards(container, header)
        self._starts = [0, *accumulate(map(len, self.shards))]
        self._firsts = [(shard.entry.tier, shard.entry.first) for shard in self.shards]
        self._tiers = list(dict.fromkeys(tier for tier, _ in self._firsts))
        if self._starts[-1] != header["counts"]["states"] or self._firsts != sorted(self._firsts):
            raise ValueError
        words = 1 + max(shard.entry.last for shard in self.shards).bit_length() // 64
        self._keys, self._labels = map(lru_cache(1 + CACHED // words), (Shard.keys, Shard.labels))

    def find(self, key: int, tier: int | None) -> int | None:
        places = (self._find_in(one, key) for one in (self._tiers if tier is None else [tier]))
        return next((place for place in places if place is not None), None)

    def key(self, place: int) -> int:
        with self._reading():
            shard, block, item = self._whereabouts(place)
            return as_integers(self._keys(shard, block)[item : item + 1])[0]

    def worth(self, place: int) -> Worth:
        with self._reading():
            shard, block, item = self._whereabouts(place)
            return shard.worths[self._labels(shard, block)[item]]

    def __getitem__(self, end: int) -> float:
        """Be the `bounds` of a game with chance: each state's low, and then its high."""
        with self._reading():
            shard, block, item = self._whereabouts(end // 2)
            return float(self._labels(shard, block)[item, end % 2])

    def __iter__(self) -> Iterator[int]:
        with self._reading():
            for shard in self.shards:
                for block in shard.blocks:
                    yield from as_integers(shard.keys(block))

    def values(self) -> Sequence[Payoff]:
        with self._reading():
            return sorted({value for shard in self.shards for value, _ in shard.worths})

    def all_keys(self) -> Array:
        with self._reading():
            return joined([shard.all_keys() for shard in self.shards])

    def all_bounds(self) -> Array:
        with self._reading():
            return np.concatenate([shard.all_labels() for shard in self.shards])

    def all_worths(self) -> Distances:
        with self._reading():
            worths = {worth for shard in self.shards for worth in shard.worths}
            values = sorted({value for value, _ in worths})
            longest = max(distance or 0 for _, distance in worths) + 1
            ranks, spans = (
                np.empty(self._starts[-1], narrowest(n)) for n in (len(values), longest)
            )
            for shard, start in zip(self.shards, self._starts, strict=False):
                labels, here = shard.all_labels(), slice(start, start + len(shard))
                ranks[here] = np.take([bisect_left(values, v) for v, _ in shard.worths], labels)
                spans[here] = np.take([0 if d is None else d + 1 for _, d in shard.worths], labels)
            return Distances(values, ranks, spans)

    def _find_in(self, tier: int, key: int) -> int | None:
        number = bisect_right(self._firsts, (tier, key)) - 1
        shard = self.shards[number]
        if shard.entry.tier != tier or not shard.entry.first <= key <= shard.entry.last:
            return None
        with self._reading():
            keys = self._keys(shard, block := shard.block_of(key))
            item = bisect_left(range(len(keys)), key, key=lambda n: as_integers(keys[n : n + 1])[0])
            if as_integers(keys[item : item + 1]) != [key]:
                return None
            return self._starts[number] + block * shard.index["block"] + item

    def _whereabouts(self, place: int) -> tuple[Shard, int, int]:
        number = bisect_right(self._starts, place) - 1
        shard = self.shards[number]
        block, item = divmod(place - self._starts[number], shard.index["block"])
        return shard, block, item

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Checksums find what happens to a file. This is for one that was written wrongly."""
        try:
            yield
        except (ValueError, LookupError, TypeError, ArithmeticError, zstandard.ZstdError):
            raise self._container.damaged() from None
