"""Constant sequences, such as tables on `self`, copied to memory that compiled code reads."""

from functools import reduce
from typing import Any

import numpy as np

from .emitter import Emitter
from .kinds import (
    INT,
    LARGEST,
    LONGEST_TUPLE,
    NUMBER_TYPES,
    SMALLEST,
    Constant,
    Kind,
    Number,
    Table,
    Unsupported,
    Value,
    Word,
    constant,
    join,
)
from .scalars import OVERFLOW, from_double

ROW_TYPES = list, tuple, np.ndarray
MOST_ITEMS = 1 << 24  # in a table that has to be read item by item
TOO_LARGE = "a table is too large to copy. Make it a NumPy array."

Bytes = np.ndarray[Any, np.dtype[np.uint8]]  # a row for each of several things


def as_table(out: Emitter, value: Value) -> Value:
    """Return a constant sequence as a `Table`, and any other value as it is."""
    if not isinstance(value.kind, Constant):
        return value
    thing, tables = value.kind.value, out.program.tables
    if type(thing) not in (*ROW_TYPES, str, bytes):
        return value
    if value.kind not in tables:
        tables[value.kind] = _lay_out_rows(out, [thing])
    kind, memory = tables[value.kind]
    return Value(kind, (str(memory.ctypes.data),))


def length(out: Emitter, kind: Table, address: Word) -> Word:
    return out.load(address, INT).word if kind.ragged else str(kind.capacity)


def item(out: Emitter, kind: Table, address: Word, index: Word) -> Value:
    """Read an item, whose index is known to be in range."""
    if kind.item is None:
        raise out.dead_end()
    offset = out.compute("mul", index, _size(kind.item))
    address = out.compute("add", address, out.compute("add", offset, 8 if kind.ragged else 0))
    if isinstance(kind.item, Table):
        return Value(kind.item, (address,))
    if isinstance(kind.item, Number):
        return _load_number(out, kind.item, address)
    return out.load(address, kind.item)


def _load_number(out: Emitter, kind: Number, address: Word) -> Value:
    dtype = np.dtype(kind.type)
    cell = "float" if dtype == np.float32 else f"i{8 * dtype.itemsize}"
    word = out.get(f"load {cell}, {out.pointer(address, 0, cell)}, align 1, !invariant.load !{{}}")
    if cell == "float":
        return from_double(out, out.get(f"fpext float {word} to double"), kind)
    if cell != "i64":
        word = out.get(f"{'sext' if dtype.kind == 'i' else 'zext'} {cell} {word} to i64")
    if dtype == np.uint64:
        out.require(out.compute("icmp sge", word, 0), OVERFLOW)
    return Value(kind, (word,))


def _size(kind: Kind | None) -> int:
    """Return the bytes that an item takes."""
    match kind:
        case None:
            return 0
        case Table(_, inner, capacity, ragged):
            return (8 if ragged else 0) + capacity * _size(inner)
        case Number(number_type):
            return np.dtype(number_type).itemsize
    return 8 * kind.width


def _lay_out(out: Emitter, things: list[Any]) -> tuple[Kind, Bytes]:
    """Return the one kind that covers some objects, and their bytes."""
    first, *other_types = set(map(type, things))
    if not other_types and first in ROW_TYPES and not _are_records(things):
        return _lay_out_rows(out, things)
    if not other_types and first in NUMBER_TYPES:
        if first is int and not SMALLEST <= min(things) <= max(things) <= LARGEST:
            raise Unsupported("a table has an integer beyond 64 bits. Keep to smaller ones.")
        return Number(first), _bytes(np.array(things, first))
    values = [constant(thing) for thing in things]
    kind = reduce(join, (value.kind for value in values))
    words = [[int(word) for word in out.widen(value, kind).words] for value in values]
    return kind, _bytes(np.array(words, np.int64))


def _are_records(rows: list[Any]) -> bool:
    """Return whether rows are short tuples of mixed types, which are best typed by column."""
    if type(rows[0]) is not tuple or max(map(len, rows)) > LONGEST_TUPLE:
        return False
    return len({type(thing) for row in rows for thing in row}) > 1


def _lay_out_rows(out: Emitter, rows: list[Any]) -> tuple[Kind, Bytes]:
    row_type = type(rows[0])
    if row_type is np.ndarray:
        if not all(row.ndim and row.dtype.type in NUMBER_TYPES for row in rows):
            raise Unsupported("this array is not compiled. Use rows of integers, bools or floats.")
        if len(rows) == 1:
            return _lay_out_array(rows[0])
    lengths = np.array([len(row) for row in rows], np.int64)
    capacity, ragged = int(lengths.max()), bool(lengths.min() < lengths.max())
    if len(rows) * capacity > MOST_ITEMS:
        raise Unsupported(TOO_LARGE)
    if not capacity:
        return Table(row_type, None, 0, ragged=False), np.zeros((len(rows), 0), np.uint8)
    kind, items = _lay_out(out, [thing for row in rows for thing in row])
    padded = np.zeros((len(rows), capacity, _size(kind)), np.uint8)
    padded[np.arange(capacity) < lengths[:, None]] = items
    memory = np.hstack([_bytes(lengths), _bytes(padded)]) if ragged else _bytes(padded)
    return Table(row_type, kind, capacity, ragged), memory


def _lay_out_array(array: np.ndarray[Any, Any]) -> tuple[Kind, Bytes]:
    kind: Kind = Number(array.dtype.type)
    for size in reversed(array.shape):
        kind = Table(np.ndarray, kind, size, ragged=False)
    return kind, _bytes(np.array([array], array.dtype.type, order="C"))


def _bytes(array: np.ndarray[Any, Any]) -> Bytes:
    return array.reshape(len(array), array.size // len(array)).view(np.uint8)
