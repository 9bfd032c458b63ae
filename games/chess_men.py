"""Chess men as bits, lists of them in one integer, and where each can go.

A *man* takes ten bits: (kind << 7) | (colour << 6) | square, with a1 = 0, b1 = 1 and h8 = 63. Its
*type* is its kind and colour together. A list of *men* runs from the lowest bits up, largest first,
so Black's king and then White's lead, and equal men have one order.

    … | white rook on a1 | white king on e1 | black king on e8
        101 0 000000       111 0 000100       111 1 111100

A set of squares has a bit for each.
"""

from itertools import product

WHITE, BLACK = 0, 1
PASSING, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(1, 8)  # PASSING may be taken en passant
MAN_BITS = 10
MAN = (1 << MAN_BITS) - 1
NO_SQUARE = -1
BITS = [1 << square for square in range(63)] + [-1 << 63]  # h8 is the sign, to fit in 64 bits

# A way is a step across and up. White's pawns take by the first two, and Black's by the next two.
WAYS = [(1, 1), (-1, 1), (-1, -1), (1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)]
WAYS += [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
STRAIGHT, JUMPS = 4, 8  # where those ways begin. A pawn walks by way STRAIGHT + its colour
PIECE_WAYS = {
    KNIGHT: range(JUMPS, len(WAYS)),
    BISHOP: range(STRAIGHT),
    ROOK: range(STRAIGHT, JUMPS),
    QUEEN: range(JUMPS),
}


def man_of(kind: int, colour: int, square: int) -> int:
    return (kind << 7) | (colour << 6) | square


def kind_of(men: int) -> int:
    """Return the kind of a man, or like the next three of the first in a list."""
    return (men >> 7) & 7


def colour_of(men: int) -> int:
    return (men >> 6) & 1


def type_of(men: int) -> int:
    return (men >> 6) & 15


def square_of(men: int) -> int:
    return men & 63


def with_man(men: int, man: int) -> int:
    """Return the list of men with one more, in its place."""
    shift = 0
    while ((men >> shift) & MAN) > man:
        shift += MAN_BITS
    before, after = men & ((1 << shift) - 1), men >> shift
    return before | (((after << MAN_BITS) | man) << shift)


def without_square(men: int, square: int) -> int:
    """Return the list of men without the one on a square, which must be taken."""
    shift = 0
    while square_of(men >> shift) != square:
        shift += MAN_BITS
    before, after = men & ((1 << shift) - 1), men >> (shift + MAN_BITS)
    return before | (after << shift)


def squares_of(men: int) -> tuple[int, int]:
    """Return the squares that are taken, and those that Black takes."""
    taken = black = 0
    while men:
        taken |= BITS[square_of(men)]
        black |= BITS[square_of(men)] if colour_of(men) == BLACK else 0
        men >>= MAN_BITS
    return taken, black


def square_name(square: int) -> str:
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


def way_ranges() -> list[list[int]]:
    """Return for each type its first way, and one past its last."""
    ranges = [[0, 0]] * 16
    for kind, colour in product(range(PASSING, KING + 1), (WHITE, BLACK)):
        ways = PIECE_WAYS.get(kind, range(JUMPS))
        ranges[2 * kind + colour] = [ways.start, ways.stop]
    return ranges


def board_tables() -> tuple[list[list[int]], list[list[int]], list[list[int]]]:
    """Return three tables about an empty board.

    The first has the next square by each way from each square. The others go by two squares: a bit
    for each type that attacks the second from the first, and the set of squares between them.
    """
    next_square = [[NO_SQUARE] * 64 for _ in WAYS]
    attackers = [[0] * 64 for _ in range(64)]
    between = [[0] * 64 for _ in range(64)]
    for (way, (across, up)), origin in product(enumerate(WAYS), range(64)):
        from_afar = sum(0b11 << (2 * kind) for kind, ways in PIECE_WAYS.items() if way in ways)
        types, passed = from_afar, 0
        if way < JUMPS:
            types |= 0b11 << (2 * KING)
        if way < STRAIGHT:
            colour = WHITE if up > 0 else BLACK
            types |= (1 << (2 * PASSING + colour)) | (1 << (2 * PAWN + colour))
        file, rank = origin % 8 + across, origin // 8 + up
        while 0 <= file < 8 and 0 <= rank < 8 and (way < JUMPS or not passed):
            target = 8 * rank + file
            if not passed:
                next_square[way][origin] = target
            attackers[origin][target], between[origin][target] = types, passed
            types, passed = from_afar, passed | (1 << target)
            file, rank = file + across, rank + up
    return next_square, attackers, between
