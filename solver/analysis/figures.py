"""A solved game's shape, balance and sharpness, worked out on its arrays."""

from ...graphs.game import CHANCE, MAX
from ...graphs.kernels.arrays import Array, zeros
from ...graphs.kernels.primitives import prefetch_ahead, wide
from ...graphs.store.kinds import side_of, turn_of
from ...graphs.store.store import Store, too_large
from ...graphs.support.types import Fields
from ..chance.expectations import Expectations
from ..distances import Distances
from ..labels import GraphLabelling
from ..position import labelling_of
from ..solution import Solution
from .counting import count_games
from .random_play import random_play

# The keys of an analysis, in order. A table needs them even when every variant has failed.
FIGURES = """
    states moves terminal wins losses draws state value outcome winner distance best_moves
    move_values line max_wins min_wins branching max_depth back_edges cyclic_states longest_win
    longest_win_state random_max random_min random_draw mistake_share only_move_share games
""".split()  # noqa: SIM905
CHANCE_FIGURES = ["bounds", "win_chance", "fraction", "unsettled"]
PUZZLE_FIGURES = ["distances", "hardest"]
MOST_HARDEST = 10
GRADES = ["search", "sampled", "seed"]


def figures_of(solution: Solution) -> Fields:
    """Return a solution's summary, with all the other `FIGURES`."""
    solved = labelling_of(solution).in_memory()
    try:
        return solution.summary() | _figures(solved) | _puzzle_figures(solved)
    except MemoryError:
        raise too_large(None, len(solved), solved.store.layers) from None


def _figures(solved: GraphLabelling) -> Fields:
    store, tally, relative = solved.store, solved.tally, solved.rules.relative
    worths = solved.worths
    spans = worths.spans if isinstance(worths, Distances) else zeros(len(store), "B")
    arrays = *_arrays(solved), spans, winning_moves(solved)
    blocks = store.workers().run(_survey, 0, len(store), *arrays)
    max_wins, mistakes, winning, only = (sum(block[i] for block in blocks) for i in range(4))
    span, state = max((block[4:] for block in blocks), key=lambda longest: longest[0])
    choices = tally.moves
    if isinstance(worths, Expectations):
        graph = store.offsets, store.targets, store.kinds, worths.bounds
        counts = store.workers().run(_count_mistakes, 0, len(store), *graph)
        mistakes, choices = map(sum, zip(*counts, strict=True))
    back_edges, cyclic_states = _cycles(store, 0, store.reached)
    games = None if cyclic_states else count_games(store)
    other_edges, other_states = _cycles(store, store.reached, len(store))
    return {
        "max_wins": None if relative else max_wins,
        "min_wins": None if relative else tally.wins + tally.losses - max_wins,
        "branching": _share(tally.moves, tally.states - tally.terminal),
        "max_depth": max(store.root_layer, len(store.layers) - 1 - store.root_layer) - 1,
        "back_edges": back_edges + other_edges,
        "cyclic_states": cyclic_states + other_states,
        "longest_win": span - 1 if span else None,
        "longest_win_state": store.rules.label(store.states[state]) if span else None,
        **dict(zip(("random_max", "random_min", "random_draw"), random_play(store), strict=True)),
        "mistake_share": _share(mistakes, choices),
        "only_move_share": _share(only, winning),
        "games": games,
    }


def _puzzle_figures(solved: GraphLabelling) -> Fields:
    """Return how many states are at each distance from a solution, and some of the farthest."""
    if not solved.rules.is_puzzle:
        return {}
    if solved.stakes is not None:
        return dict.fromkeys(PUZZLE_FIGURES)
    import numpy as np

    spans = solving_spans(solved)
    hardest = np.flatnonzero(spans == max(spans.max(), 1))[:MOST_HARDEST].tolist()
    return {
        "distances": np.bincount(spans)[1:].tolist(),
        "hardest": [solved.rules.label(solved.store.states[index]) for index in hardest],
    }


