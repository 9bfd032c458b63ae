"""Runs a `Walk` on compiled rules."""

import numpy as np

from ...graphs.compilers.dispatch import PACKED
from ...graphs.compilers.examiner import Examiner
from ...graphs.compilers.interface import ASK_AGAIN, WidenedError
from ...graphs.compilers.port import Port
from ...graphs.errors import CompileError
from ...graphs.game import Payoff, State
from ...graphs.kernels.arrays import Array, zeros
from ...graphs.kernels.workers import compiled
from ...graphs.keys.arrays import as_integers, shaped
from ...graphs.rules import exact_float
from ...graphs.support.memory import require_memory
from . import kernel
from .algorithms import Answer, Line
from .haste import Timed, plain
from .kernel import CRAMPED, DONE, ENTRY, FRAME, MET_CHANCE, NO_LINE, UNSEEN, WALK, Rows, Store
from .walk import STRIDE, Run, Walk

REACH = 3  # plies that circuits are asked about at once, since a call costs as much for many
ROWS = 1 << 15


class Choices:
    """The child that an iteration chose at each node, as `Ordering` keeps them."""

    def __init__(self, examiner: Examiner, store: Store, words: int) -> None:
        self.examiner, self._children = examiner, dict[int, int]()
        self._keys = shaped(store.keys, words)[: 2 * store.slots[-1]].copy()

    def get(self, state: State) -> State:
        """It is only for a search that is run again to be shown."""
        if not self._children:
            keys = as_integers(self._keys)
            self._children = dict(zip(keys[::2], keys[1::2], strict=True))
        child = self._children.get(self.examiner.codec.find(state))  # type: ignore[arg-type]
        return None if child is None else self.examiner.codec.decode(child)


class CompiledWalks:
    """Raises `CompileError` wherever it could not give just what the interpreter would."""

    def __init__(self, examiner: Examiner, root: State) -> None:
        self.examiner, self.key = examiner, examiner.referee.keys_of([root]).reshape(-1)
        self.words = len(self.key)
        self.port = Port(examiner, self.words, must_estimate=True)
        self._chosen = self._store(0)  # by the last iteration

    def __call__(self, walk: Walk, deadline: float | None) -> Run:
        assert walk.depth
        turn, _, moves = walk.space.examine(walk.root)
        children = self.examiner.referee.keys_of(child for _, child in moves).reshape(-1)
        if len(children) != len(moves) * self.words:
            raise WidenedError
        walks, frames = self._begin(walk, 1 + len(moves))
        rows = self._rows(ROWS + 2 * len(moves))
        rows.keys[: self.words + len(children)] = [*self.key, *children]
        rows.turns[0], rows.degrees[0], rows.firsts[0] = turn, len(moves), 1
        rows.firsts[1 : 1 + len(moves)] = UNSEEN
        stores, cells = self._stores(walk), np.empty(1 << 12, np.int64)
        state = walks[0]
        status, goal, search = ASK_AGAIN, 0, compiled(kernel.search)
        while status != DONE:
            if not self.examiner.compiled.in_order:
                raise CompileError("The moves come in another order.")
            payoffs = np.array([exact_float(one or 0) for one in self.examiner.payoffs])
            if np.isnan(payoffs).any() or status == MET_CHANCE:
                raise CompileError("Floats cannot hold the values.")
            if status == CRAMPED:
                require_memory(2 * cells.nbytes)
                cells = np.concatenate([cells, cells])
            if (wanted := state["top"] + self.port.wanted) > len(rows.turns):
                rows = self._rows(2 * wanted, rows)
            if state["nodes"] >= goal:
                goal = int(min(walk.pause(int(state["nodes"]), deadline, STRIDE), 2**62))
            self.port.prepare(len(payoffs), len(rows.turns))
            own = walks, frames, tuple(rows), tuple(map(tuple, stores)), cells
            status = search(*own, payoffs, self.port.handle, goal)
            self.port.prepare(len(payoffs), len(rows.turns))  # which raises any fault
        walk.pause(int(state["nodes"]), None)
        walk.met_limit = bool(state["met_limit"])
        walk.lacked_estimate = walk.met_limit and not walk.has_estimates
        if walk.ordering:
            walk.ordering.earlier = Choices(self.examiner, stores[1], self.words)  # type: ignore[assignment]
        self._chosen = stores[2]
        answer = self._answer(walk, cells, int(state["line"]), complex(state["value"]))
        return Run(answer, int(state["nodes"]), int(state["leaves"]), int(state["hits"]), [])

    def _begin(self, walk: Walk, top: int) -> tuple[Array, Array]:
        assert walk.conventions and walk.depth
        rules, walks, frames = walk.space.rules, np.zeros(1, WALK), np.zeros(walk.depth + 1, FRAME)
        settings = {
            "words": self.words,
            "depth": walk.depth,
            "reach": 1 if self.port.mode == PACKED else REACH,
            "relative": rules.relative,
            "orders": bool(walk.ordering),
            "endless": exact_float(rules.endless),
            "top": top,
            "nodes": 1,
        }
        for name in "from_right", "quick", "has_estimates", "wins_outrank":
            settings[name] = getattr(walk, name)
        for name in "fail_hard", "keep_ties", "fresh_root":
            settings[name] = getattr(walk.conventions, name)
        for name, setting in settings.items():
            walks[name] = setting
        low, high = (complex(*one) if walk.quick else one for one in walk.window)
        frames[0] = 0, top, UNSEEN, 0, UNSEEN, NO_LINE, low, high, low, high, 0
        return walks, frames

    def _rows(self, count: int, old: Rows | None = None) -> Rows:
        require_memory(8 * count * (6 + self.words) if old else 0)
        integers = (np.empty(size, np.int64) for size in (count * self.words, *[count] * 5))
        rows = Rows(*integers, np.empty(count))  # type: ignore[call-arg]
        for new, column in zip(rows, old or (), strict=False):
            new[: len(column)] = column
        return rows

    def _stores(self, walk: Walk) -> list[Store]:
        """Return the table, the earlier iteration's choices, and room for this one's."""
        ordering, table = walk.ordering, walk.table_capacity
        return [
            self._store(table.size if table else 0, walk.max_nodes),
            self._chosen,
            self._store(ordering.room.size if ordering else 0, walk.max_nodes),
        ]

    def _store(self, size: int, nodes: float = 0) -> Store:
        size = int(min(size, nodes + 2))
        require_memory(size * (8 + 16 * self.words + ENTRY.itemsize))
        slots, keys = zeros(2 * size + 2, "i"), zeros(2 * size * self.words, "q")
        entries = np.asarray(zeros(size * ENTRY.itemsize // 8, "q")).view(ENTRY)
        return Store(np.asarray(slots), np.asarray(keys), entries)

    def _answer(self, walk: Walk, cells: Array, cell: int, value: complex) -> Answer:
        """The interpreter follows the line, and gives its leaf's value as the rules write it."""
        steps, node = [], walk.root
        while cell != NO_LINE:
            place, cell = cells[2 * cell : 2 * cell + 2].tolist()
            steps.append(walk.space.examine(node)[2][place])
            node = steps[-1][1]
        own = walk.look_at(node, len(steps), False)[1]
        if own != _value(walk, value):
            raise CompileError(f"The line ends at {plain(own)}, and not at {value.real}.")
        line: Line = None
        for move, child in reversed(steps):
            line = move, child, line
        return own, line


def _value(walk: Walk, value: complex) -> Payoff:
    return Timed(value.real, value.imag) if walk.quick else value.real  # type: ignore[return-value]
