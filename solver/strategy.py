"""A player's whole recipe: one move wherever they move, and every reply."""

from typing import NamedTuple

import networkx as nx

from ..graphs.errors import InputError, brief
from ..graphs.game import MAX, MIN, Payoff, State
from ..graphs.rules import Rules
from ..graphs.support.memory import if_memory_runs_out, require_memory
from ..graphs.support.progress import report
from ..graphs.support.types import Data, Fields
from .labels import Labelling, Step, outcome_of, regret, steps_from

TOO_LARGE = "The strategy outgrew the memory available. Ask for that of a later position."
STRIDE, RESERVE = 2_000, 600  # states between two looks at memory; bytes a state for dicts to grow
WEIGHED = 8  # equally good moves whose replies are looked at
SMALL = 2_000  # states, past which a strategy is not worth that time


class Place(NamedTuple):
    """A state as it is stored, with who moves there."""

    state: State
    number: int
    mover: int


class Strategy(NamedTuple):
    """What a strategy's digraph is of. It is that graph's attribute "strategy"."""

    rules: Rules
    labelling: Labelling | None  # None for a proof's, whose states are not solved
    player: int
    state: State  # where it begins, in the orientation in which it was asked for

    def node(self, state: State, mover: int) -> State:
        """Return the node for a stored state. In a relative game, either player may meet it."""
        return (state, mover) if self.rules.relative else state

    def state_of(self, node: State) -> State:
        return node[0] if self.rules.relative else node

    def __repr__(self) -> str:
        return f"<strategy for {self.rules.players[self.player]}>"

    def __deepcopy__(self, memo: object) -> "Strategy":
        return self  # a copy of the graph has no need of its own solution


def strategy_in(thing: object) -> Strategy | None:
    found = thing.graph.get("strategy") if isinstance(thing, nx.DiGraph) else None
    return found if isinstance(found, Strategy) else None


def strategy_summary(graph: nx.DiGraph) -> Fields:
    player = graph.graph["players"][graph.graph["player"]]
    return {"player": player, "states": len(graph), "moves": len(graph.edges)}


def strategy_rows(graph: nx.DiGraph, strategy: Strategy) -> list[tuple[Data, ...]]:
    """Return a table's row for each state at which the player moves, with their one move."""
    rules, rows = strategy.rules, list[tuple[Data, ...]]()
    for node, depth in nx.single_source_shortest_path_length(graph, graph.graph["start"]).items():
        data, state = graph.nodes[node], strategy.state_of(node)
        if data["turn"] == strategy.player:
            worth = data.get("value"), data.get("outcome"), data.get("distance")  # a proof has none
            for edge in graph[node].values():
                move = rules.move_label(state, edge["moves"][0])
                rows.append((rules.label(state), data["turn"], depth, *worth, move))
    return rows


def checked_player(player: int) -> int:
    if isinstance(player, bool) or player not in (MAX, MIN):
        raise InputError(f"player cannot be {brief(player)}. Use rg.MAX or rg.MIN.")
    return player


def strategy_graph(labelling: Labelling, state: State, index: int, player: int) -> nx.DiGraph:
    with if_memory_runs_out(TOO_LARGE):
        return _Planner(labelling, checked_player(player), state).plan(index)


class _Planner:
    """Goes depth first, so that later lines can run into those that are already planned."""

    def __init__(self, labelling: Labelling, player: int, state: State) -> None:
        self.labelling, self.rules = labelling, labelling.rules
        self.strategy = Strategy(self.rules, labelling, player, state)
        self.graph: nx.DiGraph = nx.DiGraph()

    def plan(self, index: int) -> nx.DiGraph:
        graph, node = self.graph, self.strategy.node
        pending, done = [self._begin(index)], 0
        while pending:
            place = pending.pop()
            here = node(place.state, place.mover)
            self.labelling.confirm(place.state, place.number)
            result, steps = self._steps(place)
            graph.nodes[here].update(self._attributes(place, result))
            if steps and place.mover == self.strategy.player:
                steps = [self._choice(place, steps)]
            new = []
            for step, after in steps:
                if (there := node(after.state, after.mover)) not in graph:
                    new.append(after)
                moves = graph.get_edge_data(here, there, {}).get("moves", ())
                best = self.labelling.is_best_move(self._turn(place), place.number, step.target)
                graph.add_edge(here, there, moves=(*moves, step.move), best=best)
            pending += reversed(new)
            if (done := done + 1) % STRIDE == 0:
                report("planning", done)
                require_memory(RESERVE * len(graph))
        return graph

    def _begin(self, index: int) -> Place:
        state, facts = self.rules.representative(self.strategy.state), self.graph.graph
        start = Place(state, index, self.rules.examine(state)[0])
        facts.update(strategy=self.strategy, player=self.strategy.player)
        facts.update(start=self.strategy.node(state, start.mover), players=self.rules.players)
        self.graph.add_node(facts["start"])
        return start

    def _steps(self, place: Place) -> tuple[Payoff | None, list[tuple[Step, Place]]]:
        rules = self.rules
        _, result, moves = rules.examine_again(place.state)
        steps = []
        for step in steps_from(self.labelling, place.state, place.number, moves):
            child = rules.representative(step.child)
            mover = 1 - place.mover if rules.relative else int(rules.ask(rules.game.turn, child))
            steps.append((step, Place(child, step.target, mover)))
        return result, steps

    def _choice(self, place: Place, steps: list[tuple[Step, Place]]) -> tuple[Step, Place]:
        """Of the best moves, take the one that looks like adding the fewest states."""
        is_best, turn = self.labelling.is_best_move, self._turn(place)
        best = [pair for pair in steps if is_best(turn, place.number, pair[0].target)]
        best.sort(key=lambda pair: regret(self.rules, turn, pair[0].worth))
        planned = [pair for pair in best if self._is_planned(pair[1])]
        if planned or len(best) == 1 or len(self.graph) > SMALL:
            return (planned or best)[0]
        return min(best[:WEIGHED], key=lambda pair: self._growth(pair[1]))

    def _growth(self, place: Place) -> float:
        """Each new reply counts by how long play goes on after it."""
        replies = {after for _, after in self._steps(place)[1] if not self._is_planned(after)}
        distances = (self.labelling.worth(after.number)[1] for after in replies)
        return sum((1 + (10 if distance is None else distance)) ** 2 for distance in distances)

    def _is_planned(self, place: Place) -> bool:
        return self.strategy.node(place.state, place.mover) in self.graph

    def _turn(self, place: Place) -> int:
        """Return who moves as the rules see it."""
        return MAX if self.rules.relative else place.mover

    def _attributes(self, place: Place, result: Payoff | None) -> Fields:
        (value, distance), turn = self.labelling.worth(place.number), self._turn(place)
        found = {"turn": place.mover, "result": result, "value": value, "distance": distance}
        found["outcome"] = outcome_of(value, turn)  # type: ignore[assignment]
        return {key: one for key, one in found.items() if one is not None}
