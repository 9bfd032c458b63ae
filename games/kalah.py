"""Kalah.

A state has a field of bits for each pit, in the order of sowing, and then the turn. A field is
wide enough for all the seeds. With three holes a side, the fields are numbered:

        6 5 4          North's holes
      7       3        North's store, South's store
        0 1 2          South's holes

Boards that need more than 63 bits can still be searched, but their rules are not compiled.
"""

from collections.abc import Iterator

from ..graphs.board import Board
from ..graphs.errors import require_count
from ..graphs.game import Game


class Kalah(Game):
    """Sow seeds around the board and gather the most; the payoff is South's margin.

    Sowing skips the opponent's store, but not the emptied hole. Ending in your store, you move
    again. Ending in an empty hole of your own takes that seed and the opposite hole, even if
    that is empty. As soon as either side is empty, each keeps the seeds on their own.
    """

    players = ("South", "North")
    scored = True

    def __init__(self, holes: int = 3, seeds: int = 2) -> None:
        require_count("holes", holes, 1, 100)
        require_count("seeds", seeds, 1, 1000)
        self.holes, self.seeds, self.pits = holes, seeds, 2 * holes + 2
        self.bits = (2 * holes * seeds).bit_length()
        self.turn_bit = 1 << (self.pits * self.bits)
        self.south = (1 << (holes * self.bits)) - 1
        self.north = self.south << ((holes + 1) * self.bits)

    def start(self) -> int:
        return self.packed(([self.seeds] * self.holes + [0]) * 2)

    def turn(self, state: int) -> int:
        return state >> (self.pits * self.bits)

    def count(self, state: int, pit: int) -> int:
        return (state >> (pit * self.bits)) & ((1 << self.bits) - 1)

    def result(self, state: int) -> int | None:
        if state & self.south and state & self.north:
            return None
        souths = 0
        for pit in range(self.holes + 1):
            souths += self.count(state, pit)
        return 2 * (souths - self.holes * self.seeds)

    def moves(self, state: int) -> Iterator[tuple[int, int]]:
        first = self.turn(state) * (self.holes + 1)
        for hole in range(self.holes):
            if self.count(state, first + hole):
                yield hole, self.sown(state, first, first + hole)

    def sown(self, state: int, first: int, pit: int) -> int:
        """Return the state once the player whose holes begin at `first` has sown from `pit`."""
        store, hand = first + self.holes, self.count(state, pit)
        state -= hand << (pit * self.bits)
        while hand:
            pit = (pit + 1) % self.pits
            if pit != (store + self.holes + 1) % self.pits:
                state += 1 << (pit * self.bits)
                hand -= 1
        if first <= pit < store and self.count(state, pit) == 1:
            opposite = 2 * self.holes - pit
            taken = self.count(state, opposite)
            state -= (1 << (pit * self.bits)) + (taken << (opposite * self.bits))
            state += (taken + 1) << (store * self.bits)
        return state if pit == store else state ^ self.turn_bit

    def tier(self, state: int) -> int:
        return self.count(state, self.holes) + self.count(state, self.pits - 1)

    def evaluate(self, state: int) -> int:
        return self.count(state, self.holes) - self.count(state, self.pits - 1)

    def packed(self, counts: list[int]) -> int:
        return sum(count << (pit * self.bits) for pit, count in enumerate(counts))

    def sides(self, state: int) -> tuple[list[str], list[str]]:
        """Return the counts in South's pits and in North's, each with the store last."""
        counts = [str(self.count(state, pit)) for pit in range(self.pits)]
        return counts[: self.holes + 1], counts[self.holes + 1 :]

    def picture(self, state: int) -> Board:
        south, north = self.sides(state)
        return Board([north[-2::-1], south[:-1]], stores=(south[-1], north[-1]))

    def label(self, state: int) -> str:
        """Return each side's holes and store, and the mover: "2,2,2,0/2,2,2,0/S"."""
        south, north = self.sides(state)
        return f"{','.join(south)}/{','.join(north)}/{'SN'[self.turn(state)]}"

    def parse(self, text: str) -> int:
        *sides, mover = text.upper().split("/")
        south, north = ([int(count) for count in side.split(",")] for side in sides)
        counts, total = south + north, 2 * self.holes * self.seeds
        if {len(south), len(north)} != {self.holes + 1} or min(counts) < 0 or sum(counts) != total:
            raise ValueError(text)
        return self.packed(counts) + self.turn_bit * ("S", "N").index(mover.strip())
