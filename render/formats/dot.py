"""The pieces of DOT that all pictures share. Users' text is escaped here and nowhere else."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import graphviz

from ...graphs.board import Board
from ...graphs.game import State
from ...graphs.rules import Rules
from ..themes import Theme

FONT = "DejaVu Sans,Verdana,sans-serif"  # the first two have nearly the same widths
WRAP, CAPTION_WRAP, MOST_LINES = 36, 64, 6
CELL = 19  # points
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def new_digraph(theme: Theme, **attributes: str) -> graphviz.Digraph:
    text = {"fontname": FONT, "fontcolor": theme.ink, "fontsize": "12"}
    canvas = {"bgcolor": theme.paper, "pad": "0.2", **text, **attributes}
    return graphviz.Digraph("retrograph", graph_attr=canvas, node_attr=text, edge_attr=text)


def lines_of(text: str, width: int = WRAP) -> list[str]:
    """Return a text as it is shown: printable, wrapped, and cut short if it is very long."""
    text = UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
    return textwrap.wrap(text[:2000], width, max_lines=MOST_LINES, placeholder="…") or [" "]


def span(text: str, colour: str, size: float = 12, *, bold: bool = False, wrap: int = WRAP) -> str:
    r"""Return any text as part of an HTML-like label.

    >>> span(r"<b>\N & co", "red")
    '<font color="red" point-size="12">&lt;b&gt;\\\\N &amp; co</font>'
    """
    body = "<br/>".join(html.escape(line).replace("\\", "\\\\") for line in lines_of(text, wrap))
    return f'<font color="{colour}" point-size="{size}">{f"<b>{body}</b>" if bold else body}</font>'


def text_size(text: str, size: float = 12, wrap: int = WRAP) -> tuple[int, int]:
    """Return a width and a height, in points, that the text does not exceed.

    Sizes are estimated rather than measured so that a layout does not depend on which of a
    picture's answers are shown.
    """
    lines = lines_of(text, wrap)
    return round(size * max(sum(map(_ems, line)) for line in lines)), round(1.4 * size * len(lines))


def _ems(character: str) -> float:
    if character in " ,.:;!|'ijlft":
        return 0.4
    if character in "mwMW@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.66 if character.isalnum() and character.isascii() and not character.isupper() else 0.84


def table(rows: Iterable[Sequence[str]], spacing: int = 0) -> str:
    """Return rows of cells as a table without borders."""
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<table border="0" cellspacing="{spacing}" cellpadding="0">{body}</table>'


def cell(content: str, width: int = 0, height: int = 0, **attributes: object) -> str:
    """Return a cell of at least this size."""
    attributes |= {name: n for name, n in (("width", width), ("height", height)) if n}
    settings = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<td{settings}>{content}</td>"


def _square_size(board: Board) -> tuple[int, int]:
    """Return the width and the height of one square of a board."""
    sizes = [text_size(mark, 12) for row in board for mark in row]
    return max([CELL, *(w + 4 for w, _ in sizes)]), max([CELL, *(h + 2 for _, h in sizes)])


def board_table(board: Board, players: Sequence[str], theme: Theme, faded: bool = False) -> str:
    """Return a board as a grid. A player's name takes their colour, and " " leaves a gap."""
    colours = dict(zip(players, (theme.max_line, theme.min_line), strict=True))
    width, height = _square_size(board)

    def square(mark: str) -> str:
        if mark == " ":
            return cell("", width, height)
        colour = theme.faint if faded else colours.get(mark, theme.ink)
        figure = len(mark) == 1 and unicodedata.category(mark) == "So"  # thin, such as ♔
        content = span(mark, colour, 15 if figure else 12, bold=not figure) if mark else ""
        return cell(content, width, height, border=1, color=theme.faint, bgcolor=theme.cell)

    return table([list(map(square, row or " ")) for row in board], spacing=-1)


def state_cell(rules: Rules, state: State, theme: Theme, room: int) -> str:
    """Return a cell, `room` wide, with a state's board or else its label."""
    board = rules.picture(state)
    if not board:
        return cell(span(rules.label(state), theme.ink, 13, bold=True), height=20)
    grid, spare = cell(board_table(board, rules.players, theme)), room - board_extent(board)[0]
    # Without margins of its own, Graphviz would stretch the board.
    return cell(table([[cell("", spare // 2), grid, cell("", spare // 2)]])) if spare > 1 else grid


def board_extent(board: Board) -> tuple[int, int]:
    """Return the width and the height of a whole board."""
    width, height = _square_size(board)
    return (width - 1) * max(1, *map(len, board)), (height - 1) * len(board)


def legend(rows: Sequence[Sequence[tuple[str, str, str]]], theme: Theme, caption: str = "") -> str:
    """Return a graph's label: any caption's cell, over rows of (symbol, its colour, meaning)."""
    gap = f'<font point-size="10">{"&#160;" * 5}</font>'

    def entry(symbol: str, colour: str, meaning: str) -> str:
        return f"{span(symbol, colour, 10)}&#160;{span(meaning, theme.muted, 10, wrap=90)}"

    lines = [[cell(gap.join(entry(*item) for item in row), height=17)] for row in rows if row]
    return f"<{table([[cell('', height=10)], *([[caption]] if caption else []), *lines])}>"


def caption_cell(text: str, all_texts: Sequence[str], theme: Theme) -> str:
    """Return a cell for one of a sequence's captions, as large as the largest needs."""
    widths, heights = zip(*(text_size(other, 12, CAPTION_WRAP) for other in all_texts), strict=True)
    return cell(
        span(text, theme.ink, wrap=CAPTION_WRAP), max(widths), max(heights) + 8, valign="top"
    )
