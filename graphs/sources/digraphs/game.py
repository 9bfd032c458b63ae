"""A plain digraph, read as a game."""

from collections import Counter
from collections.abc import Iterable, Sequence

import networkx as nx

from ...game import MAX, Game, Move, Payoff, State
from ...support.notes import note_once
from ...support.types import Data, Fields
from ...traits import Converter, Traits
from ..vocabulary import named_number, turn_in
from .diagram import Diagram, diagram_of
from .meaning import Meaning

# A solved graph's copy carries these. They are worked out again, never trusted.
DERIVED = frozenset(["turn", "result", "depth", "value", "outcome", "distance", "back", "best"])


class GraphGame(Game, Traits):
    """The game that a digraph describes. Later changes to the digraph do not reach it.

    If `literal`, payoffs and turns count only under our own names, and nothing is remarked on.
    """

    compilable = False
    is_data = has_attributes = has_ids = names_moves_by_target = True

    def __init__(
        self, diagram: Diagram, levels: Sequence[int] | None = None, literal: bool = False
    ) -> None:
        del self._arguments  # only what is needed of the diagram is kept
        meaning, settings = Meaning(diagram, levels, literal), diagram.settings
        self._moves, self._settings = diagram.moves, settings
        self._nodes, self._edges = diagram.nodes, diagram.edges
        self._start, self._turns, self._results = meaning.start, meaning.turns, meaning.results
        self._estimates, self._names = meaning.estimates, self._names_in(diagram.labels)
        self._odds, self.has_dice = meaning.odds, meaning.has_dice
        self._targets = {
            (state, move): child
            for state in {state for state, _ in self._odds}
            for move, child in self._moves[state]
        }
        self._labels = self._told_apart(self._names)
        self._nameless = {
            (state, child)
            for state in (self._moves if self._labels else ())
            for move, child in self._moves[state]
            if move == child
        }
        self.stuck, self.relative = meaning.stuck, meaning.relative
        self.endless = settings.get("endless", -1 if diagram.is_puzzle else 0)
        self.scored = bool(settings.get("scored", self._estimates))
        self.reduced = bool(settings.get("symmetry", False))
        if "players" in settings:
            self.players = settings["players"]
        if not literal:
            for sentence in filter(None, (" ".join(meaning.notes), meaning.assumed)):
                note_once(sentence)

    def start(self) -> State:
        return self._start

    def moves(self, state: State) -> Iterable[tuple[Move, State]]:
        return self._moves[state]

    def turn(self, state: State) -> int:
        return MAX if self.relative else self._turns[state]

    def result(self, state: State) -> Payoff | None:
        return self._results.get(state)

    def odds(self, state: State, move: Move) -> Payoff:
        return self._odds.get((state, self._targets.get((state, move))), 1)

    def roots(self) -> Iterable[State]:
        return iter(self._moves)

    def evaluate(self, state: State) -> Payoff:
        return self._estimates.get(state, 0)

    def label(self, state: State) -> str:
        return self._labels.get(state) or super().label(state)

    def move_label(self, state: State, move: Move) -> str:
        if (state, move) in self._nameless:
            return self.label(move)
        return super().move_label(state, move)

    def aliases(self, state: State) -> Iterable[str]:
        return (super().label(state), self._names[state]) if state in self._names else ()

    def __contains__(self, state: State) -> bool:
        return state in self._moves

    def has_estimates(self) -> bool:
        return bool(self._estimates)

    def lacks_estimate(self, state: State) -> bool:
        return state not in self._estimates

    def graph_attributes(self) -> Fields:
        return dict(self._settings)

    def node_attributes(self, state: State) -> Fields:
        data = _extras(self._nodes.get(state, {}))
        if state in self._estimates:
            data["estimate"] = self._estimates[state]
        return data

    def edge_attributes(self, source: State, target: State) -> Fields:
        return _extras(self._edges.get((source, target), {}))

    def origin(self, encode: Converter) -> Fields:
        def plain(attributes: Fields) -> Fields:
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
                if (state, child) in self._odds:
                    attributes["odds"] = self._odds[state, child] * len(some)
                edges.append(encode((state, child, attributes)))
        data = {"graph": encode(settings), "nodes": nodes, "edges": edges}
        return {"kind": "graph", "data": data | {"labels": encode(self._names)}}

    @staticmethod
    def from_origin(origin: Fields, decode: Converter) -> "GraphGame":
        graph: nx.DiGraph = nx.DiGraph()
        graph.graph.update(decode(origin["data"]["graph"]))
        graph.add_nodes_from(map(decode, origin["data"]["nodes"]))
        graph.add_edges_from(map(decode, origin["data"]["edges"]))
        diagram = diagram_of(graph)
        diagram.labels = decode(origin["data"].get("labels")) or {}
        return GraphGame(diagram, literal=True)

    def _names_in(self, labels: dict[State, str]) -> dict[State, str]:
        """Return the labels on one line each, without what only repeats a payoff or a turn."""
        names = {}
        for state, label in labels.items():
            name, number = named_number(label)
            name = label if number is None or number != self.result(state) else name
            if name.strip() and name != str(state) and turn_in(name) is None:
                names[state] = " ".join(name.split())
        return names

    def _told_apart(self, names: dict[State, str]) -> dict[State, str]:
        """Add its id to a name that another state has too, or has as its id."""
        uses = Counter([*names.values(), *map(str, self._moves)] if names else ())
        return {
            state: name if uses[name] == 1 else f"{name} ({state})" for state, name in names.items()
        }


def _extras(data: Fields) -> Fields:
    return {key: value for key, value in data.items() if key not in DERIVED}


def _or_its_text(value: object, encode: Converter) -> Data:
    """Return an attribute if it is plain data, and otherwise its text."""
    try:
        encode(value)
    except TypeError:
        return str(value)
    return value
