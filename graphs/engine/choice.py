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
# A trace may fail, so it gets only a share of the time that the interpreter is sure to take.
TRACING_SHARE, TRACING_GRACE = 0.12, 0.35
SEEDS = 1000  # states of the interpreter's that guide a trace

log = logging.getLogger("retrograph")


class Choice:
    """Watches an interpreter. If it returns a store, compiled rules have done all the work."""

    def __init__(self, interpreter: Interpreter, threads: int) -> None:
        self.interpreter, self.rules, self.threads = interpreter, interpreter.rules, threads
        self.may_pack = type(self.rules.start) is int and as_key(self.rules.start) is not None
        self.next_budget = 0.0  # the least that is worth giving to a trace
        self.began = perf_counter()  # put forward by the time that compilers take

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
        waiting, now = self.interpreter.waiting, perf_counter()
        spent = now - self.began
        ahead = spent * waiting / max(len(self.interpreter.kinds), 1)
        budget = TRACING_SHARE * (spent + ahead) + TRACING_GRACE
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
            self.next_budget = 3 * budget
        except CompileError as error:
            self.next_budget = inf
            _note(error)
        finally:
            self.began += perf_counter() - now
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

        circuits = CircuitRules(self.rules, self.interpreter.states[-SEEDS:], deadline)
        if circuits.share <= (0 if insist else 0.5):
            raise CompileError(f"The rules do not compile: {circuits.obstacles()[0]}")
        return self._expanded(circuits, insist)

    def _expanded(self, compiled: CompiledRules, insist: bool) -> Store:
        from .compiled import expand_compiled

        return expand_compiled(self.rules, compiled, self.interpreter.limit, self.threads, insist)


def _note(error: CompileError) -> None:
    log.warning("%s\nInterpreting them instead, which is slower.", error)
