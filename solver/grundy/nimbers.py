"""The values of impartial games, and how they are added."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import count
from numbers import Integral
from operator import xor
from typing import TypeAlias

from ...graphs.support.types import Fields
from ..labels import Outcome


@dataclass(frozen=True, init=False, repr=False)
class Loopy:
    """The value of a state that has no finite one, because play can loop. This is Smith's rule.

    `^` adds it to a finite value or to another. It is written ∞(0,2), with its exits.

    Examples:
        >>> value = Loopy({0, 2})
        >>> print(value.outcome, value ^ 1, (value ^ 1).outcome)
        win ∞(1,3) draw
    """

    exits: frozenset[int]
    """The finite values that one move can reach."""

    def __init__(self, exits: Iterable[int] = ()) -> None:
        object.__setattr__(self, "exits", frozenset(exits))

    @property
    def outcome(self) -> Outcome:
        """For the mover, "win" if 0 is among the exits, and otherwise "draw"."""
        return "win" if 0 in self.exits else "draw"

    def __xor__(self, other: object) -> "Loopy":
        if isinstance(other, Loopy):
            return Loopy()  # whichever is left, the other still loops
        if isinstance(other, Integral):
            return Loopy(value ^ int(other) for value in self.exits)
        return NotImplemented

    __rxor__ = __xor__

    def __str__(self) -> str:
        return f"∞({','.join(map(str, sorted(self.exits)))})" if self.exits else "∞"

    def __repr__(self) -> str:
        listed = ", ".join(map(str, sorted(self.exits)))
        return f"Loopy({{{listed}}})" if listed else "Loopy()"


Value: TypeAlias = int | Loopy
LETTERS = {"win": "N", "loss": "P", "draw": "D"}  # the next player wins, the previous one, or none


def nim_sum(values: Iterable[Value]) -> Value:
    return reduce(xor, values, 0)


def mex(values: Iterable[Value]) -> int:
    """Return the least whole number that is not among these."""
    taken = set(values)
    return next(number for number in count() if number not in taken)


def value_from(options: Iterable[Value]) -> Value:
    """Return the value of a state whose moves lead to these.

    The mex will do only if every move into a loop can be answered by a move back to it.
    """
    values = set(options)
    least = mex(values)
    if all(least in one.exits for one in values if isinstance(one, Loopy)):
        return least
    return Loopy(one for one in values if isinstance(one, int))


def outcome_of_value(value: Value) -> Outcome:
    return value.outcome if isinstance(value, Loopy) else "win" if value else "loss"


def json_value(value: Value) -> Fields:
    if isinstance(value, Loopy):
        return {"value": "inf", "exits": sorted(value.exits)}
    return {"value": value, "exits": None}
