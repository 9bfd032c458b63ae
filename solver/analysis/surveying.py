"""Finds what can be known of a game's size in a given time: a count, or else an estimate."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from math import inf
from time import perf_counter

from ...graphs.compilers.examiner import Examiner
from ...graphs.compilers.pacing import Deadline, OutOfTime
from ...graphs.errors import CompileError, TooLargeError
from ...graphs.expansion.compiled import expand_compiled
from ...graphs.game import State
from ...graphs.kernels.arrays import Array
from ...graphs.keys.arrays import joined
from ...graphs.rules import Rules
from ...graphs.support.memory import available_memory
from ...graphs.support.progress import listening, report
from .beams import Beam
from .recapture import Estimate, estimate_from, range_of
from .sizes import Size

COMPILING, ROOTS, COUNTING = (
    0.4,
    0.3,
    0.6,
)  # the shares of the time that is left which those may take
FIRST_WIDTH, FIRST_STEPS = 512, 64
GROWTH, LEAST_GROWTH, LAST_GROWTH = 4, 1.5, 10  # of the work, from one round to the next


def surveyed(
    rules: Rules, seeds: list[State], deadline: float, threads: int, seed: int
) -> Size | None:
    """Return None if time is too short. Raises `CompileError` if the states can have no keys."""
    try:
        return _Rounds(_examiner(rules, seeds, deadline, True), deadline, threads, seed).run()
    except CompileError:  # a state has proved to be no integer
        return _Rounds(_examiner(rules, seeds, deadline, False), deadline, threads, seed).run()


def _examiner(rules: Rules, seeds: list[State], deadline: float, may_pack: bool) -> Examiner:
    allowed = Deadline(COMPILING * (deadline - perf_counter()))
    with suppress(CompileError, OutOfTime):
        return Examiner(rules, may_pack=may_pack, seeds=seeds, deadline=allowed)
    return Examiner(rules, "python", may_pack=may_pack, seeds=seeds)


class _Rounds:
    """Each has three beams, which are wider or longer than the last."""

    def __init__(self, examiner: Examiner, deadline: float, threads: int, seed: int) -> None:
        self.examiner, self.deadline, self.threads = examiner, deadline, threads
        self.seeds = count(seed << 20)
        self.size: Size | None = None
        self.pace, self.goes_back = 0.0, False
        self.counted = 0  # states, by a count that was given up

    @property
    def left(self) -> float:
        return self.deadline - perf_counter()

    def run(self) -> Size | None:
        roots, has_all_roots = self._roots()
        width = FIRST_WIDTH if self.examiner.compiled.share else FIRST_WIDTH // 16
        steps, before = FIRST_STEPS, None
        with suppress(OutOfTime, MemoryError):
            # Loading the kernels is no part of the pace.
            Beam(self.examiner, roots[:1], 0, self.deadline).run(4, 4).numbers_of(roots[:1])
            while True:
                found, seconds = self._round(roots, width, steps)
                found = found._replace(is_settled=found.is_settled and has_all_roots)
                self.size, before = self._sized(*range_of(found, before), found.branching), found
                cost = (self.size.likely or inf) * (1 + found.branching) * self.pace
                if cost < COUNTING * self.left and self._count(self.size):
                    break
                room = 0.75 * self.left / seconds
                if room < LEAST_GROWTH:
                    break
                growth = room if room < LAST_GROWTH and found.is_settled else min(room, GROWTH)
                longer = 1 if found.is_settled else min(growth, 3)
                width, steps = int(width * growth / longer), int(steps * longer)
        return self.size

    def _sized(
        self, low: float, likely: float | None, high: float | None, branching: float
    ) -> Size:
        if high is not None and high <= self.counted:
            likely = high = None
        low, likely = max(low, self.counted), likely and max(likely, self.counted)
        examiner = self.examiner
        facts = self.pace, examiner.codec.words, self.goes_back, examiner.engine == "compiled"
        return Size(low, likely, high, branching, *facts)

    def _roots(self) -> tuple[Array, bool]:
        examiner, limit = self.examiner, perf_counter() + ROOTS * self.left
        parts, size, room = [examiner.start()], 0, available_memory()
        for keys in examiner.roots():
            parts.append(examiner.complete_roots(examiner.propose_roots(keys)))
            size += parts[-1].nbytes
            if perf_counter() > limit or 20 * size > room:  # since each beam holds them
                return joined(parts), False
        return joined(parts), True

    def _round(self, roots: Array, width: int, steps: int) -> tuple[Estimate, float]:
        def run(seed: int) -> Beam:
            return Beam(self.examiner, roots, seed, self.deadline).run(width, steps)

        began, seeds = perf_counter(), [next(self.seeds) for _ in range(3)]
        with ThreadPoolExecutor(3 if self.threads > 1 else 1) as pool:
            beams = list(pool.map(run, seeds))
        work = sum(len(roots) + sum(beam.examined) + sum(beam.moves) for beam in beams)
        # More threads than three would have done it sooner.
        self.pace = (perf_counter() - began) / work * min(3 / self.threads, 1)
        self.goes_back = any(beam.goes_back for beam in beams)
        found = estimate_from(beams)
        report("forecasting", found.seen)
        return found, perf_counter() - began

    def _count(self, size: Size) -> bool:
        """Expand the whole game, unless that proves too long after all."""
        began = perf_counter()
        limit = began + 1.5 * COUNTING * self.left

        def mind_the_time(phase: str, done: int, *others: object) -> None:
            self.counted = max(self.counted, done)
            if perf_counter() > limit:
                raise OutOfTime

        try:
            with listening(mind_the_time):
                store = expand_compiled(self.examiner, int(2 * (size.high or 0)), self.threads)
        except (TooLargeError, OutOfTime):
            self.size = self._sized(size.low, size.likely, size.high, size.branching)
            return False
        states, moves = len(store), len(store.targets)
        self.pace, self.counted = (perf_counter() - began) / (states + moves), 0
        self.size = self._sized(states, states, states, moves / states)
        return True
