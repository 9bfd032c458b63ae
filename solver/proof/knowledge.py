"""What all the probes of one proof share: the table, and the question that they are asked."""

from array import array
from bisect import bisect_left
from threading import Lock
from typing import NamedTuple, cast

from ...graphs.errors import InputError, option
from ...graphs.game import MAX, MIN, Payoff
from ...graphs.kernels.arrays import Array, zeros
from ...graphs.kernels.workers import Workers
from ...graphs.support.memory import MARGIN, available_memory
from ...graphs.support.text import number_text
from . import table
from .oracles import Oracle
from .table import BUCKETS, HEADER, MOST_THRESHOLDS, UNSURE, WAYS, WORDS

FIRST_BUCKETS, MOST_BUCKETS = 1 << 10, 1 << 32
TABLE_SHARE = 0.88  # of the memory available, while the old table is still there
FULL, SAMPLED = 0.7, 512  # the share of its entries at which it grows, and those that tell
BUSY = 1 << 13


class Question(NamedTuple):
    """Can MAX get more than a payoff, or unless it `is_strict`, at least that?"""

    payoff: Payoff
    is_strict: bool

    def winner_at(self, payoff: Payoff) -> int:
        return MAX if (payoff, True) > self else MIN

    def for_side(self, side: int) -> "Question":
        return Question(0 - self.payoff, not self.is_strict) if side else self


def no_proof_with_chance() -> InputError:
    return InputError("With chance, every outcome bears on the value, so use solve and not prove.")


class Knowledge:
    def __init__(self, oracle: Oracle, payoff_range: tuple[Payoff, Payoff], threads: int) -> None:
        self.oracle, self.payoff_range, self.threads = oracle, payoff_range, threads
        self.relative = int(oracle.rules.relative)
        self.payoffs: set[Payoff] = set()  # for MAX, that any fact rests on
        self.table = self._new_table(min(FIRST_BUCKETS, MOST_BUCKETS))
        self._busy = oracle.adopt(zeros(BUSY, "q"))
        self._numbers: dict[Question, int] = {}
        self._may_grow, self._lock = True, Lock()

    def pose(self, question: Question) -> None:
        if len(self._numbers) > MOST_THRESHOLDS - 4:
            self._numbers, self.table = {}, self._new_table(self.table[BUCKETS])
        numbers, self.question = self._numbers, question
        own = [question.for_side(side and self.relative) for side in (0, 1)]
        current = [numbers.setdefault(one, 2 + len(numbers)) for one in own]
        # Earlier facts rest only on the payoffs met so far, so they hold for any question that
        # divides those alike. New facts may not, so the two sides' questions stay apart.
        met, ranks = sorted((one, False) for one in self.payoffs), [*current, 0, 0]
        for one, number in numbers.items():
            rank = 2 * bisect_left(met, one)
            ranks += [rank + (one == max(own))] * 2 if number in current else [rank + 1, rank]
        self.thresholds = self.array_of(ranks)
        self._outcomes = self.array_of([UNSURE, UNSURE])

    def admit(self, payoffs: list[Payoff]) -> None:
        for payoff in payoffs:
            if not self.payoff_range[0] <= payoff <= self.payoff_range[1]:
                raise InputError(
                    f"Some play pays {number_text(payoff)}, which is outside "
                    f"{option('payoff_range')}. Widen that, or leave it out."
                )
        self.payoffs.update(payoffs)

    def array_of(self, numbers: list[int]) -> Array:
        return self.oracle.adopt(memoryview(array("q", numbers)))

    def shared(self, is_alone: bool = True) -> tuple[Array, ...]:
        """Return the fields of `Known`."""
        with self._lock:
            if len(self._outcomes) < 2 * len(self.oracle.payoffs):
                new = cast(list[Payoff], [*self.oracle.payoffs][len(self._outcomes) // 2 :])
                sides = 0, self.relative
                self.admit(payoffs := [0 - one if side else one for one in new for side in sides])
                winners = map(self.question.winner_at, payoffs)
                self._outcomes = self.array_of([*self._outcomes, *winners])
            busy = self._busy[: 0 if is_alone else BUSY]
            return self.table, self.thresholds, self._outcomes, busy, self.relative

    def make_room(self, entries: int) -> int:
        """Grow the table, if memory allows, to take up to so many more entries. Return how many."""
        while self._may_grow:
            buckets, size = int(self.table[BUCKETS]), 1 + self.oracle.words
            sampled = self.table[HEADER : HEADER + SAMPLED * size : size].tolist()
            free = sampled.count(0) / len(sampled) - (1 - FULL)
            if free > 0:
                return min(entries, int(WAYS * buckets * (free + 0.1)) + 1)
            room = TABLE_SHARE * (available_memory() - MARGIN) / (8 * len(self.table))
            times = 4 if room > 16 and buckets < 1 << 18 else 2
            self._may_grow = times <= room and times * buckets <= MOST_BUCKETS
            if self._may_grow:
                self._copy(times * buckets)
        return entries

    def _new_table(self, buckets: int) -> Array:
        new = self.oracle.adopt(zeros(HEADER + buckets * WAYS * (1 + self.oracle.words), "q"))
        new[WORDS], new[BUCKETS] = self.oracle.words, buckets
        return new

    def _copy(self, buckets: int) -> None:
        old, new = self.table, self._new_table(buckets)
        if self.oracle.is_interpreted:
            table.copy_entries(0, old[BUCKETS], old, new)
        else:
            Workers(0, self.threads).run_compiled(
                table.copy_entries, 0, int(old[BUCKETS]), old, new
            )
        self.table = new
