"""The order in which a graph's components can be solved, the last first."""

from typing import NamedTuple

from ..kernels.arrays import INDEX, Array, zeros
from ..kernels.primitives import accumulate, helper, prefetch_ahead
from ..kernels.workers import Workers
from ..support.memory import require_memory
from .kinds import turn_of
from .store import Store

DEGREES = 8  # numbers of moves that are told apart
SHAPES = 3 * DEGREES


class Schedule(NamedTuple):
    """A component's *level* is above that of any that it leads to."""

    order: Array  # the states by level, then by component, then the deepest layer first
    levels: Array  # of each component
    starts: Array  # where each level begins in `order`, and lastly its length
    loops: Array  # for each level, 1 if it has a cycle


def schedule_of(store: Store, workers: Workers) -> Schedule:
    count, components = len(store), store.components
    if workers.compiles:
        require_memory(12 * count)
    nothing = zeros(0, INDEX)
    by_component, _ = _sorted(_by_layer(store, workers), components, nothing, count + 1, workers)
    levels, loops = zeros(count + 1, INDEX), zeros(count + 1, "B")
    arrays = by_component, store.offsets, store.targets, components, levels, loops
    height = 1 + max(workers.run(_rise, 0, count, *arrays, in_order=True))
    order, starts = _sorted(by_component, components, levels, height, workers)
    return Schedule(order, levels, starts, loops[:height])


def _by_layer(store: Store, workers: Workers) -> Array:
    """Return the states from the deepest up. Those near each other are grouped by their shape.

    A processor then foresees a sweep's branches, which makes it about twice as fast.
    """
    order = zeros(len(store), INDEX)
    arrays = store.offsets, store.kinds, store.layers, zeros(SHAPES, "q"), order
    workers.run(_group, 0, len(store.layers) - 1, *arrays, in_order=True, block=1024)
    return order


def _group(
    start: int, stop: int, offsets: Array, kinds: Array, layers: Array, ends: Array, order: Array
) -> None:
    """Write the states of some layers in `order`, by a counting sort in `ends`. Run it in order."""
    for layer in range(start, stop):
        first, last = layers[layer], layers[layer + 1]
        for shape in range(SHAPES):
            ends[shape] = 0
        for state in range(first, last):
            ends[_shape(state, offsets, kinds)] += 1
        place = len(order) - last
        for shape in range(SHAPES):
            ends[shape], place = place, place + ends[shape]
        for state in range(last - 1, first - 1, -1):
            shape = _shape(state, offsets, kinds)
            order[ends[shape]] = state
            ends[shape] += 1


@helper
def _shape(state: int, offsets: Array, kinds: Array) -> int:
    return turn_of(kinds[state]) * DEGREES + min(offsets[state + 1] - offsets[state], DEGREES - 1)


def _sorted(
    states: Array, components: Array, levels: Array, keys: int, workers: Workers
) -> tuple[Array, Array]:
    """Return the states in a counting sort, and where each key begins."""
    count, ends = len(components), zeros(keys + 1, INDEX)
    arguments, order = (states, components, levels, ends), zeros(count, INDEX)
    workers.run(_place, 0, count, *arguments, zeros(0, INDEX), in_order=True)
    workers.run(accumulate, 0, keys + 1, ends, in_order=True)
    workers.run(_place, 0, count, *arguments, order, in_order=True)
    return order, ends


def _place(
    start: int,
    stop: int,
    states: Array,
    components: Array,
    levels: Array,
    ends: Array,
    order: Array,
) -> None:
    """One pass of a counting sort, which counts in `ends` while `order` is empty. Run it in order.

    It sorts `states` by level, or with no `levels` by falling component. Equals keep their order.
    """
    count = len(components)
    for step in range(start, stop):
        state = states[count - 1 - step]
        key = levels[components[state]] if len(levels) else count - components[state]
        if len(order):
            ends[key] -= 1
            order[ends[key]] = state
        else:
            ends[key] += 1


def _rise(
    start: int,
    stop: int,
    order: Array,
    offsets: Array,
    targets: Array,
    components: Array,
    levels: Array,
    loops: Array,
) -> int:
    """Write `levels` and `loops`, and return the highest level. Run it in order.

    A component's level may rise after one of its cycles is met, so each state marks it afresh.
    """
    highest = 0
    for place in range(start, stop):
        state = order[place]
        component = components[state]
        is_cyclic = False
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(components, targets, move)
            if components[targets[move]] == component:
                is_cyclic = True
            else:
                levels[component] = max(levels[component], levels[components[targets[move]]] + 1)
        if is_cyclic:
            loops[levels[component]] = 1
        highest = max(highest, levels[component])
    return highest


class Renumbered(NamedTuple):
    """A graph with chance whose states are numbered by their `places` in an order."""

    places: Array
    offsets: Array
    targets: Array
    kinds: Array
    odds: Array


def renumbered(store: Store, order: Array, workers: Workers) -> Renumbered:
    count, moves = len(store), len(store.targets)
    if workers.compiles:
        require_memory(9 * count + 5 * moves)
    copy = Renumbered(
        zeros(count, INDEX),
        zeros(count + 1, store.offsets.format),
        zeros(moves, INDEX),
        zeros(count, store.kinds.format),
        zeros(moves, store.odds.format),
    )
    workers.run(_number, 0, count, order, store.offsets, store.kinds, *copy[:2], copy.kinds)
    workers.run(accumulate, 0, count + 1, copy.offsets, in_order=True)
    graph = store.offsets, store.targets, store.odds
    workers.run(_copy_moves, 0, count, *graph, *copy[:3], copy.odds)
    return copy


def _number(
    start: int,
    stop: int,
    order: Array,
    offsets: Array,
    kinds: Array,
    places: Array,
    degrees: Array,
    new_kinds: Array,
) -> None:
    """Write `places` and `new_kinds`, and in `degrees` each place's number of moves after it."""
    for place in range(start, stop):
        state = order[place]
        places[state], new_kinds[place] = place, kinds[state]
        degrees[place + 1] = offsets[state + 1] - offsets[state]


def _copy_moves(
    start: int,
    stop: int,
    offsets: Array,
    targets: Array,
    odds: Array,
    places: Array,
    new_offsets: Array,
    new_targets: Array,
    new_odds: Array,
) -> None:
    """Write `new_targets` and `new_odds` for the moves of these states."""
    for state in range(start, stop):
        shift = new_offsets[places[state]] - offsets[state]
        for move in range(offsets[state], offsets[state + 1]):
            prefetch_ahead(places, targets, move)
            new_targets[move + shift], new_odds[move + shift] = places[targets[move]], odds[move]
