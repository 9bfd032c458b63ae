"""Achi. Style: a nine-character string plus a letter for the mover."""

import retrograph as rg

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]
STEPS = {(int(a), int(b)) for line in LINES for a, b in zip(line, line[1:])}
STEPS |= {(b, a) for a, b in STEPS}


class Achi(rg.Game):
    players = ("X", "O")
    stuck = "loss"

    def __init__(self, men: int = 4, centre_first: bool = True):
        self.men, self.centre_first = men, centre_first

    def start(self):
        return "........." + "X"

    def turn(self, state):
        return "XO".index(state[-1])

    def result(self, state):
        rows = {"".join(state[int(i)] for i in line) for line in LINES}
        return 1 if "XXX" in rows else -1 if "OOO" in rows else None

    def moves(self, state):
        board, me = state[:9], state[9]
        you = "O" if me == "X" else "X"
        if board.count(me) < self.men:
            for i in range(9):
                if board[i] == "." and (self.centre_first or i != 4 or board != "." * 9):
                    yield i, board[:i] + me + board[i + 1 :] + you
        else:
            for a, b in sorted(STEPS):
                if board[a] == me and board[b] == ".":
                    cells = list(board)
                    cells[a], cells[b] = ".", me
                    yield f"{a}-{b}", "".join(cells) + you

    def picture(self, state):
        return [state[0:3], state[3:6], state[6:9]]
