"""Looking up the worths of many states at once, in shards that are already labelled."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...graphs.compilers.examiner import Examined
from ...graphs.errors import VerificationError
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.workers import compiled
from ...graphs.keys.arrays import picked
from ..labels import Worth
from ..saved.shards import Shard
from .examiner import TierExaminer
from .sorting import ABSENT, ordered, places_in, split


class WorthCodes(dict[Worth, int]):
    """Gives each worth a *code*, counting from 0."""

    def __missing__(self, worth: Worth) -> int:
        return self.setdefault(worth, len(self))

    def codes(self, worths: Sequence[Worth]) -> Array:
        return np.array([self[worth] for worth in worths], np.int32)


class ShardIndex(NamedTuple):
    """The shards of one tier, which are opened only if they are needed."""

    firsts: list[int]  # each one's first key
    shard: Callable[[int], Shard]


def indexes_of(shards: Sequence[Shard]) -> dict[int, ShardIndex]:
    """Return the index of each tier of a file."""
    groups = ((tier, list(group)) for tier, group in groupby(shards, lambda one: one.entry.tier))
    return {
        tier: ShardIndex([one.entry.first for one in own], own.__getitem__) for tier, own in groups
    }


class WorthLookup:
    def __init__(
        self,
        examiner: TierExaminer,
        indexes: Mapping[int, ShardIndex],
        meet: Callable[[Shard, int, Array], None] | None = None,
    ) -> None:
        """`meet` is told the places that are looked up in each block."""
        self.examiner, self.indexes, self._meet = examiner, indexes, meet
        self.worth_codes = WorthCodes()

    def codes(self, keys: Array, own: tuple[int, Array] | None = None) -> Array:
        """Return the code of each state's worth, or `ABSENT`. The keys are overwritten.

        `own` is a tier that has no labels yet, with its keys. Each of those gets its place among
        them, and the codes count on from the last.
        """
        (keys, order), found = ordered(keys), np.full(len(keys), ABSENT, np.int32)
        offset = len(own[1]) if own else 0
        # Where there is only one tier to look in, the rules need not be asked.
        is_plain = len(self.indexes) == 1 and not own
        groups = [(min(self.indexes), slice(None))] if is_plain else self.examiner.by_tier(keys)
        for tier, some in groups:
            if own and tier == own[0]:
                found[order[some]] = places_in(own[1], picked(keys, some), exactly=True)
            elif tier in self.indexes:
                self._look_on(self.indexes[tier], picked(keys, some), offset, order[some], found)
        return found

    def _look_on(
        self, index: ShardIndex, keys: Array, offset: int, order: Array, found: Array
    ) -> None:
        for number, start, stop in split(keys, index.firsts):
            shard = index.shard(number)
            codes = self.worth_codes.codes(shard.worths) + offset
            for block, first, end in split(keys[start:stop], shard.firsts):
                part, labels = slice(start + first, start + end), shard.labels(block)
                if labels.max() >= len(codes):  # kernels check no bounds
                    raise VerificationError("A label stands for no value.")
                places = places_in(shard.keys(block), keys[part], exactly=True)
                compiled(_answer)(places, labels, codes, order[part], found)
                if self._meet:
                    self._meet(shard, block, places)


def source_of(batch: Examined, codes: Array) -> int | None:
    """Return the place of a state that has a move to an absent one, if there is any."""
    if not len(codes) or codes.min() != ABSENT:
        return None
    return int(batch.degrees.cumsum().searchsorted(codes.argmin(), "right"))


def _answer(places: Array, labels: Array, codes: Array, order: Array, found: Array) -> None:
    """Write in `found`, where each key was before the sort, the code of the label at its place."""
    for item in range(len(places)):
        if places[item] != ABSENT:
            found[order[item]] = codes[labels[places[item]]]
