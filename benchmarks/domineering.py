"""Domineering, for `prove`. Vertical moves first, and whoever cannot lay a domino loses."""

import retrograph as rg


class Domineering(rg.Game):
    players = ("Vertical", "Horizontal")
    stuck = "loss"

    def __init__(self, rows: int = 4, columns: int = 4):
        self.rows, self.columns, self.stride = rows, columns, columns + 1

    def start(self):
        row = (1 << self.columns) - 1
        return sum(row << (number * self.stride) for number in range(self.rows)), rg.MAX

    def turn(self, state):
        return state[1]

    def moves(self, state):
        free, mover = state
        step = self.stride if mover == rg.MAX else 1
        for cell in range(free.bit_length()):
            domino = (1 << cell) | (1 << (cell + step))
            if free & domino == domino:
                yield divmod(cell, self.stride), (free ^ domino, 1 - mover)

    def canonical(self, state):
        """A cell with no free neighbour is as good as taken."""
        free, stride = state[0], self.stride
        return free & (free << 1 | free >> 1 | free << stride | free >> stride), state[1]

    def evaluate(self, state):
        return self.room(state[0], self.stride, 1) - self.room(state[0], 1, self.stride)

    def room(self, free, step, across):
        """Count the dominoes that fit, and again those that the other player cannot spoil."""
        safe = free & ~(free << across | free >> across)
        return self.fitting(free, step) + self.fitting(safe, step)

    def fitting(self, free, step):
        count = 0
        while pairs := free & free >> step:
            first = pairs & ~(free << step)
            count += first.bit_count()
            free &= ~(first | first << step)
        return count
