"""The card that shows a state in a graph: who moves, its board, and its value."""

from functools import cached_property
from math import hypot

from ...graphs.game import CHANCE
from ...graphs.support.text import counted
from ...solver.labels import Worth
from ..formats.canvas import RING
from ..formats.parts import Part, in_line, stacked, words
from ..geometry import Size
from ..style import Style
from .boards import Boards, turns_names
from .pointers import Pointers
from .splitting import Portion
from .view import Spot, Spots, View
from .wording import wording_of


class Cards:
    def __init__(
        self, view: View, spots: Spots, style: Style, pointers: Pointers, compact: bool
    ) -> None:
        self.view, self.spots, self.style, self.compact = view, spots, style, compact
        self.pointers, self.wording = pointers, wording_of(view)
        self._sizes: dict[tuple[int, int], Size] = {}
        self.theme = style.theme_for(view.rules.players)
        self.pictures = [None if style.omits("boards") else view.board(spot) for spot in spots]
        self.boards = Boards(self.pictures, view.rules.players, style, 10 if compact else 12)
        self._states = [self._state(number) for number in range(len(spots))]

    def part(self, number: int, revealed: bool, portion: Portion) -> Part:
        spot, muted = self.spots[number], self.theme.muted
        rows = [self.pointers.note(number, self.theme), words(self.wording.heading(spot), muted)]
        rows += [Part(0, 2), self._states[number]]
        if spot.hidden:
            more = f"{spot.hidden:,} more" if self.compact else counted(spot.hidden, "more move")
            rows += [Part(0, 1), words(f"⋯ {more}", muted)]
        if spot.known and not self.style.omits("values"):
            html = self._answer(spot, spot.known).html if revealed else ""
            is_short = self.view.stakes is not None and spot.result is None
            room = self._chance_room if is_short else self._answer_room
            rows += [Part(0, 2), room._replace(html=html)]
        return stacked([*rows, portion.reference(number, self.theme.ink)])

    def is_round(self, number: int) -> bool:
        return self.spots[number].turn == CHANCE and self.spots[number].result is None

    def inner_size(self, number: int, portion: Portion) -> Size:
        key = number, len(portion.references.get(number, ()))
        if key not in self._sizes:
            width, height = self.part(number, False, portion).size
            if self.is_round(number):
                self._sizes[key] = (diameter := hypot(width, height) + 2), diameter
            else:
                more = (7, 5) if self.compact else (12, 9)
                self._sizes[key] = width + more[0], height + more[1]
        return self._sizes[key]

    def size(self, number: int, portion: Portion) -> Size:
        ring = 0 if self.spots[number].result is None else 2 * RING
        width, height = self.inner_size(number, portion)
        return width + ring, height + ring

    def _state(self, number: int) -> Part:
        spot, board = self.spots[number], self.pictures[number]
        is_asked = self.style.asks_for("boards") and number > 0
        label = Part()
        if self.style.names or not board:
            size = 10 if board else 11 if self.compact else 13
            label = words(self.view.rules.label(spot.state) or " ", self.theme.ink, size, "b")
        label = label.emptied() if is_asked else label
        if not board:
            return label
        coordinates = number == 0 or (turns_names(self.pictures[0]) and bool(spot.arcs))
        part = self.boards.part(board, coordinates=coordinates, emptied=is_asked)
        return stacked([part, Part(0, 2), label]) if label.height else part

    def _answer(self, spot: Spot, worth: Worth) -> Part:
        is_odds = self.view.stakes is not None and worth[1] is None
        return self._written(self.wording.card(spot, worth, self.compact), is_odds)

    def _written(self, texts: tuple[str, str], is_large: bool = False) -> Part:
        size, ink = 10 if self.compact else 11, self.theme.ink
        if is_large:
            return words(texts[0], ink, size + 1, "b")
        return in_line([words(texts[0], ink, size, "b"), words(texts[1], ink, size, wrap=200)])

    @cached_property
    def _chance_room(self) -> Part:
        playing = [spot for spot in self.spots if spot.result is None]
        sizes = [self._answer(spot, spot.known).size for spot in playing if spot.known]
        return Part(*map(max, zip(*sizes, strict=True)))

    @cached_property
    def _answer_room(self) -> Part:
        """One size for every answer, so that it gives none away."""
        parts = list(map(self._written, self.wording.cards(self.spots, self.compact)))
        return Part(max(part.width for part in parts), max(part.height for part in parts))
