"""The chances of each end when both sides pick uniformly among their moves.

A unit of probability starts at the start, and each state shares out what it gets among its moves.
Taking the states in topological order, one sweep settles a graph without cycles. With cycles,
what flows backwards is left for the next sweep, and the sum of all sweeps is a linear system.

Iteration solves that where play mixes quickly. Where it does not, the graph has narrow waists,
which keep a sparse factorisation small. Where floats fail both, `markov.py` works in wide decimals.

A relative game has two places for each state, for either player being the mover.
"""

from array import array
from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from fractions import Fraction

from ...graphs.game import Payoff
from ...graphs.kernels.arrays import INDEX, Array, zeros
from ...graphs.kernels.primitives import AHEAD, helper, prefetch
from ...graphs.kernels.workers import sorting_order
from ...graphs.store.kinds import payoff_place_of
from ...graphs.store.store import Store
from ...graphs.support.memory import require_memory
from ...graphs.support.progress import report
from ..chance.markov import eliminated, expected

TOLERANCE = 1e-10  # the probability that may be unaccounted for
MOST_VISITS = 1e5  # to one state, past which rounding could hide more than that
SMALL = 1_500  # moves, up to which eliminating is quicker than loading Numba to iterate
PLAIN_SWEEPS, ROUND, GAIN = 4, 100, 10  # iterations go on while each round gains such a factor
FACTORED = 1_000_000  # states, past which iterations go on while they gain at all
HUB = 200  # moves in and out of one place
MAX_WINS, MIN_WINS, DRAW, PLAYING = range(4)

Chances = tuple[float, ...]


def random_play(store: Store) -> Chances:
    """Return the chances that MAX wins, that MIN wins, and of a draw. Dice keep their odds."""
    fates = _fates(store)
    if (
        len(ends := [end for end in range(PLAYING) if end in fates.tobytes()]) == 1
        and not store.relative
    ):  # however long it takes
        return tuple(float(end in ends) for end in (MAX_WINS, MIN_WINS, DRAW))
    in_floats = len(store.targets) > SMALL and (_iterate(store, fates) or _factorise(store, fates))
    return in_floats or _eliminate(store, fates)


def _weights(store: Store) -> Array:
    heaviest = Fraction(max(store.weights))
    return memoryview(array("d", (float(Fraction(weight) / heaviest) for weight in store.weights)))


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
        workers.run(_mark_traps, 0, len(store), store.components, exits, fate(store.endless), fates)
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

    sides, count = 1 + store.relative, len(store)
    require_memory((12 + 8 * sides * (1 if store.only_forward else 8)) * count)
    if store.only_forward:
        workers, order = store.workers(), np.arange(count, dtype=INDEX)
    else:
        workers = store.workers(passes=1000)
        order = sorting_order(store.components, stable=True).astype(INDEX)
    odds = store.odds if len(store.weights) > 1 else zeros(0, "B")
    graph = order.data, store.offsets, store.targets, odds, _weights(store), fates, sides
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
        total = _solve_linear(net_outflow, mass, GAIN if count < FACTORED else 1)
    if total is None or total.max() > MOST_VISITS:
        return None
    return tuple((chances + sweep(total)).clip(0, 1).tolist())


def _solve_linear(apply: Callable[[Array], Array], wanted: Array, gain: float) -> Array | None:
    """Return x with apply(x) ≈ wanted, or None once a round of iterations gains too little."""
    import numpy as np
    from scipy.sparse.linalg import LinearOperator, bicgstab

    operator = LinearOperator((len(wanted), len(wanted)), apply, dtype=float)
    # BiCGSTAB breaks down at once on a residual that is nearly all zeros.
    x = np.random.default_rng(0).random(len(wanted)) * (wanted.sum() / len(wanted))
    aim, before = TOLERANCE / len(wanted) ** 0.5, np.inf
    while True:
        x, _ = bicgstab(operator, wanted, x, rtol=0, atol=aim, maxiter=ROUND)
        # What the solution leaves unaccounted for bounds the error of every chance.
        if (left := np.abs(apply(x) - wanted).sum()) <= 2 * TOLERANCE:
            return x
        if not left * gain < min(before, wanted.sum() if gain > 1 else before):
            return None
        before = left


