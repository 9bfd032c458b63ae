"""What figures and pages say of the answer at a state: in a game, a puzzle, or by Grundy values."""

from ...graphs.game import CHANCE, Payoff
from ...graphs.support.bounded import is_unsettled, sign_of
from ...graphs.support.text import short_text
from ...solver.grundy.nimbers import LETTERS, Loopy, Value, outcome_of_value
from ...solver.labels import Worth, shown
from ...solver.words import chance_text, level_words, win_chance
from ..style import Bold
from .view import Arc, Spot, Spots, View

BOLD = {"best": "quickest win or slowest loss", "winning": "every move that keeps the value"}


class Wording:
    """For a game of two players. Texts come in pairs, of which the first is bold."""

    def __init__(self, view: View) -> None:
        self.view = view

    def tone(self, spot: Spot, worth: Worth) -> Payoff:
        """Return the value whose sign gives the colour."""
        return self.view.answer(spot, worth)[0]

    def heading(self, spot: Spot) -> str:
        if spot.result is not None:
            return "finished"
        if self.view.is_relative or self.view.rules.is_puzzle or spot.turn == CHANCE:
            return ""
        return f"{self.view.mover(spot)} to move"

    def card(self, spot: Spot, worth: Worth, compact: bool) -> tuple[str, str]:
        value, said = self.view.answer(spot, worth)
        if self.view.stakes is not None and worth[1] is None:
            chance = win_chance(value, self.view.stakes)
            return short_text(value, signed=True) if chance is None else chance_text(chance), ""
        if compact:  # the sign and the colour say who wins
            said = "endless" if worth[1] is None else f"in {worth[1]:,}" if worth[1] else ""
        number = short_text(value, signed=True, digits=10)
        return number, said.replace(" by endless play", ", endless")

    def cards(self, spots: Spots, compact: bool) -> set[tuple[str, str]]:
        """Return what these cards say, and the usual answers, so that no size gives one away."""
        answers = {(spot.known, spot.mover): spot for spot in spots if spot.known}
        found = {self.card(spot, worth, compact) for (worth, _), spot in answers.items()}
        if self.view.worth_of and self.view.stakes is None:
            usual: list[Worth] = [(1, 9), (-1, 9), *([(0, None)] if spots.back_edges else [])]
            found |= {self.card(spots[0], worth, compact) for worth in usual}
        return found

    def cell(self, spot: Spot, worth: Worth) -> tuple[str, str]:
        number = short_text(self.view.answer(spot, worth)[0], signed=True)
        if self.view.stakes is not None or worth[1] is None:
            return number, ""
        return number, f"in {worth[1]:,}" if worth[1] else "end"

    def sentence(self, spot: Spot, worth: Worth) -> str:
        value, said = self.view.answer(spot, worth)
        digits = 10 if self.view.stakes is None else 4
        return f"{said} ({short_text(value, signed=True, digits=digits)})"

    def gist(self, spot: Spot, arc: Arc | None) -> object:
        """Return what the `page_answer` depends on."""
        return arc.worth if arc else spot.known, spot.mover

    def page_answer(self, spot: Spot, arc: Arc | None) -> tuple[str, int]:
        """Return what a page says of a state or of one of its moves, and the sign of its tone."""
        worth = arc.worth if arc else spot.known
        assert worth
        return self.sentence(spot, worth), sign_of(self.tone(spot, worth))

    def meanings(self, tones: list[Payoff]) -> dict[int, str]:
        """Return what the colour of each sign means, among states of these tones."""
        first, second = self.view.players
        if self.view.stakes is not None:
            doubts = {is_unsettled(value) for value in tones if not sign_of(value)}
            level = level_words(False in doubts, True in doubts)
            if self.view.rules.is_puzzle:
                return {1: "expects to gain", -1: "expects to lose", 0: level}
            return {1: f"{first} is favoured", -1: f"{second} is favoured", 0: level}
        loser = f"{first} loses" if self.view.is_relative else f"{second} wins"
        return {1: f"{first} wins", -1: loser, 0: "draw"}

    def bold(self, bold: Bold) -> str:
        return BOLD[bold] if self.view.stakes is None else "best move"

    def cell_key(self, spots: Spots) -> str:
        return self.key(spots)

    def key(self, spots: Spots) -> str:
        """Return how to read the figures, if that needs saying."""
        stakes = self.view.stakes
        if not (stakes and stakes.win):
            return ""
        if self.view.rules.is_puzzle:
            return "figures are the chance of solving it"
        return f"figures are {self.view.players[0]}'s chance of winning"


