"""What `minimax` and `alphabeta` return."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import networkx as nx

from ...graphs.game import CHANCE, Game, Move, Payoff, State, overrides
from ...graphs.rules import Rules
from ...graphs.support.notes import note_once
from ...graphs.support.text import json_number
from ...graphs.support.types import Fields
from ..display import ShowsItself
from .cuts import Bounds, Cuts
from .explain import Narrator
from .haste import plain
from .ranges import Range
from .trace import Trace
from .walk import Run, Walk

DEEPEST_INDENT = 20  # plies


class Case(NamedTuple):
    """What a search finds for some values of an unknown leaf."""

    range: Range
    example: Payoff
    value: Payoff | str
    move: Move
    pruned: list[tuple[Move, ...]]
    search: "Search"  # with the example at that leaf


class Search(ShowsItself):
    """What `minimax` or `alphabeta` found.

    It keeps no tree. Asking for `pruned`, `tree`, an explanation or a picture runs the search
    again, so `evaluate` must give the same answer each time.
    """

    state: State
    """The state at the root."""
    value: Payoff
    """The root's value for MAX."""
    move: Move
    """The move chosen, or None if the root is a leaf or a chance node."""
    line: list[tuple[Move, State]]
    """The `(move, state)` pairs from the root to the leaf whose value it has, or a chance node."""
    target: State
    """The state that the line reaches."""
    node_count: int
    """How many nodes were visited, with the leaves and the table's hits, in all iterations."""
    leaf_count: int
    """How many leaves were visited."""
    table_hits: int
    """How many nodes took their value from the table."""
    depth: int | None
    """The limit in plies. With deepening, it is that of the last iteration that was finished."""
    iterations: list["Search"]
    """With deepening, the search at each depth. The last gives this one's value, line and tree."""

    cases: Sequence["Case"] = ()
    """For a tree with a leaf `?x`, the answer for each range of x. Then `value` and `move` are None
    unless they are the same for every x, and `pruned` has the arcs that are always cut."""

    def __init__(
        self, walk: Walk, run: Run, iterations: Sequence["Search"] = (), is_timed: bool = False
    ) -> None:
        self._walk, self._is_timed, space = walk, is_timed, walk.space
        (value, chain), self.node_count, self.leaf_count, self.table_hits, self._returns = run
        self._value, self._chosen = value, chain and chain[:1]
        self.value, self.depth, self.iterations = plain(value), walk.depth, list(iterations)
        for earlier in self.iterations[:-1]:
            self.node_count += earlier.node_count
            self.leaf_count += earlier.leaf_count
            self.table_hits += earlier.table_hits
        node, self.line = walk.root, []
        thaw = space.rules.thaw
        self.state = thaw(space.state(node))
        while chain:
            move, child, chain = chain
            self.line.append((space.move(node, move), thaw(space.state(child))))
            node = child
        self.move = self.line[0][0] if self.line else None
        self.target = thaw(space.state(node))
        if walk.lacked_estimate:
            is_data = overrides(self.game, "evaluate")
            remedy = "Give each inner node an estimate" if is_data else "Give the game an evaluate"
            note_once(f"States at the depth limit have no estimate, so they count as 0. {remedy}.")

    @property
    def game(self) -> Game:
        """The game that was searched."""
        return self._rules.game

    @property
    def best_moves(self) -> list[Move]:
        """The root's moves that are known to be worth its value, with `move` among them."""
        return self._ties[0]

    @property
    def possible_ties(self) -> list[Move]:
        """The other moves that may be as good. Alpha-beta showed only that they are no better."""
        return self._ties[1]

    @cached_property
    def pruned(self) -> list[tuple[Move, ...]]:
        """The arcs that were cut, each as the moves from the root."""
        return [tuple(move for _, move in arc) for arc in self._cut_arcs]

    @cached_property
    def tree(self) -> nx.DiGraph:
        """What was visited and cut, keyed by the tuples of moves from the root.

        Nodes carry `state`, `turn` and `visited`. Visited ones also carry `value`, `bound`
        ("exact", "lower" or "upper") and `unknown` (shown as "?"). Leaves carry `kind`
        ("finished", "estimate", "repeat" with the node that it `repeats`, or "table" with the node
        that it `reuses`), and in alpha-beta the others carry `alpha` and `beta` as they ended.
        Edges carry `move`, `pruned` and `chosen`, and below a chance node `probability`.
        """
        return self._trace.digraph()

    def explain(self, *, names: bool = False, indent: bool = False) -> list[str]:
        """Return a sentence for each step of the search.

        Args:
            names: Letter the nodes level by level, instead of naming them by their moves.
                A tree that names its nodes keeps those names.
            indent: Put two spaces before a sentence for each ply of its node's depth.
        """
        margin, sentences = "  " if indent else "", []
        for search in self.iterations or [self]:
            trace = trace_of(search)
            narrator = Narrator(trace, names)
            sentences += [f"Search to depth {search.depth}."] if self.iterations else []
            for step in trace.steps:
                ply = min(step.visit.ply, DEEPEST_INDENT)
                sentences.append(margin * ply + narrator.sentence(step))
        return sentences

    def trace(self, *, names: bool = False) -> list[Fields]:
        """Return the table that students fill in, with a row for each step of the search.

        A row has the `step` in words, and its `node` with that node's `alpha`, `beta` and `value`
        afterwards, as text. `cut` lists the nodes that the step skips. With deepening, a row also
        has its iteration's `depth`.

        Args:
            names: Letter the nodes level by level, as `explain` does.
        """
        rows = []
        for search in self.iterations or [self]:
            narrator = Narrator(trace_of(search), names)
            depth = {"depth": search.depth} if self.iterations else {}
            rows += [depth | narrator.row(step) for step in narrator.trace.steps]
        return rows

    def summary(self, *, names: bool = False, cuts: bool = True) -> Fields:
        """Return the answers that `retrograph search --json` prints.

        Alpha-beta searches again to list the "pruned" arcs and the "best_moves", so with `seconds`
        it leaves them out.

        Args:
            names: Add "names", with the "line" and the "pruned" arcs in the nodes' letters.
                A tree that names its nodes always has it, with those names.
            cuts: With False, leave them out in any case.
        """
        name = self._rules.move_label
        line = self._rules.move_labels(self.state, self.line)
        summary: Fields = {
            "value": json_number(self.value),
            "move": line[0] if line else None,
            "line": line,
            "target": self._rules.label(self.target),
            "node_count": self.node_count,
            "leaf_count": self.leaf_count,
        }
        if names or (cuts and not self._is_timed) or self._walk.traits.names_nodes:
            summary["pruned"] = [[name(*step) for step in arc] for arc in self._cut_arcs]
            for key, moves in zip(("best_moves", "possible_ties"), self._ties, strict=True):
                summary[key] = [name(self.state, move) for move in moves]
        if self._walk.traits.has_unknowns:
            summary["unknown_leaves"] = Narrator(self._trace, names).unknowns()
        if self._walk.has_chance:
            turn, result, _ = self._rules.examine(self.target)
            summary["ends_by_chance"] = turn == CHANCE and result is None
            summary |= {} if isinstance(self.value, float) else {"fraction": str(self.value)}
        if self._walk.table_capacity:
            summary["table_hits"] = self.table_hits
        if ordering := self._walk.ordering:
            summary["ordered_by"] = "true values" if ordering.true_value else "estimates"
        if self.iterations:
            summary["iterations"] = list(map(iteration_row, self.iterations))
        if self._walk.traits.names_nodes:
            return summary | {"names": self._named()}
        return summary | {"names": self._trace.lettered()} if names else summary

    def __repr__(self) -> str:
        return f"<Search: value {self.value}, move {self.move!r}, {self.node_count:,} nodes>"

    def _named(self) -> dict[str, list[str]]:
        label, arcs = self._rules.label, (arc[-1] for arc in self._cut_arcs)
        return {
            "line": [label(self.state), *(label(state) for _, state in self.line)],
            "pruned": [f"{label(path)}–{label((*path, move))}" for path, move in arcs],
        }

    @property
    def _rules(self) -> Rules:
        return self._walk.space.rules

    @cached_property
    def _cuts(self) -> Cuts:
        return Cuts(self._walk)

    @property
    def _cut_arcs(self) -> list[list[tuple[State, Move]]]:
        return self._cuts.arcs if self._walk.conventions else []

    @cached_property
    def _ties(self) -> tuple[list[Move], list[Move]]:
        walk, known, possible = self._walk, list[Move](), list[Move]()
        if self._chosen:
            exact = [Bounds(move, value, value) for move, value in self._returns]
            for move, low, high in self._cuts.bounds if walk.conventions else exact:
                if (move,) == self._chosen or low == high == self._value:
                    known.append(walk.space.move(walk.root, move))
                elif low <= self._value <= high:
                    possible.append(walk.space.move(walk.root, move))
        return known, possible

    @cached_property
    def _trace(self) -> Trace:
        return Trace(self._walk)


def trace_of(search: Search) -> Trace:
    """Return a search's record. It is no attribute, since those are promised to users."""
    return search._trace  # noqa: SLF001


def iteration_row(search: Search) -> Fields:
    move = walk_of(search).space.rules.move_labels(search.state, search.line[:1])
    found = {"value": json_number(search.value), "move": move[0] if move else None}
    counts = {"node_count": search.node_count, "leaf_count": search.leaf_count}
    return {"depth": search.depth, **found, **counts}


def walk_of(search: Search) -> Walk:
    return search._walk  # noqa: SLF001
