"""Which bits of a key stand for which part of a state.

A layout is planned from sample states, and grows when it meets something new. Whatever is new
takes new bits at the top, which are 0 in all older keys, so a key never changes its meaning.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import repeat
from numbers import Number
from operator import or_
from typing import Any, TypeAlias

from ..errors import CompileError, RulesError, brief
from ..freezing.forms import Frozen, thawed
from ..freezing.freezer import Freezer
from ..game import State
from ..support.parts import steady_text
from ..support.values import (
    fields_of,
    inherited,
    is_frozen_dataclass,
    is_generated,
    real_record,
    real_row,
    spelling,
)
from .equality import Equality, Overlooked, defines_equality, equality_of

Shape: TypeAlias = "Integer | Row | Elements | Contents"

Piece: TypeAlias = State  # a state, or any part of one

WORD = 64
MOST_WORDS = 32  # in a key
MOST_LISTED = 4096  # values of one part
TRIED = 1500  # objects that an `__eq__` of the user's is tried on
FEW = 12  # integers or strings that are listed at first. Twice as many may come to be
FEW_PAIRS = 100  # likewise for squares and pieces, which are short tuples


class Unknown(Exception):
    """A value has no code yet."""


class Bits:
    """Hands out the places of bits. A word's top bit is left out, so that no key is negative."""

    def __init__(self) -> None:
        self.used = 0  # a mask

    @property
    def words(self) -> int:
        return self.used.bit_length() // WORD + 1

    def new(self) -> int:
        place = self.used.bit_length()
        place += place % WORD == WORD - 1
        if place >= MOST_WORDS * WORD:
            raise unfit(f"a state takes over {MOST_WORDS * WORD:,} bits. Keep no history in it.")
        self.used |= 1 << place
        return place


class Field:
    """A natural number, whose binary digits lie anywhere in the key."""

    def __init__(self) -> None:
        self.places: list[int] = []

    def encode(self, number: int, bits: Bits | None) -> int:
        while number >> len(self.places):
            if bits is None:
                raise Unknown
            self.places.append(bits.new())
        return sum(1 << place for digit, place in enumerate(self.places) if (number >> digit) & 1)

    def decode(self, key: int) -> int:
        return sum(((key >> place) & 1) << digit for digit, place in enumerate(self.places))


