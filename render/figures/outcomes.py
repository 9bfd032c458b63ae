"""Which states' values a figure shows, and what its legend says of their colours."""

from collections.abc import Iterable

from ...graphs.support.bounded import is_unsettled, sign_of
from ...solver.words import level_words
from ..style import Style
from ..themes import Theme
from .frame import Entry
from .view import Spot, View


def revealed(spots: Iterable[Spot], style: Style) -> list[bool]:
    gives_results = not style.asks_for("values")
    return [not style.blank or (gives_results and spot.result is not None) for spot in spots]


def outcome_entries(view: View, shown: Iterable[Spot], theme: Theme) -> dict[Entry, bool]:
    """Return an entry for each colour, and whether any of these states has it."""
    first, second = view.players
    values = [view.answer(spot, spot.known)[0] for spot in shown if spot.known]
    signs = set(map(sign_of, values))
    loser = f"{first} loses" if view.is_relative else f"{second} wins"
    meanings = {1: f"{first} wins", -1: loser, 0: "draw"}
    if view.stakes is not None:
        doubts = {is_unsettled(value) for value in values if not sign_of(value)}
        level = level_words(False in doubts, True in doubts)
        meanings = {1: f"{first} is favoured", -1: f"{second} is favoured", 0: level}
    return {Entry(*theme.swatch(sign), words): sign in signs for sign, words in meanings.items()}
