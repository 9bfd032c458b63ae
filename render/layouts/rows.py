"""A tree in rows. Its edges turn only between rows, so none can meet a node."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..geometry import Point, Size, turned
from ..style import Direction
from .tidy import Span, tidy

LONGEST_GAP = 400
LOOSEST, MOST_ADDED = 1.5, 40  # in spare room: times the breadth, and points to each gap


class Extent(NamedTuple):
    """The room that a node takes, from the point where its parent's edge ends."""

    span: Span
    depth: float
    exit: float  # how far along its own edges begin


class Gaps(NamedTuple):
    siblings: float
    rows: float
    slope: float  # the gap between rows grows by this share of how far its edges run across


class Rows:
    def __init__(
        self,
        children: Sequence[Sequence[int]],
        extents: Sequence[Extent],
        direction: Direction,
        gaps: Gaps,
    ) -> None:
        """Nodes come row by row."""
        self.extents, self.direction = extents, direction
        self.places = tidy(children, [extent.span for extent in extents], gaps.siblings)
        self.row_of = [0] * len(extents)
        for node, own in enumerate(children):
            for child in own:
                self.row_of[child] = self.row_of[node] + 1
        self.depths, runs = ([0.0] * (self.row_of[-1] + 1) for _ in range(2))
        for node, row in enumerate(self.row_of):
            self.depths[row] = max(self.depths[row], extents[node].depth)
            for child in children[node]:
                runs[row] = max(runs[row], abs(self.places[child] - self.places[node]))
        self.gaps = [gaps.rows + min(gaps.slope * run, LONGEST_GAP) for run in runs[:-1]]
        self._measure()

    def loosen(self, room: Size) -> None:
        """Spread out into a room that is larger than it needs."""
        (breadth, depth), (across, along) = (turned(s, self.direction) for s in (self.size, room))
        factor = min(1 + (across - breadth) / breadth, LOOSEST)
        added = min((along - depth) / max(len(self.gaps), 1), MOST_ADDED)
        self.places = [place * max(factor, 1) for place in self.places]
        self.gaps = [gap + max(added, 0) for gap in self.gaps]
        self._measure()

    def point(self, node: int, along: float = 0) -> Point:
        """Return a point on a node's axis."""
        pair = self.places[node] - self.low, self.starts[self.row_of[node]] + along
        return turned(pair, self.direction)

    def fork(self, node: int) -> Point:
        """Return where a node's edges leave its row."""
        return self.point(node, self.depths[self.row_of[node]])

    def _measure(self) -> None:
        pairs = list(zip(self.places, self.extents, strict=True))
        self.low = min(place + extent.span[0] for place, extent in pairs)
        high = max(place + extent.span[1] for place, extent in pairs)
        self.starts = [0.0, *accumulate(map(sum, zip(self.depths, self.gaps, strict=False)))]
        self.size = turned((high - self.low, self.starts[-1] + self.depths[-1]), self.direction)
