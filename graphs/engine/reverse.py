"""The moves of a graph, grouped by the state that they lead to."""

from retrograph.graphs.engine.arrays import INDEX, Array, zeros
from retrograph.graphs.engine.kernels import AHEAD, accumulate, fetch_add, prefetch
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.engine.store import Store


def reverse_moves(store: Store, *, to_finished: bool) -> tuple[Array, Array]:
    """Return `(starts, sources)`: the moves into state i come from sources[starts[i]:starts[i+1]].

    Without `to_finished`, moves into finished states are left out.
    """
    workers, count = store.workers(), len(store)
    starts = zeros(count + 1, store.offsets.format)
    graph = store.offsets, store.targets, store.kinds, to_finished
    workers.run(_count_sources, 0, count, *graph, starts, phase="counting moves")
    workers.run(accumulate, 0, count + 1, starts, in_order=True)
    sources = zeros(starts[count], INDEX)
    if workers.compiles:
        require_memory(sources.nbytes)
    workers.run(_place_sources, 0, count, *graph, starts, sources, phase="reversing moves")
    return starts, sources


def _count_sources(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    to_finished: bool,
    counts: Array,
) -> None:
    last = len(targets) - 1
    for move in range(offsets[start], offsets[stop]):
        prefetch(kinds, targets[min(move + 2 * AHEAD, last)])
        prefetch(counts, targets[min(move + 2 * AHEAD, last)])
        target = targets[move]
        if to_finished or kinds[target] < 2:
            fetch_add(counts, target, 1)


def _place_sources(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    to_finished: bool,
    ends: Array,
    sources: Array,
) -> None:
    """Fill each group from its end, which leaves `ends` holding the starts."""
    last = len(targets) - 1
    for state in range(start, stop):
        for move in range(offsets[state], offsets[state + 1]):
            prefetch(kinds, targets[min(move + 2 * AHEAD, last)])
            prefetch(ends, targets[min(move + 2 * AHEAD, last)])
            prefetch(sources, ends[targets[min(move + AHEAD, last)]] - 1)
            target = targets[move]
            if to_finished or kinds[target] < 2:
                sources[fetch_add(ends, target, -1) - 1] = state
