"""Mū tōrere, a Māori game."""

from collections.abc import Iterator

from ..graphs.board import Board
from .counters import Counters, Step

RING, CENTRE = (0, 1, 2, 5, 8, 7, 6, 3), 4  # the star's points lie around a 3×3 grid


class MuTorere(Counters):
    """Move to the one empty point of a star; whoever cannot, loses.

    Each side starts on four adjacent points of the eight. A counter moves to the next point
    around, out of the centre, or into it; to enter the centre it must be next to an enemy.
    """

    stuck = "loss"

    def __init__(self) -> None:
        turns = [ring[shift:] + ring[:shift] for ring in (RING, RING[::-1]) for shift in range(8)]
        maps = [dict(zip(RING, turned, strict=True)) for turned in turns]
        super().__init__(3, 3, [[goes.get(cell, CENTRE) for cell in range(9)] for goes in maps])

    def start(self) -> int:
        return self.parse("XXX/O.X/OOO,X")

    def moves(self, state: int) -> Iterator[tuple[Step, int]]:
        mover = self.turn(state)
        own, enemy = self.counters(state, mover), self.counters(state, 1 - mover)
        for place, point in enumerate(RING):
            beside = RING[place - 1], RING[(place + 1) % 8]
            steps = [(point, beside[0]), (point, beside[1]), (CENTRE, point)]
            if any((enemy >> neighbour) & 1 for neighbour in beside):
                steps.append((point, CENTRE))
            for origin, target in steps:
                if (own >> origin) & 1 and not ((own | enemy) >> target) & 1:
                    yield (origin, target), self.after(state, origin, target)

    def picture(self, state: int) -> Board:
        spokes = [(CENTRE, point) for point in RING]
        return Board(self.marks(state), coordinates=True, lines=[(*RING, RING[0]), *spokes])
