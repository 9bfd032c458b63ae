"""Verifying a file shard by shard: each label must follow from those one move on.

The labels are judged by `verify.py`, which shares no code with the tasks that gave them.
"""

from collections import Counter
from contextlib import closing
from itertools import groupby
from typing import Any

import numpy as np

from ...graphs.errors import VerificationError, brief
from ...graphs.expansion.expand import Engine
from ...graphs.game import MIN
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.pipeline import Pipeline
from ...graphs.kernels.workers import thread_count
from ...graphs.rules import Rules
from ...graphs.store.keyed_states import KeyedStates
from ...graphs.store.kinds import kind_of
from ...graphs.store.store import Store
from ...graphs.support.progress import listening, report
from ..saved.file import SavedFile
from ..saved.shards import Shard
from ..verify import check_worths
from .examiner import Examined, Examiner, in_rounds
from .looking import Lookout, Shelf, source_of
from .sorting import ABSENT


def verify_shards(file: SavedFile, rules: Rules, engine: Engine) -> None:
    examiner = Examiner(Rules(rules.game, rules.symmetry, tiered=True), engine, file.layout)
    table: Any = file.table
    shelves = {}
    for tier, group in groupby(table.shards, lambda shard: shard.entry.tier):
        own = list(group)
        shelves[tier] = Shelf([shard.entry.first for shard in own], own.__getitem__)
    for roots in in_rounds(examiner.roots()):
        if (codes := Lookout(examiner, shelves).codes(roots.copy())).min() == ABSENT:
            raise VerificationError(
                f"The root {brief(examiner.state(roots, codes.argmin()))} has no label."
            )

    def check(shard: Shard) -> Counter[str]:
        lookout, labels, counts = Lookout(examiner, shelves), shard.all_labels(), Counter[str]()
        for batch in examiner.rounds(shard.all_keys()):
            own = lookout.palette.codes(shard.worths)[labels[: len(batch.keys)]]
            counts.update(_checked(lookout, batch, own))
            labels = labels[len(batch.keys) :]
        return counts

    totals = Counter[str]()
    with closing(Pipeline(thread_count(None))) as pipeline:
        for counts in pipeline.map(check, table.shards):
            totals.update(counts)
            report("verifying", totals["states"], file.tally.states)
    for name, count in file.tally._asdict().items():
        if totals[name] != count:
            raise VerificationError(
                f"The count of {name} is {count:,}, but there are {totals[name]:,}."
            )


def _checked(lookout: Lookout, batch: Examined, own: Array) -> dict[str, int]:
    """Check some states as a graph in which each worth is one further node. Return their counts."""
    examiner, count, codes = lookout.examiner, len(batch.keys), lookout.codes(batch.children)
    if (place := source_of(batch, codes)) is not None:
        state = brief(examiner.state(batch.keys, place))
        raise VerificationError(f"State {state} has a move to a state with no label.")
    values = [value for value, _ in lookout.palette]
    spans = np.array([0 if distance is None else distance + 1 for _, distance in lookout.palette])
    ranks = np.concatenate([own, np.arange(len(values), dtype=np.int32)])
    offsets = np.concatenate([[0], batch.degrees.cumsum()])
    arrays = offsets, codes + count, kind_of(batch.finishes, batch.turns), list(examiner.payoffs)
    states = KeyedStates(batch.keys, examiner.compiled.codec)
    with listening(None):
        check_worths(
            Store(examiner.rules, states, *arrays, None, 0, 1), values, ranks, spans[ranks]
        )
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
