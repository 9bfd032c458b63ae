"""Where a sequence begins to repeat."""

from collections.abc import Sequence

FEWEST, SHARE = 4, 10  # repeated values that count for anything; and one in so many of all


def period_of(values: Sequence[object]) -> tuple[int, int] | None:
    """Return the period that explains the most values, and the index from which it holds.

    It must be seen twice over, and for a tenth of the sequence, or it may be chance.

    >>> period_of([7, 0, 1, 0, 1, 0, 1, 0]), period_of([0, 1, 2, 3, 4, 4])
    ((2, 1), None)
    """
    backwards, best = values[::-1], None
    least = max(FEWEST, len(values) // SHARE)
    # As in Knuth, Morris and Pratt's search: the longest border of each beginning of `backwards`.
    borders = [0] * (len(values) + 1)
    for length in range(2, len(values) + 1):
        border = borders[length - 1]
        while border and backwards[border] != backwards[length - 1]:
            border = borders[border]
        border = borders[length] = border + (backwards[border] == backwards[length - 1])
        if border >= max(least, length - border):
            best, least = (length - border, len(values) - length), border + 1
    return best
