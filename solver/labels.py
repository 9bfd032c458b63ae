"""What solving finds for every state, and what its numbers mean."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..graphs.game import MAX, MIN, Payoff
from ..graphs.kernels.arrays import Array, HoldsArrays
from ..graphs.rules import Rules
from ..graphs.store.kinds import is_finished, side_of
from ..graphs.store.store import Store

Worth = tuple[Payoff, int | None]  # a value and a distance


@dataclass(eq=False, repr=False)
class Worths(HoldsArrays):
    """A value and a distance for each state."""

    values: Sequence[Payoff]  # every value that can occur, in rising order
    ranks: Array  # each state's place in `values`
    spans: Array  # each state's distance + 1, or 0 where it has none

    def __getitem__(self, index: int) -> Worth:
        length = self.spans[index]
        return self.values[self.ranks[index]], length - 1 if length else None


class Tally(NamedTuple):
    """Counts over all states. Wins and losses are the mover's."""

    states: int
    moves: int
    terminal: int
    wins: int
    losses: int
    draws: int


def outcome_of(value: Payoff, turn: int) -> str:
    """Return what a payoff to MAX means for the mover."""
    return "draw" if value == 0 else "win" if (value > 0) == (turn == MAX) else "loss"


def hurries(turn: int, value: Payoff, endless: Payoff) -> bool:
    """Return whether a player wants a game of this value to finish soon, rather than late."""
    lean = value if value == endless else 1 if value > endless else -1
    return lean == 0 or turn == (MAX if lean > 0 else MIN)


def backed_up(rules: Rules, child: Worth) -> Worth:
    """Return the label that a state has if it moves to a state with this one."""
    value, distance = child
    return 0 - value if rules.relative else value, None if distance is None else distance + 1


def is_best(rules: Rules, state: Worth, move: Worth) -> bool:
    """Return whether a move that would give a state the label `move` is among its best."""
    return move == state or move[0] == state[0] == rules.endless == 0


def regret(rules: Rules, turn: int, move: Worth) -> tuple[Payoff, float]:
    """Return a key that sorts a player's moves best first, by the labels that they give."""
    value, plies = move[0], math.inf if move[1] is None else move[1]
    loss = -value if turn == MAX else value
    return loss, plies if hurries(turn, value, rules.endless) else -plies


@dataclass(eq=False, repr=False)
class GraphLabels:
    """Shows labels as attributes of a `GameGraph`."""

    store: Store
    labels: Worths

    def node_attributes(self, index: int) -> dict[str, Any]:
        value, distance = self.labels[index]
        data = {"value": value, "outcome": outcome_of(value, self.store.turn(index))}
        return data if distance is None else {**data, "distance": distance}

    def is_best(self, source: int, target: int) -> bool:
        rules = self.store.rules
        return is_best(rules, self.labels[source], backed_up(rules, self.labels[target]))


def signs_of(labels: Worths) -> Array:
    """Return the sign of each rank's value."""
    return memoryview(array("b", [(value > 0) - (value < 0) for value in labels.values]))


def tally(store: Store, labels: Worths) -> Tally:
    blocks = store.workers().run(_count, 0, len(store), store.kinds, labels.ranks, signs_of(labels))
    terminal, wins, losses = map(sum, zip(*blocks, strict=True))
    return Tally(len(store), len(store.targets), terminal, wins, losses, len(store) - wins - losses)


def _count(start: int, stop: int, kinds: Array, ranks: Array, signs: Array) -> tuple[int, int, int]:
    """Return how many of these states are finished, won and lost. `signs` has each rank's."""
    terminal = wins = losses = 0
    for state in range(start, stop):
        for_mover = signs[ranks[state]] * side_of(kinds[state])
        terminal += is_finished(kinds[state])
        wins += for_mover > 0
        losses += for_mover < 0
    return terminal, wins, losses
