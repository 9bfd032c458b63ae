"""A random part of a game: a breadth-first search that goes on from only some of each layer."""

from time import perf_counter

import numpy as np

from ...graphs.compilers.examiner import Examiner
from ...graphs.compilers.pacing import OutOfTime
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.workers import WORTH_LOADING_NUMBA, Workers
from ...graphs.keys.arrays import padded, picked, words_of
from ...graphs.store.table import KeyTable
from ...graphs.support.memory import require_memory

LOOKED_UP = 1 << 18  # keys at a time


class Beam:
    """Its states are numbered as they are found, and a *step* finds those one move on."""

    def __init__(self, examiner: Examiner, roots: Array, seed: int, deadline: float) -> None:
        self.examiner, self.deadline = examiner, deadline
        self.table = KeyTable(Workers(WORTH_LOADING_NUMBA, 1))
        self._chance = np.random.default_rng(seed)
        self.is_thinned = False  # whether any state has been passed over
        self.goes_back = False  # whether any move has led to a state of an earlier step
        self.examined, self.moves = list[int](), list[int]()  # in each step
        self._add(roots)
        self.ends = [0, len(self.table)]  # of the states that each step found, after the roots

    @property
    def is_finished(self) -> bool:
        return self.ends[-1] == self.ends[-2]

    def run(self, width: int, steps: int) -> "Beam":
        """Go on from `width` new states at most in each step. Raises `OutOfTime`."""
        while len(self.examined) < steps and not self.is_finished:
            first, end = self.ends[-2:]
            keys, moves = self.table.keys[first:end].copy(), 0
            if len(keys) > width:
                # In order, since neighbours share their children.
                keys = picked(keys, self._chance.random(len(keys)) < width / len(keys))
                self.is_thinned = True
            self.examined.append(len(keys))
            while len(keys):
                if perf_counter() > self.deadline:
                    raise OutOfTime
                size = self.examiner.batch_size
                children, keys = self.examiner.examine(keys[:size]).children, keys[size:]
                self.goes_back |= bool(len(children)) and self._add(children) < end
                moves += len(children)
            self.moves.append(moves)
            self.ends.append(len(self.table))
            if end - first > LOOKED_UP:
                require_memory(0)
        return self

    def numbers_of(self, keys: Array) -> Array:
        """Return the number of each key, or a negative one where it was not found."""
        self.table.widen(words_of(keys), lambda: None)
        parts = (keys[first : first + LOOKED_UP] for first in range(0, len(keys), LOOKED_UP))
        lookups = (self.table.look_up(padded(part, self.table.words)) for part in parts)
        return np.concatenate([one.found[one.places] for one in lookups])

    def _add(self, keys: Array) -> int:
        """Return the lowest of their numbers."""
        self.table.widen(words_of(keys), lambda: None)
        self.table.insert(found := self.table.look_up(keys), lambda: None)
        return int(found.found.min())
