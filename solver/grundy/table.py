"""The Grundy value of every node of a graph, and the moves that win a sum."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from ...graphs.errors import InputError, UnknownStateError, brief, option
from ...graphs.game import Move, State
from ...graphs.kernels.arrays import INDEX, Array, HoldsArrays, narrowest, zeros
from ...graphs.kernels.workers import Workers
from ...graphs.store.arena import most_moves
from ...graphs.store.components import topological_order
from .graphs import Graph, Nodes, arrays_of
from .kernels import FINITE, LOOPY, label_by_mex, label_by_stages, tally_codes
from .nimbers import Loopy, Value, nim_sum, value_from


class Step(NamedTuple):
    """A move in one of the states of a sum."""

    place: int  # of that state
    move: Move
    child: State
    value: Value  # of the whole sum afterwards
    wins: bool


@dataclass(eq=False, repr=False)
class Table(HoldsArrays):
    graph: Graph
    codes: Array  # as in kernels.py
    counters: Array = None  # only where there are cycles, and comparable within a component

    def __getitem__(self, node: int) -> Value:
        if self.codes[node] != LOOPY:
            return self.codes[node] - FINITE
        finite = (
            nodes for nodes in self.onward(node) if all(self.codes[n] != LOOPY for n in nodes)
        )
        return Loopy(map(self.sum_of, finite))  # type: ignore[arg-type]

    def sum_of(self, nodes: Iterable[int]) -> Value:
        return nim_sum(map(self.__getitem__, nodes))

    def onward(self, node: int) -> Iterator[Nodes]:
        """Yield what each of a node's moves leads to."""
        offsets, ends, targets = self.graph.offsets, self.graph.ends, self.graph.targets
        for move in range(offsets[node], offsets[node + 1]):
            yield tuple(targets[ends[move] : ends[move + 1]]) if ends else (targets[move],)

    def live(self, nodes: Iterable[int]) -> list[int]:
        """Return those that have moves. The others add nothing to a sum."""
        return [node for node in nodes if self.graph.offsets[node] < self.graph.offsets[node + 1]]

    def nodes_of(self, state: State) -> Nodes:
        if (nodes := self.graph.nodes_of(state)) is None:
            raise UnknownStateError(
                f"{brief(state)} is not a state of this game, or no sum of the parts that it has. "
                f"To value a state that the start does not reach, give it in {option('roots')}."
            )
        return nodes

    def value_of(self, state: State) -> Value:
        return self.sum_of(self.nodes_of(state))

    def steps(self, states: Sequence[State], sums: Sequence[Nodes] = ()) -> list[Step]:
        """Return every move of the sum of some states. `sums` has their nodes, if those are known.

        Round a cycle, a move to 0 may get nowhere. So it wins only if it leaves a component for
        good, or where none does that, if it lowers the counters most.
        """
        sums = sums or [self.nodes_of(state) for state in states]
        values, steps, gains = list(map(self.sum_of, sums)), list[Step](), dict[int, float]()
        for place, (state, nodes) in enumerate(zip(states, sums, strict=True)):
            rest = nim_sum([*values[:place], *values[place + 1 :]])
            for move, child, after in self.graph.options(self.graph.rules.freeze(state), nodes):
                if (value := rest ^ self.sum_of(after)) == 0:
                    gains[len(steps)] = self._progress(nodes, after)
                steps.append(Step(place, move, child, value, False))
        most = max(gains.values(), default=None)
        return [step._replace(wins=n in gains and gains[n] == most) for n, step in enumerate(steps)]

    def _progress(self, before: Nodes, after: Nodes) -> float:
        if self.counters is None:
            return float("inf")
        components, sides = self.graph.components, (self.live(before), self.live(after))
        old, new = (sorted(components[node] for node in side) for side in sides)
        was, now = (sum(self.counters[node] for node in side) for side in sides)
        return was - now if old == new else float("inf")

    @cached_property
    def tally(self) -> tuple[int, int, int | None]:
        """How many nodes have the value 0, how many are loopy, and the largest finite value."""
        blocks = self.graph.workers().run(tally_codes, 0, len(self.codes), self.codes)
        zero, loopy, codes = zip(*blocks, strict=True)
        return sum(zero), sum(loopy), max(codes) - FINITE if max(codes) >= FINITE else None


def table_of(graph: Graph) -> Table:
    """Value every node. Raises `MemoryError` rather than let the machine swap."""
    count, workers = len(graph.states), graph.workers()
    offsets, ends, targets = arrays_of(graph)
    most = most_moves(offsets, workers)
    code_type = narrowest(FINITE + most + 1)

    def by_mex(order: Array) -> Table | None:
        codes = zeros(count, code_type)
        arrays = order, offsets, ends, targets, zeros(most + 1, INDEX), codes
        size = len(order) or count
        is_whole = workers.run(label_by_mex, 0, size, *arrays, in_order=True, phase="valuing")
        return Table(graph, codes) if all(is_whole) else None

    if table := by_mex(zeros(0, INDEX)) or by_mex(
        topological_order(graph.components, count, workers)
    ):
        return table
    table = Table(graph, zeros(count, code_type), zeros(count, INDEX))
    if ends:
        _value_by_components(table, most)
    else:
        table.counters = label_by_stages(offsets, targets, table.codes, graph.workers(passes=5))
    return table


def _value_by_components(table: Table, most: int) -> None:
    """A sum can be added up only once its parts have values, so the last component goes first."""
    components, known = table.graph.components, dict[int, Value]()
    order = sorted(range(len(table.codes)), key=components.__getitem__, reverse=True)
    for _, group in groupby(order, components.__getitem__):
        places = {node: place for place, node in enumerate(group)}
        inner, outer = [list[int]() for _ in places], [set[Value]() for _ in places]
        for node, place in places.items():
            for nodes in map(table.live, table.onward(node)):
                if places.keys().isdisjoint(nodes):
                    outer[place].add(nim_sum(map(known.__getitem__, nodes)))
                elif len(nodes) == 1:
                    inner[place].append(places[nodes[0]])
                else:
                    raise InputError(
                        f"The part {brief(table.graph.states[node])} can come back with another "
                        "beside it, so the game grows without end. Bound it, or leave out parts."
                    )
        if any(inner):
            codes, counters = _value_component(inner, outer, most, table.codes.format)
        else:
            value = value_from(outer[0])
            codes, counters = [LOOPY if isinstance(value, Loopy) else FINITE + value], [0]
        for node, place in places.items():
            table.codes[node], table.counters[node] = codes[place], counters[place]
        known |= {node: table[node] for node in places}


def _value_component(
    moves: list[list[int]], outer: list[set[Value]], most: int, code_type: str
) -> tuple[Array, Array]:
    """Return the codes and counters of a component, with a node added for each value outside it."""
    stand_ins: dict[Value, int] = {}

    def node_for(value: Value) -> int:
        if value not in stand_ins:
            node = stand_ins[value] = len(moves)
            moves.append([])
            if isinstance(value, Loopy):
                moves[node] += [node, *map(node_for, value.exits)]
        return stand_ins[value]

    for place, values in enumerate(outer):
        moves[place] += map(node_for, values)
    codes = zeros(len(moves), code_type)
    for value, node in stand_ins.items():
        if isinstance(value, int):
            codes[node] = FINITE + min(value, most + 1)  # no mex gets that far
    offsets = memoryview(array("q", accumulate(map(len, moves), initial=0)))
    targets = memoryview(array(INDEX, (target for some in moves for target in some)))
    return codes, label_by_stages(offsets, targets, codes, Workers(5 * len(targets), 1))
