"""The tasks that reverse the moves within a large tier.

There a state's *number* is its place in the tier's sorted keys. A *link* is a move that stays in
the tier and could matter. Of a state's other moves only the best does: that is its own *offer*.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np

from ...graphs.compilers.examiner import Examined
from ...graphs.game import MAX, MIN, Payoff
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.workers import compiled
from ...graphs.keys.arrays import as_integers, picked
from ...graphs.store.store import changed_rules
from ..labels import Worth, backed_up, hurries
from ..retrograde import HOPE
from ..saved.codec import decode, encode
from ..saved.shards import Shard
from .backward import UNKNOWN, ShardList, best_labels, worth_lookup
from .columns import HOPES, LINKS, OFFERS, SOURCES, STARTS, of_kind, packed_hopes, plain, spans
from .examiner import TierExaminer
from .folder import Facts
from .looking import WorthCodes, WorthLookup
from .runs import Range, blocks_in, part_in
from .sorting import ABSENT, grouped, ordered, places_in
from .tasks import TaskContext

CODE_SHIFT = 32  # a key of `OFFERS` is the code of a worth, and then a place in the shard
LINK_BYTES = 4  # that a reversed link takes on disk, and so does each state

Extremes: TypeAlias = tuple[Payoff, Payoff]  # that no payoff lies beyond


class Linked(NamedTuple):
    """The files of one shard."""

    keys: str
    links: str


class OpenMoves(NamedTuple):
    finishes: Array  # of each move's target
    moves: Array  # the places of those that go on, unless their mover has a better that ends
    owners: Array  # the places of their states


def open_moves(examiner: TierExaminer, batch: Examined, extremes: Extremes) -> OpenMoves:
    rules, finishes = examiner.rules, examiner.all_finishes(batch.children)
    values = [backed_up(rules, (one, 0))[0] for one in [*examiner.payoffs] if one is not None]
    is_decisive = np.zeros((2, 1 + len(values)), bool)
    for turn, best in (MAX, extremes[1]), (MIN, extremes[0]):
        if hurries(turn, best, rules.endless):
            is_decisive[turn, 1:] = [value == best for value in values]
    moves, owners = np.empty((2, len(finishes)), np.int32)
    count = compiled(_list_open)(batch.turns, batch.degrees, finishes, is_decisive, moves, owners)
    return OpenMoves(finishes, moves[:count], owners[:count])


def link(
    context: TaskContext, name: str, start: int, later: ShardList, extremes: Extremes
) -> Iterator[Shard]:
    """Yield runs of the targets of a shard's links, each tagged with its state's place there.
    Then yield the states' hopes and offers. `start` is the number of the first."""
    (shard,), examiner = context.folder.shards(name), context.examiner
    lookup, own, done, links = worth_lookup(context, later), WorthCodes(), 0, 0
    offers, hopes = np.empty(len(shard), np.int64), np.empty(len(shard), np.uint32)
    for batch in examiner.rounds(shard.all_keys(), context.room):
        codes, targets, owners = _parted(lookup, batch, shard.entry.tier, extremes)
        these = slice(done, done + len(batch.keys))
        offers[these] = best_labels(lookup, batch, codes, own)
        counts = np.bincount(owners, minlength=len(batch.keys)) + (offers[these] != UNKNOWN)
        hopes[these] = HOPE * counts + batch.turns
        del batch, codes
        if len(targets):
            targets, order = ordered(targets)
            yield Shard.of(LINKS, targets).labelled(owners[order] + np.int32(done), None)
        done, links = these.stop, links + len(targets)
    yield packed_hopes(start, hopes.astype(np.min_scalar_type(hopes.max())))
    codes, places = ordered(offers)
    codes, places = codes[codes != UNKNOWN], places[codes != UNKNOWN]
    if len(codes):
        yield Shard.of(OFFERS, codes << CODE_SHIFT | places)
    rows = enumerate(zip(own, np.bincount(codes).tolist(), strict=False))
    context.facts["offers"] = [
        [code, encode(value), distance, count]
        for code, ((value, distance), count) in rows
        if count and distance is not None
    ]
    context.facts["links"] = links


def offers_in(facts: Facts) -> Iterator[tuple[int, Worth, int]]:
    """Yield the code, the worth and the count of a shard's own offers. Endless play makes none."""
    for code, value, distance, count in facts["offers"]:
        yield code, (decode(value), distance), count


