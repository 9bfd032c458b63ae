"""A graph's bands set out on the page, with its edges routed.

An edge runs straight through each band and turns only in the gaps between them, so it meets
nothing. A long graph may be folded into strips, which run to and fro.
"""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from ..geometry import Point, Route, Size, Stroke, straight, turned
from .layers import LOOP, Layers, Slot

ARROW = 8
GAP, SLOPE, LONGEST_GAP = 7, 0.2, 260  # a gap grows with how far its edges run across
TIGHT = 3, 0.12
STRIPS_APART, LANE, BEND = 14, 7, 9
MOST_ADDED = 14  # to each gap, in spare room


class Band(NamedTuple):
    """Where a band lies, in terms of across and along the first strip."""

    sign: int  # −1 in a strip that runs back, and so is turned right round
    offset: float  # across
    middle: float
    depth: float

    def at(self, across: float, along: float = 0) -> Point:
        """Return a point, given how far along it is from the band's middle."""
        return self.offset + self.sign * across, self.middle + self.sign * along


class Course:
    def __init__(self, layers: Layers, strips: int = 1, added: float = 0) -> None:
        self.layers, self.strips = layers, strips
        self.bands: dict[int, Band] = {}
        self.turns = 0  # the most edges round one fold
        ranks = max(layers.bands) // 2 + 1
        per_strip = 2 * math.ceil(ranks / strips)
        members = defaultdict(list)
        for number in layers.bands:
            members[number // per_strip].append(number)
        gap, slope = TIGHT if layers.tight else (GAP, SLOPE)
        breadth, along, ends = 0.0, 0.0, [0.0]
        for strip, numbers in members.items():
            sign = -1 if strip % 2 else 1
            low = min(layers.spans[number][0] for number in numbers)
            high = max(layers.spans[number][1] for number in numbers)
            offset = breadth - low if sign > 0 else breadth + high
            for number in numbers:
                if number != numbers[0]:
                    along += sign * (gap + added + min(slope * layers.runs[number], LONGEST_GAP))
                depth = layers.depths[number] + (2 if number % 2 else 2 * ARROW)
                self.bands[number] = Band(sign, offset, along + sign * depth / 2, depth)
                along += sign * depth
            turning = layers.leaving[numbers[-1]]
            self.turns = max(self.turns, turning)
            ends.append(along + sign * (BEND + LANE * (turning - 1) + 2 if turning else -ARROW))
            breadth += high - low + STRIPS_APART
        ends[0] = ARROW
        self.start = min(ends)
        self.size = turned((breadth - STRIPS_APART, max(ends) - self.start), layers.direction)

    def loosened(self, room: Size) -> "Course":
        """Return the same with longer gaps, in a room that is larger than it needs."""
        direction = self.layers.direction
        spare = turned(room, direction)[1] - turned(self.size, direction)[1]
        gaps = math.ceil(len(self.bands) / self.strips) + 1
        return Course(self.layers, self.strips, min(max(spare / gaps, 0), MOST_ADDED))

    def centres(self) -> list[Point]:
        return [self._placed(self.bands[slot.band].at(slot.across)) for slot in self.layers.nodes]

    def routes(self, arrows: bool = True) -> list[Route]:
        lanes, routes = self._lanes(), []
        for link, (source, target, _) in enumerate(self.layers.links):
            arrow = ARROW if arrows else 0
            found = self._loop(link, arrow) if source == target else self._route(link, lanes, arrow)
            routes.append(
                Route(
                    [list(map(self._placed, stroke)) for stroke in found.strokes],
                    self._placed(found.tip) if arrows and found.tip else None,
                    found.label and self._placed(found.label),
                )
            )
        return routes

    def _placed(self, point: Point) -> Point:
        return turned((point[0], point[1] - self.start), self.layers.direction)

    def _route(self, link: int, lanes: dict[tuple[int, int], float], arrow: float) -> Route:
        layers, label = self.layers, self.layers.labels[link]
        source, target, _ = layers.links[link]
        way = 1 if layers.chains[link][0] is layers.nodes[source] else -1
        chain = layers.chains[link][::way]

        def at(slot: Slot, along: float) -> Point:
            return self.bands[slot.band].at(layers.across(link, slot), way * along)

        strokes = [[at(chain[0], layers.rim(link, source))]]
        for before, slot in pairwise(chain):
            left = at(before, self.bands[before.band].depth / 2)
            reached = at(slot, -self.bands[slot.band].depth / 2)
            lane = lanes.get((link, min(before.band, slot.band)))
            strokes[-1] += straight(strokes[-1][-1], left)[1:]
            strokes[-1] += _curve(left, reached) if lane is None else _u_turn(left, reached, lane)
            if slot is label:
                strokes[-1] += straight(reached, at(slot, -slot.depth / 2 - 1))[1:]
                strokes.append([at(slot, slot.depth / 2 + 1)])
        edge = -layers.rim(link, target)
        strokes[-1] += straight(strokes[-1][-1], at(chain[-1], edge - arrow))[1:]
        return Route(strokes, at(chain[-1], edge), at(label, 0) if label else None)

    def _loop(self, link: int, arrow: float) -> Route:
        node, _, label = self.layers.links[link]
        slot, (breadth, depth) = self.layers.nodes[node], self.layers.sizes[node]
        band, side, half = self.bands[slot.band], slot.across + breadth / 2, min(depth / 4, 8)
        bends = (0, -half), (LOOP, -2 * half), (LOOP + 2, half), (arrow, half)
        stroke = [band.at(side + out, along) for out, along in bends]
        aside = label and band.at(side + LOOP + turned(label, self.layers.direction)[0] / 2)
        return Route([stroke], band.at(side, half), aside)

    def _lanes(self) -> dict[tuple[int, int], float]:
        """Return how far each link swings out from each band that ends a strip. They nest."""
        turns = []
        for link, chain in enumerate(self.layers.chains):
            for upper, lower in pairwise(chain):
                band = self.bands[upper.band]
                if band.sign != self.bands[lower.band].sign:
                    turns.append((-band.at(self.layers.across(link, upper))[0], link, upper.band))
        lanes, taken = dict[tuple[int, int], float](), Counter[int]()
        for _, link, number in sorted(turns):
            lanes[link, number] = self.bands[number].sign * (BEND + LANE * taken[number])
            taken[number] += 1
        return lanes


def _curve(start: Point, end: Point) -> Stroke:
    middle = (start[1] + end[1]) / 2
    return [(start[0], middle), (end[0], middle), end]


def _u_turn(start: Point, end: Point, lane: float) -> Stroke:
    """The ends are level, and the turn is `lane` further along."""
    out = start[1] + lane
    bend = math.copysign(min(2 * BEND, abs(end[0] - start[0]) / 2), end[0] - start[0])
    first, second = (start[0], out), (end[0], out)
    across = straight((start[0] + bend, out), (end[0] - bend, out))
    return [first, first, *across, second, second, end]
