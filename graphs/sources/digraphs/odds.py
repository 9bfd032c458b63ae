"""The odds of the moves out of a digraph's chance states."""

from collections import Counter
from fractions import Fraction
from functools import reduce
from math import inf
from operator import add

from ...errors import InputError, brief
from ...game import State
from ...support.types import Data
from ..vocabulary import are_probabilities, odds_in, probability_in
from .diagram import Diagram

Odds = dict[tuple[State, State], Data]  # of each of the moves from one state to another


def odds_of(diagram: Diagram, states: list[State], notes: list[str]) -> Odds:
    odds: Odds = {}
    remarks: dict[str, None] = {}
    for state in states:
        counts = Counter(child for _, child in diagram.moves[state])
        given = {child: diagram.odds.get((state, child), []) for child in counts}
        if not any(given.values()):
            given = _in_other_attributes(diagram, state, remarks) or _in_names(
                diagram, state, remarks
            )
        totals = {
            child: reduce(add, (_weight(state, child, one) for one in some))
            for child, some in given.items()
            if some
        }
        if len(totals) < len(counts) and any(total < 1 for total in totals.values()):
            child = next(child for child in counts if child not in totals)
            raise InputError(
                f"The move from {brief(state)} to {brief(child)} has no probability, though "
                "others do. Give it one."
            )
        if totals and max(totals.values()) < 1 and not are_probabilities([*totals.values()]):
            remarks["Some probabilities do not add up to 1, so they are divided by their sum."] = (
                None
            )
        for child, total in totals.items():
            is_alone = counts[child] == 1 and isinstance(total, Fraction)
            odds[state, child] = total if is_alone else total / Fraction(counts[child])
    notes += remarks
    return odds


def _in_other_attributes(
    diagram: Diagram, state: State, remarks: dict[str, None]
) -> dict[State, list[Data]]:
    """Only out of a chance state are these likely to mean odds."""
    edges = {to: diagram.edges.get((state, to), {}) for _, to in diagram.moves[state]}
    for key in "p", "weight":
        if given := {child: [data[key]] for child, data in edges.items() if key in data}:
            remarks[f"The {key!r} of each move from a chance state is read as its odds."] = None
            return given
    return {}


def _in_names(diagram: Diagram, state: State, remarks: dict[str, None]) -> dict[State, list[Data]]:
    """Return the labels of a state's moves, if they are probabilities."""
    names = [(str(move).partition("→")[0], to) for move, to in diagram.moves[state] if move != to]
    weights = [probability_in(name)[1] for name, _ in names]
    if all(weight is None for weight in weights):
        return {}
    if len(names) < len(diagram.moves[state]) or not are_probabilities(weights):
        raise InputError(
            f"The labels of the moves from {brief(state)} look like probabilities, but do not add "
            "up to 1. Mend them, or give each edge its odds."
        )
    remarks["The labels of the moves from chance states are read as their probabilities."] = None
    given: dict[State, list[Data]] = {}
    for (_, child), weight in zip(names, weights, strict=True):
        given.setdefault(child, []).append(weight)
    return given


def _weight(state: State, child: State, given: object) -> Data:
    weight = odds_in(given.replace(",", ".") if isinstance(given, str) else given)
    if weight is None or not 0 < weight < inf:
        raise InputError(
            f"The move from {brief(state)} to {brief(child)} has odds {brief(given)}. "
            "Use a finite number above 0, or leave out what cannot happen."
        )
    return weight
