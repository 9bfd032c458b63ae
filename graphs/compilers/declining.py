"""Rules that are not compiled at all, for work that needs its states as keys even so."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..game import Payoff, State
from ..kernels.arrays import Array
from ..keys.arrays import as_array
from ..keys.codec import Codec
from ..rules import Rules
from .interface import DECLINED, Batch, Obstacle
from .pacing import Deadline


class Declining:
    """`CompiledRules` that leave every state to the interpreter."""

    in_order, share, fresh_share, traces = True, 0.0, 0.0, 0

    def __init__(self, rules: Rules, codec: Codec) -> None:
        self.rules, self.codec = rules, codec

    def examine(self, keys: Array, branching: float) -> Batch:
        results, turns = (np.zeros(len(keys), kind) for kind in (np.int64, np.uint8))
        return Batch(keys, results, turns, np.full(len(keys), DECLINED, np.int32), keys[:0])

    def number_for(self, code: int) -> Payoff:
        return code

    def representatives(self, keys: Array) -> tuple[Array, Array]:
        return keys.copy(), np.arange(len(keys))

    def tiers(self, keys: Array) -> tuple[Array, Array]:
        return np.zeros(len(keys), np.int64), np.arange(len(keys))

    results = tiers

    def estimates(self, keys: Array) -> Array:
        return np.full(len(keys), np.nan)

    def native(self, words: int) -> None:
        return None

    def roots(self, size: int) -> Iterator[Array]:
        remaining = self.rules.roots()
        while keys := [self.codec.encode(root) for root in islice(remaining, size)]:
            yield as_array(keys, self.codec.words)

    def learn(self, declined: list[State], seconds: float) -> None:
        pass

    def obstacles(self) -> list[Obstacle]:
        return []

    def survey(self, deadline: Deadline) -> list[Obstacle]:
        return []
