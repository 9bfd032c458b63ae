"""The plot of a sequence of Grundy values."""

from pathlib import Path

from ...graphs.support.types import Fields
from ...solver.grundy.nimbers import Loopy
from ...solver.values import period_words
from ..themes import Theme
from .canvas import canvas

MOST_SHAPES = 5_000  # past which the points are one image, so that the file stays small


def plot_sequence(found: Fields, paths: list[Path], theme: Theme) -> None:
    """Plot a point for each value. Loopy ones lie above all others."""
    values = found["sequence"]
    top = max((value for value in values if not isinstance(value, Loopy)), default=0)
    loopy = top + 1 + top // 10
    points = [(x, loopy if isinstance(y, Loopy) else y) for x, y in enumerate(values)]
    kinds = (
        ("value 0: the mover loses", "s", theme.min_line, [p for p in points if not p[1]]),
        ("the mover wins", "o", theme.max_line, [p for p in points if 0 < p[1] < loopy]),
        ("loopy", "x", theme.muted, [p for p in points if p[1] == loopy]),
    )
    with canvas(paths, theme, 9, 3.8) as figure:
        axes, size = figure.subplots(), max(min(2500 / len(values), 30), 2)
        for name, marker, colour, some in filter(lambda kind: kind[3], kinds):
            axes.scatter(
                [x for x, _ in some],
                [y for _, y in some],
                s=size,
                color=colour,
                marker=marker,
                label=name,
                rasterized=len(values) > MOST_SHAPES,
            )
        if found["period"]:
            first = found["period_from"] - 0.5
            look: Fields = {"color": theme.faint, "alpha": 0.35, "linewidth": 0, "zorder": 0}
            axes.axvspan(first, first + found["period"], label="the first period", **look)
        is_by_heap = found["labels"] == list(map(str, range(len(values))))
        across = "heap" if is_by_heap else f"place among the roots, with {found['labels'][0]} at 0"
        axes.set(title=period_words(found), xlabel=across, ylabel="Grundy value")
        axes.locator_params(integer=True, min_n_ticks=1)
        if kinds[2][3]:
            ticks = [int(tick) for tick in axes.get_yticks() if 0 <= tick <= top]
            axes.set_yticks([*ticks, loopy], [*map(str, ticks), "∞"])
        figure.legend(loc="outside lower center", ncols=4, markerscale=(30 / size) ** 0.5)
