"""Hex. Style: frozensets of (row, col) and a flood fill."""

import retrograph as rg


def neighbours(cell):
    r, c = cell
    return {(r - 1, c), (r - 1, c + 1), (r, c - 1), (r, c + 1), (r + 1, c - 1), (r + 1, c)}


def connects(stones, axis, size):
    frontier = [s for s in stones if s[axis] == 0]
    seen = set(frontier)
    while frontier:
        for n in neighbours(frontier.pop()) & stones - seen:
            seen.add(n)
            frontier.append(n)
    return any(s[axis] == size - 1 for s in seen)


class Hex(rg.Game):
    players = ("Red", "Blue")

    def __init__(self, size: int = 3):
        self.size = size
        self.cells = [(r, c) for r in range(size) for c in range(size)]

    def start(self):
        return frozenset(), frozenset()

    def turn(self, state):
        red, blue = state
        return rg.MAX if len(red) == len(blue) else rg.MIN

    def result(self, state):
        red, blue = state
        if connects(red, 0, self.size):
            return 1
        if connects(blue, 1, self.size):
            return -1

    def moves(self, state):
        red, blue = state
        for cell in self.cells:
            if cell not in red and cell not in blue:
                yield cell, (red | {cell}, blue) if len(red) == len(blue) else (red, blue | {cell})

    def canonical(self, state):
        n = self.size - 1
        rotated = tuple(frozenset((n - r, n - c) for r, c in side) for side in state)
        return min(state, rotated)

    def move_label(self, state, move):
        return f"{'abcdefg'[move[1]]}{move[0] + 1}"

    def picture(self, state):
        red, blue = state
        return [
            [" "] * r
            + [
                "Red" if (r, c) in red else "Blue" if (r, c) in blue else ""
                for c in range(self.size)
            ]
            for r in range(self.size)
        ]
