"""Fractions that are shown as they were typed."""

from fractions import Fraction
from numbers import Rational

from .types import Data

PLACES = 10


class Typed(Fraction):
    """An exact number that keeps its spelling. Sums and products of decimals are decimals too.

    >>> (2 * typed("0.9") + 3 * typed("10%")).text, typed("2/6").text, typed("2/6") * 2
    ('2.1', '2/6', Fraction(2, 3))
    """

    spelling = ""

    @property
    def text(self) -> str:
        """Without its sign."""
        whole, rest = divmod(abs(self.numerator) * 10**PLACES // self.denominator, 10**PLACES)
        return self.spelling or f"{whole}.{rest:0{PLACES}}".rstrip("0").rstrip(".")

    def __add__(self, other: Fraction) -> Fraction:  # type: ignore[override]
        return self._alike(super().__add__(other))

    def __mul__(self, other: Fraction) -> Fraction:  # type: ignore[override]
        return self._alike(super().__mul__(other))

    __radd__, __rmul__ = __add__, __mul__  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(Fraction(self))

    def _alike(self, result: Fraction) -> Fraction:
        return result if "/" in self.spelling else as_decimal(result)


def typed(text: str) -> Typed:
    """Return a decimal, a fraction or a percentage."""
    text = "".join(text.split())
    number = Typed(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    number.spelling = text.lstrip("+-")
    return number


def as_decimal(number: Data) -> Data:
    """Return the same number, to be shown as a decimal if that is exact and short."""
    is_short = isinstance(number, Rational) and 10**PLACES % number.denominator == 0
    return Typed(number) if is_short else number
