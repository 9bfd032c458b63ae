"""Values that know how soon they come, for a search that prefers a quick win.

They are pairs, which compare by value and then by haste, so the algorithms take them as they are.
"""

from math import inf
from typing import Any, NamedTuple

from ...graphs.game import MAX, MIN, Payoff
from ...graphs.support.text import short_text
from ..labels import hurries

NEVER = inf  # the ply at which an estimate or a repeat finishes the game


class Timed(NamedTuple):
    value: Payoff
    haste: float  # the ply of the finish, which counts against whoever hurries


LOWEST, HIGHEST = Timed(-inf, -inf), Timed(inf, inf)


def later(timed: Timed, plies: float, endless: Payoff) -> Timed:
    """Return a value as it is if it comes so many plies later."""
    lean = hurries(MAX, timed.value, endless) - hurries(MIN, timed.value, endless)
    return Timed(timed.value, timed.haste - lean * plies) if lean else timed


def plain(value: Any) -> Payoff:
    return value.value if isinstance(value, Timed) else value


def value_text(value: Any) -> str:
    """Return a search's value for people to read.

    >>> value_text(Timed(1, -3)), value_text(Timed(0, 0)), value_text(-2), value_text(23 / 3)
    ('1 in 3', '0', '−2', '≈7.667')
    """
    is_dated = isinstance(value, Timed) and 0 < abs(value.haste) < NEVER
    number = plain(value)
    text = getattr(number, "formula", "") or short_text(number, digits=10)
    if isinstance(number, float) and float(f"{number:.9g}") != float(f"{number:.12g}"):
        text = f"≈{short_text(number)}"
    return text + (f" in {abs(value.haste)}" if is_dated else "")
