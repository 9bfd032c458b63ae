"""The page of a solution."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from ...graphs.board import Board, owner_of
from ...graphs.errors import InputError, RefusedError, TooLargeError, option
from ...graphs.game import CHANCE, Move, State
from ...graphs.support.types import Fields
from ...solver.labels import regret
from ...solver.words import chance_text
from ..figures.boards import is_figure
from ..figures.graph import GraphFigure
from ..figures.view import Arc, Spot, Spots, View
from ..figures.waves import waves
from ..figures.wording import wording_of
from ..formats.layout import inline_svg, run_graphviz
from ..limits import PAGE_NODES
from ..style import Style
from .page import legend_html, page, picture_style

MOST_UNFOLDED = 60_000, 400_000  # states and moves, with symmetric ones apart
IMAGES = 4  # of a state, as a guess that spares a hopeless try


def solution_page(view: View, style: Style) -> str:
    if not view.worth_of:
        raise InputError("A page shows a solution or a search. Solve the game first.")
    spots = view.for_page()
    played = _unfolded(view, spots)
    data = _Rows(view).of(played or spots)
    data |= {"dice": view.stakes is not None}
    data |= {"turns": view.rules.symmetry and not played, "clipped": any(s.hidden for s in spots)}
    most, svg, legend = style.max_nodes or PAGE_NODES, "", ""
    figure = GraphFigure(replace(view, most=None), picture_style(style)._replace(max_nodes=most))
    try:
        svg = inline_svg(run_graphviz(figure.parts(marks_bold=False), "svg")[0])
    except TooLargeError:
        data["missing"] = (
            f"The graph, of {len(spots):,} states, is too large for this page to draw. "
            f"To have it, make the page with {option('depth')} or a higher {option('max_nodes')}."
        )
    else:
        if view.stakes is None:
            data["waveOf"], data["waves"] = waves(view, spots)
        else:  # there is no replay, but values can still be hidden
            data["waveOf"], data["waves"] = [int(s.result is None) for s in spots], ["", ""]
        numbers = {view.key(spot): number for number, spot in enumerate(spots)}
        data["nodeOf"] = [numbers.get(view.key(spot)) for spot in played or spots]
        entries = figure.legend(blank=False)[0]
        legend = legend_html(style, entries, set(entries) - set(figure.legend(blank=True)[0]))
    return page("solution", _title(view), style, view.rules.players, data, svg, legend)


def served_page(view: View, style: Style) -> str:
    """Return a page that has only the start, and asks its server for `position_data`."""
    data = position_data(view, None, view.rules.start, [])
    return page("served", _title(view), style, view.rules.players, data)


def position_data(
    view: View, at: str | None, state: State, line: list[tuple[Move, State]]
) -> Fields:
    """Return what a page shows at the end of a line of play, from the state labelled `at`."""
    rules, states = view.rules, [state, *(child for _, child in line)]
    view = replace(view, at=states[-1], depth=1, unfolded=True, plies_before=len(line))
    is_rolled = bool(line) and rules.examine(states[-2], most=1)[0] == CHANCE
    way = {"at": at, "path": rules.move_labels(state, line), "rolled": is_rolled}
    return _Rows(view).of(view.for_page()) | way | {"dice": view.stakes is not None}


def _title(view: View) -> str:
    return f"{type(view.rules.game).__name__}, solved"


def _unfolded(view: View, spots: Spots) -> Spots | None:
    """Return the states in every orientation that play reaches, so that no move turns the board."""
    states, moves = MOST_UNFOLDED
    if view.rules.symmetry and IMAGES * len(spots) < states and IMAGES * len(spots.edges) < moves:
        with suppress(RefusedError):
            return replace(view, unfolded=True).spots(states, "", moves)
    return None


class _Shared(dict[Any, int]):
    """Numbers what many states have in common."""

    def number(self, thing: Hashable) -> int:
        return self.setdefault(thing, len(self))


class _Rows:
    """States as compact rows, which refer to texts, marks, answers and kinds of board by number."""

    def __init__(self, view: View) -> None:
        self.view, self.rules = view, view.rules
        self.texts, self.marks, self.answers, self.grounds = (_Shared() for _ in range(4))
        self.extras = _Shared()
        self.wording, self._said = wording_of(view), dict[object, int]()

    def of(self, spots: Spots) -> Fields:
        states = list(map(self._row, spots))
        names = "texts", "marks", "answers", "grounds", "extras"
        shared = {name: list(getattr(self, name)) for name in names}
        is_wooden = any(is_figure(mark) for mark, _ in self.marks)
        return {"states": states, "players": self.view.players, "wooden": is_wooden, **shared}

    def _row(self, spot: Spot) -> tuple[Any, ...]:
        rules = self.rules
        board, mover = self.view.board(spot) or Board(()), spot.mover or spot.turn
        cells, arcs = self._cells(board), spot.arcs
        if spot.turn != CHANCE:
            arcs = sorted(arcs, key=lambda arc: (not arc.best, regret(rules, spot.turn, arc.worth)))  # type: ignore[arg-type]
        moves = [
            (
                self.texts.number(rules.move_label(spot.state, arc.move)),
                arc.target,
                self._answer(spot, arc),
                int(arc.best),
                *self._extra(spot, cells, arc),
            )
            for arc in arcs
        ]
        ground: tuple[Any, ...] = board.files, board.ranks, board.links, board.trays
        number = self.grounds.number((*map(tuple, ground), board.chequered))
        answer = self._answer(spot)
        return rules.label(spot.state), cells, number, mover, answer, moves, spot.hidden

    def _extra(self, spot: Spot, cells: list[list[int]], arc: Arc) -> list[int]:
        """Return what only some moves have: a chance, or the cells that change before a turning."""
        turned = None
        if arc.child is not None and cells:
            mover = None if spot.mover is None else 1 - spot.mover
            after = self._cells(self.view.board(Spot(arc.child, 0, None, mover=mover)) or Board(()))
            turned = tuple(
                (r, c, -1 if now is None else now)
                for r, (row, later) in enumerate(zip_longest(cells, after, fillvalue=()))
                for c, (was, now) in enumerate(zip_longest(row, later))
                if was != now
            )
        if arc.chance is None:
            return [] if turned is None else [self.extras.number((None, None, turned))]
        return [self.extras.number((float(arc.chance), chance_text(arc.chance), turned))]

    def _cells(self, board: Board) -> list[list[int]]:
        return [[self._mark(board, r, c) for c in range(len(row))] for r, row in enumerate(board)]

    def _mark(self, board: Board, row: int, column: int) -> int:
        mark = board[row][column]
        owner = None if is_figure(mark) else owner_of(board, (row, column), self.rules.players)
        return self.marks.number((mark, owner))

    def _answer(self, spot: Spot, arc: Arc | None = None) -> int:
        if (gist := self.wording.gist(spot, arc)) not in self._said:
            self._said[gist] = self.answers.number(self.wording.page_answer(spot, arc))
        return self._said[gist]
