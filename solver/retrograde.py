"""Retrograde analysis: exact values and distances, from the finished states backwards.

Payoffs are taken in phases, the farthest from `endless` first. Within a phase, values spread
backwards in waves, a ply at a time. A mover who would hurry towards the payoff takes it at once,
since everything better was offered in an earlier phase. Any other mover gives up one hope, and
takes the payoff only when no hope is left. Whoever is never labelled can do no better than to
play for ever. Each move is followed backwards once.

Kernels compare payoffs by rank, their place in the sorted list of values, so that fractions and
infinities stay exact. `ranks` and `spans` are the arrays of `Distances`.
"""

from array import array
from bisect import bisect_left
from typing import NamedTuple

from ..graphs.game import MAX, MIN, Payoff
from ..graphs.kernels.arrays import INDEX, LARGEST, Array, narrowest, packed, widened, zeros
from ..graphs.kernels.primitives import (
    AHEAD,
    accumulate,
    fetch_add,
    helper,
    prefetch,
    prefetch_ahead,
    swap_if,
    wide,
)
from ..graphs.store.arena import Arena, most_moves
from ..graphs.store.kinds import is_finished, payoff_place_of, turn_of
from ..graphs.store.reverse import reverse_moves
from ..graphs.support.memory import require_memory
from ..graphs.support.progress import report
from .distances import Distances
from .labels import hurries, values_of

RANK_MASK = 2**31 - 1
SPAN_BITS = 8  # while labelling by layers
SPAN_MASK = (1 << SPAN_BITS) - 1
HOPE = 2  # a state's entry in `hopes` is this for each hope, plus its turn; or 0 once it is decided


class Scale(NamedTuple):
    """Tables about the ranks."""

    of_payoff: Array  # the rank of each of the arena's payoffs
    for_parent: Array  # a rank as the state before sees it: mirrored in a relative game
    haste: Array  # for each rank, bit `turn` is set if that player hurries
    endless: int  # its rank


def retrograde(arena: Arena) -> Distances:
    """Label every node. Raises `MemoryError` rather than let the machine swap."""
    values = values_of(arena.payoffs, arena)
    payoffs = [payoff for payoff in arena.payoffs if payoff is not None]
    ranks = range(len(values))
    scale = Scale(
        of_payoff=packed([0, *(bisect_left(values, payoff) for payoff in payoffs)]),
        for_parent=packed(ranks[::-1] if arena.relative else ranks),
        haste=packed([haste_of(value, arena.endless) for value in values]),
        endless=bisect_left(values, arena.endless),
    )
    worths = Distances(values, zeros(len(arena), narrowest(len(values))), zeros(len(arena), "B"))
    if not _label_by_layers(arena, scale, worths):
        _label_by_waves(arena, scale, worths)
    return worths


def haste_of(value: Payoff, endless: Payoff) -> int:
    """Return a bit for each player who hurries towards a value."""
    return sum(hurries(turn, value, endless) << turn for turn in (MAX, MIN))


def _label_by_layers(arena: Arena, scale: Scale, worths: Distances) -> bool:
    """Label a graph whose every move leads a layer deeper, or return False if one does not.

    There one pass from the deepest layer up gives the same worths with no reversed moves.
    """
    layers, workers = arena.layers, arena.workers()
    if layers is None or len(layers) > LARGEST[worths.spans.format]:
        return False
    tables = scale.of_payoff, scale.for_parent, scale.haste
    arrays = arena.offsets, arena.targets, arena.kinds, *tables, worths.ranks, worths.spans
    for layer in reversed(range(len(layers) - 1)):
        start, stop = layers[layer : layer + 2]
        if not all(workers.run(_back_up, start, stop, stop, *arrays)):
            return False
        report("solving", len(arena) - start, len(arena))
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
    spans: Array,
) -> bool:
    """Write the `ranks` and `spans` of states in one layer, from those of their best moves.

    It returns False at a move to a state before `next_layer`. The other arrays are the `Arena`'s
    and the `Scale`'s. A move's merit is its rank and then its span in one integer, each counted
    the way that the mover likes, so the best move is the one of greatest merit. XOR with a *flip*
    of all ones makes a number count from the other end.
    """
    for state in range(start, stop):
        turn, best = turn_of(kinds[state]), -1
        rank_flip = RANK_MASK if turn == MIN else 0
        for move in range(offsets[state], offsets[state + 1]):
            child = targets[move]
            if child < next_layer:
                return False
            rank = for_parent[ranks[child]]
            span_flip = SPAN_MASK * ((haste[rank] >> turn) & 1)
            merit = ((rank ^ rank_flip) << SPAN_BITS) | (spans[child] ^ span_flip)
            if merit > best:
                best = merit
        if best < 0:
            ranks[state], spans[state] = of_payoff[payoff_place_of(kinds[state])], 1
        else:
            chosen = (best >> SPAN_BITS) ^ rank_flip
            span_flip = SPAN_MASK * ((haste[chosen] >> turn) & 1)
            ranks[state], spans[state] = chosen, ((best & SPAN_MASK) ^ span_flip) + 1
    return True


