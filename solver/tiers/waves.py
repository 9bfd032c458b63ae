"""The tasks that label a large tier, as `retrograde.py` does, with its reversed moves on disk.

In each *wave*, states take or refuse what is offered to them. Those that take it are *settled*,
and send *mail* to the sources of their links for the next wave. An offer is twice the number of
its state, plus 1 if its value is the higher of the wave's two.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property, partial
from itertools import chain
from operator import call
from typing import NamedTuple, TypeAlias

import numpy as np

from ...graphs.kernels.arrays import Array
from ...graphs.kernels.pipeline import Pipeline
from ...graphs.kernels.workers import compiled
from ...graphs.rules import Rules
from ..labels import Worth, values_of
from ..retrograde import HOPE, accepts, haste_of
from ..saved.shards import Shard
from .backward import counted
from .columns import (
    HOPES,
    MAIL,
    OFFERS,
    SETTLED,
    SOURCES,
    STARTS,
    of_kind,
    packed_hopes,
    unpacked_hopes,
)
from .links import CODE_SHIFT, offers_in, sources_of
from .looking import WorthCodes
from .runs import Range, in_rounds, keys_in, overlaps
from .sorting import in_order, ordered
from .tasks import TaskContext

WORTH_THREADS = 1 << 12  # offers in a wave
FETCH = 1 << 15  # states whose sources a thread reads at once
# A task that goes from wave to wave ends after about so many of the largest, so that a mishap
# loses little. In that count, a wave and each of its offers are as much as this many offers.
STINT, WAVE, SPARSE = 8, 256, 64

Mail: TypeAlias = Callable[[Range], Iterable[Array]]


class Wave(NamedTuple):
    """They come in this order."""

    phase: int  # how far its values rank from `endless`, negated
    distance: int


class Schedule:
    """The waves in which states have their own offers, and the `loads` of those."""

    def __init__(self, rules: Rules, offers: Counter[Worth]) -> None:
        self.values = values_of((value for value, _ in offers), rules)
        self._ranks = {value: rank for rank, value in enumerate(self.values)}
        self._middle, self.loads = self._ranks[rules.endless], Counter[Wave | None]()
        for worth, count in offers.items():
            self.loads[self.place_of(worth)[0]] += count
        self._waves = sorted(filter(None, self.loads))
        self.first = min(self._waves, default=None)

    def place_of(self, worth: Worth) -> tuple[Wave, int]:
        """Return the wave that offers a worth, and 1 if it is the higher there."""
        lead = self._ranks[worth[0]] - self._middle
        return Wave(-abs(lead), worth[1] or 0), int(lead > 0)

    def worths(self, wave: Wave) -> list[Worth]:
        """Where a phase has only one value, the other is never offered."""
        ranks = self._middle + wave.phase, self._middle - wave.phase
        return [(self.values[rank % len(self.values)], wave.distance) for rank in ranks]

    def after(self, wave: Wave, mail: int) -> Wave | None:
        if mail:
            return Wave(wave.phase, wave.distance + 1)
        place = bisect_right(self._waves, wave)
        return self._waves[place] if place < len(self._waves) else None


class Holding(NamedTuple):
    """The files of one shard."""

    sources: str
    hopes: str  # which also has what it has settled


def spread(
    context: TaskContext,
    holdings: list[Holding],
    mail_names: list[str],
    schedule: Schedule,
    wave: Wave,
    limit: int,
) -> Iterator[Shard]:
    """Yield runs of the mail that a wave has some shards send, and then their new state.

    With a `limit` it has all the shards, and so goes on while waves have no more offers than that.
    """
    parts = [_Part(context, holding, schedule) for holding in holdings]
    mail: Mail = partial(keys_in, [*context.shards(mail_names)], MAIL)
    spent, waves, load = 0, 1, limit
    with closing(Pipeline(context.threads if limit else 1)) as pipeline:
        while True:
            jobs = chain.from_iterable(part.take(wave, mail) for part in parts)
            each = pipeline.map if load >= WORTH_THREADS else map
            sent = in_rounds(each(call, jobs), max(context.room, limit + 1))
            offers = in_order(next(sent, np.empty(0, np.int64)))
            later = schedule.after(wave, len(offers))
            load = len(offers) + schedule.loads[later]
            spent += WAVE + min(SPARSE * load, limit)
            if not later or load > limit or spent > STINT * limit:
                break
            wave, waves, mail = later, waves + 1, partial(_offers_in, offers)
        if len(offers):
            yield Shard.of(MAIL, offers)
        yield from (Shard.of(MAIL, in_order(more)) for more in sent)
    context.facts.update(wave=wave, waves=waves, settled=sum(part.count for part in parts))
    while parts:
        yield from parts.pop(0).state()


def collect(context: TaskContext, name: str, holding: Holding) -> Iterator[Shard]:
    """Yield a shard with its labels, once the last wave is over."""
    (shard,) = context.folder.shards(name)
    (hopes,) = of_kind(context.folder.shards(holding.sources), HOPES)
    own, start = WorthCodes(), hopes.entry.first
    labels = np.full(len(shard), own[context.examiner.rules.endless, None], np.int32)
    for run in context.folder.shards(holding.hopes):
        if overlaps(run.entry, SETTLED, (start, start + len(shard))):
            labels[run.all_keys() - start] = own.codes(run.worths)[run.all_labels()]
    yield counted(context, shard, labels, list(own), unpacked_hopes(hopes) % HOPE)


class _Part:
    """One shard, while waves go over it."""

    def __init__(self, context: TaskContext, holding: Holding, schedule: Schedule) -> None:
        self.context, self.holding, self.schedule = context, holding, schedule
        facts, shards = context.folder.opened(holding.sources)
        entry, self._offers = of_kind(shards, HOPES)[0].entry, of_kind(shards, OFFERS)
        self.start, self.stop, self.count = entry.first, entry.last + 1, 0
        self._own = defaultdict[Wave, list[tuple[int, int]]](list)
        for code, worth, _ in offers_in(facts):
            wave, is_higher = schedule.place_of(worth)
            self._own[wave].append((code, is_higher))
        self._pieces = [*zip(of_kind(shards, STARTS), of_kind(shards, SOURCES), strict=True)]
        self._codes, self._settled = WorthCodes(), list[tuple[Array, Array]]()

    def take(self, wave: Wave, mail: Mail) -> Iterator[Callable[[], Array]]:
        """Settle the states that take their offers. Yield jobs that return the mail from them."""
        given = chain(self._own_offers(wave), mail((2 * self.start, 2 * self.stop)))
        if (first := next(given, None)) is None:
            return
        rules, worths = self.context.examiner.rules, self.schedule.worths(wave)
        haste = [haste_of(value, rules.endless) for value, _ in worths]
        found = [
            offers[: compiled(_keep_taken)(offers, self.start, *haste, self._hopes)]
            for offers in chain([first], given)
        ]
        if not len(taken := in_order(np.concatenate(found))):
            return
        numbers, sides = taken >> 1, (taken & 1).astype(np.uint8)
        places = (numbers - self.start).astype(np.int32)
        self._settled.append((places, self._codes.codes(worths)[sides]))
        self.count += len(taken)
        for starts, sources in self._pieces:
            first, stop = numbers.searchsorted([starts.entry.first, starts.entry.last + 1])
            for at in range(first, stop, FETCH):
                some = slice(at, min(at + FETCH, stop))
                yield partial(_mail, starts, sources, numbers[some], sides[some] ^ rules.relative)

    def state(self) -> Iterator[Shard]:
        """Yield its hopes, and runs of all that it has settled."""
        for shard in self._earlier():
            if shard.entry.tier == HOPES and "_hopes" in vars(self):
                shard = packed_hopes(self.start, self._hopes)
            yield shard
        if self._settled:
            places, codes = (np.concatenate(some) for some in zip(*self._settled, strict=True))
            numbers, order = ordered(places.astype(np.int64) + self.start)
            yield Shard.of(SETTLED, numbers).labelled(codes[order], list(self._codes))

    @cached_property
    def _hopes(self) -> Array:
        return unpacked_hopes(*of_kind(self._earlier(), HOPES))

    def _earlier(self) -> list[Shard]:
        shards, own = self.context.folder.shards(self.holding.hopes), (self.start, self.stop)
        return [one for one in shards if any(overlaps(one.entry, k, own) for k in (HOPES, SETTLED))]

    def _own_offers(self, wave: Wave) -> Iterator[Array]:
        for code, is_higher in self._own.get(wave, ()):
            first = code << CODE_SHIFT
            for keys in keys_in(self._offers, OFFERS, (first, first + (1 << CODE_SHIFT))):
                yield 2 * (keys + (self.start - first)) + is_higher


def _mail(starts: Shard, sources: Shard, numbers: Array, sides: Array) -> Array:
    counts, found = sources_of(starts, sources, numbers)
    return 2 * found.astype(np.int64) + sides.repeat(counts)


def _offers_in(offers: Array, wanted: Range) -> list[Array]:
    first, stop = offers.searchsorted(wanted)
    return [offers[first:stop].copy()] if first < stop else []


def _keep_taken(offers: Array, start: int, lower: int, higher: int, hopes: Array) -> int:
    """Move the offers that are taken to the front, and return their number.

    `lower` and `higher` say who hurries towards each of the two values.
    """
    count = 0
    for offer in offers:
        offers[count] = offer
        count += accepts((offer >> 1) - start, higher if offer & 1 else lower, hopes)
    return count
