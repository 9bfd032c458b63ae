"""`GameGraph`: a NetworkX graph over the arrays of an expanded game."""

from functools import lru_cache
from typing import Any, Protocol

import networkx as nx

from .game import CHANCE, Game, Move, State
from .store.store import Store
from .support.types import Fields
from .traits import traits_of
from .views import Attributes, ByState, Neighbours, refuse_write

RECENT = 16  # states whose neighbours are remembered


class Annotations(Protocol):
    """What a solver adds to a graph's attributes."""

    def node_attributes(self, index: int) -> Fields: ...
    def is_best(self, source: int, target: int) -> bool: ...


class GameGraph(nx.DiGraph):
    """A read-only `networkx.DiGraph` whose nodes are a game's states. `expand` makes one.

    Nodes carry `turn`, `depth` and, if finished, `result`. Edges carry `moves` and `back`, and
    out of a chance state `probability`.
    A solution's graph also has `value`, `outcome` and `distance` on nodes, and `best` on edges.
    `copy()` gives a plain, editable graph.
    """

    frozen = True

    add_node = add_nodes_from = remove_node = remove_nodes_from = refuse_write
    add_edge = add_edges_from = add_weighted_edges_from = refuse_write
    remove_edge = remove_edges_from = clear = clear_edges = update = refuse_write

    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        # NetworkX calls a graph's class whenever it wants a new graph to fill.
        if arguments and isinstance(arguments[0], Store):
            return object.__new__(cls)
        return nx.DiGraph(*arguments, **keywords)

    def __init__(self, store: Store, annotations: Annotations | None = None) -> None:
        super().__init__()
        self._store, self._annotations = store, annotations
        # The reader does not refer back to this graph, so gigabytes are freed without a wait.
        reader = _Reader(store, annotations)
        self._node = ByState(store, reader.node)
        self._adj = ByState(store, reader.successors)
        self._pred = ByState(store, reader.predecessors)
        self.graph = reader.graph()

    @property
    def game(self) -> Game:
        """The game that was expanded."""
        return self._store.rules.game

    def __reduce__(self) -> tuple[Any, ...]:
        return GameGraph, (self._store, self._annotations)

    def __repr__(self) -> str:
        states, moves = len(self._store), len(self._store.targets)
        return f"<GameGraph of {type(self.game).__name__}: {states:,} states, {moves:,} moves>"


def store_of(graph: GameGraph) -> Store:
    """Return a graph's arrays. It is no attribute, since those are promised to users."""
    return graph._store  # noqa: SLF001


def annotations_of(graph: GameGraph) -> Annotations | None:
    return graph._annotations  # noqa: SLF001


class _Reader:
    """Builds the attributes of a node or an edge when they are asked for."""

    def __init__(self, store: Store, annotations: Annotations | None) -> None:
        self.store, self.annotations = store, annotations
        self.traits = traits_of(store.rules.game)

        # The edges of one state are mostly read together, and NetworkX asks anew for each.
        @lru_cache(maxsize=RECENT)
        def moves_by_target(index: int) -> dict[int, list[Move]]:
            groups: dict[int, list[Move]] = {}
            for move, target in store.moves(index):
                groups.setdefault(target, []).append(move)
            return groups

        @lru_cache(maxsize=RECENT)
        def neighbours(index: int, backward: bool) -> dict[State, int]:
            starts, others = store.predecessors if backward else (store.offsets, store.targets)
            own = others[starts[index] : starts[index + 1]]
            return {store.states[other]: other for other in (sorted(own) if backward else own)}

        self.moves_by_target, self.neighbours = moves_by_target, neighbours
        self.outcomes = lru_cache(maxsize=RECENT)(store.outcomes)

    def graph(self) -> Attributes:
        rules = self.store.rules
        return Attributes(
            self.traits.graph_attributes(),
            start=self.store.states[0],
            relative=rules.relative,
            stuck=rules.stuck,
            endless=rules.endless,
            scored=bool(rules.game.scored),
            players=rules.names,
            symmetry=rules.symmetry or self.traits.reduced,
        )

    def node(self, index: int) -> Attributes:
        store = self.store
        data = (
            self.traits.node_attributes(store.states[index]) if self.traits.has_attributes else {}
        )
        data.update(turn=store.turn(index), depth=store.depth(index))
        if (result := store.result(index)) is not None:
            data["result"] = result
        if self.annotations is not None:
            data.update(self.annotations.node_attributes(index))
        return Attributes(data)

    def edge(self, source: int, target: int) -> Attributes:
        states = self.store.states
        data = {}
        if self.traits.has_attributes:
            data = self.traits.edge_attributes(states[source], states[target])
        data["moves"] = tuple(self.moves_by_target(source)[target])
        data["back"] = self.store.is_back_edge(source, target)
        if self.store.turn(source) == CHANCE:
            data["probability"] = self.outcomes(source)[target]
        if self.annotations is not None:
            data["best"] = self.annotations.is_best(source, target)
        return Attributes(data)

    def successors(self, index: int) -> Neighbours:
        return Neighbours(
            self.store, self.neighbours(index, False), lambda target: self.edge(index, target)
        )

    def predecessors(self, index: int) -> Neighbours:
        return Neighbours(
            self.store, self.neighbours(index, True), lambda source: self.edge(source, index)
        )
