"""When to stop interpreting rules and compile them.

The compilers are imported only then, since NumPy and Numba take longer than a small game.
"""

from functools import partial
from time import process_time
from typing import TYPE_CHECKING

from ..compilers.interface import (
    ORDER,
    DisagreementError,
    OrderError,
    interpreting_instead,
    too_slow,
)
from ..compilers.pacing import Deadline, Instalments, OutOfTime
from ..errors import CompileError
from ..game import State
from ..kernels.workers import numba_obstacle
from ..keys.codec import has_integer_states
from ..store.store import Store
from ..support.notes import note
from .interpreted import Interpreter

if TYPE_CHECKING:
    from ..compilers.examiner import Examiner

LARGE = 60_000  # states and moves interpreted, after which a graph that is still growing compiles
WIDE = 2_000  # states waiting, which show that it is still growing
LONG = 500_000  # states and moves, after which a graph compiles unless it is a mere thread
THREAD = 16  # states waiting; compiled blocks narrower than this are slower than Python
WORTH_TRACING = 1.2  # seconds that the interpreter is foreseen to take
LONG_ENOUGH = 2.0  # seconds of interpreting, after which tracing begins anyway
# A trace may fail, so it gets some seconds of grace and a share of the interpreter's time: of what
# that has taken, and of what is foreseen, up to some multiple of the first.
GRACE, SHARE, FORESIGHT = 0.3, 0.35, 100
AMPLE, LATER_SHARE = 3.0, 0.05  # seconds that do for most traces, and the share beyond them
LEARNING = 2.0  # seconds of that allowance, to be worth a circuit that has much to learn
EXPLAINED = 5.0  # seconds of interpreting that earn a note
LAYER, NEGLIGIBLE = 0.001, 0.1  # the seconds of a compiled layer; a share of the interpreter's
WIDENING = 1.2  # new states for each one expanded
SEEDS = 1000  # states of the interpreter's that guide a trace


class Choice:
    """Watches an interpreter. If it returns a store, compiled rules have done all the work."""

    def __init__(self, interpreter: Interpreter, threads: int) -> None:
        self.interpreter, self.rules, self.threads = interpreter, interpreter.rules, threads
        self.may_pack = has_integer_states(self.rules)
        self.may_compile, self.has_explained = True, False
        self.tracing: Instalments[Examiner] | None = None
        self.compiling = 0.0  # the seconds that have gone to that
        self.last = 0.0, 0, 0  # the seconds, the states done here and those found, at the last look
        self.growth = 1.0  # the new states that each one has lately led to

    def insist(self) -> Store | None:
        """Compile or raise `CompileError`. Only rules that go by a set's order are interpreted."""
        self.rules.examine(self.rules.start)  # which is spot-checked
        _require_numba()
        if self.may_pack and (store := self._packed()) is not None:
            return store
        try:
            return self._expanded(self._examiner([], Deadline()), insist=True)
        except CompileError as error:
            if not isinstance(error, OrderError) and ORDER not in str(error):
                raise
            note(interpreting_instead(error))
            return None

    def consider(self, work: int) -> Store | None:
        """Compile if that looks like paying, now that so many states and moves are done."""
        waiting, now = self.interpreter.waiting, process_time()
        spent, ahead = self.interpreter.cost * len(self.interpreter.kinds), self._foresee()
        is_large = (work >= LARGE and waiting >= WIDE) or (work >= LONG and waiting >= THREAD)
        is_slow = waiting >= THREAD and (ahead >= WORTH_TRACING or self._is_long())
        if self.interpreter.seconds > 6 * EXPLAINED:
            self.explain()
        if not self.may_compile or not (is_slow or (is_large and self.may_pack)):
            return None
        try:
            if self.may_pack:
                _require_numba()
                return self._packed()
            whole = spent + min(ahead, FORESIGHT * spent)
            return self._trace_on(GRACE + min(SHARE * whole, AMPLE + LATER_SHARE * whole), ahead)
        except CompileError as error:
            self.may_compile = False
            note(interpreting_instead(error))
            return None
        finally:
            self.compiling += process_time() - now

    def explain(self) -> None:
        """Say once why a long expansion is still interpreted, if no obstacle has."""
        is_due = self.interpreter.seconds > EXPLAINED and not self.has_explained
        if is_due and self.may_compile and self.tracing and not self.tracing.is_done:
            self.has_explained = True
            note(too_slow(self.tracing))

    def close(self) -> None:
        if self.tracing:
            self.tracing.cancel()

    def _foresee(self) -> float:
        """Return seconds that the interpreter will yet take. Growth slows only by degrees."""
        one = self.interpreter
        now = one.seconds, len(one.kinds), len(one.states)
        seconds, done, found = (new - old for new, old in zip(now, self.last, strict=True))
        self.last, self.growth = now, (3 * self.growth + min(found / max(done, 1), 4)) / 4
        # The first states often cost the most, and the latest may have met a pause of the machine.
        cost = min(seconds / done, one.cost) if done else one.cost
        waiting = one.waiting * cost * sum(max(self.growth - 1, 0) ** n for n in range(3))
        # While the layers widen, most of the game is still to come.
        return max(waiting, 2 * one.seconds if self.growth > WIDENING else 0)

    def _packed(self) -> Store | None:
        """Return None if circuits may do better."""
        try:
            return self._expanded(self._examiner([], Deadline(0)), insist=False)
        except DisagreementError:
            raise
        except (CompileError, OutOfTime):  # the second as a trace began in their place
            return None

    def _trace_on(self, allowance: float, ahead: float) -> Store | None:
        if allowance <= self.compiling:
            return None
        if self.tracing is None:
            _require_numba()
            self.tracing = Instalments(partial(self._examiner, self.interpreter.states[-SEEDS:]))
        if (examiner := self.tracing.advance(allowance - self.compiling)) is None:
            return None
        has_much_to_learn = examiner.compiled.share > 0.5 >= examiner.compiled.fresh_share
        if has_much_to_learn and allowance < LEARNING:
            return None
        if examiner.compiled.share > 0.5 and ahead < WORTH_TRACING and not self._is_long():
            return None
        return self._expanded(examiner, insist=False)

    def _examiner(self, seeds: list[State], deadline: Deadline) -> "Examiner":
        from ..compilers.examiner import Examiner

        may_pack, self.may_pack = self.may_pack, False
        return Examiner(self.rules, may_pack=may_pack, seeds=seeds, deadline=deadline)

    def _expanded(self, examiner: "Examiner", insist: bool) -> Store:
        """Unless told to `insist`, give up once the interpreter alone would be quicker."""
        from .compiled import expand_compiled

        examiner.require_share(0 if insist else 0.5)
        examiner.may_give_up = not insist
        self.interpreter.close()
        begun = self.interpreter if self._is_worth_keeping(examiner) else None
        return expand_compiled(examiner, self.interpreter.limit, self.threads, begun)

    def _is_long(self) -> bool:
        return self.interpreter.seconds >= LONG_ENOUGH

    def _is_worth_keeping(self, examiner: "Examiner") -> bool:
        """Making keys of the states so far can take longer than finding them again, compiled."""
        one, began = self.interpreter, process_time()
        if one.root_layer or not one.kinds or one.layers[-1] == one.layer_end:
            return False
        examiner.codec.encode_all(some := one.states[-SEEDS // 4 :])
        keying = (process_time() - began) * len(one.states) / len(some)
        declined = 1 - examiner.compiled.fresh_share
        return keying < LAYER * len(one.layers) + (NEGLIGIBLE + declined) * one.seconds


def _require_numba() -> None:
    if obstacle := numba_obstacle():
        raise CompileError(obstacle)
