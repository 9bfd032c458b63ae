"""Gobblet Gobblers. Style: stacks of namedtuples, and a Counter for the reserves."""

from collections import Counter, namedtuple

import retrograph as rg

Piece = namedtuple("Piece", "owner size")
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
ROTATE, MIRROR = (6, 3, 0, 7, 4, 1, 8, 5, 2), (2, 1, 0, 5, 4, 3, 8, 7, 6)


def has_line(board, player):
    return any(all(board[i] and board[i][-1].owner == player for i in line) for line in LINES)


def put(board, i, stack):
    return board[:i] + (stack,) + board[i + 1 :]


class Gobblers(rg.Game):
    players = ("Orange", "Blue")
    stuck = "loss"

    def __init__(self, sizes: int = 3, copies: int = 2, sliding: bool = True):
        self.sizes, self.copies, self.sliding = sizes, copies, sliding

    def start(self):
        return ((),) * 9, 0

    def turn(self, state):
        return state[1]

    def result(self, state):
        board, player = state
        for p in (player, 1 - player):  # uncovering the opponent's line loses first
            if has_line(board, p):
                return 1 if p == 0 else -1

    def moves(self, state):
        board, player = state
        used = Counter(piece for stack in board for piece in stack)
        for size in range(1, self.sizes + 1):
            piece = Piece(player, size)
            if used[piece] < self.copies:
                yield from self.drops(board, piece, None)
        if self.sliding:
            for i, stack in enumerate(board):
                if stack and stack[-1].owner == player:
                    yield from self.drops(put(board, i, stack[:-1]), stack[-1], i)

    def drops(self, board, piece, source):
        for j, stack in enumerate(board):
            if j != source and (not stack or stack[-1].size < piece.size):
                name = f"{'SML'[piece.size - 1]}@{j}" if source is None else f"{source}-{j}"
                yield name, (put(board, j, stack + (piece,)), 1 - piece.owner)

    def canonical(self, state):
        board, player = state
        images = []
        for _ in range(4):
            board = tuple(board[i] for i in ROTATE)
            images += [board, tuple(board[i] for i in MIRROR)]
        return min(images), player
