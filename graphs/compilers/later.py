"""Compiling for a search or a proof, which cannot foresee how long it will take."""

from math import inf
from time import perf_counter, process_time
from typing import TYPE_CHECKING

from ..errors import CompileError
from ..identity.fingerprint import Fingerprint
from ..kernels.workers import loaded, numba_obstacle
from ..keys.codec import has_integer_states
from ..rules import Rules
from ..support.notes import note_once
from ..traits import traits_of
from .interface import interpreting_instead, too_slow
from .pacing import Deadline, Instalments

if TYPE_CHECKING:
    from .examiner import Examiner

# Seconds of interpreting before it begins: with Numba still to load, loaded, and with rules kept.
FIRST, LOADED, KEPT = 0.4, 0.15, 0.003
GRACE, SHARE = 0.5, 1.5  # seconds for a trace, and its further share of the interpreter's
WORTH_BEGINNING = 1.0  # seconds that must be left before a deadline
EXPLAINED = 5.0  # seconds of interpreting that earn a note

_kept: dict[tuple[object, ...], "Examiner"] = {}  # at most one, for the next call on its game


class LaterExaminer:
    """Compiles rules once they have been interpreted for long enough, a little at a time."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._began, self._compiling = rules, process_time(), 0.0
        self.may_compile, self._may_pack = (
            traits_of(rules.game).compilable,
            has_integer_states(rules),
        )
        rules.wants_results = True
        self._tracing: Instalments[Examiner] | None = None
        self._fault: CompileError | None = None

    def now(self) -> "Examiner":
        """Raise `CompileError` unless the rules compile."""
        if self._fault:
            raise self._fault
        examiner = self._examiner(Deadline())
        examiner.require_share(0)
        return examiner

    def if_due(self, deadline: float = inf) -> "Examiner | None":
        """It pauses at the `deadline`, which is by `perf_counter`."""
        began, left = process_time(), deadline - perf_counter()
        spent = began - self._began - self._compiling
        if spent > EXPLAINED and self._fault:
            note_once(interpreting_instead(self._fault))
        elif spent > EXPLAINED and self._tracing and not self._tracing.is_done:
            note_once(too_slow(self._tracing))
        allowance = GRACE + SHARE * spent - self._compiling
        if not (self.may_compile and allowance > 0 and self._is_due(spent, left)):
            return None
        try:
            self._tracing = self._tracing or Instalments(self._examiner)
            if examiner := self._tracing.advance(min(allowance, left)):
                self.may_compile = False
                examiner.require_share(0.5)
            return examiner
        except CompileError as error:
            self.may_compile, self._fault = False, error
            _kept.clear()
            return None
        finally:
            self._compiling += process_time() - began

    def drop(self, examiner: "Examiner", error: CompileError) -> None:
        """Hear that compiled rules have failed. Circuits may serve where packed rules do not."""
        _kept.clear()
        self.may_compile, self._may_pack, self._tracing = examiner.is_packed, False, None
        self._fault = None if self.may_compile else error

    def close(self) -> None:
        self.may_compile, self._fault = False, None
        if self._tracing:
            self._tracing.cancel()
            self._tracing = None

    def _is_due(self, spent: float, left: float) -> bool:
        if any(one.rules.game is self.rules.game for one in _kept.values()):
            return spent > KEPT
        return spent > (LOADED if loaded else FIRST) and left > WORTH_BEGINNING

    def _examiner(self, deadline: Deadline) -> "Examiner":
        """Rules that are kept serve only while the game's fingerprint shows no change."""
        if obstacle := numba_obstacle():
            raise CompileError(obstacle)
        from .examiner import Examiner

        rules, digest = self.rules, Fingerprint(self.rules.game).digest
        is_own = rules.evaluate in (None, rules.game.evaluate)
        name = id(rules.game), digest, rules.symmetry, bool(rules.evaluate)
        if not (examiner := is_own and _kept.get(name)):
            _kept.clear()
            examiner = Examiner(rules, may_pack=self._may_pack, deadline=deadline)
            if digest and is_own:
                _kept[name] = examiner
        return examiner
