"""The figures of an analysis that a plot can show, and how each is written."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from ...graphs.errors import InputError, option, suggest
from ...graphs.support.bounded import Bounded
from ...graphs.support.text import number_text
from ...graphs.support.types import Data

Figures: TypeAlias = Mapping[str, Data]
Unit: TypeAlias = Literal["value", "share", "count", "plies", "moves a state", "log₁₀"]


class Measure(NamedTuple):
    key: str
    title: str
    unit: Unit
    side: int | None = None  # the sign of the values of the player that it is about
    depth: int | None = None  # of the search that it grades

    def of(self, figures: Figures) -> Data:
        """Return the figure, or None where there is none."""
        if self.depth is None:
            return figures.get(self.key)
        grades = {grade["depth"]: grade for grade in figures.get("search") or ()}
        return grades.get(self.depth, {}).get(self.key)

    def size(self, figures: Figures) -> float:
        """Return how far along its axis the figure lies. It may be infinite, or NaN for none."""
        if (number := self.of(figures)) is None:
            return math.nan
        return math.log10(number) if self.unit == "log₁₀" else float(number)

    def text(self, figures: Figures) -> str:
        number = self.of(figures)
        if number is None:
            return "∞" if self.is_endless(figures) else "–"
        if self.unit == "share":
            return f"{number:.1%}"
        if self.unit == "value":
            low, high = figures.get("bounds") or (0, 0)
            if low < high:
                return number_text(Bounded(low, high), signed=True, digits=4)
            return number_text(number if isinstance(number, int) else float(number), signed=True)
        if isinstance(number, float):
            return f"{number:,.2f}"
        digits = str(number)
        return f"{number:,}" if len(digits) < 8 else f"{digits[0]}.{digits[1]}e{len(digits) - 1}"

    def is_endless(self, figures: Figures) -> bool:
        if self.key == "distance":
            return not figures.get("bounds") and figures.get("distances") is None
        return self.key == "grundy" or (self.key == "games" and bool(figures["cyclic_states"]))


MEASURES = {
    measure.key: measure
    for measure in (
        Measure("value", "value with best play", "value"),
        Measure("win_chance", "chance that MAX wins, with best play", "share", 1),
        Measure("distance", "length of best play", "plies"),
        Measure("states", "states", "count"),
        Measure("moves", "moves", "count"),
        Measure("terminal", "finished states", "count"),
        Measure("wins", "states won by the mover", "count"),
        Measure("losses", "states lost by the mover", "count"),
        Measure("draws", "drawn states", "count", 0),
        Measure("max_wins", "states won by MAX", "count", 1),
        Measure("min_wins", "states won by MIN", "count", -1),
        Measure("branching", "branching", "moves a state"),
        Measure("max_depth", "greatest depth", "plies"),
        Measure("back_edges", "back-edges", "count"),
        Measure("cyclic_states", "states on a cycle", "count"),
        Measure("longest_win", "longest win", "plies"),
        Measure("games", "distinct games", "log₁₀"),
        Measure("random_max", "random play: MAX wins", "share", 1),
        Measure("random_draw", "random play: drawn", "share", 0),
        Measure("random_min", "random play: MIN wins", "share", -1),
        Measure("mistake_share", "moves that are mistakes", "share"),
        Measure("only_move_share", "wins with one winning move", "share"),
    )
}
GRUNDY_MEASURES = {
    "grundy": Measure("grundy", "Grundy value", "count"),
    "largest": Measure("largest", "largest Grundy value", "count"),
    "zeros": Measure("zeros", "states with the value 0", "count"),
    "loopy": Measure("loopy", "loopy states", "count"),
    "period": Measure("period", "period", "count"),
    "period_from": Measure("period_from", "where the period begins", "count"),
    "states": MEASURES["states"],
    "moves": MEASURES["moves"],
}
RANDOM = [MEASURES[f"random_{end}"] for end in ("max", "draw", "min")]
GROUPS = {"margin": [MEASURES["value"]], "move_values": [MEASURES["value"]], "random": RANDOM}
GRADES: dict[str, tuple[str, Unit]] = {
    "keeps_value": ("keeps the value", "share"),
    "minimax_nodes": ("minimax nodes", "count"),
    "alphabeta_nodes": ("alpha-beta nodes", "count"),
}


def measures_named(
    show: str | Iterable[str],
    depths: Sequence[int],
    plots: bool,
    known: Mapping[str, Measure] = MEASURES,
) -> list[Measure]:
    """Return what `show` names. `depths` are those at which searches are graded."""
    if not isinstance(show, Iterable):
        raise InputError(f'show names the figures to plot, such as "value", and not {show!r}.')
    names = show.replace(",", " ").split() if isinstance(show, str) else list(show)
    if names and not plots:
        raise InputError(f"{option('show')} chooses what a plot shows. Add {option('plot')}.")
    found: list[Measure] = []
    for name in names:
        if name in known or (name in GROUPS and known is MEASURES):
            found += GROUPS.get(name) or [known[name]]
        elif name in (*GRADES, "search"):
            if not depths:
                raise InputError(f"{name} grades a search. Add {option('search_depths')}.")
            key = name if name in GRADES else "keeps_value"
            title, unit = GRADES[key]
            found += [Measure(key, f"depth {d}: {title}", unit, depth=d) for d in depths]
        else:
            choices = [*known, *((*GROUPS, *GRADES) if known is MEASURES else ())]
            raise InputError(
                f"A plot cannot show {name!r}, only numbers. {suggest(str(name), choices)}"
            )
    return list(dict.fromkeys(found))


def drawable(sizes: Sequence[float]) -> list[float]:
    """Return sizes with none as 0, and with infinities a little beyond all the others."""
    beyond = 1.25 * max((abs(size) for size in sizes if math.isfinite(size)), default=0) or 1
    return [0 if math.isnan(size) else max(min(size, beyond), -beyond) for size in sizes]
