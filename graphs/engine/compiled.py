"""Breadth-first expansion with compiled rules, on every core.

Worker threads apply the rules to blocks of states and look the successors up. This thread then
takes the blocks in order and numbers what is new, so the graph is the same as the interpreter's
whatever the number of threads.
"""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from retrograph.graphs.compilers.packed.rules import Batch, CompiledRules, as_keys
from retrograph.graphs.engine.arrays import INDEX, Array, Column, offset_type, zeros
from retrograph.graphs.engine.kernels import WORTH_LOADING_NUMBA, Workers
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.engine.pipeline import Pipeline
from retrograph.graphs.engine.store import Store, too_large
from retrograph.graphs.engine.table import IntegerStates, Lookup, Table
from retrograph.graphs.game import Payoff
from retrograph.graphs.progress import report
from retrograph.graphs.rules import Rules

BLOCK_SIZE = 1 << 17  # states and moves in a block
CHECKED_AT_FIRST = 200  # states that are all compared with the interpreter
MEMORY_PERIOD = 1 << 20  # states and moves between two looks at the memory left


class Block(NamedTuple):
    """Some consecutive states, as a worker hands them over."""

    batch: Batch
    children: Lookup
    finished: Array  # the places of the states that have a result
    payoffs: Lookup  # those results, by their bits


def expand_compiled(rules: Rules, limit: int, threads: int) -> Store:
    """Return the store, or raise `CompileError` if the compiled rules cannot be trusted."""
    expansion = _Expansion(rules, limit, threads)
    try:
        return expansion.run()
    except MemoryError:
        found, layers = len(expansion.table), expansion.layers
    finally:
        expansion.pipeline.close()
    del expansion
    raise too_large(None, found, layers)


class _Expansion:
    def __init__(self, rules: Rules, limit: int, threads: int) -> None:
        self.rules, self.limit = rules, limit
        self.start = as_keys([rules.representative(rules.start)])
        report("compiling the rules", 0)
        self.compiled = CompiledRules(rules)
        self.workers = Workers(WORTH_LOADING_NUMBA, threads)
        self.pipeline = Pipeline(threads)
        self.table, self.payoff_table = Table(self.workers), Table(self.workers)
        self.payoffs: list[Payoff | None] = [None]
        # Offsets are four times the size of degrees, so they wait until the table is gone.
        self.degrees, self.targets, self.kinds = Column("B"), Column(INDEX), Column("B")
        self.layers = array("q", [0])
        self.branching, self.largest, self.next_memory_check = 8.0, 0, MEMORY_PERIOD

    def run(self) -> Store:
        self.number(self.table.look_up(self.start))
        self.explore()
        root_layer = len(self.layers) - 1
        for roots in self.pipeline.map(self.look_up_roots, self.compiled.roots(BLOCK_SIZE)):
            self.number(roots)
        self.explore()

        self.table.slots = None
        offsets = zeros(len(self.table) + 1, offset_type(self.targets.count))
        require_memory(offsets.nbytes)
        self.workers.run(
            _sum_degrees, 0, len(self.table), self.degrees.filled, offsets, in_order=True
        )
        states, layers = IntegerStates(self.table.keys.filled), memoryview(self.layers)
        arrays = offsets, self.targets.filled, self.kinds.filled
        return Store(self.rules, states, *arrays, self.payoffs, layers, root_layer)

    def explore(self) -> None:
        """Expand layer after layer, until every state that has a number is expanded."""
        while (first := self.kinds.count) < (end := len(self.table)):
            for block in self.pipeline.map(self.examine, self.blocks(first, end)):
                self.commit(block)
            self.layers.append(end)

    def blocks(self, first: int, end: int) -> Iterator[Array]:
        while first < end:
            size = min(1 + int(BLOCK_SIZE / (1 + self.branching)), end - first)
            yield np.array(self.table.keys.room[first : first + size])
            first += size

    def examine(self, states: Array) -> Block:
        batch = self.compiled.examine(states, self.branching)
        finished = (batch.degrees == 0).nonzero()[0]
        payoffs = self.payoff_table.look_up(batch.results[finished].view(np.int64))
        return Block(batch, self.table.look_up(batch.children), finished, payoffs)

    def look_up_roots(self, roots: Array) -> Lookup:
        return self.table.look_up(self.compiled.representatives(roots))

    def number(self, states: Lookup) -> Array:
        numbers, found = self.table.insert(states, self.pipeline.pause), len(self.table)
        if found > self.limit:
            raise too_large(self.limit, found, self.layers)
        report("expanding", found)
        if found + self.targets.count >= self.next_memory_check:
            self.next_memory_check = found + self.targets.count + MEMORY_PERIOD
            require_memory(0)
        return numbers

    def commit(self, block: Block) -> None:
        """Check a block, number its new states, and append it to the graph."""
        batch = block.batch
        self.check(batch)
        self.kinds.extend(self.kinds_of(block), 2 * len(self.payoffs) - 1)
        self.targets.extend(self.number(block.children))
        self.degrees.extend(batch.degrees, batch.degrees.max())
        self.branching = max(len(batch.children) / len(batch.states), self.branching / 2)

    def check(self, batch: Batch) -> None:
        """Interpret the first states, one of each block, and those most likely to overflow."""
        count, done = len(batch.states), self.kinds.count
        places = {*range(min(count, CHECKED_AT_FIRST - done)), done % count}
        for place in batch.states.argmin(), batch.states.argmax():
            if (size := abs(int(batch.states[place]))) > self.largest:
                self.largest = size
                places.add(place)
        for place in sorted(places):
            self.compiled.confirmed_result(batch, place)

    def kinds_of(self, block: Block) -> Array:
        numbers = self.payoff_table.insert(block.payoffs, self.pipeline.pause) + 1
        for item in np.flatnonzero(numbers >= len(self.payoffs)).tolist():
            if numbers[item] == len(self.payoffs):
                # The interpreter gives each new payoff as the rules wrote it: 1 and not 1.0.
                result = self.compiled.confirmed_result(block.batch, block.finished[item])
                self.payoffs.append(result)
        kinds = block.batch.turns.astype(np.int32)
        kinds[block.finished] += 2 * numbers
        return kinds


def _sum_degrees(start: int, stop: int, degrees: Array, offsets: Array) -> None:
    total = offsets[start] + 0
    for state in range(start, stop):
        total += degrees[state]
        offsets[state + 1] = total
