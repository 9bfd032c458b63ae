"""NumPy's functions, written in the Python that compiles. They are compiled, never run.

Tests of `ndim`, of `isinstance` and of `is None` are settled while compiling, so a function may
call itself on the rows of an array.
"""

# mypy: ignore-errors

import operator

import numpy as np

from ..base.emitter import decline
from ..numbers.library_math import summand
from .arrays import copy, diagonal, ravel, transposed
from .ufuncs import answer_type, as_array, has_rows, item_by_item, item_type, new_array, reshaped

AXES = "this function is compiled only for fewer axes. Loop over the rows."
NESTED = list, tuple, range, np.ndarray

# New arrays


def zeros(shape, dtype=None):
    return full(shape, 0, float if dtype is None else dtype)


def ones(shape, dtype=None):
    return full(shape, 1, float if dtype is None else dtype)


def full(shape, fill_value, dtype=None):
    answer = new_array(shape, item_type(fill_value) if dtype is None else dtype)
    answer[:] = fill_value
    return answer


def zeros_like(a, /, dtype=None):
    return full_like(a, 0, dtype)


def ones_like(a, /, dtype=None):
    return full_like(a, 1, dtype)


def full_like(a, fill_value, dtype=None):
    if isinstance(fill_value, NESTED):
        decline("full_like() is compiled only for a number. Assign to a copy().")
    dtype = as_array(a).dtype if dtype is None else dtype
    item = full(1, fill_value, dtype)[0]
    return item_by_item(lambda _: item, dtype, as_array(a))


def arange(start, stop=None, step=1, /, dtype=None):
    numbers = range(start) if stop is None else range(start, stop, step)
    if dtype is None:
        return array(numbers, answer_type(np.arange, start, start if stop is None else stop, step))
    return array(numbers, dtype)


def array(items, /, dtype=None):
    if isinstance(items, np.ndarray):
        return astype(items, items.dtype if dtype is None else dtype)
    if dtype is None and not len(items):
        decline("an empty list becomes an array of floats. Give it a dtype.")
    answer = new_array(_shape(items), item_type(items) if dtype is None else dtype)
    _pour(answer, items)
    return answer


def _shape(items):
    if not has_rows(items):
        return (len(items),)
    if not len(items[0]):
        raise ValueError
    return (len(items),) + _shape(items[0])  # noqa: RUF005  (a star would lose the length)


def _pour(target, items):
    if len(items) != len(target) or has_rows(items) != (target.ndim > 1):
        raise ValueError
    for place, item in enumerate(items):
        if target.ndim > 1:
            _pour(target[place], item)
        else:
            target[place] = item


def asarray(a):
    return as_array(a)


def astype(a, dtype):
    return item_by_item(lambda item: item, dtype, as_array(a))


def concatenate(parts, /):
    answer = _vector(parts[0]).copy()
    for part in parts[1:]:
        first, second = answer, _vector(part)
        if len(parts) > 2 and second.dtype.type is not first.dtype.type:
            decline("three or more arrays that are joined differ in type. Use astype().")
        answer = new_array(len(first) + len(second), answer_type(np.append, first, second))
        answer[: len(first)], answer[len(first) :] = first, second
    return answer


def append(arr, values):
    return concatenate((_flat(arr), _flat(values if isinstance(values, NESTED) else (values,))))


# The same items in another arrangement


def copied(a, /):
    return copy(as_array(a))


def flatten(a, /):
    return ravel(copied(a))


def _flat(a):
    a = as_array(a)
    return a if a.ndim == 1 else ravel(a)


def _vector(a):
    a = as_array(a)
    if a.ndim > 1:
        decline(AXES)
    return a


def raveled(a, /):
    return ravel(as_array(a))


def reshape(a, shape, /):
    return reshaped(as_array(a), shape)


def reshape_method(a, size, /, *sizes):
    return reshape(a, (size,) + sizes if len(sizes) else size)  # noqa: RUF005


def transpose(a, /):
    return transposed(as_array(a))


def flip(m, axis=None):
    if axis is None and as_array(m).ndim == 1:
        return flipud(m)
    if as_array(m).ndim > 2:
        decline(AXES)
    if axis is None:
        return flipud(fliplr(m))
    return fliplr(m) if range(as_array(m).ndim)[axis] else flipud(m)


def flipud(m):
    return as_array(m)[::-1]


def fliplr(m):
    return as_array(m)[:, ::-1]


def rot90(m, k=1):
    m, turns = as_array(m), operator.index(k) % 4
    if m.ndim != 2:
        decline(AXES)
    if turns % 2:
        return fliplr(m).T if turns == 1 else fliplr(m.T)
    return flip(m) if turns else m[:]


def roll(a, shift):
    a = _vector(a)
    cut = -operator.index(shift) % max(len(a), 1)
    return concatenate((a[cut:], a[:cut]))


def diag(v):
    return diagonal(as_array(v))


def fill(a, value, /):
    a[:] = a.dtype.type(value)


def tolist(a, /):
    if a.ndim > 1:
        return [tolist(row) for row in a]
    if isinstance(a.dtype.type(0), np.floating):
        return [float(item) for item in a]
    return [bool(item) if isinstance(item, np.bool_) else int(item) for item in a]


