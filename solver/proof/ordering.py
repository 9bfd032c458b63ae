"""Kernels that choose the order in which the prover tries a node's moves.

A *tag* stands for moves that are alike. A *history* has the work that was spent on each tag's
moves, and the part of it that led to a win.
"""

from ...graphs.compilers.interface import ASK_AGAIN, ESTIMATES
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.hashing import mixed
from ...graphs.kernels.primitives import ask, helper
from .heap import HAS_ESTIMATES, HAS_NAMES, PLIES, WORDS
from .lookahead import Level
from .table import UNSURE

NAMES = 3  # a further question, for a port that has a number for the name of each child's move


@helper
def rank(
    heap: Array,
    port: Array,
    here: Level,
    below: Level,
    history: Array,
    floats: Array,
    relative: int,
) -> int:
    """List each state's unsure children, the most promising first. Return how many, or `ASK_AGAIN`.

    A move is promising if its estimate is good, and then if its history is and it leaves few
    replies. The list, and the tags, take the place of `below.degrees` and `below.finishes`.
    """
    words, count, order, tags = heap[WORDS], below.size[0], below.degrees, below.finishes
    merits, estimates = floats[:count], floats[count : count * (1 + heap[HAS_ESTIMATES])]
    if len(estimates) and ask(port, ESTIMATES, (below.keys[: count * words], estimates)) < 0:
        return ASK_AGAIN
    if heap[HAS_NAMES]:
        ask(port, NAMES, (here.keys[:words], below.places[:count], tags))
    first = listed = born = 0
    for state in range(here.size[0]):
        turn, start = here.turns[state], listed
        for child in range(first, first + here.counts[state] if here.choices[state] else first):
            if below.winners[child] == UNSURE:
                tag = tags[child]
                if not heap[HAS_NAMES]:
                    tag = _change(here, words, relative, state, born, below.places[child])
                tag = tags[child] = 2 * tag + (0 if relative else turn) & len(history) // 2 - 1
                merit = (history[2 * tag + 1] + 1) / (history[2 * tag] + 2)
                if heap[PLIES] > 1 and below.turns[child] != turn:
                    merit /= below.choices[child] * below.choices[child]
                merits[child], order[listed] = merit, child
                listed += 1
        _sort(order, start, listed, estimates, -1 if relative or turn else 1, merits)
        first, born = first + here.counts[state], born + here.degrees[state]
    return listed


@helper
def _change(here: Level, words: int, relative: int, state: int, first: int, child: int) -> int:
    """Return a digest of the bits that a move changes.

    In a relative game every move turns the board, so it takes those where it differs from others.
    """
    last, digest = first + here.degrees[state] - 1, 0
    for word in range(words):
        before = here.keys[state * words + word]
        if relative and last - first > 1:
            a, b = here.children[first * words + word], here.children[last * words + word]
            before = a & b | (a | b) & here.children[(first + last) // 2 * words + word]
        digest = mixed(digest + (before ^ here.children[child * words + word]))
    return mixed(digest)


@helper
def _sort(order: Array, start: int, end: int, estimates: Array, sign: int, merits: Array) -> None:
    """Shell's method, which for a few items is plain insertion."""
    gap = (end - start) // 16 + 1
    while gap:
        for place in range(start + gap, end):
            item = order[place]
            while place - gap >= start:
                other = order[place - gap]
                lead = sign * (estimates[item] - estimates[other]) if len(estimates) else 0.0
                if lead < 0 or not (lead > 0 or merits[item] > merits[other]):
                    break
                order[place] = other
                place -= gap
            order[place] = item
        gap = (gap + 1) // 3
