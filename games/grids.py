"""Rectangular boards, with cells numbered row by row: labels, lines and symmetries."""

from collections.abc import Sequence

from ..graphs.errors import InputError
from ..graphs.game import Rows


def require_fit(width: int, height: int) -> None:
    """Refuse a board whose two bitboards and turn would not fit in 63 bits."""
    if width * height > 31:
        raise InputError(f"A {width}×{height} board is too big. Use at most 31 cells.")


def grid_label(rows: Rows) -> str:
    """Return a board as one line.

    >>> grid_label([["", "O"], ["X", ""]])
    '.O/X.'
    """
    return "/".join("".join(cell or "." for cell in row) for row in rows)


def grid_cells(text: str, width: int, height: int, men: str) -> str:
    """Return a label's cells, row by row. Raises `ValueError` if it is no such board."""
    rows = text.split("/")
    if [len(row) for row in rows] != [width] * height or set(text) - set(men + "./"):
        raise ValueError(text)
    return "".join(rows)


def symmetries(width: int, height: int) -> list[list[int]]:
    """Return each reflection and rotation, the identity first, as the cell where each cell goes.

    >>> symmetries(2, 1)
    [[0, 1], [1, 0], [0, 1], [1, 0]]
    """
    images = [
        [(row, column) for row in range(height)[::down] for column in range(width)[::across]]
        for down in (1, -1)
        for across in (1, -1)
    ]
    if width == height:
        images += [[(column, row) for row, column in image] for image in images]
    return [[row * width + column for row, column in image] for image in images]


def least_image(bits: int, planes: int, images: Sequence[Sequence[int]]) -> int:
    """Return the least of a board's images. `planes` has a bit where each bitboard begins."""
    least = bits
    for image in images:
        moved = 0
        for cell in range(len(image)):
            moved |= ((bits >> cell) & planes) << image[cell]
        least = min(least, moved)
    return least


def lines(width: int, height: int, length: int) -> list[int]:
    """Return every row, column and diagonal of this length, as a bit for each of its cells.

    >>> lines(3, 1, 2)
    [3, 6]
    """
    return sorted(
        {
            sum(1 << ((row + i * down) * width + column + i * across) for i in range(length))
            for row in range(height)
            for column in range(width)
            for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
            if row + (length - 1) * down < height and 0 <= column + (length - 1) * across < width
        }
    )


def cell_name(cell: int, width: int, height: int) -> str:
    """Return a cell's name as in chess, where "a1" is at the bottom left.

    >>> cell_name(0, 3, 3)
    'a3'
    """
    return f"{chr(ord('a') + cell % width)}{height - cell // width}"
