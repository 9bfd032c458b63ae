"""`Position`: what best play makes of one state, and the moves that lead on from it."""

from functools import cached_property
from typing import NamedTuple

import networkx as nx

from ..graphs.board import Board
from ..graphs.errors import InputError, RulesError, brief
from ..graphs.game import CHANCE, MAX, MIN, Move, Payoff, State
from ..graphs.locate import place_of_move
from ..graphs.rules import Answers, Rules
from ..graphs.store.store import changed_rules
from ..graphs.support.bounded import bounds_of, sign_of
from ..graphs.support.text import short_text
from ..graphs.support.types import Fields
from .display import ShowsItself
from .labels import (
    Labelling,
    Outcome,
    Worth,
    outcome_of,
    regret,
    shown,
    steps_from,
)
from .strategy import strategy_graph
from .words import best_play, chance_text, headline, verdict, win_chance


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
        labelling = labelling_of(self.position)
        if labelling.stakes is not None:
            return self.position.verdict
        return verdict(labelling.rules, self.value, self.distance)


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

    value: Payoff
    """The payoff to MAX under best play. With chance it is the expected payoff: a `Fraction` if it
    is exact, and otherwise the middle of `bounds`."""
    distance: int | None
    """The plies to a finished state under best play, or None if play never gets there. A game with
    chance has none. In a puzzle it is the length of the shortest solution, if there is one."""

    def __init__(self, labelling: Labelling, state: State, index: int) -> None:
        self._labelling, self._index = labelling, index
        self._state = labelling.rules.freeze(state)
        self.value, self.distance = shown(labelling.rules, labelling.worth(index))

    @property
    def state(self) -> State:
        """The state, in the orientation in which it was asked for or reached."""
        return self._rules.thaw(self._state)

    @property
    def bounds(self) -> tuple[Payoff, Payoff]:
        """A low and a high that are proved to hold the value. Where it is exact, both are it."""
        return bounds_of(self.value)

    @property
    def win_chance(self) -> Payoff | None:
        """MAX's chance of winning, in a game with chance whose best play always ends in one of two
        payoffs, a win and a loss. Otherwise None."""
        return win_chance(self.value, self._labelling.stakes)

    @property
    def probabilities(self) -> dict[Move, Payoff]:
        """At a chance state, each outcome's probability. Elsewhere it is empty."""
        moves = self.moves if self.turn == CHANCE else ()
        return dict(zip(moves, self._rules.chances(self._state, moves), strict=True))

    @property
    def turn(self) -> int:
        """Who moves: `MAX`, `MIN` or `CHANCE`."""
        return self._examined[0]

    @property
    def mover(self) -> str:
        """The name of the player who moves."""
        return self._rules.mover(self.turn)

    @property
    def outcome(self) -> Outcome:
        """What the value means for the mover, or at a chance state for MAX: "win", "loss" or
        "draw". With chance it is "unsettled" where `bounds` prove none of them."""
        return outcome_of(self.value, self.turn)

    @property
    def winner(self) -> str | None:
        """The winner's name. It is None for a draw, if unsettled, and in an unsolvable puzzle."""
        return self._rules.winner(sign_of(self.value))

    @property
    def verdict(self) -> str:
        """The value and the distance in words, such as "A wins in 3"."""
        if self._labelling.stakes is not None and not self.moves:
            return verdict(self._rules, self.value, 0)
        return verdict(self._rules, self.value, self.distance, self._labelling.stakes)

    @property
    def label(self) -> str:
        """The state as one line of text."""
        return self._rules.label(self._state)

    @property
    def picture(self) -> Board | None:
        """The board as rows of cell texts, or None if the game has none."""
        return self._rules.picture(self._state)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, in the order of the rules. A finished state has none."""
        return tuple(move for move, _ in self._examined[2])

    @property
    def options(self) -> list[Option]:
        """An `Option` for each legal move, best first. Outcomes keep the order of the rules."""
        rules, turn = self._rules, self.turn

        def key(one: Option) -> tuple[bool, tuple[Payoff, float]]:
            return not one.best, regret(rules, turn, (one.value, one.distance))

        return sorted(self._options, key=key) if turn != CHANCE else list(self._options)

    @property
    def best_moves(self) -> tuple[Move, ...]:
        """The moves that keep the value and the distance; if the value and `endless` are both 0,
        all that keep the value. With chance, any choice among them secures the mover's bound."""
        return tuple(option.move for option in self._options if option.best)

    @property
    def move_values(self) -> dict[Move, Worth]:
        """Every legal move, best first, to the `(value, distance)` that it gives this state."""
        try:
            return {option.move: (option.value, option.distance) for option in self.options}
        except TypeError:
            raise RulesError(
                f"A move from {brief(self._state)} is not hashable. Use tuples for lists."
            ) from None

    @property
    def line(self) -> list[tuple[Move, State]]:
        """The `(move, state)` pairs of best play, to the finish, a chance state or a repeat."""
        line, seen = [], {self._state}
        position = Position(self._labelling, self._state, self._index)  # self would keep them all
        while position.turn != CHANCE and (options := position.options):
            if self._rules.is_puzzle and not options[0].best:
                break
            position = options[0].position
            line.append((options[0].move, position.state))
            if position._state in seen:  # noqa: SLF001
                break
            seen.add(position._state)  # noqa: SLF001
        return line

    @property
    def line_labels(self) -> list[str]:
        """The moves of `line`, as text."""
        return self._rules.move_labels(self._state, self.line)

    def move_label(self, move: Move) -> str:
        """Return one of this state's moves as text."""
        return self._rules.move_label(self._state, move)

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
        if self._rules.is_puzzle:
            if player == MIN:
                raise InputError("A puzzle has only one player. Leave out player.")
            if self.value <= 0 and self._labelling.stakes is None:
                raise InputError(
                    f"{brief(self.label)} cannot be solved, so it has no strategy. Ask for that of "
                    "a state that can."
                )
            player = MAX if player is None else player
        if player is None:
            sign = sign_of(self.value)
            player = MIN if sign < 0 or (sign == 0 and self.turn == MIN) else MAX
        return strategy_graph(self._labelling, self._state, self._index, player)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return labelling_of(other).rules is self._rules and other._state == self._state

    def __hash__(self) -> int:
        return hash(self._state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: value {self.value}, distance {self.distance}>"

    def _after_one(self, move: Move) -> "Position":
        moves = self._examined[2]
        place = place_of_move(self._rules, self._state, moves, move)
        (step,) = steps_from(self._labelling, self._state, self._index, [moves[place]])
        self._labelling.confirm(step.child, step.target)
        return Position(self._labelling, step.child, step.target)

    @property
    def _rules(self) -> Rules:
        return self._labelling.rules

    @cached_property
    def _examined(self) -> Answers:
        answers = self._rules.examine_again(self._state)
        # It has finished, or begun.
        has_changed = (answers[1] is None) == (self._labelling.worth(self._index)[1] == 0)
        if has_changed and self._labelling.stakes is None:
            raise changed_rules(self._state)
        return answers

    @cached_property
    def _options(self) -> list[Option]:
        """In the order of the rules."""
        labelling = self._labelling
        return [
            Option(
                step.move,
                Position(labelling, step.child, step.target),
                *shown(labelling.rules, step.worth),
                labelling.is_best_move(self.turn, self._index, step.target),
            )
            for step in steps_from(labelling, self._state, self._index, self._examined[2])
        ]


def labelling_of(position: Position) -> Labelling:
    """Return what a position reads from. It is no attribute, since those are promised to users."""
    return position._labelling  # noqa: SLF001


def option_rows(position: Position) -> list[tuple[str, str, str, str]]:
    """Return a position's options as the terminal and notebooks list them."""
    chances = map(
        chance_text,
        labelling_of(position).rules.chances(position.state, position.moves)
        if position.turn == CHANCE
        else (),
    )
    labelling, options = labelling_of(position), position.options
    is_plain = labelling.rules.is_puzzle and all(one.value in (-1, 0, 1) for one in options)
    digits = 4 if labelling.stakes else 10
    return [
        (
            position.move_label(option.move),
            "" if is_plain else short_text(option.value, signed=True, digits=digits),
            option.verdict,
            "best" if option.best else next(chances, ""),
        )
        for option in options
    ]


def headline_of(position: Position) -> str:
    rules = labelling_of(position).rules
    return headline(rules, position.verdict, position.value, position.distance)


def options_heading(position: Position) -> str:
    subject = "Moves" if labelling_of(position).rules.is_puzzle else f"Moves for {position.mover}"
    subject = "Outcomes" if position.turn == CHANCE else subject
    return f"{subject} at {position.label}:"


def line_words(position: Position) -> list[str]:
    """Return the line of best play as a sentence, unless chance moves first."""
    if not (line := position.line):
        return []
    rules = labelling_of(position).rules
    goes_on = rules.examine(line[-1][1])[1] is None
    return [best_play(rules, rules.move_labels(position.state, line), goes_on)]


def chance_summary(position: Position) -> Fields:
    """Return what a summary has besides, in a game with chance."""
    from .chance.expectations import floats_around  # which a game without chance can start without

    (low, high), chance = position.bounds, position.win_chance
    summary: Fields = {"bounds": [floats_around(low)[0], floats_around(high)[1]]}
    summary["win_chance"] = None if chance is None else float(chance)
    summary["unsettled"] = labelling_of(position).tally.unsettled
    is_exact = low == high and not isinstance(low, float)
    return summary | {"fraction": str(low)} if is_exact else summary


def state_of(at: State | Position) -> State:
    """Return the state that an option `at` names."""
    return at.state if isinstance(at, Position) else at


def position_at(labelling: Labelling, index: int) -> Position:
    """Return the position that has this number in a labelling that is `listed`."""
    return Position(labelling, labelling.state(index), index)


def stored(position: Position) -> tuple[State, int]:
    """Return a position's state as graphs hold it, and its number."""
    return position._state, position._index  # noqa: SLF001
