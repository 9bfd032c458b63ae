"""Dōbutsu shōgi, by Madoka Kitao.

The board is seen by the mover, from the bottom. Each square takes four bits: the kind of its
animal, plus 8 for an enemy. Above the board, from bit 48, two bits each count the chicks,
elephants and giraffes in the mover's hand, and from bit 54 those in the enemy's.

    0  1  2        g l e        a4 b4 c4
    3  4  5        . c .        a3 b3 c3
    6  7  8        . C .        a2 b2 c2
    9 10 11        E L G        a1 b1 c1

A move is the square left, or 12 + the kind dropped, and the square reached.
"""

from collections.abc import Iterator

from ..graphs.board import Board
from ..graphs.game import Game
from .grids import cell_name, grid_cells, grid_label

CHICK, ELEPHANT, GIRAFFE, LION, HEN, ENEMY = 1, 2, 3, 4, 5, 8
LETTERS = ".CEGLH???ceglh"
SQUARES = 0x111111111111  # the lowest bit of each square; sets of squares use these bits
LEFT_FILE, HOME_RANK = 0x00F00F00F00F, 0x111 << 36
HANDS = 48

STRAIGHT, SLANTING = [(-1, 0), (0, -1), (0, 1), (1, 0)], [(-1, -1), (-1, 1), (1, -1), (1, 1)]
STEPS = [[], STRAIGHT[:1], SLANTING, STRAIGHT, STRAIGHT + SLANTING, STRAIGHT + SLANTING[:2]]


class Dobutsu(Game):
    """Shogi on twelve squares: catch the lion, or walk your own to the far rank.

    All move one step: the lion any way, the giraffe straight, the elephant diagonally, the
    chick forward, and the hen straight or diagonally forward. A chick that moves onto the last
    rank becomes a hen. Captures go to the hand, a hen as a chick, and may be dropped on any
    empty square. There is no rule of check. A state is a finished win if the mover can capture
    the lion, and otherwise a finished loss if the enemy lion is on the mover's home rank.
    """

    relative = True
    stuck = "loss"

    def __init__(self) -> None:
        self.reach = [
            [
                sum(
                    1 << (4 * (square + 3 * down + across))
                    for down, across in steps
                    if 0 <= square // 3 + down < 4 and 0 <= square % 3 + across < 3
                )
                for square in range(12)
            ]
            for steps in STEPS + [[]] * 10  # enemies reach nothing: it is not their move
        ]

    def start(self) -> int:
        return self.parse("gle/.c./.C./ELG")

    def result(self, state: int) -> int | None:
        lion = (state >> 3) & (state >> 2) & ~state & SQUARES
        attacked = 0
        for square in range(12):
            attacked |= self.reach[(state >> (4 * square)) & 15][square]
        if lion & attacked:
            return 1
        return -1 if lion & HOME_RANK else None

    def moves(self, state: int) -> Iterator[tuple[tuple[int, int], int]]:
        taken = (state | (state >> 1) | (state >> 2)) & SQUARES
        own = taken & ~(state >> 3)
        # Turn the board once, and make each move there: square s is at bit 44 - 4s.
        turned = (((state >> HANDS) & 63) << (HANDS + 6)) | ((state >> (HANDS + 6)) << HANDS)
        for bit in range(0, HANDS, 4):
            turned |= (((state ^ (taken * ENEMY)) >> bit) & 15) << (44 - bit)

        origins = own | (0x111 << (HANDS + 4))  # the three kinds in hand follow the squares
        while origins:
            origin = (origins & -origins).bit_length() - 1
            origins &= origins - 1
            if origin < HANDS:
                kind = (state >> origin) & 7
                targets = self.reach[kind][origin // 4] & ~own
                lifted = turned & ~(15 << (44 - origin))
            else:
                kind = origin // 4 - 12
                targets = SQUARES & ~taken if (state >> (HANDS - 2 + 2 * kind)) & 3 else 0
                lifted = turned - (1 << (HANDS + 4 + 2 * kind))
            while targets:
                target = (targets & -targets).bit_length() - 1
                targets &= targets - 1
                caught = (state >> target) & 3  # a hen's low bits are a chick's
                placed = HEN if kind == CHICK and origin < HANDS and target < 12 else kind
                child = (lifted & ~(15 << (44 - target))) | ((placed + ENEMY) << (44 - target))
                yield (origin // 4, target // 4), child + ((caught > 0) << (HANDS + 4 + 2 * caught))

    def canonical(self, state: int) -> int:
        difference = (state ^ (state >> 8)) & LEFT_FILE
        return min(state, state ^ difference ^ (difference << 8))

    def hands(self, state: int) -> str:
        return "".join(name * ((state >> (HANDS + 2 * i)) & 3) for i, name in enumerate("CEGceg"))

    def squares(self, state: int) -> list[list[str]]:
        animals = [LETTERS[(state >> (4 * square)) & 15].strip(".") for square in range(12)]
        return [animals[first : first + 3] for first in range(0, 12, 3)]

    def picture(self, state: int) -> Board:
        """Return the board, with the enemy's hand at its top corner and the mover's below."""
        held, rows, pieces = self.hands(state), self.squares(state), ("CEGLH", "ceglh")
        own, enemys = held.rstrip("ceg"), held.lstrip("CEG")
        turned = Board(
            [[animal.swapcase() for animal in row[::-1]] for row in rows[::-1]],
            coordinates=("cba", "1234"),  # moves keep the names that their mover gives them
            pieces=pieces,
            hands=(enemys.upper(), own.lower()),
        )
        return Board(rows, coordinates=True, pieces=pieces, hands=(own, enemys), turned=turned)

    def label(self, state: int) -> str:
        """Return the board, the mover's animals in capitals, and any in hand: "…/ELG+Cc"."""
        return f"{grid_label(self.squares(state))}+{self.hands(state)}".rstrip("+")

    def parse(self, text: str) -> int:
        board, _, hands = text.partition("+")
        animals = grid_cells(board, 3, 4, "CEGLHceglh")
        kinds = sorted((animals + hands).upper().replace("H", "C").replace(".", ""))
        if "".join(kinds) != "CCEEGGLL" or "L" not in animals or "l" not in animals:
            raise ValueError(text)
        in_hand = sum(1 << (HANDS + 2 * "CEGceg".index(name)) for name in hands)
        return in_hand + sum(LETTERS.index(name) << (4 * i) for i, name in enumerate(animals))

    def move_label(self, state: int, move: tuple[int, int]) -> str:
        """Return "b2-b3" for a step and "C*b3" for a drop."""
        origin, target = move
        source = f"{cell_name(origin, 3, 4)}-" if origin < 12 else f"{LETTERS[origin - 12]}*"
        return source + cell_name(target, 3, 4)
