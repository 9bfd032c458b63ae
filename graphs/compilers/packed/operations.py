"""The operators and built-ins that compile. Whatever is not listed here is refused.

A handler takes values of which none is `Either`, and returns None if it does not cover them.
"""

import operator
from collections.abc import Callable
from functools import partial
from types import BuiltinFunctionType, MappingProxyType, NoneType
from typing import Any, TypeAlias

import numpy as np

from . import library, scalars, sequences
from .emitter import Emitter
from .iterators import iterate
from .kinds import (
    BOOL,
    NONE,
    NUMBER_TYPES,
    TEXT,
    ZIP,
    Constant,
    Either,
    Kind,
    List,
    Number,
    Table,
    Unsupported,
    Value,
    constant,
    describe,
    holds,
    integer,
    is_record,
    is_text,
    known,
    record,
    type_of,
)
from .scalars import Operation
from .sequences import is_index, is_sequence
from .tables import as_table

Handler: TypeAlias = Callable[..., Value | None]

MOST_MEMBERS = 256  # of a set that `in` searches, as it does, from end to end
NO_SPEC = constant("")
BINARY = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod),
    *(operator.pow, operator.lshift, operator.rshift, operator.and_, operator.or_, operator.xor),
]


def _are_numbers(*values: Value) -> bool:
    return all(isinstance(value.kind, Number) for value in values)


def _binary(operation: Operation, out: Emitter, left: Value, right: Value) -> Value | None:
    if _are_numbers(left, right):
        return scalars.binary(out, operation, left, right)
    types = type_of(left.kind), type_of(right.kind)
    if operation is operator.add:
        if types == (str, str):
            return Value(TEXT)
        if types == (list, list):
            return out.call(library.concatenated, left, right)
        if is_record(left, tuple) and is_record(right, tuple):
            return record(tuple, left.parts + right.parts)
    if operation is operator.mul and types in ((list, int), (list, bool)):
        return out.call(library.repeated, left, right)
    if operation is operator.mul and types in ((int, list), (bool, list)):
        return out.call(library.repeated, right, left)
    return None


def _in_place(operation: Operation, out: Emitter, left: Value, right: Value) -> Value | None:
    if isinstance(left.kind, List) and operation is operator.add:
        is_plain = type_of(right.kind) is not np.ndarray  # an array would take over the addition
        return out.call(library.extended, left, right) if is_plain else None
    if type_of(left.kind) in (*NUMBER_TYPES, tuple, str):
        return out.call(operation, left, right)
    return None


def _compare(operation: Operation, out: Emitter, left: Value, right: Value) -> Value | None:
    if _are_numbers(left, right):
        return scalars.binary(out, operation, left, right)
    types = {type_of(left.kind), type_of(right.kind)}
    if operation not in (operator.eq, operator.ne):
        is_ordered = types in ({tuple}, {list})
        return out.call(library.compare, constant(operation), left, right) if is_ordered else None
    if types in ({tuple}, {list}):
        equal = out.call(library.equal, left, right)
        return equal if operation is operator.eq else out.call(operator.not_, equal)
    # Values of these types equal none of another, save that an int may equal a float.
    if len(types) == 2 and types <= {NoneType, str, tuple, list, int, bool, float}:
        return None if types <= NUMBER_TYPES else constant(operation is operator.ne)
    return None


def _unary(operation: Operation, out: Emitter, number: Value) -> Value | None:
    return scalars.unary(out, operation, number) if _are_numbers(number) else None


def _convert(kind: Number, out: Emitter, number: Value) -> Value | None:
    return scalars.convert(out, number, kind) if _are_numbers(number) else None


def _truth(out: Emitter, value: Value) -> Value | None:
    if value.kind == BOOL:
        return value
    if type_of(value.kind) in (tuple, list, range):
        value = out.call(len, value)
    return _convert(BOOL, out, value)


def _negation(out: Emitter, value: Value) -> Value:
    return out.call(operator.xor, out.call(bool, value), constant(True))


def _is(out: Emitter, left: Value, right: Value) -> Value | None:
    if left.kind == right.kind == BOOL:
        return out.call(operator.eq, left, right)
    if type_of(left.kind) is not type_of(right.kind):
        return constant(False)
    if type_of(left.kind) in (NoneType, type, BuiltinFunctionType):  # these are never copied
        return constant(left.kind == right.kind)
    return None


def _length(out: Emitter, items: Value) -> Value | None:
    if is_record(items, range):
        return out.call(library.range_length, items)
    return integer(sequences.length(out, items)) if is_sequence(items) else None


def _get_item(out: Emitter, items: Value, index: Value) -> Value | None:
    if is_record(index, slice):
        return _get_slice(out, items, index)
    if is_record(items, range) and is_index(index):
        return out.call(library.range_item, items, integer(index.word))
    items = as_table(out, items)
    if type_of(items.kind) is np.ndarray:
        if is_record(index, tuple) and all(type_of(part.kind) is not tuple for part in index.parts):
            for part in index.parts:
                if type_of(items.kind) is not np.ndarray or not is_index(part):
                    return None
                items = out.call(operator.getitem, items, part)
            return items
        if index.kind == BOOL:  # to NumPy that is a mask
            return None
    if is_sequence(items) and is_index(index):
        return sequences.item(out, items, sequences.position(out, items, index))
    return None


def _get_slice(out: Emitter, items: Value, bounds: Value) -> Value | None:
    start, stop, step = bounds.parts
    if is_record(items, tuple) and (fixed := known(bounds)):
        try:
            return record(tuple, items.parts[fixed.value])
        except (TypeError, ValueError):
            raise out.dead_end() from None
    if type_of(items.kind) is list and step == NONE:
        return out.call(library.sliced, items, start, stop)
    return None


