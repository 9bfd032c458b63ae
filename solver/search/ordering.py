"""Trying the best move first."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...graphs.game import MAX
from .algorithms import Children, Edge, Node
from .table import ENTRIES, Room


@dataclass
class Ordering:
    """The move that the last iteration chose at a node comes first, and the rest go by merit."""

    true_value: Callable[[Node], Any] | None = None  # which then takes the estimate's place
    earlier: dict[Node, Node] = field(default_factory=dict)
    chosen: dict[Node, Node] = field(default_factory=dict)  # by this iteration
    room: Room = field(default_factory=lambda: Room(ENTRIES))

    def sort(
        self, node: Node, turn: int, moves: Children, merit: Callable[[Node], Any]
    ) -> list[tuple[Edge, Node]]:
        merit = self.true_value or merit
        ranked = sorted(moves, key=lambda pair: merit(pair[1]), reverse=turn == MAX)
        if not self.true_value and (first := self.earlier.get(node)) is not None:
            ranked.sort(key=lambda pair: pair[1] != first)
        return ranked

    def remember(self, node: Node, child: Node) -> None:
        if self.room.is_full(len(self.chosen)):
            self.chosen.clear()  # the nodes near the root, which matter most, are still to come
        self.chosen[node] = child

    def for_next_iteration(self) -> "Ordering":
        return Ordering(self.true_value, dict(self.chosen))
