"""One thread's search for the answer to a question, which can be run a little at a time."""

from collections.abc import Callable
from itertools import count

from ...graphs.game import State
from ...graphs.kernels.arrays import Array, Column, zeros
from ...graphs.support.memory import require_memory
from . import agenda, heap
from .heap import (
    ANSWER,
    BATCH,
    DEEPEST,
    DONE,
    LEAST,
    LOOPS,
    NO_HORIZON,
    NODES,
    TOP,
    TRIES,
    WANTED,
    WIDTH,
)
from .knowledge import Knowledge, no_proof_with_chance
from .lookahead import COLUMNS, LEVELS, MET_CHANCE, level_in
from .table import UNSURE

TAGS = 1 << 14  # that a history tells apart
SAFE = 1 << 17  # nodes that a probe with a horizon remembers
BEGINNING = 4  # nodes that take as long as a run takes to begin
SMALL = 1 << 22  # words that need no look at the memory
DEEP, LOOPY = 200, 32  # plies, and nodes for each loop, at which a probe is said to wander


class Desk:
    """What one thread keeps from question to question: its port, and room to look ahead in."""

    def __init__(self, knowledge: Knowledge, thread: int) -> None:
        self.knowledge, self.oracle, self.thread = knowledge, knowledge.oracle, thread
        self._room = 0

    def run(self, kernel: Callable[[Array, Array], int], states: int, is_alone: bool = True) -> int:
        """Call a kernel with what is shared and a port, once there is room for so many states."""
        oracle, shared = self.oracle, self.knowledge.shared(is_alone)
        port, payoffs = oracle.port(self.thread), len(shared[2]) // 2
        if self._room < max(states, port.wanted):
            room = 2 * max(states, port.wanted, 100) + 9  # odd, so that columns share no cache set
            if (size := LEVELS * room * (COLUMNS + 2 * oracle.words)) > SMALL:
                require_memory(8 * size)
            self.numbers, self.floats = map(oracle.adopt, (zeros(size, "q"), zeros(2 * room, "d")))
            self._room = room
        port.prepare(payoffs, self._room)
        if (status := kernel(shared, port.handle)) == MET_CHANCE:
            raise no_proof_with_chance()
        port.prepare(payoffs, self._room)  # which raises any fault
        return status

    def glance(self, states: list[State], sides: list[int]) -> list[tuple[int, int]]:
        """Return each state's winner if that is known without a search, and a grade of its work."""
        oracle, count, array_of = self.oracle, len(states), self.knowledge.array_of
        keys, glance = oracle.keys_of(states), oracle.kernel(agenda.glance)

        def kernel(shared: Array, port: Array) -> int:
            level = level_in(self.numbers, 0, oracle.words)
            level.keys[: len(keys)], level.sides[:count] = array_of(keys), array_of(sides)
            level.size[0] = count
            return glance(shared, port, self.numbers, oracle.words, oracle.plies - 1)

        while self.run(kernel, count):
            pass
        level = level_in(self.numbers, 0, oracle.words)
        return list(zip(level.winners[:count].tolist(), level.counts[:count].tolist(), strict=True))


class Probe:
    """With a `horizon`, it seeks only a win for the `hunter`, from nodes within so many plies."""

    def __init__(
        self, desk: Desk, state: State, side: int, hunter: int, horizon: int = NO_HORIZON
    ) -> None:
        self.desk, self.horizon, oracle = desk, horizon, desk.oracle
        self._key, self._side, self._hunter = oracle.keys_of([state]), side, hunter
        self._safe = oracle.adopt(zeros(0 if horizon == NO_HORIZON else SAFE, "q"))
        self._history = oracle.adopt(zeros(2 * TAGS, "d"))
        self._begin()

    def restart(self) -> None:
        """Give up the lines that it is on. Their first moves were chosen with the least history."""
        old = self.heap
        self._begin()
        self.heap[TRIES:BATCH] = old[TRIES:BATCH]
        self.heap[DONE], self.heap[LOOPS] = old[DONE], old[LOOPS]

    @property
    def winner(self) -> int:
        return int(self.heap[ANSWER])

    @property
    def done(self) -> int:
        """How many nodes it has looked at."""
        return int(self.heap[DONE])

    @property
    def wanders(self) -> bool:
        """Whether it goes round loops or very deep, so that it may be passing short wins by."""
        return LOOPY * self.heap[LOOPS] > self.done or self.heap[DEEPEST] > DEEP

    def run(self, nodes: int, is_alone: bool = True) -> None:
        """Go on for about so many nodes."""
        desk, oracle, goal = self.desk, self.desk.oracle, self.done + nodes
        self.heap[LEAST], self.heap[WIDTH] = oracle.widths
        search = oracle.kernel(agenda.search)

        def kernel(shared: Array, port: Array) -> int:
            mine = self.heap, self._index, self._history, self._safe
            return search(shared, mine, port, desk.numbers, desk.floats, goal)

        while self.winner == UNSURE and self.done < goal:
            self._make_room()
            if desk.run(kernel, int(self.heap[WIDTH]), is_alone) == agenda.LOOPED:
                desk.knowledge.payoffs.add(oracle.rules.endless)

    def _begin(self) -> None:
        oracle, self._column = self.desk.oracle, Column("q")
        self._column.reserve(2 * (heap.HEADER + len(self._key)))
        facts = oracle.words, self._hunter, self.horizon, oracle.plies, bool(oracle.rules.evaluate)
        for place, fact in enumerate((*facts, oracle.is_interpreted)):
            self._column.room[place] = fact
        heap.begin(self._column.room, self._key, self._side ^ self.desk.knowledge.relative)
        self.heap, self._index = oracle.adopt(self._column.room), oracle.adopt(zeros(512, "q"))

    def _make_room(self) -> None:
        oracle = self.desk.oracle
        if (size := int(self.heap[WANTED])) > len(self.heap):
            if size > SMALL:
                require_memory(2 * size)
            self._column.count, self.heap = int(self.heap[TOP]), None  # so that it is not copied
            self._column.reserve(size)
            self.heap = oracle.adopt(self._column.room)
        if self.heap[NODES] > len(self._index):
            old, self._index = self._index, oracle.adopt(zeros(4 * len(self._index), "q"))
            oracle.kernel(heap.reindex)(self.heap, old, self._index)


class Deepening:
    """Seeks a short win for one player, with one probe after another, each a ply deeper."""

    def __init__(self, desk: Desk, state: State, side: int, hunter: int) -> None:
        self.hunter, self._spent = hunter, 0
        self._probes = (Probe(desk, state, side, hunter, horizon) for horizon in count())
        self._probe: Probe | None = None

    def wins_within(self, nodes: int) -> bool:
        """Go on until it has had so many in all."""
        while self._spent < nodes:
            if not self._probe or self._probe.winner != UNSURE:
                self._probe = next(self._probes)
            done = self._probe.done
            self._probe.run(nodes - self._spent)
            if self._probe.winner == self.hunter:
                return True
            self._spent += BEGINNING + self._probe.done - done
        return False
