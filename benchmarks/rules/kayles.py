"""Kayles and other octal games. Style: a sorted tuple of heaps."""

import retrograph as rg


class Octal(rg.Game):
    relative = True
    stuck = "loss"

    def __init__(self, heap: int = 12, code: str = "77"):
        self.heap, self.digits = heap, [int(d) for d in code]

    def start(self):
        return (self.heap,)

    def options(self, heap):
        for take, digit in enumerate(self.digits, 1):
            rest = heap - take
            if digit & 1 and rest == 0:
                yield ()
            if digit & 2 and rest > 0:
                yield (rest,)
            if digit & 4:
                yield from ((a, rest - a) for a in range(1, rest // 2 + 1))

    def moves(self, heaps):
        for heap in set(heaps):
            i = heaps.index(heap)
            for parts in self.options(heap):
                yield (heap, parts), tuple(sorted(heaps[:i] + heaps[i + 1 :] + parts))
