"""NumPy's arrays, as views of memory: an address, and for each axis a size and a stride.

An array that can be written to has the strides that it has in NumPy, so the two agree on which
results share memory. Where NumPy might choose another order, the result is read-only.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ..base.emitter import Emitter, Flag, primitive
from ..base.kinds import (
    NONE,
    Cells,
    Number,
    Record,
    Unsupported,
    Value,
    Word,
    describe,
    integer,
    is_array,
    record,
)
from ..numbers.scalars import as_double, checked, convert, from_double

SCATTERED = "this array's items are not side by side. Use its copy()."


class View(NamedTuple):
    """An array, taken apart. With no axes, it is one cell."""

    cells: Cells
    address: Word
    sizes: tuple[Word, ...]
    strides: tuple[Word, ...]  # in bytes

    @property
    def value(self) -> Value:
        cells = self.cells if len(self.sizes) > 1 else replace(self.cells, turned=False)
        return record(cells, map(integer, (self.address, *self.sizes, *self.strides)))

    @property
    def itemsize(self) -> int:
        return np.dtype(self.cells.number.type).itemsize

    def total(self, out: Emitter) -> Word:
        return reduce(partial(out.compute, "mul"), self.sizes)

    def row(self, out: Emitter, index: Word, axis: int = 0) -> "View":
        """Drop an axis, at an index that is known to be in range."""
        address = out.compute("add", self.address, out.compute("mul", index, self.strides[axis]))
        sizes, strides = (words[:axis] + words[axis + 1 :] for words in (self.sizes, self.strides))
        return View(self.cells, address, sizes, strides)

    def cut(self, out: Emitter, places: Value, axis: int) -> "View":
        """Keep a range of places along an axis."""
        start, _, step = places.words
        sizes, strides = list(self.sizes), list(self.strides)
        sizes[axis] = out.call(len, places).word
        strides[axis] = out.compute("mul", step, strides[axis])
        return View(self.cells, self.row(out, start, axis).address, tuple(sizes), tuple(strides))

    def read(self, out: Emitter) -> Value:
        return self.value if self.sizes else load_cell(out, self.cells.number, self.address)

    def write(self, out: Emitter, number: Value) -> None:
        """Store a number in a view of one cell."""
        number = out.cases(partial(convert, out, kind=self.cells.number), number)
        word, cell = number.word, _cell_type(self.cells.number)
        if cell == "float":
            word = out.get(f"fptrunc double {as_double(out, number)} to float")
        elif cell != "i64":
            word = out.get(f"trunc i64 {word} to {cell}")
        out.do(f"store {cell} {word}, {out.pointer(self.address, 0, cell)}")

    def stretched(self, out: Emitter, sizes: Sequence[Word]) -> "View":
        """Broadcast to a shape that has at least as many axes."""
        strides = ["0"] * (len(sizes) - len(self.sizes))
        for own, stride, size in zip(self.sizes, self.strides, sizes[len(strides) :], strict=True):
            is_same = out.compute("icmp eq", own, size)
            out.require(out.get(f"or i1 {is_same}, {out.compute('icmp eq', own, 1)}"))
            strides.append(out.select(is_same, stride, 0))
        return self._replace(sizes=tuple(sizes), strides=tuple(strides))

    def is_contiguous(self, out: Emitter) -> Flag:
        flag, wanted = "true", _strides(out, self.sizes, self.itemsize)[1:]
        for size, stride, usual in zip(self.sizes, self.strides, wanted, strict=True):
            tests = out.compute("icmp eq", stride, usual), out.compute("icmp sle", size, 1)
            flag = out.get(f"and i1 {flag}, {out.get('or i1 {}, {}'.format(*tests))}")
        return flag


def view_of(array: Value) -> View:
    if not (isinstance(array.kind, Record) and isinstance(array.kind.name, Cells)):
        raise Unsupported(f"{describe(array.kind)} is given for an array. Use np.array().")
    end = 1 + len(array.words) // 2
    return View(array.kind.name, array.word, array.words[1:end], array.words[end:])


def view_at(out: Emitter, cells: Cells, address: Word, sizes: Sequence[Word]) -> View:
    """Return the view of items that lie row by row."""
    strides = _strides(out, sizes, np.dtype(cells.number.type).itemsize)[1:]
    return View(cells, address, tuple(sizes), strides)


def allocate(out: Emitter, cells: Cells, sizes: Sequence[Word]) -> View:
    for size in sizes:
        out.require(out.compute("icmp sge", size, 0))
    total, *strides = _strides(out, sizes, np.dtype(cells.number.type).itemsize)
    address = out.allocate(out.compute("and", out.compute("add", total, 7), -8))
    return View(cells, address, tuple(sizes), tuple(strides))


def _strides(out: Emitter, sizes: Sequence[Word], itemsize: int) -> tuple[Word, ...]:
    """Return the bytes in a whole array, and then those in a step along each axis."""
    strides = [str(itemsize)]
    for size in reversed(sizes):
        strides.insert(0, checked(out, "smul", size, strides[0]))
    return tuple(strides)


def load_cell(out: Emitter, kind: Number, address: Word, hints: str = "") -> Value:
    cell = _cell_type(kind)
    word = out.get(f"load {cell}, {out.pointer(address, 0, cell)}, align 1{hints}")
    if cell == "float":
        return from_double(out, out.get(f"fpext float {word} to double"), kind)
    if cell != "i64":
        extension = "sext" if issubclass(kind.type, np.signedinteger) else "zext"
        word = out.get(f"{extension} {cell} {word} to i64")
    return Value(kind, (word,))


def _cell_type(kind: Number) -> str:
    return "float" if kind.type is np.float32 else f"i{8 * np.dtype(kind.type).itemsize}"


def each(out: Emitter, views: Sequence[View], body: Callable[..., None]) -> None:
    """Loop over the axes of the first view, and give a body the same part of every view."""
    if views[0].sizes:
        out.repeat(views[0].sizes[0], lambda i: each(out, [v.row(out, i) for v in views], body))
    else:
        body(*views)


def transfer(out: Emitter, target: View, source: View) -> None:
    """Copy between views of one shape, which do not overlap."""
    each(out, [target, source], lambda cell, item: cell.write(out, item.read(out)))


def mapped(
    out: Emitter, function: Callable[..., Value], number: Number, operands: Sequence[Value]
) -> Value:
    """Return a new array of a function's answers, with arrays and numbers broadcast."""
    views = [view_of(operand) for operand in operands if is_array(operand.kind)]
    sizes = ["1"] * max(len(view.sizes) for view in views)
    for view in views:
        for axis, size in enumerate(view.sizes, -len(view.sizes)):
            sizes[axis] = out.select(out.compute("icmp eq", size, 1), sizes[axis], size)
    turned = any(view.cells.turned for view in views)
    answer = allocate(out, Cells(number, writable=not turned, turned=turned), sizes)

    def fill(cell: View, *sources: View) -> None:
        items = iter(sources)
        numbers = [next(items).read(out) if is_array(one.kind) else one for one in operands]
        cell.write(out, function(*numbers))

    each(out, [answer, *(view.stretched(out, sizes) for view in views)], fill)
    return answer.value


