"""One question about states, traced, and answered by the kernel."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...kernels.arrays import Array
from ...keys.layout import Layout
from ...rules import Rules
from ..interface import DECLINED, Batch
from ..outcomes import are_outcomes
from ..pacing import Deadline
from ..sampling import Samples
from .circuit import Circuit, Netlist, Tracing
from .logic.stages import Entangled, Plan, Replanned, Stage
from .logic.trace import Value
from .program import Program
from .tracing.code import Code
from .tracing.tracer import Tracer
from .values.cells import UNSET
from .values.kinds import Word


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
        plan: Plan,
    ) -> None:
        while True:
            netlist = Netlist(layout, samples)
            trace = Tracer(netlist.gates, deadline, codes)
            trace.plan = plan
            try:
                circuit = Tracing(rules, netlist, trace, payoffs).run(question)
                if any(UNSET in each.problem for each in trace.obstacles) and trace.stages:
                    raise Entangled(*plan.costly)  # a variable that a lap sets is read elsewhere
                self.program = Program(netlist, circuit, deadline)
                if rules.wants_results and question is Tracing.examine:
                    self.without_moves = Program(netlist, _bare(circuit, netlist), deadline)
                break
            except Replanned:
                continue
            except Entangled as error:
                plan.unrolled.update(set(error.loops) - plan.unrolled or plan.costly)
        self.obstacles, self.in_order = trace.obstacles, not trace.has_shuffled
        declined, moving = map(netlist.gates.lanes, (circuit.declined, circuit.going))
        declined |= trace.lost
        # The share of unfinished samples that is answered, and the same for the witnesses.
        self.share, self.fresh_share = (
            1 - (declined & some).bit_count() / max(((moving | declined) & some).bit_count(), 1)
            for some in (netlist.gates.guides, ~netlist.gates.guides)
        )

    def __call__(self, keys: Array, branching: float) -> Batch:
        return self.program.run(keys, branching)


def _bare(circuit: Circuit, netlist: Netlist) -> Circuit:
    """Return one with no moves, whose result has every bit set while play goes on: `PLAYING`."""
    result = circuit.result
    bits = [netlist.gates.any([bit, circuit.going]) for bit in result.bits]
    playing = Word(bits, min(result.low, -1), result.high)
    return replace(circuit, moves=Stage(circuit.moves.path), result=playing)


def declining(batch: Batch, declined: Array) -> Batch:
    """Return the batch with some more of its states declined."""
    if not declined.any():
        return batch
    children = batch.children[~declined.repeat(batch.degrees.clip(0))]
    if batch.odds is not None:
        is_kept = ~declined.repeat(batch.degrees.clip(0))
        batch = batch._replace(odds=batch.odds[is_kept[are_outcomes(batch)]])
    return batch._replace(degrees=np.where(declined, DECLINED, batch.degrees), children=children)
