"""Drives a search over a game or its graph: its leaves, loops, counts and limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import Any

from ...graphs.errors import InputError, LoopError, RulesError, TooLargeError, brief, option
from ...graphs.game import Move, Payoff, State, overrides
from ...graphs.rules import Rules
from ...graphs.sources.traits import traits_of
from ...graphs.store.kinds import payoff_place_of, turn_of
from ...graphs.store.store import Store
from ...graphs.support.progress import report
from .algorithms import Answer, Children, Conventions, Edge, Node, alphabeta_value, minimax_value
from .stack_room import add_frames

FINISHED, ESTIMATE, REPEAT = "finished", "estimate", "repeat"  # the kinds of leaf
LONGEST_LINE, STRETCH = 100_000, 100  # plies: at most, and between two raises of the stack
STRIDE = 20_000  # nodes between two reports


class OnRules:
    """Where a search goes when it has only the rules. A node is a state."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.examine = rules, rules.examine

    def state(self, node: Node) -> State:
        return node

    def move(self, parent: Node, move: Edge) -> Move:
        return move


class OnGraph(OnRules):
    """The same along stored edges. A node is a state's number, and a move is its place."""

    def __init__(self, store: Store) -> None:
        self.rules, self.store = store.rules, store
        offsets, targets, kinds, payoffs = store.offsets, store.targets, store.kinds, store.payoffs

        @cache  # a game has few kinds, and this is quicker than two calls a node
        def facts_of(kind: int) -> tuple[int, Payoff | None]:
            return turn_of(kind), payoffs[payoff_place_of(kind)]

        def examine(node: int, thorough: bool = True) -> Any:
            turn, result = facts_of(kinds[node])
            if result is not None:
                return turn, result, ()
            return turn, None, enumerate(targets[offsets[node] : offsets[node + 1]])

        self.examine = examine  # type: ignore[assignment]

    def state(self, node: Node) -> State:
        return self.store.states[node]

    def move(self, parent: Node, move: Edge) -> Move:
        return self.store.moves(parent)[move][0]


class Observer:
    """Is told what a walk does, in terms of its nodes and moves."""

    def leaf(self, move: Edge, node: Node, turn: int, value: Payoff, kind: str) -> None: ...
    def enter(self, move: Edge, node: Node, turn: int, alpha: Payoff, beta: Payoff) -> None: ...
    def leave(self, value: Payoff, unvisited: Children) -> None: ...


