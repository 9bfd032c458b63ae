"""A solved game's shape, balance and sharpness, worked out on its arrays."""

from collections.abc import Iterable
from typing import Any

from ...graphs.errors import option, require_count
from ...graphs.kernels.arrays import Array, zeros
from ...graphs.kernels.primitives import coming, prefetch, wide
from ...graphs.store.kinds import side_of
from ...graphs.store.store import Store, too_large
from ..labels import GraphLabels, signs_of
from ..solution import Solution, solve
from .grading import grade_search
from .random_play import random_play

# The keys of an analysis, in order. A table needs them even when every variant has failed.
FIGURES = """
    states moves terminal wins losses draws state value outcome winner distance best_moves
    move_values line max_wins min_wins branching max_depth back_edges cyclic_states longest_win
    longest_win_state random_max random_min random_draw mistake_share only_move_share
""".split()  # noqa: SIM905
GRADES = ["search", "sampled", "seed"]


def analyze(
    game: Any,
    *,
    search_depths: Iterable[int] = (),
    sample: int | None = None,
    seed: int = 0,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: str = "auto",
    threads: int | None = None,
) -> dict[str, Any]:
    """Return the summary of a game or a solution, with its shape, balance and sharpness.

    `search_depths` also grades depth-limited search against the solution, on every unfinished
    state or on a `sample` of them. The other options are those of `solve`.

    >>> import retrograph as rg
    >>> figures = analyze(rg.load_game("tictactoe"))
    >>> round(figures["random_max"] * 1260), figures["longest_win"]
    (737, 5)
    """
    depths: list[int] = [search_depths] if isinstance(search_depths, int) else list(search_depths)
    for depth in depths:
        require_count(f"Each of {option('search_depths')}", depth, 1)
    if sample is not None:
        require_count(option("sample"), sample, 1)
    solution = solve(game, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads)
    store = solution._solved.store
    try:
        figures = solution.summary() | _figures(solution)
    except MemoryError:
        raise too_large(None, len(store), store.layers) from None
    return figures | (grade_search(solution, depths, sample, seed) if depths else {})


def _figures(solution: Solution) -> dict[str, Any]:
    store, labels, tally = solution._solved.store, solution._solved.labels, solution._tally
    choices = winning_moves(solution._solved)
    blocks = store.workers().run(
        _survey, 0, len(store), *_arrays(solution._solved), labels.spans, choices
    )
    max_wins, mistakes, winning, only = (sum(block[i] for block in blocks) for i in range(4))
    length, state = max((block[4:] for block in blocks), key=lambda longest: longest[0])
    back_edges, cyclic_states = _cycles(store)
    relative = store.rules.relative
    return {
        "max_wins": None if relative else max_wins,
        "min_wins": None if relative else tally.wins + tally.losses - max_wins,
        "branching": _share(tally.moves, tally.states - tally.terminal),
        "max_depth": max(store.root_layer, len(store.layers) - 1 - store.root_layer) - 1,
        "back_edges": back_edges,
        "cyclic_states": cyclic_states,
        "longest_win": length - 1 if length else None,
        "longest_win_state": store.rules.label(store.states[state]) if length else None,
        **dict(zip(("random_max", "random_min", "random_draw"), random_play(store), strict=True)),
        "mistake_share": _share(mistakes, tally.moves),
        "only_move_share": _share(only, winning),
    }


def winning_moves(solved: GraphLabels) -> Array:
    """Return how many moves of each state win for its mover: 0, 1, or 2 for more."""
    choices = zeros(len(solved.store), "B")
    solved.store.workers().run(_count_winning, 0, len(choices), *_arrays(solved), choices)
    return choices


def _arrays(solved: GraphLabels) -> tuple[Any, ...]:
    store, labels = solved.store, solved.labels
    return (
        store.offsets,
        store.targets,
        store.kinds,
        labels.ranks,
        signs_of(labels),
        store.rules.relative,
    )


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
        if signs[ranks[state]] == side:
            for move in range(offsets[state], offsets[state + 1]):
                prefetch(ranks, coming(targets, move))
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
            prefetch(ranks, coming(targets, move))
            mistakes += ranks[targets[move]] != kept
        max_wins += signs[ranks[state]] > 0
        winning += choices[state] > 0
        only += choices[state] == 1
        if signs[ranks[state]] == side_of(kinds[state]) and spans[state] > longest:
            longest, longest_state = wide(spans[state]), state
    return max_wins, mistakes, winning, only, longest, longest_state


def _cycles(store: Store) -> tuple[int, int]:
    """Return the number of back-edges, and of states that lie on a cycle."""
    if store.only_forward:
        return 0, 0
    counted_for = zeros(len(store), store.targets.format)
    arrays = store.offsets, store.targets, store.components, store.layers, counted_for
    blocks = store.workers().run(_count_cycles, 0, len(store), *arrays, in_order=True)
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
    """Return how many back-edges these states have, and how many of them lie on a cycle.

    It writes in `counted_for` the last source + 1 of each target, since two moves can make one
    edge. Run it in order.
    """
    back_edges = cyclic_states = layer = 0
    for state in range(start, stop):
        while layers[layer] <= state:
            layer += 1
        cyclic = False
        for move in range(offsets[state], offsets[state + 1]):
            prefetch(components, coming(targets, move))
            target = targets[move]
            if components[target] == components[state]:
                cyclic = True
                if target < layers[layer] and counted_for[target] != state + 1:
                    counted_for[target] = state + 1
                    back_edges += 1
        cyclic_states += cyclic
    return back_edges, cyclic_states
