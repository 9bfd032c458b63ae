"""What surrounds a figure, which is its title, caption and legend; and how well the whole fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..formats.canvas import Canvas
from ..formats.parts import Part, in_line, stacked, words
from ..formats.text import SMALLEST
from ..geometry import Size
from ..style import Direction, Style
from ..themes import Theme

LEGIBLE, AMPLE, LARGEST = 6, 9, 12  # points, of a figure's smallest text as it is printed
SCREEN = 1300, 1000  # the space that a figure with no other is judged by
LONGEST = 3  # times its other side, past which such a figure is a strip
NARROWEST = 260  # that a legend is wrapped to
# How much smaller the text may be, for the sake of the plainer choice.
COMPACT, SIDEWAYS, FOLDED, WRAPPED = 0.82, 0.9, 0.87, 0.85


class Entry(NamedTuple):
    symbol: str
    colour: str
    meaning: str


@dataclass
class Frame:
    style: Style
    theme: Theme
    legend: Sequence[Entry] = ()
    possible: Sequence[Entry] = ()  # what any answer could list, so that a blank has the same room
    captions: Sequence[str] = ()
    font: int = SMALLEST  # of the legend

    def merit(self, body: Size, direction: Direction = "down", weight: float = 1) -> float:
        """Return how good a layout of this size is. Legible text comes before any preference."""
        size = self._size(body)[0]
        if self.style.space:
            text = SMALLEST * self._scale(size)
            weight *= 1 if direction == "down" else SIDEWAYS
            return AMPLE + weight * min(text, AMPLE) if text >= LEGIBLE else text * weight**0.1
        seen = min(SCREEN[0] / size[0], SCREEN[1] / size[1], 1)
        squat = min(LONGEST * min(size) / max(size), 1)
        return seen * squat * (weight if direction == "down" else weight * SIDEWAYS**2) ** 2

    def room(self, body: Size) -> Size:
        """Return how large the body could be without making the text smaller."""
        if not self.style.space:
            return body
        size = self._size(body)[0]
        width, height = (side / self._scale(size) for side in self.style.space)
        return width - 2 * self._margin, body[1] + height - size[1]

    def canvas(self, body: Size, caption: str = "") -> Canvas:
        """Return a canvas with all but the body, from whose top left its places are measured."""
        size, wrap = self._size(body)
        scale, title = self._scale(size), self._title(wrap)
        origin = (size[0] - body[0]) / 2, self._margin + title.height
        canvas, middle = Canvas(self.theme, size, scale, origin), body[0] / 2
        canvas.put("title", (middle, -title.height / 2 - 3), title)
        shown = self._caption_room._replace(html=self._caption(caption).html)
        if (foot := self._foot(shown, self.legend, wrap)).html:
            canvas.label(foot, (middle, body[1] + foot.height / 2))
        return canvas

    @property
    def _between(self) -> int:
        """How many spaces part a legend's entries."""
        return 2 * self.font // 5

    @property
    def _margin(self) -> int:
        return 3 if self.style.space else 14

    def _scale(self, size: Size) -> float:
        if not (space := self.style.space):
            return 1
        most = max(LARGEST / SMALLEST, min(space) / 400)  # a poster is read from farther away
        return min(space[0] / size[0], space[1] / size[1], most)

    def _size(self, body: Size) -> tuple[Size, float]:
        """Return the size of the whole, and the width to which its words are wrapped."""
        if not (space := self.style.space):
            return self._size_at(body, max(body[0], NARROWEST)), max(body[0], NARROWEST)
        wrap = space[0] / self._scale(body) - 2 * self._margin
        wrap = max(wrap, space[0] / self._scale(self._size_at(body, wrap)) - 2 * self._margin)
        return self._size_at(body, wrap), wrap

    def _size_at(self, body: Size, wrap: float) -> Size:
        title, foot = self._title(wrap), self._foot(self._caption_room, self._most, wrap)
        listed = sum(self._entry(entry).width + 4 * self._between for entry in self._most)
        width = max(body[0], title.width, foot.width, min(listed, wrap))
        return width + 2 * self._margin, title.height + body[1] + foot.height + 2 * self._margin

    @property
    def _most(self) -> Sequence[Entry]:
        return () if self.style.omits("legend") else self.possible or self.legend

    def _title(self, wrap: float) -> Part:
        size = 2 * self.font - 4
        title = words(self.style.title, self.theme.ink, size, "b", max(int(1.45 * wrap / size), 12))
        return title.padded(height=self.font) if title.html else title

    def _caption(self, text: str) -> Part:
        wrap = max(self.style.space[0] // 5, 40) if self.style.space else 70
        return words(text, self.theme.ink, 11, wrap=wrap)

    @cached_property
    def _caption_room(self) -> Part:
        if not self.captions:
            return Part()
        sizes = [self._caption(text).size for text in self.captions]
        return Part(max(width for width, _ in sizes), max(height for _, height in sizes) + 6)

    def _foot(self, caption: Part, entries: Sequence[Entry], wrap: float) -> Part:
        lines: list[list[Part]] = []
        for part in map(self._entry, entries if self._most else ()):
            if lines and in_line([*lines[-1], part], self._between).width <= wrap:
                lines[-1].append(part)
            else:
                lines.append([part])
        rows = [caption, *(in_line(line, self._between).padded(height=2) for line in lines)]
        return stacked([Part(0, self.font), *rows]) if lines or caption.height else Part()

    def _entry(self, entry: Entry) -> Part:
        meaning = words(entry.meaning, self.theme.muted, self.font, wrap=200)
        return in_line([words(entry.symbol, entry.colour, self.font), meaning], self.font // 10)
