"""Verifying a file shard by shard: each label must follow from those one move on.

The labels are judged by `verify/`, which shares no code with the tasks that gave them.
"""

import threading
from collections import Counter, defaultdict
from contextlib import closing
from functools import partial
from typing import TypeAlias

import numpy as np

from ...graphs.compilers.examiner import Examined
from ...graphs.compilers.interface import Engine
from ...graphs.errors import VerificationError, brief
from ...graphs.game import MIN
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.pipeline import Pipeline
from ...graphs.kernels.workers import thread_count
from ...graphs.keys.arrays import joined
from ...graphs.rules import Rules
from ...graphs.store.arena import Arena
from ...graphs.store.kinds import kind_of
from ...graphs.support.memory import available_memory
from ...graphs.support.progress import listening, report
from ..distances import Distances
from ..saved.file import SavedFile
from ..saved.shards import Shard
from ..verify.worths import check_worths
from .examiner import TierExaminer
from .looking import WorthCodes, WorthLookup, indexes_of, source_of
from .runs import in_rounds
from .sorting import ABSENT
from .tasks import room_for

Bits: TypeAlias = dict[int, Array]  # for some blocks of a shard, a bit for each state


class Frontier:
    """The states that have been reached, and those of them that are still to be checked."""

    def __init__(self) -> None:
        self._reached: defaultdict[Shard, Bits] = defaultdict(dict)
        self._waiting: defaultdict[Shard, Bits] = defaultdict(dict)
        self._lock = threading.Lock()

    def meet(self, shard: Shard, block: int, places: Array) -> None:
        marks = np.zeros(min(shard.index["block"], len(shard)), bool)
        marks[places[places != ABSENT]] = True
        bits = np.packbits(marks)
        with self._lock:
            reached = self._reached[shard].setdefault(block, np.zeros_like(bits))
            if (new := bits & ~reached).any():
                reached |= new
                self._waiting[shard][block] = new | self._waiting[shard].get(block, 0)

    def take(self, quota: int) -> list[dict[Shard, Bits]]:
        """Return what waits in the lowest tier, since no move leads back below that.

        A look-up may unpack much of a tier, so shards come in groups of at least a `quota`.
        """
        tier = min((shard.entry.tier for shard in self._waiting), default=0)
        shards = [shard for shard in self._waiting if shard.entry.tier == tier]
        groups, count = list[dict[Shard, Bits]](), quota
        for shard in sorted(shards, key=lambda shard: shard.entry.first):
            if count >= quota:
                groups.append({})
                count = 0
            groups[-1][shard] = bits = self._waiting.pop(shard)
            count += sum(int(np.unpackbits(some).sum()) for some in bits.values())
        return groups


def verify_shards(file: SavedFile, rules: Rules, engine: Engine) -> None:
    """Check each state as it is reached from the roots, so that the counts show any other."""
    examiner = TierExaminer(Rules(rules.game, rules.symmetry, tiered=True), engine, file.layout)
    indexes, frontier, threads = indexes_of(file.sharded.shards), Frontier(), thread_count(None)
    room = room_for(available_memory() // threads, examiner.codec.words)
    for roots in in_rounds(examiner.all_roots(), room):
        codes = WorthLookup(examiner, indexes, frontier.meet).codes(roots.copy())
        if codes.min() == ABSENT:
            raise VerificationError(
                f"The root {brief(examiner.state(roots, codes.argmin()))} has no label."
            )

    def check(waiting: dict[Shard, Bits]) -> Counter[str]:
        lookup, counts = WorthLookup(examiner, indexes, frontier.meet), Counter[str]()
        keys, codes = _chosen(waiting, lookup.worth_codes)
        for batch in examiner.rounds(keys, room):
            counts.update(_checked(lookup, batch, codes[: len(batch.keys)]))
            codes = codes[len(batch.keys) :]
        return counts

    totals = Counter[str]()
    with closing(Pipeline(threads)) as pipeline:
        while lowest := frontier.take(room // 8):
            for counts in pipeline.map(check, lowest):
                totals.update(counts)
                report("verifying", totals["states"], file.tally.states)
    for name, count in file.tally._asdict().items():
        if totals[name] != count:
            raise VerificationError(
                f"The count of {name} is {count:,}, but there are {totals[name]:,}."
            )


def _chosen(waiting: dict[Shard, Bits], worth_codes: WorthCodes) -> tuple[Array, Array]:
    """Return the keys of some states, and the codes of their worths."""
    keys, codes = [], []
    for shard, bits in waiting.items():
        own = worth_codes.codes(shard.worths)
        for block in sorted(bits):
            places = np.flatnonzero(np.unpackbits(bits[block]))
            keys.append(shard.keys(block)[places])
            codes.append(own[shard.labels(block)[places]])
    return joined(keys), np.concatenate(codes)


def _checked(lookup: WorthLookup, batch: Examined, own: Array) -> dict[str, int]:
    """Check some states as a graph in which each worth is one further node. Return their counts."""
    examiner, count, codes = lookup.examiner, len(batch.keys), lookup.codes(batch.children)
    if (place := source_of(batch, codes)) is not None:
        state = brief(examiner.state(batch.keys, place))
        raise VerificationError(f"State {state} has a move to a state with no label.")
    values = [value for value, _ in lookup.worth_codes]
    spans = np.array(
        [0 if distance is None else distance + 1 for _, distance in lookup.worth_codes]
    )
    ranks = np.concatenate([own, np.arange(len(values), dtype=np.int32)])
    offsets = np.concatenate([[0], batch.degrees.cumsum()])
    arrays = offsets, codes + count, kind_of(batch.finishes, batch.turns), list(examiner.payoffs)
    rules = examiner.rules
    arena = Arena(*arrays, relative=rules.relative, endless=rules.endless, threads=1)
    with listening(None):
        worths = Distances(values, ranks, spans[ranks])
        check_worths(arena, worths, partial(examiner.state, batch.keys))
    signs = np.array([(value > 0) - (value < 0) for value in values], np.int8)[own]
    signs[batch.turns == MIN] *= -1
    wins, losses, terminal = (
        int(np.count_nonzero(some)) for some in (signs > 0, signs < 0, batch.finishes)
    )
    return {
        "states": count,
        "moves": len(codes),
        "terminal": terminal,
        "wins": wins,
        "losses": losses,
        "draws": count - wins - losses,
    }
