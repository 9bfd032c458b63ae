"""Chess endgames.

A man takes ten bits: kind << 7 | colour << 6 | square, with a1 = 0, b1 = 1 and h8 = 63. A state
lists its men from the lowest bits up, largest first, so the kings lead and equal men have one
order. Below them is the turn.

    … | white rook on a1 | white king on e1 | black king on e8 | turn
        101 0 000000       111 0 000100       111 1 111100        0

A move is its origin, its target, and the kind that a pawn becomes, or 0.
"""

import re
from collections.abc import Iterator
from itertools import product

from ..graphs.errors import InputError
from ..graphs.game import Board, Game

PASSING, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(1, 8)  # PASSING may be taken en passant
LETTERS, FIGURES = ".PPNBRQK", (".♙♙♘♗♖♕♔", ".♟♟♞♝♜♛♚")
MAN = 1023
SLOTS = sum(1 << shift for shift in range(0, 60, 10))
BITS = [1 << square for square in range(63)] + [-1 << 63]  # h8 is the sign, to fit in 64 bits
WAYS = [(1, 1), (-1, 1), (-1, -1), (1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)]
WAYS += [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
KIND_WAYS = {KNIGHT: range(8, 16), BISHOP: range(4), ROOK: range(4, 8), QUEEN: range(8)}
HOMES = {"K": "e", "Q": "d", "R": "ah", "B": "cf", "N": "bg", "P": "edcfbgah"}

Move = tuple[int, int, int]


def with_man(men: int, man: int) -> int:
    """Return the list of men with one more, in its place."""
    shift = 0
    while men >> shift & MAN > man:
        shift += 10
    return men & (1 << shift) - 1 | (men >> shift << 10 | man) << shift


def without_square(men: int, square: int) -> int:
    """Return the list of men without the one on a square, which must be taken."""
    shift = 0
    while men >> shift & 63 != square:
        shift += 10
    return men & (1 << shift) - 1 | men >> shift + 10 << shift


def square_name(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


class Chess(Game):
    """Every legal position of an endgame, with White's men and then Black's, such as KQKR.

    Captures and promotions stay in the graph. There is no castling and no fifty-move rule, and
    bare kings are a finished draw. Labels are FEN and moves are UCI. Mate in n is distance
    2n − 1 with the winner to move, and 2n with the loser.
    """

    players = ("White", "Black")
    stuck = "draw"

    def __init__(self, pieces: str = "KRK") -> None:
        sides = re.fullmatch("(K[QRBNP]*)V?(K[QRBNP]*)", str(pieces).upper())
        if not sides or len(sides[1] + sides[2]) > 6:
            raise InputError(
                f"pieces is {pieces!r}. List White's men and then Black's, each from the king, "
                "such as KQKR, and six at most."
            )
        self.sides = sides.groups()
        self.types = [2 * LETTERS.rindex(name) + i for i in (0, 1) for name in self.sides[i]]
        self.has_pawns = "P" in sides[0]
        self.may_have_twins = self.has_pawns or len(set(self.types)) < len(self.types)
        self._build_tables()

    def _build_tables(self) -> None:
        """Tabulate, by a man's type (2 × kind + colour), where it goes on an empty board."""
        self.ways = [[0, 0]] * 16  # the first way of each type, and one past its last
        for kind, colour in product(range(PASSING, KING + 1), (0, 1)):
            ways = range(8) if kind <= PAWN else KIND_WAYS[min(kind, QUEEN)]
            self.ways[2 * kind + colour] = [ways.start, ways.stop]
        self.next_square = [[-1] * 64 for _ in WAYS]
        self.attackers = [[0] * 64 for _ in range(64)]  # a bit for each type
        self.between = [[0] * 64 for _ in range(64)]  # a bit for each square
        for (way, (across, up)), origin in product(enumerate(WAYS), range(64)):
            far = sum(3 << 2 * kind for kind, ways in KIND_WAYS.items() if way in ways)
            pawns = (0b101 << 2 * PASSING + (up < 0)) * (way < 4)
            attackers, passed = far | pawns | (3 << 2 * KING) * (way < 8), 0
            file, rank = origin % 8 + across, origin // 8 + up
            while 0 <= file < 8 and 0 <= rank < 8 and (way < 8 or not passed):
                target = 8 * rank + file
                if not passed:
                    self.next_square[way][origin] = target
                self.attackers[origin][target], self.between[origin][target] = attackers, passed
                attackers, passed = far, passed | 1 << target
                file, rank = file + across, rank + up

    def start(self) -> int:
        """Return the men on their home squares."""
        men, taken = 0, set()
        for colour, side in enumerate(self.sides):
            for name in side:
                rank = 8 * ((name == "P") ^ 7 * colour)
                homes = (rank + "abcdefgh".index(file) for file in HOMES[name] + "ahbgcfd")
                square = next(square for square in homes if square not in taken)
                taken.add(square)
                men = with_man(men, LETTERS.rindex(name) << 7 | colour << 6 | square)
        return men << 1

    def roots(self) -> Iterator[int]:
        for squares in range(1 << 6 * len(self.types)):
            men = taken = 0
            for i in range(len(self.types)):
                square = squares >> 6 * i & 63
                if taken >> square & 1 or (self.types[i] >> 1 == PAWN and not 8 <= square < 56):
                    break
                men, taken = with_man(men, self.types[i] << 6 | square), taken | BITS[square]
            else:
                for mover in range(2):
                    if not self.in_check(men, taken, 1 - mover):
                        yield men << 1 | mover

    def turn(self, state: int) -> int:
        return state & 1

    def squares_of(self, men: int) -> tuple[int, int]:
        """Return the squares that are taken, and those that Black takes."""
        taken = black = 0
        while men:
            taken |= BITS[men & 63]
            black |= BITS[men & 63] if men >> 6 & 1 else 0
            men >>= 10
        return taken, black

    def in_check(self, men: int, taken: int, colour: int) -> bool:
        king, enemies = men >> 10 - 10 * colour & 63, 0xAAAA >> colour
        checks = 0
        while men:
            attacks = (self.attackers[men & 63][king] & enemies) >> (men >> 6 & 15) & 1
            checks |= attacks & (self.between[men & 63][king] & taken == 0)
            men >>= 10
        return checks != 0

    def result(self, state: int) -> int | None:
        men, mover = state >> 1, state & 1
        if men >> 20 == 0:
            return 0
        if not self.in_check(men, self.squares_of(men)[0], mover):
            return None
        for _ in self.moves(state):
            return None
        return 2 * mover - 1

    def moves(self, state: int) -> Iterator[tuple[Move, int]]:
        men, mover = state >> 1, state & 1
        taken, black = self.squares_of(men)
        own, forward = black if mover else taken ^ black, 8 - 16 * mover
        last = men >> (men.bit_length() - 1) // 10 * 10
        passing = last & 63 if last >> 7 == PASSING else -64
        if passing >= 0:  # the right to take it lapses with this move
            men = with_man(without_square(men, passing), last + (PAWN - PASSING << 7))
        unmoved = men
        while unmoved:
            man, unmoved = unmoved & MAN, unmoved >> 10
            if man >> 6 & 1 != mover:
                continue
            kind, origin = man >> 7, man & 63
            others, pawn = without_square(men, origin), self.has_pawns and kind == PAWN
            for way in range(self.ways[man >> 6][0], self.ways[man >> 6][1]):
                target, steps = origin, 7 if BISHOP <= kind <= QUEEN else 1
                if pawn and way == 4 + mover and origin >> 3 == 1 + 5 * mover:
                    steps = 2
                while steps:
                    target = self.next_square[way][target]
                    if target < 0 or own >> target & 1:
                        break
                    victim = target if taken >> target & 1 else -1
                    steps = steps - 1 if victim < 0 else 0
                    least, most = kind, kind
                    if pawn:
                        if way < 4 and target == passing + forward:
                            victim = passing
                        if way != 4 + mover if victim < 0 else way >> 1 != mover:
                            break
                        if not 8 <= target < 56:
                            least, most = KNIGHT, QUEEN
                        elif target == origin + 2 * forward and self.can_pass(
                            others, target, mover
                        ):
                            least, most = PASSING, PASSING
                    rest, left = others, taken ^ BITS[origin]
                    if victim >= 0:
                        rest, left = without_square(others, victim), left ^ BITS[victim]
                    while most >= least:
                        after = with_man(rest, most << 7 | mover << 6 | target)
                        if not self.in_check(after, left | BITS[target], mover):
                            yield (
                                (origin, target, most if most > kind else 0),
                                after << 1 | 1 - mover,
                            )
                        most -= 1

    def can_pass(self, men: int, square: int, colour: int) -> bool:
        """Return whether an enemy pawn stands beside this colour's pawn on a square."""
        while men:
            beside = men >> 3 & 7 == square >> 3 and (men & 63) - square in (-1, 1)
            if beside and men >> 6 & 15 == 2 * PAWN + 1 - colour:
                return True
            men >>= 10
        return False

    def canonical(self, state: int) -> int:
        """Bring Black's king to the left half, and without pawns to the triangle a1, d1, d4."""
        men = state >> 1
        slots = (men >> 7 | men >> 8 | men >> 9) & SLOTS
        pawns = slots & ~(men >> 9) & ~(men >> 8 & men >> 7)
        men ^= slots * (7 * (men >> 2 & 1) + 56 * (men >> 5 & 1) * (pawns == 0))
        swapped = (men ^ men >> 3) & slots * 7 * (pawns == 0)
        other = men ^ swapped ^ swapped << 3
        if self.may_have_twins:
            first, second = men, other
            men = other = 0
            while first:
                men, other = with_man(men, first & MAN), with_man(other, second & MAN)
                first, second = first >> 10, second >> 10
        nearer = other & 63 < men & 63 or (other & 63 == men & 63 and other < men)
        return (other if nearer else men) << 1 | state & 1

    def men_of(self, state: int) -> dict[int, tuple[int, int]]:
        """Return the kind and the colour of the man on each square."""
        men = [state >> shift & MAN for shift in range(1, state.bit_length(), 10)]
        return {man & 63: (man >> 7, man >> 6 & 1) for man in men}

    def picture(self, state: int) -> Board:
        figures = {at: FIGURES[colour][kind] for at, (kind, colour) in self.men_of(state).items()}
        return [
            [figures.get(8 * rank + file, "") for file in range(8)] for rank in range(7, -1, -1)
        ]

    def label(self, state: int) -> str:
        cells, passed = ["1"] * 64, "-"
        for square, (kind, colour) in self.men_of(state).items():
            cells[square ^ 56] = LETTERS[kind].lower() if colour else LETTERS[kind]
            if kind == PASSING:
                passed = square_name(square + (8 if colour else -8))
        ranks = "/".join("".join(cells[first : first + 8]) for first in range(0, 64, 8))
        ranks = re.sub("1+", lambda run: str(len(run[0])), ranks)
        return f"{ranks} {'wb'[state & 1]} - {passed} 0 1"

    def parse(self, text: str) -> int:
        board, side, _, passed = [*text.split(), "", ""][:4]
        ranks = re.sub("[1-8]", lambda run: "." * int(run[0]), board).split("/")
        cells, mover = "".join(reversed(ranks)), ("w", "b").index(side)
        kings, count = (cells.count("K"), cells.count("k")), 64 - cells.count(".")
        if [len(rank) for rank in ranks] != [8] * 8 or kings != (1, 1) or count > 6:
            raise ValueError(text)
        men = 0
        for square, name in enumerate(cells):
            if name != ".":
                men = with_man(
                    men, LETTERS.rindex(name.upper()) << 7 | name.islower() << 6 | square
                )
        for square in range(24 + 8 * (1 - mover), 32 + 8 * (1 - mover)):
            behind = square_name(square + (-8 if mover else 8))
            if (behind, cells[square]) == (passed, "pP"[mover]) and self.can_pass(
                men, square, 1 - mover
            ):
                men = with_man(without_square(men, square), PASSING << 7 | 1 - mover << 6 | square)
        if "P" in (ranks[0] + ranks[7]).upper() or self.in_check(
            men, self.squares_of(men)[0], 1 - mover
        ):
            raise InputError(
                f"{text!r} is not legal: a pawn is on an end rank, or a king can be taken."
            )
        return men << 1 | mover

    def move_label(self, state: int, move: Move) -> str:
        origin, target, promotion = move
        return square_name(origin) + square_name(target) + LETTERS[promotion].strip(".").lower()
