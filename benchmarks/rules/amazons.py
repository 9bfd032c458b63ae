"""Amazons: positions as coordinates, sliding loops."""

import retrograph as rg

DIRS = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]


class Amazons(rg.Game):
    relative, stuck = True, "loss"

    def __init__(self, rows=4, cols=4):
        self.rows, self.cols = rows, cols

    def start(self):
        return (0, 0), (self.rows - 1, self.cols - 1), frozenset()

    def reach(self, square, blocked):
        for dr, dc in DIRS:
            r, c = square[0] + dr, square[1] + dc
            while 0 <= r < self.rows and 0 <= c < self.cols and (r, c) not in blocked:
                yield r, c
                r, c = r + dr, c + dc

    def moves(self, state):
        me, you, arrows = state
        for to in self.reach(me, arrows | {you}):
            for arrow in self.reach(to, arrows | {you}):
                yield (to, arrow), (you, to, arrows | {arrow})
