"""A circuit as arrays for the kernel: only the gates that count, in as few rows as will do."""

from typing import NamedTuple

import numpy as np

from ...game import CHANCE
from ...kernels.arrays import Array
from ...kernels.workers import compiled
from ...keys.arrays import padded, picked, rows_of, shaped
from ...keys.layout import WORD
from ...support.memory import require_memory
from ..interface import DECLINED, Batch
from ..pacing import Deadline
from .circuit import Circuit, Netlist
from .lanes import INPUTS, LANES, ROW, ZEROS
from .logic.gates import FALSE, TRUE, Bit, Gates
from .logic.stages import Key, Stage

LARGE_BATCH = 1 << 22  # children, past which memory is checked first
STAGE_BATCH = 1 << 17  # pairs of a state and an item that a stage is run on at once


class Program:
    """It never changes, so any thread may run it. Keys with bits that it never saw are declined."""

    def __init__(self, netlist: Netlist, circuit: Circuit, deadline: Deadline) -> None:
        self.words, self.may_stick = netlist.words, circuit.may_stick
        self.known = shaped(
            np.frombuffer(netlist.layout.bits.used.to_bytes(8 * self.words, "little"), np.int64),
            self.words,
        )
        facts = [circuit.declined, circuit.turn, circuit.chance]
        facts += [circuit.result.bit(place) for place in range(WORD - len(facts))]
        self.whole = _Part(netlist, circuit.moves, netlist.inputs, facts, circuit.going, deadline)

    def __len__(self) -> int:
        return len(self.whole)

    def parts(self) -> list[Array]:
        """Return what the kernel needs, with room for it to work. There must be no stages."""
        whole = self.whole
        circuit = whole.gates, whole.facts, whole.guards, whole.slots, whole.children
        return [array.reshape(-1) for array in (self.known, *circuit, *whole.room())]

    def run(self, keys: Array, branching: float) -> Batch:
        count, words = len(keys), self.words
        wide = padded(keys, words).reshape(count, -1)
        facts = np.zeros(count, np.int64)
        for word, known in enumerate(padded(self.known, wide.shape[1]).reshape(-1)):
            facts |= wide[:, word] & ~known != 0
        found = self.whole.run(np.ascontiguousarray(wide[:, :words]), facts, branching)
        turns, degrees = ((facts >> 1) & 3).astype(np.uint8), found.degrees
        if found.is_emptied is not None:  # the interpreter will say what is wrong
            degrees[found.is_emptied & ((turns == CHANCE) | (not self.may_stick))] = DECLINED
        return Batch(keys, facts >> 3, turns, degrees, shaped(found.children.reshape(-1), words))


class _Found(NamedTuple):
    degrees: Array
    children: Array
    is_emptied: Array = None  # whether a state had items for a stage, but no move came of them


class _Inner(NamedTuple):
    first: int  # of its sites among those of the stage around it, one for each item
    end: int
    shift: int  # of its index, in the word that follows the state's
    part: "_Part"


