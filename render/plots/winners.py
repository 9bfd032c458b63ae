"""Charts of an analysis and of a sweep, with Matplotlib."""

import io
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...graphs.errors import import_extra
from ...graphs.support.output import write_file
from ...solver.labels import signs_of
from ...solver.solution import Solution
from ..themes import Theme

SUFFIXES = (".svg", ".png", ".pdf")
MOST_BARS, MOST_TICKS, MOST_CAPTIONS = 200, 20, 400
Row = Mapping[str, Any]


def require_matplotlib() -> Any:
    return import_extra("matplotlib", "plot")


def plot_solution(solution: Solution, path: Path, theme: Theme) -> None:
    """Plot the outcomes at each depth, and the lengths of the wins."""
    import numpy as np

    store, labels, rules = solution._solved.store, solution._solved.labels, solution._rules
    signs = np.asarray(signs_of(labels))[labels.ranks]
    depths = [store.depth(first) for first in store.layers[:-1]]
    by_depth = np.zeros((max(depths) + 1, 3), np.int64)
    for depth, (first, stop) in zip(depths, pairwise(store.layers), strict=True):
        by_depth[depth] += np.bincount(signs[first:stop] + 1, minlength=3)
    lengths = np.asarray(labels.spans)
    by_length = np.zeros((int(lengths.max()) + 1, 3), np.int64)
    for sign in -1, 1:
        by_length[:, sign + 1] = np.bincount(lengths[signs == sign], minlength=len(by_length))
    first, second = rules.players
    names = f"{first} loses" if rules.relative else f"{second} wins", "draw", f"{first} wins"
    with _style(theme):
        figure = _figure(10, 3.8)
        left, right = figure.subplots(1, 2)
        _stack(left, by_depth, names, theme)
        left.set(title="Outcomes by depth", xlabel="plies from the start", ylabel="states")
        _stack(right, by_length[1:], names, theme)
        right.set(title="Lengths of wins", xlabel="plies to the end, with best play")
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)
        _save(figure, path)


def plot_sweep(
    rows: Sequence[Row], axes_of: Mapping[str, Sequence[str]], path: Path, theme: Theme
) -> None:
    """Plot who wins and how fast. `axes_of` has the one or two parameters that vary, as text."""
    *others, (name, values) = axes_of.items()
    with _style(theme):
        if others:
            ((other, other_values),) = others
            figure = _figure(min(3 + 0.6 * len(values), 14), min(1.8 + 0.5 * len(other_values), 10))
            axes = figure.subplots()
            _ticks(axes.yaxis, other, other_values)
            axes.set_title("Who wins, and in how many plies")
        else:
            figure = _figure(min(4 + 0.22 * len(values), 14), 3.8)
            axes = figure.subplots()
            axes.set(title="Who wins, and how fast", ylabel="plies, with best play")
            axes.yaxis.get_major_locator().set_params(integer=True)
        _ticks(axes.xaxis, name, values)
        shown = {}
        for place, row in enumerate(rows):
            words, look = _result(row, theme)
            y, x = divmod(place, len(values))
            caption = (
                "!" if row["error"] else "∞" if row["distance"] is None else str(row["distance"])
            )
            if others:
                shown[words] = axes.bar(x, 0.94, 0.94, y - 0.47, **look)
                plate = {"facecolor": look["facecolor"], "edgecolor": "none", "pad": 1}
                if len(rows) <= MOST_CAPTIONS:
                    axes.text(x, y, caption, ha="center", va="center", bbox=plate)
            else:
                shown[words] = axes.bar(x, row["distance"] or 0, **look)
                if not row["distance"]:
                    axes.text(x, 0, caption, ha="center", va="bottom")
        figure.legend(shown.values(), shown, loc="outside lower center", ncols=min(len(shown), 3))
        _save(figure, path)


def _result(row: Row, theme: Theme) -> tuple[str, dict[str, Any]]:
    if row["error"]:
        return "failed (!)", {"facecolor": theme.paper, "edgecolor": theme.faint, "linestyle": ":"}
    value = float(row["value"])
    if value == 0:
        return "draw" + " by endless play (∞)" * (row["distance"] is None), _look(0, theme)
    winner = {"mover": "first player", "opponent": "second player"}.get(
        row["winner"], row["winner"]
    )
    return f"{winner} wins", _look(value, theme)


def _look(value: float, theme: Theme) -> dict[str, Any]:
    line, fill = theme.of_value(value)
    hatch = "///" if value < 0 else "" if value else ".."  # never colour alone
    return {"facecolor": fill, "edgecolor": line, "hatch": hatch, "linewidth": 0.9}


def _stack(axes: Any, counts: Any, names: Sequence[str], theme: Theme) -> None:
    import numpy as np

    width = -(-len(counts) // MOST_BARS) or 1
    starts = np.arange(0, len(counts), width)
    below = np.zeros(len(starts), np.int64)
    for column in 2, 0, 1:
        if counts[:, column].any():
            heights = np.add.reduceat(counts[:, column], starts)
            some = heights > 0
            look = _look(column - 1, theme)
            axes.bar(
                starts[some], heights[some], 0.85 * width, below[some], label=names[column], **look
            )
            below += heights
    axes.set_ylim(0, 1.05 * max(below.max(initial=0), 1))
    for axis in axes.xaxis, axes.yaxis:
        axis.get_major_locator().set_params(integer=True)
    axes.yaxis.set_major_formatter("{x:,.0f}")


def _ticks(axis: Any, name: str, values: Sequence[str]) -> None:
    step = -(-len(values) // MOST_TICKS)
    slant = 30 if axis.axis_name == "x" and max(map(len, values)) > 5 else 0
    axis.set_ticks(range(0, len(values), step), values[::step], rotation=slant)
    axis.set_label_text(name)


def _style(theme: Theme) -> Any:
    inks = "text.color axes.labelcolor xtick.color ytick.color axes.edgecolor"
    return require_matplotlib().rc_context(
        {
            **dict.fromkeys(inks.split(), theme.ink),
            **dict.fromkeys(["figure.facecolor", "axes.facecolor"], theme.paper),
            **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
            "hatch.linewidth": 0.4,
            "text.parse_math": False,  # a $ in a name stays a $
            "svg.fonttype": "none",
            "svg.hashsalt": "retrograph",
        }
    )


def _figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=144, layout="constrained")


def _save(figure: Any, path: Path) -> None:
    kind, picture = path.suffix.lower()[1:], io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
    figure.savefig(picture, format=kind, metadata=undated.get(kind))
    write_file(path, picture.getvalue())
