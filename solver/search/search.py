"""`minimax` and `alphabeta`, and what they return."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import networkx as nx

from ...graphs.errors import (
    InputError,
    UnknownStateError,
    brief,
    option,
    require_choice,
    require_count,
)
from ...graphs.game import Game, Move, Payoff, State
from ...graphs.graph import GameGraph, store_of
from ...graphs.rules import Rules
from ...graphs.sources.conversion import as_game
from ...graphs.support.text import json_number
from .algorithms import Conventions
from .trace import Trace, cut_arcs
from .walk import OnGraph, OnRules, Walk

MAX_NODES = 2_000_000
Evaluate = Callable[[State], Payoff]


class Search:
    """The result of a search. It keeps no tree: asking for one runs the search again."""

    def __init__(self, walk: Walk) -> None:
        self._walk, space = walk, walk.space
        (value, chain), nodes, leaves = walk.run()
        self.value: Payoff = value
        """The root's value for MAX."""
        self.node_count: int = nodes
        self.leaf_count: int = leaves
        self.line: list[tuple[Move, State]] = []
        """The `(move, state)` pairs from the root to the leaf whose value it has."""
        node = walk.root
        self.state = space.state(node)
        while chain:
            move, child, chain = chain
            self.line.append((space.move(node, move), space.state(child)))
            node = child
        self.move: Move = self.line[0][0] if self.line else None
        """The move chosen, or None if the root is a leaf."""
        self.target: State = space.state(node)
        """The leaf that the line reaches."""

    @property
    def game(self) -> Game:
        return self._rules.game

    @cached_property
    def pruned(self) -> list[tuple[Move, ...]]:
        """The arcs that were cut, each as the moves from the root."""
        return [tuple(move for _, move in arc) for arc in self._cut_arcs]

    @cached_property
    def tree(self) -> nx.DiGraph:
        """What was visited and cut, keyed by the tuples of moves from the root.

        Nodes carry `state`, `turn` and `visited`. Visited ones also carry `value`, `bound`
        ("exact", "lower" or "upper") and `unknown` (shown as "?"). Leaves carry `kind`
        ("finished", "estimate" or "repeat"), and in alpha-beta the others carry `alpha` and
        `beta` as they ended. Edges carry `move`, `pruned` and `chosen`.
        """
        return self._trace.digraph()

    def explain(self, *, names: bool = False) -> list[str]:
        """Return a sentence for each step. With `names`, nodes are lettered level by level."""
        from .explain import Narrator

        return list(map(Narrator(self._trace, names).sentence, self._trace.steps))

    def summary(self) -> dict[str, Any]:
        """Return the answers, ready for JSON."""
        name = self._rules.move_label
        line = self._rules.move_labels(self.state, self.line)
        return {
            "value": json_number(self.value),
            "move": line[0] if line else None,
            "line": line,
            "target": self._rules.label(self.target),
            "node_count": self.node_count,
            "leaf_count": self.leaf_count,
            "pruned": [[name(*step) for step in arc] for arc in self._cut_arcs],
        }

    def __repr__(self) -> str:
        return f"<Search: value {self.value}, move {self.move!r}, {self.node_count:,} nodes>"

    @property
    def _rules(self) -> Rules:
        return self._walk.space.rules

    @cached_property
    def _cut_arcs(self) -> list[list[tuple[State, Move]]]:
        return cut_arcs(self._walk)

    @cached_property
    def _trace(self) -> Trace:
        return Trace(self._walk)


def minimax(
    game: Any,
    depth: int | None = None,
    *,
    at: State = None,
    symmetry: bool = False,
    loops: str = "error",
    order: str = "left",
    evaluate: Evaluate | None = None,
    max_nodes: int = MAX_NODES,
) -> Search:
    """Search a game, a graph or a tree by minimax, from the start or the state `at`.

    `depth` counts plies, and there `evaluate`, by default the game's, gives an estimate.
    `symmetry` drops a move that is symmetric to an earlier one. `order` is "left" or "right".
    Without a depth, a repeat raises `LoopError`; with `loops="mark"` it is a leaf worth
    `endless`. Past `max_nodes`, it raises `TooLargeError`.

    >>> search = minimax([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
    >>> search.value, search.move, search.leaf_count
    (3, 0, 9)
    """
    return _search(game, depth, at, symmetry, loops, order, evaluate, max_nodes, None)


def alphabeta(
    game: Any,
    depth: int | None = None,
    *,
    at: State = None,
    symmetry: bool = False,
    loops: str = "error",
    order: str = "left",
    evaluate: Evaluate | None = None,
    max_nodes: int = MAX_NODES,
    fail: str = "soft",
    ties: str = "prune",
    root_window: str = "shared",
) -> Search:
    """Find the value, move and target of `minimax`, without visiting what cannot matter.

    With `fail="hard"` each node clamps its value to its window. With `ties="keep"` equality
    makes no cut. With `root_window="fresh"` each root move gets a full window.

    >>> search = alphabeta([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
    >>> search.value, search.move, search.pruned
    (3, 0, [(1, 1), (1, 2)])
    """
    require_choice("fail", fail, ("soft", "hard"))
    require_choice("ties", ties, ("prune", "keep"))
    require_choice("root_window", root_window, ("shared", "fresh"))
    conventions = Conventions(fail == "hard", ties == "keep", root_window == "fresh")
    return _search(game, depth, at, symmetry, loops, order, evaluate, max_nodes, conventions)


def _search(
    game: Any,
    depth: int | None,
    at: State,
    symmetry: bool,
    loops: str,
    order: str,
    evaluate: Evaluate | None,
    max_nodes: int,
    conventions: Conventions | None,
) -> Search:
    if depth is not None:
        require_count(option("depth"), depth)
    require_count(option("max_nodes"), max_nodes, 1)
    require_choice("loops", loops, ("error", "mark"))
    require_choice("order", order, ("left", "right"))
    if evaluate is not None and not callable(evaluate):
        raise InputError(f"evaluate must be a function of a state, not {brief(evaluate)}.")
    space, root = _starting_point(game, at)
    marks, from_right = loops == "mark", order == "right"
    return Search(
        Walk(space, root, conventions, depth, symmetry, marks, from_right, evaluate, max_nodes)
    )


def _starting_point(game: Any, at: State) -> tuple[OnRules, Any]:
    rules = Rules(as_game(game))
    if not isinstance(game, GameGraph):
        return OnRules(rules), rules.origin(at)
    store = store_of(game)
    index = 0 if at is None else store.states.find(store.rules.representative(at))
    if index is None:
        raise UnknownStateError(f"{brief(at)} is not a state of this graph. Search its .game.")
    # A reduced graph's edges are those of other orientations, so there the rules lead the way.
    return (OnRules(rules), rules.origin(at)) if store.rules.symmetry else (OnGraph(store), index)
