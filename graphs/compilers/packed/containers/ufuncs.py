"""New arrays, and NumPy's functions that work item by item. Trying one on ones gives its type."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..base.emitter import Emitter, Handler, primitive
from ..base.kinds import (
    NUMBER_TYPES,
    Cells,
    Constant,
    Either,
    Kind,
    List,
    Number,
    Record,
    Table,
    Unsupported,
    Value,
    Word,
    constant,
    integer,
    is_array,
    is_record,
    record,
    type_of,
)
from ..numbers import library_math
from ..numbers.scalars import COMPARISONS, as_int, convert
from . import arrays
from .arrays import view_of
from .tables import as_table

NOT_ROWS = "an array of these items is not compiled. Give it numbers, or rows of them."
OPERATORS: dict[Callable[..., Any], np.ufunc] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
    operator.pow: np.power,
    operator.lshift: np.left_shift,
    operator.rshift: np.right_shift,
    operator.and_: np.bitwise_and,
    operator.or_: np.bitwise_or,
    operator.xor: np.bitwise_xor,
    operator.eq: np.equal,
    operator.ne: np.not_equal,
    operator.lt: np.less,
    operator.le: np.less_equal,
    operator.gt: np.greater,
    operator.ge: np.greater_equal,
    operator.pos: np.positive,
    operator.neg: np.negative,
    operator.invert: np.invert,
    abs: np.absolute,
}
# What each does to one item, once the operands have been converted to the answer's type.
ON_ITEMS: dict[np.ufunc, Callable[..., Any]] = {
    **{ufunc: operation for operation, ufunc in OPERATORS.items()},
    np.logical_and: operator.and_,
    np.logical_or: operator.or_,
    np.logical_xor: operator.xor,
    np.logical_not: operator.not_,
    np.minimum: min,
    np.maximum: max,
    np.sqrt: math.sqrt,
    np.floor: math.floor,
    np.ceil: math.ceil,
    np.rint: round,
    np.gcd: math.gcd,
    np.sign: library_math.sign,
    np.log2: library_math.exponent_of,
}


def _apply(ufunc: np.ufunc, out: Emitter, *values: Value) -> Value | None:
    operands = [as_operand(out, value) for value in values]
    if len(operands) != ufunc.nin or not all(map(_is_operand, operands)):
        return None
    number, operation = answer_number(out, ufunc, *operands), ON_ITEMS[ufunc]
    # NumPy has shortcuts for some powers, and a way of its own with floats.
    if ufunc is np.power and (number.is_float or _number_of(operands[0]).is_bool):
        return None

    def converted(value: Value) -> Value:
        is_kept = operation in COMPARISONS or is_array(value.kind)
        return value if is_kept else convert(out, value, number)

    def on_items(*items: Value) -> Value:
        return out.cases(
            partial(convert, out, kind=number), out.call(operation, *map(converted, items))
        )

    operands = [converted(operand) for operand in operands]  # it may raise, even with no items
    if any(is_array(operand.kind) for operand in operands):
        return arrays.mapped(out, on_items, number, operands)
    return on_items(*operands)


def in_place(
    out: Emitter, operation: Callable[..., Any], array: Value, other: Value
) -> Value | None:
    array, other = as_operand(out, array), as_operand(out, other)
    answer = _apply(OPERATORS[operation], out, array, other)
    if answer is None:
        return None
    if not np.can_cast(_number_of(answer).type, _number_of(array).type, "same_kind"):
        raise out.dead_end()
    return arrays.assign(out, view_of(array), answer) and array


def as_operand(out: Emitter, value: Value) -> Value:
    """Return a list, a tuple, a range or a constant array as the record of an array."""
    return (
        out.call(np.array, value)
        if type_of(value.kind) in (list, tuple, range)
        else as_table(out, value)
    )


@primitive
def as_array(out: Emitter, value: Value) -> Value:
    array = as_operand(out, value)
    if not is_array(array.kind):
        raise Unsupported("an array with no axes is not compiled. Use the number itself.")
    return array


def _is_operand(value: Value) -> bool:
    return isinstance(value.kind, Number) or is_array(value.kind)


def _number_of(operand: Value) -> Number:
    return operand.kind if isinstance(operand.kind, Number) else view_of(operand).cells.number


def answer_number(out: Emitter, function: Callable[..., Any], *operands: Value) -> Number:
    """Return the kind of a function's answer, or of the items of that."""
    ones = [
        np.ones(1, _number_of(one).type) if is_array(one.kind) else _number_of(one).type(1)
        for one in operands
    ]
    try:
        answer = function(*ones)
    except TypeError:
        raise out.dead_end() from None
    return _supported(answer.dtype.type if isinstance(answer, np.ndarray) else type(answer))


