"""Holds a stored graph to the interpreted rules."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random

from ...graphs.errors import VerificationError, brief
from ...graphs.game import CHANCE, Move, State
from ...graphs.store.store import Store
from ...graphs.support.progress import report
from ..labels import Asked

SMALL = 50_000  # states and moves, up to which a sample is the whole graph
SAMPLED = 1000  # states at random, and as many layers


def _sample(store: Store) -> Sequence[int]:
    if len(store) + len(store.targets) <= SMALL:
        return range(len(store))
    chance, layers = Random(0), list(pairwise(store.layers))
    indices = {chance.randrange(len(store)) for _ in range(SAMPLED)}
    for first, stop in layers[:: 1 + len(layers) // SAMPLED]:
        indices |= {first, stop - 1, chance.randrange(first, stop)}
    return sorted(indices)


def check_graph(store: Store, asked: Asked) -> None:
    """Ask the rules about some states, and compare what they say with what is stored."""
    if asked == "none":
        return
    rules, states = store.rules, store.states
    indices = range(len(store)) if asked == "all" else _sample(store)
    if states[0] != rules.representative(rules.start):
        raise VerificationError(f"The graph starts at {brief(states[0])}, but the rules do not.")
    for done, index in enumerate(indices):
        if done % SAMPLED == 0:
            report("asking the rules", done, len(indices))
        turn, result, moves = rules.examine(state := states[index])
        stored = Counter(states[target] for target in store.successors(index))
        given = Counter(rules.representative(child) for _, child in moves)
        if turn != store.turn(index):
            complaint = f"turn {store.turn(index)}, but the rules give {turn}"
        elif result != store.result(index):
            complaint = f"result {store.result(index)}, but the rules give {result}"
        elif extra := stored - given:
            complaint = f"a move to {brief(next(iter(extra)))}, which the rules do not give"
        elif missing := given - stored:
            complaint = f"no move to {brief(next(iter(missing)))}, but the rules give one"
        elif turn == CHANCE and not _has_same_odds(store, index, moves):
            complaint = "other odds than the rules give"
        else:
            continue
        raise VerificationError(f"State {brief(state)} has {complaint}.")


def _has_same_odds(store: Store, index: int, moves: list[tuple[Move, State]]) -> bool:
    rules, first = store.rules, store.offsets[index]
    weights = rules.weights(store.states[index], (move for move, _ in moves))
    given = zip((rules.representative(child) for _, child in moves), weights, strict=True)
    places = enumerate(store.successors(index), first)
    stored = ((store.states[target], store.weights[store.odds[move]]) for move, target in places)
    return Counter(given) == Counter(stored)
