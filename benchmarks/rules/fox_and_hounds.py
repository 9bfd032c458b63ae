from collections import namedtuple

import retrograph as rg

Hunt = namedtuple("Hunt", "fox hounds fox_to_move")


class Square(namedtuple("Square", "file rank")):
    __slots__ = ()

    def __add__(self, step):
        return Square(self.file + step[0], self.rank + step[1])

    def __str__(self):
        return chr(ord("a") + self.file) + str(self.rank + 1)


class FoxAndHounds(rg.Game):
    players = ("Fox", "Hounds")
    stuck = "loss"
    FORWARD = [(-1, 1), (1, 1)]
    BACK = [(-1, -1), (1, -1)]

    def __init__(self, size=8):
        self.size = size

    def start(self):
        hounds = frozenset(Square(f, 0) for f in range(0, self.size, 2))
        return Hunt(Square(self.size // 2 | 1, self.size - 1), hounds, True)

    def turn(self, hunt):
        return rg.MAX if hunt.fox_to_move else rg.MIN

    def result(self, hunt):
        if hunt.fox.rank <= min(h.rank for h in hunt.hounds):
            return 1

    def moves(self, hunt):
        def free(sq):
            return (
                0 <= sq.file < self.size
                and 0 <= sq.rank < self.size
                and sq != hunt.fox
                and sq not in hunt.hounds
            )

        if hunt.fox_to_move:
            for to in filter(free, (hunt.fox + d for d in self.BACK + self.FORWARD)):
                yield (hunt.fox, to), Hunt(to, hunt.hounds, False)
        else:
            for dog in sorted(hunt.hounds):
                for d in self.FORWARD:
                    if free(to := dog + d):
                        yield (dog, to), Hunt(hunt.fox, hunt.hounds ^ {dog, to}, True)

    def move_label(self, hunt, move):
        return "-".join(map(str, move))
