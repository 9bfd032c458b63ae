"""Dodgem, by Colin Vout."""

from collections.abc import Iterator

from ..graphs.errors import require_count
from ..graphs.game import MAX, MIN
from .counters import OFF, Counters, Step

BLOCKED = -2


class Dodgem(Counters):
    """Drive all your cars off the far edge, and do not box your opponent in.

    X's cars start on the left edge and drive right; O's start on the bottom edge and drive up.
    The corner is empty. A car steps forward or sideways to an empty cell, and leaves the board
    only forward. You win as your last car leaves, or if you cannot move.
    """

    stuck = "win"

    def __init__(self, size: int = 3) -> None:
        require_count("size", size, 2)
        super().__init__(size, size)

        def reached(cell: int, down: int, across: int, beyond: int) -> int:
            row, column = cell // size + down, cell % size + across
            return row * size + column if 0 <= row < size and 0 <= column < size else beyond

        for_x = (0, 1, OFF), (-1, 0, BLOCKED), (1, 0, BLOCKED)
        for_o = (-1, 0, OFF), (0, -1, BLOCKED), (0, 1, BLOCKED)
        self.steps = [
            [[reached(cell, *way) for way in ways] for cell in range(self.cells)]
            for ways in (for_x, for_o)
        ]

    def start(self) -> int:
        left_edge = sum(1 << (row * self.width) for row in range(self.height - 1))
        bottom_edge = sum(1 << (self.cells - column) for column in range(1, self.width))
        return left_edge | (bottom_edge << self.cells)

    def result(self, state: int) -> int | None:
        if not self.counters(state, MAX):
            return 1
        return None if self.counters(state, MIN) else -1

    def moves(self, state: int) -> Iterator[tuple[Step, int]]:
        mover, taken = self.turn(state), state | ((state >> self.cells) & self.full)
        cars = self.counters(state, mover)
        while cars:
            cell = (cars & -cars).bit_length() - 1
            cars &= cars - 1
            for way in range(3):
                target = self.steps[mover][cell][way]
                if target == OFF or (target != BLOCKED and not (taken >> target) & 1):
                    yield (cell, target), self.after(state, cell, target)

    def tier(self, state: int) -> int:
        """Count the steps forward that the cars have made."""
        steps = 2 * self.width * (self.width - 1)
        for cell in range(self.cells):
            steps -= ((state >> cell) & 1) * (self.width - cell % self.width)
            steps -= ((state >> (cell + self.cells)) & 1) * (1 + cell // self.width)
        return steps
