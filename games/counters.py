"""What the games have in common in which X and O move counters on a grid.

A state has a bit for each of X's cells, above them a bit for each of O's, and then the turn.

    0 1 2        O O O
    3 4 5        . . .     X = 0b111000000,  O = 0b000000111,  state = X | O << 9 | turn << 18
    6 7 8        X X X

A move is the pair of the cell left and the cell reached. Either is OFF if it is off the board.
"""

from collections.abc import Sequence

from ..graphs.board import Board
from ..graphs.game import Game
from .grids import cell_name, grid_cells, grid_label, least_image, require_fit

OFF = -1
Step = tuple[int, int]


class Counters(Game):
    """A base for such games. A label is the board and the mover: `OOO/.../XXX,X`."""

    players = ("X", "O")

    def __init__(self, width: int, height: int, images: Sequence[Sequence[int]] = ()) -> None:
        require_fit(width, height)
        self.width, self.height, self.cells = width, height, width * height
        self.full = (1 << self.cells) - 1
        self.images = list(images) or [list(range(self.cells))]

    def turn(self, state: int) -> int:
        return state >> (2 * self.cells)

    def counters(self, state: int, player: int) -> int:
        """Return the cells that a player holds."""
        return (state >> (player * self.cells)) & self.full

    def after(self, state: int, origin: int, target: int) -> int:
        """Return the state once the mover has made a step, taking any counter at its target."""
        own = self.turn(state) * self.cells
        if origin != OFF:
            state ^= 1 << (origin + own)
        if target != OFF:
            state = (state & ~(1 << (target + self.cells - own))) | (1 << (target + own))
        return state ^ (1 << (2 * self.cells))

    def canonical(self, state: int) -> int:
        board = state & ((1 << (2 * self.cells)) - 1)
        return state - board + least_image(board, 1 | (1 << self.cells), self.images)

    def marks(self, state: int) -> list[list[str]]:
        cells = [
            "X" if (state >> cell) & 1 else "O" if (state >> (cell + self.cells)) & 1 else ""
            for cell in range(self.cells)
        ]
        return [cells[first : first + self.width] for first in range(0, self.cells, self.width)]

    def picture(self, state: int) -> Board:
        return Board(self.marks(state), coordinates=True)

    def label(self, state: int) -> str:
        return f"{grid_label(self.marks(state))},{self.players[self.turn(state)]}"

    def parse(self, text: str) -> int:
        board, mover = text.upper().split(",")
        marks = grid_cells(board.strip(), self.width, self.height, "XO")
        sides = {"X": 0, "O": self.cells}
        state = sum(1 << (cell + sides[mark]) for cell, mark in enumerate(marks) if mark in sides)
        return state | (self.players.index(mover.strip()) << (2 * self.cells))

    def move_label(self, state: int, move: Step) -> str:
        """Return "a1-a2" for a step, "a1-off" for leaving the board, and "a1" for entering it."""
        origin, target = (cell_name(cell, self.width, self.height) for cell in move)
        return target if move[0] == OFF else f"{origin}-{'off' if move[1] == OFF else target}"
