"""Go on a tiny board: area scoring, simple ko, no suicide, two passes end it."""

from typing import NamedTuple, Optional

import retrograph as rg

BLACK, WHITE, EMPTY = "X", "O", "+"


class Goban(NamedTuple):
    points: str
    black_to_play: bool = True
    ko: Optional[int] = None
    passes: int = 0


class TinyGo(rg.Game):
    players = ("Black", "White")

    def __init__(self, width=3, height=3, komi=0.5):
        self.komi = komi
        self.near = [
            [
                q
                for q in range(width * height)
                if abs(p % width - q % width) + abs(p // width - q // width) == 1
            ]
            for p in range(width * height)
        ]

    def start(self):
        return Goban(EMPTY * len(self.near))

    def turn(self, s):
        return int(not s.black_to_play)

    def chain(self, points, origin):
        inside, border = set(), set()

        def visit(p):
            if points[p] != points[origin]:
                border.add(points[p])
            elif p not in inside:
                inside.add(p)
                for q in self.near[p]:
                    visit(q)

        visit(origin)
        return inside, border

    def result(self, s):
        if s.passes < 2:
            return None
        score = -self.komi
        for p, colour in enumerate(s.points):
            owners = self.chain(s.points, p)[1] if colour == EMPTY else {colour}
            score += (owners == {BLACK}) - (owners == {WHITE})
        return score

    def moves(self, s):
        own, other = (BLACK, WHITE) if s.black_to_play else (WHITE, BLACK)
        for p in range(len(s.points)):
            if s.points[p] != EMPTY or p == s.ko:
                continue
            points = list(s.points)
            points[p] = own
            captured = []
            for q in self.near[p]:
                if points[q] == other:
                    stones, border = self.chain(points, q)
                    if EMPTY not in border:
                        captured.extend(stones)
                        for stone in stones:
                            points[stone] = EMPTY
            stones, border = self.chain(points, p)
            if EMPTY in border:
                liberties = [q for q in self.near[p] if points[q] == EMPTY]
                ko = captured[0] if len(captured) == len(stones) == len(liberties) == 1 else None
                yield p, Goban("".join(points), not s.black_to_play, ko)
        yield "pass", Goban(s.points, not s.black_to_play, passes=s.passes + 1)
