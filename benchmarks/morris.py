"""The Morris of rules/mills.py, with its sixteen symmetries, and with tiers or without."""

from rules.mills import Mills

EMPTY = 2


class Symmetric(Mills):
    def __init__(self, rings: int = 2, men: int = 6, flying: bool = False):
        super().__init__(rings, men, flying)
        self.images = [
            [8 * ring + (turn + way * place) % 8 for ring in order for place in range(8)]
            for order in (range(rings), range(rings)[::-1])
            for turn in (0, 2, 4, 6)
            for way in (1, -1)
        ]

    def canonical(self, state):
        marks = [EMPTY if owner is None else owner for owner in state.board]
        least = min(tuple(marks[point] for point in image) for image in self.images)
        return state._replace(board=tuple(None if mark == EMPTY else mark for mark in least))


class Tiered(Symmetric):
    def tier(self, state):
        white, black = (state.board.count(side) + state.in_hand[side] for side in (0, 1))
        return -(100 * sum(state.in_hand) + 10 * white + black)
