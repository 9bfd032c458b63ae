"""Trees, packed by their outlines, after Reingold and Tilford, "Tidier drawings of trees"."""

from collections.abc import Sequence
from typing import TypeAlias

Span: TypeAlias = tuple[float, float]  # from and to, across the tree
Outline: TypeAlias = list[Span]  # of a subtree, at each depth


def tidy(children: Sequence[Sequence[int]], spans: Sequence[Span], gap: float) -> list[float]:
    """Return each node's place across the tree, with the root at 0, or several side by side.

    Parents come before their children. Each span is measured from its node's place. Siblings are
    at least `gap` apart, and cousins twice that.
    """
    outlines: dict[int, Outline] = {}
    places = [0.0] * len(spans)
    for node in reversed(range(len(spans))):
        below = [outlines.pop(child) for child in children[node]]
        offsets = _offsets(below, gap) if below else []
        whole: Outline = []
        for child, outline, offset in zip(children[node], below, offsets, strict=True):
            places[child] = offset
            _extend(whole, outline, offset)
        outlines[node] = [spans[node], *whole]
    roots = sorted(outlines)
    for root, offset in zip(roots, _offsets([outlines[n] for n in roots], 3 * gap), strict=True):
        places[root] = offset
    for node, own in enumerate(children):
        for child in own:
            places[child] += places[node]
    return places


def _offsets(outlines: list[Outline], gap: float) -> list[float]:
    """Pack from each end and take the mean, so that a small subtree sits midway in its room."""
    mirrored = [[(-high, -low) for low, high in outline] for outline in reversed(outlines)]
    pairs = zip(_packed(outlines, gap), reversed(_packed(mirrored, gap)), strict=True)
    places = [(one - other) / 2 for one, other in pairs]
    return [place - (places[0] + places[-1]) / 2 for place in places]


def _packed(outlines: list[Outline], gap: float) -> list[float]:
    whole: Outline = []
    places = []
    for outline in outlines:
        depths = enumerate(zip(whole, outline, strict=False))
        needs = (one[1] - other[0] + (2 * gap if depth else gap) for depth, (one, other) in depths)
        places.append(max(needs, default=0))
        _extend(whole, outline, places[-1])
    return places


def _extend(whole: Outline, outline: Outline, offset: float) -> None:
    """Add an outline at the far side of others."""
    for depth, (low, high) in enumerate(outline):
        if depth < len(whole):
            whole[depth] = whole[depth][0], high + offset
        else:
            whole.append((low + offset, high + offset))
