"""Tests what `parts` claims: that a state's value is the sum of theirs.

If that sum is also what the state's own moves give, at every state, then the claim is true.
"""

from collections.abc import Iterable, Iterator, Sized
from random import Random
from typing import NamedTuple

from ...graphs.errors import RulesError, brief
from ...graphs.game import State
from .graphs import Nodes, Parts
from .nimbers import value_from
from .table import Table

GAMES, LONGEST_GAME = 6, 5_000  # random games, and their plies
WIDTH = 32  # moves among which a random game chooses


class Claim(NamedTuple):
    state: State
    nodes: Nodes
    options: set[Nodes]


def claims_at(parts: Parts, states: Iterable[State], budget: float = float("inf")) -> list[Claim]:
    """Return the claims at some states, up to a `budget` of work. Their parts join the graph."""
    claims = []
    for state in states:
        moves = parts.moves(state)
        claims.append(Claim(state, parts.add(state), {parts.add(child) for _, child in moves}))
        if (budget := budget - _work(parts, state, moves)) < 0:
            break
    return claims


def false_claim(claims: Iterable[Claim], table: Table) -> tuple[State, str] | None:
    """Return the smallest state at which the sum and the moves disagree, and that in words."""
    for state, nodes, options in sorted(claims, key=lambda claim: len(claim.options)):
        claimed, given = table.sum_of(nodes), value_from(map(table.sum_of, options))
        if claimed != given:
            return state, (
                f"{brief(state)} is not the sum of its parts, "
                f"{brief(table.graph.rules.parts(state))}. Their values add up to {claimed}, but "
                f"its moves give {given}. Split a state only where each move changes one part, "
                "whatever the others are."
            )
    return None


def require_true(claims: Iterable[Claim], table: Table) -> None:
    if fault := false_claim(claims, table):
        raise RulesError(fault[1])


def claims_in_play(table: Table, state: State, chance: Random, budget: int) -> Iterator[Claim]:
    """Yield the claims along games from a state, in which the winner moves to 0.

    Those are the states that an answer rests on, and random play seldom meets them.
    """
    parts, now = table.graph, state
    while budget > 0 and isinstance(parts, Parts):
        moves = parts.moves(now)
        budget -= _work(parts, now, moves)
        known = {child: one for _, child in moves if (one := parts.nodes_of(child)) is not None}
        if len(known) == len({child for _, child in moves}):
            yield Claim(now, table.nodes_of(now), set(known.values()))
        if not known and now is state:
            return
        zeros = [child for child, nodes in known.items() if table.sum_of(nodes) == 0]
        now = chance.choice(zeros or list(known) or [state])


def small_states(parts: Parts, chance: Random, budget: int) -> list[State]:
    """Return states near the ends of random games, with all that they lead to.

    In a game of well under `budget` moves, that is every state.
    """
    found: dict[State, None] = {}
    for line in _games(parts, chance):
        room = budget // GAMES * 2
        for state in reversed(line):
            new, queue = {state: None}, [state]
            while queue and room > 0:
                moves = parts.moves(one := queue.pop())
                room -= _work(parts, one, moves)
                fresh = {c: None for _, c in moves if c not in new and c not in found}
                new |= fresh
                queue += fresh
            if queue:
                break
            found |= new
    return list(found)


def other_states(parts: Parts, chance: Random) -> Iterator[State]:
    """Yield the start, and then states of any size that the parts lead to, without end."""
    state = parts.rules.start
    while True:
        yield state
        moves = parts.moves(state)
        if not moves or chance.random() < 1 / 4:
            state = chance.choice((parts.rules.start, chance.choice(parts.states or [state])))
        else:
            state = chance.choice(moves)[1]


def _work(parts: Parts, state: State, moves: Sized) -> int:
    """It is counted in moves, and more for a state of many parts."""
    return (1 + len(moves)) * (1 + len(parts.rules.parts(state)) // 4)


def _games(parts: Parts, chance: Random) -> Iterator[list[State]]:
    for number in range(GAMES):
        line = {
            chance.choice(parts.states) if number % 2 and parts.states else parts.rules.start: 0
        }
        while len(line) < LONGEST_GAME:
            moves = parts.rules.examine(next(reversed(line)), most=WIDTH)[2]
            if not (children := [child for _, child in moves if child not in line]):
                break
            # States of a few large parts tell more than those of many tiny ones.
            line[
                min(chance.choices(children, k=3), key=lambda one: len(parts.rules.parts(one)))
            ] = 0
        yield list(line)
