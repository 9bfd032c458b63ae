"""Breadth-first expansion with compiled rules, on every core.

Worker threads apply the rules to blocks of states and look the successors up. This thread then
takes the blocks in order and numbers what is new, so the graph is the same as the interpreter's
whatever the number of threads.
"""

import inspect
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np

from retrograph.graphs.engine.arrays import INDEX, Array, Column, offset_type, zeros
from retrograph.graphs.engine.compiler import Compiled
from retrograph.graphs.engine.kernels import WORTH_LOADING_NUMBA, Workers, accumulate
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.engine.store import Store, too_large
from retrograph.graphs.engine.table import IntegerStates, Table, as_key
from retrograph.graphs.errors import CompileError, brief
from retrograph.graphs.game import Payoff, overrides
from retrograph.graphs.progress import report
from retrograph.graphs.rules import STUCK_PAYOFFS, Rules

BLOCK_SIZE = 1 << 17  # states and moves in a block
CHECKED_AT_FIRST = 500  # states that are all compared with the interpreter; later, one a block
MEMORY_PERIOD = 1 << 20  # states and moves between two looks at the memory left
EXACT = 2.0**53  # payoffs travel as floats, which tell integers apart only up to here


@dataclass
class Block:
    """What the rules say of some consecutive states, or of some roots."""

    results: Array  # NaN where play goes on
    turns: Array
    degrees: Array
    children: Array
    found: Array  # the children's numbers
    missing: Array  # the places of those that have none yet


def expand_compiled(rules: Rules, limit: int, threads: int) -> Store:
    """Return the store, or raise `CompileError` if the compiled rules cannot be trusted."""
    require_memory(0)
    expansion = _Expansion(rules, limit, threads)
    try:
        return expansion.run()
    except MemoryError:
        found, layers = len(expansion.table), expansion.layers
    finally:
        expansion.pool.shutdown(cancel_futures=True)
    del expansion
    raise too_large(None, found, layers)


