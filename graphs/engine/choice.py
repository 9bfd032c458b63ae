"""When to stop interpreting rules and compile them, and with which compiler.

The compilers are imported only then, since NumPy and Numba take longer than a small game.
"""

import logging
from math import inf
from time import perf_counter

from ..compilers.interface import CompiledRules, DisagreementError, OrderError, OutOfTime
from ..errors import CompileError
from ..rules import as_key
from .interpreted import Interpreter
from .memory import room_for_numba
from .store import Store

LARGE = 60_000  # states and moves interpreted, after which a graph that is still growing compiles
WIDE = 2_000  # states waiting, which show that it is still growing
LONG = 500_000  # states and moves, after which a graph compiles unless it is a mere thread
THREAD = 16  # states waiting; compiled blocks narrower than this are slower than Python
WORTH_TRACING = 0.5  # seconds that the waiting states would take
LONG_ENOUGH = 3.0  # seconds of interpreting, after which a trace is tried anyway
# A trace may fail, so it all traces get only a share of the time that interpreting would take:
# of what it has taken, and of what is foreseen, up to some multiple of that.
TRACING_SHARE, GRACE, FORESIGHT = 0.14, 0.6, 8
LEARNING = 2.0  # seconds of such a share, to be worth a circuit that has much to learn
SEEDS = 1000  # states of the interpreter's that guide a trace

log = logging.getLogger("retrograph")


class Choice:
    """Watches an interpreter. If it returns a store, compiled rules have done all the work."""

    def __init__(self, interpreter: Interpreter, threads: int) -> None:
        self.interpreter, self.rules, self.threads = interpreter, interpreter.rules, threads
        self.may_pack = type(self.rules.start) is int and as_key(self.rules.start) is not None
        self.next_budget = 0.0  # the least that is worth giving to a trace
        self.began, self.wasted = perf_counter(), 0.0
        self.last = 0.0, 0  # the seconds spent and the states done, at the last look

    def insist(self) -> Store | None:
        """Compile or raise `CompileError`. Only rules that go by a set's order are interpreted."""
        if not room_for_numba():
            raise CompileError("There is too little memory to compile the rules.")
        if self.may_pack and (store := self._packed()) is not None:
            return store
        try:
            return self._traced(inf, insist=True)
        except OrderError as error:
            _note(error)
            return None

    def consider(self, work: int) -> Store | None:
        """Compile if that looks like paying, now that so many states and moves are done."""
        waiting, done, now = self.interpreter.waiting, len(self.interpreter.kinds), perf_counter()
        spent = now - self.began - self.wasted
        (spent_before, done_before), self.last = self.last, (spent, done)
        # The first states often cost the most, so only the latest say what the next will cost.
        ahead = waiting * (spent - spent_before) / max(done - done_before, 1)
        budget = TRACING_SHARE * (spent + min(ahead, FORESIGHT * spent)) + GRACE - self.wasted
        is_large = (work >= LARGE and waiting >= WIDE) or (work >= LONG and waiting >= THREAD)
        is_slow = waiting >= THREAD and (ahead >= WORTH_TRACING or spent >= LONG_ENOUGH)
        wants_packing = self.may_pack and (is_large or is_slow)
        if not (wants_packing or is_slow) or budget < self.next_budget:
            return None
        try:
            if not room_for_numba():
                raise CompileError("There is too little memory to compile the rules.")
            if self.may_pack:
                return self._packed()
            return self._traced(now + budget, insist=False)
        except OutOfTime:
            self.next_budget = 2.5 * budget
        except CompileError as error:
            self.next_budget = inf
            _note(error)
        finally:
            self.wasted += perf_counter() - now
        return None

    def _packed(self) -> Store | None:
        """Return None if circuits may do better."""
        from ..compilers.packed.rules import PackedRules

        self.may_pack = False
        try:
            return self._expanded(PackedRules(self.rules), insist=False)
        except DisagreementError:
            raise
        except CompileError:
            return None

    def _traced(self, deadline: float, insist: bool) -> Store:
        from ..compilers.circuits.rules import CircuitRules

        began = perf_counter()
        circuits = CircuitRules(self.rules, self.interpreter.states[-SEEDS:], deadline)
        if circuits.share <= (0 if insist else 0.5):
            raise CompileError(f"The rules do not compile: {circuits.obstacles()[0]}")
        if circuits.fresh_share <= 0.5 and deadline - began < LEARNING:
            raise OutOfTime
        return self._expanded(circuits, insist)

    def _expanded(self, compiled: CompiledRules, insist: bool) -> Store:
        from .compiled import expand_compiled

        return expand_compiled(self.rules, compiled, self.interpreter.limit, self.threads, insist)


def _note(error: CompileError) -> None:
    log.warning("%s\nInterpreting them instead, which is slower.", error)
