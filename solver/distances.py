"""The worths of a game without chance: each state's exact value, and its distance."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from ..graphs.game import Payoff
from ..graphs.kernels.arrays import Array, HoldsArrays
from ..graphs.rules import Rules
from ..graphs.store.arena import Arena
from .labels import Worth, backed_up, is_best


@dataclass(eq=False, repr=False)
class Distances(HoldsArrays):
    """These are `Worths`. A *span* counts the states of best play, with its ends."""

    values: Sequence[Payoff]  # every value that can occur, in rising order
    ranks: Array  # each state's place in `values`
    spans: Array  # each state's distance + 1, or 0 where it has none

    stakes, tolerance = None, 0.0

    def __getitem__(self, index: int) -> Worth:
        span = self.spans[index]
        return self.values[self.ranks[index]], span - 1 if span else None

    def signs(self) -> Array:
        return memoryview(array("b", [(value > 0) - (value < 0) for value in self.values]))

    def is_best(self, rules: Rules, turn: int, source: int, target: int) -> bool:
        return is_best(rules, self[source], backed_up(rules, self[target]))

    def unsettled(self, arena: Arena) -> int:
        return 0

    def attributes(self, index: int) -> dict[str, Payoff]:
        _, distance = self[index]
        return {} if distance is None else {"distance": distance}