def assign(out: Emitter, target: View, source: Value) -> Value | None:
    """Write a number or an array over a view."""
    if not target.cells.writable:
        raise Unsupported("changing this array is not compiled. Change its copy().")
    if isinstance(source.kind, Number):
        number = convert(out, source, target.cells.number)
        each(out, [target], lambda cell: cell.write(out, number))
    elif is_array(source.kind) and len(view_of(source).sizes) <= len(target.sizes):
        transfer(out, target, view_of(copy(out, source)).stretched(out, target.sizes))
    else:
        return None
    return NONE


@primitive
def copy(out: Emitter, array: Value) -> Value:
    source = view_of(array)
    answer = allocate(out, Cells(source.cells.number), source.sizes)
    transfer(out, answer, source)
    return answer.value


@primitive
def ravel(out: Emitter, array: Value) -> Value:
    """Return the items as a vector, which is a view if they lie side by side."""
    view = view_of(array)

    def flat(source: Value) -> Value:
        return view_at(out, view.cells, source.word, [view.total(out)]).value

    return out.gather(
        lambda give: out.fork(
            view.is_contiguous(out), lambda: give(flat(array)), lambda: give(flat(copy(out, array)))
        )
    )


def reshape(out: Emitter, view: View, sizes: Sequence[Word]) -> View:
    """Return a view with other sizes, of which one may be −1, for whatever is left."""
    out.require(view.is_contiguous(out), SCATTERED)
    product = partial(reduce, partial(checked, out, "smul"))
    left = out.call(operator.floordiv, integer(view.total(out)), integer(product(sizes))).word
    filled, is_spent = [], "false"
    for size in sizes:
        is_open = out.get(f"select i1 {is_spent}, i1 false, i1 {out.compute('icmp eq', size, -1)}")
        is_spent = out.get(f"or i1 {is_spent}, {is_open}")
        filled.append(out.select(is_open, out.compute("sub", 0, left), size))
        out.require(out.compute("icmp sge", filled[-1], 0))
    out.require(out.compute("icmp eq", product(filled), view.total(out)))
    return view_at(out, view.cells, view.address, filled)


@primitive
def transposed(out: Emitter, array: Value) -> Value:
    cells, address, sizes, strides = view_of(array)
    return View(replace(cells, turned=True), address, sizes[::-1], strides[::-1]).value


@primitive
def diagonal(out: Emitter, array: Value) -> Value:
    cells, address, sizes, strides = view_of(array)
    if len(sizes) != 2:
        raise Unsupported("a diagonal is compiled only for two axes. Use a loop.")
    size = out.select(out.compute("icmp slt", *sizes), *sizes)
    stride = out.compute("add", *strides)
    return View(replace(cells, writable=False), address, (size,), (stride,)).value
