"""Six Men's Morris: two concentric squares, joined at their midpoints.

Points 0-7 run round the outer square from a corner, 8-15 round the inner.
Pass men=6 for the full game.
"""

from typing import NamedTuple

import retrograph as rg

MILLS = [
    tuple(ring + (corner + k) % 8 for k in range(3)) for ring in (0, 8) for corner in (0, 2, 4, 6)
]
ADJACENT = {p: [p // 8 * 8 + (p + d) % 8 for d in (1, -1)] for p in range(16)}
for p in range(1, 16, 2):
    ADJACENT[p].append(p ^ 8)


class Position(NamedTuple):
    mine: frozenset
    theirs: frozenset
    my_hand: int
    their_hand: int


def in_mill(point, men):
    return any(point in mill and men.issuperset(mill) for mill in MILLS)


class SixMensMorris(rg.Game):
    relative = True
    stuck = "loss"

    def __init__(self, men=3):
        self.men = men

    def start(self):
        return Position(frozenset(), frozenset(), self.men, self.men)

    def result(self, pos):
        if len(pos.mine) + pos.my_hand < 3:
            return -1
        return None

    def moves(self, pos):
        taken = pos.mine | pos.theirs
        if pos.my_hand:
            steps = [(None, to) for to in range(16) if to not in taken]
        else:
            steps = [(at, to) for at in sorted(pos.mine) for to in ADJACENT[at] if to not in taken]
        hand = max(pos.my_hand - 1, 0)
        for at, to in steps:
            men = (pos.mine - {at}) | {to}
            after = Position(pos.theirs, men, pos.their_hand, hand)
            if not in_mill(to, men):
                yield (at, to, None), after
                continue
            loose = [p for p in pos.theirs if not in_mill(p, pos.theirs)]
            for victim in sorted(loose or pos.theirs):
                yield (at, to, victim), after._replace(mine=pos.theirs - {victim})
