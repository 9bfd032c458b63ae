"""Pong hau k'i, a traditional game of China and Korea."""

from collections.abc import Iterator

from ..graphs.board import Board
from .counters import Counters, Step
from .grids import symmetries

NEIGHBOURS = {0: (4, 6), 2: (4, 8), 4: (0, 2, 6, 8), 6: (0, 4, 8), 8: (2, 4, 6)}


class PongHauKi(Counters):
    """Slide a counter to the one empty point; whoever cannot, loses.

    The points are the corners and the centre of a square, joined by its diagonals and by every
    side but the top. X starts on the two ends of the missing side.
    """

    stuck = "loss"

    def __init__(self) -> None:
        super().__init__(3, 3, symmetries(3, 3)[:2])

    def start(self) -> int:
        return self.parse("X.X/.../O.O,X")

    def moves(self, state: int) -> Iterator[tuple[Step, int]]:
        own, taken = self.counters(state, self.turn(state)), state | self.counters(state, 1)
        for point, neighbours in NEIGHBOURS.items():
            for target in neighbours:
                if (own >> point) & 1 and not (taken >> target) & 1:
                    yield (point, target), self.after(state, point, target)

    def picture(self, state: int) -> Board:
        rows = [
            [mark if 3 * row + column in NEIGHBOURS else " " for column, mark in enumerate(marks)]
            for row, marks in enumerate(self.marks(state))
        ]
        return Board(rows, coordinates=True, lines=[(0, 4, 8), (2, 4, 6), (0, 6, 8, 2)])
