"""Chooses the layout of a graph: its direction, its detail, and whether to wrap or fold it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..formats.layout import laid_out
from ..geometry import Size
from ..layouts.course import Course
from ..layouts.layers import Layers, Link, ranks_of, wrapped
from .frame import FOLDED, WRAPPED, Frame

EFFORT, MOST_TRIED = 4000, 12  # slots and candidates that Graphviz is given; one has no limit
NARROWEST = 3  # nodes, to which a rank is wrapped
MOST_STRIPS = 40
TURN = 0.96  # the weight of each edge that has to be followed round a fold


class Candidate(NamedTuple):
    layers: Layers
    detail: int
    weight: float
    may_fold: bool = False


def legible(frame: Frame, candidates: Sequence[Candidate]) -> tuple[int, Course] | None:
    """Return the detail and the course of the best layout, unless its text is too small."""
    hopeful = [one for one in candidates if frame.is_legible(Course(one.layers).size)]
    found = best_of(frame, hopeful) if hopeful else None
    return found if found and frame.is_legible(found[1].size) else None


def best_of(frame: Frame, candidates: Sequence[Candidate]) -> tuple[int, Course]:
    hopeful = sorted(candidates, key=lambda candidate: -_folded(frame, candidate)[0])
    tried = hopeful[: min(max(EFFORT // hopeful[0].layers.count, 1), MOST_TRIED)]
    layouts = laid_out([candidate.layers.source() for candidate in tried], "json0")
    for candidate, layout in zip(tried, layouts, strict=True):
        candidate.layers.place(layout)
    chosen = max(tried, key=lambda candidate: _folded(frame, candidate)[0])
    return chosen.detail, _folded(frame, chosen)[1]


def any_shape(
    frame: Frame, sizes: Sequence[Size], links: Sequence[Link], rounds: Collection[int]
) -> list[Candidate]:
    """Return layouts that may wrap a wide rank, or fold a long graph, so as to be no strip."""
    ranks, style = ranks_of(len(sizes), links), frame.style
    widest = max(Counter(ranks).values())
    rankings = [(ranks, 1.0)]
    if len(links) < 2 * len(ranks):  # with more, the edges are what makes it wide
        widths = {math.ceil(widest / rows) for rows in (2, 3, 5, 8)}
        rankings += [(wrapped(ranks, n), WRAPPED) for n in sorted(widths) if n >= NARROWEST]
    return [
        Candidate(Layers(sizes, links, ranking, way, rounds), 0, weight, not style.direction)
        for way in style.directions
        for ranking, weight in rankings
    ]


def _folded(frame: Frame, candidate: Candidate) -> tuple[float, Course]:
    """Return the merit of a candidate's best folding, and that."""
    layers = candidate.layers
    most = min((max(layers.bands) // 2 + 1) // 2, MOST_STRIPS)
    counts = range(2, most + 1) if candidate.may_fold else ()

    def merit(course: Course) -> float:
        weight = candidate.weight * (FOLDED * TURN**course.turns if course.strips > 1 else 1)
        return frame.merit(course.size, layers.direction, weight)

    course = max((Course(layers, strips) for strips in (1, *counts)), key=merit)
    return merit(course), course
