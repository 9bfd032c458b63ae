"""Which states' values a figure shows, and what its legend says of their colours."""

from collections.abc import Iterable

from ...graphs.support.bounded import sign_of
from ..style import Style
from ..themes import Theme
from .frame import Entry
from .view import Spot, View
from .wording import wording_of


def revealed(spots: Iterable[Spot], style: Style) -> list[bool]:
    gives_results = not style.asks_for("values")
    return [not style.blank or (gives_results and spot.result is not None) for spot in spots]


def outcome_entries(view: View, shown: Iterable[Spot], theme: Theme) -> dict[Entry, bool]:
    """Return an entry for each colour, and whether any of these states has it."""
    wording = wording_of(view)
    tones = [wording.tone(spot, spot.known) for spot in shown if spot.known]
    signs, meanings = set(map(sign_of, tones)), wording.meanings(tones)
    return {Entry(*theme.swatch(sign), words): sign in signs for sign, words in meanings.items()}
