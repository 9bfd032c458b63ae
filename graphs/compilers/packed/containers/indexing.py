"""Reading, writing and deleting by an index, a slice or a key."""

import operator
from typing import Any

import numpy as np

from ..base.emitter import Emitter, Handler
from ..base.kinds import (
    BOOL,
    NONE,
    Cells,
    List,
    Unsupported,
    Value,
    integer,
    is_record,
    known,
    record,
    type_of,
)
from ..numbers.lookalikes import plain
from ..numbers.scalars import as_int
from . import arrays, library, sequences
from .arrays import View, transfer, view_of
from .sequences import is_index, is_sequence, position
from .tables import as_table
from .ufuncs import as_array, as_operand

MIXED = "this index of an array is not compiled. Use ints and slices, or one array."


def is_changeable(items: Value) -> bool:
    return isinstance(items.kind, List) and items.kind.type is list


def _get(out: Emitter, items: Value, index: Value) -> Value | None:
    found = type_of(items.kind)
    if found is np.ndarray:
        array = as_table(out, items)
        if type_of(index.kind) in (list, np.ndarray):
            return _gather(out, array, as_array(out, index))
        return _locate(out, view_of(array), index).read(out)
    if found is dict:
        return out.call(library.look_up, items, index)
    if is_record(index, slice):
        return _get_slice(out, items, index)
    if is_record(items, range) and is_index(index):
        return out.call(library.range_item, items, integer(as_int(out, index)))
    if is_sequence(items := as_table(out, items)) and is_index(index):
        return sequences.item(out, items, position(out, sequences.length(out, items), index))
    return None


def _get_slice(out: Emitter, items: Value, bounds: Value) -> Value | None:
    if is_record(items, tuple) and (fixed := known(bounds)):
        try:
            return record(tuple, items.parts[fixed.value])
        except (TypeError, ValueError):
            raise out.dead_end() from None
    if type_of(items.kind) not in (list, tuple):
        return None
    part = out.call(library.sliced, items, *bounds.parts)
    return part if type_of(items.kind) is list else sequences.sealed(out, part)


def _set(out: Emitter, items: Value, index: Value, new: Value) -> Value | None:
    if type_of(items.kind) is np.ndarray:
        array, new = as_table(out, items), as_operand(out, plain(new))
        if type_of(index.kind) in (list, np.ndarray):
            return _scatter(out, array, as_array(out, index), new)
        return arrays.assign(out, _locate(out, view_of(array), index), new)
    if is_record(items, dict):
        return out.call(library.put, items, index, new)
    if is_changeable(items) and is_record(index, slice) and index.parts[2] == NONE:
        return out.call(library.splice, items, *index.parts[:2], new)
    if not (is_changeable(items) and is_index(index)):
        return None
    sequences.replace(out, items, position(out, sequences.length(out, items), index), new)
    return NONE


def _delete(out: Emitter, items: Value, index: Value) -> Value | None:
    if not is_changeable(items):
        return None
    if is_record(index, slice):
        return _set(out, items, index, record(tuple, []))
    return out.call(library.pop, items, index)


def _locate(out: Emitter, view: View, index: Value) -> View:
    """Return the part of an array that ints and slices select."""

    def as_place(part: Value) -> Value:
        if not is_index(part := plain(part)) or part.kind == BOOL:  # to NumPy, that is a mask
            raise Unsupported(MIXED)
        return integer(as_int(out, part))

    axis, index = 0, plain(index)
    for part in index.parts if is_record(index, tuple) else [index]:
        if axis == len(view.sizes):
            raise Unsupported(MIXED)
        if is_record(part, slice):
            places = out.call(library.span, integer(view.sizes[axis]), *part.parts)
            view, axis = view.cut(out, places, axis), axis + 1
        else:
            view = view.row(out, position(out, view.sizes[axis], out.cases(as_place, part)), axis)
    return view


def _selection(out: Emitter, array: Value, index: Value) -> tuple[View, View]:
    """Return an array and places along its first axis, given those places or a mask."""
    view, places = view_of(array), view_of(index)
    if places.cells.number.is_integer:
        return view, places
    if not places.cells.number.is_bool or len(places.sizes) != len(view.sizes):
        raise Unsupported(MIXED)
    for sizes in zip(view.sizes, places.sizes, strict=True):
        out.require(out.compute("icmp eq", *sizes))
    if len(view.sizes) > 1:
        view = arrays.reshape(out, view, [view.total(out)])
    return view, view_of(out.call(np.flatnonzero, index))


def _gather(out: Emitter, array: Value, index: Value) -> Value:
    view, places = _selection(out, array, index)
    turned = view.cells.turned or places.cells.turned
    cells = Cells(view.cells.number, writable=not turned, turned=turned)
    rows = arrays.allocate(out, cells, places.sizes + view.sizes[1:])
    arrays.each(out, [places, rows], lambda at, row: transfer(out, row, _row(out, view, at)))
    return rows.value


def _scatter(out: Emitter, array: Value, index: Value, new: Value) -> Value | None:
    view, places = _selection(out, array, arrays.copy(out, index))  # it may be the array itself
    rows = arrays.allocate(out, view.cells, places.sizes + view.sizes[1:])
    if not arrays.assign(out, rows, new):
        return None
    arrays.each(out, [places, rows], lambda at, row: transfer(out, _row(out, view, at), row))
    return NONE


def _row(out: Emitter, view: View, place: View) -> View:
    return view.row(out, position(out, view.sizes[0], place.read(out)))


HANDLERS: dict[Any, Handler] = {
    operator.getitem: _get,
    operator.setitem: _set,
    operator.delitem: _delete,
}
