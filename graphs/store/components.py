"""Strongly connected components, by Pearce's variant of Tarjan's search, without recursion."""

from ..kernels.arrays import INDEX, Array, zeros
from ..kernels.workers import Workers
from ..support.memory import require_memory

ROOT, DEPTH, WAITING, VISITS, CLOSED = range(5)  # the places in `cursor`


def strong_components(offsets: Array, targets: Array, workers: Workers) -> Array:
    """Return a component's number, from 1 to the number of states, for each state.

    A move never leads to a lower number, so sorting by it gives a topological order.
    """
    count = len(offsets) - 1
    if count > (1 << 20):
        require_memory(17 * count)
    number, path, waiting = (zeros(count, INDEX) for _ in range(3))
    next_move, lowered = zeros(count, offsets.format), zeros(count, "B")
    arrays = number, path, next_move, lowered, waiting, zeros(5, "q")
    # Each state is tried as a root and closed, and each move is looked at twice at most.
    steps = 3 * count + 2 * len(targets)
    workers.run(_search, 0, steps, offsets, targets, *arrays, in_order=True)
    return number


def topological_order(components: Array, count: int, workers: Workers) -> Array:
    """Return each of the first `count` states + 1, before its children, with zeros between.

    A component with a cycle has only one of its states there.
    """
    order = zeros(len(components) + 1, INDEX)
    workers.run(_place_by_component, 0, count, components, order)
    return order


def _place_by_component(start: int, stop: int, components: Array, order: Array) -> None:
    """Write each state + 1 in `order`, at the number of its component."""
    for state in range(start, stop):
        order[components[state]] = state + 1


def _search(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    number: Array,
    path: Array,
    next_move: Array,
    lowered: Array,
    waiting: Array,
    cursor: Array,
) -> None:
    """Take `stop - start` more steps of the depth-first search that `cursor` keeps.

    An open state's `number` is the earliest visit that it is known to reach. Closed components
    are numbered down from the top, so they never pass for an earlier visit.

    `path` is the stack of open states. Beside each, `next_move` has the move to try next, and
    `lowered` whether it has reached an earlier visit. `waiting` is the stack of states that are
    done, but whose component is still open. It writes all but `offsets` and `targets`.
    """
    count = len(number)
    for _ in range(start, stop):
        top = cursor[DEPTH] - 1
        if top < 0:
            if cursor[ROOT] == count:
                return
            child = cursor[ROOT]
            cursor[ROOT] += 1
        elif next_move[top] < offsets[path[top] + 1]:
            child = targets[next_move[top]]
            if number[child]:
                next_move[top] += 1
                if number[child] < number[path[top]]:
                    number[path[top]] = number[child]
                    lowered[top] = 1
        else:
            state = path[top]
            cursor[DEPTH] -= 1
            waiting[cursor[WAITING]] = state
            cursor[WAITING] += 1
            if not lowered[top]:
                first_visit = number[state]
                while cursor[WAITING] and number[waiting[cursor[WAITING] - 1]] >= first_visit:
                    cursor[WAITING] -= 1
                    cursor[VISITS] -= 1
                    number[waiting[cursor[WAITING]]] = count - cursor[CLOSED]
                cursor[CLOSED] += 1
            continue
        if not number[child]:
            cursor[VISITS] += 1
            cursor[DEPTH] += 1
            number[child] = cursor[VISITS]
            path[top + 1] = child
            next_move[top + 1] = offsets[child]
            lowered[top + 1] = 0
