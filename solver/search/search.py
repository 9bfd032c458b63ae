"""`minimax` and `alphabeta`, and what they return."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias, get_args

import networkx as nx

from ...graphs.errors import (
    InputError,
    UnknownStateError,
    brief,
    option,
    require_choice,
    require_count,
)
from ...graphs.faults import require_no_mutation
from ...graphs.game import Game, Move, Payoff, State, overrides
from ...graphs.graph import GameGraph, store_of
from ...graphs.rules import Rules
from ...graphs.sources.conversion import GameLike, as_game
from ...graphs.support.notes import note_once
from ...graphs.support.text import json_number
from ..display import ShowsItself
from ..position import state_of
from .algorithms import Conventions, Node
from .explain import Narrator
from .options import Fail, Loops, Order, RootWindow, Ties
from .trace import Trace, cut_arcs
from .walk import OnGraph, OnRules, Walk

MAX_NODES = 2_000_000
DEEPEST_INDENT = 20  # plies

Evaluate: TypeAlias = Callable[[State], Payoff]


class Search(ShowsItself):
    """What `minimax` or `alphabeta` found.

    It keeps no tree. Asking for `pruned`, `tree`, an explanation or a picture runs the search
    again, so `evaluate` must give the same answer each time.
    """

    state: State
    """The state at the root."""
    value: Payoff
    """The root's value for MAX."""
    move: Move
    """The move chosen, or None if the root is a leaf."""
    line: list[tuple[Move, State]]
    """The `(move, state)` pairs from the root to the leaf whose value it has."""
    target: State
    """The leaf that the line reaches."""
    node_count: int
    """How many nodes were visited, leaves included."""
    leaf_count: int
    """How many leaves were visited."""

    def __init__(self, walk: Walk) -> None:
        self._walk, space = walk, walk.space
        (self.value, chain), self.node_count, self.leaf_count = walk.run()
        node, self.line = walk.root, []
        self.state = space.state(node)
        while chain:
            move, child, chain = chain
            self.line.append((space.move(node, move), space.state(child)))
            node = child
        self.move = self.line[0][0] if self.line else None
        self.target = space.state(node)
        if walk.lacked_estimate:
            is_data = overrides(self.game, "evaluate")
            remedy = "Give each inner node an estimate" if is_data else "Give the game an evaluate"
            note_once(f"States at the depth limit have no estimate, so they count as 0. {remedy}.")

    @property
    def game(self) -> Game:
        """The game that was searched."""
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

    def explain(self, *, names: bool = False, indent: bool = False) -> list[str]:
        """Return a sentence for each step of the search.

        Args:
            names: Letter the nodes level by level, instead of naming them by their moves.
                A tree that names its nodes keeps those names.
            indent: Put two spaces before a sentence for each ply of its node's depth.
        """
        narrator, margin = Narrator(self._trace, names), "  " if indent else ""
        return [
            margin * min(step.visit.ply, DEEPEST_INDENT) + narrator.sentence(step)
            for step in self._trace.steps
        ]

    def summary(self, *, names: bool = False) -> dict[str, Any]:
        """Return the answers that `retrograph search --json` prints.

        Args:
            names: Add "names", with the "line" and the "pruned" arcs in the nodes' letters.
                A tree that names its nodes always has it, with those names.
        """
        name = self._rules.move_label
        line = self._rules.move_labels(self.state, self.line)
        summary = {
            "value": json_number(self.value),
            "move": line[0] if line else None,
            "line": line,
            "target": self._rules.label(self.target),
            "node_count": self.node_count,
            "leaf_count": self.leaf_count,
            "pruned": [[name(*step) for step in arc] for arc in self._cut_arcs],
        }
        if self._walk.traits.names_nodes:
            return summary | {"names": self._named()}
        return summary | {"names": self._trace.lettered()} if names else summary

    def __repr__(self) -> str:
        return f"<Search: value {self.value}, move {self.move!r}, {self.node_count:,} nodes>"

    def _named(self) -> dict[str, list[str]]:
        label, arcs = self._rules.label, (arc[-1] for arc in self._cut_arcs)
        return {
            "line": [label(self.state), *(label(state) for _, state in self.line)],
            "pruned": [f"{label(path)}–{label((*path, move))}" for path, move in arcs],
        }

    @property
    def _rules(self) -> Rules:
        return self._walk.space.rules

    @cached_property
    def _cut_arcs(self) -> list[list[tuple[State, Move]]]:
        return cut_arcs(self._walk)

    @cached_property
    def _trace(self) -> Trace:
        return Trace(self._walk)


def trace_of(search: Search) -> Trace:
    """Return a search's record. It is no attribute, since those are promised to users."""
    return search._trace  # noqa: SLF001


def walk_of(search: Search) -> Walk:
    return search._walk  # noqa: SLF001


