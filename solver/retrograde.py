"""Retrograde analysis: exact values and distances, from the finished states backwards.

Payoffs are taken in phases, the farthest from `endless` first. Within a phase, labels spread
backwards in waves, a ply at a time. A mover who would hurry towards the payoff takes it at once,
since everything better was offered in an earlier phase. Any other mover gives up one hope, and
takes the payoff only when no hope is left. Whoever is never labelled can do no better than to
play for ever. Each move is followed backwards once.

Kernels compare payoffs by rank, their place in the sorted list of values, so that fractions and
infinities stay exact.
"""

from array import array
from bisect import bisect_left
from typing import NamedTuple

from ..graphs.game import MAX, MIN
from ..graphs.kernels.arrays import INDEX, LARGEST, Array, narrowest, packed, widened, zeros
from ..graphs.kernels.workers import AHEAD, accumulate, fetch_add, helper, prefetch, swap_if
from ..graphs.store.reverse import reverse_moves
from ..graphs.store.store import Store
from ..graphs.support.memory import require_memory
from ..graphs.support.progress import report
from .labels import Labels, hurries

ALL_RANKS = 2**31 - 1  # XOR with it reverses the order of ranks


class Scale(NamedTuple):
    """Tables about the ranks."""

    of_payoff: Array  # the rank of each of the store's payoffs
    for_parent: Array  # a rank as the state before sees it: mirrored in a relative game
    haste: Array  # for each rank, bit `turn` is set if that player hurries
    endless: int


def retrograde(store: Store) -> Labels:
    """Label every state. Raises `MemoryError` rather than let the machine swap."""
    rules = store.rules
    payoffs = [payoff for payoff in store.payoffs if payoff is not None]
    values = sorted({*payoffs, *(0 - p for p in payoffs if rules.relative), rules.endless})
    ranks = range(len(values))
    scale = Scale(
        packed([0, *(bisect_left(values, payoff) for payoff in payoffs)]),
        packed(ranks[::-1] if rules.relative else ranks),
        packed(
            [hurries(MAX, v, rules.endless) + 2 * hurries(MIN, v, rules.endless) for v in values]
        ),
        bisect_left(values, rules.endless),
    )
    labels = Labels(values, zeros(len(store), narrowest(len(values))), zeros(len(store), "B"))
    if not _label_by_layers(store, scale, labels):
        _label_by_waves(store, scale, labels)
    return labels


def _label_by_layers(store: Store, scale: Scale, labels: Labels) -> bool:
    """Label a graph whose every move leads a layer deeper, or return False if one does not.

    There one pass from the deepest layer up gives the same labels with no reversed moves.
    """
    layers, workers = store.layers, store.workers()
    if len(layers) > LARGEST[labels.lengths.format]:
        return False
    arrays = store.offsets, store.targets, store.kinds, *scale[:3], labels.ranks, labels.lengths
    for layer in reversed(range(len(layers) - 1)):
        start, stop = layers[layer : layer + 2]
        if not all(workers.run(_back_up, start, stop, stop, *arrays)):
            return False
        report("solving", len(store) - start, len(store))
    return True


def _back_up(
    start: int,
    stop: int,
    next_layer: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    of_payoff: Array,
    for_parent: Array,
    haste: Array,
    ranks: Array,
    lengths: Array,
) -> bool:
    for state in range(start, stop):
        turn = kinds[state] & 1
        # A move's merit is its rank and then its length, each counted the way the mover likes.
        best = -1
        for move in range(offsets[state], offsets[state + 1]):
            child = targets[move]
            if child < next_layer:
                return False
            rank = for_parent[ranks[child]] + 0
            length = lengths[child] ^ 255 * (haste[rank] >> turn & 1)
            best = max(best, (rank ^ ALL_RANKS * turn) << 8 | length)
        rank = of_payoff[kinds[state] >> 1] + 0 if best < 0 else best >> 8 ^ ALL_RANKS * turn
        ranks[state] = rank
        lengths[state] = 1 if best < 0 else (best & 255 ^ 255 * (haste[rank] >> turn & 1)) + 1
    return True


def _label_by_waves(store: Store, scale: Scale, labels: Labels) -> None:
    workers, count, ranks = store.workers(passes=5), len(store), labels.ranks
    if workers.compiles:
        require_memory(8 * count)
    most_moves = max(workers.run(_most_moves, 0, count, store.offsets))
    hopes = zeros(count, narrowest(2 * most_moves + 1))  # 2 × the moves not ruled out + the turn
    graph = store.offsets, store.targets, store.kinds
    workers.run(
        _prepare,
        0,
        count,
        *graph,
        *scale[:2],
        ranks,
        labels.lengths,
        hopes,
        phase="finding the ends",
    )
    phases, finishers = _finishers_by_phase(store, scale, ranks, hopes)

    wave, next_wave, next_size = zeros(count, INDEX), zeros(count, INDEX), zeros(1, "q")
    labelled, reversed_moves = 0, None
    for phase in reversed(range(len(phases) - 1)):
        length = 2
        shared = scale.haste, hopes, ranks, labels.lengths, next_wave, next_size
        workers.run(_offer_finishes, phases[phase], phases[phase + 1], finishers, *shared)
        if next_size[0] and not reversed_moves:
            # This is the peak of memory, so it waits until the first wave has made it lower.
            finishers = memoryview(array(INDEX, finishers[: phases[phase]].tobytes()))
            reversed_moves = reverse_moves(store, workers, hopes)
        while reversed_moves and (size := next_size[0]):
            wave, next_wave, next_size[0] = next_wave, wave, 0
            length += 1
            labels.lengths = widened(labels.lengths, length)
            shared = scale.haste, hopes, ranks, labels.lengths, next_wave, next_size
            workers.run(_spread, 0, size, wave, length, *reversed_moves, scale.for_parent, *shared)
            labelled += size
            report("solving", labelled)
    workers.run(_leave_endless, 0, count, labels.lengths, scale.endless, ranks)


