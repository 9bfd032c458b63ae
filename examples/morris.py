"""A designer's game: three in a row, with men that are placed and then slid."""

import retrograph as rg

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
LINKS = {frozenset(line[i : i + 2]) for line in LINES for i in (0, 1)}
CENTRE = 4


class Morris(rg.Game):
    """A state is the nine cells and the mover. The centre opens once `wait` men are placed."""

    players = ("X", "O")
    stuck = "loss"

    def __init__(self, wait: int = 0, jump: bool = False):
        self.wait, self.jump = wait, jump

    def start(self):
        return ".........", "X"

    def turn(self, state):
        return self.players.index(state[1])

    def result(self, state):
        rows = {"".join(state[0][cell] for cell in line) for line in LINES}
        return 1 if "XXX" in rows else -1 if "OOO" in rows else None

    def moves(self, state):
        board, mover = state
        men = [cell for cell in range(9) if board[cell] == mover]
        closed = CENTRE if 9 - board.count(".") < self.wait else None
        for target in (cell for cell in range(9) if board[cell] == "." and cell != closed):
            if len(men) < 3:
                yield str(target), self.after(state, None, target)
            else:
                for man in men:
                    if self.jump or {man, target} in LINKS:
                        yield f"{man}-{target}", self.after(state, man, target)

    def after(self, state, origin, target):
        board, mover = state
        changes = {origin: ".", target: mover}
        cells = "".join(changes.get(cell, mark) for cell, mark in enumerate(board))
        return cells, "O" if mover == "X" else "X"

    def evaluate(self, state):
        """Whoever holds the centre seems to stand better."""
        return {"X": 1, "O": -1, ".": 0}[state[0][CENTRE]]

    def label(self, state):
        return ",".join(state)

    def picture(self, state):
        rows = [[mark.strip(".") for mark in state[0][row : row + 3]] for row in (0, 3, 6)]
        return rg.Board(rows, lines=LINES)
