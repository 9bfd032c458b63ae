"""Where a search goes: through the rules, or along the edges of a graph."""

from functools import cache
from typing import Any

from ...graphs.game import Move, Payoff, State
from ...graphs.rules import Rules
from ...graphs.store.kinds import payoff_place_of, turn_of
from ...graphs.store.store import Store
from .algorithms import Edge, Node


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

        def examine(node: int, thorough: bool = True, most: int = 0) -> Any:
            turn, result = facts_of(kinds[node])
            if result is not None:
                return turn, result, ()
            return turn, None, enumerate(targets[offsets[node] : offsets[node + 1]])

        self.examine = examine  # type: ignore[assignment]

    def state(self, node: Node) -> State:
        return self.store.states[node]

    def move(self, parent: Node, move: Edge) -> Move:
        return self.store.moves(parent)[move][0]
