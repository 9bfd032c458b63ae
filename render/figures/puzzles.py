"""A sheet of positions, each with its task and its line, as DOT."""

from dataclasses import dataclass

from ...graphs.errors import InputError, RefusedError, option
from ...solver.position import Position, labelling_of
from ..formats import dot
from ..themes import Theme

COLUMNS, WRAP = 4, 22


@dataclass
class PuzzleFigure:
    positions: list[Position]
    theme: Theme
    max_nodes: int
    blank: bool = False

    def source(self) -> str:
        if len(self.positions) > self.max_nodes:
            raise RefusedError(
                f"That would show over {self.max_nodes:,} puzzles. Lower {option('count')}."
            )
        cards = [self._card(number, puzzle) for number, puzzle in enumerate(self.positions, 1)]
        rows = [cards[first : first + COLUMNS] for first in range(0, len(cards), COLUMNS)]
        sheet = dot.new_digraph(self.theme)
        sheet.node("sheet", f"<{dot.table(rows, spacing=14)}>", shape="plain")
        return sheet.source

    def frames(self) -> list[str]:
        raise InputError("Puzzles have no steps. Save them as one picture.")

    def _card(self, number: int, puzzle: Position) -> str:
        rules, theme = labelling_of(puzzle).rules, self.theme
        task = f"{number}. {puzzle.verdict}"
        line = ", ".join(puzzle.line_labels)
        width, height = dot.text_size(line, 10, WRAP)
        width = max(width, dot.text_size(task, 11)[0] + 12, 110)
        rows = [
            dot.cell(dot.span(task, theme.ink, 11, bold=True), width, 22),
            dot.state_cell(rules, puzzle.state, theme, width),
            dot.cell(
                "" if self.blank else dot.span(line, theme.muted, 10, wrap=WRAP), width, height + 8
            ),
        ]
        return dot.cell(dot.table([row] for row in rows), valign="top")
