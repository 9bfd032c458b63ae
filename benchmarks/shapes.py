"""Games of awkward shapes, to show that time stays in proportion to the moves."""

import retrograph as rg


class Deep(rg.Game):
    """A single line of play, `size` plies long."""

    relative = True
    stuck = "loss"

    def __init__(self, size: int):
        self.size = size

    def start(self):
        return 0

    def moves(self, state):
        if state < self.size:
            yield "on", state + 1


class Payoffs(rg.Game):
    """A binary tree with `size` different payoffs, and a way back to the top from each fork."""

    def __init__(self, size: int):
        self.size = size

    def start(self):
        return 1

    def turn(self, state):
        return state % 2

    def result(self, state):
        return state * 7919 % self.size - self.size // 3 if state >= self.size else None

    def moves(self, state):
        yield "left", 2 * state
        yield "right", 2 * state + 1
        if state % 3 == 0:
            yield "again", 1


class Equal(rg.Game):
    """Variants that all take the same seconds, interpreted, whatever their `number`."""

    relative = True
    stuck = "loss"

    def __init__(self, number: int):
        self.number = number

    def start(self):
        return 750, 750

    def moves(self, state):
        first, second = state
        if first:
            yield "first", (first - 1, second)
        if second:
            yield "second", (first, second - 1)
