"""Numbers as people read and type them."""

import math
from collections.abc import Sequence

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def number_text(value: float, *, signed: bool = False) -> str:
    """Return a payoff for people to read.

    >>> number_text(-2.0), number_text(1, signed=True), number_text(math.inf)
    ('−2', '+1', '+∞')
    """
    size = abs(value)
    if size == math.inf:
        digits, signed = "∞", True
    else:
        digits = f"{size:.10g}" if isinstance(size, float) else str(size)
    return ("−" if value < 0 else "+" if signed and value > 0 else "") + digits


def json_number(value: float) -> float | str:
    """Return a payoff as JSON can hold it: an int, a float, "inf" or "-inf"."""
    if abs(value) == math.inf:
        return "inf" if value > 0 else "-inf"
    if isinstance(value, int | float):
        return value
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
