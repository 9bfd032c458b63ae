"""Nim."""

from collections.abc import Iterator, Sequence

from ..graphs.errors import InputError, require_count
from ..graphs.game import Game, Rows

Piles = tuple[int, ...]


class Nim(Game):
    """Take any number from one pile; taking the last wins, or with misere loses."""

    relative = True

    def __init__(self, piles: Sequence[int] = (3, 4, 5), misere: bool = False) -> None:
        if not isinstance(piles, Sequence) or not piles:
            raise InputError(f"piles must list the size of each pile, such as 3,4,5, not {piles}.")
        for pile in piles:
            require_count("A pile", pile)
        self.piles, self.misere = tuple(piles), misere
        self.stuck = "win" if misere else "loss"

    def start(self) -> Piles:
        return self.piles

    def moves(self, state: Piles) -> Iterator[tuple[tuple[int, int], Piles]]:
        for pile, size in enumerate(state):
            for take in range(1, size + 1):
                yield (pile, take), (*state[:pile], size - take, *state[pile + 1 :])

    def parts(self, state: Piles) -> list[Piles]:
        return [(size,) for size in state]

    def tier(self, state: Piles) -> int:
        return sum(self.piles) - sum(state)

    def canonical(self, state: Piles) -> Piles:
        return tuple(sorted(state))

    def move_label(self, state: Piles, move: tuple[int, int]) -> str:
        """Return "0:2" for taking two from the first pile."""
        return f"{move[0]}:{move[1]}"

    def label(self, state: Piles) -> str:
        return ",".join(map(str, state))

    def parse(self, text: str) -> Piles:
        piles = tuple(int(size) for size in text.strip("()").split(","))
        if min(piles) < 0:
            raise ValueError(text)
        return piles

    def picture(self, state: Piles) -> Rows:
        return [[str(size) for size in state]]
