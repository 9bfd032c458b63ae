"""What an `Examiner` asks of compiled rules, however they were compiled.

Compiled rules never guess. Wherever they could not give just what the interpreter would, or the
interpreter would raise, they *decline* that one state, and the examiner interprets it.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple, Protocol, TypeAlias, get_args

from ..errors import CompileError, RulesError, brief
from ..game import Payoff, State
from ..kernels.arrays import Array
from ..keys.codec import Codec
from .pacing import Deadline

Engine: TypeAlias = Literal["auto", "python", "compiled"]
ENGINES = get_args(Engine)

DECLINED = -1  # in place of a state's number of moves
PLAYING = -1  # in place of a result. As a float it would be a NaN, and no circuit gives it
MOVES, FINISHES, ESTIMATES = range(3)  # what a kernel may `ask` of a `Port`
ASK_AGAIN = -1  # its reply when the kernel must first return to Python
ORDER = "this may depend on the order of a set. Use sorted(), min() or max()."


class Batch(NamedTuple):
    """What compiled rules say of some states."""

    keys: Array
    results: Array  # int64, where there is no move. States with equal numbers have equal payoffs
    turns: Array  # uint8
    degrees: Array  # int32: the number of moves, or DECLINED
    children: Array  # the keys that the moves lead to, state by state, as the graph stores them
    odds: Array = None  # int64, for each child of a chance state. See `number_for`


class Native(NamedTuple):
    """Compiled rules as `dispatch` reads them."""

    is_packed: bool
    parts: list[Array | int]  # an array stands for its address and its length


class Obstacle(NamedTuple):
    """A line of the rules that keeps states from compiled speed."""

    file: str
    line: int
    problem: str  # and what to write instead, in sentences

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.problem}" if self.line else self.problem


def interpreting_instead(error: CompileError) -> str:
    return f"{error}\nInterpreting them instead, which is slower."


def too_slow(deadline: Deadline) -> str:
    """Return the note for rules whose trace did not end in time."""
    lines = [place for place, _ in deadline.places.most_common(1)] or [("", 0)]
    problem = (
        "most of that time goes here. Do less for each move: use a table made in __init__, and "
        "let the loop that makes the moves change nothing but the new state."
    )
    obstacle = Obstacle(*lines[0], problem)
    return f"The rules take too long to compile, so they are being interpreted: {obstacle}"


class DisagreementError(CompileError):
    """Compiled rules gave another answer than the interpreter."""

    state: State
    """Where they did."""

    def __init__(self, message: str, state: State = None) -> None:
        super().__init__(message)
        self.state = state


class WidenedError(Exception):
    """Keys have come to need more words."""


class LuckError(RulesError):
    """What the rules say of `state` depends on the order of a set that one of some lines walks."""

    def __init__(self, state: State, lines: list[tuple[str, int]]) -> None:
        file = lines[0][0]
        numbers = " or ".join(str(line) for other, line in sorted(lines) if other == file)
        super().__init__(
            f"The rules depend on the order of a set at state {brief(state)}: {file}, line "
            f"{numbers}. That order can differ from run to run. Use sorted() or min()."
        )
        self.state, self.lines = state, lines

    def __reduce__(self) -> tuple[type, tuple[State, list[tuple[str, int]]]]:
        return type(self), (self.state, self.lines)


class OrderError(LuckError, CompileError):
    """The same for a set of numbers, whose order is the same in each run of the interpreter."""


class CompiledRules(Protocol):
    """The methods that take keys run on any thread, and call no code of users'."""

    @property
    def codec(self) -> Codec: ...

    @property
    def traces(self) -> int:
        """How often it has been compiled, which it may be again as it learns."""

    @property
    def in_order(self) -> bool:
        """Whether children come in the order that the interpreter gives them."""

    @property
    def share(self) -> float:
        """The part of the unfinished sample states that are answered."""

    @property
    def fresh_share(self) -> float:
        """The same, of samples that the compiler did not learn from."""

    def examine(self, keys: Array, branching: float) -> Batch:
        """Apply the rules to states that are expected to have about `branching` moves each.

        With symmetry, children are canonical, and a state is declined if `canonical` changes
        the turn or the result of one. Only rules that have their own `odds` give any.
        """

    def number_for(self, code: int) -> Payoff:
        """Return the weight that a number in a batch's `odds` stands for."""

    def representatives(self, keys: Array) -> tuple[Array, Array]:
        """Return the keys that the graph stores for these, and the places of those declined."""

    def tiers(self, keys: Array) -> tuple[Array, Array]:
        """Return each state's tier, and the places of those declined. Only for `tiered` rules."""

    def results(self, keys: Array) -> tuple[Array, Array]:
        """Return a batch's `results`, or `PLAYING`, and the places of those declined.

        It makes no moves, so it does not find states that are stuck.
        """

    def estimates(self, keys: Array) -> Array:
        """Return each state's estimate as a float, or NaN if it is declined or fits none."""

    def native(self, words: int) -> Native | None:
        """Return what lets one thread's kernel answer for keys of so many words, if any can."""

    def roots(self, size: int) -> Iterator[Array]:
        """Yield the keys of the game's further roots, in order, about `size` at a time."""

    def learn(self, declined: list[State], seconds: float) -> None:
        """Hear of some states that were declined, and of how long interpreting them took."""

    def obstacles(self) -> list[Obstacle]:
        """Return the known reasons why states are declined, the most common first."""

    def survey(self, deadline: Deadline) -> list[Obstacle]:
        """Return the obstacles, and also those that lie behind them."""
