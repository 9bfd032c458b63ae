"""`Position`: what best play makes of one state, and the moves that lead on from it."""

from functools import cached_property
from typing import NamedTuple

import networkx as nx

from ..graphs.board import Board
from ..graphs.errors import RulesError, brief
from ..graphs.game import MAX, MIN, Move, Payoff, State
from ..graphs.locate import place_of_move
from ..graphs.rules import Rules
from ..graphs.store.store import changed_rules
from ..graphs.support.text import number_text
from .display import ShowsItself
from .labels import (
    GraphLabelling,
    Labelling,
    Outcome,
    Worth,
    is_best,
    outcome_of,
    regret,
    steps_from,
)
from .strategy import strategy_graph
from .words import verdict


class Option(NamedTuple):
    """A legal move, as `Position.options` lists it."""

    move: Move
    """The move, as the rules give it."""
    position: "Position"
    """Where it leads."""
    value: Payoff
    """The value of the state that it is played from, if it is played."""
    distance: int | None
    """That state's distance if it is played, counting this move."""
    best: bool
    """Whether it is among the best moves."""

    @property
    def verdict(self) -> str:
        """Its value and distance in words, such as "A wins in 3"."""
        return verdict(labelling_of(self.position).rules, self.value, self.distance)


class Position(ShowsItself):
    """What best play makes of one state. `solution[state]` gives one.

    Two positions are equal if they are the same state of the same solution.

    Examples:
        >>> import retrograph as rg
        >>> position = rg.solve(rg.load_game("line")).after("right", "left")
        >>> position.label, position.verdict
        ('2,3,A', 'A wins in 1')
        >>> [(option.move, option.value, option.best) for option in position.options]
        [('right', 1, True), ('left', -1, False)]
    """

    state: State
    """The state, in the orientation in which it was asked for or reached."""
    value: Payoff
    """The payoff to MAX under best play."""
    distance: int | None
    """The plies to a finished state under best play, or None if play never gets there."""

    def __init__(self, labelling: Labelling, state: State, index: int) -> None:
        self._labelling, self._index = labelling, index
        self.state = state
        self.value, self.distance = labelling.worth(index)

    @property
    def turn(self) -> int:
        """Who moves: `MAX` or `MIN`."""
        return self._examined[0]

    @property
    def mover(self) -> str:
        """The name of the player who moves."""
        return self._rules.players[self.turn]

    @property
    def outcome(self) -> Outcome:
        """What the value means for the mover: "win", "loss" or "draw"."""
        return outcome_of(self.value, self.turn)

    @property
    def winner(self) -> str | None:
        """The winner's name, or None in a draw."""
        if self.value == 0:
            return None
        return self._rules.players[MAX if self.value > 0 else MIN]

    @property
    def verdict(self) -> str:
        """The value and the distance in words, such as "A wins in 3"."""
        return verdict(self._rules, self.value, self.distance)

    @property
    def label(self) -> str:
        """The state as one line of text."""
        return self._rules.label(self.state)

    @property
    def picture(self) -> Board | None:
        """The board as rows of cell texts, or None if the game has none."""
        return self._rules.picture(self.state)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, in the order of the rules. A finished state has none."""
        return tuple(move for move, _ in self._examined[2])

    @property
    def options(self) -> list[Option]:
        """An `Option` for each legal move, best first."""
        rules, turn = self._rules, self.turn
        return sorted(self._options, key=lambda one: regret(rules, turn, (one.value, one.distance)))

    @property
    def best_moves(self) -> tuple[Move, ...]:
        """The moves that keep the value and the distance; if the value and `endless` are both 0,
        all that keep the value."""
        return tuple(option.move for option in self._options if option.best)

    @property
    def move_values(self) -> dict[Move, Worth]:
        """Every legal move, best first, to the `(value, distance)` that it gives this state."""
        try:
            return {option.move: (option.value, option.distance) for option in self.options}
        except TypeError:
            raise RulesError(
                f"A move from {brief(self.state)} is not hashable. Use tuples for lists."
            ) from None

    @property
    def line(self) -> list[tuple[Move, State]]:
        """The `(move, state)` pairs of best play, to the finish or to the first repeat."""
        line, seen = [], {self.state}
        position = Position(self._labelling, self.state, self._index)  # self would keep them all
        while options := position.options:
            position = options[0].position
            line.append((options[0].move, position.state))
            if position.state in seen:
                break
            seen.add(position.state)
        return line

    @property
    def line_labels(self) -> list[str]:
        """The moves of `line`, as text."""
        return self._rules.move_labels(self.state, self.line)

    def move_label(self, move: Move) -> str:
        """Return one of this state's moves as text."""
        return self._rules.move_label(self.state, move)

    def after(self, *moves: Move) -> "Position":
        """Return the position that some moves reach from this one.

        Args:
            *moves: Each is a move, or its label. A tuple such as (2, 3) may be given as "2,3".

        Raises:
            InputError: A move is not legal where it is played, or two moves there have its label.
        """
        position = self
        for move in moves:
            position = position._after_one(move)
        return position

    def strategy(self, player: int | None = None) -> nx.DiGraph:
        """Return how a player gets this position's value, whatever the other one does.

        It has one best move wherever that player moves, and every move elsewhere. It is kept small
        by running into states that it already has, but need not be the smallest. With symmetry its
        nodes are canonical. In a relative game they are `(state, player)`, and MAX moves first.

        Args:
            player: `MAX` or `MIN`. By default the winner, or in a draw the mover.

        Returns:
            A digraph for `draw` and `export`. Its nodes carry `turn`, `value`, `outcome`, and any
            `distance` and `result`. Its edges carry `moves` and `best`.

        Raises:
            InputError: `player` is neither of the two.
            TooLargeError: The strategy outgrows the memory available.

        Examples:
            >>> import retrograph as rg
            >>> list(rg.solve(rg.load_game("line")).strategy().edges(data="moves"))[0]
            ((1, 4, 'A'), (2, 4, 'B'), ('right',))
        """
        if player is None:
            player = self.turn if self.value == 0 else MAX if self.value > 0 else MIN
        return strategy_graph(self._labelling, self.state, self._index, player)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return labelling_of(other).rules is self._rules and other.state == self.state

    def __hash__(self) -> int:
        return hash(self.state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: value {self.value}, distance {self.distance}>"

    def _after_one(self, move: Move) -> "Position":
        moves = self._examined[2]
        place = place_of_move(self._rules, self.state, moves, move)
        (step,) = steps_from(self._labelling, self.state, self._index, [moves[place]])
        self._labelling.confirm(step.child, step.target)
        return Position(self._labelling, step.child, step.target)

    @property
    def _rules(self) -> Rules:
        return self._labelling.rules

    @cached_property
    def _examined(self) -> tuple[int, Payoff | None, list[tuple[Move, State]]]:
        answers = self._rules.examine_again(self.state)
        if (answers[1] is None) == (self.distance == 0):  # it has finished, or begun, since
            raise changed_rules(self.state)
        return answers

    @cached_property
    def _options(self) -> list[Option]:
        """In the order of the rules."""
        labelling, worth = self._labelling, (self.value, self.distance)
        return [
            Option(
                step.move,
                Position(labelling, step.child, step.target),
                *step.worth,
                is_best(self._rules, worth, step.worth),
            )
            for step in steps_from(labelling, self.state, self._index, self._examined[2])
        ]


def labelling_of(position: Position) -> Labelling:
    """Return what a position reads from. It is no attribute, since those are promised to users."""
    return position._labelling  # noqa: SLF001


def option_rows(position: Position) -> list[tuple[str, str, str, str]]:
    """Return a position's options as the terminal and notebooks list them."""
    return [
        (
            position.move_label(option.move),
            number_text(option.value, signed=True),
            option.verdict,
            "best" if option.best else "",
        )
        for option in position.options
    ]


def state_of(at: State | Position) -> State:
    """Return the state that an option `at` names."""
    return at.state if isinstance(at, Position) else at


def position_at(solved: GraphLabelling, index: int) -> Position:
    """Return the position that has this number in the graph."""
    return Position(solved, solved.store.states[index], index)
