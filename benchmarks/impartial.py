"""Impartial games in ordinary rules."""

import retrograph as rg


class Cram(rg.Game):
    relative, stuck = True, "loss"

    def __init__(self, rows: int = 4, columns: int = 5):
        self.squares = [(row, column) for row in range(rows) for column in range(columns)]

    def start(self):
        return frozenset(self.squares)

    def moves(self, free):
        for row, column in self.squares:
            for other in (row, column + 1), (row + 1, column):
                if (row, column) in free and other in free:
                    yield ((row, column), other), free - {(row, column), other}


class Chomp(rg.Game):
    """A state is the length of each row. Its moves skip layers, and its values are large."""

    relative, stuck = True, "loss"

    def __init__(self, rows: int = 4, columns: int = 7):
        self.rows, self.columns = rows, columns

    def start(self):
        return (self.columns,) * self.rows

    def moves(self, lengths):
        for row in range(self.rows):
            for column in range(self.columns):
                if column < lengths[row] and (row or column):
                    eaten = tuple(min(length, column) for length in lengths[row:])
                    yield (row, column), lengths[:row] + eaten


class Kayles(rg.Game):
    relative, stuck = True, "loss"

    def __init__(self, heap: int = 12):
        self.heap = heap

    def start(self):
        return (self.heap,)

    def moves(self, heaps):
        for place, heap in enumerate(heaps):
            for take in 1, 2:
                for left in range((heap - take) // 2 + 1):
                    after = *heaps[:place], left, heap - take - left, *heaps[place + 1 :]
                    yield (place, take, left), tuple(sorted(one for one in after if one))

    def parts(self, heaps):
        return [(heap,) for heap in heaps]
