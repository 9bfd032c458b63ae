"""What solving finds for every state, and the one protocol through which that is read.

A state's *worth* is its value and its distance. A *labelling* gives every state of a game one.
Each method of solving gives its answer as `Worths`, which a `GraphLabelling` joins to the states.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, TypeAlias, cast

from ..graphs.errors import RulesError, UnknownStateError, brief
from ..graphs.game import MAX, MIN, Move, Payoff, State
from ..graphs.graph import GameGraph
from ..graphs.kernels.arrays import Array
from ..graphs.rules import Rules
from ..graphs.store.arena import Arena
from ..graphs.store.kinds import is_finished, side_of
from ..graphs.store.store import Store, changed_rules
from ..graphs.support.bounded import is_unsettled, sign_of
from ..graphs.support.output import PathLike
from ..graphs.support.types import Fields

Worth: TypeAlias = tuple[Payoff, int | None]
Outcome: TypeAlias = Literal["win", "loss", "draw", "unsettled"]
Asked: TypeAlias = Literal["sample", "all", "none"]  # the states that `verify` asks the rules about


class Stakes(NamedTuple):
    """Marks a game with chance. It has the two payoffs, if best play always ends in one of them."""

    loss: Payoff | None = None
    win: Payoff | None = None


class Worths(Protocol):
    """What a method of solving finds: a worth for each node of an arena."""

    @property
    def ranks(self) -> Array:
        """A small number for each node, which settles the sign of its value."""

    @property
    def stakes(self) -> Stakes | None:
        """None for a game without chance."""

    @property
    def tolerance(self) -> float:
        """The share of the payoffs' range that a value may be out by."""

    def __getitem__(self, index: int) -> Worth: ...

    def signs(self) -> Array:
        """Return the sign of each rank."""

    def is_best(self, rules: Rules, turn: int, source: int, target: int) -> bool: ...

    def unsettled(self, arena: Arena) -> int:
        """Return how many nodes are proved neither won, lost nor drawn."""

    def attributes(self, index: int) -> dict[str, Payoff]:
        """Return what a graph's node says of its worth, beside the value."""


class Tally(NamedTuple):
    """Counts over all states. Wins and losses are the mover's."""

    states: int
    moves: int
    terminal: int
    wins: int
    losses: int
    draws: int

    @property
    def unsettled(self) -> int:
        return self.states - self.wins - self.losses - self.draws


class Numbering(Protocol):
    """The states of a game, each with a number."""

    @property
    def rules(self) -> Rules: ...

    @property
    def start(self) -> int:
        """The number of the start."""

    def find(self, state: State) -> int | None:
        """Return the number of a state as it is stored: with symmetry, a canonical one."""


class Labelling(Numbering, Protocol):
    """A solved game, in memory or in a file. Each kind numbers the states in its own way."""

    @property
    def tally(self) -> Tally: ...

    @property
    def stakes(self) -> Stakes | None:
        """None for a game without chance."""

    @property
    def engine(self) -> str | None:
        """What expanded the game, if that is known."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[State]: ...

    def listed(self) -> "Labelling":
        """Return one that gives the `state` of a number, and iterates in the order of those."""

    def state(self, index: int) -> State: ...

    def values(self) -> Sequence[Payoff]:
        """Return in rising order the values that states may have. With chance, the payoffs."""

    def worth(self, index: int) -> Worth: ...

    def is_best_move(self, turn: int, source: int, target: int) -> bool: ...

    def successors(self, index: int) -> Callable[[State], int | None]:
        """Return a `find` that need only know the states one move on from this one."""

    def confirm(self, state: State, index: int) -> None:
        """Raise if the rules may have changed, and do not now give this state its worth."""

    def in_memory(self) -> "GraphLabelling":
        """Return the whole graph with its worths. That may mean expanding the game again."""

    def close(self) -> None:
        """Let go of any file."""


class Tiered(Protocol):
    """What a labelling that was solved tier by tier does by itself, without the whole graph."""

    def verify(self, asked: Asked) -> None: ...

    def save(self, path: PathLike) -> None: ...


def as_tiered(labelling: Labelling) -> Tiered | None:
    return cast(Tiered, labelling) if getattr(labelling, "has_tiers", False) else None


class Step(NamedTuple):
    """A move, where it leads, and the worth that it gives the state that it is played from."""

    move: Move
    child: State
    target: int  # the child's number
    worth: Worth


def outcome_of(value: Payoff, turn: int) -> Outcome:
    """Return what a payoff to MAX means for the mover, or at a chance state for MAX."""
    if is_unsettled(value):
        return "unsettled"
    sign = sign_of(value)
    return "draw" if sign == 0 else "win" if (sign < 0) == (turn == MIN) else "loss"


def hurries(turn: int, value: Payoff, endless: Payoff) -> bool:
    """Return whether a player wants a game of this value to finish soon, rather than late."""
    lean = value if value == endless else 1 if value > endless else -1
    return lean == 0 or turn == (MAX if lean > 0 else MIN)


def backed_up(rules: Rules, child: Worth) -> Worth:
    """Return the worth that a state has if it moves to a state with this one."""
    value, distance = child
    return 0 - value if rules.relative else value, None if distance is None else distance + 1


def is_best(rules: Rules, state: Worth, move: Worth) -> bool:
    """Return whether a move that would give a state the worth `move` is among its best."""
    if rules.is_puzzle and state[0] <= 0:
        return False
    return move == state or move[0] == state[0] == rules.endless == 0


def shown(rules: Rules, worth: Worth) -> Worth:
    """Return a worth as users see it. A puzzle has no distance where it cannot be solved."""
    return (worth[0], None) if rules.is_puzzle and worth[0] <= 0 else worth


def regret(rules: Rules, turn: int, move: Worth) -> tuple[Payoff, float]:
    """Return a key that sorts a player's moves best first, by the worths that they give."""
    value, plies = move[0], math.inf if move[1] is None else move[1]
    loss = value if turn == MIN else -value
    return loss, plies if hurries(turn, value, rules.endless) else -plies


