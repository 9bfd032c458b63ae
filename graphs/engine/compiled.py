"""Breadth-first expansion with compiled rules, on every core.

Worker threads apply the rules to blocks of states and look the successors up. This thread then
takes the blocks in order and numbers what is new, so the graph is the same as the interpreter's
whatever the number of threads.
"""

import inspect
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from retrograph.graphs.engine.arrays import INDEX, Array, Column, offset_type, zeros
from retrograph.graphs.engine.compiler import Compiled
from retrograph.graphs.engine.kernels import WORTH_LOADING_NUMBA, Workers
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.engine.pipeline import Pipeline
from retrograph.graphs.engine.store import Store, too_large
from retrograph.graphs.engine.table import IntegerStates, Lookup, Table, as_key
from retrograph.graphs.errors import CompileError, brief
from retrograph.graphs.game import Payoff, overrides
from retrograph.graphs.progress import report
from retrograph.graphs.rules import Rules

BLOCK_SIZE = 1 << 17  # states and moves in a block
CHECKED_AT_FIRST = 500  # states that are all compared with the interpreter; later, one a block
MEMORY_PERIOD = 1 << 20  # states and moves between two looks at the memory left
EXACT = 2.0**53  # payoffs travel as floats, which tell integers apart only up to here


@dataclass
class Block:
    """What the rules say of some consecutive states."""

    results: Array  # NaN where play goes on
    turns: Array
    degrees: Array
    children: Lookup
    finished: Array  # the places of the states that have a result
    payoffs: Lookup  # those results, by their bits


def expand_compiled(rules: Rules, limit: int, threads: int) -> Store:
    """Return the store, or raise `CompileError` if the compiled rules cannot be trusted."""
    require_memory(0)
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
        self.start = _keys([rules.representative(rules.start)])
        report("compiling the rules", 0)
        self.compiled = Compiled(rules.game, rules.symmetry)
        self.workers = Workers(WORTH_LOADING_NUMBA, threads)
        self.pipeline = Pipeline(threads)
        self.table, self.payoff_table = Table(self.workers), Table(self.workers)
        self.payoffs: list[Payoff | None] = [None]
        # Offsets are four times the size of degrees, so they wait until the table is gone.
        self.degrees, self.targets, self.kinds = Column("B"), Column(INDEX), Column("B")
        self.layers = array("q", [0])
        self.branching, self.next_memory_check = 8.0, MEMORY_PERIOD

    def run(self) -> Store:
        self.number(self.table.look_up(self.start))
        self.explore()
        root_layer = len(self.layers) - 1
        for roots in self.pipeline.map(self.look_up_roots, self.roots()):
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
        results, turns = np.empty(len(states)), np.empty(len(states), np.uint8)
        degrees = np.empty(len(states), np.int32)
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
        finished = (degrees == 0).nonzero()[0]
        payoffs = self.payoff_table.look_up(results[finished].view(np.int64))
        return Block(
            results, turns, degrees, self.table.look_up(children[:count]), finished, payoffs
        )

    def look_up_roots(self, roots: Array) -> Lookup:
        sample, nothing = roots[-1:].tolist(), (np.empty(0, code) for code in "qdBi")
        try:
            self.compiled.examine(*nothing, roots, len(roots))  # only makes them canonical
        except Exception as error:
            raise self.blame(roots[:0], error) from None
        if roots[-1:].tolist() != [self.rules.representative(root) for root in sample]:
            raise _disagreement(sample[0])
        return self.table.look_up(roots)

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
        count, done = len(block.turns), self.kinds.count
        for place in (*range(min(count, CHECKED_AT_FIRST - done)), done % count):
            self.compare(block, place)
        self.kinds.extend(self.kinds_of(block), 2 * len(self.payoffs) - 1)
        self.targets.extend(self.number(block.children))
        self.degrees.extend(block.degrees, block.degrees.max())
        self.branching = max(len(block.children.wanted) / count, self.branching / 2)

    def kinds_of(self, block: Block) -> Array:
        numbers = self.payoff_table.insert(block.payoffs, self.pipeline.pause) + 1
        for item in block.payoffs.missing.tolist():
            if numbers[item] == len(self.payoffs):
                # The interpreter gives each new payoff as the rules wrote it: 1 and not 1.0.
                self.payoffs.append(self.compare(block, block.finished[item]))
                if EXACT <= abs(block.results[block.finished[item]]) < np.inf:
                    raise CompileError("The rules do not compile: a payoff is beyond 2⁵³.")
        kinds = block.turns.astype(np.int32)
        kinds[block.finished] += 2 * numbers
        return kinds

    def compare(self, block: Block, place: int) -> Payoff | None:
        """Return a state's result, once the interpreter agrees on all that the block says of it."""
        state = self.table.keys.room[self.kinds.count + place]
        turn, result, moves = self.rules.examine(state)
        first = int(block.degrees[:place].sum())
        children = block.children.wanted[first : first + block.degrees[place]].tolist()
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


def _sum_degrees(start: int, stop: int, degrees: Array, offsets: Array) -> None:
    total = offsets[start] + 0
    for state in range(start, stop):
        total += degrees[state]
        offsets[state + 1] = total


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
