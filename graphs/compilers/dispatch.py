"""Answers a kernel's question to a `Port` in machine code, or else hands it to Python.

Whatever is declined or new goes to Python, with its whole batch. So does a batch now and then, to
be spot-checked.
"""

import numpy as np

from ..kernels.arrays import Array
from ..kernels.native import array_at, array_in, call
from ..kernels.primitives import helper
from ..keys.layout import WORD
from .circuits.kernel import run
from .codebook import UNKNOWN, place_of
from .interface import ASK_AGAIN, ESTIMATES, FINISHES, MOVES, PLAYING

# The places in a port. An array takes two: its address and its length.
QUESTION, KEYS, ANSWERS, TURNS, DEGREES, CHILDREN = 1, 2, 4, 6, 8, 10  # as `ask` leaves them
CALLBACK, REPLY, MODE, WORDS, UNCHECKED, ASKED, MUST_ESTIMATE = range(12, 19)
CODES, PLACES, SPARE, SPARE_TURNS, SPARE_DEGREES = range(20, 30, 2)
CALL, USED, PARTS = 30, 42, 43  # a packed driver's arrays, its count of children, and a `Native`'s
SIZE = PARTS + 3 + 4 * 16

PYTHON, PACKED, CIRCUITS = range(3)  # modes
IMAGES = 3  # the circuit after those for the questions
CHECKED = 1 << 18  # states between two spot checks


def dispatch(address: int) -> int:
    port = array_at(address, (SIZE,), np.int64)
    count = port[KEYS + 1] // port[WORDS]
    if port[QUESTION] == MOVES:
        port[UNCHECKED] += count
        port[ASKED] += count
    if port[MODE] != PYTHON and port[UNCHECKED] < CHECKED:
        found = _packed(port, address, count) if port[MODE] == PACKED else _circuits(port, count)
        if found >= 0 and _finish(port, count):
            return found
    port[REPLY] = ASK_AGAIN
    call(port[CALLBACK], 0, 0)
    return port[REPLY]


@helper
def _packed(port: Array, address: int, count: int) -> int:
    """Leave the rules' own numbers in the answers. Return the number of children, or −1."""
    question, arena = port[QUESTION], port[PARTS + 3]
    if question == MOVES:
        for place, array in enumerate((KEYS, ANSWERS, SPARE_TURNS, SPARE_DEGREES, CHILDREN)):
            port[CALL + 2 * place], port[CALL + 2 * place + 1] = port[array], port[array + 1]
        port[CALL + 10], port[CALL + 11], port[USED] = address + 8 * USED, 1, 0
        if call(port[PARTS], arena, address + 8 * CALL) < count:
            return -1
        answers, degrees = (
            array_in(port, ANSWERS, np.int64),
            array_in(port, SPARE_DEGREES, np.int32),
        )
        for state in range(count):
            answers[state] = PLAYING if degrees[state] else answers[state]
        return port[USED]
    keys, answers = array_in(port, KEYS, np.int64), array_in(port, ANSWERS, np.int64)
    for state in range(count):
        answers[state] = keys[state]
    port[CALL], port[CALL + 1] = port[ANSWERS], count
    port[CALL + 2], port[CALL + 3] = port[SPARE], count
    declined = call(port[PARTS + question], arena, address + 8 * CALL)
    for state in array_in(port, SPARE, np.int64)[:declined]:
        answers[state] = PLAYING  # which as an estimate is a NaN
    return -1 if declined and question == FINISHES else 0


@helper
def _circuits(port: Array, count: int) -> int:
    """The same. With symmetry, a second circuit replaces the children by their images."""
    question, words, found = port[QUESTION], port[WORDS], 0
    answers, degrees = array_in(port, ANSWERS, np.int64), array_in(port, SPARE_DEGREES, np.int32)
    room = CHILDREN if question == MOVES else SPARE
    children = array_at(port[room], (port[room + 1] // words, words), np.int64)
    keys, facts, own = array_at(port[KEYS], (count, words), np.int64), answers, degrees
    for lap in range(2 if question == MOVES and port[PARTS] else 1):
        program = PARTS + 3 + 16 * (IMAGES if lap else question)
        if lap:
            keys, facts, own = children[:found], array_in(port, SPARE, np.int64), degrees[count:]
        known = array_in(port, program, np.int64)
        for state in range(len(keys)):
            is_new = False
            for word in range(words):
                is_new |= keys[state, word] & ~known[word] != 0
            facts[state] = is_new
        gates = array_at(port[program + 2], (port[program + 3] // 6, 6), np.int32)
        shape = port[program + 11] // (words * WORD), words, WORD
        wires = array_at(port[program + 10], shape, np.int32)
        small = (
            array_in(port, program + 4, np.int32),
            array_in(port, program + 6, np.int32),
            array_in(port, program + 8, np.int32),
        )
        memory = array_in(port, program + 12, np.int64), array_in(port, program + 14, np.int64)
        done, found = run(gates, *small, wires, *memory, keys, facts, own, children, own[:0], 0, 0)
        if done < len(keys) or (lap and found < len(keys)):
            return -1
    if question == ESTIMATES:
        floats, listed = array_in(port, ANSWERS, np.float64), array_in(port, PARTS + 1, np.float64)
        for state in range(count):
            number, is_listed = answers[state] >> 4, answers[state] & 8
            if degrees[state] or abs(number) > 2**53:
                floats[state] = np.nan
            else:
                floats[state] = listed[number] if is_listed else number
        return 0
    turns = array_at(port[SPARE_TURNS], (count,), np.uint8)
    for state in range(count):
        if degrees[state] < 0:
            return -1
        turns[state] = answers[state] >> 1 & 3
        answers[state] = PLAYING if degrees[state] else answers[state] >> 3
    return found


@helper
def _finish(port: Array, count: int) -> bool:
    """Turn those numbers into what was asked for, and return whether all could be."""
    is_whole = True
    if port[QUESTION] == ESTIMATES:
        for estimate in array_in(port, ANSWERS, np.float64)[: count * port[MUST_ESTIMATE]]:
            is_whole &= estimate == estimate
        return is_whole
    answers, codes, places = (
        array_in(port, ANSWERS, np.int64),
        array_in(port, CODES, np.int64),
        array_in(port, PLACES, np.int32),
    )
    if port[QUESTION] == MOVES:
        turns, degrees = array_in(port, TURNS, np.int64), array_in(port, DEGREES, np.int64)
        own_turns = array_at(port[SPARE_TURNS], (count,), np.uint8)
        own_degrees = array_in(port, SPARE_DEGREES, np.int32)
        for state in range(count):
            turns[state], degrees[state] = own_turns[state], own_degrees[state]
            is_whole &= degrees[state] >= 0
    for state in range(count):
        code = answers[state]
        answers[state] = 0 if code == PLAYING else place_of(codes, places, code)
        is_whole &= answers[state] != UNKNOWN
    return is_whole
