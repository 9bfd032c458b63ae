"""A sheet of positions, each with its task and its line."""

import math
from dataclasses import dataclass

from ...graphs.errors import InputError, RefusedError, option
from ...solver.position import Position, labelling_of
from ..formats.parts import Part, stacked, words
from ..geometry import Size
from ..style import Style
from .boards import Boards
from .frame import Frame
from .splitting import MOST_PARTS

COLUMNS, WRAP, APART = 4, 22, 14


@dataclass
class PuzzleFigure:
    positions: list[Position]
    style: Style

    def parts(self) -> list[str]:
        count, style = len(self.positions), self.style
        if count > style.most_nodes:
            raise RefusedError(
                f"That would show over {style.most_nodes:,} puzzles. Lower {option('count')}."
            )
        if style.highlight or style.annotate:
            raise InputError("Puzzles cannot be highlighted or annotated. Draw one position.")
        players = labelling_of(self.positions[0]).rules.players
        boards = Boards((puzzle.picture for puzzle in self.positions), players, style)
        cards = [self._card(n, puzzle, boards) for n, puzzle in enumerate(self.positions, 1)]
        width = max(card.width for card in cards) + APART
        height = max(card.height for card in cards) + APART
        frame = Frame(style, boards.theme)

        def size(share: int, columns: int) -> Size:
            return columns * width - APART, math.ceil(share / columns) * height - APART

        def columns_for(share: int) -> int:
            choices = sorted(range(1, share + 1), key=lambda columns: abs(columns - COLUMNS))
            return max(choices, key=lambda columns: frame.merit(size(share, columns)))

        def fits(share: int) -> bool:
            judge = frame if share == count else frame.for_any_part()
            return judge.is_legible(size(share, columns_for(share)))

        shares = (math.ceil(count / parts) for parts in range(1, MOST_PARTS + 1))
        share = next(filter(fits, shares), count)
        columns, firsts, sources = columns_for(share), range(0, count, share), []
        body, rows = size(share, columns), math.ceil(share / columns)
        for first, own in zip(firsts, frame.for_parts([body] * len(firsts)), strict=True):
            canvas = own.canvas(body)
            for place, card in enumerate(cards[first : first + share]):
                row, column = divmod(place, columns)
                if style.direction == "down":
                    column, row = divmod(place, rows)
                centre = column * width + (width - APART) / 2, row * height + card.height / 2
                canvas.put(f"n{first + place}", centre, card)
            sources.append(canvas.source)
        return sources

    def frames(self) -> list[str]:
        raise InputError("Puzzles have no steps. Save them as one picture.")

    def _card(self, number: int, puzzle: Position, boards: Boards) -> Part:
        theme, style = boards.theme, self.style
        task = f"{number}." if "values" in style.hidden else f"{number}. {puzzle.verdict}"
        if puzzle.picture and not style.omits("boards"):
            state = boards.part(puzzle.picture, coordinates=True)
        else:
            state = words(puzzle.label, theme.ink, 13, "b")
        moves = "" if style.omits("moves") else ", ".join(puzzle.line_labels)
        line = words(moves, theme.muted, wrap=WRAP)
        heading = words(task, theme.ink, 11, "b").padded(height=8)
        return stacked([heading, state, Part(100, 5), line.emptied() if style.blank else line])
