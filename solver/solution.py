"""`solve`, and the questions that a solution answers."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..graphs.errors import RulesError, UnknownStateError, brief
from ..graphs.expansion.expand import expand
from ..graphs.game import Game, Move, Payoff, State
from ..graphs.graph import GameGraph
from ..graphs.store.store import Store, changed_rules, too_large
from ..graphs.support.output import PathLike
from ..graphs.support.text import json_number
from .labels import GraphLabels, Tally, Worth, Worths, backed_up, is_best, outcome_of, regret, tally
from .retrograde import retrograde


def solve(
    game: Any,
    *,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: str = "auto",
    threads: int | None = None,
) -> "Solution":
    """Return the exact value of every state of a game, a graph or a tree.

    The options and errors are those of `expand`. The cycle cannot save "a", because "b" leaves it:

    >>> import networkx as nx
    >>> solution = solve(nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")]))
    >>> solution.outcome, solution.distance, solution["b"].best_moves
    ('loss', 2, ('c',))
    """
    if isinstance(game, Solution):
        return game
    graph = expand(game, symmetry=symmetry, max_states=max_states, engine=engine, threads=threads)
    store = graph._store
    try:
        labels = retrograde(store)
    except MemoryError:
        raise too_large(None, len(store), store.layers) from None
    return Solution(store, labels)


class Option(NamedTuple):
    """A legal move, the position it leads to, and the label that it gives the mover's state."""

    move: Move
    position: "Position"
    label: Worth
    best: bool


class Position:
    """What best play makes of one state. `solution[state]` gives one."""

    def __init__(self, solution: "Solution", state: State, index: int) -> None:
        self._solution, self._index = solution, index
        self.state = state
        label = solution._labels[index]
        self.value: Payoff = label[0]
        """The payoff to MAX under best play."""
        self.distance: int | None = label[1]
        """Plies to a finished state under best play, or None if it never gets there."""

    @property
    def turn(self) -> int:
        """Who moves: `MAX` or `MIN`."""
        return self._examined[0]

    @property
    def outcome(self) -> str:
        """ "win", "loss" or "draw", for the mover."""
        return outcome_of(self.value, self.turn)

    @property
    def winner(self) -> str | None:
        """The winner's name, or None in a draw."""
        return self._solution._rules.players[self.value < 0] if self.value else None

    @property
    def best_moves(self) -> tuple[Move, ...]:
        """The moves that keep the value and the distance; in a plain draw, just the value."""
        return tuple(option.move for option in self._options if option.best)

    @property
    def move_values(self) -> dict[Move, Worth]:
        """Every legal move, best first, to the `(value, distance)` that it gives this state."""
        try:
            return {option.move: option.label for option in self._ranked}
        except TypeError:
            raise RulesError(
                f"A move from {brief(self.state)} is not hashable. Use tuples for lists."
            ) from None

    @property
    def line(self) -> list[tuple[Move, State]]:
        """The `(move, state)` pairs of best play, to the finish or to the first repeat."""
        line, seen = [], {self.state}
        position = Position(self._solution, self.state, self._index)  # self would keep them all
        while position._options:
            move, position = position._ranked[0][:2]
            line.append((move, position.state))
            if position.state in seen:
                break
            seen.add(position.state)
        return line

    def __repr__(self) -> str:
        label = self._solution._rules.label(self.state)
        return f"<{type(self).__name__} {label}: value {self.value}, distance {self.distance}>"

    @cached_property
    def _examined(self) -> tuple[int, Payoff | None, list[tuple[Move, State]]]:
        return self._solution._rules.examine(self.state)

    @cached_property
    def _options(self) -> list[Option]:
        """The legal moves in the order of the rules, and in this state's orientation."""
        solution, rules, options = self._solution, self._solution._rules, []
        known = solution._successors(self._index)
        for move, child in self._examined[2]:
            index = known(rules.representative(child))
            if index is None:
                raise changed_rules(self.state)
            label = backed_up(rules, solution._labels[index])
            best = is_best(rules, (self.value, self.distance), label)
            options.append(Option(move, Position(solution, child, index), label, best))
        return options

    @cached_property
    def _ranked(self) -> list[Option]:
        """The legal moves, best first."""
        rules, turn = self._solution._rules, self.turn
        return sorted(self._options, key=lambda option: regret(rules, turn, option.label))


class Solution(Position):
    """A solved game. It answers for the start, and `solution[state]` for any other state."""

    def __init__(self, store: Store, labels: Worths) -> None:
        self._store, self._labels, self._rules = store, labels, store.rules
        super().__init__(self, store.rules.start, 0)

    @property
    def game(self) -> Game:
        return self._rules.game

    @cached_property
    def graph(self) -> GameGraph:
        """The graph, with `value`, `outcome` and `distance` on its nodes and `best` on edges."""
        return GameGraph(self._store, self._solved)

    def __getitem__(self, state: State) -> Position:
        if (index := self._find(state)) is None:
            raise UnknownStateError(
                f"{brief(state)} is not a state of this game. To solve from a state that the "
                "start does not reach, yield it from roots()."
            )
        return Position(self, state, index)

    def __contains__(self, state: State) -> bool:
        return self._find(state) is not None

    def __iter__(self) -> Iterator[State]:
        return iter(self._store.states)

    def __len__(self) -> int:
        return len(self._store)

    def summary(self, at: State = None) -> dict[str, Any]:
        """Return the counts, and the answers for the start or the state `at`, ready for JSON."""
        position = self if at is None else self[at]
        state, name = position.state, self._rules.move_label
        return {
            **self._tally._asdict(),
            "state": self._rules.label(state),
            "value": json_number(position.value),
            "outcome": position.outcome,
            "winner": position.winner,
            "distance": position.distance,
            "best_moves": [name(state, move) for move in position.best_moves],
            "move_values": {
                name(state, option.move): [json_number(option.label[0]), option.label[1]]
                for option in position._ranked
            },
            "line": self._rules.move_labels(state, position.line),
        }

    def save(self, path: PathLike) -> None:
        """Write the solution to a `.rgs` file, for `load_solution`."""
        from .saved.writing import save_solution

        save_solution(self, path)

    @cached_property
    def _tally(self) -> Tally:
        return tally(self._store, self._labels)

    @cached_property
    def _solved(self) -> GraphLabels:
        return GraphLabels(self._store, self._labels)

    def _positions(self, indices: Iterable[int]) -> list[Position]:
        """Return the positions with these numbers in the graph. A file numbers them otherwise."""
        store = self._solved.store
        whole = Solution(store, self._solved.labels)
        return [Position(whole, store.states[index], index) for index in indices]

    def _number(self, state: State) -> int | None:
        """Return where a stored state's label is."""
        return self._store.states.find(state)

    def _label(self, state: State) -> Worth:
        return self._labels[self[state]._index]

    def _find(self, state: State) -> int | None:
        if type(state) is type(self.state) and state == self.state:
            return self._index
        index = self._number(state)
        if index is None and self._rules.symmetry:
            try:
                return self._number(self._rules.canonical(state))
            except RulesError:  # the rules owe nothing to what is not a state
                return None
        return index

    def _successors(self, index: int) -> Callable[[State], int | None]:
        """Return a function that numbers the stored states one move on from state `index`."""
        # Following moves spares a huge graph from building its table of states again.
        return {self._store.states[to]: to for to in self._store.successors(index)}.get
