"""An *arena*: a graph whose nodes belong to the players, as flat arrays.

It is all that solving needs. It has no states and no rules, so it can be built from any arrays.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property

from ..game import Payoff
from ..kernels.arrays import Array, HoldsArrays
from ..kernels.workers import Workers
from ..rules import shares
from .components import strong_components
from .kinds import payoff_place_of, turn_of
from .reverse import reverse_moves


@dataclass(eq=False, repr=False)
class Arena(HoldsArrays):
    """Node 0 moves to 1 or 2, where MAX has lost or won:

    >>> from .kinds import kind_of
    >>> arena = Arena([0, 2, 2, 2], [1, 2], [0, kind_of(1, 0), kind_of(2, 0)], [None, -1, 1])
    >>> [arena.result(node) for node in arena.successors(0)]
    [-1, 1]
    """

    offsets: Array  # the moves of node i are numbered from offsets[i] up to offsets[i + 1]
    targets: Array  # where each move leads, in the rules' order as far as they have one
    kinds: Array  # each node's turn and its place in `payoffs`; see kinds.py
    payoffs: list[Payoff | None]  # the distinct results, after None for "unfinished"
    _: KW_ONLY
    relative: bool = False  # these two are as in `Game`
    endless: Payoff = 0
    layers: Array = None  # where each breadth-first layer begins, and lastly the number of nodes
    odds: Array = None  # each move's place in `weights`. A game without chance has None
    weights: Sequence[Payoff] = (1,)  # the distinct odds, of which the first is the players' too
    threads: int | None = None

    def __len__(self) -> int:
        return len(self.kinds)

    def workers(self, passes: int = 1) -> Workers:
        """Return workers for a job that passes over the graph about so many times."""
        return Workers(passes * (len(self) + len(self.targets)), self.threads)

    def turn(self, index: int) -> int:
        return turn_of(self.kinds[index])

    def result(self, index: int) -> Payoff | None:
        return self.payoffs[payoff_place_of(self.kinds[index])]

    def successors(self, index: int) -> Array:
        """Return the state that each move leads to, so a state may occur twice."""
        return self.targets[self.offsets[index] : self.offsets[index + 1]]

    @property
    def has_chance(self) -> bool:
        return self.odds is not None

    def outcomes(self, index: int, exactly: bool = False) -> dict[int, Payoff]:
        """Return the probability of each state that a chance state leads to."""
        places = self.odds[self.offsets[index] : self.offsets[index + 1]]
        chances = shares([self.weights[place] for place in places], exactly)
        found: dict[int, Payoff] = {}
        for target, chance in zip(self.successors(index), chances, strict=True):
            found[target] = found.get(target, 0) + chance
        return found

    @cached_property
    def predecessors(self) -> tuple[Array, Array]:
        """`offsets` and `targets` for the moves taken backwards, in no fixed order."""
        return reverse_moves(self.offsets, self.targets, self.kinds, self.workers(passes=3))

    @cached_property
    def components(self) -> Array:
        """A number for each state that is shared exactly by those that can reach each other."""
        return strong_components(self.offsets, self.targets, self.workers())

    @cached_property
    def only_forward(self) -> bool:
        """Whether every move leads to a higher number, which rules out cycles at little cost."""
        return all(self.workers().run(_all_forward, 0, len(self), self.offsets, self.targets))

    def __getstate__(self) -> dict[str, object]:
        state = super().__getstate__()
        return {field.name: state[field.name] for field in fields(self)}  # and nothing cached


def _all_forward(start: int, stop: int, offsets: Array, targets: Array) -> bool:
    """Return whether every move of these states leads to a higher number. It writes nothing."""
    for state in range(start, stop):
        for move in range(offsets[state], offsets[state + 1]):
            if targets[move] <= state:
                return False
    return True


def most_moves(offsets: Array, workers: Workers) -> int:
    """Return the most moves that any node has."""
    return max(workers.run(_most_moves, 0, len(offsets) - 1, offsets))


def _most_moves(start: int, stop: int, offsets: Array) -> int:
    most = 0
    for state in range(start, stop):
        most = max(most, offsets[state + 1] - offsets[state])
    return most
