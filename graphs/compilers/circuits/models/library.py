"""The common parts of the standard library, and the catalogue of all that stands in for a call."""

import bisect
import collections
import copy
import enum
import functools
import heapq
import itertools
import math
import operator
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from ..gates import TRUE
from ..trace import Trace, Value
from ..values import members, rows, streams
from ..values.cases import plain, row_of, spread
from ..values.cells import Cell
from ..values.classes import MISSING, family, inherited, is_frozen_dataclass
from ..values.kinds import Bound, Choice, Model, Record, Seq, kind_of
from ..values.streams import Pulled, Stream
from . import builtins, dicts, formatting, lists, operators, recipes, sets, strings

# Functions with no side effects, which CPython can be left to run on every case.
PURE = {
    *(range, slice, float, complex, round, pow, chr, ord, hex, oct, ascii, issubclass),
    *(callable, Fraction, operator.index, str.maketrans, bytes, int.from_bytes, object),
    *(re.compile, re.match, re.search, re.fullmatch, re.findall, re.sub, re.split, re.escape),
    *(function for function in vars(math).values() if callable(function)),
}
PURE_CLASSES = (
    int,
    float,
    str,
    bytes,
    range,
    slice,
    tuple,
    re.Pattern,
    re.Match,
)  # for their methods
COPY_HOOKS = (
    "__copy__",
    "__deepcopy__",
    "__getstate__",
    "__setstate__",
    "__reduce__",
    "__reduce_ex__",
)


def _selections(
    function: Callable[..., Any], trace: Trace, iterable: Value, r: Value = None
) -> Stream:
    """Return `combinations` or the like, by letting CPython choose among the slots."""
    items = streams.gathered(trace, iterable)

    def of_size(size: int | None) -> Stream:
        if size is None and not items.fixed:
            return spread(trace, of_size, rows.length(trace, items))
        function((), size)  # raises for a bad size
        return _stream_of(trace, lambda: function(items.slots, size))

    return spread(trace, of_size, plain(trace, r))


def _product(trace: Trace, *iterables: Value, repeat: Value = 1) -> Stream:
    pools = [streams.gathered(trace, each).slots for each in iterables]
    return spread(
        trace,
        lambda times: _stream_of(trace, lambda: itertools.product(*pools, repeat=times)),
        plain(trace, repeat),
    )


def _stream_of(trace: Trace, choices: Callable[[], Iterator[Any]]) -> Stream:
    """Return a tuple for each choice of slots, for the states that have them all."""

    def steps() -> Iterator[Pulled]:
        for slots in choices():
            trace.mind_limits()
            there = trace.gates.all([guard for guard, _ in slots])
            yield Pulled(there, row_of(trace, tuple, [item for _, item in slots]), there == TRUE)

    return Stream(steps)


def _islice(trace: Trace, iterable: Value, *bounds: Value) -> Value:
    start, stop, step = (None, bounds[0], None) if len(bounds) == 1 else (*bounds, None)[:3]
    start, step = 0 if start is None else start, 1 if step is None else step
    return trace.call(recipes.islice, streams.stream(trace, iterable), start, stop, step)


def _lazy(
    recipe: Callable[..., Any], place: int, trace: Trace, *given: Value, **keywords: Value
) -> Value:
    """Call a recipe with one of its arguments made an iterator at once, as Python does."""
    arguments = list(given)
    arguments[place] = streams.stream(trace, arguments[place])
    return trace.apply(recipe, arguments, keywords)


def _finished(trace: Trace, iterable: Value) -> Value:
    """Take all of a container early. Nobody can tell, unless something changes it."""
    if not streams.is_container(trace, iterable):
        trace.refuse("this is compiled only for a container. Make a list of the items first.")
    items = streams.snapshot(trace, iterable)
    for cell in streams.cells_of(iterable):
        cell.locked = True
    return rows.built(trace, tuple, items.slots, items.dense)


def _getter(get: Callable[..., Value], trace: Trace, *keys: Value) -> Model:
    def run(trace: Trace, value: Value) -> Value:
        items = [get(trace, value, key) for key in keys]
        return items[0] if len(keys) == 1 else row_of(trace, tuple, items)

    return Model(run)


def _dotted(trace: Trace, value: Value, path: str) -> Value:
    return functools.reduce(trace.attribute, path.split("."), value)


def _method_caller(trace: Trace, name: str, *arguments: Value, **keywords: Value) -> Model:
    return Model(
        lambda trace, value: trace.apply(trace.attribute(value, name), arguments, keywords)
    )


