"""Connect Four with the Pop Out rule. The whole position is one integer."""

import functools
import operator

import retrograph as rg

STRIDE = 8
COLUMN = 0xFF
WORD = (1 << 64) - 1


class PopOut(rg.Game):
    players = ("Yellow", "Red")
    stuck = "draw"

    def __init__(self, columns=4, rows=4, connect=4):
        assert columns <= 8 and rows < STRIDE
        self.columns, self.rows, self.connect = columns, rows, connect

    @staticmethod
    def pack(yellow, red, player):
        return player << 128 | red << 64 | yellow

    @staticmethod
    def unpack(key):
        return [key & WORD, key >> 64 & WORD], key >> 128

    def start(self):
        return 0

    def turn(self, key):
        return key >> 128

    def has_line(self, discs):
        return any(
            functools.reduce(operator.and_, (discs >> k * d for k in range(self.connect)))
            for d in (1, STRIDE - 1, STRIDE, STRIDE + 1)
        )

    def result(self, key):
        discs, player = self.unpack(key)
        for p in (player ^ 1, player):
            if self.has_line(discs[p]):
                return 1 - 2 * p
        return None

    def moves(self, key):
        discs, player = self.unpack(key)
        for c in range(self.columns):
            shift = c * STRIDE
            mask = COLUMN << shift
            height = ((discs[0] | discs[1]) & mask).bit_count()
            if height < self.rows:
                new = discs.copy()
                new[player] |= 1 << shift + height
                yield f"drop {c}", self.pack(*new, player ^ 1)
            if discs[player] >> shift & 1:
                new = [d & ~mask | (d & mask) >> 1 & mask for d in discs]
                yield f"pop {c}", self.pack(*new, player ^ 1)
