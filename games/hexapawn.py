"""Hexapawn, by Martin Gardner."""

from collections.abc import Iterator

from ..graphs.errors import require_count
from ..graphs.game import MAX, MIN
from .counters import Counters, Step
from .grids import require_fit, symmetries


class Hexapawn(Counters):
    """Bring a pawn to the far rank, or leave your opponent without a move.

    X's pawns start on the bottom rank and O's on the top. A pawn steps forward to an empty
    cell, or captures one step diagonally forward.
    """

    stuck = "loss"

    def __init__(self, width: int = 3, height: int = 3) -> None:
        require_count("width", width, 1)
        require_count("height", height, 3)
        require_fit(width, height)
        super().__init__(width, height, symmetries(width, height)[:2])
        self.top = (1 << width) - 1
        self.bottom = self.top << (self.cells - width)

    def start(self) -> int:
        return self.bottom | (self.top << self.cells)

    def result(self, state: int) -> int | None:
        if self.counters(state, MAX) & self.top:
            return 1
        return -1 if self.counters(state, MIN) & self.bottom else None

    def moves(self, state: int) -> Iterator[tuple[Step, int]]:
        mover = self.turn(state)
        own, enemy = self.counters(state, mover), self.counters(state, 1 - mover)
        forward = -self.width if mover == MAX else self.width
        for cell in range(self.cells):
            for aside in range(-1, 2):
                if (own >> cell) & 1 and 0 <= cell % self.width + aside < self.width:
                    target = cell + forward + aside
                    if ((enemy if aside else ~(own | enemy)) >> target) & 1:
                        yield (cell, target), self.after(state, cell, target)

    def tier(self, state: int) -> int:
        """Count the steps that the pawns have made, and for a captured one all that it could."""
        steps = 2 * self.width * (self.height - 1)
        for row in range(self.height):
            rank = self.top << (row * self.width)
            steps -= row * (self.counters(state, MAX) & rank).bit_count()
            steps -= (self.height - 1 - row) * (self.counters(state, MIN) & rank).bit_count()
        return steps
