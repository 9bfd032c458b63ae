"""The number of distinct games: of sequences of moves from the start to a finished state.

A state's count is the sum of its children's, and soon passes 64 bits. So the counts are added as on
paper, a *limb* of 62 bits at a time, with one pass over the graph for each limb.
"""

from ...graphs.kernels.arrays import INDEX, Array, zeros
from ...graphs.kernels.primitives import wide
from ...graphs.store.components import topological_order
from ...graphs.store.store import Store
from ...graphs.support.memory import require_memory
from ...graphs.support.notes import note
from ...graphs.support.progress import report

LIMB_BITS = 62
LIMB_MASK = (1 << LIMB_BITS) - 1
MOST_DIGITS = 4_000  # Python refuses to print many more


def count_games(store: Store) -> int | None:
    """Return the count, for a graph with no cycle that the start leads to."""
    count, workers = store.reached, store.workers(passes=1 + store.root_layer // LIMB_BITS)
    if workers.compiles:
        require_memory(16 * len(store))
    order = zeros(0, INDEX)
    if not store.only_forward:
        order = topological_order(store.components, count, store.workers())
    limbs, carries = zeros(count, "q"), zeros(count, INDEX)
    games, shift, too_many = 0, 0, 10**MOST_DIGITS
    while (1 << shift) < too_many:
        report("counting games", shift, unit="bits")
        arrays = order, store.offsets, store.targets, int(shift == 0), limbs, carries
        carried = workers.run(_add_limbs, 0, len(order) or count, *arrays, in_order=True)
        games += limbs[0] << shift
        shift += LIMB_BITS
        if not any(carried):
            if games < too_many:
                return games
            break
    note(f"The number of games has over {MOST_DIGITS:,} digits, so it is left out.")
    return None


def _add_limbs(
    start: int,
    stop: int,
    order: Array,
    offsets: Array,
    targets: Array,
    finish: int,
    limbs: Array,
    carries: Array,
) -> bool:
    """Replace some states' entries in `limbs` and `carries` by the next. Return if any carries.

    It counts `start` and `stop` from the end of `order`, or where that is empty from the last
    state. `finish` is this limb of a finished state's count. Run it in order.
    """
    carried = False
    for step in range(start, stop):
        state = order[len(order) - 1 - step] - 1 if len(order) else len(limbs) - 1 - step
        if state < 0:
            continue
        total, carry = wide(carries[state]), 0
        if offsets[state] == offsets[state + 1]:
            total = finish
        for move in range(offsets[state], offsets[state + 1]):
            total += limbs[targets[move]]
            carry += total >> LIMB_BITS
            total &= LIMB_MASK
        limbs[state], carries[state] = total, carry
        carried |= carry > 0
    return carried