def _label_by_waves(arena: Arena, scale: Scale, worths: Distances) -> None:
    workers, count, ranks = arena.workers(passes=5), len(arena), worths.ranks
    if workers.compiles:
        require_memory(8 * count)
    hopes = zeros(count, narrowest(HOPE * most_moves(arena.offsets, workers) + MIN))
    graph = arena.offsets, arena.targets, arena.kinds
    arrays = *graph, scale.of_payoff, scale.for_parent, ranks, worths.spans, hopes
    workers.run(_prepare, 0, count, *arrays, phase="finding the ends")
    phases, finishers = _finishers_by_phase(arena, scale, ranks, hopes)

    wave, next_wave, next_size = zeros(count, INDEX), zeros(count, INDEX), zeros(1, "q")
    labelled, reversed_moves = 0, None
    for phase in reversed(range(len(phases) - 1)):
        span = 2
        shared = scale.haste, hopes, ranks, worths.spans, next_wave, next_size
        workers.run(_offer_finishes, phases[phase], phases[phase + 1], finishers, *shared)
        if next_size[0] and not reversed_moves:
            # This is the peak of memory, so it waits until the first wave has made it lower.
            finishers = memoryview(array(INDEX, finishers[: phases[phase]].tobytes()))
            reversed_moves = reverse_moves(*graph, workers, undecided=hopes)
        while reversed_moves and (size := next_size[0]):
            wave, next_wave, next_size[0] = next_wave, wave, 0
            span += 1
            worths.spans = widened(worths.spans, span)
            shared = scale.haste, hopes, ranks, worths.spans, next_wave, next_size
            workers.run(_spread, 0, size, wave, span, *reversed_moves, scale.for_parent, *shared)
            labelled += size
            report("solving", labelled)
    workers.run(_leave_endless, 0, count, worths.spans, scale.endless, ranks)


def _prepare(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    of_payoff: Array,
    for_parent: Array,
    ranks: Array,
    spans: Array,
    hopes: Array,
) -> None:
    """Write the `ranks` and `spans` of the finished states, and the `hopes` of the others.

    A hope is a move that is not yet ruled out. Of a state's moves that finish the game only the
    best matters. Its rank waits in `ranks` for its phase, so such moves, often half of all, need
    not be reversed. A state that has none gets a rank past the last.
    """
    no_finish = len(for_parent)
    for state in range(start, stop):
        if is_finished(kinds[state]):
            ranks[state], spans[state] = of_payoff[payoff_place_of(kinds[state])], 1
            continue
        turn, finish, onward = turn_of(kinds[state]), no_finish, 0
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(kinds, targets, move)
            payoff = payoff_place_of(kinds[targets[move]])
            if not payoff:
                onward += 1
                continue
            rank = wide(for_parent[of_payoff[payoff]])
            if finish == no_finish or (rank > finish) == (turn == MAX):
                finish = rank
        ranks[state], spans[state] = finish, 0
        hopes[state] = HOPE * (onward + (finish != no_finish)) + turn


