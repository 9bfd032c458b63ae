"""A state's *kind*: its turn and its result, in one small integer.

The low bits are the turn, with room for more than two. The rest is the place of the result in the
store's list of payoffs, which is 0 while play goes on. No other file knows this. The functions work
in Python, in kernels and on whole NumPy arrays.
"""

from ..game import MIN
from ..kernels.arrays import Array
from ..kernels.primitives import helper

TURN_BITS = 2
TURN_MASK = (1 << TURN_BITS) - 1


def kind_of(payoff_place: int | Array, turn: int | Array) -> int | Array:
    return (payoff_place << TURN_BITS) | turn


def largest_kind(payoffs: int) -> int:
    """Return the largest kind that a list of so many payoffs can give."""
    return kind_of(payoffs - 1, TURN_MASK)


@helper
def turn_of(kind: int) -> int:
    return kind & TURN_MASK


@helper
def payoff_place_of(kind: int) -> int:
    return kind >> TURN_BITS


@helper
def is_finished(kind: int) -> bool:
    return kind > TURN_MASK


@helper
def side_of(kind: int) -> int:
    """Return the sign of the values that favour the mover: -1 for MIN, and otherwise 1."""
    return -1 if (kind & TURN_MASK) == MIN else 1
