"""The part of a game that a picture or a page shows."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

import networkx as nx

from ...graphs.board import Board, seen_from
from ...graphs.errors import RefusedError, RetrographError, option, require_count
from ...graphs.game import CHANCE, Move, Payoff, State, overrides
from ...graphs.locate import locate
from ...graphs.rules import Rules
from ...solver.grundy.nimbers import Value
from ...solver.grundy.table import Table
from ...solver.labels import Labelling, Stakes, Worth, backed_up, confirmed_index, is_best
from ...solver.strategy import strategy_in
from ...solver.words import prospect, told
from ..limits import MAX_PAGE_STATES, view_options
from ..style import Style
from .pointers import Pointers, pointers

SIDES = "first", "second"
MOVES_PER_STATE = 8  # on average; more make a tangle that Graphviz takes minutes over


class Arc(NamedTuple):
    move: Move
    target: int
    worth: Worth | None  # what the move gives its source
    best: bool
    chance: Payoff | None = None  # of an outcome
    child: State = None  # as it is reached, where the target shows it turned
    grundy: Value = 0  # of the target, in a view of such values


@dataclass
class Spot:
    """A state in view, in the orientation in which it was first reached."""

    state: State
    depth: int
    worth: Worth | None
    turn: int = 0
    result: Payoff | None = None
    arcs: list[Arc] = field(default_factory=list)
    hidden: int = 0  # moves that the view leaves out
    mover: int | None = None  # who moves, where a relative game is shown from one side
    grundy: Value = 0

    @property
    def known(self) -> Worth | None:
        """Its worth, which in a game that is not solved only a finished state has."""
        return self.worth if self.result is None else (self.result, 0)


@dataclass
class View:
    """States reached from `at`, within `depth` plies and, if `best`, only by best moves."""

    rules: Rules
    worth_of: Callable[[State], Worth] | None = None  # None if the game is not solved
    at: State = None
    depth: int | None = None
    best: bool = False
    most: int | None = None  # a picture shows only as many plies as have this many states
    plan: nx.DiGraph | None = None  # a strategy, whose moves alone are followed
    unfolded: bool = False  # symmetric states stay apart
    plies_before: int = (
        0  # that have been played, which says whose side a relative game is seen from
    )
    labelling: Labelling | None = None  # that `worth_of` reads, if there is one
    values: Table | None = None  # or the Grundy values that it reads
    pn: bool = False  # whether those are shown only as P and N
    tokens: Sequence[State] = ()  # states that are played at once, whose sum alone has best moves

    @cached_property
    def has_sides(self) -> bool:
        """Whether a relative game is shown from the side of whoever moves first in view."""
        if not self.rules.relative or self.values is not None:
            return False
        board = self.rules.picture(self.rules.origin(self.at))
        return self.plan is not None or bool(board and board.turned)

    @property
    def players(self) -> tuple[str, str]:
        return SIDES if self.has_sides else self.rules.players

    @property
    def is_relative(self) -> bool:
        """Whether each value is shown for its state's mover."""
        return self.rules.relative and not self.has_sides

    @property
    def stakes(self) -> Stakes | None:
        return None if self.labelling is None else self.labelling.stakes

    def mover(self, spot: Spot) -> str:
        if spot.turn == CHANCE:
            return "chance"
        return self.players[spot.turn if spot.mover is None else spot.mover]

    def board(self, spot: Spot) -> Board | None:
        return seen_from(self.rules.picture(spot.state), spot.mover)

    def answer(self, spot: Spot, worth: Worth) -> tuple[Payoff, str]:
        """Return a worth at a state as it is shown: its value, and in words."""
        names = self.rules.names if self.rules.is_puzzle else self.players
        if self.stakes is not None and worth[1] is None:
            return worth[0], prospect(names, worth[0], self.stakes)
        value = 0 - worth[0] if spot.mover else worth[0]
        return value, told(names, self.is_relative, value, worth[1])

    def key(self, spot: Spot) -> tuple[State, int | None]:
        """Return what a state shares with those that are drawn as one with it."""
        return self.rules.representative(spot.state), spot.mover

    def spot(self, state: State, depth: int) -> Spot:
        """Return a state as it is seen at some depth, without its arcs."""
        worth = self.worth_of(state) if self.worth_of else None
        turn, result, _ = self.rules.examine_again(state)
        return Spot(state, depth, worth, turn, result, mover=self._mover(depth))

    def moves(self, spot: Spot) -> list[tuple[Move, State]]:
        """Return a state's moves, or those that the strategy has, in its own orientation."""
        return self._planned(spot, self.rules.examine_again(spot.state)[2])

    def spots(self, limit: int, remedy: str, most_edges: float = math.inf) -> "Spots":
        """Return what is in view, or refuse if that is over `limit` states."""
        require_count(option("max_nodes"), limit, 1)
        if self.depth is not None:
            require_count(option("depth"), self.depth)
        rules, spots, numbers, edges = self.rules, Spots(), dict[State, int](), 0

        def number_of(state: State, depth: int) -> int:
            key = state if self.unfolded else rules.representative(state), self._mover(depth)
            number = numbers.setdefault(key, len(numbers))
            if number == len(spots):
                if number == limit:
                    raise RefusedError(f"That would show over {limit:,} states. {remedy}")
                worth = self.worth_of(state) if self.worth_of else None
                grundy = 0 if self.values is None else self.values.value_of(state)
                spots.append(Spot(state, depth, worth, mover=key[1], grundy=grundy))
            return number

        def explore(first: int) -> None:
            nonlocal edges
            while first < len(spots):
                spot, first = spots[first], first + 1
                spot.turn, spot.result, moves = rules.examine_again(spot.state)
                moves = self._planned(spot, moves)
                shown = [] if spot.depth == self.depth else moves
                is_chance = spot.turn == CHANCE and bool(shown)
                chances = rules.chances(spot.state, (m for m, _ in shown)) if is_chance else ()
                winning = self._winning(spot) if self.values and shown else None
                for (move, child), chance in zip_longest(shown, chances):
                    worth = backed_up(rules, self.worth_of(child)) if self.worth_of else None
                    best = self._is_best(spot, child, worth, winning)
                    if best or is_chance or not self.best:
                        target = number_of(child, spot.depth + 1)
                        turned = None if child == spots[target].state else child
                        grundy = spots[target].grundy
                        spot.arcs.append(Arc(move, target, worth, best, chance, turned, grundy))
                spot.hidden = len(moves) - len(spot.arcs)
                edges += len({arc.target for arc in spot.arcs})
                if edges > most_edges:
                    raise RefusedError(f"That would show over {most_edges:,} moves. {remedy}")

        explore(number_of(rules.origin(self.at), 0))
        if self.at is None and self.depth is None and not self.best:
            reached = len(spots)
            for root in rules.roots():
                number_of(root, 0)
            explore(reached)
        return spots

    def pointers(self, spots: "Spots", style: Style) -> Pointers:
        rules = self.rules

        def holding(state: State) -> list[int]:
            with suppress(RetrographError, TypeError):  # it is no state of this game
                is_spelt = rules.symmetry or overrides(rules.game, "parse")
                if isinstance(state, str) and is_spelt:
                    state = locate(rules.game, at=state)
                stored = rules.representative(rules.freeze(state))
                return [n for n, spot in enumerate(spots) if self.key(spot)[0] == stored]
            return []

        return pointers(style, lambda: [[rules.label(spot.state) for spot in spots]], holding)

    def _winning(self, spot: Spot) -> set[State]:
        """Return where the moves lead that win, by Grundy values."""
        assert self.values
        stored, states = self.rules.representative, self.tokens or [spot.state]
        places = [n for n, one in enumerate(states) if stored(one) == stored(spot.state)]
        steps = self.values.steps(states) if places else ()
        return {stored(step.child) for step in steps if step.wins and step.place in places}

    def _is_best(
        self, spot: Spot, child: State, worth: Worth | None, winning: set[State] | None
    ) -> bool:
        if winning is not None:
            return self.rules.representative(child) in winning
        if self.labelling is not None and self.stakes is not None:
            source, target = (confirmed_index(self.labelling, one) for one in (spot.state, child))
            return self.labelling.is_best_move(spot.turn, source, target)
        return bool(worth and spot.worth and is_best(self.rules, spot.worth, worth))

    def _mover(self, depth: int) -> int | None:
        return (self.plies_before + depth) % 2 if self.has_sides else None

    def _planned(self, spot: Spot, moves: list[tuple[Move, State]]) -> list[tuple[Move, State]]:
        if self.plan is None or not (strategy := strategy_in(self.plan)):
            return moves
        mover, stored = spot.turn if spot.mover is None else spot.mover, self.rules.representative
        onward = self.plan.adj.get(strategy.node(stored(spot.state), mover), ())
        kept = [pair for pair in moves if strategy.node(stored(pair[1]), 1 - mover) in onward]
        return kept[:1] if mover == strategy.player else kept

    def for_picture(self, max_nodes: int) -> "Spots":
        remedy = f"Choose a view with {view_options()}, write an .html page, "
        remedy += f"or raise {option('max_nodes')}."
        view = self._fitted(min(self.most, max_nodes)) if self.most else self
        return view.spots(max_nodes, remedy, _most_edges(max_nodes))

    def for_page(self) -> "Spots":
        return self.spots(MAX_PAGE_STATES, f"Choose a part of the game with {view_options()}.")

    def _fitted(self, most: int) -> "View":
        """Return the deepest view that has at most so many states, or else the first ply."""
        if self.fits(most):
            return self
        depth = 1
        while depth < most and replace(self, depth=depth + 1).fits(most):
            depth += 1
        return replace(self, depth=depth)

    def fits(self, most: int) -> bool:
        try:
            self.spots(most, "", _most_edges(most))
        except RefusedError:
            return False
        return True


def _most_edges(states: int) -> int:
    return max(MOVES_PER_STATE * states, 100)


class Spots(list[Spot]):
    """The states in view. The first is where the view begins."""

    @cached_property
    def edges(self) -> dict[tuple[int, int], list[Arc]]:
        """The arcs between each pair of states."""
        edges: dict[tuple[int, int], list[Arc]] = {}
        for source, spot in enumerate(self):
            for arc in spot.arcs:
                edges.setdefault((source, arc.target), []).append(arc)
        return edges

    @cached_property
    def back_edges(self) -> set[tuple[int, int]]:
        """The edges that lie on a cycle in view, and lead to a state that is no deeper."""
        parts = nx.strongly_connected_components(nx.DiGraph(list(self.edges)))
        part_of = {spot: number for number, part in enumerate(parts) for spot in part}
        return {
            (source, target)
            for source, target in self.edges
            if part_of[source] == part_of[target] and self[target].depth <= self[source].depth
        }
