"""The chances of each end when both sides pick uniformly among their moves.

A unit of probability starts at the start, and each state shares out what it gets among its moves.
Taking the states in topological order, one sweep settles a graph without cycles. With cycles,
what flows backwards is left for the next sweep, and the sum of all sweeps is a linear system.

A relative game has two places for each state, for either player being the mover.
"""

import heapq
from collections.abc import Callable

from ...graphs.game import Payoff
from ...graphs.kernels.arrays import INDEX, Array, zeros
from ...graphs.kernels.primitives import AHEAD, helper, prefetch
from ...graphs.kernels.workers import sorting_order
from ...graphs.store.kinds import payoff_place_of
from ...graphs.store.store import Store
from ...graphs.support.memory import require_memory
from ...graphs.support.progress import report

TOLERANCE = 1e-10  # the probability that may be unaccounted for
SMALL = 1_500  # moves, up to which eliminating is quicker than loading Numba to iterate
PLAIN_SWEEPS, MOST_ITERATIONS = 4, 2_000
MAX_WINS, MIN_WINS, DRAW, PLAYING = range(4)

Chances = tuple[float, ...]


def random_play(store: Store) -> Chances:
    """Return the chances that MAX wins, that MIN wins, and of a draw."""
    fates = _fates(store)
    if len(store.targets) > SMALL and (chances := _iterate(store, fates)):
        return chances
    return _eliminate(store, fates)


def _fates(store: Store) -> Array:
    """Return how the game ends at each state, counting as ends the cycles that have no way out."""

    def fate(payoff: Payoff | None) -> int:
        if payoff is None:
            return PLAYING
        return MAX_WINS if payoff > 0 else MIN_WINS if payoff < 0 else DRAW

    workers, fates = store.workers(), zeros(len(store), "B")
    workers.run(
        _copy_fates, 0, len(store), store.kinds, memoryview(bytes(map(fate, store.payoffs))), fates
    )
    if not store.only_forward:
        exits = zeros(len(store) + 1, "B")
        workers.run(
            _mark_exits, 0, len(store), store.offsets, store.targets, store.components, exits
        )
        workers.run(
            _mark_traps, 0, len(store), store.components, exits, fate(store.rules.endless), fates
        )
    return fates


def _copy_fates(start: int, stop: int, kinds: Array, of_payoff: Array, fates: Array) -> None:
    """Write each state's entry in `fates`, from the fate of each of the store's payoffs."""
    for state in range(start, stop):
        fates[state] = of_payoff[payoff_place_of(kinds[state])]


def _mark_exits(
    start: int, stop: int, offsets: Array, targets: Array, components: Array, exits: Array
) -> None:
    """Set in `exits` the entry of each component that a move leads out of."""
    for state in range(start, stop):
        for move in range(offsets[state], offsets[state + 1]):
            if exits[components[state]]:
                break
            if components[targets[move]] != components[state]:
                exits[components[state]] = 1


def _mark_traps(
    start: int, stop: int, components: Array, exits: Array, endless: int, fates: Array
) -> None:
    """Write the fate `endless` in `fates`, for unfinished states whose component has no exit."""
    for state in range(start, stop):
        if fates[state] == PLAYING and not exits[components[state]]:
            fates[state] = endless


def _iterate(store: Store, fates: Array) -> Chances | None:
    """Return the chances by sweeps, or None if they will not come within the tolerance."""
    import numpy as np

    sides, count = 1 + store.rules.relative, len(store)
    require_memory((12 + 8 * sides * (1 if store.only_forward else 8)) * count)
    if store.only_forward:
        workers, order = store.workers(), np.arange(count, dtype=INDEX)
    else:
        workers = store.workers(passes=1000)
        order = sorting_order(store.components, stable=True).astype(INDEX)
    graph = order.data, store.offsets, store.targets, fates, sides
    sweeps = 0

    def sweep(mass: Array) -> Array:
        """Return what reaches each end, and leave in `mass` what flowed backwards."""
        nonlocal sweeps
        report("random play", sweeps := sweeps + 1, unit="sweeps")
        ends = np.zeros(3)
        workers.run(_sweep, 0, count, *graph, mass.data, ends.data, in_order=True)
        return ends

    def net_outflow(mass: Array) -> Array:
        sweep(returned := mass.copy())
        return np.subtract(mass, returned, out=returned)

    mass, chances = np.zeros(sides * count), np.zeros(3)
    mass[0] = 1
    for _ in range(PLAIN_SWEEPS):
        chances += sweep(mass)
        if not mass.any():
            return tuple(chances.tolist())
    with np.errstate(all="ignore"):
        total = _solve_linear(net_outflow, mass)
        # What the solution leaves unaccounted for bounds the error of every chance.
        if not np.abs(net_outflow(total) - mass).sum() <= 2 * TOLERANCE or total.max() > 1e5:
            return None
    return tuple((chances + sweep(total)).clip(0, 1).tolist())


