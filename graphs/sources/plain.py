"""A plain NetworkX digraph, read as a game."""

import numbers
from collections.abc import Iterable
from typing import Any

import networkx as nx

from ..errors import InputError, brief
from ..game import MAX, MIN, Game, Move, Payoff, State
from ..rules import as_payoff
from .traits import Converter, Traits

# A solved graph's copy carries these. They are worked out again, never trusted.
DERIVED = frozenset(["turn", "result", "depth", "value", "outcome", "distance", "back", "best"])


class GraphGame(Game, Traits):
    """The game that a digraph describes. Later changes to the digraph do not reach it."""

    compilable = False
    has_attributes = names_moves_by_target = True

    def __init__(self, graph: nx.Graph) -> None:
        if not isinstance(graph, nx.DiGraph):
            raise InputError("The graph is undirected, but moves have a direction. Use a digraph.")
        if not graph:
            raise InputError("The graph is empty. A game needs at least its start.")
        del self._arguments  # the graph is read once, and not kept
        settings = self._settings = dict(graph.graph)
        self._start = settings.get("start", next(iter(graph)))
        if self._start not in graph:
            raise InputError(f"The start {brief(self._start)} is not a node. Name one that is.")
        self._moves: dict[State, list[tuple[Move, State]]] = {state: [] for state in graph}
        self._node_extras: dict[State, dict[str, Any]] = {}
        self._edge_extras: dict[tuple[State, State], dict[str, Any]] = {}
        self._results: dict[State, Payoff] = {}
        self._turns: dict[State, int] = {}
        for source, target, data in graph.edges(data=True):
            self._read_edge(source, target, data)
        for state, data in graph.nodes(data=True):
            self._read_node(state, data)

        self.stuck = settings.get("stuck", None if self._results else "loss")
        self.relative = bool(settings.get("relative", not self._results and not self._turns))
        self.endless = settings.get("endless", 0)
        self.scored = bool(settings.get("scored", False))
        self.reduced = bool(settings.get("symmetry", False))
        if "players" in settings:
            self.players = settings["players"]
        if not self.relative:
            self._turns = self._completed_turns(graph) if self._turns else self._alternate_turns()
        elif MIN in self._turns.values():
            state = next(state for state, turn in self._turns.items() if turn == MIN)
            raise InputError(
                f"State {brief(state)} has turn MIN, but in a relative graph the mover is always "
                "MAX. Remove the turns, or relative."
            )

    def start(self) -> State:
        return self._start

    def moves(self, state: State) -> Iterable[tuple[Move, State]]:
        return self._moves[state]

    def turn(self, state: State) -> int:
        return MAX if self.relative else self._turns[state]

    def result(self, state: State) -> Payoff | None:
        return self._results.get(state)

    def roots(self) -> Iterable[State]:
        return iter(self._moves)

    def __contains__(self, state: State) -> bool:
        return state in self._moves

    def graph_attributes(self) -> dict[str, Any]:
        return dict(self._settings)

    def node_attributes(self, state: State) -> dict[str, Any]:
        return dict(self._node_extras.get(state, ()))

    def edge_attributes(self, source: State, target: State) -> dict[str, Any]:
        return dict(self._edge_extras.get((source, target), ()))

    def origin(self, encode: Converter) -> dict[str, Any]:
        def plain(attributes: dict[str, Any]) -> dict[str, Any]:
            return {key: _or_its_text(value, encode) for key, value in attributes.items()}

        settings = plain(self._settings)
        settings.update(stuck=self.stuck, relative=self.relative, start=self._start)
        nodes, edges = [], []
        for state, moves in self._moves.items():
            facts = {"turn": self.turn(state), "result": self.result(state)}
            nodes.append(encode((state, plain(self.node_attributes(state) | facts))))
            names: dict[State, list[Move]] = {}
            for move, child in moves:
                names.setdefault(child, []).append(move)
            for child, some in names.items():
                attributes = plain(self.edge_attributes(state, child)) | {"moves": some}
                edges.append(encode((state, child, attributes)))
        data = {"graph": encode(settings), "nodes": nodes, "edges": edges}
        return {"kind": "graph", "data": data}

    @staticmethod
    def from_origin(origin: dict[str, Any], decode: Converter) -> "GraphGame":
        graph: nx.DiGraph = nx.DiGraph()
        graph.graph.update(decode(origin["data"]["graph"]))
        graph.add_nodes_from(map(decode, origin["data"]["nodes"]))
        graph.add_edges_from(map(decode, origin["data"]["edges"]))
        return GraphGame(graph)

    def _read_edge(self, source: State, target: State, data: dict[str, Any]) -> None:
        names = data.get("moves", (target,))
        if not isinstance(names, tuple | list):
            names = (names,)
        if not names:
            raise InputError(
                f"The edge from {brief(source)} to {brief(target)} has no moves. "
                "Name one, or remove the edge."
            )
        self._moves[source] += [(name, target) for name in names]
        if extras := {key: data[key] for key in data if key not in DERIVED and key != "moves"}:
            self._edge_extras[source, target] = extras

    def _read_node(self, state: State, data: dict[str, Any]) -> None:
        if (turn := data.get("turn")) is not None:
            whole = isinstance(turn, numbers.Integral) and not isinstance(turn, bool)
            if not whole or turn not in (MAX, MIN):
                raise InputError(
                    f"State {brief(state)} has turn {brief(turn)}. Use rg.MAX (0) or rg.MIN (1)."
                )
            self._turns[state] = int(turn)
        if (result := data.get("result")) is not None:
            if (payoff := as_payoff(result)) is None:
                raise InputError(
                    f"State {brief(state)} has result {brief(result)}. "
                    "Use a number, and never a bool or NaN."
                )
            if self._moves[state]:
                raise InputError(
                    f"State {brief(state)} has a result, so it is finished, but it also has "
                    "moves. Remove the result or the moves."
                )
            self._results[state] = payoff
        if extras := {key: data[key] for key in data if key not in DERIVED}:
            self._node_extras[state] = extras

    def _alternate_turns(self) -> dict[State, int]:
        turns, reached = {self._start: MAX}, [self._start]
        for state in reached:  # grows as states are found
            for _, child in self._moves[state]:
                if child not in turns:
                    turns[child] = 1 - turns[state]
                    reached.append(child)
                elif turns[child] == turns[state]:
                    raise InputError(
                        f"If turns alternate, both players move at state {brief(child)}. "
                        "Give each state its turn, or make the graph relative."
                    )
        for state in self._moves:
            if state not in turns:
                raise InputError(
                    f"The start does not lead to state {brief(state)}, so its turn is unknown. "
                    "Give each state its turn, or name the right start."
                )
        return turns

    def _completed_turns(self, graph: nx.DiGraph) -> dict[State, int]:
        turns = dict(self._turns)
        for state, moves in self._moves.items():
            if state not in turns and (moves or not graph.pred[state]):
                raise InputError(
                    f"State {brief(state)} has no turn, though others do. Give it one."
                )
        for state in self._moves:
            if state not in turns:
                turns[state] = 1 - turns[next(iter(graph.pred[state]))]
        return turns


def _or_its_text(value: Any, encode: Converter) -> Any:
    """Return an attribute if it is plain data, and otherwise its text."""
    try:
        encode(value)
    except TypeError:
        return str(value)
    return value
