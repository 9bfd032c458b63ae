"""The interface that a game's rules implement."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from inspect import isfunction
from itertools import chain
from typing import Any, Final, Self, TypeAlias

from .errors import RulesError, no_such_label
from .seeking import labelled, reachable
from .support.parts import steady_text
from .support.types import Fields

MAX: Final = 0
MIN: Final = 1
CHANCE: Final = 2

State: TypeAlias = Any  # any plain data but None
Move: TypeAlias = Any  # any hashable value
Payoff: TypeAlias = float  # any real number or ±inf; ints and fractions stay exact
Rows: TypeAlias = Sequence[Sequence[str]]


class Game:
    """The rules of a two-player, zero-sum game with nothing hidden, or of a puzzle for one.

    Write `start` and `moves`, and either write `turn`, set `relative`, or name one of `players`.

    Examples:
        >>> import retrograph as rg
        >>> class TakeAway(rg.Game):
        ...     relative = True
        ...     stuck = "loss"
        ...     def start(self):
        ...         return 10
        ...     def moves(self, state):
        ...         return [(take, state - take) for take in (1, 2, 3) if take <= state]
        >>> rg.solve(TakeAway()).best_moves
        (2,)
    """

    relative: bool = False
    """Every state is seen by its mover, who is MAX there, and each move negates the value."""

    stuck: str | None = None
    """What a mover with no result and no move gets: "loss", "win", "draw", or None for an error.
    In a puzzle, None is a loss."""

    endless: Payoff = 0
    """The payoff to MAX if play never ends. In a puzzle it is -1, unless it is given."""

    scored: bool = False
    """Results and estimates share one scale. Otherwise no estimate outranks a win."""

    _arguments: tuple[tuple[Any, ...], Fields]

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        game = super().__new__(cls)
        object.__setattr__(game, "_arguments", (arguments, keywords))  # for saved solutions
        return game

    def __init__(self) -> None:
        pass

    @cached_property
    def players(self) -> Sequence[str]:
        """The names of MAX and MIN. A game with one name is a puzzle."""
        return ("mover", "opponent") if self.relative else ("MAX", "MIN")

    def start(self) -> State:
        """Return the first state: any plain data but None."""
        raise RulesError(f"{type(self).__name__} needs start(self), which returns the first state.")

    def moves(self, state: State) -> Iterable[tuple[Move, State]]:
        """Yield `(move, next_state)` pairs, in the order that searches and pictures use."""
        raise RulesError(
            f"{type(self).__name__} needs moves(self, state), which yields (move, next_state)."
        )

    def turn(self, state: State) -> int:
        """Return who moves: `MAX`, `MIN`, or `CHANCE` for dice. Turns need not alternate."""
        if self.relative or len(self.players) == 1:
            return MAX
        raise RulesError(
            f"{type(self).__name__} needs turn(self, state), which returns rg.MAX or rg.MIN. "
            "If states do not say whose turn it is, set relative = True."
        )

    def result(self, state: State) -> Payoff | None:
        """Return the payoff to MAX, or None while play goes on. Asked before `moves`."""
        return None

    def odds(self, state: State, move: Move) -> float:
        """Return an outcome's weight at a chance state. Weights are divided by their sum."""
        return 1

    def state_key(self, state: State) -> Hashable:
        """Return what tells states apart, if they carry more than that, such as their history."""
        return state

    def roots(self) -> Iterable[State]:
        """Yield further states to expand from, such as every legal endgame position."""
        return ()

    def canonical(self, state: State) -> State:
        """Return one representative of the state's symmetry class."""
        return state

    def tier(self, state: State) -> int:
        """Return an integer that no move lowers, such as the men placed, for solving from disk."""
        return 0

    def parts(self, state: State) -> Iterable[State]:
        """Yield the states whose sum this one is, such as its heaps, for `grundy`."""
        return [state]

    def evaluate(self, state: State) -> Payoff:
        """Return an estimate for MAX, where a search is cut off."""
        return 0

    def working(self, state: State) -> str | None:
        """Return how the estimate comes about, such as "6 − 5 = 1", for pictures to show."""
        return None

    def label(self, state: State) -> str:
        """Return the state as one line of text: by default its `str`, with any sets in order."""
        return steady_text(state)

    def parse(self, text: str) -> State:
        """Return the state with this label. Unless overridden, it is sought among the labels."""

        def children(state: State) -> list[State]:
            finished = self.result(state) is not None
            return [] if finished else [child for _, child in self.moves(state)]

        def key(state: State) -> str:
            return steady_text(self.state_key(state), repr) + self.label(state)

        states = reachable(chain([self.start()], self.roots()), children, key)
        if (state := labelled(text, states, self, self.label)) is None:
            raise no_such_label(text, self.label(self.start()))
        return state

    def move_label(self, state: State, move: Move) -> str:
        """Return a move as text."""
        return steady_text(move)

    def picture(self, state: State) -> Rows | None:
        """Return rows of cell texts, or a `Board`, or None to show only the label."""
        return None


def arguments_of(game: Game) -> tuple[tuple[Any, ...], Fields]:
    """Return the positional and the keyword arguments that a game was made with."""
    return game._arguments  # noqa: SLF001


def speaks_of_chance(game: Game) -> bool:
    """Return whether a game's code names `CHANCE`. A game can have chance without that."""
    return _speaks_of_chance(type(game))  # type: ignore[arg-type]


@lru_cache(maxsize=100)
def _speaks_of_chance(game: type) -> bool:
    classes = game.__mro__[: game.__mro__.index(Game)]
    methods = (member for kind in classes for member in vars(kind).values() if isfunction(member))
    return any("CHANCE" in method.__code__.co_names for method in methods)


def overrides(game: Game, method: str) -> bool:
    """Return whether the game replaces one of `Game`'s default methods."""
    return getattr(getattr(game, method), "__func__", None) is not getattr(Game, method)


def has_parts(game: Game) -> bool:
    """Return whether the game says what its states are sums of. It may use the name otherwise."""
    return overrides(game, "parts") and callable(game.parts)


def sets(game: Game, attribute: str) -> bool:
    """Return whether the game gives an attribute itself, even if only its default."""
    owners = game, *(kind for kind in type(game).__mro__ if kind is not Game)
    return any(attribute in vars(owner) for owner in owners)
