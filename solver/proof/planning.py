"""A player's strategy, read from what a prover knows. It searches again for what it has lost."""

from collections import deque
from collections.abc import Collection
from typing import TypeAlias

import networkx as nx

from ...graphs.errors import TooLargeError, option
from ...graphs.game import MAX, Move, State
from ...graphs.support.memory import require_memory
from ...graphs.support.progress import report
from ..strategy import RESERVE, Strategy
from .knowledge import Question
from .prover import Prover
from .table import UNSURE

MOST_STATES = 500_000
AT_ONCE = 1000  # states whose moves are chosen together

Options: TypeAlias = dict[State, list[Move]]  # a node's children, with the moves to each


class Planner:
    """A node is a stored state, and in a relative game its mover too."""

    def __init__(self, prover: Prover, question: Question, player: int) -> None:
        self.prover, self.rules, self.question, self.player = prover, prover.rules, question, player
        self.strategy = Strategy(self.rules, None, player, prover.root.state)
        self.start = self.strategy.node(self.rules.representative(prover.root.state), MAX)
        self.graph: nx.DiGraph = nx.DiGraph(start=self.start, players=self.rules.players)
        self.graph.graph.update(strategy=self.strategy, player=player)
        self._unplanned = deque[State]()

    def first_move(self, is_sure: bool) -> Move:
        """Unless one `is_sure` to do better than another, take that which resists the longest."""
        options = self._options(self.start, self.strategy.state)
        (known,) = self._glances([options])
        child = self._winning(known) if is_sure else max(known, key=lambda child: known[child][1])
        return options[child][0]

    def plan(self) -> nx.DiGraph:
        self._solve(self.start)
        self._add(None, {self.start: []})
        self._extend()
        if self.question.winner_at(self.rules.endless) != self.player:
            self._make_it_end()
        return self.graph

    def _extend(self) -> None:
        graph = self.graph
        while self._unplanned:
            own = {}
            for _ in range(min(len(self._unplanned), AT_ONCE)):
                node = self._unplanned.popleft()
                options = self._options(node)
                if options and self._is_own(node):
                    own[node] = options
                else:
                    self._add(node, options)
                self._mind_the_size()
            for (node, options), known in zip(
                own.items(), self._glances(own.values()), strict=True
            ):
                self._add(node, {(child := self._winning(known)): options[child]})
            report("planning", len(graph))
            require_memory(RESERVE * len(graph))

    def _make_it_end(self) -> None:
        """Moves that each keep a win may go round. So add others, and keep those that lead on."""
        graph = self.graph
        while self.start not in (ending := self._ending()):
            stalled = [n for n in graph if n not in ending and self._is_own(n)]
            every, count = list(map(self._options, stalled)), len(graph.edges)
            glances = self._glances(every)
            for searches in False, True:
                for node, options, known in zip(stalled, every, glances, strict=True):
                    for child, (winner, _) in known.items():
                        if (self._solve(child) if searches else winner) == self.player:
                            self._add(node, {child: options[child]})
                if len(graph.edges) > count:
                    break
            else:
                return  # the rules have changed, as checking the strategy will say
            self._extend()
        own = (node for node in ending if self._is_own(node))
        graph.remove_edges_from(
            [(n, other) for n in own for other in graph[n] if other != ending[n]]
        )
        graph.remove_nodes_from(graph.nodes - nx.descendants(graph, self.start) - {self.start})

    def _ending(self) -> dict[State, State]:
        """Return the nodes from which the player can force a finish, each with a nearer child."""
        graph = self.graph
        left = {n: 1 if self._is_own(n) else len(graph[n]) for n in graph}
        queue = [node for node in graph if not graph[node]]
        ending = dict.fromkeys(queue)
        for child in queue:
            for node in graph.pred[child]:
                left[node] -= 1
                if not left[node]:
                    ending[node] = child
                    queue.append(node)
        return ending

    def _options(self, node: State, state: State = None) -> Options:
        """`state` is the node's own, in another orientation."""
        rules, (stored, side) = self.rules, self._state_and_side(node)
        turn, result, moves = rules.examine_again(stored if state is None else state)
        if node in self.graph:
            self.graph.nodes[node]["turn"] = side if rules.relative else turn
            self.graph.nodes[node].update({} if result is None else {"result": result})
        options: Options = {}
        for move, child in moves:
            options.setdefault(
                self.strategy.node(rules.representative(child), 1 - side), []
            ).append(move)
        return options

    def _glances(self, every: Collection[Options]) -> list[dict[State, tuple[int, int]]]:
        pairs = [self._state_and_side(child) for options in every for child in options]
        states, sides = ([pair[place] for pair in pairs] for place in (0, 1))
        found = iter(self.prover.glance(self.question, states, sides) if pairs else ())
        return [dict(zip(options, found, strict=False)) for options in every]

    def _winning(self, known: dict[State, tuple[int, int]]) -> State:
        """Return the child that looks like adding the fewest states."""
        if sure := [child for child, (winner, _) in known.items() if winner == self.player]:
            return min(sure, key=lambda child: known[child][1] * (child not in self.graph))
        *unsure, last = [child for child in known if known[child][0] == UNSURE] or known
        return next((child for child in unsure if self._solve(child) == self.player), last)

    def _add(self, node: State, options: Options) -> None:
        for child, moves in options.items():
            if child not in self.graph:
                self.graph.add_node(child)
                self._unplanned.append(child)
            if node is not None:
                self.graph.add_edge(node, child, moves=tuple(moves))

    def _is_own(self, node: State) -> bool:
        return self.graph.nodes[node]["turn"] == self.player

    def _solve(self, node: State) -> int:
        return self.prover.answer(self.question, *self._state_and_side(node))

    def _state_and_side(self, node: State) -> tuple[State, int]:
        return node if self.rules.relative else (node, 0)

    def _mind_the_size(self) -> None:
        if len(self.graph) > MOST_STATES:
            error = TooLargeError(
                f"The strategy has over {MOST_STATES:,} states, which is too many to list or to "
                f"check. Prove a later position, with {option('at')}."
            )
            error.limit = MOST_STATES
            raise error