def _copy(trace: Trace, value: Value, made: dict[int, Value] | None = None) -> Value:
    """Return a copy, which is deep if it is given the copies made so far."""
    kind, base = kind_of(value), family(kind_of(value) or object)

    def part(each: Value) -> Value:
        return each if made is None else _copy(trace, each, made)

    if type(value) is Choice and not all(map(_is_immutable, value.values)):
        if made is not None and not value.plain:
            trace.refuse()  # a copy made for some states would be shared with others
        return spread(trace, lambda each: _copy(trace, each, None if made is None else {}), value)
    if _is_immutable(value):
        return value
    if made is not None and id(value) in made:
        return made[id(value)]
    if base is tuple:
        items = rows.row(trace, value)
        return Seq(kind, [(guard, part(item)) for guard, item in items.slots], items.dense)
    is_stock = kind in (list, set, dict, collections.deque, collections.Counter)
    if not is_stock and (
        base
        or any(
            inherited(kind, name) not in (MISSING, inherited(object, name)) for name in COPY_HOOKS
        )
    ):
        trace.refuse("copying this is not compiled. Build a new one.")
    if base in (list, collections.deque):
        items = rows.row(trace, value)
        held: Value = Seq(tuple, [(guard, part(item)) for guard, item in items.slots], items.dense)
    elif base:
        held = members.members(trace, value).copy()
        held.values = {key: part(each) for key, each in held.values.items()}
        held.loose_values = [part(each) for each in held.loose_values]
    else:
        fields = value.read(trace).fields if type(value) is Cell else vars(value)
        held = Record(kind, {name: part(each) for name, each in fields.items()})
    cell = Cell(trace, kind, held)
    if made is not None:
        made[id(value)] = cell
    return cell


def _is_immutable(value: Value) -> bool:
    match value:
        case Choice():
            return all(map(_is_immutable, value.values))
        case Seq():
            return all(_is_immutable(item) for _, item in value.slots)
        case Record():
            return all(map(_is_immutable, value.fields.values()))
        case tuple():
            return all(map(_is_immutable, value))
        case Cell():
            return False
    kind = kind_of(value)
    return family(kind) not in (list, set, dict, collections.deque) and (
        kind.__module__ in ("builtins", "fractions")
        or isinstance(value, enum.Enum)
        or is_frozen_dataclass(kind)
    )


MODELS: dict[Any, Callable[..., Value]] = {
    **builtins.MODELS,
    **dicts.MODELS,
    **formatting.MODELS,
    **lists.MODELS,
    **operators.MODELS,
    **sets.MODELS,
    **strings.MODELS,
    filter: partial(_lazy, recipes.filter_, 1),
    itertools.combinations: partial(_selections, itertools.combinations),
    itertools.combinations_with_replacement: partial(
        _selections, itertools.combinations_with_replacement
    ),
    itertools.permutations: partial(_selections, itertools.permutations),
    itertools.product: _product,
    itertools.chain: lambda trace, *parts: trace.call(recipes.chain, row_of(trace, tuple, parts)),
    itertools.chain.from_iterable: partial(_lazy, recipes.chain, 0),
    itertools.islice: _islice,
    itertools.starmap: partial(_lazy, recipes.starmap, 1),
    itertools.takewhile: partial(_lazy, recipes.takewhile, 1),
    itertools.dropwhile: partial(_lazy, recipes.dropwhile, 1),
    itertools.accumulate: partial(_lazy, recipes.accumulate, 0),
    itertools.pairwise: partial(_lazy, recipes.pairwise, 0),
    itertools.cycle: partial(_lazy, recipes.cycle, 0),
    recipes.finished: _finished,
    operator.itemgetter: partial(_getter, operators.get_item),
    operator.attrgetter: partial(_getter, _dotted),
    operator.methodcaller: _method_caller,
    functools.partial: lambda trace, function, /, *given, **keywords: Bound(
        function, given, keywords
    ),
    copy.copy: lambda trace, value: _copy(trace, value),
    copy.deepcopy: lambda trace, value: _copy(trace, value, {}),
}
RECIPES: dict[Any, Callable[..., Any]] = {
    dict.fromkeys: recipes.from_keys,
    dict.popitem: recipes.pop_item,
    collections._count_elements: recipes.count_elements,  # type: ignore[attr-defined]
    itertools.count: recipes.count,
    itertools.repeat: recipes.repeat,
    itertools.filterfalse: recipes.filterfalse,
    itertools.compress: recipes.compress,
    itertools.zip_longest: recipes.zip_longest,
    itertools.groupby: recipes.groupby,
    functools.reduce: recipes.reduce,
    math.prod: recipes.prod,
    bisect.bisect_left: recipes.bisect_left,
    bisect.bisect_right: recipes.bisect_right,
    bisect.insort: recipes.insort,
    heapq.nlargest: recipes.nlargest,
    heapq.nsmallest: recipes.nsmallest,
}
# For texts that are too many to tabulate.
TEXT_RECIPES: dict[Any, Callable[..., Any]] = {
    str.find: recipes.find,
    str.rfind: recipes.rfind,
    str.index: recipes.index,
    str.startswith: recipes.starts_with,
    str.endswith: recipes.ends_with,
    str.split: recipes.split,
    str.partition: recipes.partition,
    str.rsplit: recipes.rsplit,
    str.rpartition: recipes.rpartition,
    str.strip: recipes.strip,
    str.lstrip: recipes.lstrip,
    str.rstrip: recipes.rstrip,
}
