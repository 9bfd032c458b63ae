"""Plots of a sweep over one parameter or two."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...graphs.support.types import Fields
from ..themes import Theme
from .canvas import canvas, look_of
from .measures import MEASURES, RANDOM, Figures, Measure, drawable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MOST_TICKS, MOST_CAPTIONS, MOST_BAR_TEXTS = 20, 400, 16
ROLES = {"mover": "first player", "opponent": "second player"}


class Variants(NamedTuple):
    """The rows of a sweep, and the parameters that vary in it, each with its values as text."""

    rows: Sequence[Figures]
    parameters: Mapping[str, Sequence[str]]

    @property
    def players(self) -> tuple[str, str]:
        """The names of MAX and MIN, as far as they win."""
        won = [row for row in self.rows if not row["error"] and row.get("winner")]
        names = {float(row["value"]) > 0: row["winner"] for row in won}
        return names.get(True, ""), names.get(False, "")

    @property
    def across(self) -> int:
        """The number of values of the parameter that varies fastest."""
        return len([*self.parameters.values()][-1])

    def mark(self, axes: "Axes") -> None:
        """Put the parameters on the axes."""
        named = reversed([*self.parameters.items()])
        for axis, (name, values) in zip((axes.xaxis, axes.yaxis), named, strict=False):
            _ticks(axis, name, values)


def plot_winners(variants: Variants, paths: list[Path], theme: Theme) -> None:
    """Plot who wins and how fast."""
    is_grid = len(variants.parameters) == 2
    with canvas(paths, theme, *_panel_size(variants, 0.6)) as figure:
        axes = figure.subplots()
        if "distances" in variants.rows[0]:
            axes.set_title("Moves in the shortest solution")
            axes.locator_params(axis="y", integer=True)
        elif is_grid:
            axes.set_title("Who wins, and in how many plies")
        else:
            axes.set(title="Who wins, and how fast", ylabel="plies, with best play")
            axes.locator_params(axis="y", integer=True)
        variants.mark(axes)
        shown: Fields = {}
        for place, row in enumerate(variants.rows):
            words, look = _result(row, theme)
            y, x = divmod(place, variants.across)
            text = _text(MEASURES["distance"], row)
            if is_grid:
                shown[words] = axes.bar(x, 0.94, 0.94, y - 0.47, **look)
                plate = {"facecolor": look["facecolor"], "edgecolor": "none", "pad": 1}
                if len(variants.rows) <= MOST_CAPTIONS:
                    axes.text(x, y, text, ha="center", va="center", bbox=plate)
            else:
                shown[words] = axes.bar(x, row["distance"] or 0, **look)
                if not row["distance"]:
                    axes.text(x, 0, text, ha="center", va="bottom")
        figure.legend(shown.values(), shown, loc="outside lower center", ncols=min(len(shown), 3))


def plot_measures(
    variants: Variants, measures: list[Measure], paths: list[Path], theme: Theme
) -> None:
    """Plot each figure in a panel: as bars over one parameter, or as shades over two."""
    is_grid = len(variants.parameters) == 2
    stacks = not is_grid and set(RANDOM) <= set(measures)
    if stacks:  # the three chances make one panel
        measures = [measure for measure in measures if measure not in RANDOM[1:]]
    width, height = _panel_size(variants, 0.75)
    columns = min(len(measures), max(int(14 // width), 1)) if is_grid else 1
    lines = math.ceil(len(measures) / columns)
    with canvas(paths, theme, width * columns, (height if is_grid else 3) * lines) as figure:
        for number, measure in enumerate(measures, 1):
            axes = figure.add_subplot(lines, columns, number)
            axes.set_title(measure.title[0].upper() + measure.title[1:])
            if is_grid:
                _shades(axes, variants, measure, theme)
            elif stacks and measure == RANDOM[0]:
                _chances(axes, variants.rows, theme)
            else:
                _bars(axes, variants.rows, measure, theme)
            variants.mark(axes)


def _bars(axes: "Axes", rows: Sequence[Figures], measure: Measure, theme: Theme) -> None:
    sizes = [measure.size(row) for row in rows]
    for x, (row, size, height) in enumerate(zip(rows, sizes, drawable(sizes), strict=True)):
        side = height if measure.unit == "value" else measure.side
        bar = axes.bar(x, height, **look_of(side, theme))
        if len(rows) <= MOST_BAR_TEXTS or not math.isfinite(size):
            axes.bar_label(bar, [_text(measure, row)], padding=2, fontsize=8)
    axes.margins(y=0.12)
    unit = "for MAX" if measure.unit == "value" else measure.unit
    axes.set_ylabel("" if "grundy" in rows[0] else unit)
    if measure.key == "win_chance":
        axes.axhline(0.5, color=theme.ink, linewidth=0.8, linestyle="--")
    if measure.unit == "share":
        axes.yaxis.set_major_formatter("{x:.0%}")
    elif measure.unit == "value":
        axes.use_sticky_edges = False
        axes.axhline(0, color=theme.muted, linewidth=0.8)
    elif measure.unit in ("count", "plies"):
        axes.locator_params(axis="y", integer=True)
        axes.yaxis.set_major_formatter("{x:,.0f}")


def _chances(axes: "Axes", rows: Sequence[Figures], theme: Theme) -> None:
    below = [0.0] * len(rows)
    for measure in RANDOM:
        heights = drawable([measure.size(row) for row in rows])
        look, name = look_of(measure.side or 0, theme), measure.title.partition(": ")[2]
        axes.bar(range(len(rows)), heights, bottom=below, label=name, **look)
        below = [low + height for low, height in zip(below, heights, strict=True)]
    for x, row in enumerate(rows):
        if row["error"]:
            axes.text(x, 0, "!", ha="center", va="bottom")
    axes.axhline(0.5, color=theme.ink, linewidth=0.8, linestyle="--")
    axes.set(title="How random play ends", ylim=(0, 1))
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)


def _shades(axes: "Axes", variants: Variants, measure: Measure, theme: Theme) -> None:
    import numpy as np
    from matplotlib.colors import LinearSegmentedColormap, to_rgb

    exact = np.array([measure.size(row) for row in variants.rows])
    sizes = np.where(np.isnan(exact), np.nan, drawable(exact.tolist()))
    top = float(np.abs(np.nan_to_num(sizes)).max()) or 1
    if measure.unit == "value":
        # In one ink, the text's sign tells the players apart.
        colours, bottom = [theme.min_line, theme.draw_fill, theme.max_line], -top
    else:
        ink = theme.muted if measure.side is None else theme.of_value(measure.side)[0]
        colours, bottom = [theme.draw_fill, ink], 0
    top = 1 if measure.unit == "share" else top
    shades = LinearSegmentedColormap.from_list("shades", colours)
    grid = sizes.reshape(-1, variants.across)
    edges = [np.arange(count + 1) - 0.5 for count in reversed(grid.shape)]
    mesh = axes.pcolormesh(*edges, grid, cmap=shades, vmin=bottom, vmax=top)
    if len(variants.rows) > MOST_CAPTIONS or variants.across > MOST_BAR_TEXTS:
        axes.figure.colorbar(mesh, ax=axes, label=measure.unit)
        return
    mesh.set(edgecolor=theme.paper, linewidth=2)
    for place, (row, size) in enumerate(zip(variants.rows, sizes, strict=True)):
        behind = to_rgb(theme.paper) if np.isnan(size) else mesh.to_rgba(size)[:3]
        colour = "black" if np.dot(behind, (0.3, 0.59, 0.11)) > 0.5 else "white"
        y, x = divmod(place, variants.across)
        axes.text(x, y, _text(measure, row), ha="center", va="center", color=colour, fontsize=9)


def _text(measure: Measure, row: Figures) -> str:
    return "!" if row["error"] else measure.text(row)


def _panel_size(variants: Variants, cell: float) -> tuple[float, float]:
    if len(variants.parameters) == 1:
        return min(4 + 0.22 * variants.across, 14), 3.8
    lines = len(variants.rows) / variants.across
    return min(3 + cell * variants.across, 14), min(1.8 + 0.5 * lines, 10)


def _result(row: Figures, theme: Theme) -> tuple[str, Fields]:
    if row["error"]:
        return "failed (!)", {"facecolor": theme.paper, "edgecolor": theme.faint, "linestyle": ":"}
    has_chance = bool(row.get("bounds"))
    if row.get("distances") is not None:
        is_solved = row["outcome"] == "win"
        return "can be solved" if is_solved else "cannot be solved", look_of(is_solved - 0.5, theme)
    if row["outcome"] == "unsettled":
        return "unsettled", {"facecolor": theme.paper, "edgecolor": theme.muted}
    if row["outcome"] == "draw":
        words = "draw by endless play (∞)" if row["distance"] is None else "draw"
        return "even" if has_chance else words, look_of(0, theme)
    name = ROLES.get(row["winner"], row["winner"])
    return f"{name} {'is favoured' if has_chance else 'wins'}", look_of(float(row["value"]), theme)


def _ticks(axis: "Axis", name: str, values: Sequence[str]) -> None:
    step = -(-len(values) // MOST_TICKS)
    slant = 30 if axis is axis.axes.xaxis and max(map(len, values)) > 5 else 0
    axis.set_ticks(range(0, len(values), step), values[::step], rotation=slant)
    axis.set_label_text(name)
