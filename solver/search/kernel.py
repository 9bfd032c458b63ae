"""Alpha-beta to a depth, as a kernel over compiled rules. It visits the nodes that `Walk` does.

A value is a complex number: the payoff, and its haste as in `Timed`. States stand in *rows*. The
children of one state, or of all those in some consecutive rows, are consecutive too.
"""

from typing import NamedTuple

import numpy as np

from ...graphs.compilers.interface import ASK_AGAIN, ESTIMATES, MOVES
from ...graphs.game import CHANCE, MAX
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.hashing import hashed
from ...graphs.kernels.primitives import ask, helper

DONE, PAUSED, CRAMPED, MET_CHANCE = range(4)  # what `search` returns, beside `ASK_AGAIN`
UNSEEN = -1  # in place of a row's first child, until the rules are asked about that row
NO_LINE = -1
BLOCK = 512  # rows, up to which they are asked about before it is known that they are visited


def _record(integers: str, values: str = "") -> np.dtype[np.void]:
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "c16") for n in values.split()])


WALK = _record(
    "words depth reach relative from_right fail_hard keep_ties fresh_root quick has_estimates "
    "wins_outrank orders ply top cells nodes leaves hits met_limit line",
    "endless value",
)
FRAME = _record("row top next end choice line", "alpha beta low high best")
ENTRY = _record("ply bound line", "value")  # a bound is −1 if upper, and 1 if lower


class Rows(NamedTuple):
    keys: Array
    finishes: Array
    turns: Array
    degrees: Array
    firsts: Array
    order: Array  # in which a state's children are tried
    estimates: Array


class Store(NamedTuple):
    """Keeps something for each key, and begins afresh when it is full, as `Capacity` has it."""

    slots: Array  # each holds 1 + an item's place. The last holds the number of items
    keys: Array  # of each item, and then of any child that it names
    entries: Array


def search(
    walks: Array,
    frames: Array,
    columns: Array,
    stores: Array,
    cells: Array,
    payoffs: Array,
    port: Array,
    goal: int,
) -> int:
    """Go on until so many nodes are visited. A line is a chain of `cells`: a move and the rest."""
    walk, rows = walks[0], Rows(*columns)
    table, earlier, chosen = Store(*stores[0]), Store(*stores[1]), Store(*stores[2])
    while walk.nodes < goal:
        ply, frame = walk.ply, frames[walk.ply]
        if frame.next == UNSEEN:
            fault = _examine_below(walk, rows, port, frame.row)
            if fault:
                return fault
            _arrange(walk, rows, earlier, payoffs, frame)
        if frame.next < frame.end:
            row = rows.order[frame.next]
            walk.nodes += 1
            is_leaf = rows.finishes[row] or ply + 1 == walk.depth
            place = -1
            if not is_leaf and len(table.entries):
                place = _usable(walk, table, rows, row, frame)
            if is_leaf:
                walk.leaves += 1
                walk.met_limit |= not rows.finishes[row]
                value, line = _leaf(walk, rows, payoffs, row, ply + 1), NO_LINE
            elif place >= 0:
                walk.hits += 1
                value, line = table.entries[place].value, table.entries[place].line
            else:
                below = frames[ply + 1]
                below.row, below.top, below.next, below.choice = row, walk.top, UNSEEN, UNSEEN
                below.alpha = below.low = frame.alpha
                below.beta = below.high = frame.beta
                walk.ply += 1
                continue
        else:
            if 2 * walk.cells == len(cells):
                return CRAMPED
            value, line = _leave(walk, rows, table, chosen, cells, frame)
            if not ply:
                walk.value, walk.line = value, line
                return DONE
            walk.top, walk.ply = frame.top, ply - 1
            frame = frames[ply - 1]
        _take(walk, rows, frame, value, line)
    return PAUSED


@helper
def _examine_below(walk: Array, rows: Rows, port: Array, row: int) -> int:
    """Ask about a state's children, and perhaps theirs, so that a block ends at the depth limit."""
    words, first, end, top = (
        walk.words,
        rows.firsts[row],
        rows.firsts[row] + rows.degrees[row],
        walk.top,
    )
    if rows.firsts[first] != UNSEEN:
        return 0
    left = walk.depth - walk.ply
    for ply in range((left - 1) % walk.reach + 1):
        if first == end or (ply and end - first > BLOCK):
            break
        keys, answers = rows.keys[first * words : end * words], rows.finishes[first:end]
        room = rows.turns[first:end], rows.degrees[first:end], rows.keys[top * words :]
        found = ask(port, MOVES, (keys, answers, *room))
        is_last = ply + 1 == left
        if found >= 0 and walk.has_estimates and (is_last or walk.orders):
            found = found if ask(port, ESTIMATES, (keys, rows.estimates[first:end])) == 0 else -1
        if found < 0:
            return ASK_AGAIN if not ply else 0
        for state in range(first, end):
            if rows.turns[state] == CHANCE:
                return MET_CHANCE
            rows.firsts[state] = top
            top += rows.degrees[state]
        first, end = top - found, top
        if not is_last:
            rows.firsts[first:end] = UNSEEN
            walk.top = top
    return 0