def _most_moves(start: int, stop: int, offsets: Array) -> int:
    most = 0
    for state in range(start, stop):
        most = max(most, offsets[state + 1] - offsets[state])
    return most


def _prepare(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    of_payoff: Array,
    for_parent: Array,
    ranks: Array,
    lengths: Array,
    hopes: Array,
) -> None:
    """Label the finished states, and count the hopes of the others.

    Of a state's moves that finish the game only the best matters. Its rank waits in `ranks`
    for its phase, so such moves, often half of all, need not be reversed.
    """
    no_finish, last = len(for_parent), len(targets) - 1
    for state in range(start, stop):
        kind = kinds[state] + 0
        if kind > 1:
            ranks[state], lengths[state] = of_payoff[kind >> 1], 1
            continue
        finish, onward = no_finish, 0
        for move in range(offsets[state], offsets[state + 1]):
            prefetch(kinds, targets[min(move + AHEAD, last)])
            payoff = kinds[targets[move]] >> 1
            rank = for_parent[of_payoff[payoff]] + 0
            if not payoff:
                onward += 1
            elif finish == no_finish or (rank > finish) == (kind == MAX):
                finish = rank
        ranks[state], lengths[state] = finish, 0
        hopes[state] = 2 * (onward + (finish != no_finish)) + kind


def _finishers_by_phase(
    store: Store, scale: Scale, ranks: Array, hopes: Array
) -> tuple[Array, Array]:
    """Return where each phase begins among the states that can finish the game, and those."""
    workers, no_finish = store.workers(), len(scale.haste)
    phases = zeros(no_finish + 1, "q")
    arguments = ranks, hopes, no_finish, scale.endless, phases
    workers.run(_sort_finishers, 0, len(store), *arguments, zeros(0, INDEX), in_order=True)
    workers.run(accumulate, 0, len(phases), phases, in_order=True)
    finishers = zeros(phases[-1], INDEX)
    if finishers:
        workers.run(_sort_finishers, 0, len(store), *arguments, finishers, in_order=True)
    return phases, finishers


def _sort_finishers(
    start: int,
    stop: int,
    ranks: Array,
    hopes: Array,
    no_finish: int,
    endless: int,
    phases: Array,
    finishers: Array,
) -> None:
    """A counting sort: count while `finishers` is empty, then fill each phase from its end."""
    for state in range(start, stop):
        if hopes[state] and ranks[state] != no_finish:
            phase = abs(ranks[state] - endless)
            if len(finishers):
                phases[phase] -= 1
                finishers[phases[phase]] = state
            else:
                phases[phase] += 1


@helper
def _accepts(state: int, haste: int, hopes: Array) -> bool:
    """Offer a state a value. Return whether it takes it, which it does for one caller only."""
    while True:
        before = hopes[state] + 0
        if before < 2:
            return False
        after = 0 if haste >> (before & 1) & 1 else before - 2
        if swap_if(hopes, state, before, after):
            return after < 2


def _offer_finishes(
    start: int,
    stop: int,
    finishers: Array,
    haste: Array,
    hopes: Array,
    ranks: Array,
    lengths: Array,
    next_wave: Array,
    next_size: Array,
) -> None:
    for place in range(start, stop):
        state = finishers[place]
        if _accepts(state, haste[ranks[state]] + 0, hopes):
            lengths[state] = 2
            next_wave[fetch_add(next_size, 0, 1)] = state


def _spread(
    start: int,
    stop: int,
    wave: Array,
    length: int,
    starts: Array,
    sources: Array,
    for_parent: Array,
    haste: Array,
    hopes: Array,
    ranks: Array,
    lengths: Array,
    next_wave: Array,
    next_size: Array,
) -> None:
    """Offer the value of each state in the wave to the states that can move to it."""
    for place in range(start, stop):
        far, middle = wave[min(place + AHEAD, stop - 1)], wave[min(place + AHEAD // 2, stop - 1)]
        near = wave[min(place + AHEAD // 4, stop - 1)]
        prefetch(starts, far)
        prefetch(ranks, far)
        prefetch(sources, starts[middle])
        for move in range(starts[near], min(starts[near + 1], starts[near] + AHEAD)):
            prefetch(hopes, sources[move])

        child = wave[place]
        rank = for_parent[ranks[child]]
        for move in range(starts[child], starts[child + 1]):
            parent = sources[move]
            if _accepts(parent, haste[rank] + 0, hopes):
                next_wave[fetch_add(next_size, 0, 1)] = parent
                ranks[parent], lengths[parent] = rank, length


def _leave_endless(start: int, stop: int, lengths: Array, endless: int, ranks: Array) -> None:
    for state in range(start, stop):
        if not lengths[state]:
            ranks[state] = endless
