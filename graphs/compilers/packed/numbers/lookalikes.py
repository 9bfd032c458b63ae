"""Values that operators treat as plainer ones: named tuples, enums, and masks beyond 64 bits."""

import operator
from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import Any

import numpy as np

from ..base.emitter import Emitter
from ..base.kinds import (
    INT,
    LARGEST,
    Constant,
    Kind,
    Number,
    Value,
    constant,
    integer,
    is_named_tuple,
    is_ordinary,
    record,
    type_of,
)
from .scalars import COMPARISONS, OVERFLOW


def is_enum(kind: Kind) -> bool:
    return (
        isinstance(kind, Constant) and isinstance(kind.value, Enum) and is_ordinary(type_of(kind))
    )


def plain(value: Value, whole: type = int) -> Value:
    """Return a named tuple as a tuple, a member of an `IntEnum` as a number, and the rest as is."""
    if is_named_tuple(type_of(value.kind)):
        return record(tuple, value.parts)
    match value.kind:
        case Constant(IntEnum() as member) if is_enum(value.kind):
            return constant(whole(member))
    return value


def plain_operands(arguments: Sequence[Value]) -> list[Value]:
    """Return arguments with the first two plain. A third may be an item that is to be stored."""
    # NumPy gives an int the other operand's type, but takes an enum as an int64.
    has_numpy = any(issubclass(type_of(one.kind), np.generic | np.ndarray) for one in arguments)
    return [*(plain(one, np.int64 if has_numpy else int) for one in arguments[:2]), *arguments[2:]]


def with_huge(out: Emitter, operation: Any, left: Value, right: Value) -> Value | None:
    """Apply an operator to a number and a constant beyond 64 bits, if that is what they are."""
    for huge, other in (left, right), (right, left):
        if not (isinstance(huge.kind, Constant) and type(size := huge.kind.value) is int):
            continue
        if isinstance(other.kind, Number) and other.kind.is_uint64 and 0 < size < 2**64:
            operands = (constant(np.uint64(size)) if one is huge else one for one in (left, right))
            return out.call(operation, *operands)
        if other.kind == INT and operation in COMPARISONS:
            return constant(operation(size, 0) if huge is left else operation(0, size))
        if other.kind == INT and operation is operator.and_:
            out.require(out.compute("icmp sge", other.word, 0), OVERFLOW)
            return integer(out.compute("and", other.word, size & LARGEST))
    return None
