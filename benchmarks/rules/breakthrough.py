"""Breakthrough. Style: a tuple of tuples, copied through lists."""

import retrograph as rg

EMPTY, WHITE, BLACK = 0, 1, -1


class Breakthrough(rg.Game):
    players = ("W", "B")
    stuck = "loss"

    def __init__(self, width: int = 3, height: int = 4, ranks: int = 2):
        self.width, self.height, self.ranks = width, height, ranks

    def start(self):
        def row(r):
            return (
                WHITE if r < self.ranks else BLACK if r >= self.height - self.ranks else EMPTY,
            ) * self.width

        return tuple(row(r) for r in range(self.height)), WHITE

    def turn(self, state):
        return rg.MAX if state[1] == WHITE else rg.MIN

    def result(self, state):
        board, _ = state
        if WHITE in board[-1]:
            return 1
        if BLACK in board[0]:
            return -1
        return None

    def moves(self, state):
        board, me = state
        for r, row in enumerate(board):
            for c, piece in enumerate(row):
                if piece != me:
                    continue
                for dc in (-1, 0, 1):
                    r2, c2 = r + me, c + dc
                    if not 0 <= c2 < self.width:
                        continue
                    target = board[r2][c2]
                    if target == me or (dc == 0 and target != EMPTY):
                        continue
                    new = [list(row) for row in board]
                    new[r][c], new[r2][c2] = EMPTY, me
                    yield (
                        f"{chr(97 + c)}{r + 1}-{chr(97 + c2)}{r2 + 1}",
                        (tuple(map(tuple, new)), -me),
                    )

    def picture(self, state):
        return [[{EMPTY: "", WHITE: "W", BLACK: "B"}[p] for p in row] for row in reversed(state[0])]