class _Expansion:
    def __init__(self, rules: Rules, limit: int, threads: int) -> None:
        self.rules, self.limit = rules, limit
        self.start = _keys([rules.representative(rules.start)])
        report("compiling the rules", 0)
        self.compiled = Compiled(rules.game, rules.symmetry)
        self.workers = Workers(WORTH_LOADING_NUMBA, threads)
        self.pool = ThreadPoolExecutor(threads)
        self.table, self.payoff_table = Table(self.workers), Table(self.workers)
        self.payoff_table.number(np.array([np.nan]).view(np.int64))
        self.payoffs: list[Payoff | None] = [None]
        # Offsets are four times the size of degrees, so they wait until the table is gone.
        self.degrees, self.targets, self.kinds = Column("B"), Column(INDEX), Column("B")
        self.layers = array("q", [0])
        self.pending: deque[Future[Block]] = deque()
        self.branching, self.next_memory_check = 8.0, MEMORY_PERIOD

    def run(self) -> Store:
        self.table.number(self.start)
        self.explore()
        root_layer = len(self.layers) - 1
        for roots in self.roots():
            self.submit(self.examine_roots, roots)
            if len(self.pending) > self.workers.threads:
                self.commit(self.pending.popleft().result())
        while self.pending:
            self.commit(self.pending.popleft().result())
        self.explore()

        self.table.slots = None
        offsets = zeros(len(self.table) + 1, offset_type(self.targets.count))
        require_memory(offsets.nbytes)
        np.asarray(offsets)[1:] = self.degrees.filled
        self.workers.run(accumulate, 0, len(offsets), offsets, in_order=True)
        states, layers = IntegerStates(self.table.keys.filled), memoryview(self.layers)
        arrays = offsets, self.targets.filled, self.kinds.filled
        return Store(self.rules, states, *arrays, self.payoffs, layers, root_layer)

    def explore(self) -> None:
        """Expand layer after layer, until every state that has a number is expanded."""
        while (first := self.kinds.count) < (end := len(self.table)):
            while first < end or self.pending:
                while first < end and len(self.pending) <= self.workers.threads:
                    size = 1 + int(BLOCK_SIZE / (1 + self.branching))
                    states = np.array(self.table.keys.room[first : min(first + size, end)])
                    first += len(states)
                    if first == end and not self.pending:  # a narrow layer; spare the hand-over
                        self.commit(self.examine(states))
                    else:
                        self.submit(self.examine, states)
                if self.pending:
                    self.commit(self.pending.popleft().result())
            self.layers.append(end)

    def submit(self, work: Callable[[Array], Block], states: Array) -> None:
        self.pending.append(self.pool.submit(work, states))

    def examine(self, states: Array) -> Block:
        results = np.empty(len(states))
        turns, degrees = np.empty((2, len(states)), np.int64)
        room, count = int(len(states) * (2 * self.branching + 2)), -1
        while count < 0:  # the children did not fit
            if room > MEMORY_PERIOD:
                require_memory(8 * room)
            children = np.empty(room, np.int64)
            try:
                count = self.compiled.examine(states, results, turns, degrees, children, 0)
            except Exception as error:
                raise self.blame(states, error) from None
            room *= 4
        if self.rules.game.stuck:
            stuck = np.isnan(results) & (degrees == 0)
            results[stuck] = STUCK_PAYOFFS[self.rules.game.stuck] * (1 - 2 * turns[stuck])
        children = children[:count]
        return Block(results, turns, degrees, children, *self.table.look_up(children))

    def examine_roots(self, roots: Array) -> Block:
        none, sample = np.empty(0, np.int64), roots[-1:].tolist()
        try:
            self.compiled.examine(none, np.empty(0), none, none, roots, len(roots))
        except Exception as error:
            raise self.blame(none, error) from None
        if roots[-1:].tolist() != [self.rules.representative(root) for root in sample]:
            raise _disagreement(sample[0])
        return Block(np.empty(0), none, none, roots, *self.table.look_up(roots))

    def commit(self, block: Block) -> None:
        """Number a block's new states, and append it to the graph."""
        table = self.table
        if (most := len(table) + len(block.missing)) > table.capacity:
            for future in self.pending:
                future.exception()  # wait: the table is about to move
            table.grow(most)
        table.insert(block.children, block.found, block.missing)
        if len(table) > self.limit:
            raise too_large(self.limit, len(table), self.layers)
        if len(block.turns):
            self.check(block)
            self.kinds.extend(self.kinds_of(block), 2 * len(self.payoffs) - 1)
            self.degrees.extend(block.degrees, block.degrees.max())
            self.targets.extend(block.found)
            self.branching = max(len(block.found) / len(block.turns), self.branching / 2)
        report("expanding", len(table))
        if len(table) + self.targets.count >= self.next_memory_check:
            self.next_memory_check = len(table) + self.targets.count + MEMORY_PERIOD
            require_memory(0)

    def kinds_of(self, block: Block) -> Array:
        results = block.results + 0.0  # −0.0 has bits of its own
        numbers = self.payoff_table.number(results.view(np.int64))
        if len(self.payoff_table) > len(self.payoffs):
            # The interpreter gives each new payoff as the rules wrote it: 1 and not 1.0.
            for place in np.unique(numbers, return_index=True)[1].tolist():
                if numbers[place] == len(self.payoffs):
                    self.payoffs.append(self.compare(block, place))
                    if EXACT <= abs(results[place]) < np.inf:
                        raise CompileError("The rules do not compile: a payoff is beyond 2⁵³.")
        return 2 * numbers + block.turns

    def check(self, block: Block) -> None:
        """Compare some of the block with the interpreter, and anything in it that looks wrong."""
        count, done = len(block.turns), self.kinds.count
        odd = (block.turns >> 1 != 0) | (np.isnan(block.results) & (block.degrees == 0))
        early = range(min(count, CHECKED_AT_FIRST - done))
        for place in (*np.flatnonzero(odd)[:1].tolist(), *early, done % count):
            self.compare(block, place)

    def compare(self, block: Block, place: int) -> Payoff | None:
        """Return a state's result, once the interpreter agrees on all that the block says of it."""
        state = self.table.keys.room[self.kinds.count + place]
        turn, result, moves = self.rules.examine(state)
        first = int(block.degrees[:place].sum())
        children = block.children[first : first + block.degrees[place]].tolist()
        payoff = float(block.results[place])
        if (turn, result, [self.rules.representative(child) for _, child in moves]) != (
            block.turns[place],
            payoff if payoff == payoff else None,
            children,
        ):
            raise _disagreement(state)
        return result

    def blame(self, states: Array, error: Exception) -> CompileError:
        """Let the interpreter raise the rules' own error. If it finds none, compiling is at fault."""
        for state in states.tolist():
            for _, child in self.rules.examine(state)[2]:
                self.rules.representative(child)
        return CompileError(f"Only when compiled, the rules raise {type(error).__name__}: {error}")

    def roots(self) -> Iterator[Array]:
        """Yield the roots in blocks, from compiled code if `roots` is a generator that compiles."""
        game, expected = self.rules.game, self.rules.roots()
        if not overrides(game, "roots"):
            return
        if inspect.isgeneratorfunction(game.roots):
            try:
                blocks = self.compiled.roots(BLOCK_SIZE)
            except CompileError:
                pass
            else:
                first = next(blocks)
                if first[:100].tolist() != list(islice(expected, 100)):
                    raise CompileError("Compiled, roots() gives other states than interpreted.")
                yield first
                yield from blocks
                return
        while roots := list(islice(expected, BLOCK_SIZE)):
            yield _keys(roots)


def _keys(states: list) -> Array:
    for state in states:
        if type(state) is not int or as_key(state) is None:
            raise CompileError(
                f"The rules do not compile: states must be 64-bit integers, not {brief(state)}."
            )
    return np.array(states, np.int64)


def _disagreement(state: int) -> CompileError:
    return CompileError(
        f"Compiled and interpreted rules disagree at state {state}. Compiled integers wrap at "
        "64 bits: keep every state, and every step towards one, between −2⁶³ and 2⁶³."
    )