def values_of(payoffs: Iterable[Payoff | None], game: Arena | Rules) -> list[Payoff]:
    """Return every value that a state of a game without chance can have, in rising order."""
    given = [payoff for payoff in payoffs if payoff is not None]
    mirrored = [0 - payoff for payoff in given] if game.relative else []
    return sorted({*given, *mirrored, game.endless})


def index_of(labelling: Numbering, state: State) -> int | None:
    """Return the number of a state in any orientation, or None if the game does not have it."""
    rules = labelling.rules
    try:
        state = rules.freeze(state)
    except RulesError:  # the rules owe nothing to what is not a state
        return None
    if type(state) is type(rules.start) and state == rules.start:
        return labelling.start
    index = labelling.find(state)
    if index is None and rules.symmetry:
        try:
            return labelling.find(rules.canonical(state))
        except RulesError:
            return None
    return index


def confirmed_index(labelling: Labelling, state: State) -> int:
    """Return the number of a state that the caller names, once its worth can be trusted."""
    if (index := index_of(labelling, state)) is None:
        remedy = "To solve from a state that the start does not reach, yield it from roots()."
        if isinstance(state, str) and not isinstance(labelling.rules.start, str):
            remedy = "To find a state by its label, use the solution's at(label)."
        raise UnknownStateError(f"{brief(state)} is not a state of this game. {remedy}")
    labelling.confirm(labelling.rules.freeze(state), index)
    return index


def confirmed_worth(labelling: Labelling, state: State) -> Worth:
    return labelling.worth(confirmed_index(labelling, state))


def steps_from(
    labelling: Labelling, state: State, index: int, moves: Iterable[tuple[Move, State]]
) -> Iterator[Step]:
    """Yield what each of a state's moves is worth, in that state's orientation."""
    rules, index_after = labelling.rules, labelling.successors(index)
    for move, child in moves:
        if (target := index_after(rules.representative(child))) is None:
            raise changed_rules(state)
        yield Step(move, child, target, backed_up(rules, labelling.worth(target)))


@dataclass(eq=False, repr=False)
class GraphLabelling:
    """The `Labelling` of a graph in memory. It also gives a `GameGraph` its solved attributes."""

    store: Store
    worths: Worths
    start = 0

    @property
    def rules(self) -> Rules:
        return self.store.rules

    @property
    def engine(self) -> str | None:
        return self.store.engine

    @cached_property
    def tally(self) -> Tally:
        store, count = self.store, len(self.store)
        arrays = store.kinds, self.worths.ranks, self.worths.signs()
        blocks = store.workers().run(_count, 0, count, *arrays)
        terminal, wins, losses = map(sum, zip(*blocks, strict=True))
        draws = count - wins - losses - self.worths.unsettled(store)
        return Tally(count, len(store.targets), terminal, wins, losses, draws)

    @property
    def stakes(self) -> Stakes | None:
        return self.worths.stakes

    def __len__(self) -> int:
        return len(self.store)

    def __iter__(self) -> Iterator[State]:
        return iter(self.store.states)

    def find(self, state: State) -> int | None:
        return self.store.states.find(state)

    def listed(self) -> "GraphLabelling":
        return self

    def state(self, index: int) -> State:
        return self.store.states[index]

    def values(self) -> Sequence[Payoff]:
        return values_of(self.store.payoffs, self.store)

    def worth(self, index: int) -> Worth:
        return self.worths[index]

    def successors(self, index: int) -> Callable[[State], int | None]:
        # Following moves spares a huge graph from building its table of states again.
        return {self.store.states[to]: to for to in self.store.successors(index)}.get

    def confirm(self, state: State, index: int) -> None:
        pass  # these very rules have just given it

    def in_memory(self) -> "GraphLabelling":
        return self

    def close(self) -> None:
        pass

    def graph(self) -> GameGraph:
        return GameGraph(self.store, self)

    def node_attributes(self, index: int) -> Fields:
        value, distance = self.worths[index]
        outcome = outcome_of(value, self.store.turn(index))
        found = {"value": value, "outcome": outcome, **self.worths.attributes(index)}
        if shown(self.rules, (value, distance))[1] is None:
            found.pop("distance", None)
        return found

    def is_best(self, source: int, target: int) -> bool:
        return self.is_best_move(self.store.turn(source), source, target)

    def is_best_move(self, turn: int, source: int, target: int) -> bool:
        return self.worths.is_best(self.rules, turn, source, target)


def _count(start: int, stop: int, kinds: Array, ranks: Array, signs: Array) -> tuple[int, int, int]:
    """Return how many of these states are finished, won and lost. `signs` has each rank's."""
    terminal = wins = losses = 0
    for state in range(start, stop):
        for_mover = signs[ranks[state]] * side_of(kinds[state])
        terminal += is_finished(kinds[state])
        wins += for_mover > 0
        losses += for_mover < 0
    return terminal, wins, losses
