"""Plots of one solved game."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...graphs.game import MAX, MIN
from ...graphs.kernels.arrays import Array
from ...graphs.support.text import short_text
from ...solver.distances import Distances
from ...solver.position import labelling_of
from ...solver.solution import Solution
from ...solver.words import level_words
from ..themes import Theme
from .canvas import canvas, look_of
from .measures import Figures, Measure, drawable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS, MOST_MOVES = 200, 40
Bar = tuple[str, float, str, float | None]  # its name, size and text, and whose it is


def plot_outcomes(solution: Solution, paths: list[Path], theme: Theme) -> None:
    """Plot the outcomes at each depth, and the lengths of the wins."""
    solved = labelling_of(solution).in_memory()
    store, worths, rules = solved.store, solved.worths, solved.rules
    signs = np.asarray(worths.signs())[worths.ranks]
    depths = [store.depth(first) for first in store.layers[:-1]]
    by_depth = np.zeros((max(depths) + 1, 3), np.int64)
    for depth, (first, stop) in zip(depths, pairwise(store.layers), strict=True):
        by_depth[depth] += np.bincount(signs[first:stop] + 1, minlength=3)
    one, other = rules.players
    names = f"{one} loses" if rules.relative else f"{other} wins", "draw", f"{one} wins"
    if store.has_chance:
        level = level_words(solved.tally.draws > 0, solved.tally.unsettled > 0)
        names = f"{other} is favoured", level, f"{one} is favoured"
    elif rules.is_puzzle:
        names = "cannot be solved", "ends with the score 0", "can be solved"
    with canvas(paths, theme, 10, 3.8) as figure:
        left, *others = figure.subplots(1, 1 if store.has_chance else 2, squeeze=False)[0]
        _stack(left, by_depth, names, theme)
        steps = "moves" if rules.is_puzzle else "plies"
        left.set(title="Outcomes by depth", xlabel=f"{steps} from the start", ylabel="states")
        if isinstance(worths, Distances) and rules.is_puzzle:
            _stack(others[0], _by_distance(worths, np.maximum(signs, 0)), names, theme)
            others[0].set(title="Shortest solutions", xlabel="moves")
        elif isinstance(worths, Distances):
            _stack(others[0], _by_distance(worths, signs), names, theme)
            others[0].set(title="Lengths of wins", xlabel="plies to the end, with best play")
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _by_distance(worths: Distances, signs: Array) -> Array:
    spans = np.asarray(worths.spans)
    by_span = np.zeros((int(spans.max()) + 1, 3), np.int64)
    for sign in -1, 1:
        by_span[:, sign + 1] = np.bincount(spans[signs == sign], minlength=len(by_span))
    return by_span[1:]


def plot_figures(
    solution: Solution, figures: Figures, measures: list[Measure], paths: list[Path], theme: Theme
) -> None:
    """Plot a bar for each figure, in a panel for each unit. The value gets one for each move."""
    game, panels = solution.game, dict[str, list[Bar]]()
    players = "the first player", "the second player"
    players = players if game.relative else labelling_of(solution).rules.players
    for measure in measures:
        if measure.key == "value":
            panels[f"value for {players[MAX]}, with best play"] = _value_bars(solution)
            continue
        name = measure.title.replace("MAX", "{0}").replace("MIN", "{1}")
        name = name.format(players[MAX], players[MIN])
        bar = name, measure.size(figures), measure.text(figures), measure.side
        panels.setdefault(measure.unit, []).append(bar)
    heights = [0.8 + 0.32 * len(bars) for bars in panels.values()]
    with canvas(paths, theme, 7.5, sum(heights)) as figure:
        ratios = [len(bars) for bars in panels.values()]
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=ratios)
        for (axes,), (unit, bars) in zip(grid, panels.items(), strict=True):
            _bars(axes, unit, bars, theme)


def _value_bars(solution: Solution) -> list[Bar]:
    options = solution.options
    values = [("the start", solution.value)]
    values += [
        (f"after {solution.move_label(one.move)}", one.value) for one in options[:MOST_MOVES]
    ]
    bars: list[Bar] = [
        (name, float(value), short_text(value, signed=True, digits=6), value)
        for name, value in values
    ]
    if len(options) > MOST_MOVES:
        bars.append((f"and {len(options) - MOST_MOVES:,} more moves", 0, "", None))
    return bars


def _bars(axes: "Axes", unit: str, bars: list[Bar], theme: Theme) -> None:
    sizes = drawable([size for _, size, _, _ in bars])
    for place, ((_, _, text, side), size) in enumerate(zip(bars, sizes, strict=True)):
        look = look_of(side, theme)
        axes.bar_label(axes.barh(place, size, 0.72, **look), [text], padding=4)
    axes.set_yticks(range(len(bars)), [name[:40] for name, *_ in bars])
    low, high = min(0, *sizes), 1 if unit == "share" else max(0, *sizes)
    room = 0.14 * (high - low or 1)  # for the texts
    axes.set(xlim=(low - room if low else 0, high + room), ylim=(len(bars) - 0.4, -0.6))
    axes.set_xlabel(unit)
    if unit == "share":
        axes.xaxis.set_major_formatter("{x:.0%}")
    elif unit == "count":
        axes.locator_params(axis="x", integer=True, nbins=5)
        axes.xaxis.set_major_formatter("{x:,.0f}")


def _stack(axes: "Axes", counts: Array, names: Sequence[str], theme: Theme) -> None:
    """Stack bars from `counts`, which has a column for each sign of value."""
    width = -(-len(counts) // MOST_BARS) or 1
    starts = np.arange(0, len(counts), width)
    below = np.zeros(len(starts), np.int64)
    for sign in 1, -1, 0:
        if counts[:, sign + 1].any():
            heights = np.add.reduceat(counts[:, sign + 1], starts)
            some, look = heights > 0, look_of(sign, theme)
            axes.bar(
                starts[some],
                heights[some],
                0.85 * width,
                below[some],
                label=names[sign + 1],
                **look,
            )
            below += heights
    axes.set_ylim(0, 1.05 * max(below.max(initial=0), 1))
    axes.locator_params(integer=True)
    axes.yaxis.set_major_formatter("{x:,.0f}")