class PuzzleWording(Wording):
    """For one player and no dice."""

    def tone(self, spot: Spot, worth: Worth) -> Payoff:
        return 1 if worth[0] > 0 else -1

    def card(self, spot: Spot, worth: Worth, compact: bool) -> tuple[str, str]:
        said = self.view.answer(spot, worth)[1]
        if compact and worth[0] <= 0:
            said = "✗"
        elif compact and worth[1]:
            said = f"in {worth[1]:,}"
        return self._score(worth), said

    def cell(self, spot: Spot, worth: Worth) -> tuple[str, str]:
        distance = shown(self.view.rules, worth)[1]
        return "✗" if worth[0] <= 0 else "∞" if distance is None else f"{distance:,}", ""

    def sentence(self, spot: Spot, worth: Worth) -> str:
        said = self.view.answer(spot, worth)[1]
        return f"{said} ({score})" if (score := self._score(worth)) else said

    def meanings(self, tones: list[Payoff]) -> dict[int, str]:
        return {1: "can be solved", -1: "cannot be solved"}

    def bold(self, bold: Bold) -> str:
        return "a shortest solution" if bold == "best" else "every move that keeps it solvable"

    def cell_key(self, spots: Spots) -> str:
        return "figures are moves to a solution"

    def _score(self, worth: Worth) -> str:
        return "" if worth[0] in (-1, 0, 1) else short_text(worth[0], signed=True, digits=10)


class GrundyWording(Wording):
    def card(self, spot: Spot, worth: Worth, compact: bool) -> tuple[str, str]:
        return self._named(spot.grundy), ""

    def cards(self, spots: Spots, compact: bool) -> set[tuple[str, str]]:
        return {self.card(spot, (0, None), compact) for spot in spots}

    def cell(self, spot: Spot, worth: Worth) -> tuple[str, str]:
        return self._text(spot.grundy), ""

    def gist(self, spot: Spot, arc: Arc | None) -> object:
        return bool(arc), arc.grundy if arc else spot.grundy

    def page_answer(self, spot: Spot, arc: Arc | None) -> tuple[str, int]:
        said, sign = super().page_answer(spot, arc)
        return f"leaves {self._named(arc.grundy)}" if arc else said, sign

    def sentence(self, spot: Spot, worth: Worth) -> str:
        meaning = {1: "the mover wins", -1: "the mover loses", 0: "a draw"}[sign_of(worth[0])]
        return f"{self.card(spot, worth, False)[0]}: {meaning}"

    def meanings(self, tones: list[Payoff]) -> dict[int, str]:
        if self.view.pn:
            return {1: "N: the next player wins", -1: "P: the previous player wins", 0: "D: draw"}
        return {1: "mover wins", -1: "value 0: mover loses", 0: "draw"}

    def bold(self, bold: Bold) -> str:
        return "winning move of the marked sum" if self.view.tokens else "winning move"

    def key(self, spots: Spots) -> str:
        has_loopy = any(isinstance(spot.grundy, Loopy) for spot in spots)
        return "∞( ) is loopy, with its exits" if has_loopy and not self.view.pn else ""

    def _named(self, value: Value) -> str:
        return self._text(value) if self.view.pn else f"g = {value}"

    def _text(self, value: Value) -> str:
        return LETTERS[outcome_of_value(value)] if self.view.pn else str(value)


def wording_of(view: View) -> Wording:
    if view.values is not None:
        return GrundyWording(view)
    return PuzzleWording(view) if view.rules.is_puzzle and view.stakes is None else Wording(view)
