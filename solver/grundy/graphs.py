"""The graph that Grundy values are found on: of whole states, or of their parts.

A state is the sum of some *nodes*. Where the game has no `parts`, that is just one.
"""

from array import array
from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from ...graphs.errors import RulesError, TooLargeError, brief, option
from ...graphs.game import Move, Payoff, State
from ...graphs.kernels.arrays import INDEX, Array, HoldsArrays
from ...graphs.kernels.workers import Workers
from ...graphs.rules import Rules
from ...graphs.store.components import strong_components
from ...graphs.store.states import HashedStates, States
from ...graphs.store.store import Store, changed_rules
from ...graphs.support.memory import MemoryGauge
from ...graphs.support.progress import report
from ..labels import index_of
from .impartial import require_impartial

Nodes = tuple[int, ...]
Option = tuple[Move, State, Nodes]  # a move, where it leads, and what that is the sum of
MOST_SPLITS = 100_000  # calls of `parts` for one part


class Graph(Protocol):
    rules: Rules
    offsets: Array  # the moves of node i are numbered from offsets[i] up to offsets[i + 1]
    ends: Array  # move j leads to the sum of targets[ends[j] : ends[j + 1]], or if there are
    targets: Array  # no `ends` to targets[j]

    @property
    def states(self) -> States: ...

    @property
    def components(self) -> Array: ...

    def workers(self, passes: int = 1) -> Workers: ...

    def nodes_of(self, state: State) -> Nodes | None:
        """Return what a state is the sum of, or None if any of that is not known."""

    def options(self, state: State, nodes: Nodes) -> list[Option]: ...


class WholeStates:
    start = 0

    def __init__(self, store: Store) -> None:
        require_impartial(store.rules, store.payoffs)
        self.store, self.rules, self.states = store, store.rules, store.states
        self.ends = array("q")

    offsets = property(lambda self: self.store.offsets)
    targets = property(lambda self: self.store.targets)
    components = property(lambda self: self.store.components)

    def workers(self, passes: int = 1) -> Workers:
        return self.store.workers(passes)

    def find(self, state: State) -> int | None:
        return self.states.find(state)

    def nodes_of(self, state: State) -> Nodes | None:
        return None if (index := index_of(self, state)) is None else (index,)

    def options(self, state: State, nodes: Nodes) -> list[Option]:
        # Following moves spares a huge graph from building its table of states again.
        onward = {self.states[to]: (to,) for to in self.store.successors(nodes[0])}
        return _options(
            self.rules, state, lambda child: onward.get(self.rules.representative(child))
        )


class Parts(HoldsArrays):
    """It grows: `add` numbers the parts of a state, and `expand` follows their moves."""

    def __init__(self, rules: Rules, limit: int, threads: int | None = None) -> None:
        self.rules, self.limit, self.threads = rules, limit, threads
        self.states = HashedStates()
        self.offsets, self.ends, self.targets = array("q", [0]), array("q", [0]), array(INDEX)
        self.results: set[Payoff] = set()
        self._settled: dict[State, Nodes] = {}  # all that `parts` has given

    @cached_property
    def components(self) -> Array:
        offsets = array("q", map(self.ends.__getitem__, self.offsets))
        return strong_components(memoryview(offsets), memoryview(self.targets), self.workers())

    def workers(self, passes: int = 1) -> Workers:
        return Workers(passes * (len(self.states) + len(self.targets)), self.threads)

    def add(self, state: State) -> Nodes:
        nodes: Nodes = ()
        parts = self.rules.parts(state)
        for part in [state] if state in parts else parts:
            if (known := self._settled.get(part)) is None:
                known = self._settled[part] = tuple(map(self._number, self._smallest(part, state)))
            nodes += known
        return nodes

    def expand(self) -> None:
        gauge, add, targets, ends = MemoryGauge(), self.add, self.targets, self.ends
        while (done := len(self.offsets) - 1) < len(self.states):
            for _, child in self.moves(self.states[done]):
                targets.extend(add(child))
                ends.append(len(targets))
            self.offsets.append(len(ends) - 1)
            gauge.glance()
            report("expanding", done, unit="parts")

    def moves(self, state: State) -> list[tuple[Move, State]]:
        _, result, moves = self.rules.examine(state)
        if result is not None and result not in self.results:
            self.results.add(result)
            require_impartial(self.rules, self.results)
        return moves

    def nodes_of(self, state: State) -> Nodes | None:
        try:
            state = self.rules.freeze(state)
            parts = [] if state in self._settled else self._smallest(state, state)
            found = [self.states.find(self.rules.representative(part)) for part in parts]
        except (RulesError, TypeError):  # the rules owe nothing to what is not a state
            return None
        return None if None in found else self._settled.get(state, tuple(found))  # type: ignore[arg-type]

    def options(self, state: State, nodes: Nodes) -> list[Option]:
        return _options(self.rules, state, self.nodes_of)

    def twin_of(self, state: State) -> State:
        return None if (number := self.states.find(state)) is None else self.states[number]

    def _smallest(self, part: State, whole: State) -> list[State]:
        """Return the parts of a part, and so on until each is among its own."""
        found, pending = [], [part]
        for _ in range(MOST_SPLITS):
            try:
                pieces = self.rules.parts(one := pending.pop())
            except RulesError as error:
                if type(one) is type(whole):
                    raise
                raise RulesError(
                    f"parts({brief(whole)}) gave {brief(one)}, which the rules cannot take. Each "
                    "part must be a state of the game, such as (3,) for one heap, and not 3."
                ) from error.__cause__
            if one in pieces:
                found.append(one)
            else:
                pending += reversed(pieces)
            if not pending:
                return found
        raise RulesError(
            f"parts({brief(whole)}) splits without end. For a state that is no sum, return just "
            "that state."
        )

    def _number(self, part: State) -> int:
        part = self.rules.representative(part)
        number = self.states.numbers.setdefault(part, len(self.states))
        if number == len(self.states):
            if number >= self.limit:
                raise too_many(self.limit, "parts")
            self.states.append(part)
        return number


def arrays_of(graph: Graph) -> tuple[Array, Array, Array]:
    """Return `offsets`, `ends` and `targets`, as kernels take them."""
    return memoryview(graph.offsets), memoryview(graph.ends), memoryview(graph.targets)


def too_many(limit: int | None, what: str) -> TooLargeError:
    """Describe work that passed `limit` states or parts, or with None the memory available."""
    cause = "outgrew the memory available" if limit is None else f"has over {limit:,} {what}"
    remedies = ["giving it parts"] if what == "states" else []
    remedies += [option("symmetry", True), *([f"a higher {option('max_states')}"] if limit else [])]
    error = TooLargeError(f"The game {cause}. Try {', '.join(remedies)}, or a smaller variant.")
    error.limit = limit
    return error


def _options(rules: Rules, state: State, nodes_of: Callable[[State], Nodes | None]) -> list[Option]:
    options = []
    for move, child in rules.examine_again(state)[2]:
        if (nodes := nodes_of(child)) is None:
            raise changed_rules(state)
        options.append((move, child, nodes))
    return options
