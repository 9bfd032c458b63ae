"""Random graphs to label: as won and lost, or with Grundy values."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import ClassVar, NamedTuple, TypeAlias

import networkx as nx

from retrograph.graphs.errors import option, require_count
from retrograph.solver.solution import Solution
from retrograph.solver.solve import solve
from retrograph.teaching.exercises import GRAPH_EFFORT, Exercise, Kind, game_of
from retrograph.valuing import grundy

Digraph: TypeAlias = "nx.DiGraph[str, dict[str, object], dict[str, object]]"
SHAPES, REWIRINGS = 8, 40  # of one graph question in a class, and tries from each to the next


class Grade(NamedTuple):
    """How hard a graph is."""

    moves: int
    waves: int
    takes_thought: bool


@dataclass
class GraphMaker:
    """Makes graphs with a loop, a won state, a lost one, and a unique best move at the start.

    That move takes some thought, unless so few states allow no more such graphs. Those that are
    alike have as many states and moves, and take as many waves to label.
    """

    states: Sequence[int]
    kind: ClassVar[Kind] = "graph"

    def __post_init__(self) -> None:
        for count in self.states:
            require_count(option("states"), count, 4, len(ascii_uppercase))

    def attempts(self, chance: random.Random) -> Iterator[Exercise]:
        for attempt in range(2 * GRAPH_EFFORT):
            names = ascii_uppercase[: chance.choice(self.states)]
            graph: Digraph = nx.DiGraph()
            for place, name in enumerate(names[1:], 1):
                graph.add_edge(chance.choice(names[max(place - 4, 0) : place]), name)
            for source, target in self.more_moves(names, chance):
                graph.add_edge(source, target)
            grade = self.grade(graph)
            if grade and (attempt >= GRAPH_EFFORT or grade.takes_thought):
                yield Exercise(self.kind, _graph_text(graph))

    def alike(self, model: Exercise, chance: random.Random) -> Iterator[Exercise]:
        """Each graph has to be laid out, so a class shares a few, with their letters shuffled."""
        graph: Digraph = nx.DiGraph(list(solve(model.game).graph.edges))
        wanted, names, shapes = self.grade(graph), sorted(graph), [graph]
        for _ in range(SHAPES - 1):
            before = self.answer(graph)
            for tries in range(10 * REWIRINGS):  # the more, until neighbours cannot share an answer
                (other := graph.copy()).remove_edge(*chance.choice(list(graph.edges)))
                other.add_edge(*chance.sample(names, 2))
                if tries % 2:  # play starts somewhere else
                    other = nx.relabel_nodes(
                        other, {"A": (start := chance.choice(names)), start: "A"}
                    )
                if self.grade(other) == wanted:
                    graph = other
                    if tries >= REWIRINGS // 4 and self.answer(graph) != before:
                        break
            shapes.append(graph)
        while True:
            shape, letters = chance.choice(shapes), ["A", *chance.sample(names[1:], len(names) - 1)]
            text = _graph_text(nx.relabel_nodes(shape, dict(zip(names, letters, strict=True))))
            yield Exercise(self.kind, text, (), _graph_text(shape), "".join(letters))

    def more_moves(self, names: str, chance: random.Random) -> list[list[str]]:
        return [chance.sample(names, 2) for _ in range(len(names) // 2)]

    def answer(self, graph: Digraph) -> object:
        return solve(game_of(graph)).value

    def grade(self, graph: Digraph) -> Grade | None:
        """Return None for a graph that will not do."""
        if not _is_all_reached(graph) or nx.is_directed_acyclic_graph(graph):
            return None
        solution = solve(game_of(graph))
        outcomes = {solution[name].outcome for name in graph}
        if not (
            len(solution.best_moves) == 1 < len(solution.moves) and outcomes >= {"win", "loss"}
        ):
            return None
        waves = max(solution[name].distance or 0 for name in graph)
        return Grade(len(graph.edges), waves, waves >= 3 and _takes_thought(solution))


class GrundyMaker(GraphMaker):
    """Makes graphs without loops, and with just one winning move at the start.

    If they take thought, that move does not end the game, and some mex lies in a gap.
    """

    kind = "grundy"

    def more_moves(self, names: str, chance: random.Random) -> list[list[str]]:
        windows = (names[chance.randrange(len(names) - 2) :][:6] for _ in names)
        return [sorted(chance.sample(near, 2)) for near in windows]

    def answer(self, graph: Digraph) -> object:
        return grundy(game_of(graph)).value

    def grade(self, graph: Digraph) -> Grade | None:
        if not (_is_all_reached(graph) and nx.is_directed_acyclic_graph(graph)):
            return None
        values = grundy(game_of(graph))
        if not len(values.winning_moves()) == 1 < len(graph["A"]):
            return None
        numbers = {name: value for name in graph if isinstance(value := values[name], int)}
        has_gap = any(0 < numbers[source] < numbers[target] for source, target in graph.edges)
        is_deep = bool(graph[values.winning_moves()[0]])
        return Grade(len(graph.edges), nx.dag_longest_path_length(graph), has_gap and is_deep)


def _is_all_reached(graph: Digraph) -> bool:
    return len(nx.descendants(graph, "A")) + 1 == len(graph)


def _takes_thought(solution: Solution) -> bool:
    """The start is won in three plies or more, or drawn, and another move throws that away."""
    has_trap = any(one.value < solution.value for one in solution.options)
    return has_trap and (solution.distance is None or solution.distance >= 3)


def _graph_text(graph: Digraph) -> str:
    return "; ".join(
        f"{name}: [{', '.join(sorted(graph[name]))}]" for name in sorted(graph) if graph[name]
    )
