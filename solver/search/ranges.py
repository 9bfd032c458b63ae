"""Ranges of one unknown, and a number that finds the range over which a search goes one way."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import ceil, floor, inf
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple, TypeVar

from ...graphs.game import Payoff
from ...graphs.support.text import number_text
from ...graphs.support.typed import Typed, as_decimal

T = TypeVar("T")


class Range(NamedTuple):
    """An interval of the real numbers.

    >>> str(Range("x", 2, 3, False, True)), str(Range("x", 2)), Range("x", 2, 3).example
    ('2 < x ≤ 3', 'x > 2', Fraction(5, 2))
    """

    name: str
    low: Payoff = -inf
    high: Payoff = inf
    has_low: bool = False
    has_high: bool = False

    def __contains__(self, x: Any) -> bool:
        is_end = (self.has_low and x == self.low) or (self.has_high and x == self.high)
        return is_end or self.low < x < self.high

    def __str__(self) -> str:
        low, high = (number_text(as_decimal(end)) for end in (self.low, self.high))
        above, below = "≤" if self.has_low else "<", "≤" if self.has_high else "<"
        if self.low == self.high:
            return f"{self.name} = {low}"
        if self.high == inf:
            sign = "≥" if self.has_low else ">"
            return f"any {self.name}" if self.low == -inf else f"{self.name} {sign} {low}"
        return f"{'' if self.low == -inf else f'{low} {above} '}{self.name} {below} {high}"

    @property
    def is_empty(self) -> bool:
        return self.low == self.high and not (self.has_low and self.has_high)

    @property
    def example(self) -> Any:
        """A simple number, inside the range if it has an inside."""
        if self.low == self.high:
            return self.low
        if self.low == -inf:
            return 0 if self.high == inf else ceil(self.high) - 1
        step: Any = 1
        while (inside := (floor(self.low / step) + 1) * step) >= self.high:
            step = Fraction(step, 2)
        return inside if step == 1 else as_decimal(inside)

    def up_to(self, other: "Range") -> "Range":
        return self._replace(high=other.high, has_high=other.has_high)


def joined(ranges: Iterable[Range]) -> list[Range]:
    """Return the same values in the fewest ranges. They come in order."""
    found: list[Range] = []
    for one in ranges:
        if found and found[-1].high == one.low and (found[-1].has_high or one.has_low):
            found[-1] = found[-1].up_to(one)
        else:
            found.append(one)
    return found


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[["Linear", Any], bool]:
    def compare(self: "Linear", other: Any) -> bool:
        if not isinstance(other, int | float | Fraction):
            return NotImplemented
        if isinstance(other, float) and abs(other) == inf:
            return holds(0, other)
        slope, constant = line_of(other)
        if slope != self.slope:
            self.turns.add((constant - self.constant) / (self.slope - slope))
        return holds(_plain(self), _plain(other))

    return compare


class Linear(Typed):
    """slope × x + constant, at one value of x.

    A search can use it as any other number. Each comparison records the x at which it would turn
    out otherwise, so between the nearest two of those the search takes just the same steps.
    """

    text = ""  # it is `Typed` only so that Python asks it first, in sums with typed odds
    name: str
    slope: Fraction
    constant: Fraction
    turns: set[Any]

    @staticmethod
    def unknown(name: str, x: Any) -> "Linear":
        made = Linear(x)
        made.name, made.slope, made.constant, made.turns = name, Fraction(1), Fraction(0), set()
        return made

    @property
    def formula(self) -> str:
        """Such as "x" or "0.5x + 3"."""
        slope, constant = (number_text(as_decimal(n)) for n in (self.slope, abs(self.constant)))
        term = (
            self.name
            if self.slope == 1
            else f"{f'({slope})' if '/' in slope else slope}{self.name}"
        )
        return f"{term} {'+' if self.constant > 0 else '−'} {constant}" if self.constant else term

    def __add__(self, other: Any) -> Any:
        if isinstance(other, float) and abs(other) == inf:
            return other
        slope, constant = line_of(other)
        value = _plain(self) + Fraction(other)
        return self._made(value, self.slope + slope, self.constant + constant)

    def __mul__(self, other: Any) -> Any:
        factor = Fraction(other)  # a probability, which x is never in
        return self._made(_plain(self) * factor, self.slope * factor, self.constant * factor)

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / Fraction(other))

    def __hash__(self) -> int:  # type: ignore[override]
        return super().__hash__()

    __radd__, __rmul__ = __add__, __mul__
    __eq__, __ne__ = _comparison(eq), _comparison(ne)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (lt, le, gt, ge))

    def _made(self, value: Fraction, slope: Fraction, constant: Fraction) -> Fraction:
        if not slope:
            return value
        made = Linear(value)
        made.name, made.slope, made.constant, made.turns = self.name, slope, constant, self.turns
        return made


def _plain(number: Any) -> Any:
    return Fraction(number) if isinstance(number, Linear) else number


def line_of(value: Any) -> tuple[Any, Any]:
    """Return a value's slope and constant."""
    if isinstance(value, Linear):
        return value.slope, value.constant
    return 0, value if abs(value) == inf else Fraction(value)


def pieces(whole: Range, run: Callable[[Linear], T]) -> Iterator[tuple[Range, T]]:
    """Yield, in order, each range over which a function takes the same steps, and its result."""
    pending: list[tuple[Range, list[T]]] = [(whole, [])]
    while pending:
        part, results = pending.pop()
        if results:
            yield part, results[0]
        elif not part.is_empty:
            x = Linear.unknown(part.name, at := part.example)
            result, own = run(x), part
            for turn in x.turns:
                if turn == at:
                    own = Range(part.name, at, at, True, True)
                elif turn in own and turn < at:
                    own = own._replace(low=turn, has_low=False)
                elif turn in own:
                    own = own._replace(high=turn, has_high=False)
            above = part._replace(low=own.high, has_low=not own.has_high)
            below = part._replace(high=own.low, has_high=not own.has_low)
            pending += [(above, []), (own, [result]), (below, [])]
