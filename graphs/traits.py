"""What a game says of itself beyond its rules, so that nobody has to ask what kind it is."""

from collections.abc import Callable
from typing import Any, TypeAlias

from .game import Game, Payoff, State, overrides, speaks_of_chance
from .seeking import Aliased
from .support.types import Fields

Converter: TypeAlias = Callable[[Any], Any]  # of plain data, to what JSON can hold or back


class Traits(Aliased):
    """The defaults are those of a user's own rules. The games that we make inherit from it.

    It is no part of `Game`, where its names could collide with those in users' rules.
    """

    is_data = False  # whether `origin` holds the whole game
    has_dice = False  # whether any of its states is chance's
    has_unknowns = False  # whether any of its leaves has no value given
    is_tree = False  # whether it was written as one
    compilable = True  # whether it has rules of its own that could be compiled
    has_attributes = False  # whether its states and moves came with any
    reduced = False  # whether its states are already one for each symmetry class
    numbers_moves = False  # whether a move that is an integer only counts the branches
    names_moves_by_target = False  # whether that is what a move with no name is called
    leaves_are_estimates = False  # whether finite results stand for estimates, as in textbooks
    names_nodes = False  # whether a search's nodes go by their states' labels
    has_ids = False  # whether its states and moves are names already, which a graph file keeps
    labels_differ = True  # whether two states with one label are a fault
    most_states: int | None = None  # that are expanded, unless the caller allows more
    assumed = ""  # a line for the answer, if a default decides who moves

    @property
    def has_keys(self) -> bool:
        """Whether its states can be kept on disk, as another library's cannot."""
        return self.compilable or self.is_data

    def has_estimates(self) -> bool:
        """Return whether an `evaluate` of the game's own has anything to say."""
        return True

    def payoff_range(self) -> tuple[Payoff, Payoff] | None:
        """Return the least and the most that a finished state can pay, if its source says."""
        return None

    def lacks_estimate(self, state: State) -> bool:
        """Return whether it has nothing to say of this state, and so gives 0."""
        return False

    def title(self, state: State) -> str | None:
        """Return what a search tree's picture shows above a state, if that is not its label."""
        return None

    def unknown_at(self, state: State) -> str | None:
        """Return the name of a leaf whose value is not given: "x" for `?x`, and "" for `?`."""
        return None

    def has_unknown_below(self, state: State) -> bool:
        return False

    def supposing(self, name: str, value: Payoff) -> Game:
        """Return the same game with a value for the unknown leaves of this name."""
        raise NotImplementedError

    def proves_period(self, period: int, first: int, count: int) -> bool:
        """Return whether a period must go on, if the first `count` values of the roots have it."""
        return False

    def graph_attributes(self) -> Fields:
        """Return the attributes that came with the whole game."""
        return {}

    def node_attributes(self, state: State) -> Fields:
        """Return a new dict of the attributes that came with a state, and mean nothing to us."""
        return {}

    def edge_attributes(self, source: State, target: State) -> Fields:
        """Return the same for an edge."""
        return {}

    def essence(self) -> Fields:
        """Return the attributes that make it the game that it is, without any caches."""
        return vars(self)

    def origin(self, encode: Converter) -> Fields | None:
        """Return what a saved solution needs to make the game again, or None if that is code."""
        return None


def has_chance(game: Game) -> bool:
    """Return whether a game is known to have chance, before any of its states is looked at."""
    return (
        game.has_dice if isinstance(game, Traits) else not game.relative and speaks_of_chance(game)
    )


def traits_of(game: Game) -> Traits:
    return game if isinstance(game, Traits) else Traits()


def has_estimates(game: Game) -> bool:
    return overrides(game, "evaluate") and traits_of(game).has_estimates()
