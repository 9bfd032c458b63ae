"""Calls into a game's rules, with every answer checked against the contract of `Game`."""

import copy
import numbers
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from math import inf, nan
from typing import Any, TypeAlias, TypeVar

from .board import Board
from .errors import (
    CompileError,
    InputError,
    RetrographError,
    RulesError,
    UnknownStateError,
    brief,
    option,
)
from .freezing.forms import Keyed, StandIn, on_one_line
from .freezing.freezer import Freezer, KeyFreezer, is_changeable
from .game import CHANCE, MAX, MIN, Game, Move, Payoff, State, overrides, sets, speaks_of_chance
from .seeking import breadth_first
from .support.parts import steady_text, within
from .support.text import spelling_of
from .support.types import Fields
from .traits import traits_of

T = TypeVar("T")
Answers: TypeAlias = tuple[int, Payoff | None, list[tuple[Move, State]]]  # turn, result, moves

STUCK_PAYOFFS = {"loss": -1, "draw": 0, "win": 1}  # to the mover
MOST_MOVES = 5_000_000  # from one state; stops a `moves` that never ends
TIER_BITS = 56
NEVER = 2**30 - 1  # the most that CPython counts down from quickly
UNSURE = 6  # states whose children are searched for objects that call for a freezer
PAIRS = "moves must yield (move, next_state) pairs"


def as_payoff(value: object) -> Payoff | None:
    """Return a real number as a plain Python one, or None for a bool, NaN or anything else."""
    if type(value) is int:
        return value
    if isinstance(value, bool | complex) or not isinstance(value, numbers.Number) or value != value:
        return None
    return value.item() if hasattr(value, "item") else value  # type: ignore[return-value]


def shares(weights: Sequence[Payoff], exactly: bool = False) -> list[Payoff]:
    """Return each weight's share of their sum: as floats if one is a float, unless `exactly`."""
    from fractions import Fraction

    exact = list(map(Fraction, weights))
    total, kind = sum(exact), Fraction if exactly or all(map(is_exact, weights)) else float
    if total == 1 and all(map(spelling_of, weights)):  # so that they are shown as they were typed
        return list(weights)
    return [kind(weight / total) for weight in exact]  # type: ignore[misc]


def exact_float(number: Payoff) -> float:
    """Return the float that equals a number, or NaN."""
    with suppress(OverflowError):
        if float(number) == number:
            return float(number)
    return nan


def is_exact(number: Payoff) -> bool:
    return not isinstance(number, float)


def checked_range(ends: object) -> tuple[Payoff, Payoff] | None:
    """Return the option `payoff_range`, if it is given."""
    if ends is None:
        return None
    low, high = map(as_payoff, ends if isinstance(ends, Sequence) and len(ends) == 2 else "??")
    if low is None or high is None or low > high:
        raise InputError(
            f"{option('payoff_range')} cannot be {brief(ends)}. Give the least payoff and the most."
        )
    return low, high


def as_key(state: State) -> int | None:
    """Return the 64-bit integer that equals a state, as dict keys do, or None."""
    is_number: bool = type(state) is int or isinstance(state, numbers.Real)
    return int(state) if is_number and -(2**63) <= state < 2**63 and state % 1 == 0 else None


def require_integer(state: State) -> None:
    """Raise `CompileError` unless compiled rules could hold this state."""
    if type(state) is not int or as_key(state) is None:
        raise CompileError(
            f"The rules do not compile: states must be 64-bit integers, not {brief(state, 60)}."
        )


