"""`Diagram`: a digraph as it was given, before any default is applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import networkx as nx

from ...errors import InputError, brief
from ...game import Move, State
from ...support.types import Data, Fields
from ..vocabulary import CHANCE_KEYS, is_like_odds, plain_key


@dataclass
class Diagram:
    """Leaner than a NetworkX graph: only what has attributes pays for a dict."""

    moves: dict[State, list[tuple[Move, State]]] = field(default_factory=dict)  # of every state
    parents: dict[State, State] = field(default_factory=dict)  # the first state to move to each
    nodes: dict[State, Fields] = field(default_factory=dict)
    edges: dict[tuple[State, State], Fields] = field(default_factory=dict)
    odds: dict[tuple[State, State], list[Data]] = field(
        default_factory=dict
    )  # of each edge, as given
    settings: Fields = field(default_factory=dict)
    labels: dict[State, str] = field(default_factory=dict)  # what a drawing shows for a state
    is_typed: bool = False  # whether it is from a file, where a gap is likely a slip

    def take_odds(self, source: State, target: State, data: Mapping[str, object]) -> None:
        given = {plain_key(key): value for key, value in data.items() if value is not None}
        keys = (*CHANCE_KEYS, *(key for key in given if key != "p" and is_like_odds(key)))
        if (key := next((key for key in keys if key in given), None)) is not None:
            self.odds.setdefault((source, target), []).append(given[key])

    @property
    def is_puzzle(self) -> bool:
        names = self.settings.get("players")
        return isinstance(names, list | tuple) and len(names) == 1

    def attribute(self, key: str) -> dict[State, Data]:
        """Return the value of a node attribute, for each state that has one."""
        return {state: data[key] for state, data in self.nodes.items() if data.get(key) is not None}


def diagram_of(graph: nx.Graph) -> Diagram:
    if not isinstance(graph, nx.DiGraph):
        raise InputError("The graph is undirected, but moves have a direction. Use a digraph.")
    diagram = Diagram({state: [] for state in graph}, settings=dict(graph.graph))
    diagram.parents = {state: next(iter(above)) for state, above in graph.pred.items() if above}
    diagram.nodes = {state: dict(data) for state, data in graph.nodes(data=True) if data}
    for source, target, data in graph.edges(data=True):
        diagram.moves[source] += [(name, target) for name in _names(source, target, data)]
        diagram.take_odds(source, target, data)
        if extras := {key: data[key] for key in data if key != "moves"}:
            diagram.edges[source, target] = extras
    return diagram


def _names(
    source: State, target: State, data: Mapping[str, object]
) -> tuple[Move, ...] | list[Move]:
    names = data.get("moves", (target,))
    if not isinstance(names, tuple | list):
        return (names,)
    if not names:
        raise InputError(
            f"The edge from {brief(source)} to {brief(target)} has no moves. "
            "Name one, or remove the edge."
        )
    return names
