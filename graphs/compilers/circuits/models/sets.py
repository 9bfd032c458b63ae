"""Sets and frozensets. Every method comes down to combining two `Members`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..logic.gates import FALSE, TRUE
from ..logic.trace import Trace, Value
from ..values import members, rows, streams
from ..values.cases import spread
from ..values.cells import Cell, own
from ..values.classes import KEYS, SETS, family, written
from ..values.comparisons import as_set, subset
from ..values.kinds import Members, Seq, Symbolic, boolean, kind_of

OPERATORS = {
    "or": "union",
    "and": "intersection",
    "sub": "difference",
    "xor": "symmetric_difference",
}
UPDATES = {
    "update": "union",
    "intersection_update": "intersection",
    "difference_update": "difference",
    "symmetric_difference_update": "symmetric_difference",
}


def collected(trace: Trace, iterable: Value) -> Members:
    """Return the distinct items of any iterable."""
    kind = kind_of(iterable)
    if kind is not None and family(kind) in (*SETS, dict, KEYS) and not written(kind, "__iter__"):
        return as_set(trace, iterable)
    held = Members()
    for guard, item in streams.drain(trace, iterable):
        members.add(trace, held, guard, item)
    return held


def combined(trace: Trace, name: str, first: Value, *others: Value) -> Value:
    """Return `first.union(*others)` and so on, as a set or a frozenset like the first."""
    held = as_set(trace, first)
    for other in others:
        more = _finished(trace, other) if name == "intersection" else collected(trace, other)
        held = _combine(trace, name, held, more)
    return held if issubclass(kind_of(first), frozenset) else Cell(trace, set, held)


def update(name: str, trace: Trace, target: Value, *others: Value) -> None:
    for other in others:
        if name in ("union", "difference") and not streams.is_container(trace, other):
            for guard, item in streams.drain(trace, other):  # which may be looking at the set
                trace.under(guard, _add if name == "union" else _discard, trace, target, item)
        else:
            _change(trace, target, partial(_combine, trace, name, b=_finished(trace, other)))


def _combine(trace: Trace, name: str, a: Members, b: Members) -> Members:
    gates = trace.gates
    if name == "symmetric_difference":
        parts = _combine(trace, "difference", a, b), _combine(trace, "difference", b, a)
        return _combine(trace, "union", *parts)
    if name == "union":
        result = a.copy()
        for guard, key in members.elements(b):
            members.add(trace, result, guard, key)
        return result
    result, is_difference = Members(), name == "difference"
    for key, guard in a.present.items():
        shared = members.holds(trace, b, key) if b.loose else b.present.get(key, FALSE)
        if (bit := gates.both(guard, shared ^ is_difference)) != FALSE:
            result.present[key] = bit
    for guard, key in a.loose:
        shared = trace.holds(guard, members.holds, trace, b, key)
        result.loose.append((gates.both(guard, shared ^ is_difference), key))
    if not is_difference:  # of equal elements such as 1 and True, CPython may keep either
        for one, other in (a, b), (b, a):
            for guard, key in one.loose:
                if not isinstance(key, Symbolic):
                    trace.decline(gates.both(guard, members.holds(trace, other, key)))
    return result


def _change(trace: Trace, target: Value, function: Callable[[Members], Members]) -> None:
    spread(trace, lambda each: own(trace, each).write(trace, function(each.read(trace))), target)


def _add(trace: Trace, target: Value, key: Value) -> None:
    def added(held: Members) -> Members:
        members.add(trace, held := held.copy(), TRUE, key)
        return held

    _change(trace, target, added)


def _discard(trace: Trace, target: Value, key: Value) -> None:
    def without(held: Members) -> Members:
        members.discard(trace, held := held.copy(), key)
        return held

    _change(trace, target, without)


def _remove(trace: Trace, target: Value, key: Value) -> None:
    trace.throw(members.holds(trace, as_set(trace, target), key) ^ 1, KeyError)
    _discard(trace, target, key)


def _pop(trace: Trace, target: Value) -> Value:
    slots = members.walk(trace, as_set(trace, target))
    trace.throw(trace.gates.any([guard for guard, _ in slots]) ^ 1, KeyError)
    _discard(trace, target, key := rows.item(trace, Seq(tuple, slots), 0))
    return key


def _clear(trace: Trace, target: Value) -> None:
    _change(trace, target, lambda _: Members())


def _initialize(trace: Trace, target: Cell, iterable: Value = ()) -> None:
    target.write(trace, collected(trace, iterable))


def _is_subset(trace: Trace, a: Value, b: Value) -> Value:
    return boolean(subset(trace, as_set(trace, a), _finished(trace, b)))


def _is_superset(trace: Trace, a: Value, b: Value) -> Value:
    return boolean(subset(trace, _finished(trace, b), as_set(trace, a)))


def _is_disjoint(trace: Trace, a: Value, b: Value) -> Value:
    common = _combine(trace, "intersection", as_set(trace, a), _finished(trace, b))
    return boolean(trace.gates.any([guard for guard, _ in members.elements(common)]) ^ 1)


def _finished(trace: Trace, iterable: Value) -> Members:
    """Collect the items for a method that may stop before their end."""
    is_lazy = not streams.is_container(trace, iterable)
    return collected(trace, streams.overtaken(trace, iterable) if is_lazy else iterable)


def _method(name: str, trace: Trace, first: Value, *others: Value) -> Value:
    return combined(trace, name, first, *others)


MODELS: dict[Any, Callable[..., Value]] = {
    frozenset: lambda trace, iterable=(): collected(trace, iterable),
    set.__new__: lambda trace, kind, *_: Cell(trace, kind, Members()),
    set.__init__: _initialize,
    set.add: _add,
    set.discard: _discard,
    set.remove: _remove,
    set.pop: _pop,
    set.clear: _clear,
    KEYS.isdisjoint: _is_disjoint,
    **{getattr(set, name): partial(update, does) for name, does in UPDATES.items()},
    **{getattr(kind, name): partial(_method, name) for kind in SETS for name in OPERATORS.values()},
    **{kind.copy: partial(_method, "union") for kind in SETS},
    **{kind.issubset: _is_subset for kind in SETS},
    **{kind.issuperset: _is_superset for kind in SETS},
    **{kind.isdisjoint: _is_disjoint for kind in SETS},
}
