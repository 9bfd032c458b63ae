import retrograph as rg


class TakeAway(rg.Game):
    relative = True
    stuck = "loss"

    def __init__(self, pile: int = 10):
        self.pile = pile

    def start(self):
        return self.pile

    def moves(self, state):
        for take in (1, 2, 3):
            if take <= state:
                yield take, state - take


class Scatter(rg.Game):
    """A pseudo-random graph with cycles, extra turns and many payoffs, whose rules compile."""

    stuck = "loss"

    def __init__(self, size: int = 3000, payoffs: int = 7, fan: int = 4, endless: int = 0):
        self.size, self.payoffs, self.fan, self.endless = size, payoffs, fan, endless

    def start(self):
        return 0

    def noise(self, state, salt):
        return ((state * 7919 + salt * 104729) % 1000003) ** 2 % 999983

    def turn(self, state):
        return self.noise(state, 1) % 2

    def result(self, state):
        if state and self.noise(state, 2) % 4 == 0:
            return self.noise(state, 3) % self.payoffs - self.payoffs // 2
        return None

    def moves(self, state):
        for move in range(self.noise(state, 4) % (self.fan + 1) if state > 9 else self.fan):
            yield move, self.noise(state, 5 + move) % self.size


def variant(base=TakeAway, **members):
    """Return a game that differs from `base` in some members."""
    return type("Variant", (base,), members)()


TAKE_AWAY_FILE = """
import retrograph as rg

class TakeAway(rg.Game):
    relative = True
    stuck = "loss"

    def __init__(self, pile: int = 10, most: int = 3):
        self.pile, self.most = pile, most

    def start(self):
        return self.pile

    def moves(self, state):
        for take in range(1, min(self.most, state) + 1):
            yield take, state - take
"""
