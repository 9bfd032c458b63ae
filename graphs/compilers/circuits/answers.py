"""One question about states, traced in several orders of their sets, and answered by the kernel.

CPython's order of a set's elements cannot be reproduced. So rules that go through a set are
traced again in other orders. If that gives other gates, those are run too, at every state, and
any difference in the answers raises `OrderError`.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ...kernels.arrays import Array
from ...rules import Rules
from ...store.keys import as_integers
from ..interface import DECLINED, Batch, Obstacle, OrderError
from ..outcomes import are_outcomes
from ..pacing import Deadline
from .circuit import Bench, Circuit, Tracing
from .layout import Layout
from .logic.gates import FALSE
from .logic.trace import Value
from .program import Program
from .sampling import Samples
from .tracing.code import Code
from .tracing.tracer import Tracer

SMALL = 30_000  # gates; a circuit of fewer is also traced in a shuffled order
MIXER = np.uint64(0x9E3779B97F4A7C15)


class Answers:
    """It never changes, so any thread may ask it. Making one may raise `OutOfTime`."""

    def __init__(
        self,
        question: Callable[[Tracing, Value], None],
        rules: Rules,
        layout: Layout,
        samples: Samples,
        deadline: Deadline,
        codes: dict[int, Code],
        payoffs: dict[Any, int],
    ) -> None:
        bench, self.layout = Bench(layout, samples), layout
        self.obstacles: Counter[Obstacle] = Counter()
        self.walks: dict[tuple[str, int], None] = {}
        self.mishaps: list[Exception] = []
        circuits: list[Circuit] = []
        for order in range(3):
            tracing = Tracing(rules, bench, Tracer(bench.gates, deadline, codes, order), payoffs)
            circuit = tracing.run(question)
            self.obstacles |= tracing.trace.obstacles
            self.walks |= tracing.trace.walks
            self.mishaps += tracing.trace.mishaps
            size = len(circuits)
            if not any(each.absorb(bench.gates, circuit) for each in circuits):
                circuits.append(circuit)
            is_settled = len(circuits) == size and circuits[0].doubted == FALSE
            if not self.walks or is_settled or (order and len(bench.gates) > 2 * SMALL):
                break
        declined = bench.gates.lanes(bench.gates.any([each.declined for each in circuits]))
        moving = bench.gates.lanes(circuits[0].going)
        # The share of unfinished samples that is answered, and the same for the witnesses.
        self.share, self.fresh_share = (
            1 - (declined & some).bit_count() / max(((moving | declined) & some).bit_count(), 1)
            for some in (bench.gates.guides, ~bench.gates.guides)
        )
        self.programs = [Program(bench, circuit, deadline) for circuit in circuits]

    def __call__(self, keys: Array, branching: float) -> Batch:
        batches, doubts = zip(*(each.run(keys, branching) for each in self.programs), strict=True)
        batch, doubted = batches[0], np.any(doubts, axis=0)
        if len(batches) > 1:
            digests = np.array([_digests(each) for each in batches])
            doubted |= (digests != digests[0]).any(axis=0)
            batch = declining(batch, np.any([each.degrees == DECLINED for each in batches], axis=0))
        for place in np.flatnonzero(doubted & (batch.degrees != DECLINED))[:1]:
            (key,) = as_integers(keys[place : place + 1])
            raise OrderError(self.layout.decode(key), list(self.walks))
        return batch


def declining(batch: Batch, declined: Array) -> Batch:
    """Return the batch with some more of its states declined."""
    if not declined.any():
        return batch
    children = batch.children[~declined.repeat(batch.degrees.clip(0))]
    if batch.odds is not None:
        is_kept = ~declined.repeat(batch.degrees.clip(0))
        batch = batch._replace(odds=batch.odds[is_kept[are_outcomes(batch)]])
    return batch._replace(degrees=np.where(declined, DECLINED, batch.degrees), children=children)


def _digests(batch: Batch) -> Array:
    """Return a hash of all that is said of each state, whatever the order of its children."""
    mixed = np.zeros(len(batch.children), np.uint64)
    for word in np.atleast_2d(batch.children.T):
        mixed = (mixed + word.view(np.uint64) + MIXER) * MIXER
        mixed = (mixed ^ (mixed >> np.uint64(32))) * MIXER
        mixed ^= mixed >> np.uint64(32)
    totals = np.concatenate([np.zeros(1, np.uint64), mixed.cumsum()])
    sums = np.diff(totals[np.concatenate([[0], batch.degrees.clip(0).cumsum()])])
    return np.where(batch.degrees == 0, 2 * batch.results, sums.view(np.int64)) + batch.turns
