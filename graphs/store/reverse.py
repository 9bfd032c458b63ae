"""The moves of a graph, grouped by the state that they lead to."""

from ..kernels.arrays import INDEX, Array, zeros
from ..kernels.workers import AHEAD, Workers, accumulate, fetch_add, prefetch
from ..support.memory import require_memory
from .store import Store


def reverse_moves(store: Store, workers: Workers, hopes: Array = None) -> tuple[Array, Array]:
    """Return `(starts, sources)`: the moves into state i come from sources[starts[i]:starts[i+1]].

    With `hopes`, it leaves out the moves that retrograde analysis has no use for: those into
    finished states, and those from states whose entry in `hopes` is below 2.
    """
    count = len(store)
    starts = zeros(count + 1, store.offsets.format)
    graph = store.offsets, store.targets, store.kinds, zeros(0, "B") if hopes is None else hopes
    workers.run(_sort_sources, 0, count, *graph, starts, zeros(0, INDEX), phase="counting moves")
    workers.run(accumulate, 0, count + 1, starts, in_order=True)
    sources = zeros(starts[count], INDEX)
    if workers.compiles:
        require_memory(sources.nbytes)
    workers.run(_sort_sources, 0, count, *graph, starts, sources, phase="reversing moves")
    return starts, sources


def _sort_sources(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    hopes: Array,
    ends: Array,
    sources: Array,
) -> None:
    """A counting sort: count while `sources` is empty, then fill each group from its end."""
    last = len(targets) - 1
    for state in range(start, stop):
        for move in range(offsets[state], offsets[state + 1]):
            prefetch(kinds, targets[min(move + AHEAD, last)])
            prefetch(ends, targets[min(move + AHEAD, last)])
            if len(sources):
                prefetch(sources, ends[targets[min(move + AHEAD // 2, last)]] - 1)
            target = targets[move]
            if len(hopes) and (hopes[state] < 2 or kinds[target] > 1):
                continue
            if len(sources):
                sources[fetch_add(ends, target, -1) - 1] = state
            else:
                fetch_add(ends, target, 1)
