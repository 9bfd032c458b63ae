"""Lists and deques, and the methods that they share with tuples."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..gates import FALSE, TRUE, Bit
from ..trace import GONE, Trace, Value
from ..values import rows, streams, words
from ..values.cases import merged, spread
from ..values.cells import Cell, own
from ..values.classes import is_generated, written
from ..values.comparisons import compare, equal, truth
from ..values.kinds import Choice, Record, Seq, Slot, Symbolic, fields_of, kind_of
from ..values.merging import pick

LONG_QUEUE = 64  # slots, past which those that no sample fills are dropped
PARTLY_ORDERED = "sorting these is not compiled. Give a key of numbers, strings or tuples."


def change(trace: Trace, target: Value, function: Callable[[Seq], Value]) -> None:
    """Replace a list's items by a function of them."""

    def one(each: Value) -> None:
        own(trace, each).write(trace, rows.row(trace, function(each.read(trace))))

    spread(trace, one, target)


def set_item(trace: Trace, target: Value, index: Value, value: Value) -> None:
    def replaced(items: Seq) -> Seq:
        slots = items.slots[:]
        for bit, place in rows.places(trace, items, index):
            guard, old = slots[place]
            slots[place] = guard, pick(trace.gates, trace.decided(bit), value, old)
        return Seq(tuple, slots, items.dense)

    if kind_of(index) is not slice:
        change(trace, target, replaced)
        return
    new = rows.dense(trace, streams.gathered(trace, value))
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
        more = streams.snapshot(trace, iterable)
        change(trace, target, lambda items: joined(tuple, items, more))
        return
    for guard, item in streams.drain(trace, iterable):  # which may be looking at the list
        change(trace, target, partial(joined, tuple, b=Seq(tuple, [(guard, item)])))


def joined(kind: type, a: Seq, b: Seq) -> Seq:
    return Seq(kind, a.slots + b.slots, a.fixed and b.dense)


def matching(trace: Trace, items: Seq, value: Value) -> list[Bit]:
    """Return for each slot whether it holds this value."""
    return [trace.holds(guard, equal, trace, item, value) for guard, item in items.slots]


def ordered(trace: Trace, items: Seq, key: Value = None, reverse: Value = False) -> Seq:
    """Sort stably, by swapping neighbours."""
    if isinstance(reverse, Symbolic):
        cases = [(truth(trace, reverse) ^ 1 ^ way, way) for way in (True, False)]
        sorts = [(g, trace.under(g, ordered, trace, items, key, way)) for g, way in cases]
        return rows.row(trace, merged(trace, sorts))
    slots = []  # of pairs: the key and the item
    for guard, item in items.slots:
        rank = item if key is None else trace.under(guard, trace.call, key, item)
        if rank is not GONE:
            _require_total_order(trace, rank)
            slots.append((guard, Seq(tuple, [(TRUE, rank), (TRUE, item)])))
    ranks = [pair.slots[0][1] for _, pair in slots]
    if not any(isinstance(rank, Symbolic) for rank in ranks):
        with suppress(TypeError):  # two that cannot be compared may never be there together
            places = sorted(range(len(ranks)), key=ranks.__getitem__, reverse=reverse)
            return Seq(tuple, [(slots[place][0], slots[place][1].slots[1][1]) for place in places])
    if key is None:
        slots = [(guard, Seq(tuple, pair.slots[:1])) for guard, pair in slots]
    slots = rows.dense(trace, Seq(tuple, slots, items.dense)).slots[:]
    for end in range(1, len(slots)):
        for place in range(end, 0, -1):
            if not _swap_if_before(trace, slots, place, bool(reverse)):
                break
    return Seq(tuple, [(guard, pair.slots[-1][1]) for guard, pair in slots], dense=True)


def _swap_if_before(trace: Trace, slots: list[Slot], place: int, reverse: bool) -> bool:
    (before, left), (guard, right) = slots[place - 1 : place + 1]
    a, b = (left, right) if reverse else (right, left)
    swap = trace.holds(
        guard, lambda: truth(trace, compare(trace, "lt", a.slots[0][1], b.slots[0][1]))
    )
    if len(slots) > rows.SHORT and not trace.gates.lanes(swap) & trace.samples():
        trace.decline(swap)  # long rows are mostly in order already
        return False
    columns = [(x, y) for (_, x), (_, y) in zip(left.slots, right.slots, strict=True)]
    slots[place - 1] = (
        before,
        Seq(tuple, [(TRUE, pick(trace.gates, swap, y, x)) for x, y in columns]),
    )
    slots[place] = guard, Seq(tuple, [(TRUE, pick(trace.gates, swap, x, y)) for x, y in columns])
    return swap != FALSE


