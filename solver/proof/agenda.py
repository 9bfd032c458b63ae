"""The prover's depth-first search, as kernels.

It asks one question, which each state answers with a winner. It follows several lines in step, so
that the rules and the table get batches. A node tries its moves in turn, but when a batch has room
it tries the next before the last has answered, starting where that is least likely to be wasted.
Lines that meet at a node wait for it together.

The *prey* is the player whom endless play suits, and the other is the *hunter*. A move back to a
node that is no deeper is assumed to win for the prey, and a node that follows from such moves is
*held*. It stays on the heap, and is reopened if the hunter turns out to win one of them. Once every
node is held, the prey can keep play among them, and so wins them all. This is after Liu and
Smolka's local algorithm for fixed points.

Each thread has a heap of its own, and puts off moves that another is busy with, as in ABDADA.
"""

from typing import NamedTuple

from ...graphs.compilers.interface import ASK_AGAIN
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.primitives import helper
from .heap import (
    AFTER,
    ANSWER,
    ASKED,
    ASSUMED,
    ASSUMING,
    AWAITED,
    BATCH,
    CHAIN,
    CHANGED,
    CHILD,
    CONTEXT,
    CONTEXTS,
    COUNT,
    DEEPEST,
    DIGEST,
    DONE,
    EDGE,
    EDGES,
    HELD,
    HORIZON,
    HUNTER,
    LEAST,
    LEFT,
    LISTS,
    LOOPS,
    LOST,
    NEW,
    NEXT_CHANGED,
    NO_MORE,
    NODE,
    NODES,
    OPEN,
    OWNER,
    PENDING,
    PLACE,
    PLACES,
    PLIES,
    PLY,
    RISKS,
    ROOT,
    SIDE,
    SIZE,
    STATE,
    STATUS,
    TAG,
    TOP,
    TRIES,
    TURN,
    UNHELD,
    UNTRIED,
    WAITERS,
    WAITING,
    WANTED,
    WIDTH,
    WINNER,
    WORDS,
    WORK,
    add_edges,
    change,
    delist,
    digest_of,
    enlist,
    enter,
    find,
    free_node,
    least_risk,
    new_node,
    stop_waiting,
    wait,
)
from .lookahead import Level, level_in, look, recall
from .ordering import rank
from .table import UNSURE, Known, bucket_for, facts_of, record, winner_in

LOOPED = 1  # what `search` returns once a loop has decided the question
RISKY = 14  # a higher grade of risk is taken only to reach the least size of a batch
LARGE = 7  # bits of a node's expected work, from which threads tell one another of it
NEWS = 512  # nodes between two looks at what other threads have found


class Own(NamedTuple):
    """What one thread's search has to itself."""

    heap: Array
    chains: Array  # the heap's index
    history: Array
    safe: Array  # the digests of nodes that the prey holds as far as the horizon, if there is one


def search(
    shared: Array, mine: Array, port: Array, numbers: Array, floats: Array, goal: int
) -> int:
    """Go on until there is an answer, or `goal` nodes are done, or something needs Python."""
    known, own = Known(*shared), Own(*mine)
    heap, words = own.heap, own.heap[WORDS]
    levels = level_in(numbers, 0, words), level_in(numbers, 1, words), level_in(numbers, 2, words)
    here, below, news = levels[0], levels[1], heap[DONE] + NEWS
    while heap[DONE] < goal:
        heap[WANTED] = heap[TOP] + heap[WIDTH] * (NODE + words)
        if heap[WANTED] > len(heap) or heap[NODES] > len(own.chains):
            return ASK_AGAIN
        _choose(known, own)
        if heap[ANSWER] != UNSURE:
            break
        if not heap[UNHELD]:
            _conclude(known, own)
            return LOOPED
        here.size[0] = heap[PENDING]
        for place in range(heap[PENDING]):
            node = heap[BATCH + place]
            here.sides[place] = heap[node + SIDE]
            for word in range(words):
                here.keys[place * words + word] = heap[node + NODE + word]
        fault = look(known, port, levels, heap[PLIES])
        if fault:
            return fault
        edges = rank(heap, port, here, below, own.history, floats, known.relative)
        heap[WANTED] = heap[TOP] + 2 * edges * (EDGE + words)
        if edges < 0 or heap[WANTED] > len(heap):
            return ASK_AGAIN
        _absorb(heap, here, below)
        if len(known.busy) and heap[DONE] > news:
            news = heap[DONE] + NEWS
            _catch_up(known, own)
    return 0


def glance(shared: Array, port: Array, numbers: Array, words: int, plies: int) -> int:
    """Find what is known of the first level's states without a search."""
    known = Known(*shared)
    levels = level_in(numbers, 0, words), level_in(numbers, 1, words), level_in(numbers, 2, words)
    fault = look(known, port, levels, plies)
    if not fault:
        recall(known, levels[0])
    return fault


