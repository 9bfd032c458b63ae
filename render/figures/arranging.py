"""Chooses the layout of a graph: its direction, its detail, and whether to wrap or fold it."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..formats.layout import laid_out
from ..geometry import Size
from ..layouts.course import Course
from ..layouts.layers import Layers, Link, ranks_of, wrapped
from .frame import COMPACT, FOLDED, WRAPPED, Frame

EFFORT, MOST_TRIED = 4000, 12  # slots and candidates that Graphviz is given; one has no limit
NARROWEST = 3  # nodes, to which a rank is wrapped
MOST_STRIPS = 40
TURN = 0.96  # the weight of each edge that has to be followed round a fold


class Candidate(NamedTuple):
    layers: Layers
    detail: int
    weight: float


def arranged(
    frame: Frame,
    details: Sequence[Sequence[Size]],
    links: Sequence[Link],
    rounds: Collection[int] = (),
) -> tuple[int, Course]:
    """Return the best of some details, fullest first, and the course for it.

    Each detail gives the sizes of all the nodes.
    """
    hopeful = sorted(_candidates(frame, details, links, rounds), key=lambda c: -_best(frame, c)[0])
    tried = hopeful[: min(max(EFFORT // hopeful[0].layers.count, 1), MOST_TRIED)]
    layouts = laid_out([candidate.layers.source() for candidate in tried], "json0")
    for candidate, layout in zip(tried, layouts, strict=True):
        candidate.layers.place(layout)
    chosen = max(tried, key=lambda candidate: _best(frame, candidate)[0])
    course = _best(frame, chosen)[1]
    return chosen.detail, course.loosened(frame.room(course.size))


def _candidates(
    frame: Frame, details: Sequence[Sequence[Size]], links: Sequence[Link], rounds: Collection[int]
) -> Iterator[Candidate]:
    ranks = ranks_of(len(details[0]), links)
    widest = max(Counter(ranks).values())
    rankings = [(ranks, 1.0)]
    if len(links) < 2 * len(ranks):  # with more, the edges are what makes it wide
        widths = {math.ceil(widest / rows) for rows in (2, 3, 5, 8)}
        rankings += [(wrapped(ranks, n), WRAPPED) for n in sorted(widths) if n >= NARROWEST]
    for direction in frame.style.directions:
        for detail, sizes in enumerate(details):
            for ranking, weight in rankings:
                layers = Layers(sizes, links, ranking, direction, rounds)
                yield Candidate(layers, detail, weight * COMPACT**detail)


def _best(frame: Frame, candidate: Candidate) -> tuple[float, Course]:
    """Return the merit of a candidate's best folding, and that."""
    layers, style = candidate.layers, frame.style
    most = min((max(layers.bands) // 2 + 1) // 2, MOST_STRIPS)
    counts = range(2, most + 1) if style.space or not style.direction else ()

    def merit(course: Course) -> float:
        weight = candidate.weight * (FOLDED * TURN**course.turns if course.strips > 1 else 1)
        return frame.merit(course.size, layers.direction, weight)

    course = max((Course(layers, strips) for strips in (1, *counts)), key=merit)
    return merit(course), course