class Rules:
    """A game whose faults become `RulesError`s that show the state and the remedy."""

    def __init__(self, game: Game, symmetry: bool = False, tiered: bool = False) -> None:
        self.game = game
        self.symmetry = bool(symmetry)
        self.tiered = tiered and overrides(game, "tier")  # whether that is compiled too
        self.wants_results = False  # so that `result` is also compiled by itself
        self.evaluate: Callable[[State], Payoff] | None = None  # an estimate that is compiled too
        self.relative = bool(game.relative)
        if game.stuck not in (None, *STUCK_PAYOFFS):
            raise RulesError(f'stuck is {brief(game.stuck)}; use "loss", "win", "draw" or None.')
        names = game.players
        if isinstance(names, str) or not isinstance(names, Sequence) or len(names) not in (1, 2):
            raise RulesError(
                f'players is {brief(names)}; use two names, such as ("X", "O"), or for a puzzle '
                'one, such as ["solver"].'
            )
        self.names = tuple(map(str, names))
        self.players = self.names[0], self.names[-1]
        self.is_puzzle = len(names) == 1
        if self.is_puzzle and self.relative:
            raise RulesError("A puzzle has no opponent to hand the turn to. Leave out relative.")
        self.asks_turn = not self.relative and (overrides(game, "turn") or not self.is_puzzle)
        self._other_turn = MAX if self.is_puzzle else MIN
        self.stuck = game.stuck or ("loss" if self.is_puzzle else None)
        endless = -1 if self.is_puzzle and not sets(game, "endless") else as_payoff(game.endless)
        if endless is None or (self.relative and endless != 0):
            raise RulesError(
                f"endless is {brief(game.endless)}; use a number, and 0 in a relative game."
            )
        self.endless: Payoff = endless
        self.has_odds = not self.relative and overrides(game, "odds")
        if self.relative and overrides(game, "turn") and speaks_of_chance(game):
            raise RulesError("A relative game has no chance. Put the mover in the state instead.")
        self._has_plain_moves = not overrides(game, "move_label")
        self._sealed: Game | None = None
        self.goes_by_order = False  # whether the order of a set has been seen to matter
        self.spot_check: Callable[[State], int] | None = None  # gives the next `countdown`
        self.countdown = NEVER  # states to examine before that is called
        self.freezer: Freezer | None = None  # once states are seen to need one
        self.froze_late = False  # whether some that needed it may have been given out as they are
        self._unsure = UNSURE if traits_of(game).compilable else 0
        self._keyed: dict[State, State] = {}
        self._to_key: Iterator[State] | None = None
        self.start: State = None
        self.start = self._own_start = self.call(game.start)
        if overrides(game, "state_key"):
            self.freezer = KeyFreezer(game, self.start)
        elif self._unsure and _has_objects(self.start) and not self._is_steady_start():
            self.begin_freezing()
        self.start = self._checked_state(self.start, "start() returned")

    def begin_freezing(self) -> None:
        """This can be done at any time, since a state that cannot change is its own stand-in."""
        self.freezer = self.freezer or Freezer(self.game, self._own_start)

    def freeze(self, state: State) -> State:
        """Return a state as graphs hold it: itself, or if it can change, a hashable stand-in."""
        if isinstance(state, StandIn) or state is None:
            return state
        if self.freezer is None and is_state(state):
            return state
        return self.call((self.freezer or Freezer(self.game, self._own_start)).freeze, state)

    def thaw(self, state: State) -> State:
        """Return a state as the rules take it. They may change what they get for a stand-in."""
        if not isinstance(state, StandIn):
            return state
        self.begin_freezing()
        assert self.freezer
        if type(state) is Keyed and "state" not in vars(state):
            state = self._with_state(state)
        return self.freezer.thaw(state)

    def ask(self, method: Callable[..., T], state: State, *arguments: object) -> T:
        """Call user code that takes a state."""
        own = self.thaw(state)
        return self.call(lambda _: method(own, *arguments), state)

    def examine(self, state: State, thorough: bool = True, most: int | None = None) -> Answers:
        """Return a state's turn, result and moves. A stuck state has a result, like any finish.

        Unless `thorough`, only the first move is checked. That is for hot loops, which ask again
        if they trip over a later one. With `most` at 1, it only finds out whether there is a move.
        """
        game = self.game
        self.countdown -= 1
        if self.countdown < 0:
            self.countdown = NEVER
            self.countdown = self.spot_check(state) if self.spot_check else NEVER
        own = self.thaw(state) if isinstance(state, StandIn) else state
        try:
            result = game.result(own)
            turn = game.turn(own) if self.asks_turn else MAX
            if result is None:
                moves = game.moves(own)
                if moves is not None and self.freezer:
                    moves = self._frozen_moves(state, own, moves)
                pairs = [] if moves is None else [*islice(moves, most or MOST_MOVES)]
        except Exception as error:
            raise self._crash(error, state) from error
        # Small integers are unique, and True is not 1.
        if turn is not MAX and turn is not self._other_turn:
            turn = self._checked_turn(turn, state)
        if result is not None:
            return (
                turn,
                result if type(result) is int else self.checked_payoff(result, "result", state),
                [],
            )
        if not pairs:
            if moves is None:
                raise RulesError(f"moves({brief(state)}) returned None, but {PAIRS}.")
            return turn, self._stuck_payoff(turn, state), pairs
        is_odd = type(pairs[0]) is not tuple or state is None or len(pairs) == MOST_MOVES
        if thorough or is_odd or self._unsure:
            had_freezer = self.freezer
            self._check_moves(pairs, state)
            if self.freezer is not had_freezer:
                return self.examine(state, thorough, most)
        return turn, None, pairs

    def weights(self, state: State, moves: Iterable[Move]) -> list[Payoff]:
        """Return the odds of a chance state's outcomes."""
        weights = []
        for move in moves:
            given = self.ask(self.game.odds, state, move)
            if (weight := as_payoff(given)) is None or not 0 < weight < inf:
                raise RulesError(
                    f"At {brief(state)}, the outcome {brief(move, 40)} has odds {brief(given)}. "
                    "Use a finite number above 0, and never a bool. Leave out what cannot happen."
                )
            weights.append(weight)
        return weights

    def chances(self, state: State, moves: Iterable[Move]) -> list[Payoff]:
        """Return the probability of each of a chance state's outcomes."""
        return shares(self.weights(state, moves))

    def mover(self, turn: int) -> str:
        return "chance" if turn == CHANCE else self.players[turn]

    def winner(self, sign: int) -> str | None:
        """Return who wins at a value of this sign, if anybody."""
        if sign > 0:
            return self.players[MAX]
        return self.players[MIN] if sign and not self.is_puzzle else None

    def seal(self) -> None:
        """Remember the game's attributes as they are, now that there are answers for it."""
        with suppress(Exception):  # a game that cannot be copied is taken on trust
            sealed = copy.copy(self.game)
            own = vars(sealed)
            own.update({name: copy.copy(value) for name, value in own.items() if _is_small(value)})
            self._sealed = sealed

    def examine_again(self, state: State) -> Answers:
        """Examine a state, and raise if a change to the game since `seal` makes a difference."""
        answers = self.examine(state)
        if self._sealed is not None and (changed := _changed(vars(self._sealed), vars(self.game))):
            earlier = copy.copy(self)
            earlier.game = self._sealed
            if earlier.unordered(state) != self.unordered(state):
                raise RulesError(
                    f"The game was changed after it was solved ({changed}), so the answers at "
                    f"{brief(state)} are not those that were expanded. Make a new game for each "
                    "variant."
                )
        return answers

    def origin(self, at: State) -> State:
        """Return the state that a caller names, or for None the start."""
        if at is None:
            return self.start
        at = self.freeze(at) if self.freezer or traits_of(self.game).compilable else at
        if not is_state(at) or (isinstance(self.game, Container) and at not in self.game):
            raise UnknownStateError(f"{brief(at)} is not a state of this game. Name one that is.")
        return at

    def representative(self, state: State) -> State:
        """Return the state as the graph stores it: itself, or with symmetry its canonical form."""
        return self.canonical(state) if self.symmetry else state

    def canonical(self, state: State) -> State:
        """Return the state's canonical form, which must keep its turn and result."""
        image = self.image_of(state)
        if image == state:
            return state
        if not is_state(image):
            image = self._checked_state(image, f"canonical({brief(state)}) returned")
        for name in ("turn", "result") if self.asks_turn else ("result",):
            method = getattr(self.game, name)
            before, after = self.ask(method, state), self.ask(method, image)
            if before != after:
                raise RulesError(
                    f"canonical({brief(state)}) is {brief(image)}, which changes the "
                    f"{name} from {before} to {after}. It must keep the turn and the "
                    "result; to swap the players, use relative = True."
                )
        return image

    def image_of(self, state: State) -> State:
        """Return the state's canonical form, unchecked."""
        if self.freezer is None:
            return self.call(self.game.canonical, state)
        return self.freeze(self.ask(self.game.canonical, state))

    def estimate(self, state: State, evaluate: Callable[[State], Payoff] | None = None) -> Payoff:
        estimate = self.ask(evaluate or self.evaluate or self.game.evaluate, state)
        return self.checked_payoff(estimate, "evaluate", state)

    def tier(self, state: State) -> int:
        tier = self.ask(self.game.tier, state)
        is_whole = isinstance(tier, numbers.Integral) and not isinstance(tier, bool)
        if not is_whole or abs(tier) >> TIER_BITS:
            raise RulesError(
                f"tier({brief(state)}) returned {brief(tier)}. Return an int of at most "
                f"{TIER_BITS} bits, and not a bool."
            )
        return int(tier)

    def roots(self) -> Iterator[State]:
        """Yield the game's further roots."""
        roots = self.call(self.game.roots)
        if not isinstance(roots, Iterable):
            raise RulesError(f"roots() returned {brief(roots)}, but it must yield states.")
        if self.freezer:
            roots = map(self.freeze, roots)
        remaining = iter(roots.tolist() if hasattr(roots, "tolist") else roots)
        while block := self.call(lambda: list(islice(remaining, 1024))):
            if not is_state(tuple(block)) or any(root is None for root in block):
                for root in block:
                    yield self._checked_state(root, "roots() gave")
            else:
                yield from block

    def parts(self, state: State) -> list[State]:
        """Return the states whose sum this one is."""
        try:
            given = self.game.parts(self.thaw(state))
            parts = [None] if given is None else [*given]
        except Exception as error:
            raise self._crash(error, state) from error
        if self.freezer or None in parts or not is_state(tuple(parts)):
            return [self._checked_state(part, f"parts({brief(state)}) gave") for part in parts]
        return parts

    def labels(self, states: Sequence[State]) -> list[str]:
        """The same as `label` for each, with less to do between."""
        with suppress(Exception):  # which `label` then describes
            if self.freezer is None:
                return list(map(str, map(self.game.label, states)))
        return list(map(self.label, states))

    def label(self, state: State) -> str:
        text = str(self.ask(self.game.label, state))
        return on_one_line(text) if self.freezer and not overrides(self.game, "label") else text

    def move_label(self, state: State, move: Move) -> str:
        if self._has_plain_moves and type(move) in (int, str):
            return str(move)
        return str(self.ask(self.game.move_label, state, move))

    def move_labels(self, state: State, line: Iterable[tuple[Move, State]]) -> list[str]:
        """Return the names of the moves in a line of play from this state."""
        steps = pairwise([(None, state), *line])
        return [self.move_label(origin, move) for (_, origin), (move, _) in steps]

    def picture(self, state: State) -> Board | None:
        rows = self.ask(self.game.picture, state)
        if rows is None or isinstance(rows, Board):
            return rows
        if isinstance(rows, Iterable) and not isinstance(rows, str):
            rows = self.call(lambda _: list(rows or ()), state)
            if all(isinstance(row, Iterable) for row in rows):
                return Board(rows)
        raise RulesError(f"picture({brief(state)}) is {brief(rows)}; return rows of cell texts.")

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Call user code, whose first argument, if any, is the state to blame for a crash."""
        try:
            return function(*arguments)
        except Exception as error:
            raise self._crash(error, *arguments[:1]) from error

    def checked_payoff(self, value: object, method: str, state: State) -> Payoff:
        payoff = as_payoff(value)
        if payoff is None:
            raise RulesError(
                f"{method}({brief(state)}) returned {brief(value)}. A payoff is a number for MAX, "
                "such as 1, 0 or -1, and never a bool or NaN."
            )
        return payoff

    def unordered(self, state: State) -> Any:
        """Return all that the rules say of a state, whatever the order of its moves."""
        turn, result, moves = self.examine(state)
        names = [move for move, _ in moves]
        weights = self.weights(state, names) if turn == CHANCE else [1] * len(moves)
        ways = zip(map(steady_text, names), (child for _, child in moves), weights, strict=True)
        return turn, result, set(ways)

    def _stuck_payoff(self, turn: int, state: State) -> Payoff:
        if turn == CHANCE:
            raise RulesError(
                f"The chance state {brief(state)} has no outcome. Give it one, or a result."
            )
        if self.stuck is None:
            raise RulesError(
                f"State {brief(state)} has no move and no result. Give it a result, "
                'or set stuck = "loss", "win" or "draw".'
            )
        return STUCK_PAYOFFS[self.stuck] * (1 if turn == MAX else -1)

    def _checked_turn(self, turn: Any, state: State) -> int:
        if turn is not CHANCE and not is_turn(turn):
            raise RulesError(
                f"turn({brief(state)}) returned {brief(turn)}. "
                "Return rg.MAX or rg.MIN, or rg.CHANCE for dice, and not a bool."
            )
        if turn == MIN and self.is_puzzle:
            raise RulesError(
                f"turn({brief(state)}) returned rg.MIN, but players has one name, as in a puzzle. "
                "Name both players, or leave out turn."
            )
        return int(turn)

    def _check_moves(self, pairs: list[Any], state: State) -> None:
        self._checked_state(state, "A move leads to")
        if len(pairs) == MOST_MOVES:
            raise RulesError(f"moves({brief(state)}) yields {MOST_MOVES:,} or more. Does it end?")
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise RulesError(f"moves({brief(state)}) yielded {brief(pair)}, but {PAIRS}.")
            if not is_state(pair[1]):
                self._checked_state(pair[1], f"moves({brief(state)}) leads to")
        if self._unsure:
            self._unsure -= 1
            ends = pairs[0][1], pairs[-1][1]
            if not self.freezer and _has_objects(ends) and not self._recurs(ends, state):
                self.begin_freezing()

    def _is_steady_start(self) -> bool:
        """Objects that are equal only to themselves will do, if the rules never make new ones."""
        with suppress(Exception):
            if not is_state(self.start) or self.game.start() != self.start:
                return False
            if self.game.result(self.start) is None:
                first = islice(self.game.moves(self.start), 1)
                return self._recurs([child for _, child in first], self.start)
        return True

    def _recurs(self, children: Iterable[State], state: State) -> bool:
        again = self.call(lambda _: [*islice(self.game.moves(state), MOST_MOVES)], state)
        others = [child for _, child in again]
        return all(map(is_state, others)) and set(others).issuperset(children)

    def _frozen_moves(self, state: State, own: State, moves: Iterable[Any]) -> Iterator[Any]:
        """Each child is frozen at once, since the rules may go on to change it."""
        assert self.freezer
        freeze = self.freezer.freeze
        for pair in moves:
            if type(pair) in (tuple, list) and len(pair) == 2:
                move, child = pair
                pair = move, freeze(child)
                if child is own and own is not state and pair[1] != state:
                    raise changed_in_place(brief(state))
            yield pair

    def _with_state(self, keyed: Keyed) -> Keyed:
        """A file holds only keys, so a state that has one is sought from the start."""
        if self._to_key is None:
            roots = chain([self.start], self.roots())
            self._to_key = breadth_first(roots, lambda one: [c for _, c in self.examine(one)[2]])
        while keyed not in self._keyed:
            if (found := next(self._to_key, None)) is None:
                raise UnknownStateError(f"The game never reaches {brief(keyed)}. Solve it again.")
            self._keyed[found] = found
            image = self.representative(found)
            self._keyed.setdefault(image, image)
        return self._keyed[keyed]

    def __getstate__(self) -> Fields:
        return vars(self) | {"_to_key": None}

    def _checked_state(self, state: State, origin: str) -> State:
        if state is not None and not is_state(state) and traits_of(self.game).compilable:
            self.begin_freezing()
        state = self.freeze(state) if self.freezer else state
        if not is_state(state):
            raise RulesError(
                f"{origin} {brief(state)}, but a state must be plain data and not None."
            )
        return state

    def _crash(self, error: Exception, state: State = None) -> RulesError:
        """Describe an exception from user code. Our own errors and MemoryError pass through."""
        if isinstance(error, RetrographError | MemoryError):
            raise error from error.__cause__
        message = f"The rules raised {type(error).__name__}"
        if state is not None:
            message += f" at state {brief(state)}"
        message += f": {error}"
        if state is not None and type(state) is not type(self.start) and not self.freezer:
            # A bare state that happens to be a pair passes for (move, next_state).
            message += f". That state is no {type(self.start).__name__} like the start; {PAIRS}."
        return RulesError(message)


def _is_small(value: Any) -> bool:
    return type(value) in (list, set, dict) and len(value) <= 200


def _changed(then: Fields, now: Fields) -> str | None:
    """Return the name of an attribute that may be another than it was."""
    for name, value in now.items():
        old = then.get(name, now)
        try:
            if value is not old and not (_is_small(value) and value == old):
                return name
        except ValueError:  # an array, which is neither equal nor unequal
            return name
    return None


def _has_objects(state: State) -> bool:
    return any(map(is_changeable, within(state)))


def changed_in_place(shown: str) -> RulesError:
    return RulesError(
        f"The rules mutate their state: {shown} was changed in place. "
        "Build a new state for each move, or change a copy."
    )


def is_turn(turn: object) -> bool:
    is_whole = isinstance(turn, numbers.Integral) and not isinstance(turn, bool)
    return is_whole and turn in (MAX, MIN, CHANCE)


def is_state(state: State) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return state is not None
