"""An independent check of Grundy values. It shares no code with what finds them.

Three conditions fix Smith's values (Fraenkel and Yesha, 1986):

1. A finite value is the mex of the finite values one move on.
2. From there, a move to a loopy or a higher value has an answer that returns to that value, and
   is *earlier*. That goes by components and counters, which need not be trusted: any order will do
   that no move between components breaks.
3. From a loopy node, some move to another has no answer that leads to the mex.
"""

from collections import Counter
from collections.abc import Sequence
from random import Random

from ...graphs.errors import VerificationError, brief
from ...graphs.kernels.arrays import INDEX, Array, zeros
from ...graphs.kernels.primitives import helper
from ...graphs.store.arena import most_moves
from ..grundy.graphs import WholeStates, arrays_of
from ..grundy.kernels import FINITE, LOOPY
from ..grundy.table import Table
from ..labels import Asked
from .rules import SAMPLED, SMALL, check_graph

SOUND, NO_MEX, UNANSWERED, NOT_LOOPY, BACKWARDS = range(5)
COMPLAINTS = {
    NO_MEX: "but the mex of its moves is {}",
    UNANSWERED: "but one of its moves has no answer that returns to {} and gets nearer the end",
    NOT_LOOPY: "but its moves give it the value {}",
    BACKWARDS: "and a move that leads back, where none should",
}


def verify_table(table: Table, rules: Asked) -> None:
    """Raise `VerificationError` unless the values fit the graph, and the graph the `rules`."""
    graph, count = table.graph, len(table.codes)
    if isinstance(graph, WholeStates):
        check_graph(graph.store, rules)
    elif rules != "none":
        is_whole = rules == "all" or count + len(graph.ends) <= SMALL
        most = min(SAMPLED, 1 + SMALL * count // len(graph.ends), count)
        _check_parts(table, range(count) if is_whole else Random(0).sample(range(count), most))
    arrays = *arrays_of(graph), table.codes
    order = graph.components, zeros(count, "B") if table.counters is None else table.counters
    marks = zeros(most_moves(arrays[0], graph.workers()) + 1, INDEX)
    faults = graph.workers().run(
        _first_fault, 0, count, *arrays, *order, marks, in_order=True, phase="verifying"
    )
    for fault, node, least in faults:
        if fault != SOUND:
            value = table[node] if table.codes[node] >= LOOPY else None
            raise VerificationError(
                f"State {brief(graph.states[node])} has the value {value}, "
                f"{COMPLAINTS[fault].format(least)}."
            )


def _check_parts(table: Table, nodes: Sequence[int]) -> None:
    graph = table.graph
    for node in nodes:
        children = (child for _, child in graph.rules.examine(graph.states[node])[2])
        if Counter(map(graph.nodes_of, children)) != Counter(table.onward(node)):
            raise VerificationError(
                f"State {brief(graph.states[node])} has other moves than the rules give."
            )


@helper
def _span(move: int, ends: Array) -> tuple[int, int]:
    """Return where the nodes that a move leads to begin and end among the targets."""
    return (ends[move] + 0, ends[move + 1] + 0) if len(ends) else (move + 0, move + 1)


@helper
def _finite_sum(move: int, ends: Array, targets: Array, codes: Array) -> tuple[int, int]:
    """Return the sum of the finite values that a move leads to, and how many others it leads to."""
    first, last = _span(move, ends)
    total = others = 0
    for place in range(first, last):
        if codes[targets[place]] >= FINITE:
            total ^= codes[targets[place]] - FINITE
        else:
            others += 1
    return total, others


def _first_fault(
    start: int,
    stop: int,
    offsets: Array,
    ends: Array,
    targets: Array,
    codes: Array,
    components: Array,
    counters: Array,
    marks: Array,
) -> tuple[int, int, int]:
    """Return the first fault, its node, and that node's mex. It writes `marks`: run it in order."""
    for node in range(start, stop):
        for move in range(offsets[node], offsets[node + 1]):
            value, others = _finite_sum(move, ends, targets, codes)
            if not others and value < len(marks):
                marks[value] = node + 1
        least = 0
        while marks[least] == node + 1:
            least += 1
        is_finite = codes[node] != LOOPY
        if is_finite and codes[node] != FINITE + least:
            return NO_MEX, node, least

        is_answered = True
        for move in range(offsets[node], offsets[node + 1]):
            value, others = _finite_sum(move, ends, targets, codes)
            first, last = _span(move, ends)
            doubts = doubt = 0  # what is loopy, or might lead back here
            for place in range(first, last):
                if components[targets[place]] < components[node]:
                    return BACKWARDS, node, least
                if codes[targets[place]] == LOOPY or components[targets[place]] == components[node]:
                    doubts, doubt = doubts + 1, targets[place]
            if not doubts or (not others and (value < least or not is_finite)):
                continue
            wanted = least ^ value ^ (0 if codes[doubt] == LOOPY else codes[doubt] - FINITE)
            found = False
            for answer in range(offsets[doubt], offsets[doubt + 1] if doubts == 1 else 0):
                reached, beside = _finite_sum(answer, ends, targets, codes)
                is_earlier = True
                first, last = _span(answer, ends)
                for place in range(first, last if is_finite else first):
                    if components[targets[place]] == components[node]:
                        is_earlier &= counters[targets[place]] < counters[node]
                found |= reached == wanted and beside == 0 and is_earlier
            is_answered &= found
        if is_answered != is_finite:
            return UNANSWERED if is_finite else NOT_LOOPY, node, least
    return SOUND, 0, 0
