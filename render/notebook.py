"""Solutions, positions and searches as the HTML that a notebook shows."""

from collections.abc import Iterable
from html import escape
from typing import Any

from ..graphs.board import Board
from ..graphs.errors import TooLargeError
from ..solver.position import (
    Position,
    headline_of,
    labelling_of,
    line_words,
    option_rows,
    options_heading,
)
from ..solver.proof.proof import Proof, proof_answer
from ..solver.search.search import Search, walk_of
from ..solver.solution import Solution
from ..solver.values import GrundyValues, value_words, values_census
from ..solver.words import census, search_answer, shortened
from .drawing import Drawable, draw
from .figures.boards import is_figure

MOST_STATES, MOST_NODES = 30, 80  # in a graph and in a tree, past which a picture is left out
MOST_OPTIONS = 40
SQUARE = "width:1.9em;height:1.9em;padding:0;text-align:center;font-weight:bold"
LINED = "border:1px solid #a3adb8"


def as_html(result: object) -> str:
    if isinstance(result, Proof):
        parts: Iterable[str] = [_lines(proof_answer(result))]
    elif isinstance(result, GrundyValues):
        summary = result.summary()
        moves = shortened(summary["winning_moves"]) or "none"
        lines = [value_words(result.value), f"Winning moves: {moves}", values_census(summary)]
        parts = [_lines(lines), _picture(result, MOST_STATES)]
    else:
        assert isinstance(result, Position | Search)
        parts = _search(result) if isinstance(result, Search) else _position(result)
    # The last two classes keep a $ in a label from being set as mathematics.
    return f'<div class="retrograph tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _search(search: Search) -> Iterable[str]:
    prunes = walk_of(search).conventions is not None
    yield _lines(search_answer(search.value, search.summary(), prunes))
    yield _picture(search, MOST_NODES)


def _position(position: Position) -> Iterable[str]:
    yield f"<p><b>{escape(headline_of(position))}</b></p>"
    yield _board(position)
    if rows := option_rows(position):
        yield _paragraph(options_heading(position))
        if (more := len(rows) - MOST_OPTIONS) > 0:
            rows[MOST_OPTIONS:] = [(f"and {more:,} more", "", "", "")]
        yield _table(
            [_cell(text, "text-align:left;padding:0.1em 0.6em") for text in row] for row in rows
        )
        yield from map(_paragraph, line_words(position))
    else:
        yield _paragraph(f"The game is over at {position.label}.")
    if isinstance(position, Solution):
        yield _paragraph(census(labelling_of(position).rules, position.summary()))
        yield _picture(position, MOST_STATES) if len(position) <= MOST_STATES else ""


def _board(position: Position) -> str:
    rows = position.picture or Board(())
    if rows.links or rows.chequered or any(is_figure(mark) for row in rows for mark in row):
        return _picture(position, 1, depth=0, hide=("legend", "values"))  # more than a table shows
    return _table(
        [_cell(mark, SQUARE if mark == " " else f"{SQUARE};{LINED}") for mark in row]
        for row in rows
    )


def _picture(result: Drawable, most: int, **options: Any) -> str:
    try:
        svg = draw(result, max_nodes=most, **options).svg
    except TooLargeError:
        return ""
    return svg[svg.index("<svg") :].replace("<svg", '<svg style="max-width:100%;height:auto"', 1)


def _lines(lines: list[str]) -> str:
    return f"<p><b>{escape(lines[0])}</b><br>{'<br>'.join(map(escape, lines[1:]))}</p>"


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _cell(text: str, style: str) -> str:
    return f'<td style="{style}">{escape(text)}</td>'


def _table(rows: Iterable[list[str]]) -> str:
    body = "".join(f'<tr style="background:none">{"".join(row)}</tr>' for row in rows)
    return f'<table style="border-collapse:collapse">{body}</table>' if body else ""
