"""Tug of Digits. Add or subtract one of the number's own digits, or, once a game,
reverse it. Up wins at the ceiling, Down at zero. You may not undo the last step."""

import retrograph as rg


def digits(n):
    found = set()
    while n:
        n, d = divmod(n, 10)
        found.add(d)
    return sorted(found - {0})


class TugOfDigits(rg.Game):
    players = ("Up", "Down")
    stuck = "loss"

    def __init__(self, ceiling=3000):
        self.ceiling = ceiling

    def start(self):
        return (self.ceiling // 2 + 17, 0, (True, True), rg.MAX)

    def roots(self):
        return [(n, 0, (True, True), rg.MAX) for n in range(100, self.ceiling, 100)]

    def turn(self, s):
        return s[3]

    def result(self, s):
        return 1 if s[0] >= self.ceiling else -1 if s[0] <= 0 else None

    def moves(self, s):
        n, last, tricks, who = s
        steps = [sign * d for d in digits(n) for sign in (1, -1) if sign * d != -last]
        out = [("%+d" % step, (n + step, step, tricks, 1 - who)) for step in steps]
        backwards = int(str(n)[::-1])
        if tricks[who] and backwards < self.ceiling:
            spent = tuple(has and p != who for p, has in enumerate(tricks))
            out.append(("reverse", (backwards, 0, spent, 1 - who)))
        return out