def _set_item(out: Emitter, items: Value, index: Value, new: Value) -> Value | None:
    if not (isinstance(items.kind, List) and is_index(index)):
        return None
    sequences.replace(out, items, sequences.position(out, items, index), new)
    return NONE


def _append(out: Emitter, items: Value, new: Value) -> Value | None:
    if not isinstance(items.kind, List):
        return None
    sequences.append(out, items, new)
    return NONE


def _shorten(out: Emitter, items: Value) -> Value:
    sequences.resize(out, items, out.compute("sub", sequences.length(out, items), 1))
    return NONE


def _contains(out: Emitter, items: Value, wanted: Value) -> Value | None:
    container = type_of(items.kind)
    if is_record(items, range) and is_index(wanted):
        return out.call(library.range_contains, items, integer(wanted.word))
    if isinstance(items.kind, Constant) and container in (set, frozenset, dict):
        members = items.kind.value
        # A search by == finds what hashing does, if both sides are plain integers.
        is_plain = is_index(wanted) and set(map(type, members)) <= {int}
        if not is_plain or len(members) > MOST_MEMBERS:
            return None
    elif container not in (tuple, list) and not (container is np.ndarray and _are_numbers(wanted)):
        return None
    return out.call(library.contains, items, wanted)


def _range(out: Emitter, *bounds: Value) -> Value | None:
    if not (1 <= len(bounds) <= 3 and all(map(is_index, bounds))):
        return None
    words = [bound.word for bound in bounds]
    start, stop, step = ["0", *words, "1"] if len(words) == 1 else [*words, "1"][:3]
    if len(words) == 3:
        out.require(out.compute("icmp ne", step, 0))
    return record(range, map(integer, (start, stop, step)))


def _slice(out: Emitter, start: Value, stop: Value, step: Value = NONE) -> Value:
    return record(slice, (start, stop, step))


def _zip(out: Emitter, first: Value, *others: Value) -> Value:
    return record(ZIP, [out.call(iter, iterable) for iterable in (first, *others)])


def _best(choose: Callable[..., Any], out: Emitter, first: Value, *others: Value) -> Value:
    if not others:
        return out.call(library.best, constant(choose), first)
    for other in others:
        first = out.call(choose, first, other)
    return first


def _whole(out: Emitter, number: Value) -> Value:
    if number != NONE and not (isinstance(number.kind, Number) and not number.kind.is_float):
        raise Unsupported(f"sum() with {describe(number.kind)} is not compiled. Add in a loop.")
    return number


def _text(out: Emitter, value: Value, spec: Value = NO_SPEC) -> Value | None:
    """Stand in for a string, if making it cannot raise."""

    def is_unprintable(kind: Kind) -> bool:
        if isinstance(kind, Constant):
            return type(kind.value) not in (str, NoneType)
        if isinstance(kind, Table):
            return kind.item is not None and holds(kind.item, is_unprintable)
        return not isinstance(kind, Number | Either) and type_of(kind) not in (str, tuple)

    fixed = known(spec)
    if not fixed or holds(value.kind, is_unprintable):
        return None
    if fixed.value != "":
        if not (_are_numbers(value) or is_text(value.kind)) or str(fixed.value).endswith("c"):
            return None
        out.program.evaluate(out, format, constant(type_of(value.kind)(1)), spec)
    return Value(TEXT)


def _character(out: Emitter, code: Value) -> Value | None:
    if not is_index(code):
        return None
    out.require(out.compute("icmp ult", code.word, 0x110000))
    return Value(TEXT)


def _count_bits(method: Operation, out: Emitter, number: Value) -> Value:
    return scalars.count_bits(out, method, number)


HANDLERS: MappingProxyType[Any, Handler] = MappingProxyType(
    {
        **{operation: partial(_binary, operation) for operation in BINARY},
        **{
            getattr(operator, f"i{operation.__name__.rstrip('_')}"): partial(_in_place, operation)
            for operation in BINARY
        },
        **{operation: partial(_compare, operation) for operation in scalars.COMPARISONS},
        **{
            operation: partial(_unary, operation)
            for operation in (operator.pos, operator.neg, operator.invert, abs)
        },
        **{number_type: partial(_convert, Number(number_type)) for number_type in NUMBER_TYPES},
        **{method: partial(_count_bits, method) for method in (int.bit_count, int.bit_length)},
        bool: _truth,
        operator.not_: _negation,
        operator.is_: _is,
        operator.getitem: _get_item,
        operator.setitem: _set_item,
        operator.contains: _contains,
        len: _length,
        iter: iterate,
        range: _range,
        slice: _slice,
        zip: _zip,
        pow: partial(_binary, operator.pow),
        min: partial(_best, library.lesser),
        max: partial(_best, library.greater),
        format: _text,
        repr: lambda out, value: _text(out, value),
        str: lambda out, value: _text(out, value),
        chr: _character,
        list.append: _append,
        library.shorten: _shorten,
        library.whole: _whole,
    }
)
WRITTEN_IN_PYTHON: MappingProxyType[Any, Callable[..., Any]] = MappingProxyType(
    {
        divmod: library.divide,
        sum: library.total,
        any: library.any_of,
        all: library.all_of,
        enumerate: library.numbered,
        reversed: library.backwards,
        sorted: library.in_order,
        list: library.as_list,
        list.copy: library.as_list,
        list.extend: library.extend,
        list.insert: library.insert,
        list.pop: library.pop,
        list.remove: library.remove,
        list.reverse: library.turn_round,
        list.sort: library.sort,
        list.index: library.index_of,
        list.count: library.count_of,
        tuple.index: library.index_of,
        tuple.count: library.count_of,
    }
)
