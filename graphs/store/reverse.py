"""The moves of a graph, grouped by the state that they lead to."""

from ..kernels.arrays import INDEX, Array, zeros
from ..kernels.primitives import AHEAD, accumulate, fetch_add, prefetch, prefetch_ahead
from ..kernels.workers import Workers
from ..support.memory import require_memory
from .kinds import is_finished


def reverse_moves(
    offsets: Array, targets: Array, kinds: Array, workers: Workers, undecided: Array = None
) -> tuple[Array, Array]:
    """Return `(starts, sources)`: the moves into state i come from sources[starts[i]:starts[i+1]].

    With `undecided`, it leaves out the moves that retrograde analysis has no use for: those into
    finished states, and those from states whose entry there is 0.
    """
    count = len(kinds)
    starts = zeros(count + 1, offsets.format)
    graph = offsets, targets, kinds, zeros(0, "B") if undecided is None else undecided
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
    undecided: Array,
    ends: Array,
    sources: Array,
) -> None:
    """One pass of a counting sort of moves by their targets. `undecided` is empty to keep all.

    While `sources` is empty, it counts each target's moves in `ends`. Otherwise `ends` has where
    each target's group ends, and it fills the group from there, lowering `ends` to the start.
    """
    last = len(targets) - 1
    for state in range(start, stop):
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(kinds, targets, move)
            prefetch_ahead(ends, targets, move)
            if len(sources):
                prefetch(sources, ends[targets[min(move + AHEAD // 2, last)]] - 1)
            target = targets[move]
            if len(undecided) and (not undecided[state] or is_finished(kinds[target])):
                continue
            if len(sources):
                sources[fetch_add(ends, target, -1) - 1] = state
            else:
                fetch_add(ends, target, 1)
