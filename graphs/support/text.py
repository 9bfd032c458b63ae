"""Numbers as people read and type them."""

import math
from collections.abc import Sequence

from .bounded import Bounded, bounds_of, is_unsettled

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def number_text(value: float, *, signed: bool = False, digits: int = 10) -> str:
    """Return a payoff for people to read. Of one that has bounds, only proved digits are shown.

    >>> number_text(-2.0), number_text(1, signed=True), number_text(math.inf)
    ('−2', '+1', '+∞')
    >>> number_text(Bounded(0.12341, 0.12344)), number_text(Bounded(-1e-12, 1e-11))
    ('0.1234', '≈0')
    """
    if isinstance(value, Bounded):
        return _proved_text(value, signed, digits)
    size = abs(value)
    if size == math.inf:
        text, signed = "∞", True
    elif isinstance(size, float):
        text = f"{size:.{max(digits, min(len(str(int(size))), 10))}g}"
    else:
        text = spelling_of(value) or str(size)
    return ("−" if value < 0 else "+" if signed and value > 0 else "") + text


def short_text(value: float, *, signed: bool = False, digits: int = 4) -> str:
    """Return an expected payoff where there is little room: a long fraction is rounded."""
    if getattr(value, "denominator", 1) >= 10 ** min(digits, 7) and not spelling_of(value):
        return "≈" + number_text(float(value), signed=signed, digits=digits)
    return number_text(value, signed=signed, digits=digits)


def spelling_of(number: object) -> str:
    """Return how a `Typed` number is written, without the time that its module takes to load."""
    return getattr(number, "text", "")


def _proved_text(value: Bounded, signed: bool, digits: int) -> str:
    """Return as many decimals as both bounds round to, or if not even one, the bounds."""
    low, high = bounds_of(value)
    if (text := number_text(low, signed=signed)) == number_text(high, signed=signed) and (
        abs(low) >= 10**digits
    ):
        return text
    finest = max(digits - 1 - math.floor(math.log10(max(abs(low), abs(high)))), 3)
    for places in range(finest, 0, -1):
        rounded = round(low, places)
        # Dropping zeros at the end must not hide how few decimals are known.
        if rounded == round(high, places) and (places > 2 or rounded != round(low, places - 1)):
            if rounded or is_unsettled(value):
                return number_text(rounded, signed=signed, digits=digits) if rounded else "≈0"
            return " to ".join(number_text(end, signed=signed) for end in (low, high))
    ends = math.floor(low * 1000) / 1000, math.ceil(high * 1000) / 1000
    return " to ".join(number_text(end, signed=signed) for end in ends)


def json_number(value: float) -> float | str:
    """Return a payoff as JSON can hold it: an int, a float, "inf" or "-inf"."""
    if abs(value) == math.inf:
        return "inf" if value > 0 else "-inf"
    if isinstance(value, int | float):
        return float(value) if isinstance(value, Bounded) else value
    return int(value) if value == int(value) else float(value)


def read_number(text: str) -> float | None:
    """Return the number that a text spells, or None. NaN is no number.

    >>> [read_number(text) for text in ("+3", " −∞", "2.5", "1/3", "nan")]
    [3, -inf, 2.5, Fraction(1, 3), None]
    """
    text = text.strip().translate({ord("−"): "-", ord("–"): "-", ord("∞"): "inf"})
    if "_" in text:
        return None
    try:
        if "/" in text:
            from fractions import Fraction

            return Fraction(text)  # type: ignore[return-value]
        value = int(text) if text.lstrip("+-").isdigit() else float(text)
    except (ValueError, ZeroDivisionError):
        return None
    return value if value == value else None


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun.

    >>> counted(1, "move"), counted(5478, "ply", "plies")
    ('1 move', '5,478 plies')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def set_text(values: Sequence[object], most: int) -> str:
    """Return some values in braces, with the middle left out if there are more than `most`.

    >>> set_text(range(10), 4)
    '{0, 1, …, 9}'
    """
    shown = values if len(values) <= most else [*values[: most - 2], "…", values[-1]]
    return "{" + ", ".join(map(str, shown)) + "}"


def spreadsheet_text(text: str) -> str:
    """Return a text that a spreadsheet will not take for a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("-1")
    ("'=1+1", '-1')
    """
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and not text[1:].isdigit() else text


def bytes_text(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def duration_text(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds > 100 * 3600:
        return f"{seconds / 86_400:,.0f} days"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
