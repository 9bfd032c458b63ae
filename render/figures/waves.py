"""The order in which retrograde analysis labels the states in view."""

import networkx as nx

from ...graphs.errors import InputError
from ...graphs.rules import Rules
from ...graphs.support.text import counted, number_text
from .view import Spot, Spots, View

FRESH = "4"  # the outline of a state that the wave on show has settled
FINISHED = "With no move, the value is 0. That holds for {}."


def require_waves(view: View) -> None:
    if not view.worth_of:
        raise InputError("Only a solution or a search has steps. Solve the game first.")
    if view.stakes is not None:
        raise InputError("With chance, values do not spread in waves, so there are no frames.")


def waves(view: View, spots: Spots) -> tuple[list[int], list[str]]:
    """Return the wave of each state, and a sentence for each wave.

    Finished states come first. Then come the payoffs farthest from `endless`, a ply at a time,
    and last the states that nothing forces away from `endless`.
    """
    rules = view.rules
    if view.values is not None:
        return _by_value(spots) if spots.back_edges else _by_height(spots)

    def moment(spot: Spot) -> tuple[int, float, int]:
        assert spot.worth
        value, distance = spot.worth
        is_left = value == rules.endless or (rules.is_puzzle and value <= 0)
        if distance is None or (distance and is_left):
            return 2, 0, 0
        return (1, -abs(float(value) - float(rules.endless)), distance) if distance else (0, 0, 0)

    groups: dict[tuple[int, float, int], list[Spot]] = {(0, 0, 0): [], (2, 0, 0): []}
    for spot in spots:
        groups.setdefault(moment(spot), []).append(spot)
    order = {key: number for number, key in enumerate(sorted(groups))}
    sentences = [_sentence(rules, key[0], key[2], groups[key]) for key in order]
    return [order[moment(spot)] for spot in spots], sentences


def _sentence(rules: Rules, stage: int, distance: int, spots: list[Spot]) -> str:
    states = counted(len(spots), "state")
    if stage == 0:
        return f"The rules give the value of {counted(len(spots), 'finished state')}."
    if rules.is_puzzle and stage == 1:
        return f"{counted(distance, 'move')} from a solution: {states}."
    if rules.is_puzzle and not spots:
        return "Every state is labelled."
    if rules.is_puzzle:
        return f"No more labels spread. There is no way to a solution from {states}."
    if stage == 1:
        values = sorted({spot.worth[0] for spot in spots if spot.worth}, reverse=True)
        worth = " or ".join(number_text(value, signed=True) for value in values)
        return (
            f"{counted(distance, 'ply', 'plies')} from the end: {states} worth {worth}. "
            "A win needs one such move, and a loss no better one."
        )
    if not spots:
        return "Every state is labelled, so none is left as a draw."
    left = "draws" if rules.endless == 0 else f"worth {number_text(rules.endless, signed=True)}"
    return f"No more labels spread. Neither side can force more in {states}, left as {left}."


def _by_height(spots: Spots) -> tuple[list[int], list[str]]:
    """Grundy values without cycles: a state waits for all its moves."""
    heights, graph = [0] * len(spots), nx.DiGraph(list(spots.edges))
    graph.add_nodes_from(range(len(spots)))
    for number in reversed(list(nx.topological_sort(graph))):
        if spots[number].result is None:
            heights[number] = 1 + max((heights[to] for to in graph[number]), default=0)
    counts = [counted(heights.count(height), "state") for height in range(max(heights) + 1)]
    later = (f"Every move now leads to a value in {some}, so take the mex." for some in counts[1:])
    return heights, [FINISHED.format(counts[0]), *later]


def _by_value(spots: Spots) -> tuple[list[int], list[str]]:
    """Grundy values with cycles: Smith's rule gives out one value after another."""
    playing = [spot.grundy for spot in spots if spot.result is None]
    values = sorted({value for value in playing if isinstance(value, int)})
    places = {value: place for place, value in enumerate(values, 1)}
    wave_of = [places.get(s.grundy, len(values) + 1) if s.result is None else 0 for s in spots]  # type: ignore[arg-type]
    counts = [counted(wave_of.count(wave), "state") for wave in range(len(values) + 2)]
    finite = (
        f"The value {value} goes to {some}: it is the mex, and each other move can be answered."
        for value, some in zip(values, counts[1:], strict=False)
    )
    return wave_of, [FINISHED.format(counts[0]), *finite, f"That leaves {counts[-1]} loopy."]
