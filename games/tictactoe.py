"""Tic-tac-toe, on any small board.

A state is an integer: a bit for each of X's cells, and above them a bit for each of O's.

    0 1 2        . O .
    3 4 5        . X .     X = 1 << 4,  O = 1 << 1,  state = X | O << 9
    6 7 8        . . .
"""

from collections.abc import Iterator

from ..graphs.errors import InputError, require_count
from ..graphs.game import Game, Rows
from ..graphs.support.text import number_text
from .grids import grid_cells, grid_label, least_image, lines, require_fit, symmetries


class TicTacToe(Game):
    """Take turns to mark a cell; k in a row, column or diagonal wins."""

    players = ("X", "O")

    def __init__(self, width: int = 3, height: int = 3, k: int = 3) -> None:
        for name, number in ("width", width), ("height", height), ("k", k):
            require_count(name, number, 1)
        require_fit(width, height)
        self.width, self.height, self.cells = width, height, width * height
        self.full = (1 << self.cells) - 1
        self.lines = lines(width, height, k)
        self.images = symmetries(width, height)

    def start(self) -> int:
        return 0

    def turn(self, state: int) -> int:
        return state.bit_count() % 2

    def result(self, state: int) -> int | None:
        marks = state.bit_count()
        # Only the player who moved last can have won: on a line with no cell that they lack.
        lacking = self.full & ~(state if marks % 2 else state >> self.cells)
        for line in self.lines:
            if not line & lacking:
                return 1 if marks % 2 else -1
        return 0 if marks == self.cells else None

    def moves(self, state: int) -> Iterator[tuple[int, int]]:
        free, side = (
            self.full & ~(state | (state >> self.cells)),
            state.bit_count() % 2 * self.cells,
        )
        while free:
            lowest = free & -free
            yield lowest.bit_length() - 1, state | (lowest << side)
            free ^= lowest

    def tier(self, state: int) -> int:
        return state.bit_count()

    def canonical(self, state: int) -> int:
        return least_image(state, 1 | (1 << self.cells), self.images)

    def open_lines(self, state: int) -> tuple[int, int]:
        """Return how many lines are still open to X, and how many to O."""
        x, o = state & self.full, state >> self.cells
        return sum(not line & o for line in self.lines), sum(not line & x for line in self.lines)

    def evaluate(self, state: int) -> int:
        for_x, for_o = self.open_lines(state)
        return for_x - for_o

    def working(self, state: int) -> str:
        for_x, for_o = self.open_lines(state)
        return f"{for_x} − {for_o} = {number_text(for_x - for_o)}"

    def picture(self, state: int) -> Rows:
        marks = [
            "X" if (state >> cell) & 1 else "O" if (state >> (cell + self.cells)) & 1 else ""
            for cell in range(self.cells)
        ]
        return [marks[first : first + self.width] for first in range(0, self.cells, self.width)]

    def label(self, state: int) -> str:
        return grid_label(self.picture(state))

    def parse(self, text: str) -> int:
        marks = grid_cells(text.upper(), self.width, self.height, "XO")
        if marks.count("X") - marks.count("O") not in (0, 1):
            raise InputError(f"{text!r} cannot arise: X moves first, and then turns alternate.")
        sides = {"X": 0, "O": self.cells}
        return sum(1 << (cell + sides[mark]) for cell, mark in enumerate(marks) if mark in sides)
