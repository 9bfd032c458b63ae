"""Two of the built-in games, packed as a user would first write them, with no tuning."""

import retrograph as rg


class Connect(rg.Game):
    """A bitboard for each side, with a spare row above each column."""

    def __init__(self, width: int = 5, height: int = 5):
        self.width, self.height = width, height
        self.bits = width * (height + 1)
        self.mask = (1 << self.bits) - 1

    def start(self):
        return 0

    def turn(self, state):
        return state.bit_count() % 2

    def has_four(self, discs):
        for step in 1, self.height, self.height + 1, self.height + 2:
            pairs = discs & (discs >> step)
            if pairs & (pairs >> (2 * step)):
                return True
        return False

    def result(self, state):
        if self.has_four(state & self.mask):
            return 1
        if self.has_four(state >> self.bits):
            return -1
        return 0 if state.bit_count() == self.width * self.height else None

    def moves(self, state):
        taken = (state | (state >> self.bits)) & self.mask
        for column in range(self.width):
            for row in range(self.height):
                cell = column * (self.height + 1) + row
                if not (taken >> cell) & 1:
                    yield column, state | (1 << (cell + self.turn(state) * self.bits))
                    break


CHICK, ELEPHANT, GIRAFFE, LION, HEN, ENEMY = 1, 2, 3, 4, 5, 8
STRAIGHT, SLANTING = [(-1, 0), (0, -1), (0, 1), (1, 0)], [(-1, -1), (-1, 1), (1, -1), (1, 1)]
STEPS = [[], STRAIGHT[:1], SLANTING, STRAIGHT, STRAIGHT + SLANTING, STRAIGHT + SLANTING[:2]]
TARGETS = [
    [
        [
            square + 3 * down + across
            for down, across in steps
            if 0 <= square // 3 + down < 4 and 0 <= square % 3 + across < 3
        ]
        for square in range(12)
    ]
    for steps in STEPS
]


def at(state, square):
    return (state >> (4 * square)) & 15


def put(state, square, animal):
    return state & ~(15 << (4 * square)) | (animal << (4 * square))


def handed_over(state):
    turned = ((state >> 48) & 63) << 54 | (state >> 54) << 48
    for square in range(12):
        if animal := at(state, square):
            turned |= (animal ^ ENEMY) << (4 * (11 - square))
    return turned


class Dobutsu(rg.Game):
    """Four bits a square, as the mover sees the board, and then two for each animal in a hand."""

    relative = True
    stuck = "loss"

    def start(self):
        enemies = [ENEMY + GIRAFFE, ENEMY + LION, ENEMY + ELEPHANT, 0, ENEMY + CHICK, 0]
        animals = [*enemies, 0, CHICK, 0, ELEPHANT, LION, GIRAFFE]
        return sum(animal << (4 * square) for square, animal in enumerate(animals))

    def result(self, state):
        for square in range(12):
            if 0 < at(state, square) < ENEMY:
                for target in TARGETS[at(state, square)][square]:
                    if at(state, target) == ENEMY + LION:
                        return 1
        for square in 9, 10, 11:
            if at(state, square) == ENEMY + LION:
                return -1
        return None

    def moves(self, state):
        for square in range(12):
            animal = at(state, square)
            if animal == 0:
                for kind in CHICK, ELEPHANT, GIRAFFE:
                    if (state >> (46 + 2 * kind)) & 3:
                        child = put(state, square, kind) - (1 << (46 + 2 * kind))
                        yield (12 + kind, square), handed_over(child)
            elif animal < ENEMY:
                for target in TARGETS[animal][square]:
                    caught = at(state, target)
                    if caught == 0 or caught > ENEMY:
                        placed = HEN if animal == CHICK and target < 3 else animal
                        child = put(put(state, square, 0), target, placed)
                        if caught:
                            kind = CHICK if caught == ENEMY + HEN else caught - ENEMY
                            child += 1 << (46 + 2 * kind)
                        yield (square, target), handed_over(child)

    def canonical(self, state):
        mirrored = state >> 48 << 48
        for square in range(12):
            mirrored |= at(state, square) << (4 * (square + 2 - 2 * (square % 3)))
        return min(state, mirrored)
