"""The names of moves, as figures show them."""

from collections.abc import Iterable

from ...graphs.support.text import read_number
from ..themes import Theme
from .frame import Entry

WRAP = 20


def move_text(name: str) -> str:
    """Return a move's name so that it cannot be taken for a value.

    >>> move_text("4"), move_text("-1"), move_text("left")
    ('#4', '“-1”', 'left')
    """
    if name.isdecimal():
        return f"#{name}"
    return name if read_number(name[:50]) is None else f"“{name}”"


def move_entries(names: Iterable[str], theme: Theme) -> list[Entry]:
    """Return what a legend says of these names."""
    return [Entry("#", theme.muted, "names a move")] if any(map(str.isdecimal, names)) else []
