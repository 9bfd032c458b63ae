"""NoGo: a flood fill for each neighbour of each move."""

import retrograph as rg


class NoGo(rg.Game):
    stuck = "loss"

    def __init__(self, rows=3, cols=4):
        self.size = rows * cols
        self.near = [
            [
                a * cols + b
                for a, b in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1))
                if 0 <= a < rows and 0 <= b < cols
            ]
            for r in range(rows)
            for c in range(cols)
        ]

    def start(self):
        return "." * self.size

    def turn(self, board):
        return board.count("x") - board.count("o")

    def breathes(self, board, i):
        stack, seen = [i], {i}
        while stack:
            for j in self.near[stack.pop()]:
                if board[j] == ".":
                    return True
                if board[j] == board[i] and j not in seen:
                    seen.add(j)
                    stack.append(j)
        return False

    def moves(self, board):
        me = "xo"[self.turn(board)]
        for i in range(self.size):
            if board[i] == ".":
                new = board[:i] + me + board[i + 1 :]
                if all(new[j] == "." or self.breathes(new, j) for j in [i, *self.near[i]]):
                    yield i, new