def _factorise(store: Store, fates: Array) -> Chances | None:
    """Return the chances by a sparse factorisation, or None if floats are too coarse for it."""
    import numpy as np
    from scipy import sparse

    report("random play", 0)
    count, kinds = len(store), np.asarray(fates)
    require_memory(100 * len(store.targets))
    weights = (
        np.take(_weights(store), store.odds) if store.has_chance else np.ones(len(store.targets))
    )
    moves = sparse.csr_array((weights, store.targets, store.offsets), shape=(count, count))
    with np.errstate(all="ignore"):
        moves = sparse.diags_array(np.where(kinds == PLAYING, 1 / moves.sum(axis=1), 0)) @ moves
    if store.relative:
        moves = sparse.kron(moves, [[0, 1], [1, 0]])
        kinds = np.column_stack([kinds, np.where(kinds < DRAW, kinds ^ 1, kinds)]).ravel()
    flow, start = (sparse.eye_array(len(kinds)) - moves.T).tocsc(), np.zeros(len(kinds))
    start[0] = 1
    try:
        visits = _solved(flow, start)
    except RuntimeError:  # it is singular, as far as floats can tell
        return None
    if (
        not np.abs(flow @ visits - start).sum() <= 2 * TOLERANCE
        or np.abs(visits).max() > MOST_VISITS
    ):
        return None
    return tuple(np.bincount(kinds, visits, minlength=4)[:PLAYING].clip(0, 1).tolist())


def _solved(flow: Array, start: Array) -> Array:
    """Eliminate along the diagonal, which dominates. Hubs go last, or they would fill it all in."""
    import numpy as np
    from scipy.sparse.linalg import splu

    degrees = np.diff(flow.indptr) + np.bincount(flow.indices, minlength=len(start))
    is_hub = degrees > max(HUB, 10 * np.median(degrees))
    rest, options = (
        np.flatnonzero(~is_hub),
        {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}},
    )
    if not is_hub.any():
        return splu(flow, "MMD_AT_PLUS_A", **options).solve(start)
    places = splu(flow[rest][:, rest], "MMD_AT_PLUS_A", **options).perm_c
    order = np.concatenate([rest[places.argsort()], np.flatnonzero(is_hub)])
    visits = np.empty_like(start)
    visits[order] = splu(flow[order][:, order], "NATURAL", **options).solve(start[order])
    return visits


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
    odds: Array,
    weights: Array,
    fates: Array,
    sides: int,
    mass: Array,
    ends: Array,
) -> None:
    """Share out the probability in `mass` of some states, taken from `order`. Run it in order.

    `mass` has `sides` places for each state. What comes to an end is added to `ends`, by its fate.
    `odds` is empty where all moves are alike.
    """
    for place in range(start, stop):
        state = order[place]
        for side in range(sides):
            share = mass[sides * state + side]
            mass[sides * state + side] = 0
            if fates[state] != PLAYING:
                ends[_seen_from(side, fates[state])] += share
            elif share:
                first, last = offsets[state], offsets[state + 1]
                whole = 0.0 if len(odds) else 1.0 * (last - first)
                for move in range(first, last if len(odds) else first):
                    whole += weights[odds[move]]
                share /= whole
                for move in range(first, last):
                    prefetch(mass, sides * targets[min(move + AHEAD, len(targets) - 1)])
                    weight = weights[odds[move]] if len(odds) else 1.0
                    mass[sides * targets[move] + (sides - 1 - side)] += share * weight


def _eliminate(store: Store, fates: Array) -> Chances:
    sides = 1 + store.relative

    def place_of(state: int, side: int) -> int:
        """Return a place in play, or for an end the complement of its fate."""
        fate = fates[state]
        return sides * state + side if fate == PLAYING else ~_seen_from(side, fate)

    entry = ~PLAYING
    with localcontext(prec=34, Emin=MIN_EMIN, Emax=MAX_EMAX):
        weights = [Decimal(one.numerator) / one.denominator for one in map(Fraction, store.weights)]
        walk, found = {entry: {place_of(0, 0): Decimal(1)}}, [place_of(0, 0)]
        for place in found:  # grows as places are reached
            if place >= 0 and place not in walk:
                onward = walk[place] = {}
                for move in range(*store.offsets[place // sides :][:2]):
                    found.append(after := place_of(store.targets[move], sides - 1 - place % sides))
                    weight = weights[store.odds[move] if store.has_chance else 0]
                    onward[after] = onward.get(after, 0) + weight
        pivots, count = [], len(walk)
        for pivot in eliminated(walk):
            pivots.append(pivot)
            if len(pivots) % 1024 == 0:
                report("random play", len(pivots), count)
                require_memory(0)
        ends = (~fate for fate in (MAX_WINS, MIN_WINS, DRAW))
        return tuple(float(expected(pivots, end.__eq__, 0)[entry]) for end in ends)
