"""The strategy of a game in which marks are placed, as rings of boards.

Each board shows one of the opponent's moves together with the reply, so a player finds their way
outwards without reading a move's name. No board is turned from the one before it.
"""

import math
from collections import Counter
from dataclasses import dataclass, field

from ...graphs.board import Board, Cell, marks_of
from ...graphs.support.notes import note_once
from ...solver.strategy import strategy_in
from ..formats.canvas import smallest_text
from ..formats.parts import Part, stacked, words
from ..formats.text import text_size
from ..geometry import Route
from ..layouts.rings import Rings
from .boards import Boards, changed_cells
from .frame import LEGIBLE, Entry, Frame
from .graph import GraphFigure
from .view import Spot

FEWEST = 16  # states, under which a graph is as clear


@dataclass(eq=False)
class Card:
    spot: Spot
    board: Board
    theirs: set[Cell]
    reply: set[Cell]
    ring: int = 0
    children: list[int] = field(default_factory=list)
    same_as: "Card | None" = None


class NoPosterError(Exception):
    """Some move does more than place a mark, or the players do not take turns."""


@dataclass
class PosterFigure:
    graph: GraphFigure

    def __post_init__(self) -> None:
        self.view, self.style = self.graph.view, self.graph.style
        strategy = strategy_in(self.view.plan)
        assert strategy
        self.player = strategy.player

    def parts(self) -> list[str]:
        """Return the poster, or the graph where that would not do."""
        style, view, graph = self.style, self.view, self.graph
        is_plain = not (style.blank or style.direction or "boards" in style.hidden)
        is_plain &= not (style.highlight or style.annotate or view.stakes or view.best)
        if not is_plain or view.depth is not None or len(graph.spots) < FEWEST:
            return graph.parts()
        try:
            poster = self._source(self._cards())
        except NoPosterError:
            return graph.parts()
        if smallest_text(poster) < LEGIBLE <= min(map(smallest_text, graph.parts())):
            note_once(
                "The poster is too large for that space, so the strategy is drawn as a graph."
            )
            return graph.parts()
        return [poster]

    def frames(self) -> list[str]:
        return self.graph.frames()

    def _cards(self) -> list[Card]:
        """Return the cards from the middle outwards. One that repeats another has no children."""
        view = self.view
        cards = [self._card(view.spot(view.rules.origin(view.at), 0), None)]
        firsts = {view.key(cards[0].spot): cards[0]}
        for card in cards:  # grows
            if card.same_as:
                continue
            replies = {view.key(spot): spot for spot in reversed(self._onward(card.spot))}
            for spot in reversed(replies.values()):
                child = self._card(spot, card)
                child.ring = card.ring + 1
                first = firsts.setdefault(view.key(child.spot), child)
                if first is not child and child.spot.result is None:
                    child.same_as = first
                card.children.append(len(cards))
                cards.append(child)
        return cards

    def _card(self, spot: Spot, parent: Card | None) -> Card:
        board = self._board(spot)
        theirs = _placed(parent.board, board) if parent else set()
        if spot.result is not None or (not parent and not self._is_ours(spot)):
            return Card(spot, board, theirs, set())
        if not self._is_ours(spot):
            raise NoPosterError
        (after,) = self._onward(spot)
        if after.result is None and self._is_ours(after):
            raise NoPosterError
        return Card(after, self._board(after), theirs, _placed(board, self._board(after)))

    def _onward(self, spot: Spot) -> list[Spot]:
        return [self.view.spot(child, spot.depth + 1) for _, child in self.view.moves(spot)]

    def _is_ours(self, spot: Spot) -> bool:
        return (spot.turn if spot.mover is None else spot.mover) == self.player

    def _board(self, spot: Spot) -> Board:
        if not (board := self.view.board(spot)) or board.links:
            raise NoPosterError
        return board

    def _source(self, cards: list[Card]) -> str:
        theme, ring_of = self.graph.theme, [card.ring for card in cards]
        painters = [
            Boards((card.board for card in cards), self.view.rules.players, self.style, font)
            for font in _fonts(ring_of)
        ]
        firsts = {card.same_as for card in cards}
        numbers = {card: n for n, card in enumerate(filter(firsts.__contains__, cards), 1)}
        parts = [self._part(card, painters[card.ring], numbers) for card in cards]
        diameters = [
            math.hypot(*boards.part(cards[0].board).size) + boards.font for boards in painters
        ]
        rings = Rings([card.children for card in cards], ring_of, diameters)
        legend = self._legend(cards, painters[0], bool(numbers))
        frame = Frame(self.style, theme, legend, font=max(10, round(rings.size[0] / 85)))
        canvas = frame.canvas(rings.size)
        for ring, radius in enumerate(rings.radii[1:], 1):  # a band for each round of moves
            band = {"color": theme.draw_fill, "penwidth": str(diameters[ring] // 2)}
            canvas.shape(f"ring{ring}", rings.centre(0), (2 * radius,) * 2, shape="ellipse", **band)
        for number, (card, part) in enumerate(zip(cards, parts, strict=True)):
            line, fill = theme.of_value(self._value(card))
            look = {"shape": "ellipse", "style": "filled", "color": line}
            look["fillcolor"] = fill if self._value(card) else theme.paper
            look["penwidth"] = "1.2" if card.spot.result is None else "3.5"
            size = diameters[card.ring], diameters[card.ring]
            canvas.put(f"n{number}", rings.centre(number), part, size, **look)
        for number, card in enumerate(cards):
            for child in card.children:
                route = Route([rings.stroke(number, child)])
                colour = theme.of_value(self._value(cards[child]))[0]
                canvas.edge(f"n{number}", f"n{child}", route, color=colour, penwidth="1.8")
        return canvas.source

    def _part(self, card: Card, boards: Boards, numbers: dict[Card, int]) -> Part:
        theme, tag = boards.theme, ""
        if card.same_as:
            tag = f"→ {numbers[card.same_as]}"
        elif card in numbers:
            tag = str(numbers[card])
        tints = dict.fromkeys(card.theirs, boards.tint(1 - self.player))
        board = boards.part(card.board, tints=tints, solid=card.reply)
        room = text_size("0", boards.font, "b")[1]
        number = words(tag, theme.ink, boards.font, "b")._replace(height=room)
        return stacked([Part(0, room), board, number])

    def _value(self, card: Card) -> float:
        assert card.spot.worth
        return self.view.answer(card.spot, card.spot.worth)[0]

    def _legend(self, cards: list[Card], boards: Boards, repeats: bool) -> list[Entry]:
        theme, players = boards.theme, self.view.players
        own, other = players[self.player], players[1 - self.player]
        signs = {(value > 0) - (value < 0) for value in map(self._value, cards)}
        meanings = {1: f"{players[0]} wins", -1: f"{players[1]} wins", 0: "draw"}
        entries = [
            Entry("■", boards.tint(1 - self.player), f"if {other} plays here,"),
            Entry("■", theme.of_player(self.player)[0], f"{own} answers here"),
            *(Entry("○", theme.swatch(n)[1], words) for n, words in meanings.items() if n in signs),
            Entry("◎", theme.muted, "a thick rim ends the game"),
        ]
        if repeats:
            entries.append(Entry("→ 1", theme.ink, "go on from board 1"))
        if self.view.rules.symmetry:
            entries.append(Entry("≅", theme.muted, "turn or mirror your board to match"))
        return entries


def _fonts(ring_of: list[int]) -> list[int]:
    """Return a size for each ring's boards. Those inside the fullest ring can be larger."""
    counts = Counter(ring_of)
    fullest, most = counts.most_common(1)[0]
    zooms = (
        min((most / counts[n]) ** 0.4, 1 + most / 45, 2.2) if n < fullest else 1 for n in counts
    )
    return [round(12 * zoom) for zoom in zooms]


def _placed(before: Board, after: Board) -> set[Cell]:
    changed = changed_cells(before, after)
    if len(changed) != 1 or marks_of(before).get(next(iter(changed))) != "":
        raise NoPosterError
    return changed