class _Part:
    """The program of one stage."""

    def __init__(
        self,
        netlist: Netlist,
        stage: Stage,
        inputs: Key,
        facts: list[Bit],
        going: Bit,
        deadline: Deadline,
    ) -> None:
        gates, self.words = netlist.gates, netlist.words
        guards, children, slots = list[Bit](), list[Bit](), list[int]()
        self.inner: list[_Inner] = []
        self.branching = 2.0  # sites that a state has lately taken
        for site in stage.sites:
            if isinstance(site, Stage):
                shift = sum(len(one.index) for one in stage.outwards())
                index = dict(enumerate(site.index, WORD * self.words + shift))
                own = [gates.any(site.declined), *[FALSE] * (WORD - 1)]
                part = _Part(netlist, site, inputs | index, own, TRUE, deadline)
                self.inner.append(_Inner(len(guards), len(guards) + len(site.entries), shift, part))
                guards += site.entries
                slots += [-1] * len(site.entries)
            else:
                guards.append(site[0])
                slots.append(len(children) // (WORD * self.words))
                children += [site[1].get(place, FALSE) for place in range(WORD * self.words)]
        outputs = [*facts, *(gates.both(going, guard) for guard in guards), *children]
        width = self.words + (stage.parent is not None)
        if (allocated := _allocate(gates, inputs, width, outputs, deadline)) is None:
            raise stage.entangled()  # it depends on the item of a loop that it is not in
        self.gates, rows, self.height = allocated
        # An output is 2 × its row, plus 1 if it is negated.
        wires = np.array([2 * rows[bit >> 1] + (bit & 1) for bit in outputs], np.int32)
        self.facts, self.guards = wires[:WORD], wires[WORD : WORD + len(guards)]
        self.children = wires[WORD + len(guards) :].reshape(-1, self.words, WORD)
        self.slots = np.array(slots, np.int32)

    def __len__(self) -> int:
        return len(self.gates) + sum(len(inner.part) for inner in self.inner)

    def run(self, keys: Array, facts: Array, branching: float) -> _Found:
        degrees, children, sites = self._run_kernel(keys, facts, branching)
        if not self.inner:
            return _Found(degrees, children)
        owners = np.arange(len(keys), dtype=np.int32).repeat(degrees.clip(0))
        counts, found = np.ones(len(sites), np.int32), []
        for inner in self.inner:
            entries = np.flatnonzero((sites >= inner.first) & (sites < inner.end))
            for first in range(0, len(entries), STAGE_BATCH):
                some = entries[first : first + STAGE_BATCH]
                pairs = padded(picked(keys, owners[some]), self.words + 1)
                pairs[:, -1] |= (sites[some] - inner.first).astype(np.int64) << inner.shift
                moves = inner.part.run(pairs, np.zeros(len(some), np.int64), inner.part.branching)
                counts[some] = moves.degrees
                found.append((some, moves.children))
        is_declined = degrees == DECLINED
        is_declined[owners[counts == DECLINED]] = True
        counts = counts.clip(0)
        ends = counts.cumsum()
        whole = np.empty((ends[-1] if len(ends) else 0, self.words), np.int64)
        direct = np.flatnonzero(self.slots[sites] >= 0)
        rows_of(whole)[ends[direct] - 1] = rows_of(picked(children, direct))
        for some, moves in found:
            before = ends[some] - counts[some].cumsum()
            rows_of(whole)[before.repeat(counts[some]) + np.arange(len(moves))] = rows_of(moves)
        if is_declined.any():
            whole = whole[~is_declined[owners].repeat(counts)]
        totals = np.bincount(owners, counts, len(keys)).astype(np.int32)
        is_emptied = (totals == 0) & (degrees > 0)
        totals[is_declined] = DECLINED
        return _Found(totals, whole, is_emptied)

    def room(self) -> tuple[Array, Array]:
        """Return the kernel's rows, which begin a cache line, and its scratch."""
        memory = np.zeros(ROW * self.height + 8, np.int64)
        return memory[-memory.ctypes.data // 8 % 8 :], np.empty(LANES + ROW + WORD, np.int64)

    def _run_kernel(
        self, keys: Array, facts: Array, branching: float
    ) -> tuple[Array, Array, Array]:
        """Return each state's number of sites, and the child and the number of each site taken."""
        from . import kernel  # which loads Numba

        count, words = len(keys), self.words
        degrees = np.empty(count, np.int32)
        rows, scratch = self.room()
        children, sites, used, done = np.empty((0, words), np.int64), np.empty(0, np.int32), 0, 0
        room = int(count * (1.25 * (self.branching if self.inner else branching) + 1))
        while done < count:
            if room > LARGE_BATCH:
                require_memory(8 * words * room)
            found, children = children[:used], np.empty((room, words), np.int64)
            children[:used] = found
            if self.inner:
                sites = np.concatenate([sites[:used], np.empty(room - used, np.int32)])
            circuit = self.gates, self.facts, self.guards, self.slots, self.children
            done, used = compiled(kernel.run)(
                *circuit, rows, scratch, keys, facts, degrees, children, sites, done, used
            )
            room = max(2 * room, int(1.1 * used * count / max(done, 1)))
        self.branching = used / max(count, 1)
        return degrees, children[:used], sites[:used]


def _allocate(
    gates: Gates, inputs: Key, words: int, outputs: list[Bit], deadline: Deadline
) -> tuple[Array, dict[int, int], int] | None:
    """Return the kernel's gates, each output's row, and the number of rows; or None if the outputs
    need another input.

    It goes from the last gate to the first. A row is taken at the last use of a gate's value, and
    given back at the gate that makes it.
    """
    ands = gates.ands
    given = {0: ZEROS} | {bit >> 1: INPUTS + place for place, bit in inputs.items()}
    rows, height, free = given.copy(), INPUTS + WORD * words, list[int]()

    def row_of(bit: Bit) -> int:
        nonlocal height
        if (row := rows.get(bit >> 1)) is None:
            row = rows[bit >> 1] = free.pop() if free else height
            height = max(height, row + 1)
        return row

    for bit in outputs:
        row_of(bit)
    steps: list[tuple[int, ...]] = []
    for gate in range(max(rows), 0, -1):
        if (row := rows.get(gate)) is not None and gate not in given:
            if len(steps) % 4096 == 0:
                deadline.mind()
            if not (operands := gates.operands(gate)):
                return None
            free.append(row)
            a, b = operands
            steps.append(
                (ROW * row, ROW * row_of(a), ROW * row_of(b), -(a & 1), -(b & 1), -(not ands[gate]))
            )
    return np.array(steps[::-1], np.int32).reshape(-1, 6), rows, height
