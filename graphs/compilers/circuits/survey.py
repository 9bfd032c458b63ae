"""Finds all the lines that keep states from compiling, where a trace would stop at the first."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from random import Random

from ...rules import Rules
from ..interface import Obstacle
from ..pacing import Deadline, OutOfTime
from .circuit import Netlist, Tracing
from .logic.gates import TRUE, Bit
from .logic.paths import Path
from .logic.trace import UNKNOWN, UNSEEN, DeadEnd, Value
from .tracing.code import Code
from .tracing.tracer import Tracer
from .values import streams
from .values.kinds import boolean
from .wiring import NEW


class Surveyor(Tracer):
    """Guesses what a call that it cannot follow gives, and goes on. Its gates mean nothing."""

    def decline(self, bit: Bit, problem: str = UNSEEN) -> None:
        if bit != TRUE:
            return
        may_be_from_a_guess = problem in (UNSEEN, UNKNOWN, NEW) or problem.startswith(
            ("this raises", "going through")
        )
        if not self.blind and not may_be_from_a_guess:
            self.obstacles[Obstacle(*self.where(), self.cause(problem))] += 1
        raise DeadEnd

    def end(self, entry: Path, mark: int) -> None:  # type: ignore[override]
        raise DeadEnd

    def apply(
        self, function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        entry = self.path
        try:
            return super().apply(function, arguments, keywords)
        except DeadEnd:
            self.path = entry
            lanes = Random(len(self.gates)).getrandbits(self.gates.all_lanes.bit_length())
            return boolean(self.gates.input(lanes))


def survey(
    rules: Rules, netlist: Netlist, deadline: Deadline, codes: dict[int, Code]
) -> list[Obstacle]:
    names = ["result", "moves"]
    names += ["turn"] if rules.asks_turn else []
    names += ["canonical"] if rules.symmetry else []
    surveyor = Surveyor(netlist.gates, deadline, codes)
    with suppress(OutOfTime):
        for name in names:
            Tracing(rules, netlist, surveyor, {}).run(partial(_ask, name))
    return list(surveyor.obstacles)


def _ask(name: str, tracing: Tracing, state: Value) -> None:
    answer = tracing.ask(name, state)
    if isinstance(answer, streams.Stream):
        streams.gathered(tracing.trace, answer)
