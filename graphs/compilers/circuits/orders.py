"""Runs the rules at one state with their sets in another order, to show that this matters."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction

from ...game import MAX, State, overrides
from ...rules import Rules
from ...support.parts import parts_of
from ..interface import LuckError, OrderError
from ..pacing import Deadline, OutOfTime
from .freezing import Freezing, thawed_state
from .logic.gates import Gates
from .logic.trace import DeadEnd, TooBig, Value
from .tracing import frames
from .tracing.code import Code
from .tracing.tracer import Tracer
from .values import rows, streams
from .values.cases import plain
from .values.kinds import Slot


def require_any_order(
    rules: Rules, state: State, deadline: Deadline, codes: dict[int, Code]
) -> None:
    """Raise `OrderError` if another order gives another answer. What does not compile passes.

    If the order can differ from run to run, the answer is luck, and that is a `LuckError`.
    """
    if overrides(rules.game, "state_key"):
        return
    turn, result, moves = rules.examine(state)
    real = turn, result if moves or rules.ask(rules.game.result, state) is not None else None
    for attempt in range(3):
        trace = _Rearranging(deadline, codes, attempt)
        other = None
        bugs = Exception if frames.BUGS_DECLINE else RecursionError
        with suppress(DeadEnd, TooBig, OutOfTime, bugs):
            other = trace.examine(rules, state)
        if other and not trace.lines:
            return
        if other and other != (*real, Counter(child for _, child in moves)):
            raise (LuckError if trace.varies else OrderError)(state, list(trace.lines))


class _Rearranging(Tracer):
    """With no input, it is only a slow interpreter."""

    def __init__(self, deadline: Deadline, codes: dict[int, Code], attempt: int) -> None:
        super().__init__(Gates(1), deadline, codes)
        self.arrange, self._attempt = self._arranged, attempt
        self.lines: dict[tuple[str, int], None] = {}  # that go through a set
        self.varies = False

    def examine(self, rules: Rules, state: State) -> tuple[Value, Value, Counter[State]]:
        game, freezer, state = rules.game, rules.freezer, thawed_state(self, state)
        result = plain(self, self.call(game.result, state))
        turn = plain(self, self.call(game.turn, state)) if rules.asks_turn else MAX
        pairs = streams.drain(self, self.call(game.moves, state)) if result is None else ()
        children = (rows.item(self, rows.row(self, pair), 1) for _, pair in pairs)
        if freezer:
            children = (Freezing(self, freezer).stand_in(child) for child in children)
        return turn, result, Counter(plain(self, child) for child in children)

    def _arranged(self, slots: list[Slot]) -> list[Slot]:
        if len(slots) < 2:
            return slots
        self.lines[self.where()] = None
        self.varies |= not all(_hashes_alike_in_every_run(item) for _, item in slots)
        return (slots[::-1], slots[1:] + slots[:1], slots)[self._attempt]


def _hashes_alike_in_every_run(value: object) -> bool:
    if isinstance(value, tuple | frozenset) or hasattr(value, "__dataclass_fields__"):
        return all(map(_hashes_alike_in_every_run, parts_of(value)))
    return type(value) in (int, bool, float, Fraction)
