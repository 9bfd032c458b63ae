"""Draughts, with recursive multiple jumps."""

import retrograph as rg


class Checkers(rg.Game):
    stuck = "loss"

    def __init__(self, size=6, ranks=2):
        self.n, self.ranks = size, ranks

    def start(self):
        n = self.n
        return tuple(
            "."
            if (r + c) % 2 == 0
            else "b"
            if r < self.ranks
            else "w"
            if r >= n - self.ranks
            else "."
            for r in range(n)
            for c in range(n)
        ), "b"

    def turn(self, state):
        return "bw".index(state[1])

    def directions(self, piece):
        return [
            (dr, dc)
            for dr in (-1, 1)
            for dc in (-1, 1)
            if piece.isupper() or (dr > 0) == (piece == "b")
        ]

    def moved(self, board, i, j, over=None):
        b = list(board)
        piece, b[i] = b[i], "."
        b[j] = piece.upper() if j // self.n == (self.n - 1 if piece == "b" else 0) else piece
        if over is not None:
            b[over] = "."
        return tuple(b)

    def jumps(self, board, i, path):
        n, piece, found = self.n, board[i], False
        r, c = divmod(i, n)
        for dr, dc in self.directions(piece):
            if 0 <= r + 2 * dr < n and 0 <= c + 2 * dc < n:
                over, j = i + dr * n + dc, i + 2 * (dr * n + dc)
                if board[j] == "." and board[over].lower() not in (".", piece.lower()):
                    found = True
                    yield from self.jumps(self.moved(board, i, j, over), j, path + (j,))
        if not found and len(path) > 1:
            yield path, board

    def moves(self, state):
        board, me = state
        other, n = "w" if me == "b" else "b", self.n
        mine = [i for i, p in enumerate(board) if p.lower() == me]
        jumps = [(path, (b, other)) for i in mine for path, b in self.jumps(board, i, (i,))]
        if jumps:
            return jumps
        return [
            ((i, i + dr * n + dc), (self.moved(board, i, i + dr * n + dc), other))
            for i in mine
            for dr, dc in self.directions(board[i])
            if 0 <= i // n + dr < n and 0 <= i % n + dc < n and board[i + dr * n + dc] == "."
        ]
