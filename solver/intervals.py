"""Kernels that close a lower and an upper bound on each state's value, from both sides.

States are numbered here in the order of their `Schedule`, so that a component lies together in
memory. `bounds` has each one's low and then its high.

A *sweep* backs them up along the moves, and rounds outwards. A low above `endless` is always left
strictly under what its moves give, and a high below `endless` strictly over. So no loop can support
itself, and a move that beats its state's low makes progress.

Sweeps stick where play can go round. *Holding* frees them: a high above `endless` must be owed to
some way out, through states that are all as high, which MIN cannot bar. So the highs are dropped to
`endless` and raised again along such ways, and likewise the lows. After Phalakarn, Takisaka, Haas
and Hasuo (2020), here with payoffs on both sides of `endless`.
"""

from math import inf

from ..graphs.game import CHANCE, MAX, MIN
from ..graphs.kernels.arrays import Array
from ..graphs.kernels.primitives import AHEAD, helper, prefetch, wide
from ..graphs.store.kinds import is_finished, payoff_place_of, turn_of

ENDLESS_LOW, ENDLESS_HIGH, ROUNDING = range(3)  # the places in `limits`
LARGE = 1 << 18  # states in a component, past which its sweeps are shared among threads
NATURAL = 2**60 - 1  # masking an index with it spares compiled code a test for a negative one
FIRST_HOLD, MOST_SWEEPS = 6, 1000
STALLED, STUCK = 0.97, 0.995  # the share of the gaps that a sweep leaves


def begin(start: int, stop: int, kinds: Array, of_payoff: Array, bounds: Array) -> None:
    """Write each state's first bounds. `of_payoff` has two for each of the store's payoffs."""
    for state in range(start, stop):
        place = payoff_place_of(kinds[state])
        bounds[2 * state], bounds[2 * state + 1] = of_payoff[2 * place], of_payoff[2 * place + 1]


@helper
def sweep(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    kinds: Array,
    odds: Array,
    weights: Array,
    limits: Array,
    bounds: Array,
) -> tuple[float, float]:
    """Narrow the `bounds` of some states. Return the widest gap left, and their sum.

    Threads may sweep one component together, since any bound that they read is a true one.
    """
    endless_low, endless_high, rounding = (
        limits[ENDLESS_LOW],
        limits[ENDLESS_HIGH],
        limits[ROUNDING],
    )
    widest = total = 0.0
    final = len(targets) - 1
    for state in range(start & NATURAL, stop):
        first, last = offsets[state] & NATURAL, offsets[state + 1]
        if is_finished(kinds[state]):
            continue
        turn = turn_of(kinds[state])
        if turn == CHANCE:
            low = high = whole = 0.0
            for move in range(first, last):
                prefetch(bounds, 2 * targets[min(move + AHEAD, final) & NATURAL])
                weight, child = weights[odds[move]], 2 * (targets[move] & NATURAL)
                low += weight * bounds[child]
                high += weight * bounds[child + 1]
                whole += weight
            error = rounding * (last - first + 2)
            low, high = low / whole - error, high / whole + error
        else:
            sign, low, high = 1.0 - 2 * turn, -inf, -inf  # MIN's least is the most of the negatives
            for move in range(first, last):
                prefetch(bounds, 2 * targets[min(move + AHEAD, final) & NATURAL])
                child = 2 * (targets[move] & NATURAL)
                one, other = sign * bounds[child], sign * bounds[child + 1]
                low, high = one if one > low else low, other if other > high else high
            low, high = sign * low, sign * high
            low = max(low - rounding, min(low, endless_low))
            high = min(high + rounding, max(high, endless_high))
        low = bounds[2 * state] = max(low, bounds[2 * state])
        high = bounds[2 * state + 1] = min(high, bounds[2 * state + 1])
        widest, total = max(widest, high - low), total + high - low
    return widest, total


@helper
def let_go(start: int, stop: int, limits: Array, saved: Array, bounds: Array) -> None:
    """Begin holding: copy some states' `bounds` to `saved`, and take them as far as `endless`."""
    for state in range(start, stop):
        saved[2 * state], saved[2 * state + 1] = bounds[2 * state], bounds[2 * state + 1]
        bounds[2 * state] = max(bounds[2 * state], limits[ENDLESS_LOW])
        bounds[2 * state + 1] = min(bounds[2 * state + 1], limits[ENDLESS_HIGH])


