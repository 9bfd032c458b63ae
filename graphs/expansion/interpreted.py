"""Breadth-first expansion with the rules as they are, for states of any kind."""

from array import array
from collections.abc import Iterator
from itertools import islice, repeat
from time import perf_counter, thread_time
from typing import TYPE_CHECKING

from ..errors import RulesError
from ..game import CHANCE, Payoff, State
from ..kernels.arrays import INDEX, narrowest, offset_type
from ..rules import Rules
from ..store.kinds import kind_of, largest_kind
from ..store.states import HashedStates
from ..store.store import Store, too_large
from ..support.memory import MemoryGauge, require_memory
from ..support.progress import report
from ..traits import traits_of

if TYPE_CHECKING:
    from .helpers import Block, Helpers

STRIDE = 4096  # states and moves between two reports of progress, and looks at what solving needs
UNAIDED, WORTH_FORKING = 0.15, 0.04  # seconds so far, and in a layer, before helpers are forked
BLOCK, FEWEST = 0.004, 32  # seconds, and states, that a helper takes at a time
RESERVE = 120  # bytes a state for the next doubling of the dict, and for solving


class Interpreter:
    """An expansion that pauses now and then, so that its caller may choose to compile instead."""

    def __init__(self, rules: Rules, limit: int, threads: int = 1) -> None:
        self.rules, self.limit = rules, limit
        self.states = HashedStates()
        self.offsets, self.targets, self.kinds = array("q", [0]), array(INDEX), array(INDEX)
        self.payoffs: dict[Payoff | None, int] = {None: 0}
        self.odds: array[int] | None = None  # as far as the last chance state
        self.weights: dict[Payoff, int] = {1: 0}
        self.layers = array("q", [0])
        self.root_layer = self.layer_end = 0
        self.gauge = MemoryGauge()
        self.threads = threads if traits_of(rules.game).compilable else 1  # or it has a memory
        self.helpers: Helpers | None = None
        self.seconds, self.helped = 0.0, 0  # that this process has spent; states that others did
        self._resumed, self._forking = thread_time(), 0.0

    @property
    def cost(self) -> float:
        """The seconds that a state has taken."""
        return self.seconds / max(len(self.kinds) - self.helped, 1)

    def close(self) -> None:
        if self.helpers:
            self.helpers.close()

    def steps(self) -> Iterator[int]:
        """Expand everything, yielding the work done so far in states and moves."""
        self._add(self.rules.representative(self.rules.start))
        yield from self._explore()
        self.root_layer = len(self.layers) - 1
        for number, root in enumerate(self.rules.roots(), 1):
            if (root := self.rules.representative(root)) not in self.states.numbers:
                self._add(root)
            if number % 16 == 0:
                self.gauge.glance()
            if number % STRIDE == 0:
                yield from self._pause(number)
        yield from self._explore()

    @property
    def waiting(self) -> int:
        """The number of states found but not yet expanded."""
        return len(self.states) - len(self.kinds)

    def twin_of(self, state: State) -> State:
        number = self.states.numbers.get(state)
        return None if number is None else self.states[number]

    def store(self) -> Store:
        offsets = memoryview(array(offset_type(len(self.targets)), self.offsets))
        kinds = memoryview(array(narrowest(largest_kind(len(self.payoffs))), self.kinds))
        store = Store(
            offsets,
            memoryview(self.targets),
            kinds,
            list(self.payoffs),
            rules=self.rules,
            states=self.states,
            layers=memoryview(self.layers),
            root_layer=self.root_layer,
        )
        if self.odds is not None:
            self._add_odds([])
            store.odds = memoryview(array(narrowest(len(self.weights)), self.odds))
            store.weights = list(self.weights)
        return store

    def _explore(self) -> Iterator[int]:
        rules, states, targets, payoffs = self.rules, self.states, self.targets, self.payoffs
        examine, number_of, add = rules.examine, states.numbers.get, self._add
        symmetry, next_pause = rules.symmetry, len(self.kinds) + len(targets) + STRIDE
        gauge, next_glance = self.gauge, 0
        while self.waiting:
            if len(self.kinds) == self.layer_end:
                self.layer_end = len(states)
            is_shared = self.threads > 1 and self.layer_end - len(self.kinds) >= 4 * FEWEST
            end = self._share_out() if is_shared or self.helpers else self.layer_end
            if end == len(self.kinds) and end + len(targets) >= next_pause:  # a helper did them
                next_pause = end + len(targets) + STRIDE
                yield from self._pause()
            for index in range(len(self.kinds), end):
                turn, result, moves = examine(states[index], False)
                self.kinds.append(kind_of(payoffs.setdefault(result, len(payoffs)), turn))
                try:
                    for _, child in moves:
                        number = number_of(child)
                        if number is None and symmetry:
                            number = number_of(child := rules.canonical(child))
                        targets.append(add(child) if number is None else number)
                except (TypeError, ValueError, RulesError):
                    self._follow_with_care(index)
                if turn == CHANCE:
                    self._add_odds(rules.weights(states[index], [move for move, _ in moves]))
                self.offsets.append(moved := len(targets))
                if index + moved >= next_glance:
                    next_glance = index + moved + gauge.glance()
                    if index + moved >= next_pause:
                        next_pause = index + moved + STRIDE
                        yield from self._pause()
            if len(self.kinds) == self.layer_end:
                self.layers.append(self.layer_end)

    def _share_out(self) -> int:
        """Take in what helpers have done, or set them to work. Return how far to go on here."""
        first, end = len(self.kinds), self.layer_end
        if self.helpers and first in (starts := self.helpers.starts):
            if taken := self.helpers.take(starts.index(first)):
                self._take_in(*taken)
            return min(first + starts.step, end)
        is_worth_it = (end - first) * self.cost > max(WORTH_FORKING, 10 * self._forking)
        if end - first < 4 * FEWEST or not is_worth_it or self.seconds < UNAIDED:
            return min(first + 4 * FEWEST, end)
        from .helpers import CAN_FORK, Helpers  # which a small game can start without

        self.helpers = helpers = self.helpers or Helpers(self.rules, self.states, self.threads - 1)
        if not (CAN_FORK and helpers.count) or self.rules.goes_by_order:
            return end
        helpers.close()
        size = min(max(FEWEST, int(BLOCK / self.cost), (end - first) // 50_000), (end - first) // 4)
        began = perf_counter()
        helpers.begin(range(first, end, size))
        self._forking = min(perf_counter() - began, 2 * self._forking + WORTH_FORKING / 10)
        return first

    def _take_in(self, block: "Block", found: list[State], numbers: list[int]) -> None:
        """Add a helper's block. `numbers` are those of the states that it has `found`, or −1."""
        began, rules, payoffs = thread_time(), self.rules, self.payoffs
        targets, number_of, add = self.targets, self.states.numbers.get, self._add
        moves, weights = iter(block.targets), iter(block.weights)
        for turn, result, degree in block.facts:
            if rules.countdown <= 0:  # a spot check is due
                rules.examine(self.states[len(self.kinds)], False)
            else:
                rules.countdown -= 1
            self.kinds.append(kind_of(payoffs.setdefault(result, len(payoffs)), turn))
            for target in islice(moves, degree):
                if target < 0 and (target := numbers[place := ~target]) < 0:
                    number = number_of(child := found[place])
                    target = numbers[place] = add(child) if number is None else number
                    found[place] = None  # which frees it, if it was known
                targets.append(target)
            if turn == CHANCE:
                self._add_odds(list(islice(weights, degree)))
            self.offsets.append(len(targets))
        self.helped += len(block.facts)
        self._resumed += thread_time() - began

    def _follow_with_care(self, index: int) -> None:
        """Name the fault in a state's moves. There may be none, but a child that needs freezing."""
        del self.targets[self.offsets[-1] :]
        for _, child in self.rules.examine(self.states[index])[2]:
            number = self.states.numbers.get(child := self.rules.representative(child))
            self.targets.append(self._add(child) if number is None else number)

    def _add_odds(self, weights: list[Payoff]) -> None:
        """Bring `odds` up to the last moves, which have these weights."""
        if self.odds is None:
            self.odds = array(INDEX)
        self.odds.extend(repeat(0, len(self.targets) - len(weights) - len(self.odds)))
        for weight in weights:
            self.odds.append(self.weights.setdefault(weight, len(self.weights)))

    def _add(self, state: State) -> int:
        if state is None:
            raise TypeError("None is not a state")
        number = self.states.numbers[state] = len(self.states)
        if number >= self.limit:
            raise too_large(self.limit, number + 1, self.layers, self.rules)
        self.states.append(state)
        return number

    def _pause(self, roots: int = 0) -> Iterator[int]:
        report("expanding", len(self.states))
        require_memory(RESERVE * len(self.states) + 8 * len(self.targets))
        self.seconds += thread_time() - self._resumed
        yield len(self.kinds) + len(self.targets) + roots
        self._resumed = thread_time()
