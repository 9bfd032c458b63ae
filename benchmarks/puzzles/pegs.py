"""English peg solitaire, from the central hole to one peg there. A state is the set of pegs."""

import retrograph as rg

HOLES = [(x, y) for x in range(-3, 4) for y in range(-3, 4) if abs(x) < 2 or abs(y) < 2]
JUMPS = [
    ((x, y), (x + dx, y + dy), (x + 2 * dx, y + 2 * dy))
    for x, y in HOLES
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
    if (x + 2 * dx, y + 2 * dy) in HOLES
]
IMAGES = [
    [(a * x, b * y)[::way] for x, y in HOLES] for a in (1, -1) for b in (1, -1) for way in (1, -1)
]


def name(hole):
    return f"{'abcdefg'[hole[0] + 3]}{hole[1] + 4}"


class Pegs(rg.Game):
    players = ("solver",)

    def start(self):
        return frozenset(HOLES) - {(0, 0)}

    def result(self, pegs):
        return 1 if pegs == {(0, 0)} else None

    def moves(self, pegs):
        for origin, over, target in JUMPS:
            if origin in pegs and over in pegs and target not in pegs:
                yield f"{name(origin)}-{name(target)}", pegs - {origin, over} | {target}

    def canonical(self, pegs):
        least = min(tuple(hole in pegs for hole in image) for image in IMAGES)
        return frozenset(hole for hole, has_peg in zip(HOLES, least, strict=True) if has_peg)

    def label(self, pegs):
        return "".join("o" if hole in pegs else "." for hole in HOLES)

    def picture(self, pegs):
        marks = {hole: "●" if hole in pegs else "" for hole in HOLES}
        return [[marks.get((x, y), " ") for x in range(-3, 4)] for y in range(3, -4, -1)]
