"""King and rook against king, with every legal position as a root."""

from itertools import permutations

import retrograph as rg

KING_STEPS = (-17, -16, -15, -1, 1, 15, 16, 17)
ROOK_STEPS = (-16, -1, 1, 16)
SQUARES = [sq for sq in range(128) if not sq & 0x88]


def name(sq):
    return "abcdefgh"[sq & 7] + "12345678"[sq >> 4]


def touching(a, b):
    return a - b in KING_STEPS


def rook_reach(rook, *blockers):
    for step in ROOK_STEPS:
        sq = rook + step
        while not sq & 0x88 and sq not in blockers:
            yield sq
            sq += step


class RookEnding(rg.Game):
    players = ("White", "Black")

    def start(self):
        return 0x04, 0x07, 0x74, "w"

    def roots(self):
        for wk, wr, bk in permutations(SQUARES, 3):
            if not touching(wk, bk):
                yield wk, wr, bk, "b"

    def turn(self, state):
        return "wb".index(state[-1])

    def result(self, state):
        wk, wr, bk, side = state
        if wr is None:
            return 0
        if next(self.moves(state), None) is None:
            return 1 if side == "b" and bk in rook_reach(wr, wk) else 0
        return None

    def moves(self, state):
        match state:
            case (wk, wr, bk, "w"):
                for to in (wk + d for d in KING_STEPS):
                    if not (to & 0x88 or to == wr or touching(to, bk)):
                        yield "K" + name(to), (to, wr, bk, "b")
                for to in rook_reach(wr, wk, bk):
                    yield "R" + name(to), (wk, to, bk, "b")
            case (wk, wr, bk, "b"):
                attacked = set(rook_reach(wr, wk))
                for to in (bk + d for d in KING_STEPS):
                    if not (to & 0x88 or to in attacked or touching(to, wk)):
                        yield "K" + name(to), (wk, None if to == wr else wr, to, "w")

    def canonical(self, state):
        *men, side = state
        mask = (0x07 if men[0] & 0x04 else 0) | (0x70 if men[0] & 0x40 else 0)
        return (*[sq if sq is None else sq ^ mask for sq in men], side)
