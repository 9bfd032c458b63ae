"""One question about states, traced in several orders of their sets, and answered by the kernel.

CPython's order of a set's elements cannot be reproduced. So rules that go through a set are
traced again in other orders. If that gives other gates, those are run too, at every state, and
any difference in the answers raises `OrderError`.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...rules import Rules
from ..interface import DECLINED, Batch, Obstacle, OrderError
from ..keys import as_integers
from .circuit import Bench, Circuit, Tracing
from .layout import Layout
from .program import Program
from .trace import Value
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
        samples: Sequence[int],
        deadline: float,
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
            if twin := next(filter(circuit.same_gates, circuits), None):
                twin.declined = bench.gates.either(twin.declined, circuit.declined)
            else:
                circuits.append(circuit)
            if not self.walks or (order and (twin or len(bench.gates) > 2 * SMALL)):
                break
        declined = bench.gates.lanes(bench.gates.any([each.declined for each in circuits]))
        moving = bench.gates.lanes(bench.gates.any([guard for guard, _ in circuits[0].sites]))
        # Of the samples that are not known to be finished, the share that is answered.
        self.share = (
            (moving & ~declined).bit_count() / max((moving | declined).bit_count(), 1)
            if declined
            else 1.0
        )
        self.programs = [Program(bench, circuit) for circuit in circuits]

    def __call__(self, keys: Array, branching: float) -> Batch:
        batch, *others = (program.run(keys, branching) for program in self.programs)
        if not others:
            return batch
        declined = np.any([each.degrees == DECLINED for each in (batch, *others)], axis=0)
        batch = declining(batch, declined)
        expected = _digests(batch)
        for other in others:
            for place in np.flatnonzero((_digests(other) != expected) & ~declined)[:1]:
                (key,) = as_integers(keys[place : place + 1])
                raise OrderError(self.layout.decode(key), list(self.walks))
        return batch


def declining(batch: Batch, declined: Array) -> Batch:
    """Return the batch with some more of its states declined."""
    if not declined.any():
        return batch
    children = batch.children[~declined.repeat(batch.degrees.clip(0))]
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
