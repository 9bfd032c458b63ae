"""The figure of a game whose states are pairs of integers, as a table."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress, product
from numbers import Integral
from typing import NamedTuple

from ...graphs.errors import InputError, RefusedError, brief, option
from ...graphs.support.notes import note_once
from ...graphs.support.text import number_text
from ..formats.parts import Part, stacked, words
from ..geometry import Size
from ..limits import GRID_CELLS, view_options
from ..style import Style
from .frame import LEGIBLE, Entry, Frame
from .outcomes import outcome_entries, revealed
from .pointers import add_halo
from .splitting import MOST_PARTS, note_split_steps
from .view import Spot, View
from .waves import FRESH, require_waves, waves
from .wording import wording_of

APART = 3  # points between cells
INTEGER = re.compile(r"(?<![\w.])-?\d{1,18}(?![\w.])")


class Block(NamedTuple):
    """The whole table, or one of its parts."""

    rows: Sequence[int]
    columns: Sequence[int]
    has_distances: bool


@dataclass
class GridFigure:
    view: View
    style: Style

    def __post_init__(self) -> None:
        view, most = replace(self.view, unfolded=True), self.style.max_nodes or GRID_CELLS
        self._pair(view.spot(view.rules.origin(view.at), 0))  # the likelier mistake comes first
        remedy = f"Choose a view with {view_options()}, or raise {option('max_nodes')}."
        self.spots, self.theme = view.spots(most, remedy), self.style.theme_for(view.rules.players)
        self.pairs = list(map(self._pair, self.spots))
        firsts: dict[tuple[int, int], Spot] = {}
        for pair, spot in zip(self.pairs, self.spots, strict=True):
            if firsts.setdefault(pair, spot) is not spot:
                raise InputError(
                    f"Two states belong in the cell {pair}, as when either player may move there. "
                    f"Make the game relative, or leave out {option('grid')}."
                )
        self.rows, self.columns = (sorted(set(side)) for side in zip(*self.pairs, strict=True))
        if len(self.rows) * len(self.columns) > 4 * most:
            raise RefusedError(f"The table would have over {4 * most:,} cells. {remedy}")
        self.pointers, self.wording = view.pointers(self.spots, self.style), wording_of(view)
        self._cells: dict[bool, tuple[dict[int, int], dict[int, int]]] = {}

    def parts(self) -> list[str]:
        shown = revealed(self.spots, self.style)
        return [self._source(frame, block, shown) for frame, block in self._layouts]

    def frames(self) -> list[str]:
        require_waves(self.view)
        wave_of, sentences = waves(self.view, self.spots)
        note_split_steps(len(self._layouts))
        return [
            self._source(
                replace(frame, legend=frame.possible, captions=sentences),
                block,
                [wave <= now for wave in wave_of],
                sentence,
                {number for number, wave in enumerate(wave_of) if wave == now},
            )
            for now, sentence in enumerate(sentences)
            for frame, block in self._layouts
        ]

    def _pair(self, spot: Spot) -> tuple[int, int]:
        """A state of another kind will do if its label has just two integers."""
        rules = self.view.rules
        state, label = rules.thaw(spot.state), rules.label(spot.state)
        is_pair = isinstance(state, tuple | list) and len(state) == 2
        is_pair = is_pair and all(isinstance(part, Integral) for part in state)
        if len(found := state if is_pair else INTEGER.findall(label)) != 2:
            raise InputError(
                f"{option('grid')} needs states that are pairs of integers, and {brief(label, 60)} "
                "is not. Leave it out, to draw the graph."
            )
        return int(found[0]), int(found[1])

    @cached_property
    def _layouts(self) -> list[tuple[Frame, Block]]:
        view, style = self.view, self.style
        shown = compress(self.spots, revealed(self.spots, style))
        outcomes = outcome_entries(view, shown, self.theme)
        keys = self.wording.cell_key(self.spots), "a state is (row, column)"
        axes = [Entry("", self.theme.muted, key) for key in keys if key]
        every = outcome_entries(view, self.spots, self.theme)
        legend, possible = ([*filter(some.get, some), *axes] for some in (outcomes, every))
        has_waves = style.space and view.worth_of and view.stakes is None
        captions = waves(view, self.spots)[1] if has_waves else ()
        frame = Frame(style, self.theme, legend, possible, captions)
        blocks = self._blocks(frame)
        frames = frame.for_parts(list(map(self._size, blocks)))
        return list(zip(frames, blocks, strict=True))

    def _blocks(self, frame: Frame) -> list[Block]:
        full, brief = (Block(self.rows, self.columns, has) for has in (True, False))
        if frame.is_legible(self._size(full)):
            return [full]
        if self._size(brief) != self._size(full):
            note_once(f"The distances are left out, to keep the text at {LEGIBLE} pt or more.")
        counts = sorted(product(range(1, MOST_PARTS + 1), repeat=2), key=math.prod)
        for down, across in (count for count in counts if math.prod(count) <= MOST_PARTS):
            shares = product(_shares(self.rows, down), _shares(self.columns, across))
            blocks = [Block(rows, columns, False) for rows, columns in shares]
            judge = frame.for_any_part() if blocks[1:] else frame
            if all(judge.is_legible(self._size(block)) for block in blocks):
                return blocks
        return [brief]

    def _content(self, number: int, has_distance: bool, shown: bool = True) -> Part:
        spot, theme = self.spots[number], self.theme
        lines = []
        if shown and spot.known and not self.style.omits("values"):
            value, distance = self.wording.cell(spot, spot.known)
            lines.append(words(value, theme.ink, 10, "b"))
            if has_distance and distance:
                lines.append(words(distance, theme.muted))
        return stacked([self.pointers.note(number, theme), *lines])

    def _sides(self, has_distances: bool) -> tuple[dict[int, int], dict[int, int]]:
        """Return each row's height and each column's width. Only notes make them differ."""
        if has_distances not in self._cells:
            sizes = [self._content(n, has_distances).size for n in range(len(self.spots))]
            plain = [size for n, size in enumerate(sizes) if n not in self.pointers.notes]
            width = max(self._heading(n).width for n in self.columns)
            width, height = map(max, zip((width, 13), *plain, (13, 13), strict=True))
            heights, widths = dict.fromkeys(self.rows, height), dict.fromkeys(self.columns, width)
            for (row, column), (wide, high) in zip(self.pairs, sizes, strict=True):
                heights[row], widths[column] = max(heights[row], high), max(widths[column], wide)
            self._cells[has_distances] = heights, widths
        return self._cells[has_distances]

    def _edges(self, block: Block) -> tuple[list[int], list[int]]:
        """Return where each column and each row begins, after the headings, and the last ends."""
        heights, widths = self._sides(block.has_distances)
        left = max(self._heading(row).width for row in block.rows) + 2 * APART
        across = accumulate((widths[n] + 4 + APART for n in block.columns), initial=left)
        return list(across), list(
            accumulate((heights[n] + 3 + APART for n in block.rows), initial=15)
        )

    def _size(self, block: Block) -> Size:
        across, down = self._edges(block)
        return across[-1], down[-1]

    def _heading(self, number: int) -> Part:
        return words(number_text(number), self.theme.muted)

    def _source(
        self,
        frame: Frame,
        block: Block,
        shown: list[bool],
        caption: str = "",
        fresh: Collection[int] = (),
    ) -> str:
        canvas, theme = frame.canvas(self._size(block), caption), self.theme
        across, down = self._edges(block)
        xs, ys = (
            {
                n: ((ends[i] + ends[i + 1]) / 2, ends[i + 1] - ends[i] - APART)
                for i, n in enumerate(some)
            }
            for ends, some in ((across, block.columns), (down, block.rows))
        )
        for place, (column, (x, _)) in enumerate(xs.items()):
            canvas.put(f"column{place}", (x, 7), self._heading(column))
        for place, (row, (y, _)) in enumerate(ys.items()):
            canvas.put(f"row{place}", (across[0] / 2 - 1, y), self._heading(row))
        cells = {
            number: tuple(zip(xs[column], ys[row], strict=True))
            for number, (row, column) in enumerate(self.pairs)
            if row in ys and column in xs
        }
        for number in sorted(self.pointers.highlighted & cells.keys()):
            add_halo(canvas, f"n{number}", *cells[number], shape="box")
        for number, (centre, size) in cells.items():
            spot, line, fill = self.spots[number], theme.faint, theme.paper
            if shown[number] and spot.known:
                line, fill = theme.of_value(self.wording.tone(spot, spot.known))
            look = {"shape": "box", "style": "filled", "color": line, "fillcolor": fill}
            look["penwidth"] = str(float(FRESH) - 1.5) if number in fresh else "0.6"
            part = self._content(number, block.has_distances, shown[number])
            canvas.put(f"n{number}", centre, part, size, **look)
        return canvas.source


def _shares(numbers: Sequence[int], count: int) -> list[Sequence[int]]:
    size = math.ceil(len(numbers) / count)
    return [numbers[first : first + size] for first in range(0, len(numbers), size)]
