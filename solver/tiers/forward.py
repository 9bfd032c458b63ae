"""The tasks that find the states of each tier.

Moves lead to runs of states. Runs overlap, and a tier is their union.
"""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from ...graphs.errors import TooLargeError, option
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.pipeline import Pipeline
from ...graphs.kernels.workers import WORTH_LOADING_NUMBA, Workers
from ...graphs.keys.arrays import KeyBuffer, joined, picked, words_of
from ...graphs.store.table import KeyTable
from ...graphs.support.progress import report
from ..saved.shards import Shard
from .examiner import TierExaminer
from .links import Extremes, open_moves
from .runs import Range, in_rounds, keys_in
from .sorting import ABSENT, distinct, in_order, places_in, split
from .tasks import TaskContext

STEP = 1 << 12  # states that `scout` examines between two looks at its budget
SAMPLE = 1 << 9  # states that show how many links a shard has


def seed(context: TaskContext) -> Iterator[Shard]:
    """Yield runs of the start and the further roots."""
    examiner, done = context.examiner, 0

    def runs(keys: Array) -> list[Shard]:
        keys = distinct(keys)
        return [Shard.of(tier, picked(keys, own)) for tier, own in examiner.by_tier(keys)]

    with closing(Pipeline(context.threads)) as pipeline:
        for some in pipeline.map(runs, in_rounds(examiner.all_roots(), context.room // 2)):
            yield from some
            report("listing roots", done := done + sum(map(len, some)), unit="roots")


def expand(context: TaskContext, name: str, stays: bool) -> Iterator[Shard]:
    """Yield runs of the later states that a shard's moves lead to.

    Unless it is known that some move `stays` in the tier, it stops at one.
    """
    (shard,), facts = context.folder.shards(name), context.facts
    facts |= {"moves": 0, "stays": False}
    for tier, children in _children(context, shard, shard.all_keys(), stays):
        if tier > shard.entry.tier:
            yield Shard.of(tier, children)
        elif not stays:
            facts["stays"] = True
            return


def advance(context: TaskContext, name: str, extremes: Extremes) -> Iterator[Shard]:
    """Yield runs of all that a layer's shard leads to, and guess how many `links` it has."""
    (shard,), facts, examiner = context.folder.shards(name), context.facts, context.examiner
    facts["moves"] = 0
    for tier, children in _children(context, shard, keys := shard.all_keys(), False):
        yield Shard.of(tier, children)
    sample = examiner.examine(keys[:: 1 + len(keys) // SAMPLE].copy())
    tiers = examiner.tiers(sample.children[open_moves(examiner, sample, extremes).moves])
    facts["links"] = np.count_nonzero(tiers == shard.entry.tier) * len(keys) / len(sample.keys)


def merge(
    context: TaskContext, tier: int, names: list[str], wanted: Range, known: list[str]
) -> Iterator[Shard]:
    """Yield the shard of a tier's states in some files and a range, if any is not yet `known`."""
    buffer = KeyBuffer()
    for keys in keys_in(context.shards(names), tier, wanted):
        buffer.add(keys)
    keys = distinct(buffer.keys)
    is_new = np.ones(len(keys), bool)
    for shard in context.shards(known):
        for block, start, stop in split(keys, shard.firsts):
            places = places_in(shard.keys(block), keys[start:stop], exactly=True)
            is_new[start:stop] &= places == ABSENT
    if len(keys := picked(keys, is_new) if known else keys):
        yield Shard.of(tier, keys)


def scout(
    context: TaskContext, tier: int, names: list[str], budget: int, most: float
) -> Iterator[Shard]:
    """Yield a run of a tier's states in some files, and of others that they lead to within it.

    It goes breadth first and in memory, until the tier `is_closed`, or it has met a `budget` of
    states and moves, or found over the `most` states. Where it stops depends on nothing else.
    """
    table, examiner = KeyTable(Workers(WORTH_LOADING_NUMBA, context.threads)), context.examiner
    done = 0

    def staying(keys: Array) -> tuple[Array, int, int]:
        return *_staying(examiner, tier, keys), len(keys)

    with closing(Pipeline(context.threads)) as pipeline:
        for keys in keys_in(context.shards(names), tier):
            _enter(table, keys, pipeline)
        while done < len(table) <= most and budget > 0:
            layer = table.keys[done:].copy()
            layer = in_order(layer) if len(layer) > STEP else layer
            steps = (layer[first : first + STEP] for first in range(0, len(layer), STEP))
            for children, moves, count in pipeline.map(staying, steps):
                _enter(table, children, pipeline)
                done, budget = done + count, budget - count - moves
                report(f"scouting ahead in tier {tier}", len(table))
                if budget <= 0 or len(table) > most:
                    break
    context.facts["is_closed"] = done == len(table)
    table.close()
    yield Shard.of(tier, in_order(table.keys))


def over_limit(limit: float, found: int, tier: int) -> TooLargeError:
    error = TooLargeError(
        f"The game has over {limit:,} states: stopped with {found:,} found, at tier {tier}. "
        f"With a higher {option('max_states')}, the same solve goes on from there."
    )
    error.limit = int(limit)
    return error


def _children(
    context: TaskContext, shard: Shard, keys: Array, only_exits: bool
) -> Iterator[tuple[int, Array]]:
    """Yield runs of what a shard's keys lead to, each with its tier, and count the moves."""
    for batch in context.examiner.rounds(keys, context.room):
        context.facts["moves"] += len(children := batch.children)
        if only_exits:
            children = picked(children, context.examiner.tiers(children) != shard.entry.tier)
        children = distinct(children)
        for tier, own in context.examiner.by_tier(children):
            if tier < shard.entry.tier:
                raise context.examiner.lowering(batch.keys, shard.entry.tier)
            yield tier, picked(children, own)


def _staying(examiner: TierExaminer, tier: int, keys: Array) -> tuple[Array, int]:
    """Return the children that are in the tier, and the number of all."""
    children = joined([examiner.examine(some).children for some in examiner.batches(keys)])
    if ((tiers := examiner.tiers(children)) < tier).any():
        raise examiner.lowering(keys, tier)
    return picked(children, tiers == tier), len(children)


def _enter(table: KeyTable, keys: Array, pipeline: Pipeline) -> None:
    table.widen(words_of(keys), pipeline.pause)
    table.insert(table.look_up(keys), pipeline.pause)