@helper
def _arrange(walk: Array, rows: Rows, earlier: Store, payoffs: Array, frame: Array) -> None:
    first = frame.next = rows.firsts[frame.row]
    end = frame.end = first + rows.degrees[frame.row]
    for place in range(first, end):
        rows.order[place] = first + end - 1 - place if walk.from_right else place
    if not walk.orders:
        return
    words, item = walk.words, _find(earlier, rows, frame.row, walk.words, 0)[0]
    for place in range(first, end if item >= 0 else first):
        if _is_same(earlier.keys, 2 * item + 1, rows.keys, rows.order[place], words):
            for later in range(place, first, -1):
                rows.order[later], rows.order[later - 1] = rows.order[later - 1], rows.order[later]
            first += 1
            break
    sign = 1 if _is_max(walk, rows, frame) else -1
    for place in range(first + 1, end):
        row = rows.order[place]
        merit = sign * _merit(walk, rows, payoffs, row, walk.ply + 1)
        while place > first:
            if merit <= sign * _merit(walk, rows, payoffs, rows.order[place - 1], walk.ply + 1):
                break
            rows.order[place] = rows.order[place - 1]
            place -= 1
        rows.order[place] = row


@helper
def _merit(walk: Array, rows: Rows, payoffs: Array, row: int, ply: int) -> float:
    value = payoffs[rows.finishes[row]]
    if not rows.finishes[row]:
        value = rows.estimates[row] if walk.has_estimates else 0.0
    elif value and walk.wins_outrank:
        value *= np.inf
    return 0 - value if walk.relative and ply % 2 else value


@helper
def _leaf(walk: Array, rows: Rows, payoffs: Array, row: int, ply: int) -> complex:
    value = _merit(walk, rows, payoffs, row, ply)
    middle = 0.0 if value == walk.endless.real else walk.endless.real
    lean = int(value > middle) - int(value < middle)
    if not walk.quick or not lean:
        return complex(value, 0)
    return complex(value, -lean * (ply if rows.finishes[row] else np.inf))


@helper
def _take(walk: Array, rows: Rows, frame: Array, value: complex, line: int) -> None:
    """Go on from a child's value, as `alphabeta_value` does."""
    is_max = _is_max(walk, rows, frame)
    if frame.choice == UNSEEN or (
        _above(value, frame.best) if is_max else _above(frame.best, value)
    ):
        frame.best, frame.choice, frame.line = value, rows.order[frame.next], line
    frame.next += 1
    if walk.fresh_root and not walk.ply:
        return
    if is_max and _above(value, frame.alpha):
        frame.alpha = value
    if not is_max and _above(frame.beta, value):
        frame.beta = value
    if _is_past(walk, frame.alpha, frame.beta):
        frame.next = frame.end


@helper
def _leave(
    walk: Array, rows: Rows, table: Store, chosen: Store, cells: Array, frame: Array
) -> tuple[complex, int]:
    value, line, words = frame.best, NO_LINE, walk.words
    if walk.fail_hard:
        value = frame.low if _above(frame.low, value) else value
        value = frame.high if _above(value, frame.high) else value
    bound = -1 if not _above(value, frame.low) else 0 if _above(frame.high, value) else 1
    if not bound or abs(value.real) == np.inf:  # no other can be on the root's line
        line = walk.cells
        cells[2 * line], cells[2 * line + 1] = frame.choice - rows.firsts[frame.row], frame.line
        walk.cells += 1
    if len(table.entries):
        _mind_the_room(table)
        if _above(frame.high, frame.low):
            entry = table.entries[_item_for(table, rows, frame.row, words, walk.ply)]
            entry.value, entry.bound, entry.line = value, bound, line
    if walk.orders:
        _mind_the_room(chosen)
        item = _item_for(chosen, rows, frame.row, words, 0)
        for word in range(words):
            chosen.keys[(2 * item + 1) * words + word] = rows.keys[frame.choice * words + word]
    return value, line


@helper
def _usable(walk: Array, table: Store, rows: Rows, row: int, frame: Array) -> int:
    """Return the place of an entry that settles a child, or −1."""
    item = _find(table, rows, row, walk.words, walk.ply + 1)[0]
    if item < 0 or not table.entries[item].bound:
        return item
    value = table.entries[item].value
    low, high = (value, frame.beta) if table.entries[item].bound > 0 else (frame.alpha, value)
    return item if _is_past(walk, low, high) else -1


@helper
def _find(store: Store, rows: Rows, row: int, words: int, ply: int) -> tuple[int, int]:
    """Return the place of a state's item, or −1, and its slot."""
    slot = (hashed(rows.keys, row * words, words) + 97 * ply) % (len(store.slots) - 1)
    while store.slots[slot]:
        item = store.slots[slot] - 1
        if store.entries[item].ply == ply and _is_same(store.keys, 2 * item, rows.keys, row, words):
            return item, slot
        slot = slot + 1 if slot + 2 < len(store.slots) else 0
    return -1, slot


@helper
def _item_for(store: Store, rows: Rows, row: int, words: int, ply: int) -> int:
    item, slot = _find(store, rows, row, words, ply)
    if item < 0:
        item = store.slots[-1]
        store.slots[slot] = store.slots[-1] = item + 1
        store.entries[item].ply = ply
        for word in range(words):
            store.keys[2 * item * words + word] = rows.keys[row * words + word]
    return item


@helper
def _mind_the_room(store: Store) -> None:
    if store.slots[-1] >= len(store.entries):
        store.slots[:] = 0


@helper
def _is_same(keys: Array, place: int, others: Array, other: int, words: int) -> bool:
    is_same = True
    for word in range(words):
        is_same &= keys[place * words + word] == others[other * words + word]
    return is_same


@helper
def _is_max(walk: Array, rows: Rows, frame: Array) -> bool:
    return (walk.ply % 2 if walk.relative else rows.turns[frame.row]) == MAX


@helper
def _above(one: complex, other: complex) -> bool:
    return one.real > other.real or (one.real == other.real and one.imag > other.imag)


@helper
def _is_past(walk: Array, alpha: complex, beta: complex) -> bool:
    return _above(alpha, beta) or (alpha == beta and not walk.keep_ties)
