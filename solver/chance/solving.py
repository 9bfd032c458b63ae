"""Solving a game with chance, one strong component at a time, from the ends backwards.

A small game with exact odds and payoffs is solved in fractions, by `exact.py`. Any other gets
bounds from `intervals.py`, and only a component where they close slowly is tried in fractions.

The tolerance is a share of the payoffs' range, so it may be wide beside the values themselves. If
the bounds leave a doubt, they are narrowed as far as floats allow. What is in doubt even then,
such as a value of exactly 0, is tried in fractions for a short while, and otherwise is *unsettled*.
"""

import re
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import groupby
from math import inf

from ...graphs.errors import RulesError, TooLargeError, brief, option
from ...graphs.game import CHANCE, Payoff
from ...graphs.kernels.arrays import Array, zeros
from ...graphs.rules import is_exact
from ...graphs.store.schedule import Schedule, schedule_of
from ...graphs.store.store import Store
from ...graphs.traits import traits_of
from ..labels import Stakes
from . import intervals
from .closing import EXTREME, MOST_PRECISE, close_bounds
from .exact import Component, OutOfTimeError, endless_states, time_limit
from .expectations import SIGNS, Expectations, count_unsettled, floats_around

EXACT_STATES, EXACT_TREE = 200, 100_000  # the most, of a graph and of a tree that rules make
SWEEPS = 60  # that a game is expected to take, in choosing whether to compile
SLACK = 1000  # the start's gap may be so many tolerances of its own value
DOUBT_SECONDS = 3  # in fractions, for all that floats leave in doubt


def _check_numbers(store: Store) -> None:
    rules = store.rules
    for payoff in (rules.endless, *store.payoffs[1:]):
        if payoff and not 1 / EXTREME < abs(payoff) < EXTREME:
            states = (store.states[n] for n in range(len(store)) if store.result(n) == payoff)
            owner = "endless play" if (state := next(states, None)) is None else brief(state)
            raise RulesError(
                f"The payoff of {owner} is {brief(payoff, 30)}. With chance, payoffs are averaged, "
                "so they must be finite, and between 1e-100 and 1e100 in size. Use such as ±1."
            )


def solve_chance(store: Store, tolerance: float, is_rough: bool) -> Expectations:
    """Raises `TooLargeError` if the bounds will not close.

    If only a rough answer is asked for, no doubt matters but one about the start.
    """
    _check_numbers(store)
    workers, count = store.workers(passes=SWEEPS), len(store)
    schedule = schedule_of(store, workers)
    arrays = zeros(2 * count, "d"), zeros(count, "B")
    found = Expectations(*arrays, tolerance=tolerance, is_exact=_suits_fractions(store))
    if found.is_exact:
        _solve_in_fractions(store, schedule.order, found, range(count), time_limit(inf))
        for state, (value, _) in found.precise.items():
            found.ranks[state] = SIGNS.index((value > 0) - (value < 0))
    else:
        ends = [store.endless, *(payoff for payoff in store.payoffs if payoff is not None)]
        low, high = floats_around(min(ends))[0], floats_around(max(ends))[1]
        allowed = tolerance * float(max(ends) - min(ends)) or high - low
        is_vague = partial(_is_vague, store, tolerance, is_rough)
        close_bounds(store, schedule, workers, found, allowed, is_vague)
        if count <= MOST_PRECISE and _is_as_written(store):
            _resolve_doubts(store, schedule, found, is_rough)
        widest = max(workers.run(intervals.survey, 0, count, found.bounds, found.ranks))
        if widest > allowed:
            raise _too_slow(found, widest / (high - low))
    found.stakes = _stakes(store, found, any(schedule.loops))
    return found


def _suits_fractions(store: Store) -> bool:
    most = EXACT_STATES
    if len(store.targets) < len(store):  # a tree, whose fractions cost little
        most = len(store) if traits_of(store.rules.game).is_data else EXACT_TREE
    return len(store) <= most and all(is_exact(one) or one % 1 == 0 for one in _numbers(store))


def _is_as_written(store: Store) -> bool:
    """A float such as 0.1 is not quite what was meant, and fractions would judge by its error."""
    return all(is_exact(one) or Fraction(one) == Fraction(str(one)) for one in _numbers(store))


