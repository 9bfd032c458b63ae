"""Minimax and alpha-beta, as the textbooks have them.

Each function gives the value of one inner node. It gets a child's value from `visit`, which deals
with leaves, counts and records, and calls the function again for an inner node. Beside its value,
a node returns its line of best play, as a chain of `(move, child, rest)`.

After Russell and Norvig, "Artificial Intelligence: A Modern Approach", and Knuth and Moore,
"An analysis of alpha-beta pruning".
"""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any, NamedTuple, TypeAlias

from ...graphs.game import MAX, Payoff

Node: TypeAlias = Any  # a state, or on a graph its number
Edge: TypeAlias = Any  # a move, or on a graph its place among the node's
Line: TypeAlias = "tuple[Edge, Node, Line] | None"
Answer: TypeAlias = tuple[Payoff, Line]
Children: TypeAlias = Iterable[tuple[Edge, Node]]
Visitor: TypeAlias = Callable[[Edge, Node, Payoff, Payoff], Answer]


class Conventions(NamedTuple):
    """The points on which courses differ."""

    fail_hard: bool = False
    keep_ties: bool = False
    fresh_root: bool = False
    payoff_range: tuple[Payoff, Payoff] | None = None


def minimax_value(
    turn: int,
    children: Children,
    visit: Visitor,
    alpha: Payoff,
    beta: Payoff,
    conventions: Conventions,
) -> Answer:
    """Take the best child. The window is never narrowed, so every child gets a full one."""
    best, line = 0.0, None
    for move, child in children:
        value, rest = visit(move, child, alpha, beta)
        if line is None or (value > best if turn == MAX else value < best):
            best, line = value, (move, child, rest)
    return best, line


def alphabeta_value(
    turn: int,
    children: Children,
    visit: Visitor,
    alpha: Payoff,
    beta: Payoff,
    conventions: Conventions,
) -> Answer:
    """α is the most that MAX is sure of so far, on the way here, and β the least that MIN is."""
    best, line, low, high = 0.0, None, alpha, beta
    for move, child in children:
        value, rest = visit(move, child, alpha, beta)
        if turn == MAX:
            if line is None or value > best:
                best, line = value, (move, child, rest)
            if value > alpha:
                alpha = value
        else:
            if line is None or value < best:
                best, line = value, (move, child, rest)
            if value < beta:
                beta = value
        if alpha >= beta and (alpha > beta or not conventions.keep_ties):
            break  # the cut: one of the players will not let the game come here
    return min(max(best, low), high) if conventions.fail_hard else best, line


def expected_value(
    chances: Sequence[Payoff],
    children: Children,
    visit: Visitor,
    alpha: Payoff,
    beta: Payoff,
    conventions: Conventions,
) -> Answer:
    """Average the children. With a range, stop once the rest cannot bring that inside the window.

    Each child's window has the values that would leave that in doubt. After Ballard's Star1.
    """
    total, rest = 0.0 if isinstance(chances[0], float) else 0, sum(chances)
    least, most = conventions.payoff_range or (0, 0)
    for chance, (move, child) in zip(chances, children, strict=False):
        rest -= chance
        low, high = -inf, inf
        if conventions.payoff_range and alpha < beta:
            low, high = (
                (alpha - total - rest * most) / chance,
                (beta - total - rest * least) / chance,
            )
        value = visit(move, child, low, high)[0]
        total += chance * value
        if value <= low:
            total = min(total + rest * most, alpha)
            break
        if value >= high:
            total = max(total + rest * least, beta)
            break
    return min(max(total, alpha), beta) if conventions.fail_hard else total, None
