"""Places and sizes in a figure. They are in points, from its top left."""

from itertools import pairwise
from typing import NamedTuple, TypeAlias

from .style import Direction

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[float, float]
Stroke: TypeAlias = list[Point]  # a start, then three points for each cubic Bézier curve


class Route(NamedTuple):
    """The course of an edge."""

    strokes: list[Stroke]  # two, if it breaks off for its label
    tip: Point | None = None  # of its arrow
    label: Point | None = None


def turned(pair: Point, direction: Direction) -> Point:
    """Return (x, y) for a pair (across, along) the direction of play, or the reverse."""
    return pair if direction == "down" else (pair[1], pair[0])


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def moved(point: Point, by: Point) -> Point:
    return point[0] + by[0], point[1] + by[1]


def straight(*corners: Point) -> Stroke:
    """Return the stroke that joins some points by straight lines."""
    stroke = [corners[0]]
    for start, end in pairwise(corners):
        if start != end:
            stroke += [between(start, end, 1 / 3), between(start, end, 2 / 3), end]
    return stroke
