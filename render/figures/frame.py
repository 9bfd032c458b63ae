"""What surrounds a figure, which is its title, caption and legend; and how well the whole fits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
SHRINK = 0.96  # from one scale that is tried to the next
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
    part: str = ""  # which part of a split figure it is
    scale: float | None = None  # that all the parts share. Each then fills the space
    _caption_rooms: dict[int, Part] = field(default_factory=dict, init=False)

    def is_legible(self, body: Size) -> bool:
        return SMALLEST * self._scale(self._size(body)[0]) >= LEGIBLE

    def for_any_part(self) -> "Frame":
        return replace(self, part="Part 88 of 88.")

    def for_parts(self, bodies: Sequence[Size]) -> list["Frame"]:
        if len(bodies) == 1:
            return [self]
        frame, count = self.for_any_part(), len(bodies)
        scale = min(frame._scale(frame._size(body)[0]) for body in bodies)  # noqa: SLF001
        return [replace(self, part=f"Part {n + 1} of {count}.", scale=scale) for n in range(count)]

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
        size, wrap = self._size(body)
        width, height = (side / self._scale(size) for side in self.style.space)
        return width - 2 * self._margin, body[1] + height - self._size_at(body, wrap)[1]

    def canvas(self, body: Size, caption: str = "") -> Canvas:
        """Return a canvas with all but the body, from whose top left its places are measured."""
        size, wrap = self._size(body)
        scale, title = self._scale(size), self._title(wrap)
        spare = (size[1] - self._size_at(body, wrap)[1]) / 2
        origin = (size[0] - body[0]) / 2, self._margin + title.height + spare
        canvas, middle = Canvas(self.theme, size, scale, origin), body[0] / 2
        canvas.put("title", (middle, -spare - title.height / 2 - 3), title)
        shown = self._caption_room(wrap)._replace(html=self._caption(caption, wrap).html)
        if (foot := self._foot(shown, self.legend, wrap)).html:
            canvas.label(foot, (middle, body[1] + spare + foot.height / 2))
        return canvas

    @property
    def _between(self) -> int:
        """How many spaces part a legend's entries."""
        return 2 * self.font // 5

    @property
    def _margin(self) -> int:
        return 4 if self.style.space else 14

    def _scale(self, size: Size) -> float:
        if not (space := self.style.space):
            return 1
        most = max(LARGEST / SMALLEST, min(space) / 400)  # a poster is read from farther away
        return self.scale or min(space[0] / size[0], space[1] / size[1], most)

    def _size(self, body: Size) -> tuple[Size, float]:
        """Return the size of the whole, and the width to which its words are wrapped."""
        if not (space := self.style.space):
            return self._size_at(body, max(body[0], NARROWEST)), max(body[0], NARROWEST)
        if self.scale:
            size = space[0] / self.scale, space[1] / self.scale
            return size, size[0] - 2 * self._margin
        # Words that run longer take fewer lines, so the scale is the largest at which all fits.
        scale = self._scale((body[0] + 2 * self._margin, body[1] + 2 * self._margin))
        while True:
            wrap = space[0] / scale - 2 * self._margin
            size = self._size_at(body, wrap)
            if (reached := self._scale(size)) >= scale - 1e-9:
                return size, wrap
            scale = max(reached, SHRINK * scale)

    def _size_at(self, body: Size, wrap: float) -> Size:
        title, foot = self._title(wrap), self._foot(self._caption_room(wrap), self._most, wrap)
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

    def _caption(self, text: str, wrap: float) -> Part:
        letters = _letters(wrap)
        lines = (words(line, self.theme.ink, SMALLEST, wrap=letters) for line in text.split("\n"))
        return stacked(lines)

    def _caption_room(self, wrap: float) -> Part:
        if self.captions and _letters(wrap) not in self._caption_rooms:
            widths, heights = zip(
                *(self._caption(t, wrap).size for t in self.captions), strict=True
            )
            self._caption_rooms[_letters(wrap)] = Part(max(widths), max(heights) + 3)
        return self._caption_rooms.get(_letters(wrap), Part())

    def _foot(self, caption: Part, entries: Sequence[Entry], wrap: float) -> Part:
        parts = [words(self.part, self.theme.ink, self.font, "b")] if self.part else []
        lines: list[list[Part]] = []
        for part in *parts, *map(self._entry, entries if self._most else ()):
            if lines and in_line([*lines[-1], part], self._between).width <= wrap:
                lines[-1].append(part)
            else:
                lines.append([part])
        rows = [*(in_line(line, self._between).padded(height=2) for line in lines), caption]
        return stacked([Part(0, self.font - 3), *rows]) if lines or caption.height else Part()

    def _entry(self, entry: Entry) -> Part:
        meaning = words(entry.meaning, self.theme.muted, self.font, wrap=200)
        return in_line([words(entry.symbol, entry.colour, self.font), meaning], self.font // 10)


def _letters(wrap: float) -> int:
    """Return how many letters of a caption go on a line."""
    return max(5 * int(wrap / (5 * 0.58 * SMALLEST)), 40)