def _finishers_by_phase(
    arena: Arena, scale: Scale, ranks: Array, hopes: Array
) -> tuple[Array, Array]:
    """Return where each phase begins among the states that can finish the game, and those."""
    workers, no_finish = arena.workers(), len(scale.haste)
    phases = zeros(no_finish + 1, "q")
    arguments = ranks, hopes, no_finish, scale.endless, phases
    workers.run(_sort_finishers, 0, len(arena), *arguments, zeros(0, INDEX), in_order=True)
    workers.run(accumulate, 0, len(phases), phases, in_order=True)
    finishers = zeros(phases[-1], INDEX)
    if finishers:
        workers.run(_sort_finishers, 0, len(arena), *arguments, finishers, in_order=True)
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
    """One pass of a counting sort of the states that can finish the game, by that finish's phase.

    While `finishers` is empty, it counts each phase in `phases`. Otherwise `phases` has where
    each phase ends, and it fills `finishers` from there, lowering `phases` to the start.
    """
    for state in range(start, stop):
        if hopes[state] and ranks[state] != no_finish:
            phase = abs(ranks[state] - endless)
            if len(finishers):
                phases[phase] -= 1
                finishers[phases[phase]] = state
            else:
                phases[phase] += 1


@helper
def accepts(state: int, haste: int, hopes: Array) -> bool:
    """Offer a state a value. Return whether it takes it, which it does for one caller only."""
    while True:
        before = wide(hopes[state])
        if not before:
            return False
        takes_it = before < 2 * HOPE or ((haste >> (before % HOPE)) & 1) == 1
        if swap_if(hopes, state, before, 0 if takes_it else before - HOPE):
            return takes_it


def _offer_finishes(
    start: int,
    stop: int,
    finishers: Array,
    haste: Array,
    hopes: Array,
    ranks: Array,
    spans: Array,
    next_wave: Array,
    next_size: Array,
) -> None:
    """Offer some `finishers` the finish that waits in `ranks`, and so lower their `hopes`.

    One that takes it gets its entry in `spans`, and is added to the `next_size[0]` states in
    `next_wave`.
    """
    for place in range(start, stop):
        state = finishers[place]
        if accepts(state, wide(haste[ranks[state]]), hopes):
            spans[state] = 2
            next_wave[fetch_add(next_size, 0, 1)] = state


def _spread(
    start: int,
    stop: int,
    wave: Array,
    span: int,
    starts: Array,
    sources: Array,
    for_parent: Array,
    haste: Array,
    hopes: Array,
    ranks: Array,
    spans: Array,
    next_wave: Array,
    next_size: Array,
) -> None:
    """Offer the value of some states of the `wave` to those that can move to them.

    `starts` and `sources` are the reversed moves. An offer lowers `hopes`. A state that takes it
    gets its entries in `ranks` and `spans`, and is added to the `next_size[0]` in `next_wave`.
    """
    for place in range(start, stop):
        # Each of these reads needs the one before, so they are asked for ever closer ahead.
        far, middle = wave[min(place + AHEAD, stop - 1)], wave[min(place + AHEAD // 2, stop - 1)]
        near = wave[min(place + AHEAD // 4, stop - 1)]
        prefetch(starts, far)
        prefetch(ranks, far)
        prefetch(sources, starts[middle])
        for move in range(starts[near], min(starts[near + 1], starts[near] + AHEAD)):
            prefetch(hopes, sources[move])

        child = wave[place]
        rank = for_parent[ranks[child]]
        child_haste = wide(haste[rank])
        for move in range(starts[child], starts[child + 1]):
            parent = sources[move]
            if accepts(parent, child_haste, hopes):
                next_wave[fetch_add(next_size, 0, 1)] = parent
                ranks[parent], spans[parent] = rank, span


def _leave_endless(start: int, stop: int, spans: Array, endless: int, ranks: Array) -> None:
    """Write the rank of endless play in `ranks`, for the states that have no entry in `spans`."""
    for state in range(start, stop):
        if not spans[state]:
            ranks[state] = endless