def _numbers(store: Store) -> list[Payoff]:
    return [*filter(None, store.payoffs), *store.weights, store.endless]


def _lacks_digits(bounds: Array, state: int, tolerance: float) -> bool:
    low, high = bounds[2 * state : 2 * state + 2]
    return high - low > SLACK * tolerance * max(low, -high, 0)


def _is_vague(store: Store, tolerance: float, is_rough: bool, bounds: Array, start: int) -> bool:
    return _lacks_digits(bounds, start, tolerance) or (
        not is_rough and count_unsettled(store, bounds) > 0
    )


def _resolve_doubts(store: Store, schedule: Schedule, found: Expectations, is_rough: bool) -> None:
    """Solve in fractions the states that are in doubt, with all that they lead to."""
    bounds, doubts = found.bounds, set[int]()
    if _lacks_digits(bounds, 0, found.tolerance):
        doubts.add(0)
    if not is_rough and count_unsettled(store, bounds):
        pairs = enumerate(zip(bounds[::2], bounds[1::2], strict=True))
        doubts.update(state for state, (low, high) in pairs if low <= 0 <= high and low < high)
    needed, waiting = set(doubts), list(doubts)
    while waiting:
        waiting += (new := set(store.successors(waiting.pop())) - needed)
        needed |= new
    if doubts:
        order = filter(needed.__contains__, schedule.order)
        with suppress(OutOfTimeError):
            _solve_in_fractions(store, order, found, doubts, time_limit(DOUBT_SECONDS))


def _solve_in_fractions(
    store: Store,
    order: Iterable[int],
    found: Expectations,
    wanted: Container[int],
    mind: Callable[[], None],
) -> None:
    """Solve states in the schedule's `order`. `found` gets them as each `wanted` one is reached."""
    values: dict[int, Fraction] = {}
    finished, parts = list[int](), list[Component]()
    for _, members in groupby(order, store.components.__getitem__):
        states = list(members)
        if (result := store.result(states[0])) is not None:
            values[states[0]] = Fraction(result)
            finished += states
        else:
            parts.append(Component(store, states, values.__getitem__, mind))
            values |= parts[-1].solve(lambda state: found.bounds[2 * state])
        if any(state in wanted for state in states):
            for state in finished:
                found.fix(state, values[state], values[state])
            for part in parts:
                found.take(part, part)
            finished, parts = [], []


def _stakes(store: Store, found: Expectations, has_loops: bool) -> Stakes:
    """A value gives a chance of winning only if best play is sure to end in a win or a loss."""
    ends, endless = sorted(one for one in store.payoffs if one is not None), store.endless
    # A puzzle is failed at 0 too.
    if len(ends) != 2 or ends[1] <= 0 or ends[0] > 0 or not (ends[0] or store.rules.is_puzzle):
        return Stakes()
    if has_loops and endless not in ends:  # where best play goes round, it is worth `endless`
        marks = zeros(len(store), "B")
        arguments = store.kinds, found.bounds, *floats_around(endless), marks
        if (
            sum(store.workers().run(intervals.mark_around, 0, len(store), *arguments))
            > MOST_PRECISE
        ):
            return Stakes()
        states = (mark.start() for mark in re.finditer(b"\x01", marks))
        if endless_states(store, {state: _best_targets(store, found, state) for state in states}):
            return Stakes()
    return Stakes(*ends)


def _best_targets(store: Store, found: Expectations, state: int) -> list[int]:
    turn, children = store.turn(state), dict.fromkeys(store.successors(state))
    return [
        one for one in children if turn == CHANCE or found.is_best(store.rules, turn, state, one)
    ]


def _too_slow(found: Expectations, share: float) -> TooLargeError:
    low, high = found.bounds[:2]
    error = TooLargeError(
        f"The bounds close too slowly. The start's value lies from {low!r} to {high!r}, and "
        f"the widest gap is {share:.2g} of the payoffs' range.\n"
        f"Raise {option('tolerance')} past that, or let play reach its end sooner."
    )
    error.bounds = low, high
    return error