def minimax(
    game: GameLike,
    depth: int | None = None,
    *,
    at: State = None,
    symmetry: bool = False,
    loops: Loops = "error",
    order: Order = "left",
    evaluate: Evaluate | None = None,
    max_nodes: int = MAX_NODES,
) -> Search:
    """Search depth first, by minimax.

    Args:
        game: A game, a graph or a tree.
        depth: The plies after which states are estimated. By default it searches to the end.
        at: The state or the position to search from, by default the start.
        symmetry: Drop a move whose state is symmetric to that of an earlier move.
        loops: What becomes of a state that is already on the path, if there is no `depth`: an
            "error", or with "mark" a leaf that is worth the game's `endless`.
        order: Whether moves are tried from the "left" or from the "right".
        evaluate: A function from a state to its estimate for MAX. By default, the game's.
        max_nodes: Stop past this many nodes.

    Returns:
        The value, the move, and what was visited.

    Raises:
        LoopError: Play can loop, and there is neither a `depth` nor `loops="mark"`.
        TooLargeError: The search passes `max_nodes`.
        RulesError: The rules break their contract, or raise.

    Examples:
        >>> search = minimax([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
        >>> search.value, search.move, search.leaf_count
        (3, 0, 9)
    """
    return _search(game, depth, at, symmetry, loops, order, evaluate, max_nodes, None)


def alphabeta(
    game: GameLike,
    depth: int | None = None,
    *,
    at: State = None,
    symmetry: bool = False,
    loops: Loops = "error",
    order: Order = "left",
    evaluate: Evaluate | None = None,
    max_nodes: int = MAX_NODES,
    fail: Fail = "soft",
    ties: Ties = "prune",
    root_window: RootWindow = "shared",
) -> Search:
    """Find the value, move and target of `minimax`, without visiting what cannot matter.

    Args:
        game: A game, a graph or a tree.
        depth: The plies after which states are estimated. By default it searches to the end.
        at: The state or the position to search from, by default the start.
        symmetry: Drop a move whose state is symmetric to that of an earlier move.
        loops: What becomes of a state that is already on the path, if there is no `depth`: an
            "error", or with "mark" a leaf that is worth the game's `endless`.
        order: Whether moves are tried from the "left" or from the "right".
        evaluate: A function from a state to its estimate for MAX. By default, the game's.
        max_nodes: Stop past this many nodes.
        fail: With "hard", each node clamps the value that it returns to its window.
        ties: With "keep", α = β makes no cut.
        root_window: With "fresh", each of the root's moves gets a full window.

    Returns:
        The value, the move, and what was visited and cut.

    Raises:
        LoopError: Play can loop, and there is neither a `depth` nor `loops="mark"`.
        TooLargeError: The search passes `max_nodes`.
        RulesError: The rules break their contract, or raise.

    Examples:
        >>> search = alphabeta([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
        >>> search.value, search.move, search.pruned
        (3, 0, [(1, 1), (1, 2)])
    """
    require_choice("fail", fail, get_args(Fail))
    require_choice("ties", ties, get_args(Ties))
    require_choice("root_window", root_window, get_args(RootWindow))
    conventions = Conventions(fail == "hard", ties == "keep", root_window == "fresh")
    return _search(game, depth, at, symmetry, loops, order, evaluate, max_nodes, conventions)


def _search(
    game: GameLike,
    depth: int | None,
    at: State,
    symmetry: bool,
    loops: Loops,
    order: Order,
    evaluate: Evaluate | None,
    max_nodes: int,
    conventions: Conventions | None,
) -> Search:
    if depth is not None:
        require_count(option("depth"), depth)
    require_count(option("max_nodes"), max_nodes, 1)
    require_choice("loops", loops, get_args(Loops))
    require_choice("order", order, get_args(Order))
    if evaluate is not None and not callable(evaluate):
        raise InputError(f"evaluate must be a function of a state, not {brief(evaluate)}.")
    space, root = _starting_point(game, state_of(at))
    require_no_mutation(space.rules, space.state(root))
    marks, from_right = loops == "mark", order == "right"
    return Search(
        Walk(space, root, conventions, depth, symmetry, marks, from_right, evaluate, max_nodes)
    )


def _starting_point(game: GameLike, at: State) -> tuple[OnRules, Node]:
    rules = Rules(as_game(game))
    if not isinstance(game, GameGraph):
        return OnRules(rules), rules.origin(at)
    store = store_of(game)
    index = 0 if at is None else store.states.find(store.rules.representative(at))
    if index is None:
        raise UnknownStateError(f"{brief(at)} is not a state of this graph. Search its .game.")
    # A reduced graph's edges are those of other orientations, so there the rules lead the way.
    return (OnRules(rules), rules.origin(at)) if store.rules.symmetry else (OnGraph(store), index)
