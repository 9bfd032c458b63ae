"""Lists and deques, and the methods that they share with tuples."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from ..logic.gates import FALSE, TRUE, Bit
from ..logic.stages import Stage
from ..logic.trace import Trace, Value
from ..values import rows, streams, words
from ..values.cases import merged, spread
from ..values.cells import Cell, own, quietly, unseen
from ..values.comparisons import equal
from ..values.kinds import Bag, Seq, bag, in_order, kind_of
from ..values.laps import Laps, is_probed, probe, shuffled_for
from ..values.merging import pick
from .sorting import ordered

LONG_QUEUE = 64  # slots, past which those that no sample fills are dropped


def change(trace: Trace, target: Value, function: Callable[[Seq], Value]) -> None:
    """Replace a list's items by a function of them."""

    def one(each: Value) -> None:
        own(trace, each).write(trace, rows.row(trace, function(rows.row(trace, each))))

    spread(trace, one, target)


def grow(
    trace: Trace,
    target: Value,
    more: Seq | Bag,
    at_left: bool = False,
    stages: Sequence[Stage] = (),
) -> None:
    """`stages` are those whose `Moves` are among the items."""

    def one(each: Value) -> None:
        each.stages = [*own(trace, each).stages, *stages]
        if each.number < trace.stage.born == trace.sealed and not (at_left or each.locked):
            for guard, item in rows.parted(more)[0].slots:
                trace.appended.append((each, trace.path.branch(guard), item))
            return
        with quietly(each), unseen(each):
            old = rows.contents(trace, each)
            for guard, item in rows.parted(more)[0].slots if trace.has_shuffled else ():
                is_there = is_probed(trace, each) and trace.holds(guard, _has, trace, old, item)
                trace.touch(each, "grow", guard, item, int(is_there))
            items, shuffled = rows.parted(added(trace, *((more, old) if at_left else (old, more))))
            each.write(trace, bag(items, trace.gates.either(shuffled, shuffled_for(trace, each))))

    spread(trace, one, target)


def set_item(trace: Trace, target: Value, index: Value, value: Value) -> None:
    def one(each: Value) -> None:
        with quietly(each):
            change(trace, each, partial(replaced, each))

    def replaced(cell: Cell, items: Seq) -> Seq:
        slots = items.slots[:]
        for bit, place in rows.places(trace, items, index):
            trace.touch(cell, "put", bit, value, place)
            guard, old = slots[place]
            slots[place] = guard, pick(trace.gates, trace.decided(bit), value, old)
        return Seq(tuple, slots, items.dense)

    if kind_of(index) is not slice:
        spread(trace, one, target)
        return
    new = rows.dense(trace, in_order(trace, streams.overtaken(trace, value)))
    values = [item for _, item in new.slots]

    def assign(real: list[Value], part: slice, size: int) -> None:
        real[part] = values[:size]

    _rearrange(assign, trace, target, index, rows.length(trace, new))


def delete_item(trace: Trace, target: Value, index: Value) -> None:
    if kind_of(index) is slice:
        _rearrange(list.__delitem__, trace, target, index)
    else:
        _pop(trace, target, index)


def extend(trace: Trace, target: Value, iterable: Value) -> None:
    if streams.is_container(trace, iterable):
        with unseen(iterable if iterable is not target else None):
            items = streams.snapshot(trace, iterable)
        if type(iterable) is Cell:
            iterable.is_seen = True
        grow(trace, target, items, stages=iterable.stages if type(iterable) is Cell else ())
        return
    with Laps(trace) as laps:
        for slot in streams.drain(trace, iterable, laps):  # which may be looking at the list
            grow(trace, target, Seq(tuple, [slot]))


def added(trace: Trace, a: Seq | Bag, b: Seq | Bag) -> Seq | Bag:
    (first, one), (second, other) = rows.parted(a), rows.parted(b)
    return bag(joined(tuple, first, second), trace.gates.either(one, other))


def contains(trace: Trace, sequence: Value, value: Value) -> Bit:
    with quietly(sequence):
        items = rows.contents(trace, sequence)
    return probe(trace, sequence, value, _has(trace, items, value))


def _has(trace: Trace, items: Seq | Bag, value: Value) -> Bit:
    return trace.gates.any(matching(trace, rows.parted(items)[0], value))


def joined(kind: type, a: Seq, b: Seq) -> Seq:
    return Seq(kind, a.slots + b.slots, a.fixed and b.dense)


def matching(trace: Trace, items: Seq, value: Value) -> list[Bit]:
    """Return for each slot whether it holds this value."""
    return [trace.holds(guard, equal, trace, item, value) for guard, item in items.slots]


def _rearrange(
    function: Callable[..., object], trace: Trace, target: Value, *arguments: Value
) -> None:
    change(trace, target, lambda items: rows.rearranged(trace, tuple, items, function, *arguments))


def _append(trace: Trace, target: Value, value: Value) -> None:
    grow(trace, target, Seq(tuple, [(TRUE, value)]))


def _append_left(trace: Trace, target: Value, value: Value) -> None:
    grow(trace, target, Seq(tuple, [(TRUE, value)]), at_left=True)


