"""Gathers the odds of the moves, as compiled rules and the interpreter give them."""

import numpy as np

from ..compilers.interface import DECLINED, Batch
from ..compilers.outcomes import are_outcomes
from ..compilers.referee import Referee
from ..game import CHANCE, Payoff
from ..kernels.arrays import Array, Column, zeros
from ..kernels.workers import Workers
from ..store.table import Table


class Odds:
    def __init__(self, referee: Referee, workers: Workers) -> None:
        self.referee, self.has_chance = referee, False
        self.weights: dict[Payoff, int] = {1: 0}  # each one's place
        self._places = Column("B")  # for each move, as far as the last chance state
        self._codes, self._place_of_code = Table(workers), np.zeros(0, np.int32)

    def of_compiled(self, batch: Batch) -> Array:
        """Return the place in `weights` of each of a batch's `odds`, before it is completed."""
        if batch.odds is None or not len(batch.odds):
            return np.zeros(0, np.int32)
        numbers = self._codes.insert(self._codes.look_up(batch.odds), bool)
        if (known := len(self._place_of_code)) < len(self._codes):
            ends = np.where(batch.turns == CHANCE, batch.degrees.clip(0), 0).cumsum()
            distinct, firsts = np.unique(numbers, return_index=True)
            for place in np.unique(ends.searchsorted(firsts[distinct >= known], side="right")):
                self.referee.check(batch, place)  # which also refuses bad odds
            weights = map(self.referee.weights.__getitem__, self._codes.keys[known:].tolist())
            self._place_of_code = np.append(self._place_of_code, list(map(self._place, weights)))
        return self._place_of_code[numbers]

    def add(self, batch: Batch, compiled: Array, degrees: Array, first_move: int) -> None:
        """Take a completed batch. `compiled` and `degrees` are from before it was completed."""
        if batch.turns.max() < CHANCE:
            return
        self.has_chance = True
        if batch.odds is None:
            return
        is_outcome, was_declined = are_outcomes(batch), degrees == DECLINED
        places = np.zeros(len(is_outcome), np.int32)
        if was_declined.any():
            interpreted = was_declined.repeat(batch.degrees)
            weights = self.referee.weights_at(batch.keys[was_declined & (batch.turns == CHANCE)])
            places[is_outcome & interpreted] = list(map(self._place, weights))
            is_outcome &= ~interpreted
        places[is_outcome] = compiled
        self._pad(first_move)
        self._places.extend(places, len(self.weights))

    def whole(self, moves: int) -> Array:
        if not self.has_chance or len(self.weights) == 1:
            return zeros(moves, "B") if self.has_chance else None
        self._pad(moves)
        return self._places.filled

    def _pad(self, count: int) -> None:
        if count > self._places.count:
            self._places.extend(np.zeros(count - self._places.count, np.uint8))

    def _place(self, weight: Payoff) -> int:
        return self.weights.setdefault(weight, len(self.weights))
