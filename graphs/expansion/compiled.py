"""Breadth-first expansion with compiled rules, on every core.

Worker threads apply the rules to blocks of states and look the successors up. This thread then
takes the blocks in order and numbers what is new, so the graph is the same as the interpreter's
whatever the number of threads.
"""

from array import array
from collections.abc import Iterator

import numpy as np

from ..compilers.examiner import Examiner, Proposal, Roots
from ..game import CHANCE
from ..kernels.arrays import INDEX, Array, Column, offset_type, zeros
from ..kernels.pipeline import Pipeline
from ..kernels.primitives import wide
from ..kernels.workers import WORTH_LOADING_NUMBA, Workers
from ..keys.arrays import words_of
from ..store.keyed_states import KeyedStates
from ..store.kinds import kind_of, largest_kind
from ..store.store import Store, too_large
from ..store.table import KeyTable, Lookup
from ..support.memory import require_memory
from ..support.progress import report
from .interpreted import Interpreter

KEYED_AT_ONCE = 1 << 14  # states
MEMORY_PERIOD = 1 << 20  # states and moves between two looks at the memory left


def expand_compiled(
    examiner: Examiner, limit: int, threads: int, begun: Interpreter | None = None
) -> Store:
    """Return the store, or raise `CompileError` if the compiled rules cannot be trusted.

    It goes on from where an interpreter has `begun`, if that is given.
    """
    expansion = _Expansion(examiner, limit, threads)
    try:
        return expansion.run(begun)
    except MemoryError:
        found, layers = len(expansion.table), expansion.layers
    finally:
        expansion.pipeline.close()
    del expansion
    raise too_large(None, found, layers, examiner.rules)