def _insert(trace: Trace, target: Value, index: Value, value: Value) -> None:
    _rearrange(lambda real, place: real.insert(place, value), trace, target, index)


def _pop(trace: Trace, target: Value, index: Value = -1) -> Value:
    def one(each: Value) -> Value:
        with quietly(own(trace, each)):
            held = rows.contents(trace, each)
            laps = trace.take_from(each, held if type(index) is int and index in (0, -1) else None)
            items, shuffled = rows.parted(held if laps else in_order(trace, held))
            cases = rows.places(trace, items, index)
            stays_dense = items.dense and type(index) is int and index == -1
            each.write(trace, bag(_without(trace, items, cases, stays_dense), shuffled))
        item = merged(trace, [(bit, items.slots[place][1]) for bit, place in cases])
        if laps:
            laps.items[laps.lap] = item
        return item

    return spread(trace, one, target)


def _remove(trace: Trace, target: Value, value: Value) -> None:
    change(trace, target, lambda items: _without(trace, items, _first(trace, items, value)))


def _without(trace: Trace, items: Seq, cases: list[tuple[Bit, int]], dense: bool = False) -> Seq:
    slots = items.slots[:]
    for bit, place in cases:
        guard, item = slots[place]
        slots[place] = trace.gates.both(guard, bit ^ 1) if len(cases) > 1 else FALSE, item
    slots = [slot for slot in slots if slot[0] != FALSE]
    if len(slots) > LONG_QUEUE * trace.plan.leeway:  # or a queue would never get shorter
        slots = trace.sampled(slots)
    return Seq(tuple, slots, dense)


def _first(trace: Trace, items: Seq, value: Value) -> list[tuple[Bit, int]]:
    """Return the slots where a value may first occur, or raise."""
    gates, seen, cases = trace.gates, FALSE, []
    for place, bit in enumerate(matching(trace, items, value)):
        if (earliest := gates.both(bit, seen ^ 1)) != FALSE:
            cases.append((earliest, place))
        seen = gates.either(seen, bit)
    trace.throw(seen ^ 1, ValueError)
    return cases


def _index(trace: Trace, sequence: Value, value: Value) -> Value:
    return merged(trace, _first(trace, rows.dense(trace, rows.row(trace, sequence)), value))


def _count(trace: Trace, sequence: Value, value: Value) -> Value:
    return words.count(trace.gates, matching(trace, rows.loosely(trace, sequence), value))


def _reverse(trace: Trace, target: Value) -> None:
    change(trace, target, lambda items: Seq(tuple, items.slots[::-1]))


def _rotate(real: list[Value], steps: int = 1) -> list[Value]:
    turned = deque(real)
    turned.rotate(steps)
    return list(turned)


def _sort(trace: Trace, target: Value, *, key: Value = None, reverse: Value = False) -> None:
    def one(each: Value) -> None:
        items = rows.contents(trace, own(trace, each))
        if key is not None:  # which finds the list empty, and must leave it so
            each.write(trace, Seq(tuple, []))
        before = trace.catching, each.locked
        trace.catching, each.locked = 0, True  # after an error it would be partly sorted
        try:
            items = ordered(trace, items, key, reverse)
        finally:
            trace.catching, each.locked = before
        each.write(trace, items)

    spread(trace, one, target)


def _initialize(trace: Trace, target: Cell, iterable: Value = ()) -> None:
    own(trace, target).write(trace, Seq(tuple, []))
    items, shuffled = rows.parted(streams.bagged(trace, iterable))
    target.write(trace, bag(Seq(tuple, items.slots, items.dense), shuffled))


def _tuple(trace: Trace, kind: type, iterable: Value = ()) -> Value:
    if kind is tuple and kind_of(iterable) is tuple:
        return iterable
    items = streams.bagged(trace, iterable)
    if kind is tuple and isinstance(items, Bag):
        return items
    items = in_order(trace, items)
    return rows.built(trace, kind, items.slots, items.dense)


SHARED: dict[str, Callable[..., Value]] = {
    "__new__": lambda trace, kind, *_, **__: Cell(trace, kind, Seq(tuple, [])),
    "__init__": _initialize,
    "append": _append,
    "extend": extend,
    "insert": _insert,
    "pop": _pop,
    "remove": _remove,
    "reverse": _reverse,
    "clear": lambda trace, target: change(trace, target, lambda _: ()),
}
MODELS: dict[object, Callable[..., Value]] = {
    **{getattr(kind, name): model for kind in (list, deque) for name, model in SHARED.items()},
    **{kind.index: _index for kind in (list, deque, tuple)},
    **{kind.count: _count for kind in (list, deque, tuple)},
    tuple.__new__: _tuple,
    list.sort: _sort,
    list.copy: lambda trace, source: Cell(trace, list, rows.contents(trace, source)),
    deque.copy: lambda trace, source: Cell(trace, deque, rows.row(trace, source)),
    deque.pop: lambda trace, target: _pop(trace, target),
    deque.appendleft: _append_left,
    deque.popleft: lambda trace, target: _pop(trace, target, 0),
    deque.rotate: partial(_rearrange, _rotate),
}