@helper
def _choose(known: Known, own: Own) -> None:
    """Try moves until the batch is full of new nodes."""
    heap = own.heap
    while True:
        _propagate(known, own)
        risk = least_risk(heap)
        if risk < 0 or heap[PENDING] >= heap[WIDTH] or heap[ANSWER] != UNSURE:
            return
        if risk > RISKY and heap[PENDING] >= heap[LEAST]:
            return
        node = heap[LISTS + 2 * risk + AFTER]
        _try(known, own, node, _next_edge(known, heap, node))
        change(heap, node)


@helper
def _next_edge(known: Known, heap: Array, node: int) -> int:
    size, first = EDGE + heap[WORDS], heap[node + UNTRIED]
    while heap[first + STATE] != NEW:
        first += size
    heap[node + UNTRIED] = first
    if len(known.busy) and _size(heap, node) > LARGE and first != heap[node + EDGES]:
        for edge in range(first, heap[node + EDGES] + heap[node + COUNT] * size, size):
            digest = digest_of(heap, edge + EDGE, 0)
            if heap[edge + STATE] == NEW and known.busy[digest & len(known.busy) - 1] != digest:
                return edge
    return first


@helper
def _try(known: Known, own: Own, node: int, edge: int) -> None:
    heap, safe, key = own.heap, own.safe, edge + EDGE
    side, ply = heap[node + SIDE] ^ known.relative, heap[node + PLY] + 1
    winner, digest = _winner_of(known, heap, key, side), digest_of(heap, key, ply)
    if winner == UNSURE and len(safe) and safe[digest & len(safe) - 1] == digest:
        winner = 1 - heap[HUNTER]
    if winner != UNSURE:
        _decide(heap, edge, winner)
        return
    child = find(heap, own.chains, digest, key, side, ply)
    if not child:
        child = heap[BATCH + heap[PENDING]] = new_node(heap, side, ply)
        heap[PENDING] += 1
        for word in range(heap[WORDS]):
            heap[child + NODE + word] = heap[key + word]
        heap[child + DIGEST], heap[child + SIZE] = digest, max(_size(heap, node) - 1, 0)
        context = 4 * heap[node + CONTEXT] + min(heap[edge + PLACE], 3)
        heap[child + CONTEXT], heap[DEEPEST] = context % (CONTEXTS // 2), max(heap[DEEPEST], ply)
        enter(heap, own.chains, child)
        if len(known.busy) and heap[child + SIZE] >= LARGE:
            known.busy[digest & len(known.busy) - 1] = digest
    is_assumed = heap[child + STATUS] == HELD or heap[child + PLY] < ply
    heap[LOOPS] += is_assumed
    heap[node + (ASSUMED if is_assumed else AWAITED)] += 1
    heap[edge + STATE] = ASSUMING if is_assumed else WAITING
    wait(heap, edge, child)


@helper
def _winner_of(known: Known, heap: Array, key: int, side: int) -> int:
    bucket = bucket_for(known.table, heap, key, heap[WORDS])
    return winner_in(facts_of(known.table, bucket, heap, key, heap[WORDS]), known.thresholds, side)


@helper
def _absorb(heap: Array, here: Level, below: Level) -> None:
    """Take in what looking ahead has found, as `rank` leaves it."""
    words, first, order, tags = heap[WORDS], 0, below.degrees, below.finishes
    for place in range(heap[PENDING]):
        node, count = heap[BATCH + place], here.choices[place]
        heap[node + TURN], heap[node + WINNER] = here.turns[place], here.winners[place]
        if here.winners[place] == UNSURE and heap[node + PLY] == heap[HORIZON]:
            heap[node + WINNER] = 1 - heap[HUNTER]
        add_edges(heap, node, count)
        for number in range(count):
            edge, child = heap[node + EDGES] + number * (EDGE + words), order[first + number]
            heap[edge + TAG] = tags[child]
            for word in range(words):
                heap[edge + EDGE + word] = below.keys[child * words + word]
        first += count
        change(heap, node)
    heap[DONE] += heap[PENDING]
    heap[PENDING] = 0


@helper
def _catch_up(known: Known, own: Own) -> None:
    heap = own.heap
    for node in own.chains:
        while node:
            if heap[node + SIZE] >= LARGE:
                winner = _winner_of(known, heap, node + NODE, heap[node + SIDE])
                if winner != UNSURE:
                    heap[node + WINNER] = winner
                    change(heap, node)
            node = heap[node + CHAIN]


@helper
def _conclude(known: Known, own: Own) -> None:
    """Give the prey all the nodes, now that all are held."""
    heap = own.heap
    heap[ANSWER] = 1 - heap[HUNTER]
    for node in own.chains:
        while node:
            _record(known, heap, node, heap[ANSWER])
            node = heap[node + CHAIN]


@helper
def _record(known: Known, heap: Array, node: int, winner: int) -> None:
    side, work = heap[node + SIDE], heap[node + WORK]
    record(known.table, known.thresholds, heap, node + NODE, side, winner, work)


@helper
def _propagate(known: Known, own: Own) -> None:
    """Draw the consequences at each node that has changed."""
    heap = own.heap
    while heap[CHANGED] != NO_MORE:
        node = heap[CHANGED]
        heap[CHANGED] = heap[node + NEXT_CHANGED]
        if heap[node + STATUS] != ASKED:  # or else it is looked at when the rules have answered
            _reconsider(known, own, node)
        heap[node + NEXT_CHANGED] = 0  # only now, since a move to itself would list it again


@helper
def _reconsider(known: Known, own: Own, node: int) -> None:
    heap, turn, winner = own.heap, own.heap[node + TURN], own.heap[node + WINNER]
    delist(heap, node)
    if winner == UNSURE and not heap[node + LEFT]:
        winner = 1 - turn
    is_held = heap[node + ASSUMED] >= (heap[node + LEFT] if turn == heap[HUNTER] else 1)
    if winner != UNSURE and heap[node + PLY] == ROOT:
        heap[ANSWER] = winner
    elif winner == UNSURE and is_held:
        _hold(heap, node)
    elif winner == UNSURE and (heap[node + WAITERS] or heap[node + PLY] == ROOT):
        heap[UNHELD] += heap[node + STATUS] == HELD
        heap[node + STATUS] = OPEN
        if heap[node + LEFT] > heap[node + AWAITED] + heap[node + ASSUMED]:
            enlist(heap, node, _risk(heap, node))
    else:
        digest = heap[node + DIGEST]
        if winner == 1 - heap[HUNTER] and len(own.safe):
            own.safe[digest & len(own.safe) - 1] = digest
        elif winner != UNSURE:
            _record(known, heap, node, winner)
        if len(known.busy) and heap[node + SIZE] >= LARGE:
            known.busy[digest & len(known.busy) - 1] = 0
        _tell_waiters(own, node, winner)
        _give_up(heap, node, WAITING)
        _give_up(heap, node, ASSUMING)
        free_node(heap, own.chains, node)


@helper
def _tell_waiters(own: Own, node: int, winner: int) -> None:
    heap = own.heap
    edge, work = heap[node + WAITERS], heap[node + WORK]
    if edge:
        heap[heap[edge + OWNER] + WORK] += work
    while edge:
        owner, tag = heap[edge + OWNER], heap[edge + TAG]
        is_won, tries = winner == heap[owner + TURN], _tries(heap, owner, heap[edge + PLACE])
        own.history[2 * tag] += work
        own.history[2 * tag + 1] += work * is_won
        heap[tries] += 1
        heap[tries + 1] += is_won
        heap[owner + (AWAITED if heap[edge + STATE] == WAITING else ASSUMED)] -= 1
        _decide(heap, edge, winner)
        change(heap, owner)
        edge = heap[edge + AFTER]


@helper
def _decide(heap: Array, edge: int, winner: int) -> None:
    node = heap[edge + OWNER]
    heap[edge + STATE] = LOST  # or else its node is won, and has no more use for it
    if winner == heap[node + TURN]:
        heap[node + WINNER] = winner
    else:
        heap[node + LEFT] -= 1


@helper
def _hold(heap: Array, node: int) -> None:
    if heap[node + STATUS] == HELD:
        return
    heap[node + STATUS] = HELD
    heap[UNHELD] -= 1
    _give_up(heap, node, WAITING)
    edge = heap[node + WAITERS]
    while edge:
        if heap[edge + STATE] == WAITING:
            heap[edge + STATE], owner = ASSUMING, heap[edge + OWNER]
            heap[owner + AWAITED] -= 1
            heap[owner + ASSUMED] += 1
            change(heap, owner)
        edge = heap[edge + AFTER]


@helper
def _give_up(heap: Array, node: int, state: int) -> None:
    """Stop following the moves that are in one state. They can be tried again."""
    count, edge = node + (AWAITED if state == WAITING else ASSUMED), heap[node + EDGES]
    while heap[count]:
        if heap[edge + STATE] == state:
            stop_waiting(heap, edge)
            change(heap, heap[edge + CHILD])
            heap[edge + STATE], heap[node + UNTRIED] = NEW, heap[node + EDGES]
            heap[count] -= 1
        edge += EDGE + heap[WORDS]


@helper
def _risk(heap: Array, node: int) -> int:
    """Return 0 if a node must try a move, or else a grade for the work that could be wasted."""
    awaited, chance = heap[node + AWAITED], 0.0
    if not awaited:
        return 0
    done = heap[node + COUNT] - heap[node + LEFT] + heap[node + ASSUMED]
    for number in range(done, done + min(awaited, PLACES)):
        tries = _tries(heap, node, number)
        chance += (heap[tries + 1] + 1) / (heap[tries] + 2)
    grade = 2 * int(256 * chance).bit_length() + _size(heap, node) // 2 + (1 if done else 3)
    return min(grade, RISKS - 1)


@helper
def _size(heap: Array, node: int) -> int:
    """Return the bits of the work that one of a node's moves is expected to take."""
    done = heap[node + COUNT] - heap[node + LEFT]
    return (heap[node + WORK] // done).bit_length() if done else heap[node + SIZE]


@helper
def _tries(heap: Array, node: int, number: int) -> int:
    """A node's context is where the last few moves to it stood in their orders."""
    context = 2 * heap[node + CONTEXT] + heap[node + TURN]
    return TRIES + 2 * (PLACES * context + min(number, PLACES - 1))
