"""Grundy values on flat arrays: the mex of each node in one pass, or Smith's rule in stages.

A node's *code* is `FINITE` plus its value, or `LOOPY`, or `OPEN` while it has none.

With cycles, stage m gives out the value m. A node takes it if none of its moves leads to m, and
each move to a node without a finite value can be answered by a move to m. That spreads backwards,
as in retrograde analysis. A node that is left with no move to m can never have a finite value.
Each node's *counter* says how late it got its value, so the answers lower the counter. The method
is Smith's (1966), and the counters are Fraenkel and Yesha's (1986).
"""

from ...graphs.kernels.arrays import INDEX, Array, zeros
from ...graphs.kernels.primitives import AHEAD, prefetch, prefetch_ahead, wide
from ...graphs.kernels.workers import Workers
from ...graphs.store.reverse import reverse_moves
from ...graphs.support.memory import require_memory
from ...graphs.support.progress import report

OPEN, LOOPY, FINITE = range(3)
NEXT, QUEUED, KEPT, UNLABELLED = range(4)  # the places in `cursor`
STEPS = 1 << 20  # between two reports of progress


def label_by_mex(
    start: int,
    stop: int,
    order: Array,
    offsets: Array,
    ends: Array,
    targets: Array,
    seen: Array,
    codes: Array,
) -> bool:
    """Write the `codes` of some nodes, or return False at a move to one that has none yet.

    It counts `start` and `stop` from the end of `order`, or where that is empty from the last node.
    `seen` has for each value the last node + 1 that can move to it. Run it in order.
    """
    for step in range(start, stop):
        node = order[len(order) - 1 - step] - 1 if len(order) else len(codes) - 1 - step
        if node < 0:
            continue
        for move in range(offsets[node], offsets[node + 1]):
            value = 0
            first, last = (ends[move], ends[move + 1]) if len(ends) else (move, move + 1)
            for place in range(first, last):
                prefetch(codes, targets[max(place - AHEAD, 0)])
                if codes[targets[place]] == OPEN:
                    return False
                value ^= codes[targets[place]] - FINITE
            if value < len(seen):
                seen[value] = node + 1
        least = 0
        while seen[least] == node + 1:
            least += 1
        codes[node] = FINITE + least
    return True


def label_by_stages(offsets: Array, targets: Array, codes: Array, workers: Workers) -> Array:
    """Fill in the `codes` that are `OPEN`, and return the counters. Any others have no moves."""
    count = len(codes)
    if workers.compiles:
        require_memory(20 * count)
    starts, sources = reverse_moves(offsets, targets, codes, workers)
    waiting, queue, doubts, counters = (zeros(count, INDEX) for _ in range(4))
    answered, cursor = zeros(count, codes.format), zeros(4, "q")
    shared = codes, answered, doubts, counters, queue, cursor
    size, code = count, FINITE
    while True:
        first = counters[queue[cursor[QUEUED] - 1]] + 1 if cursor[QUEUED] else 1
        cursor[KEPT] = cursor[UNLABELLED] = 0
        arguments = code, first, offsets, targets, waiting, *shared
        workers.run(_begin_stage, 0, size, *arguments, in_order=True)
        while cursor[NEXT] < cursor[QUEUED]:
            steps = min(size, STEPS)
            workers.run(_spread, 0, steps, code, starts, sources, *shared, in_order=True)
            report("valuing", cursor[NEXT], remark=f"value {code - FINITE}")
        if not cursor[UNLABELLED]:
            return counters
        size, code = cursor[KEPT], code + 1


def _begin_stage(
    start: int,
    stop: int,
    code: int,
    counter: int,
    offsets: Array,
    targets: Array,
    waiting: Array,
    codes: Array,
    answered: Array,
    doubts: Array,
    counters: Array,
    queue: Array,
    cursor: Array,
) -> None:
    """Go through the nodes that are `waiting`, at first all, and keep those that still are.

    One that had no move to the last value is loopy. For any other it writes in `doubts` how many
    moves need an answer. With none, it takes this `code` and `counter`, and joins the `queue`.
    Run it in order.
    """
    for place in range(start, stop):
        node = waiting[place] if code > FINITE else place
        if codes[node] == OPEN and code > FINITE and answered[node] != code - 1:
            codes[node] = LOOPY
        if codes[node] == OPEN:
            count = 0
            for move in range(offsets[node], offsets[node + 1]):
                prefetch_ahead(codes, targets, move)
                count += codes[targets[move]] < FINITE or codes[targets[move]] == code
            doubts[node] = count
            if count:
                cursor[UNLABELLED] += 1
            else:
                codes[node] = code
        if codes[node] == code:
            counters[node], queue[cursor[QUEUED]] = counter, node
            cursor[QUEUED] += 1
        elif codes[node] == OPEN or codes[node] > code:
            waiting[cursor[KEPT]] = node
            cursor[KEPT] += 1


def _spread(
    start: int,
    stop: int,
    code: int,
    starts: Array,
    sources: Array,
    codes: Array,
    answered: Array,
    doubts: Array,
    counters: Array,
    queue: Array,
    cursor: Array,
) -> None:
    """Take up to `stop - start` nodes from the `queue`, each of which answers the moves before it.

    `answered` has the last code that a node can move to. A node whose `doubts` fall to 0 takes this
    `code`, and joins the `queue`. `starts` and `sources` are the reversed moves. Run it in order.
    """
    for _ in range(start, stop):
        if cursor[NEXT] == cursor[QUEUED]:
            return
        answer = queue[cursor[NEXT]]
        cursor[NEXT] += 1
        for move in range(starts[answer], starts[answer + 1]):
            between = sources[move]
            if codes[between] >= FINITE or answered[between] == code:
                continue
            answered[between] = code
            for earlier in range(starts[between], starts[between + 1]):
                node = sources[earlier]
                if codes[node] == OPEN:
                    doubts[node] -= 1
                    if not doubts[node]:
                        codes[node], counters[node] = code, wide(counters[answer]) + 1
                        queue[cursor[QUEUED]] = node
                        cursor[QUEUED] += 1


def tally_codes(start: int, stop: int, codes: Array) -> tuple[int, int, int]:
    """Return how many of these nodes have the value 0, how many are loopy, and the largest code."""
    zero = loopy = largest = 0
    for node in range(start, stop):
        zero += codes[node] == FINITE
        loopy += codes[node] == LOOPY
        largest = max(largest, wide(codes[node]))
    return zero, loopy, largest
