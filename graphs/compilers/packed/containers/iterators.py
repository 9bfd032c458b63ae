"""Iterators. Advancing one gives an item and a new iterator, so they need no memory."""

from collections.abc import Callable

from ..base.emitter import Emitter
from ..base.kinds import (
    COUNTER,
    CURSOR,
    NONE,
    VIEW,
    ZIP,
    Constant,
    Unsupported,
    Value,
    integer,
    is_iterator,
    is_record,
    record,
)
from ..numbers.scalars import checked
from . import library, sequences
from .tables import as_table

VIEWS: list[type] = [type(view({})) for view in (dict.keys, dict.values, dict.items)]
COLLECTIONS = set, frozenset, dict, *VIEWS

OnItem = Callable[[Value, Value], None]  # takes the item and the iterator over the rest


def iterate(out: Emitter, iterable: Value) -> Value | None:
    """Return `iter(iterable)`, or None if that is not compiled."""
    if is_iterator(iterable.kind):
        return iterable
    if is_record(iterable, range):
        return record(COUNTER, iterable.parts)
    if is_record(iterable, dict):
        iterable = out.call(library.keys_of, iterable)
    if is_record(iterable, VIEW):
        return iterable.parts[0]
    if is_record(iterable, set):
        raise Unsupported("the order of a set is not compiled. Loop over sorted() of it.")
    if isinstance(iterable.kind, Constant) and type(iterable.kind.value) in COLLECTIONS:
        iterable = out.program.evaluate(out, tuple, iterable)
    sequence = as_table(out, iterable)
    return record(CURSOR, [sequence, integer("0")]) if sequences.is_sequence(sequence) else None


def advance(out: Emitter, iterator: Value, on_item: OnItem, on_end: Callable[[], None]) -> None:
    """Follow the paths on which an iterator has another item, and those on which it has none."""

    def advance_one(iterator: Value) -> None:
        if is_record(iterator, COUNTER):
            _count(out, iterator, on_item, on_end)
        elif is_record(iterator, CURSOR):
            sequence, index = iterator.parts
            out.split(sequence, lambda one: _read(out, one, index, on_item, on_end))
        elif is_record(iterator, ZIP):
            _zip(out, iterator.parts, [], [], on_item, on_end)
        else:
            step = out.program.run(out, iterator)
            out.split(step, lambda one: on_end() if one == NONE else on_item(*one.parts))

    out.split(iterator, advance_one)


def _count(out: Emitter, counter: Value, on_item: OnItem, on_end: Callable[[], None]) -> None:
    number, stop, step = counter.parts
    rising = out.compute("icmp sgt", step.word, 0)
    below, above = (out.compute(f"icmp {test}", number.word, stop.word) for test in ("slt", "sgt"))

    def go_on() -> None:
        following = integer(checked(out, "sadd", number.word, step.word))
        on_item(number, record(COUNTER, [following, stop, step]))

    out.fork(out.get(f"select i1 {rising}, i1 {below}, i1 {above}"), go_on, on_end)


def _read(
    out: Emitter, sequence: Value, index: Value, on_item: OnItem, on_end: Callable[[], None]
) -> None:
    def go_on() -> None:
        rest = record(CURSOR, [sequence, integer(out.compute("add nsw", index.word, 1))])
        on_item(sequences.item(out, sequence, index.word), rest)

    out.fork(out.compute("icmp slt", index.word, sequences.length(out, sequence)), go_on, on_end)


def _zip(
    out: Emitter,
    waiting: list[Value],
    items: list[Value],
    advanced: list[Value],
    on_item: OnItem,
    on_end: Callable[[], None],
) -> None:
    def go_on(item: Value, rest: Value) -> None:
        _zip(out, waiting[1:], [*items, item], [*advanced, rest], on_item, on_end)

    if waiting:
        advance(out, waiting[0], go_on, on_end)
    else:
        on_item(record(tuple, items), record(ZIP, advanced))
