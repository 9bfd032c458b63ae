"""Kalah as a tuple of counts."""

import retrograph as rg


class Kalah(rg.Game):
    def __init__(self, holes=4, seeds=3):
        self.n, self.seeds = holes, seeds

    def start(self):
        return tuple(([self.seeds] * self.n + [0]) * 2), 0

    def turn(self, state):
        return state[1]

    def result(self, state):
        pits, n = state[0], self.n
        if not any(pits[:n]) or not any(pits[n + 1 : -1]):
            return sum(pits[: n + 1]) - sum(pits[n + 1 :])

    def moves(self, state):
        pits, player = state
        n = self.n
        first = player * (n + 1)
        store, skip = first + n, (first + 2 * n + 1) % len(pits)
        for hole in range(first, store):
            if pits[hole] == 0:
                continue
            b = list(pits)
            hand, b[hole], i = b[hole], 0, hole
            while hand:
                i = (i + 1) % len(b)
                if i != skip:
                    b[i] += 1
                    hand -= 1
            if first <= i < store and b[i] == 1:
                b[store] += b[2 * n - i] + 1
                b[i] = b[2 * n - i] = 0
            yield hole, (tuple(b), player if i == store else 1 - player)
