"""An expanded game: every state and move, in flat arrays."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ..errors import RulesError, TooLargeError, brief, option
from ..game import Move, Payoff, State
from ..identity.fingerprint import Fingerprint
from ..kernels.arrays import Array, HoldsArrays
from ..kernels.workers import Workers
from ..rules import Rules, shares
from ..support.text import counted
from .components import strong_components
from .kinds import payoff_place_of, turn_of
from .reverse import reverse_moves
from .states import States

MOST_STATES = 1_250_000_000  # what a table of 2³¹ slots can number


@dataclass(eq=False, repr=False)
class Store(HoldsArrays):
    """States are numbered as a breadth-first search finds them, from the start, then the roots."""

    rules: Rules
    states: States
    offsets: Array  # the moves of state i are numbered from offsets[i] up to offsets[i + 1]
    targets: Array  # where each move leads, in the rules' order as far as they have one
    kinds: Array  # each state's turn and its place in `payoffs`; see kinds.py
    payoffs: list[Payoff | None]  # the distinct results, after None for "unfinished"
    layers: Array  # where each breadth-first layer begins, and lastly the number of states
    root_layer: int  # the first layer that the start does not reach; depths begin again there
    threads: int | None = None
    fingerprint: Fingerprint | None = None  # of the game, as it was before it was expanded
    odds: Array = None  # each move's place in `weights`. A game without chance has None
    weights: Sequence[Payoff] = (1,)  # the distinct odds, of which the first is the players' too

    def __len__(self) -> int:
        return len(self.kinds)

    def workers(self, passes: int = 1) -> Workers:
        """Return workers for a job that passes over the graph about so many times."""
        return Workers(passes * (len(self) + len(self.targets)), self.threads)

    @property
    def reached(self) -> int:
        """The number of states that the start leads to. They come first."""
        return self.layers[self.root_layer]

    def turn(self, index: int) -> int:
        return turn_of(self.kinds[index])

    def result(self, index: int) -> Payoff | None:
        return self.payoffs[payoff_place_of(self.kinds[index])]

    def depth(self, index: int) -> int:
        layer = bisect_right(self.layers, index) - 1
        return layer if layer < self.root_layer else layer - self.root_layer

    def successors(self, index: int) -> Array:
        """Return the state that each move leads to, so a state may occur twice."""
        return self.targets[self.offsets[index] : self.offsets[index + 1]]

    @property
    def has_chance(self) -> bool:
        return self.odds is not None

    def outcomes(self, index: int, exactly: bool = False) -> dict[int, Payoff]:
        """Return the probability of each state that a chance state leads to."""
        places = self.odds[self.offsets[index] : self.offsets[index + 1]]
        chances = shares([self.weights[place] for place in places], exactly)
        found: dict[int, Payoff] = {}
        for target, chance in zip(self.successors(index), chances, strict=True):
            found[target] = found.get(target, 0) + chance
        return found

    def moves(self, index: int) -> list[tuple[Move, int]]:
        """Return each move with its target. Moves are not stored: the rules give them again.

        They may do so in another order, if they go through a set, so targets pair them off.
        """
        state, targets = self.states[index], self.successors(index)
        numbers = {self.states[target]: target for target in targets}
        names: dict[int | None, list[Move]] = {}
        for move, child in reversed(self.rules.examine_again(state)[2]):
            stored = child if child in numbers else self.rules.representative(child)
            names.setdefault(numbers.get(stored), []).append(move)
        if {target: len(some) for target, some in names.items()} != Counter(targets):
            raise changed_rules(state)
        return [(names[target].pop(), target) for target in targets]

    @cached_property
    def predecessors(self) -> tuple[Array, Array]:
        """`offsets` and `targets` for the moves taken backwards, in no fixed order."""
        return reverse_moves(self.offsets, self.targets, self.kinds, self.workers(passes=3))

    @cached_property
    def components(self) -> Array:
        """A number for each state that is shared exactly by those that can reach each other."""
        return strong_components(self.offsets, self.targets, self.workers())

    @cached_property
    def only_forward(self) -> bool:
        """Whether every move leads to a higher number, which rules out cycles at little cost."""
        return all(self.workers().run(_all_forward, 0, len(self), self.offsets, self.targets))

    def is_back_edge(self, source: int, target: int) -> bool:
        return (
            self.depth(target) <= self.depth(source)
            and self.components[source] == self.components[target]
        )

    def __getstate__(self) -> dict[str, object]:
        return {name: item for name, item in super().__getstate__().items() if name in _FIELDS}


_FIELDS = Store.__dataclass_fields__


def _all_forward(start: int, stop: int, offsets: Array, targets: Array) -> bool:
    """Return whether every move of these states leads to a higher number. It writes nothing."""
    for state in range(start, stop):
        for move in range(offsets[state], offsets[state + 1]):
            if targets[move] <= state:
                return False
    return True


def changed_rules(state: State) -> RulesError:
    return RulesError(
        f"The moves from {brief(state)} are not those that were expanded. Rules must give the "
        "same answers every time, and canonical must be a true symmetry; `retrograph check` "
        "tests both."
    )


def too_large(limit: int | None, found: int, layers: Sequence[int]) -> TooLargeError:
    """Describe work that passed `limit` states, or with None the memory available."""
    sizes = [stop - start for start, stop in pairwise(layers[-5:])]
    cause = "outgrew the memory available" if limit is None else f"has over {limit:,} states"
    if limit is None or limit == MOST_STATES:
        remedy = (
            f"solving from disk: give the game a tier(self, state), and add {option('work_dir')}"
        )
    else:
        remedy = f"a higher {option('max_states')}"
    error = TooLargeError(
        f"The game {cause}: stopped with {counted(found, 'state')} found, "
        f"{counted(len(layers) - 1, 'layer')} deep. "
        f"The last whole layers had {', '.join(f'{size:,}' for size in sizes) or 'no'} states.\n"
        f"Try {option('symmetry', True)}, a smaller variant, prove for one state's value alone, "
        f"a search to a depth, or {remedy}."
    )
    error.limit = limit
    return error
