"""Connect Four.

Each column takes height + 1 bits, from the bottom up. Below a marker bit, which sits where the
next disc will land, X's discs are ones and O's are zeros. Above the columns is the turn.

    3 7 11         . . .      0 0 0
    2 6 10         . . .      0 1 0
    1 5  9         . O .      1 0 0
    0 4  8         X X .      1 1 1

The spare top row keeps a run of discs from wrapping into the next column.
"""

from collections.abc import Iterator

from ..graphs.errors import InputError, require_count
from ..graphs.game import MIN, Game, Rows
from .grids import grid_cells, grid_label


class ConnectFour(Game):
    """Drop discs into columns; four in a row, column or diagonal wins."""

    players = ("X", "O")

    def __init__(self, width: int = 4, height: int = 4) -> None:
        require_count("width", width, 1)
        require_count("height", height, 1)
        if width * (height + 1) > 62:
            raise InputError(f"{width}×{height} is too big: width × (height + 1) is at most 62.")
        self.width, self.height, self.stride = width, height, height + 1
        self.turn_bit = width * self.stride
        self.bottom = sum(1 << (column * self.stride) for column in range(width))
        self.column = (1 << self.stride) - 1
        self.cells = self.bottom * (self.column >> 1)

    def start(self) -> int:
        return self.bottom

    def turn(self, state: int) -> int:
        return state >> self.turn_bit

    def filled(self, state: int) -> int:
        """Return the cells that hold a disc: those below a marker."""
        below = (state >> 1) & self.cells
        for _ in range(self.height - 1):
            below |= (below >> 1) & self.cells
        return below

    def result(self, state: int) -> int | None:
        filled = self.filled(state)
        x_moved_last = (state >> self.turn_bit) == MIN
        discs = filled & state if x_moved_last else filled & ~state
        for step in (1, self.height, self.stride, self.stride + 1):
            pairs = discs & (discs >> step)
            if pairs & (pairs >> step >> step):
                return 1 if x_moved_last else -1
        return 0 if filled == self.cells else None

    def moves(self, state: int) -> Iterator[tuple[int, int]]:
        markers = (self.filled(state) + self.bottom) & self.cells
        # Adding a marker to itself lifts it and leaves O's zero; adding it twice leaves X's one.
        times, handed_over = 2 - (state >> self.turn_bit), state ^ (1 << self.turn_bit)
        for column in range(self.width):
            marker = markers & (self.column << (column * self.stride))
            if marker:
                yield column, handed_over + times * marker

    def tier(self, state: int) -> int:
        return self.filled(state).bit_count()

    def canonical(self, state: int) -> int:
        mirrored = state >> self.turn_bit
        for column in range(self.width):
            mirrored = (mirrored << self.stride) | ((state >> (column * self.stride)) & self.column)
        return min(state, mirrored)

    def picture(self, state: int) -> Rows:
        filled = self.filled(state)
        return [
            [
                "OX"[(state >> bit) & 1] if (filled >> bit) & 1 else ""
                for bit in range(row, self.turn_bit, self.stride)
            ]
            for row in reversed(range(self.height))
        ]

    def label(self, state: int) -> str:
        return grid_label(self.picture(state))

    def parse(self, text: str) -> int:
        cells = grid_cells(text.upper(), self.width, self.height, "XO")
        state = cells.count("X") - cells.count("O")
        columns = [cells[column :: self.width].lstrip(".") for column in range(self.width)]
        if state not in (0, 1) or "." in "".join(columns):
            raise InputError(f"{text!r} cannot arise: discs fall, and X and O take turns.")
        for discs in reversed(columns):
            state = (state << self.stride) | int("1" + discs.replace("X", "1").replace("O", "0"), 2)
        return state
