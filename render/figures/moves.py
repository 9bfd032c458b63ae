"""The names of moves, as figures show them."""

from collections.abc import Iterable

from ...graphs.support.text import read_number, short_text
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


def with_chance(name: str, chance: float | None) -> str:
    """Return what is written on an outcome's edge: any name, and its probability."""
    if chance is None:
        return name
    return f"{name}: {short_text(chance, digits=3)}" if name else short_text(chance, digits=3)


def move_entries(names: Iterable[str], theme: Theme) -> list[Entry]:
    """Return what a legend says of these names."""
    return [Entry("#", theme.muted, "names a move")] if any(map(str.isdecimal, names)) else []
