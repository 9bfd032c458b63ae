"""The tasks that label a tier from the later ones, by asking the rules again."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache, partial
from typing import TypeAlias

import numpy as np

from ...graphs.compilers.examiner import Examined
from ...graphs.game import MAX, MIN
from ...graphs.kernels.arrays import INDEX, Array, Column, offset_type, zeros
from ...graphs.kernels.pipeline import Pipeline
from ...graphs.kernels.workers import compiled
from ...graphs.keys.arrays import joined
from ...graphs.store.arena import Arena
from ...graphs.store.kinds import kind_of, largest_kind
from ...graphs.store.store import changed_rules
from ...graphs.support.memory import require_memory
from ...graphs.support.progress import during
from ..labels import Worth, backed_up, outcome_of, regret
from ..retrograde import retrograde
from ..saved.shards import Shard
from ..saved.writing import coded
from .looking import ShardIndex, WorthCodes, WorthLookup, source_of
from .tasks import TaskContext

# For each later tier, each shard's first key, its file and its place there.
ShardList: TypeAlias = dict[int, list[tuple[int, str, int]]]

PIECE = 1 << 18  # states of a whole tier that a thread looks up at once
OPEN_FILES = 8
UNKNOWN = -1  # in place of a code. As an index it is the last


def label(context: TaskContext, name: str, later: ShardList) -> Iterator[Shard]:
    """Yield a shard with its labels. None of its moves stays in its tier."""
    (shard,) = context.folder.shards(name)
    lookup, own, labels, turns = worth_lookup(context, later), WorthCodes(), [], []
    for batch in context.examiner.rounds(shard.all_keys(), context.room):
        labels.append(best_labels(lookup, batch, _codes(lookup, batch), own))
        turns.append(batch.turns)
    yield counted(context, shard, np.concatenate(labels), list(own), np.concatenate(turns))


def best_labels(lookup: WorthLookup, batch: Examined, codes: Array, own: WorthCodes) -> Array:
    """Return the `own` code of what each state gets by finishing or by its best move.

    `codes` are the lookup's for the moves' targets. Moves with `UNKNOWN` are passed over, and a
    state that has only those gets `UNKNOWN`.
    """
    rules, payoffs = lookup.examiner.rules, list(lookup.examiner.payoffs)
    given = [backed_up(rules, worth) for worth in lookup.worth_codes]
    merits, chosen = np.empty((2, 2, len(given) + 1), np.int32)
    for turn in MAX, MIN:
        ranking = sorted(range(len(given)), key=lambda code: regret(rules, turn, given[code]))
        merits[turn, [*ranking, UNKNOWN]] = range(len(given) + 1)
        chosen[turn] = [*own.codes(given)[ranking], UNKNOWN]
    ends = own.codes([(one, 0) for one in payoffs if one is not None])
    labels = np.empty(len(batch.keys), np.int32)
    arrays = batch.turns, batch.degrees, batch.finishes, codes, merits, chosen, ends
    compiled(_choose)(*arrays, labels)
    return labels


def solve_whole(context: TaskContext, names: list[str], later: ShardList) -> Iterator[Shard]:
    """Yield all the shards of a small tier that moves stay in, with their labels."""
    shards = list(context.shards(names))
    arena, turns = _graph_of(context, shards, later)
    with during(f"tier {shards[0].entry.tier} in memory"):
        worths = retrograde(arena)
    del arena
    start = 0
    for shard in shards:
        own = slice(start, start + len(shard))
        yield counted(context, shard, *coded(worths, own), turns[own])
        start = own.stop


def _graph_of(context: TaskContext, shards: list[Shard], later: ShardList) -> tuple[Arena, Array]:
    """Return a tier as a graph, and its states' turns.

    A move out of it leads to a stand-in for its target's worth: a forced line that takes as long
    to reach the same payoff, or for endless play a loop. So the engine need know nothing of tiers.
    """
    examiner, tier = context.examiner, shards[0].entry.tier
    keys, exits = joined([shard.all_keys() for shard in shards]), WorthCodes()
    degrees, targets, kinds, turns = Column(INDEX), Column(INDEX), Column("B"), Column("B")

    piece = min(PIECE, context.room // 32 + 1)

    def examine(first: int) -> list[tuple[Examined, Array, list[Worth]]]:
        lookup = worth_lookup(context, later)
        batches = examiner.rounds(keys[first : first + piece], context.room)
        return [
            (one, _codes(lookup, one, (tier, keys)), list(lookup.worth_codes)) for one in batches
        ]

    def append(own: Examined) -> None:
        degrees.extend(own.degrees)
        targets.extend(own.children)
        kinds.extend(kind_of(own.finishes, own.turns), largest_kind(len(examiner.payoffs)))

    with closing(Pipeline(context.threads)) as pipeline:
        for batches in pipeline.map(examine, range(0, len(keys), piece)):
            for batch, codes, worths in batches:
                leaving = codes >= len(keys)
                codes[leaving] = len(keys) + exits.codes(worths)[codes[leaving] - len(keys)]
                append(batch._replace(children=codes))
                turns.extend(batch.turns)
                require_memory(0)

    stand_ins, onward, finishes = list(exits), [], []
    for value, distance in stand_ins:  # which grows
        finishes.append(examiner.place_of(value) if distance == 0 else 0)
        if distance != 0:
            worth = backed_up(examiner.rules, (value, None))[0], distance and distance - 1
            if worth not in exits:
                stand_ins.append(worth)
            onward.append(len(keys) + exits[worth])
    ends = np.array(finishes, np.int32)
    append(Examined(None, np.zeros_like(ends), ends == 0, ends, np.array(onward, np.int32)))

    offsets = zeros(kinds.count + 1, offset_type(targets.count))
    np.cumsum(degrees.filled, dtype=offsets.format, out=np.asarray(offsets)[1:])
    arrays, rules = (offsets, targets.filled, kinds.filled, list(examiner.payoffs)), examiner.rules
    arena = Arena(*arrays, relative=rules.relative, endless=rules.endless, threads=context.threads)
    return arena, np.asarray(turns.filled)


def worth_lookup(context: TaskContext, later: ShardList) -> WorthLookup:
    shards_in = lru_cache(OPEN_FILES)(context.folder.shards)

    def shard(tier: int, number: int) -> Shard:
        _, name, place = later[tier][number]
        return shards_in(name)[place]

    indexes = {
        tier: ShardIndex([first for first, *_ in some], partial(shard, tier))
        for tier, some in later.items()
    }
    return WorthLookup(context.examiner, indexes)


def _codes(lookup: WorthLookup, batch: Examined, own: tuple[int, Array] | None = None) -> Array:
    codes = lookup.codes(batch.children, own)
    if (place := source_of(batch, codes)) is not None:
        raise changed_rules(lookup.examiner.state(batch.keys, place))
    return codes


def counted(
    context: TaskContext, shard: Shard, labels: Array, worths: list[Worth], turns: Array
) -> Shard:
    """Add a shard's states to the counts in the facts, and return it with the worths in use."""
    counts = np.bincount(2 * labels + turns, minlength=2 * len(worths)).reshape(-1, 2)
    used, totals = np.flatnonzero(counts.any(axis=1)), context.facts.setdefault("counts", Counter())
    for code in used:
        value, distance = worths[code]
        for turn in MAX, MIN:
            totals[outcome_of(value, turn)] += int(counts[code, turn])
        if distance == 0:
            totals["terminal"] += int(counts[code].sum())
    renumbered = np.zeros(len(worths), np.int32)
    renumbered[used] = range(len(used))
    return shard.labelled(renumbered.take(labels), [worths[code] for code in used])


def _choose(
    turns: Array,
    degrees: Array,
    finishes: Array,
    codes: Array,
    merits: Array,
    chosen: Array,
    ends: Array,
    labels: Array,
) -> None:
    """Write each state's label, from the `codes` of its moves' targets or from its finish.

    For each turn, `merits` ranks the codes with the best at 0, and `chosen` has the label that
    each rank gives. `ends` has the label of each finish, from the first.
    """
    move = 0
    for state in range(len(labels)):
        turn, best = turns[state], merits.shape[1] - 1
        for _ in range(degrees[state]):
            best = min(best, merits[turn, codes[move]])
            move += 1
        labels[state] = chosen[turn, best] if degrees[state] else ends[finishes[state] - 1]
