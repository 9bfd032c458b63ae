"""What alpha-beta left out: the arcs that it cut, and so how well it knows the root's moves."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...graphs.game import CHANCE, MAX, Move, Payoff, State
from .algorithms import Children, Edge, Node
from .table import Entry
from .walk import Observer, Walk


class Bounds(NamedTuple):
    """The leaves that were read put the true value of a move between these two."""

    move: Edge
    low: Any
    high: Any


@dataclass(slots=True)
class _Open:
    move: Edge
    node: Node
    turn: int
    below: list[tuple[Edge, Any, Any]] = field(default_factory=list)


class Cuts(Observer):
    """Runs a search again. Unlike a `Trace`, it keeps only the path that it is on."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.space = walk, walk.space
        self.arcs: list[list[tuple[State, Move]]] = []
        """Each arc that is cut, as the `(state, move)` steps to it."""
        self.bounds: list[Bounds] = []
        """Of the root's moves."""
        self._open = [_Open(None, None, MAX)]
        self._path: list[tuple[State, Move]] = []
        walk.run(self)

    def leaf(self, move: Edge, node: Node, turn: int, value: Payoff, kind: str) -> None:
        self._open[-1].below.append((move, value, value))

    def reuse(self, move: Edge, node: Node, entry: Entry) -> None:
        low, high = self.walk.window
        low = low if entry.bound == "upper" else entry.value
        self._open[-1].below.append((move, low, high if entry.bound == "lower" else entry.value))

    def enter(self, move: Edge, node: Node, turn: int, alpha: Payoff, beta: Payoff) -> None:
        if len(self._open) > 1:
            self._path.append(self._step(move))
        self._open.append(_Open(move, node, turn))

    def leave(self, value: Payoff, unvisited: Children) -> None:
        left = self._open[-1]
        for move, _ in unvisited:
            self.arcs.append([*self._path, self._step(move)])
            left.below.append((move, *self._widest))
        del self._open[-1], self._path[-1:]
        _, lows, highs = zip(*left.below, strict=True)
        if left.turn == CHANCE:
            outcomes = list(self.walk.look_at(left.node, len(self._open) - 1, False)[2])
            chances = self.walk.chances(left.node, outcomes)
            low, high = (_average(chances, ends) for ends in (lows, highs))
        else:
            low, high = map(max if left.turn == MAX else min, (lows, highs))
        self._open[-1].below.append((left.move, low, high))
        if len(self._open) == 1:
            self.bounds = [Bounds(*one) for one in left.below]

    @property
    def _widest(self) -> tuple[Any, Any]:
        conventions = self.walk.conventions
        return (
            self.walk.has_chance and conventions and conventions.payoff_range
        ) or self.walk.window

    def _step(self, move: Edge) -> tuple[State, Move]:
        node = self._open[-1].node
        return self.space.state(node), self.space.move(node, move)


def _average(chances: list[Payoff], values: tuple[Payoff, ...]) -> Payoff:
    """Add as the search does. For floats, `sum` rounds otherwise in some versions of Python."""
    total: Payoff = 0
    for chance, value in zip(chances, values, strict=True):
        total += chance * value
    return total
