"""Three men's morris."""

from collections.abc import Iterator

from ..graphs.board import Board
from ..graphs.game import MAX, MIN
from .counters import OFF, Counters, Step
from .grids import lines, symmetries

LINES = lines(3, 3, 3)
LINKS = {pair for pair in lines(3, 3, 2) for line in LINES if (pair & line) == pair}


class ThreeMensMorris(Counters):
    """Place three men and then slide them, until three stand in a line.

    A man slides one step along a row, a column or a long diagonal. Three on such a line win,
    also while they are being placed.
    """

    stuck = "loss"

    def __init__(self) -> None:
        super().__init__(3, 3, symmetries(3, 3))

    def start(self) -> int:
        return 0

    def result(self, state: int) -> int | None:
        if self.counters(state, MAX) in LINES:
            return 1
        return -1 if self.counters(state, MIN) in LINES else None

    def moves(self, state: int) -> Iterator[tuple[Step, int]]:
        own, taken = self.counters(state, self.turn(state)), state | self.counters(state, MIN)
        origins = [OFF] if own.bit_count() < 3 else [cell for cell in range(9) if (own >> cell) & 1]
        for origin in origins:
            for target in range(9):
                if not (taken >> target) & 1 and (
                    origin == OFF or ((1 << origin) | (1 << target)) in LINKS
                ):
                    yield (origin, target), self.after(state, origin, target)

    def tier(self, state: int) -> int:
        return state.bit_count() - self.turn(state)

    def picture(self, state: int) -> Board:
        paths = [[cell for cell in range(9) if (line >> cell) & 1] for line in LINES]
        return Board(self.marks(state), coordinates=True, lines=paths)