def reverse(
    context: TaskContext, own: Linked, wanted: Range, others: list[Linked], total: int
) -> Iterator[Shard]:
    """Yield a shard's hopes and offers, and pieces that list the numbers with a link to each state.

    `wanted` is the shard's share of all possible keys, and `total` the tier's number of states.
    """
    (shard,), (facts, shards) = context.folder.shards(own.keys), context.folder.opened(own.links)
    yield from (one for one in shards if one.entry.tier != LINKS)
    context.facts["offers"] = facts["offers"]
    keys, start = shard.all_keys(), of_kind(shards, HOPES)[0].entry.first
    kind = np.uint32 if total < 1 << 32 else np.int64

    def links_to(first: int, stop: int) -> Iterator[tuple[Array, Array]]:
        low, high = as_integers(keys[[first, stop % len(keys)]])
        part = low if first else wanted[0], high if stop < len(keys) else wanted[1]
        for other in others:
            runs = context.folder.shards(other.links)
            base = kind(of_kind(runs, HOPES)[0].entry.first)
            for run, block in blocks_in(runs, LINKS, part):
                targets = run.keys(block)
                some = part_in(run, targets, part)
                places = places_in(keys[first:stop], targets[some], exactly=True)
                if len(places) and places.min() == ABSENT:
                    theirs = context.folder.shards(other.keys)[0].all_keys()
                    owner = run.tags(block)[some][places.argmin()]
                    raise changed_rules(context.examiner.state(theirs, owner))
                yield places, run.tags(block)[some].astype(kind) + base

    blocks = blocks_in(context.shards(other.links for other in others), LINKS, wanted)
    pieces = ceil(sum(len(run) / len(run.blocks) for run, _ in blocks) / context.room)
    cuts = sorted({len(keys) * n // max(pieces, 1) for n in range(pieces + 1)})
    for first, stop in pairwise(cuts):
        for places, sources in _in_pairs(links_to(first, stop), 2 * context.room):
            starts, sources = grouped(places, sources, stop - first)
            yield plain(STARTS, starts, start + first, start + stop - 1)
            yield plain(SOURCES, sources, start + first, start + stop - 1)


def sources_of(starts: Shard, sources: Shard, numbers: Array) -> tuple[Array, Array]:
    """Return how many links a piece has to each of some sorted states, and all their sources."""
    places = numbers - starts.entry.first
    low, high = spans(starts, places, places + 2).astype(np.int64).reshape(-1, 2).T
    return high - low, spans(sources, low[high > low], high[high > low])


def _parted(
    lookup: WorthLookup, batch: Examined, tier: int, extremes: Extremes
) -> tuple[Array, Array, Array]:
    """Return the code of each move's target if that is known, and the links' targets and states."""
    examiner = lookup.examiner
    finishes, moves, owners = open_moves(examiner, batch, extremes)
    ends = lookup.worth_codes.codes([(one, 0) for one in [*examiner.payoffs] if one is not None])
    codes, targets = np.insert(ends, 0, UNKNOWN).take(finishes), picked(batch.children, moves)
    if not lookup.indexes:
        return codes, targets, owners
    leaves = examiner.tiers(targets) != tier
    found = codes[moves[leaves]] = lookup.codes(picked(targets, leaves))
    if len(found) and found.min() == ABSENT:
        raise changed_rules(examiner.state(batch.keys, owners[leaves][found.argmin()]))
    return codes, picked(targets, ~leaves), owners[~leaves]


def _in_pairs(pairs: Iterator[tuple[Array, Array]], room: int) -> Iterator[list[Array]]:
    """Join pairs of arrays, up to about so many items."""
    parts, count = [], 0
    for pair in pairs:
        parts.append(pair)
        if (count := count + len(pair[0])) >= room:
            yield [np.concatenate(some) for some in zip(*parts, strict=True)]
            parts, count = [], 0
    if count:
        yield [np.concatenate(some) for some in zip(*parts, strict=True)]


def _list_open(
    turns: Array, degrees: Array, finishes: Array, is_decisive: Array, moves: Array, owners: Array
) -> int:
    """Write `moves` and `owners`, and return their number."""
    count = end = 0
    for state in range(len(turns)):
        before, first, is_decided = count, end, False
        end += degrees[state]
        for move in range(first, end):
            is_decided |= is_decisive[turns[state], finishes[move]]
            moves[count], owners[count] = move, state
            count += not finishes[move]
        count = before if is_decided else count
    return count
