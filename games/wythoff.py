"""Wythoff's game."""

from collections.abc import Iterator, Sequence

from ..graphs.errors import InputError, require_count
from ..graphs.game import Game, Rows

Pair = tuple[int, int]


class Wythoff(Game):
    """Take any number from one of two piles, or the same from both; taking the last wins."""

    relative = True
    stuck = "loss"

    def __init__(self, piles: Sequence[int] = (12, 12)) -> None:
        if not isinstance(piles, Sequence) or len(piles) != 2:
            raise InputError(f"piles must be the sizes of two piles, such as 8,12, not {piles}.")
        for pile in piles:
            require_count("A pile", pile)
        self.piles = piles[0], piles[1]

    def start(self) -> Pair:
        return self.piles

    def moves(self, state: Pair) -> Iterator[tuple[Pair, Pair]]:
        first, second = state
        for take in range(1, max(state) + 1):
            if take <= first:
                yield (take, 0), (first - take, second)
            if take <= second:
                yield (0, take), (first, second - take)
            if take <= first and take <= second:
                yield (take, take), (first - take, second - take)

    def tier(self, state: Pair) -> int:
        return sum(self.piles) - sum(state)

    def canonical(self, state: Pair) -> Pair:
        return min(state), max(state)

    def move_label(self, state: Pair, move: Pair) -> str:
        """Return "2:0" for taking two from the first pile, and "2:2" for two from both."""
        return f"{move[0]}:{move[1]}"

    def label(self, state: Pair) -> str:
        return f"{state[0]},{state[1]}"

    def parse(self, text: str) -> Pair:
        first, second = (int(size) for size in text.strip("()").split(","))
        if min(first, second) < 0:
            raise ValueError(text)
        return first, second

    def picture(self, state: Pair) -> Rows:
        return [[str(size) for size in state]]