def _solve_linear(apply: Callable[[Array], Array], wanted: Array) -> Array:
    """Return x with apply(x) ≈ wanted, by van der Vorst's BiCGSTAB.

    SciPy has it too, but merely being installed SciPy slows every start of Numba.
    """
    import numpy as np

    def dot(first: Array, second: Array) -> float:
        return np.einsum("i,i", first, second)  # BLAS would vary with its threads

    x, residual, direction = np.zeros_like(wanted), wanted.copy(), wanted.copy()
    shadow = np.random.default_rng(0).random(len(wanted))
    rho = dot(shadow, residual)
    for _ in range(MOST_ITERATIONS):
        along = apply(direction)
        alpha = rho / dot(shadow, along)
        x += alpha * direction
        residual -= alpha * along
        if not np.abs(residual).sum() > TOLERANCE:
            break
        turned = apply(residual)
        omega = dot(turned, residual) / dot(turned, turned)
        x += omega * residual
        residual -= omega * turned
        previous, rho = rho, dot(shadow, residual)
        direction -= omega * along
        direction *= rho / previous * alpha / omega
        direction += residual
    return x


@helper
def _seen_from(side: int, fate: int) -> int:
    """Return a state's fate for the first player. On side 1, its MAX is the second player."""
    return DRAW if fate == DRAW else fate ^ side


def _sweep(
    start: int,
    stop: int,
    order: Array,
    offsets: Array,
    targets: Array,
    fates: Array,
    sides: int,
    mass: Array,
    ends: Array,
) -> None:
    """Share out the probability in `mass` of some states, taken from `order`. Run it in order.

    `mass` has `sides` places for each state. What comes to an end is added to `ends`, by its fate.
    """
    for place in range(start, stop):
        state = order[place]
        for side in range(sides):
            share = mass[sides * state + side]
            mass[sides * state + side] = 0
            if fates[state] != PLAYING:
                ends[_seen_from(side, fates[state])] += share
            elif share:
                share /= offsets[state + 1] - offsets[state]
                for move in range(offsets[state], offsets[state + 1]):
                    prefetch(mass, sides * targets[min(move + AHEAD, len(targets) - 1)])
                    mass[sides * targets[move] + (sides - 1 - side)] += share


def _eliminate(store: Store, fates: Array) -> Chances:
    """Return the chances by removing one state after another, and joining up its moves.

    This is the method of Grassmann, Taksar and Heyman. It never subtracts, so it stays accurate
    where play takes astronomically long to end and sweeps get nowhere.
    """
    sides = 1 + store.rules.relative

    def place_of(state: int, side: int) -> int:
        """Return a place in play, or for an end the complement of its fate."""
        fate = fates[state]
        return sides * state + side if fate == PLAYING else ~_seen_from(side, fate)

    entry, found = ~PLAYING, [first := place_of(0, 0)]
    out: dict[int, dict[int, float]] = {entry: {first: 1.0}}
    into: dict[int, set[int]] = {first: {entry}}
    for place in found:  # grows as places are reached
        if place >= 0:
            out[place] = {}
            for target in store.successors(place // sides):
                after = place_of(target, sides - 1 - place % sides)
                out[place][after] = out[place].get(after, 0) + 1
                if after not in into:
                    found.append(after)
                into.setdefault(after, set()).add(place)

    def cost(place: int) -> int:
        return len(into[place]) * len(out[place])

    queue = sorted((cost(place), place) for place in found if place >= 0)
    while queue:
        expected, place = heapq.heappop(queue)
        if cost(place) > expected:
            heapq.heappush(queue, (cost(place), place))
            continue
        onward = out.pop(place)
        onward.pop(place, None)
        sources, total = into.pop(place) - {place}, sum(onward.values())
        for after in onward:
            into[after] |= sources
            into[after].discard(place)
        for source in sorted(sources):
            weights = out[source]
            weight = weights.pop(place) / total
            for after, share in onward.items():
                weights[after] = weights.get(after, 0) + weight * share
        if len(queue) % 1024 == 1023:
            report("random play", len(found) - len(queue), len(found))
            require_memory(0)
    return tuple(out[entry].get(~fate, 0.0) for fate in (MAX_WINS, MIN_WINS, DRAW))