def solving_spans(solved: GraphLabelling) -> Array:
    """Return for each state of a puzzle the length of its shortest solution + 1, or 0 for none."""
    import numpy as np

    worths = solved.worths
    assert isinstance(worths, Distances)
    return np.asarray(worths.spans) * (np.asarray(worths.signs()) > 0)[worths.ranks]


def winning_moves(solved: GraphLabelling) -> Array:
    """Return how many moves of each state win for its mover: 0, 1, or 2 for more."""
    choices = zeros(len(solved), "B")
    solved.store.workers().run(_count_winning, 0, len(choices), *_arrays(solved), choices)
    return choices


def _arrays(solved: GraphLabelling) -> tuple[Array, Array, Array, Array, Array, bool]:
    store, worths = solved.store, solved.worths
    graph = store.offsets, store.targets, store.kinds
    return *graph, worths.ranks, worths.signs(), solved.rules.relative


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _count_winning(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    ranks: Array,
    signs: Array,
    relative: bool,
    choices: Array,
) -> None:
    """Write in `choices` how many moves win, up to 2. `signs` has the sign of each rank."""
    for state in range(start, stop):
        side, count = side_of(kinds[state]), 0
        if signs[ranks[state]] == side and turn_of(kinds[state]) != CHANCE:
            for move in range(offsets[state], offsets[state + 1]):
                prefetch_ahead(ranks, targets, move)
                count += signs[ranks[targets[move]]] == (-side if relative else side)
        choices[state] = min(count, 2)


def _survey(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    ranks: Array,
    signs: Array,
    relative: bool,
    spans: Array,
    choices: Array,
) -> tuple[int, int, int, int, int, int]:
    """Count MAX's wins, the mistakes, the winning states and those with one winning move.

    After those four it returns the greatest span of a win, and its state. It writes nothing.
    """
    max_wins = mistakes = winning = only = longest = longest_state = 0
    for state in range(start, stop):
        kept = len(signs) - 1 - ranks[state] if relative else wide(ranks[state])
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(ranks, targets, move)
            mistakes += ranks[targets[move]] != kept
        max_wins += signs[ranks[state]] > 0
        winning += choices[state] > 0
        only += choices[state] == 1
        if signs[ranks[state]] == side_of(kinds[state]) and spans[state] > longest:
            longest, longest_state = wide(spans[state]), state
    return max_wins, mistakes, winning, only, longest, longest_state


def _count_mistakes(
    start: int, stop: int, offsets: Array, targets: Array, kinds: Array, bounds: Array
) -> tuple[int, int]:
    """With chance, count the players' moves that surely lose value, and all their moves."""
    mistakes = choices = 0
    for state in range(start, stop):
        turn = turn_of(kinds[state])
        if turn != CHANCE:
            for move in range(offsets[state], offsets[state + 1]):
                child = wide(targets[move])
                choices += 1
                lesser, greater = (child, state) if turn == MAX else (state, child)
                mistakes += bounds[2 * lesser + 1] < bounds[2 * greater]
    return mistakes, choices


def _cycles(store: Store, start: int, stop: int) -> tuple[int, int]:
    """Return how many back-edges these states have, and how many of them lie on a cycle."""
    if start == stop or store.only_forward:
        return 0, 0
    counted_for = zeros(len(store), store.targets.format)
    arrays = store.offsets, store.targets, store.components, store.layers, counted_for
    blocks = store.workers().run(_count_cycles, start, stop, *arrays, in_order=True)
    return sum(block[0] for block in blocks), sum(block[1] for block in blocks)


def _count_cycles(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    components: Array,
    layers: Array,
    counted_for: Array,
) -> tuple[int, int]:
    """The kernel of `_cycles`.

    It writes in `counted_for` the last source + 1 of each target, since two moves can make one
    edge. Run it in order.
    """
    back_edges = cyclic_states = layer = 0
    for state in range(start, stop):
        while layers[layer] <= state:
            layer += 1
        cyclic = False
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(components, targets, move)
            target = targets[move]
            if components[target] == components[state]:
                cyclic = True
                if target < layers[layer] and counted_for[target] != state + 1:
                    counted_for[target] = state + 1
                    back_edges += 1
        cyclic_states += cyclic
    return back_edges, cyclic_states