def sort_in_place(a, /):
    a[:] = sort(a)


def sort(a):
    return array(sorted(_vector(a)), as_array(a).dtype)


def argsort(a):
    a = _vector(a)
    if len(unique(a)) < len(a):
        decline("argsort() meets equal items, whose order varies. Use sorted() with a key.")
    return array(sorted(range(len(a)), key=lambda place: a[place]), np.intp)


def unique(ar):
    items = sorted(_flat(ar))
    return array([x for i, x in enumerate(items) if i == 0 or x != items[i - 1]], _flat(ar).dtype)


# Searching and summing


def flatnonzero(a):
    return array([place for place, item in enumerate(_flat(a)) if item], np.intp)


def nonzero(a):
    a, places = as_array(a), flatnonzero(a)
    if a.ndim > 2:
        decline(AXES)
    return (places,) if a.ndim == 1 else (places // a.shape[1], places % a.shape[1])


def where(condition, /, *choices):
    if not len(choices):
        return nonzero(condition)
    yes, no = choices
    dtype = answer_type(np.where, condition, yes, no)
    yes, no = _as_type(yes, dtype), _as_type(no, dtype)
    return item_by_item(lambda test, a, b: a if test else b, dtype, as_array(condition), yes, no)


def _as_type(operand, dtype):
    return operand if isinstance(operand, NESTED) else dtype(operand)


def clip(a, least, most, /):
    answer = np.minimum(np.maximum(a, least), most)
    if answer_type(np.clip, a, least, most) is not answer_type(np.abs, answer):
        decline("clip() has bounds of another type. Use np.minimum() and np.maximum().")
    return answer


def array_equal(first, second, /):
    first, second = as_array(first), as_array(second)
    return first.shape == second.shape and all(_flat(first == second))


def cumsum(a):
    answer = astype(_flat(a), answer_type(np.cumsum, a))
    for place in range(1, len(answer)):
        answer[place] += answer[place - 1]
    return answer


def diff(a):
    a = _vector(a)
    return a[1:] != a[:-1] if a.dtype.type is np.bool_ else a[1:] - a[:-1]


def bincount(x, /):
    counts = zeros(operator.index(max(_vector(x))) + 1, np.intp)
    for item in x:
        if item < 0 or isinstance(item, np.uint64):
            raise ValueError
        counts[operator.index(item)] += 1
    return counts


def dot(a, b):
    a, b = _vector(a), _vector(b)
    if len(a) != len(b):
        raise ValueError
    products = [summand(a[place]) * summand(b[place]) for place in range(len(a))]
    return answer_type(np.dot, a, b)(_total(array(products, answer_type(np.multiply, a, b))))


def trace(a):
    return _total(diag(a))


def _total(items):
    total = answer_type(np.sum, items)(0)
    for item in items:
        total += summand(item)  # NumPy adds floats in pairs
    return total


def _product(items):
    product = answer_type(np.prod, items)(1)
    for item in items:
        product *= operator.index(item)
    return product


def _reduction(function, on_vector):
    """Return the stand-in for a function that makes one number of an array, or one of each row."""

    def reduce(a, axis=None):
        a, kind = as_array(a), answer_type(function, a)
        if axis is None:
            return kind(on_vector(_flat(a)))
        if a.ndim != 2 or isinstance(axis, bool) or not a.size:
            decline("an axis is compiled only for an array of two, with items. Use a loop.")
        return array([on_vector(row) for row in (a.T, a)[axis]], kind)

    return reduce


REDUCTIONS = {
    "sum": _total,
    "prod": _product,
    "mean": lambda items: _total(items * 1.0) / len(items),
    "any": any,
    "all": all,
    "min": min,
    "max": max,
    "amin": min,
    "amax": max,
    "argmin": lambda items: list(items).index(min(items)),
    "argmax": lambda items: list(items).index(max(items)),
    "count_nonzero": lambda items: sum(1 for item in items if item),
}
METHODS_TOO = {
    **{name: _reduction(getattr(np, name), one) for name, one in REDUCTIONS.items()},
    **{
        one.__name__: one for one in (argsort, astype, clip, cumsum, dot, nonzero, trace, transpose)
    },
    "diagonal": diag,
    "ravel": raveled,
}
FUNCTIONS = {
    **{getattr(np, name): one for name, one in METHODS_TOO.items() if hasattr(np, name)},
    **{vars(np.ndarray)[name]: one for name, one in METHODS_TOO.items() if name in dir(np.ndarray)},
    **{
        getattr(np, one.__name__): one
        for one in (
            *(zeros, ones, full, zeros_like, ones_like, full_like, arange, array, asarray),
            *(concatenate, append, reshape, flip, flipud, fliplr, rot90, roll, diag),
            *(sort, unique, flatnonzero, where, array_equal, diff, bincount),
        )
    },
    np.empty: zeros,
    np.empty_like: zeros_like,
    np.copy: array,
    np.hstack: concatenate,
    np.ndarray.copy: copied,
    np.ndarray.fill: fill,
    np.ndarray.flatten: flatten,
    np.ndarray.reshape: reshape_method,
    np.ndarray.sort: sort_in_place,
    np.ndarray.tolist: tolist,
}