@dataclass
class Walk:
    """One search, with all its options. It can be run again, to be observed."""

    space: OnRules
    root: Node
    conventions: Conventions | None  # None for minimax
    depth: int | None
    symmetry: bool
    mark_loops: bool
    from_right: bool
    evaluate: Callable[[State], Payoff] | None
    max_nodes: int

    def __post_init__(self) -> None:
        game = self.space.rules.game
        self.traits = traits_of(game)
        has_own = overrides(game, "evaluate") and self.traits.has_estimates()
        self.has_estimates = bool(self.evaluate or has_own)
        self.wins_are_infinite = self.depth is not None and self.has_estimates and not game.scored
        self.lacked_estimate = False  # whether some state at the depth limit had none

    def run(self, observer: Observer | None = None) -> tuple[Answer, int, int]:
        """Return the root's value and line, and how many nodes and leaves were visited."""
        conventions, examine, mark_loops = self.conventions, self.space.examine, self.mark_loops
        value_of = alphabeta_value if conventions else minimax_value
        root_value_of = minimax_value if conventions and conventions.fresh_root else value_of
        followed = conventions or Conventions()
        reorders = self.symmetry or self.from_right
        plain = self.depth is None and not (self.space.rules.relative or reorders)
        watch_loops = mark_loops or self.depth is None
        path: dict[Node, None] = {}
        nodes = leaves = ply = 0
        next_pause, deepest = min(STRIDE, self.max_nodes + 1), STRETCH

        def visit(move: Edge, node: Node, alpha: Payoff, beta: Payoff) -> Answer:
            nonlocal nodes, leaves, ply, next_pause, deepest
            nodes += 1
            if nodes == next_pause:
                next_pause = self._pause(nodes)
            if plain and node not in path:  # most nodes of most searches need no more than this
                turn, value, moves = examine(node, False)
                kind = FINISHED
            else:
                turn, value, moves, kind = self.look_at(node, ply, node in path)
                if kind is REPEAT and not mark_loops:
                    raise self._loop_error(list(path), node)
            if value is not None:
                leaves += 1
                if observer:
                    observer.leaf(move, node, turn, value, kind)
                return value, None

            if ply == deepest:
                self._deepen(ply)
                deepest += STRETCH
            if observer:
                observer.enter(move, node, turn, alpha, beta)
            if watch_loops:
                path[node] = None
            children = iter(moves) if observer else moves  # it is shown what is left of them
            search = value_of if ply else root_value_of
            ply += 1
            answer = search(turn, children, visit, alpha, beta, followed)
            ply -= 1
            if watch_loops:
                path.popitem()
            if observer:
                observer.leave(answer[0], children)
            return answer

        try:
            return visit(None, self.root, -inf, inf), nodes, leaves
        except (TypeError, ValueError, RulesError) as error:
            if not isinstance(error, InputError):
                for node in path:
                    examine(node)  # thoroughly this time, to name any fault in the moves
            raise
        finally:
            add_frames(2 * (STRETCH - deepest))

    def look_at(self, node: Node, ply: int, repeats: bool) -> tuple[int, Payoff | None, Any, str]:
        """Return who moves at a node, its value if it is a leaf, its moves, and its kind."""
        space, rules = self.space, self.space.rules
        turn, value, moves = space.examine(node)
        kind = FINISHED
        if repeats:
            value, kind = rules.endless, REPEAT
        if value and self.wins_are_infinite:
            value = inf if value > 0 else -inf
        if value is None and ply == self.depth:
            state, kind = space.state(node), ESTIMATE
            estimate = rules.call(self.evaluate or rules.game.evaluate, state)
            value = rules.checked_payoff(estimate, "evaluate", state)
            if not value and not self.evaluate:
                self.lacked_estimate |= not self.has_estimates or self.traits.lacks_estimate(state)
        if rules.relative and ply % 2:  # the root's mover is MAX throughout
            turn, value = 1 - turn, None if value is None else 0 - value
        if value is None and self.symmetry:
            classes: dict[State, Any] = {}
            for pair in moves:
                classes.setdefault(rules.canonical(space.state(pair[1])), pair)
            moves = list(classes.values())
        return turn, value, list(moves)[::-1] if self.from_right else moves, kind

    def _pause(self, nodes: int) -> int:
        if nodes > self.max_nodes:
            raise TooLargeError(
                f"The search passed {self.max_nodes:,} nodes. Limit it with the option "
                f"{option('depth')}, use solve, "
                f"which visits each state once, or raise {option('max_nodes')}."
            )
        report("searching", nodes, unit="nodes")
        return min(nodes + STRIDE, self.max_nodes + 1)

    def _deepen(self, ply: int) -> None:
        if ply >= LONGEST_LINE:
            raise TooLargeError(
                f"A line of play passed {LONGEST_LINE:,} plies. Limit the search with the option "
                f"{option('depth')}, or use solve."
            )
        add_frames(2 * STRETCH)

    def _loop_error(self, path: list[Node], node: Node) -> LoopError:
        cycle = [self.space.state(step) for step in path[path.index(node) :]]
        labels = [
            brief(self.space.rules.label(state), 50)[1:-1] for state in (*cycle[:8], cycle[0])
        ]
        if len(cycle) > 8:
            labels.insert(8, f"… ({len(cycle):,} states)")
        return LoopError(
            f"The search would never end, because play can loop: {' → '.join(labels)}.\n"
            f"Use {option('loops', 'mark')} to stop at repeats, or solve for the exact value of "
            "every state.",
            cycle,
        )