class Part:
    """One place in a state. Its `tag` picks one of its `cases`: a listed value, or a shape.

    Given no `bits` to grow by, `encode` raises `Unknown` for what has no code. Unless `exact`,
    it takes a value for any that equals it, such as True for 1.
    """

    def __init__(self) -> None:
        self.tag = Field()
        self.cases: list[Any] = []
        self.listed: dict[Piece, tuple[Piece, int]] = {}  # each value, with its code
        self.shapes: dict[type, tuple[Shape, int]] = {}  # by class, each with its tag's code
        self.quick: dict[int | str, int] = {}  # codes that have been worked out
        self._mask, self._by_code = 0, dict[int, int]()

    def plan(self, values: Sequence[Piece], bits: Bits, is_whole: bool = False) -> None:
        """Choose between listing and shaping for each class. A whole state always has a shape."""
        groups: dict[type, list[Piece]] = {}
        for value in dict.fromkeys(values):
            groups.setdefault(type(value), []).append(value)
        for kind, group in groups.items():
            if defines_equality(kind):  # which is tried on the samples that are equal, too
                contents = Contents.of([value for value in values if type(value) is kind][:TRIED])
                self.add_case(contents, bits)
                contents.plan(group[:: 1 + len(group) // TRIED], bits)
            elif _has_shape(kind) and (
                is_whole or len(group) > min(map(_room, group)) or not _is_value(group[0])
            ):
                self._add_shape(group[0], bits).plan(group, bits)
        for kind, group in groups.items():
            if kind not in self.shapes:
                for value in group:
                    self._add_value(value, bits)

    def encode(self, value: Piece, bits: Bits | None, exact: bool = True) -> int:
        if entry := self.listed.get(value):
            if exact and entry[0] is not value and not _are_alike(entry[0], value):
                raise _confusion(entry[0], value)
            return entry[1]
        if (kind := type(value)) not in self.shapes:
            if not exact:
                kind, value = self._equivalent(value)
            elif bits is None:
                raise Unknown
            elif defines_equality(kind):
                self.add_case(Contents.of([value]), bits)
            elif _has_shape(kind) and len(self.listed) >= 2 * _room(value):
                self._add_shape(value, bits)
            else:
                return self._add_value(value, bits)
        shape, code = self.shapes[kind]
        return code | shape.encode(value, bits, exact)

    def encode_all(self, values: Sequence[Piece], bits: Bits) -> Iterable[int]:
        """Encode many values, a column of their items at a time, and each distinct item once."""
        kind, *others = set(map(type, values))
        if not others and kind in (int, str, bool) and len(distinct := set(values)) < len(values):
            return map({each: self.encode(each, bits) for each in distinct}.__getitem__, values)
        shape, code = self.shapes.get(kind, (None, 0))
        if isinstance(shape, Row) and not others and not self.listed and shape.is_table(values):
            keys: Iterable[int] = repeat(
                code | shape.encode_length(len(values[0]), bits), len(values)
            )
            for part, column in zip(shape.items, zip(*values, strict=True), strict=False):
                keys = list(map(or_, keys, part.encode_all(column, bits)))
            return keys
        if (
            isinstance(shape, Row)
            and not others
            and not self.listed
            and kind is Frozen
            and shape.items
        ):
            return map(code.__or__, shape.items[0].encode_all([one.form for one in values], bits))
        objects = dict(zip(map(id, values), values, strict=True))
        codes = {name: self.encode(each, bits) for name, each in objects.items()}
        return map(codes.__getitem__, map(id, values))

    def decode(self, key: int) -> Piece:
        case = self.cases[self._by_code[key & self._mask]]
        return case.decode(key) if type(case) in SHAPES else case

    def decode_all(self, keys: list[int]) -> list[Piece]:
        """A place at a time, which is several times as quick as a key at a time."""
        cases, by_code, mask = self.cases, self._by_code, self._mask
        if not self.shapes:
            return [cases[by_code[key & mask]] for key in keys]
        if len(cases) == 1 and isinstance(cases[0], Row):
            return cases[0].decode_all(keys)
        return list(map(self.decode, keys))

    def add_case(self, case: Any, bits: Bits | None) -> int:
        """Give a value or a shape the next code, and return that."""
        code = self.tag.encode(len(self.cases), bits)
        self._mask |= code
        self._by_code[code] = len(self.cases)
        self.cases.append(case)
        if type(case) in SHAPES:
            self.shapes[case.kind] = case, code
        else:
            self.listed[case] = case, code
        return code

    def _add_value(self, value: Piece, bits: Bits) -> int:
        for kind in self.shapes:
            if _may_equal(value, kind):
                raise _mixture(type(value), kind)
        if not _is_value(value):
            if not _has_shape(type(value)) or type(value) in self.shapes:
                raise _foreign(value)
            self._add_shape(value, bits)  # whose parts may yet have keys
            return self.encode(value, bits)
        if len(self.listed) >= MOST_LISTED:
            raise unfit(f"states hold too many values like {brief(value, 30)}. Use tuples.")
        return self.add_case(value, bits)

    def _add_shape(self, example: Piece, bits: Bits) -> Shape:
        kind = type(example)
        rivals = [type(value) for value in self.listed if _may_equal(value, kind)]
        rivals += [other for other in self.shapes if _base(other) is _base(kind)]
        for rival in set(rivals) - {kind}:
            raise _mixture(rival, kind)
        shape: Shape = Integer() if kind is int else Elements() if kind is frozenset else Row(kind)
        self.add_case(shape, bits)
        return shape

    def _equivalent(self, value: Piece) -> tuple[type, Any]:
        for kind in self.shapes:
            if _may_equal(value, kind):
                return kind, int(value) if kind is int else value
        raise Unknown


class Integer:
    """Any integer, as a sign and the digits of n, or of ~n if it is negative."""

    kind = int

    def __init__(self) -> None:
        self.sign, self.digits = Field(), Field()

    def plan(self, values: Sequence[int], bits: Bits) -> None:
        for extreme in min(values), max(values):
            self.encode(extreme, bits)

    def encode(self, value: int, bits: Bits | None, exact: bool = True) -> int:
        return self.sign.encode(value < 0, bits) | self.digits.encode(max(value, ~value), bits)

    def decode(self, key: int) -> int:
        return ~self.digits.decode(key) if self.sign.decode(key) else self.digits.decode(key)


class Row:
    """A tuple, a string or a frozen dataclass: a field for its length, and a part for each item."""

    def __init__(self, kind: Any) -> None:
        self.kind, self.length = kind, Field()
        self.sizes: dict[int, int] = {}  # the number in `length` for each, counting from 0
        self.items: list[Part] = []
        self.names = (
            None
            if issubclass(kind, tuple | str | bytes)
            else [f.name for f in dataclasses.fields(kind)]
        )

    def plan(self, values: Sequence[Piece], bits: Bits) -> None:
        rows = [self._items_of(value) for value in values]
        for size in sorted({len(row) for row in rows}):
            self.encode_length(size, bits)
        for place in range(max(self.sizes)):
            self.items.append(Part())
            self.items[place].plan([row[place] for row in rows if place < len(row)], bits)

    def encode(self, value: Piece, bits: Bits | None, exact: bool = True) -> int:
        row = self._items_of(value)
        key = self.encode_length(len(row), bits)
        while len(self.items) < len(row):
            self.items.append(Part())
        for part, item in zip(self.items, row, strict=False):
            if type(item) is not int and type(item) is not str:
                key |= part.encode(item, bits, exact)
            elif (code := part.quick.get(item)) is not None:
                key |= code
            else:
                key |= (code := part.encode(item, bits, exact))
                if exact and len(part.quick) < MOST_LISTED:
                    part.quick[item] = code
        return key

    def is_table(self, values: Sequence[Piece]) -> bool:
        """Return whether these are sequences with nothing else to them, all of a known length."""
        if self.names is not None or self.kind.__dictoffset__:
            return False
        size, *others = set(map(len, values))
        return not others and size in self.sizes

    def encode_length(self, size: int, bits: Bits | None) -> int:
        if size not in self.sizes and bits is None:
            raise Unknown
        number = self.sizes.setdefault(size, len(self.sizes))
        return number and self.length.encode(number, bits)

    def decode(self, key: int) -> Piece:
        size = list(self.sizes)[self.length.decode(key)]
        items = [part.decode(key) for part in self.items[:size]]
        if self.names is None:
            return real_row(self.kind, items)
        return real_record(self.kind, dict(zip(self.names, items, strict=True)))

    def decode_all(self, keys: list[int]) -> list[Piece]:
        if len(self.sizes) != 1 or not self.items:
            return list(map(self.decode, keys))
        rows = zip(*(part.decode_all(keys) for part in self.items), strict=True)
        if self.names is not None:
            return [real_record(self.kind, dict(zip(self.names, row, strict=True))) for row in rows]
        return list(rows) if self.kind is tuple else [real_row(self.kind, row) for row in rows]

    def _items_of(self, value: Piece) -> Sequence[Piece]:
        if self.names is None and not getattr(value, "__dict__", None):
            return value
        if self.names is None or (fields := fields_of(value)).keys() != set(self.names):
            raise unfit(
                f"a {self.kind.__name__} has attributes that are not fields. Make them properties."
            )
        return [fields[name] for name in self.names]


class Elements:
    """A frozenset: a bit for each thing that it may hold."""

    kind = frozenset

    def __init__(self) -> None:
        self.places: dict[Piece, tuple[Piece, int]] = {}  # each element, with its bit

    def plan(self, values: Sequence[frozenset[Piece]], bits: Bits) -> None:
        for value in values:
            self.encode(value, bits)

    def encode(self, value: Iterable[Piece], bits: Bits | None, exact: bool = True) -> int:
        key = 0
        for element in value:
            if (entry := self.places.get(element)) is None:
                if bits is None:
                    raise Unknown
                if not _is_value(element):
                    raise _foreign(element)
                entry = self.places[element] = element, bits.new()
            elif exact and entry[0] is not element and not _are_alike(entry[0], element):
                raise _confusion(entry[0], element)
            key |= 1 << entry[1]
        return key

    def decode(self, key: int) -> frozenset[Piece]:
        return frozenset([element for element, place in self.places.values() if (key >> place) & 1])


class Contents:
    """An object with its own `__eq__`: one part, for the form that all that equal it share."""

    def __init__(self, equality: Equality) -> None:
        self.equality, self.kind, self.part = equality, equality.example[0], Part()
        self.freezer = Freezer(None, thawed(equality.example))

    @staticmethod
    def of(samples: Sequence[Piece]) -> "Contents":
        try:
            return Contents(equality_of(samples, Freezer(None, samples[0])))
        except (Overlooked, RulesError) as error:
            raise _overlooked(type(samples[0]), error) from None

    def plan(self, values: Sequence[Piece], bits: Bits) -> None:
        self.part.plan(list(map(self._form, values)), bits, is_whole=True)

    def encode(self, value: Piece, bits: Bits | None, exact: bool = True) -> int:
        return self.part.encode(self._form(value), bits, exact)

    def decode(self, key: int) -> Piece:
        return thawed(self.part.decode(key))

    def _form(self, value: Piece) -> Piece:
        try:
            return self.equality.normal(self.freezer.taken_apart(value))
        except (Overlooked, RulesError) as error:
            raise _overlooked(self.kind, error) from None


SHAPES = Integer, Row, Elements, Contents


class Layout:
    """A `Codec` for ordinary states.

    >>> layout = Layout([("ab", 0), ("ba", 1)])
    >>> [layout.encode(state) for state in [("ab", 0), ("ba", 1), ("ba", None)]]
    [0, 3, 5]
    >>> layout.decode(5), layout.find(("ab", True)), layout.find(("ab", 2))
    (('ba', None), 2, None)
    """

    def __init__(self, samples: Sequence[State]) -> None:
        self.bits, self.root = Bits(), Part()
        self.root.plan(samples, self.bits, is_whole=True)

    @property
    def words(self) -> int:
        return self.bits.words

    def encode(self, state: State) -> int:
        return self.root.encode(state, self.bits)

    def encode_all(self, states: Sequence[State]) -> list[int]:
        return list(self.root.encode_all(states, self.bits)) if states else []

    def find(self, state: State) -> int | None:
        try:
            return self.root.encode(state, None, exact=False)
        except (Unknown, TypeError, CompileError):  # TypeError: it is unhashable
            return None

    def decode(self, key: int) -> State:
        return self.root.decode(key)

    def decode_all(self, keys: list[int]) -> list[State]:
        return self.root.decode_all(keys)


class NaturalLayout(Layout):
    """Natural numbers that are their own keys, as in packed rules. Other states are left out.

    >>> NaturalLayout([2, 9]).encode_all([300, -1, "a", 5])
    [300, 5]
    """

    def __init__(self, samples: Sequence[State]) -> None:
        super().__init__([])
        self.root.add_case(Integer(), self.bits)
        self.encode_all(samples)

    def encode_all(self, states: Sequence[State]) -> list[int]:
        return super().encode_all(
            [n for n in states if type(n) is int and 0 <= n < 2 ** (WORD - 1)]
        )


def unfit(problem: str) -> CompileError:
    """Return the error for states that no layout can hold."""
    error = CompileError(f"The rules do not compile: {problem}")
    vars(error)["_unfit"] = problem  # a private subclass would show its name to users
    return error


def why_unfit(error: CompileError) -> str | None:
    """Return the problem that `unfit` made this error from, if it did."""
    return vars(error).get("_unfit")


def _foreign(value: Piece) -> CompileError:
    shown = steady_text(value, lambda part: brief(part, 80))
    return unfit(
        f"a state holds {shown}, whose class {type(value).__name__} has an equality of its own. "
        "Use tuples, frozensets and frozen dataclasses, with every field compared."
    )


def _overlooked(kind: type, error: Exception) -> CompileError:
    return unfit(
        f"the class {kind.__name__} has an __eq__ of its own, and {error}. Remove __eq__ and "
        "__hash__, so that states are compared by their contents."
    )


def _mixture(a: type, b: type) -> CompileError:
    return unfit(
        f"states hold both {a.__name__} and {b.__name__} in one place, which may be equal. "
        "Use one of them."
    )


def _confusion(a: Piece, b: Piece) -> CompileError:
    return unfit(
        f"states hold both {brief(a, 40)} and {brief(b, 40)} in one place, which are equal but "
        "can be told apart. Use one of them."
    )


def _are_alike(a: Piece, b: Piece) -> bool:
    kind = type(a)
    return kind is type(b) and (kind is int or kind is str or spelling(a) == spelling(b))


def _has_shape(kind: Any) -> bool:
    """Return whether instances are equal just if their parts are."""
    if issubclass(kind, tuple):
        return (
            kind.__eq__ is tuple.__eq__ and kind.__hash__ is not None and not issubclass(kind, Enum)
        )
    if is_frozen_dataclass(kind):
        return is_generated(inherited(kind, "__eq__")) and all(
            f.compare for f in dataclasses.fields(kind)
        )
    return kind in (int, str, bytes, frozenset)


def _is_value(value: Piece) -> bool:
    """Return whether a value can stand for all that are equal to it, or is equal only to itself."""
    kind = type(value)
    if kind.__eq__ is object.__eq__ or isinstance(value, type | Enum | bytes | range | str | None):
        return True
    if isinstance(value, Number):
        return bool(value == value)
    if not _has_shape(kind):
        return False
    return all(map(_is_value, fields_of(value).values() if is_frozen_dataclass(kind) else value))


def _room(value: Piece) -> int:
    """Return how many such values are better listed than taken apart."""
    if isinstance(value, int | str | bytes):
        return MOST_LISTED if isinstance(value, str) and len(value) == 1 else FEW
    if isinstance(value, frozenset):
        return 0
    items = value if isinstance(value, tuple) else list(fields_of(value).values())
    longest = 2 if type(value) is tuple else 3
    is_flat = not any(_has_shape(type(item)) and not isinstance(item, int | str) for item in items)
    return FEW_PAIRS if is_flat and 2 <= len(items) <= longest else 0


def _base(kind: type) -> type:
    return tuple if issubclass(kind, tuple) else kind


def _may_equal(value: Piece, kind: type) -> bool:
    if kind is int:
        is_number: bool = isinstance(value, Number)
        return is_number and value.imag == 0 == value.real % 1
    if defines_equality(kind):
        return isinstance(value, kind)
    return isinstance(value, _base(kind)) and (type(value) is kind or not is_frozen_dataclass(kind))