def _require_total_order(trace: Trace, value: Value) -> None:
    """Otherwise the result depends on which pairs CPython happens to compare."""
    kind, parts = kind_of(value), []
    if type(value) is Choice:
        parts = [] if kind in (int, str) else list(value.values)
    elif (method := written(kind, "__lt__")) and not is_generated(method):
        trace.refuse(PARTLY_ORDERED)
    elif method:
        parts = list((value.fields if type(value) is Record else fields_of(value)).values())
    elif issubclass(kind, tuple | list):
        parts = [item for _, item in rows.row(trace, value).slots]
    elif issubclass(kind, set | frozenset) or (kind is float and value != value):
        trace.refuse(PARTLY_ORDERED)
    for part in parts:
        _require_total_order(trace, part)


def _rearrange(
    function: Callable[..., Any], trace: Trace, target: Value, *arguments: Value
) -> None:
    change(trace, target, lambda items: rows.rearranged(trace, tuple, items, function, *arguments))


def _append(trace: Trace, target: Value, value: Value) -> None:
    change(trace, target, lambda items: Seq(tuple, [*items.slots, (TRUE, value)]))


def _append_left(trace: Trace, target: Value, value: Value) -> None:
    change(trace, target, lambda items: Seq(tuple, [(TRUE, value), *items.slots], items.dense))


def _insert(trace: Trace, target: Value, index: Value, value: Value) -> None:
    _rearrange(lambda real, place: real.insert(place, value), trace, target, index)


def _pop(trace: Trace, target: Value, index: Value = -1) -> Value:
    def one(each: Value) -> Value:
        items = own(trace, each).read(trace)
        cases = rows.places(trace, items, index)
        stays_dense = items.dense and type(index) is int and index == -1
        each.write(trace, _without(trace, items, cases, stays_dense))
        return merged(trace, [(bit, items.slots[place][1]) for bit, place in cases])

    return spread(trace, one, target)


def _remove(trace: Trace, target: Value, value: Value) -> None:
    change(trace, target, lambda items: _without(trace, items, _first(trace, items, value)))


def _without(trace: Trace, items: Seq, cases: list[tuple[Bit, int]], dense: bool = False) -> Seq:
    slots = items.slots[:]
    for bit, place in cases:
        guard, item = slots[place]
        slots[place] = trace.gates.both(guard, bit ^ 1) if len(cases) > 1 else FALSE, item
    slots = [slot for slot in slots if slot[0] != FALSE]
    if len(slots) > LONG_QUEUE:  # or a queue would never get shorter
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
    return words.count(trace.gates, matching(trace, rows.row(trace, sequence), value))


def _reverse(trace: Trace, target: Value) -> None:
    change(trace, target, lambda items: Seq(tuple, items.slots[::-1]))


def _rotate(real: list[Value], steps: int = 1) -> list[Value]:
    turned = deque(real)
    turned.rotate(steps)
    return list(turned)


def _sort(trace: Trace, target: Value, *, key: Value = None, reverse: Value = False) -> None:
    change(trace, target, lambda items: ordered(trace, items, key, reverse))


def _initialize(trace: Trace, target: Cell, iterable: Value = ()) -> None:
    target.write(trace, Seq(tuple, (items := streams.gathered(trace, iterable)).slots, items.dense))


def _tuple(trace: Trace, kind: type, iterable: Value = ()) -> Value:
    if kind is tuple and kind_of(iterable) is tuple:
        return iterable
    items = streams.gathered(trace, iterable)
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
MODELS: dict[Any, Callable[..., Value]] = {
    **{getattr(kind, name): model for kind in (list, deque) for name, model in SHARED.items()},
    **{kind.index: _index for kind in (list, deque, tuple)},
    **{kind.count: _count for kind in (list, deque, tuple)},
    tuple.__new__: _tuple,
    list.sort: _sort,
    list.copy: lambda trace, source: Cell(trace, list, rows.row(trace, source)),
    deque.copy: lambda trace, source: Cell(trace, deque, rows.row(trace, source)),
    deque.appendleft: _append_left,
    deque.popleft: lambda trace, target: _pop(trace, target, 0),
    deque.rotate: partial(_rearrange, _rotate),
}