@helper
def relax(
    start: int,
    stop: int,
    backwards: bool,
    offsets: Array,
    targets: Array,
    kinds: Array,
    saved: Array,
    bounds: Array,
) -> tuple[bool, float]:
    """Go on holding. Return whether any `bounds` widened, and the sum of the gaps.

    They are true bounds again only once none does.
    """
    has_widened, total = False, 0.0
    for step in range(start, stop):
        state = start + stop - 1 - step if backwards else step
        least_low = least_high = inf
        most_low = most_high = -inf
        for move in range(offsets[state], offsets[state + 1]):
            low, high = bounds[2 * wide(targets[move])], bounds[2 * wide(targets[move]) + 1]
            least_low, most_low = min(least_low, low), max(most_low, low)
            least_high, most_high = min(least_high, high), max(most_high, high)
        turn = turn_of(kinds[state])
        low = max(saved[2 * state], most_low if turn == MAX else least_low)
        high = min(saved[2 * state + 1], least_high if turn == MIN else most_high)
        if low < bounds[2 * state]:
            bounds[2 * state], has_widened = low, True
        if high > bounds[2 * state + 1]:
            bounds[2 * state + 1], has_widened = high, True
        total += bounds[2 * state + 1] - bounds[2 * state]
    return has_widened, total


@helper
def restore(start: int, stop: int, saved: Array, bounds: Array) -> None:
    """Give up holding."""
    for state in range(start, stop):
        bounds[2 * state], bounds[2 * state + 1] = saved[2 * state], saved[2 * state + 1]


@helper
def next_hold(sweeps: int, before: float, swept: float, held: float) -> int:
    """Return when holding is next due, from the sum of the gaps at each stage of a round."""
    return sweeps + 1 if swept - held > before - swept else 2 * sweeps


def settle(
    start: int,
    stop: int,
    order: Array,
    components: Array,
    levels: Array,
    allowed: Array,
    saved: Array,
    offsets: Array,
    targets: Array,
    kinds: Array,
    odds: Array,
    weights: Array,
    limits: Array,
    bounds: Array,
) -> tuple[int, int]:
    """Close the `bounds` of each component that begins among these states.

    `allowed` has the widest gap for each level. `order`, `components` and `levels` lead from a
    state to that. It stops at a component that is large or slow, and returns where that begins and
    ends, or else 0 twice.
    """
    first = start
    while 0 < first < stop and components[order[first]] == components[order[first - 1]]:
        first += 1
    while first < stop:
        component, last = components[order[first]], first + 1
        while last < len(order) and components[order[last]] == component:
            last += 1
        if last - first > LARGE:
            return first, last
        before, due, sweeps = inf, FIRST_HOLD, 0
        while True:
            widest, total = sweep(
                first, last, offsets, targets, kinds, odds, weights, limits, bounds
            )
            sweeps += 1
            if widest <= allowed[levels[component]]:
                break
            held = total
            if total > STALLED * before and sweeps >= due:
                let_go(first, last, limits, saved, bounds)
                for passes in range(MOST_SWEEPS):
                    has_widened, held = relax(
                        first, last, passes % 2 == 1, offsets, targets, kinds, saved, bounds
                    )
                    if not has_widened:
                        break
                else:
                    restore(first, last, saved, bounds)
                    return first, last
                due = next_hold(sweeps, before, total, held)
                if held > STUCK * before and sweeps > 4 * FIRST_HOLD:
                    return first, last
            if sweeps == MOST_SWEEPS:
                return first, last
            before = held
        first = last
    return 0, 0


def survey(start: int, stop: int, bounds: Array, ranks: Array) -> float:
    """Write in `ranks` 2 for a value that is surely above 0, 0 for one below, and otherwise 1.

    Return the widest gap.
    """
    widest = 0.0
    for state in range(start, stop):
        low, high = bounds[2 * state], bounds[2 * state + 1]
        ranks[state] = 2 if low > 0 else 0 if high < 0 else 1
        widest = max(widest, high - low)
    return widest


def mark_around(
    start: int, stop: int, kinds: Array, bounds: Array, low: float, high: float, marks: Array
) -> int:
    """Set in `marks` the unfinished states whose value may be from `low` to `high`. Count them."""
    count = 0
    for state in range(start, stop):
        if bounds[2 * state] <= high and bounds[2 * state + 1] >= low:
            marks[state] = not is_finished(kinds[state])
            count += marks[state]
    return count


def put_back(start: int, stop: int, places: Array, closed: Array, bounds: Array) -> None:
    """Write `bounds` as the store numbers the states, from those that were `closed` in order."""
    for state in range(start, stop):
        place = wide(places[state])
        bounds[2 * state], bounds[2 * state + 1] = closed[2 * place], closed[2 * place + 1]
