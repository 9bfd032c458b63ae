"""Othello. Style: a string for the board, helper functions."""

import retrograph as rg

DIRECTIONS = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if (dr, dc) != (0, 0)]


def other(player):
    return "W" if player == "B" else "B"


class Othello(rg.Game):
    players = ("B", "W")
    scored = True

    def __init__(self, rows: int = 4, cols: int = 4, empties_to_winner: bool = False):
        self.rows, self.cols, self.empties_to_winner = rows, cols, empties_to_winner

    def start(self):
        board = ["."] * (self.rows * self.cols)
        r, c = self.rows // 2 - 1, self.cols // 2 - 1
        board[r * self.cols + c] = board[(r + 1) * self.cols + c + 1] = "W"
        board[r * self.cols + c + 1] = board[(r + 1) * self.cols + c] = "B"
        return "".join(board), "B"

    def turn(self, state):
        return rg.MAX if state[1] == "B" else rg.MIN

    def flips(self, board, player, square):
        flipped = []
        for dr, dc in DIRECTIONS:
            r, c = divmod(square, self.cols)
            r, c, run = r + dr, c + dc, []
            while (
                0 <= r < self.rows
                and 0 <= c < self.cols
                and board[r * self.cols + c] == other(player)
            ):
                run.append(r * self.cols + c)
                r, c = r + dr, c + dc
            if (
                run
                and 0 <= r < self.rows
                and 0 <= c < self.cols
                and board[r * self.cols + c] == player
            ):
                flipped += run
        return flipped

    def can_move(self, board, player):
        return any(cell == "." and self.flips(board, player, i) for i, cell in enumerate(board))

    def result(self, state):
        board, _ = state
        if self.can_move(board, "B") or self.can_move(board, "W"):
            return None
        margin = board.count("B") - board.count("W")
        if self.empties_to_winner and margin:
            margin += board.count(".") if margin > 0 else -board.count(".")
        return margin

    def moves(self, state):
        board, player = state
        if not self.can_move(board, player):
            yield "pass", (board, other(player))
        for i, cell in enumerate(board):
            if cell == "." and (flipped := self.flips(board, player, i)):
                after = "".join(
                    player if j == i or j in flipped else x for j, x in enumerate(board)
                )
                yield f"{'abcdefgh'[i % self.cols]}{i // self.cols + 1}", (after, other(player))

    def picture(self, state):
        board = state[0]
        return [
            [x.strip(".") for x in board[r * self.cols : (r + 1) * self.cols]]
            for r in range(self.rows)
        ]