class _Expansion:
    def __init__(self, examiner: Examiner, limit: int, threads: int) -> None:
        self.examiner, self.limit = examiner, limit
        self.workers = Workers(WORTH_LOADING_NUMBA, threads)
        self.pipeline, self.table = Pipeline(threads), KeyTable(self.workers)
        # Offsets are four times the size of degrees, so they wait until the table is gone.
        self.degrees, self.targets, self.kinds = Column("B"), Column(INDEX), Column("B")
        self.odds, self.has_chance = Column("B"), False  # as far as the last move that has any
        self.layers, self.next_memory_check = array("q", [0]), MEMORY_PERIOD

    def run(self, begun: Interpreter | None) -> Store:
        examiner = self.examiner
        if begun:
            self.take_over(begun)
        else:
            self.number(examiner.start())
        self.explore()
        root_layer = len(self.layers) - 1
        for roots, found in self.pipeline.map(self.propose_roots, examiner.roots()):
            self.number(examiner.complete_roots(roots), found)
        self.explore()

        self.pipeline.pause()
        self.table.widen(examiner.codec.words, self.pipeline.pause)
        self.table.close()
        offsets = zeros(len(self.table) + 1, offset_type(self.targets.count))
        require_memory(offsets.nbytes)
        self.workers.run(
            _sum_degrees, 0, len(self.table), self.degrees.filled, offsets, in_order=True
        )
        return Store(
            offsets,
            self.targets.filled,
            self.kinds.filled,
            list(examiner.payoffs),
            rules=examiner.rules,
            states=KeyedStates(self.table.keys, examiner.codec),
            layers=memoryview(self.layers),
            root_layer=root_layer,
            odds=self.all_odds(),
            weights=list(examiner.weights),
            engine=examiner.engine,
        )

    def take_over(self, begun: Interpreter) -> None:
        """Keep what it has found, and finish its layer."""
        examiner = self.examiner
        examiner.payoffs, examiner.weights = begun.payoffs.copy(), begun.weights.copy()
        for first in range(0, len(begun.states), KEYED_AT_ONCE):
            self.number(examiner.referee.keys_of(begun.states[first : first + KEYED_AT_ONCE]))
        degrees = np.diff(begun.offsets)
        self.kinds.extend(np.array(begun.kinds), largest_kind(len(examiner.payoffs)))
        self.degrees.extend(degrees, degrees.max())
        self.targets.extend(np.array(begun.targets))
        if begun.odds is not None:
            self.has_chance = True
            self.odds.extend(np.array(begun.odds), len(examiner.weights))
        self.layers = begun.layers[:]
        self.expand_layer(begun.layer_end)

    def explore(self) -> None:
        """Expand layer after layer, until every state that has a number is expanded."""
        while self.kinds.count < len(self.table):
            self.expand_layer(len(self.table))

    def expand_layer(self, end: int) -> None:
        for block in self.pipeline.map(self.propose, self.blocks(self.kinds.count, end)):
            self.commit(*block)
        self.layers.append(end)

    def blocks(self, first: int, end: int) -> Iterator[Array]:
        while first < end:
            size = min(self.examiner.batch_size, end - first)
            yield self.table.keys[first : first + size].copy()
            first += size

    def propose(self, keys: Array) -> tuple[Proposal, Lookup | None]:
        """Do a worker's part of a block."""
        proposal = self.examiner.propose(keys)
        return proposal, self.look_ahead(proposal.batch.children) if proposal.is_whole else None

    def propose_roots(self, keys: Array) -> tuple[Roots, Lookup | None]:
        roots = self.examiner.propose_roots(keys)
        return roots, None if len(roots.declined) else self.look_ahead(roots.images)

    def look_ahead(self, keys: Array) -> Lookup | None:
        """A worker may not widen the table."""
        return self.table.look_up(keys) if words_of(keys) <= self.table.words else None

    def commit(self, proposal: Proposal, found: Lookup | None) -> None:
        """Complete a block, number its new states, and append it to the graph."""
        examiner = self.examiner
        block = examiner.complete(proposal)
        found = found if block.children is proposal.batch.children else None
        self.kinds.extend(kind_of(block.finishes, block.turns), largest_kind(len(examiner.payoffs)))
        self.has_chance = self.has_chance or bool(block.turns.max() == CHANCE)
        if block.odds is not None:
            self.pad_odds()
            self.odds.extend(block.odds, len(examiner.weights))
        self.add_targets(self.number(block.children, found))
        self.degrees.extend(block.degrees, block.degrees.max())

    def add_targets(self, found: Lookup) -> None:
        """A worker writes them, and so waits for their fresh pages."""
        targets, first = self.targets, self.targets.count
        if (end := first + len(found.places)) > len(targets.room):
            self.pipeline.pause()
            targets.reserve(end)
        targets.count = end
        self.pipeline.hand_over(lambda: found.write_numbers(np.asarray(targets.room[first:end])))

    def number(self, keys: Array, found: Lookup | None = None) -> Lookup:
        """Number some states, which a worker may have looked up already."""
        if found is None:
            self.table.widen(words_of(keys), self.pipeline.pause)
            found = self.table.look_up(keys)
        self.table.insert(found, self.pipeline.pause)
        if (count := len(self.table)) > self.limit:
            raise too_large(self.limit, count, self.layers, self.examiner.rules)
        report("expanding", count)
        if count + self.targets.count >= self.next_memory_check:
            self.next_memory_check = count + self.targets.count + MEMORY_PERIOD
            require_memory(0)
        return found

    def all_odds(self) -> Array:
        if not self.has_chance:
            return None
        if len(self.examiner.weights) == 1:
            return zeros(self.targets.count, "B")  # which takes no memory
        self.pad_odds()
        return self.odds.filled

    def pad_odds(self) -> None:
        if self.targets.count > self.odds.count:
            self.odds.extend(np.zeros(self.targets.count - self.odds.count, np.uint8))


def _sum_degrees(start: int, stop: int, degrees: Array, offsets: Array) -> None:
    """Write in `offsets` the running total of each state's number of moves. Run it in order."""
    total = wide(offsets[start])
    for state in range(start, stop):
        total += degrees[state]
        offsets[state + 1] = total
