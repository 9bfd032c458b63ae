"""Solving a game with chance, one strong component at a time, from the ends backwards.

A small game with exact odds and payoffs is solved in fractions, by `exact.py`. Any other gets
bounds from `intervals.py`, and only a component where they close slowly is tried in fractions.
"""

import re
from fractions import Fraction
from itertools import groupby

from ..graphs.errors import RulesError, TooLargeError, brief, option
from ..graphs.game import CHANCE, MAX, speaks_of_chance
from ..graphs.kernels.arrays import zeros
from ..graphs.rules import is_exact
from ..graphs.sources.traits import traits_of
from ..graphs.store.schedule import Schedule, schedule_of
from ..graphs.store.store import Store, too_large
from ..graphs.support.notes import note_once
from ..graphs.support.progress import report
from . import intervals
from .closing import EXTREME, MOST_PRECISE, close_bounds
from .exact import Component, endless_states
from .expectations import SIGNS, Expectations, floats_around
from .labels import GraphLabelling, Stakes

EXACT_STATES, EXACT_TREE = 200, 100_000  # the most, of a graph and of a tree that rules make
SWEEPS = 60  # that a game is expected to take, in choosing whether to compile


def solve_chance(store: Store, tolerance: float) -> GraphLabelling:
    """Raises `TooLargeError` if the bounds will not close, or rather than let the machine swap."""
    _check_numbers(store)
    try:
        return GraphLabelling(store, _expectations(store, tolerance))
    except MemoryError:
        raise too_large(None, len(store), store.layers) from None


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
    is_meant = rules.has_odds or traits_of(rules.game).is_data or speaks_of_chance(rules.game)
    if not is_meant and not any(store.turn(n) == MAX for n in range(min(len(store), 100_000))):
        note_once("turn returns 2, which is rg.CHANCE, and never rg.MAX. The players are 0 and 1.")


def _expectations(store: Store, tolerance: float) -> Expectations:
    workers, count = store.workers(passes=SWEEPS), len(store)
    schedule = schedule_of(store, workers)
    arrays = zeros(count, "B"), zeros(count, "B"), zeros(2 * count, "d")
    found = Expectations(SIGNS, *arrays, tolerance=tolerance, is_exact=_suits_fractions(store))
    if found.is_exact:
        _solve_in_fractions(store, schedule, found)
    else:
        ends = [store.rules.endless, *(payoff for payoff in store.payoffs if payoff is not None)]
        low, high = floats_around(min(ends))[0], floats_around(max(ends))[1]
        allowed = tolerance * float(max(ends) - min(ends)) or high - low
        close_bounds(store, schedule, workers, found, allowed)
        widest = max(workers.run(intervals.survey, 0, count, found.bounds, found.ranks))
        if widest > allowed:
            raise _too_slow(found, widest / (high - low))
    found.stakes = _stakes(store, found, any(schedule.loops))
    return found


def _suits_fractions(store: Store) -> bool:
    most = EXACT_STATES
    if len(store.targets) < len(store):  # a tree, whose fractions cost little
        most = len(store) if traits_of(store.rules.game).is_data else EXACT_TREE
    numbers = *filter(None, store.payoffs), *store.weights, store.rules.endless
    return len(store) <= most and all(is_exact(one) or one % 1 == 0 for one in numbers)


def _solve_in_fractions(store: Store, schedule: Schedule, found: Expectations) -> None:
    precise = found.precise
    for _, members in groupby(schedule.order, store.components.__getitem__):
        states = list(members)
        if (result := store.result(states[0])) is not None:
            found.fix(states[0], Fraction(result), Fraction(result))
            continue
        part = Component(store, states, lambda state: precise[state][0], lambda: None)
        part.solve(lambda state: found.bounds[2 * state])
        found.take(part, part)
        report("solving", len(precise), len(store))
    for state, (value, _) in precise.items():
        found.ranks[state] = SIGNS.index((value > 0) - (value < 0))


def _stakes(store: Store, found: Expectations, has_loops: bool) -> Stakes:
    """A value gives a chance of winning only if best play is sure to end in a win or a loss."""
    ends, endless = sorted(one for one in store.payoffs if one is not None), store.rules.endless
    if len(ends) != 2 or not ends[0] < 0 < ends[1]:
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