def _supported(found: type) -> Number:
    if found not in NUMBER_TYPES:
        raise Unsupported(f"NumPy's {found.__name__} is not compiled. Use int64 or float64.")
    return Number(found)


@primitive
def answer_type(out: Emitter, function: Value, *operands: Value) -> Value | None:
    assert isinstance(function.kind, Constant)
    operands = tuple(as_operand(out, operand) for operand in operands)
    if not all(map(_is_operand, operands)):
        return None
    return constant(answer_number(out, function.kind.value, *operands).type)


@primitive
def item_by_item(out: Emitter, function: Value, dtype: Value, *operands: Value) -> Value | None:
    """Return the array of a function's answers. The first operand is an array."""
    operands = tuple(as_operand(out, operand) for operand in operands)
    if not all(map(_is_operand, operands)):
        return None
    return arrays.mapped(
        out, lambda *items: out.program.call(out, function, items), _dtype(out, dtype), operands
    )


@primitive
def new_array(out: Emitter, shape: Value, dtype: Value) -> Value:
    """Return an array whose items are yet to be written."""
    return arrays.allocate(out, Cells(_dtype(out, dtype)), _sizes(out, shape)).value


@primitive
def reshaped(out: Emitter, array: Value, shape: Value) -> Value:
    return arrays.reshape(out, view_of(array), _sizes(out, shape)).value


def _sizes(out: Emitter, shape: Value) -> list[Word]:
    def size(value: Value) -> Value:
        if not (isinstance(value.kind, Number) and value.kind.is_integer):
            raise Unsupported("this shape is not compiled. Use an int, or a tuple of them.")
        return integer(as_int(out, value))

    sizes = shape.parts if is_record(shape, tuple) and shape.parts else [shape]
    return [out.cases(size, one).word for one in sizes]


def _dtype(out: Emitter, dtype: Value) -> Number:
    found = isinstance(dtype.kind, Constant) and out.program.evaluate(out, np.dtype, dtype).kind
    if not (isinstance(found, Constant) and found.value.isnative):
        raise Unsupported("this dtype is not compiled. Name one, such as np.int64.")
    return _supported(found.value.type)


@primitive
def item_type(out: Emitter, items: Value) -> Value:
    """Return the dtype that `np.array` would choose for a number, or for nested sequences."""
    found = {np.dtype(number.type).type for number, _ in _leaves(out, items.kind, 0)}
    if not found:  # the kind of a list's items may widen yet
        raise out.dead_end()
    if len(found) > 1:
        raise Unsupported("an array is made of numbers of several types. Give it a dtype.")
    return constant(found.pop())


@primitive
def has_rows(out: Emitter, items: Value) -> Value:
    """Return whether a sequence holds further ones, and not numbers."""
    depths = {depth for _, depth in _leaves(out, items.kind, 0)} or {1}
    if len(depths) > 1 or depths == {0}:
        raise Unsupported(NOT_ROWS)
    return constant(depths != {1})


def _leaves(out: Emitter, kind: Kind | None, depth: int) -> set[tuple[Number, int]]:
    """Return the kinds of number in nested sequences, each with how deep it lies."""
    kind = kind and as_table(out, Value(kind)).kind
    match kind:
        case None:
            return set()
        case Number():
            return {(kind, depth)}
        case Record(Cells(number), words):
            return {(number, depth + len(words) // 2)}
        case Table(found, item) if found in (list, tuple):
            return _leaves(out, item, depth + 1)
        case List(site):
            return _leaves(out, out.program.sites[site], depth + 1)
        case Record(found, parts) if found in (tuple, range):
            return set().union(*(_leaves(out, part, depth + 1) for part in parts))
        case Either(options):
            return set().union(*(_leaves(out, option, depth) for option in options))
    raise Unsupported(NOT_ROWS)


def attribute(out: Emitter, array: Value, name: str) -> Value | None:
    view = view_of(array := as_table(out, array))
    match name:
        case "shape":
            return record(tuple, map(integer, view.sizes))
        case "ndim":
            return constant(len(view.sizes))
        case "size":
            return integer(view.total(out))
        case "dtype":
            return constant(np.dtype(view.cells.number.type))
        case "flat":
            return out.call(iter, arrays.reshape(out, view, [view.total(out)]).value)
        case "T":
            return arrays.transposed(out, array)
    return None


HANDLERS: dict[Any, Handler] = {ufunc: partial(_apply, ufunc) for ufunc in ON_ITEMS}
