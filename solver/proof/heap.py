"""The nodes that a search is in the middle of, as records in one array: the *heap*."""

from ...graphs.kernels.arrays import Array
from ...graphs.kernels.hashing import hashed, mixed
from ...graphs.kernels.primitives import helper
from .table import UNSURE

# The heap begins with what the search is, and how far it has got.
WORDS, HUNTER, HORIZON, PLIES, HAS_ESTIMATES, HAS_NAMES, LEAST, WIDTH = range(8)
ANSWER, TOP, NODES, UNHELD, CHANGED, DEEPEST, LOOPS, DONE, PENDING, WANTED, LISTED = range(8, 19)
FREE = 32  # a list of free blocks for each size
LISTS, RISKS = 96, 40  # of nodes that could try a move: first those that must, then by their risk
CONTEXTS, PLACES = 128, 8  # the kinds of node and of try, for which tries and wins are counted
TRIES = LISTS + 2 * RISKS
BATCH, WIDEST = TRIES + 2 * CONTEXTS * PLACES, 512  # the nodes that the rules are being asked about
HEADER = BATCH + WIDEST

# A node, which its key follows. The first two link it into one of those lists.
BEFORE, AFTER, CHAIN, NEXT_CHANGED, STATUS, WINNER, SIDE, TURN, PLY, WORK, WAITERS = range(11)
EDGES, COUNT, UNTRIED, LEFT, AWAITED, ASSUMED, DIGEST, CONTEXT, SIZE, NODE = range(11, 21)
ASKED, OPEN, HELD = range(3)  # its status

# An edge, which its child's key follows. The first two link those that wait for one child.
OWNER, CHILD, STATE, TAG, PLACE, EDGE = range(2, 8)
NEW, WAITING, ASSUMING, LOST = range(4)  # its state

ROOT = -1  # the ply of a node above the state in question
NO_HORIZON = -2
NO_MORE = 1  # ends the list of changed nodes


def begin(heap: Array, key: list[int], side: int) -> None:
    """It runs as Python. `side` is that of the node above the state."""
    heap[TOP], heap[ANSWER], heap[CHANGED] = HEADER, UNSURE, NO_MORE
    for head in range(LISTS, TRIES, 2):
        heap[head + BEFORE] = heap[head + AFTER] = head
    node = new_node(heap, side, ROOT)
    add_edges(heap, node, 1)
    heap[node + SIZE] = 32
    for word, digits in enumerate(key):
        heap[heap[node + EDGES] + EDGE + word] = digits
    enlist(heap, node, 0)


@helper
def digest_of(heap: Array, key: int, ply: int) -> int:
    """Within a horizon, a state is another node at each ply."""
    digest = hashed(heap, key, heap[WORDS])
    return digest if heap[HORIZON] == NO_HORIZON else mixed(digest ^ ply + 1)


@helper
def find(heap: Array, index: Array, digest: int, key: int, side: int, ply: int) -> int:
    """Return the node for a key, or 0. `index` has a chain of nodes for each end of a digest."""
    node = index[digest & len(index) - 1]
    while node:
        is_same = heap[node + DIGEST] == digest and heap[node + SIDE] == side
        if is_same and (heap[HORIZON] == NO_HORIZON or heap[node + PLY] == ply):
            for word in range(heap[WORDS]):
                is_same &= heap[node + NODE + word] == heap[key + word]
            if is_same:
                break
        node = heap[node + CHAIN]
    return node


@helper
def enter(heap: Array, index: Array, node: int) -> None:
    slot = heap[node + DIGEST] & len(index) - 1
    heap[node + CHAIN], index[slot] = index[slot], node


def reindex(heap: Array, old: Array, new: Array) -> None:
    for node in old:
        while node:
            later = heap[node + CHAIN]
            enter(heap, new, node)
            node = later


@helper
def new_node(heap: Array, side: int, ply: int) -> int:
    node = _allocate(heap, 0, NODE + heap[WORDS])
    for field in range(NODE):
        heap[node + field] = 0
    heap[node + WINNER], heap[node + SIDE], heap[node + PLY] = UNSURE, side, ply
    heap[node + WORK] = 1
    heap[NODES] += 1
    heap[UNHELD] += 1
    return node


@helper
def add_edges(heap: Array, node: int, count: int) -> None:
    size, grade = EDGE + heap[WORDS], count.bit_length()
    first = _allocate(heap, grade, size * ((1 << grade) - 1)) if count else 0
    heap[node + STATUS], heap[node + COUNT], heap[node + LEFT] = OPEN, count, count
    heap[node + EDGES] = heap[node + UNTRIED] = first
    for number in range(count):
        edge = first + number * size
        heap[edge + OWNER], heap[edge + STATE], heap[edge + PLACE] = node, NEW, number


@helper
def free_node(heap: Array, index: Array, node: int) -> None:
    slot = heap[node + DIGEST] & len(index) - 1
    if index[slot] == node:
        index[slot] = heap[node + CHAIN]
    else:
        other = index[slot]
        while heap[other + CHAIN] != node:
            other = heap[other + CHAIN]
        heap[other + CHAIN] = heap[node + CHAIN]
    heap[NODES] -= 1
    heap[UNHELD] -= heap[node + STATUS] != HELD
    if heap[node + COUNT]:
        _free(heap, heap[node + EDGES], heap[node + COUNT].bit_length())
    _free(heap, node, 0)


@helper
def wait(heap: Array, edge: int, child: int) -> None:
    heap[edge + CHILD], heap[edge + BEFORE], heap[edge + AFTER] = child, 0, heap[child + WAITERS]
    if heap[child + WAITERS]:
        heap[heap[child + WAITERS] + BEFORE] = edge
    heap[child + WAITERS] = edge


@helper
def stop_waiting(heap: Array, edge: int) -> None:
    before, after = heap[edge + BEFORE], heap[edge + AFTER]
    heap[before + AFTER if before else heap[edge + CHILD] + WAITERS] = after
    if after:
        heap[after + BEFORE] = before


@helper
def change(heap: Array, node: int) -> None:
    """Note that a node is to be looked at again."""
    if not heap[node + NEXT_CHANGED]:
        heap[node + NEXT_CHANGED], heap[CHANGED] = heap[CHANGED], node


@helper
def enlist(heap: Array, node: int, risk: int) -> None:
    """The latest comes first, which keeps the search deep and the heap small."""
    head = LISTS + 2 * risk
    heap[node + BEFORE], heap[node + AFTER] = head, heap[head + AFTER]
    heap[heap[head + AFTER] + BEFORE] = node
    heap[head + AFTER] = node
    heap[LISTED] |= 1 << risk


@helper
def delist(heap: Array, node: int) -> None:
    before, after = heap[node + BEFORE], heap[node + AFTER]
    if before:
        heap[before + AFTER], heap[after + BEFORE], heap[node + BEFORE] = after, before, 0
        if before == after:
            heap[LISTED] &= ~(1 << (before - LISTS) // 2)


@helper
def least_risk(heap: Array) -> int:
    """Return that of the first list that has a node, or −1."""
    return (heap[LISTED] & -heap[LISTED]).bit_length() - 1


@helper
def _allocate(heap: Array, grade: int, size: int) -> int:
    """Blocks of one grade have one size."""
    block = heap[FREE + grade]
    if block:
        heap[FREE + grade] = heap[block]
        return block
    heap[TOP] += size
    return heap[TOP] - size


@helper
def _free(heap: Array, block: int, grade: int) -> None:
    heap[block], heap[FREE + grade] = heap[FREE + grade], block
