import retrograph as rg


class Quixo(rg.Game):
    """Take a blank or own cube from the rim and push it in from another end."""

    players = ("X", "O")
    stuck = "loss"

    def __init__(self, n=3):
        self.n = n

    def start(self):
        return ("." * self.n,) * self.n, "X"

    def turn(self, state):
        return self.players.index(state[1])

    @staticmethod
    def flip(rows):
        return tuple("".join(col) for col in zip(*rows))

    def lines(self, rows):
        yield from rows
        yield from self.flip(rows)
        yield "".join(row[i] for i, row in enumerate(rows))
        yield "".join(row[-1 - i] for i, row in enumerate(rows))

    def result(self, state):
        rows, me = state
        lines = set(self.lines(rows))
        # Making a line for the other side loses, even if you make your own too.
        for mark in (me, "XO".replace(me, "")):
            if mark * self.n in lines:
                return 1 if mark == "X" else -1

    def pushes(self, rows, me):
        rim = (0, self.n - 1)
        for r, row in enumerate(rows):
            for c, cube in enumerate(row):
                if cube in (".", me) and (r in rim or c in rim):
                    rest = row[:c] + row[c + 1 :]
                    if c > 0:
                        yield r, c, "front", rows[:r] + (me + rest,) + rows[r + 1 :]
                    if c < self.n - 1:
                        yield r, c, "back", rows[:r] + (rest + me,) + rows[r + 1 :]

    def moves(self, state):
        rows, me = state
        you = "O" if me == "X" else "X"
        for r, c, end, new in self.pushes(rows, me):
            yield f"{r},{c} row {end}", (new, you)
        for c, r, end, new in self.pushes(self.flip(rows), me):
            yield f"{r},{c} column {end}", (self.flip(new), you)

    def label(self, state):
        return "/".join(state[0]) + " " + state[1]

    def picture(self, state):
        return [[c.strip(".") for c in row] for row in state[0]]
