"""The rules as the prover's kernels ask them, and those that are interpreted."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple, Protocol

from ...graphs.compilers.interface import ASK_AGAIN, FINISHES, MOVES
from ...graphs.game import Move, Payoff, State
from ...graphs.kernels.arrays import Array
from ...graphs.rules import Rules, is_state
from ...graphs.support.memory import MemoryGauge, require_memory
from ...graphs.support.types import Function
from .ordering import NAMES

STRIDE = 8192  # states between two looks at memory
RESERVE = 160  # bytes a state, for the dict to grow
HUGE = 1e300


class LimitError(Exception):
    """The proof has had all the states, or all the time, that it may."""


class Port(Protocol):
    """One thread's way to the rules, as in `compilers/port.py`."""

    @property
    def handle(self) -> Array: ...

    @property
    def wanted(self) -> int: ...

    def prepare(self, payoffs: int, room: int) -> None: ...


class Oracle(Protocol):
    rules: Rules
    payoffs: dict[Payoff | None, int]  # each one's place
    words: int  # in a key
    plies: int  # that are worth looking ahead
    is_interpreted: bool  # so that kernels run as Python, and know the names of moves

    @property
    def asked(self) -> int:
        """How many states' moves were asked for."""

    @property
    def widths(self) -> tuple[int, int]:
        """The least and the most states that are worth asking about at once."""

    def port(self, thread: int) -> Port: ...
    def keys_of(self, states: Sequence[State]) -> list[int]: ...
    def kernel(self, kernel: Function) -> Function: ...

    def adopt(self, array: Array) -> Array:
        """Return a memoryview as its kernels take it."""


class _Answers(NamedTuple):
    turn: int
    finish: int
    children: list[int]
    names: list[int]


class InterpretedOracle:
    """A key is a state's number. Each is asked about once, and kernels run as Python."""

    words, plies, widths = 1, 1, (1, 1)
    is_interpreted = True

    def __init__(self, rules: Rules) -> None:
        self.rules, self.limit, self.asked, self.wanted = rules, inf, 0, 0
        self.payoffs: dict[Payoff | None, int] = {None: 0}
        self.states: list[State] = []
        self._numbers: dict[State, int] = {}
        self._answers: dict[int, _Answers] = {}
        self._finishes: dict[int, int] = {}
        self._names: dict[Move, int] = {}
        self._gauge, self._known = MemoryGauge(), 0

    def twin_of(self, state: State) -> State:
        number = self._numbers.get(state)
        return None if number is None else self.states[number]

    def port(self, thread: int) -> Port:
        return self

    def keys_of(self, states: Sequence[State]) -> list[int]:
        return list(map(self._number, states))

    def kernel(self, kernel: Function) -> Function:
        return kernel

    def adopt(self, array: Array) -> Array:
        return array

    def prepare(self, payoffs: int, room: int) -> None:
        self._known = payoffs

    def handle(self, question: int, keys: Array, *arrays: Array) -> int:
        reply = 0
        if question == MOVES:
            (finishes, turns, degrees, room), answers = arrays, self._examine(keys[0])
            turns[0], finishes[0], degrees[0] = answers.turn, answers.finish, len(answers.children)
            if (reply := len(answers.children)) > len(room):
                self.wanted = reply
                return ASK_AGAIN
            for place, child in enumerate(answers.children):
                room[place] = child
        elif question == NAMES:
            names = self._answers[keys[0]].names
            for place, child in enumerate(arrays[0]):
                arrays[1][place] = names[child]
        else:
            answer = self._finish if question == FINISHES else self._estimate
            for place, key in enumerate(keys):
                arrays[0][place] = answer(key)
        return ASK_AGAIN if len(self.payoffs) > self._known else reply

    def _examine(self, key: int) -> _Answers:
        if key not in self._answers:
            if self.asked >= self.limit:
                raise LimitError
            self._gauge.glance()
            turn, result, moves = self.rules.examine(self.states[key])
            onward = {self._number(child): self._name(move) for move, child in moves}
            self.asked += bool(moves) or not self._finish(key)
            self._answers[key] = _Answers(turn, self._place(result), [*onward], [*onward.values()])
        return self._answers[key]

    def _estimate(self, key: int) -> float:
        if self._finish(key):
            return 0
        return float(min(max(self.rules.estimate(self.states[key]), -HUGE), HUGE))

    def _number(self, state: State) -> int:
        number = self._numbers.get(state)
        if number is None and self.rules.symmetry:
            number = self._numbers.get(state := self.rules.canonical(state))
        if number is None:
            number = self._numbers[state] = len(self.states)
            self.states.append(state)
            if number % STRIDE == 0:
                require_memory(RESERVE * number)
        return number

    def _finish(self, key: int) -> int:
        if key not in self._finishes:
            rules, state = self.rules, self.states[key]
            is_over = rules.ask(rules.game.result, state) is not None
            self._finishes[key] = self._place(rules.examine(state)[1]) if is_over else 0
        return self._finishes[key]

    def _place(self, payoff: Payoff | None) -> int:
        return self.payoffs.setdefault(payoff, len(self.payoffs))

    def _name(self, move: Move) -> int:
        return self._names.setdefault(move if is_state(move) else None, len(self._names))
