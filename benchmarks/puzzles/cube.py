"""The 2×2×2 cube, with one corner held still. A state is each corner's cubie and its twist."""

import retrograph as rg

SOLVED = tuple(range(7)), (0,) * 7
# For each place, where its cubie comes from in a quarter turn, and how that twists it.
FACES = {
    "U": ((3, 0, 1, 2, 4, 5, 6), (0, 0, 0, 0, 0, 0, 0)),
    "R": ((4, 1, 2, 0, 6, 5, 3), (2, 0, 0, 1, 1, 0, 2)),
    "F": ((1, 5, 2, 3, 0, 4, 6), (1, 2, 0, 0, 2, 1, 0)),
}


def turned(state, face):
    (cubies, twists), (origins, changes) = state, FACES[face]
    return (
        tuple(cubies[origin] for origin in origins),
        tuple(
            (twists[origin] + change) % 3 for origin, change in zip(origins, changes, strict=True)
        ),
    )


class Cube(rg.Game):
    players = ("solver",)

    def __init__(self, quarters: bool = False, scramble: str = "RUFURRFUUR"):
        self.quarters, self.scramble = quarters, scramble

    def start(self):
        state = SOLVED
        for face in self.scramble:
            state = turned(state, face)
        return state

    def result(self, state):
        return 1 if state == SOLVED else None

    def moves(self, state):
        for face in FACES:
            after = state
            for name in face, face + "2", face + "'":
                after = turned(after, face)
                if not (self.quarters and name.endswith("2")):
                    yield name, after
