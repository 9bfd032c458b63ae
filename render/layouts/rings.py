"""A tree of discs in rings around its root."""

import math
import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise

from ..geometry import Point, Stroke, between
from .tidy import tidy

APART, BETWEEN_RINGS = 5, 44
GROWTH = 1.02


class Rings:
    def __init__(
        self, children: Sequence[Sequence[int]], ring_of: Sequence[int], diameters: Sequence[float]
    ) -> None:
        """Parents come before their children. Each ring has a diameter for its discs."""
        self.children, self.ring_of = children, ring_of
        self.halves = [diameter / 2 for diameter in diameters]
        self.radii, self.angles = self._spread_out(max(statistics.mode(ring_of), 1))
        self.middle = self.radii[-1] + self.halves[-1]
        self.size = 2 * self.middle, 2 * self.middle

    def centre(self, node: int) -> Point:
        return self._point(self.radii[self.ring_of[node]], self.angles[node])

    def stroke(self, parent: int, child: int) -> Stroke:
        """Return a curve that stays between the two rings."""
        ring = self.ring_of[parent]
        inner = self.radii[ring] + self.halves[ring]
        outer = self.radii[ring + 1] - self.halves[ring + 1]
        end = self.angles[child]
        start = self.angles[parent] if parent else end
        pieces = 1 + int(8 * abs(end - start))

        def at(share: float) -> Point:
            """A cubic in polar coordinates, which leaves and arrives along a radius."""
            turn = share**2 * (3 - 2 * share)
            rise = share * (1.5 - 1.5 * share + share**2)
            return self._point(inner + rise * (outer - inner), start + turn * (end - start))

        stroke, piece = [at(0)], 1 / (2 * pieces)
        for number in range(2 * pieces):
            first, last = number * piece, (number + 1) * piece
            stroke += [_handle(at, first, piece / 3), _handle(at, last, -piece / 3), at(last)]
        return stroke

    def _spread_out(self, fullest: int) -> tuple[list[float], list[float]]:
        """Return radii and angles. The gaps inside one ring grow until the tree goes round once."""
        gap = float(BETWEEN_RINGS)
        while True:
            radii, halves = [0.0], [0.0]
            for ring, (inner, outer) in enumerate(pairwise(self.halves)):
                radii.append(radii[-1] + inner + outer + (gap if ring < fullest else BETWEEN_RINGS))
                halves.append(math.asin((outer + APART / 2) / radii[-1]))
            angles = tidy(self.children, [(-halves[n], halves[n]) for n in self.ring_of], 0)
            low = min(angle - halves[n] for angle, n in zip(angles, self.ring_of, strict=True))
            high = max(angle + halves[n] for angle, n in zip(angles, self.ring_of, strict=True))
            if high - low <= math.tau:
                return radii, [(angle - low) * math.tau / (high - low) for angle in angles]
            gap *= max(GROWTH, (high - low) / math.tau)

    def _point(self, distance: float, angle: float) -> Point:
        return self.middle + distance * math.sin(angle), self.middle - distance * math.cos(angle)


def _handle(curve: Callable[[float], Point], share: float, length: float) -> Point:
    """Return a point on the tangent to a curve."""
    return between(curve(share), curve(share + length / 100), 100)
