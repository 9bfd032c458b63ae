"""Strings that depend on the state, a character at a time, and the lazy text of f-strings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..gates import FALSE, TRUE, Bit
from ..trace import GONE, Trace, Value
from ..values import rows, streams, words
from ..values.cases import ALL_TRIED, lift, narrowed, only, variety
from ..values.cells import Cell
from ..values.classes import SETS, is_generated, written
from ..values.comparisons import equal, truth
from ..values.kinds import (
    Choice,
    Members,
    Record,
    Seq,
    Slot,
    Symbolic,
    Text,
    Word,
    boolean,
    fields_of,
    is_plain,
    kind_of,
)
from . import recipes

OF_EVERY_CHARACTER = "isalpha", "isdigit", "isspace", "isalnum", "isdecimal", "isnumeric"
FORMATTERS = "__format__", "__str__", "__repr__"


def concatenated(trace: Trace, parts: list[Value]) -> Value:
    if all(map(is_plain, parts)) and _is_one_table(parts):
        return lift(trace, lambda *row: "".join(row), *parts)

    def spell(trace: Trace) -> Value:
        return _text(trace, [slot for part in parts for slot in rows.row(trace, part).slots])

    return Text(spell)


def formatted(
    function: Callable[..., str], trace: Trace, *arguments: Value, **keywords: Value
) -> Value:
    """Return `str(value)` or the like. It is put off if it cannot fail, as it is seldom read."""
    values = [*arguments, *keywords.values()] or [""]

    def spell(trace: Trace) -> Value:
        if values[1:] in ([], [""]) and type(values[0]) is Word and variety(values[0]) > ALL_TRIED:
            return _digits(trace, values[0], 10)
        if any(map(holds_a_set, values)):
            trace.refuse("the text of a set depends on its order. Sort it first.")
        return lift(trace, partial(with_keywords, function, list(keywords)), *values)

    if function in (str, repr, format) and values[1:] in ([], [""]):
        if function is not repr and kind_of(values[0]) is str:
            return values[0]
        for name in FORMATTERS[(format, str, repr).index(function) :]:
            method = written(kind_of(values[0]) or object, name)
            if method and name != "__repr__":
                return trace.call(method, *values[:1], *[""] * (name == "__format__"))
        if _is_printable(values[0]) and not (is_plain(values[0]) and not holds_a_set(values[0])):
            return Text(spell if not _holds_a_cell(values[0]) else lambda trace: trace.refuse())
    elif variety(*values) > ALL_TRIED and all(map(_is_printable, values)):
        return _put_off(trace, function, spell, arguments, keywords)
    return spell(trace)


def _digits(trace: Trace, word: Word, base: int, prefix: str = "") -> Value:
    """Spell an integer that has too many values for a table."""
    gates, rest, slots = trace.gates, words.absolute(trace.gates, word), list[Slot]()
    while rest.high or not slots:
        there = gates.any(rest.bits) if slots else TRUE
        if base == 2:
            rest, digit = words.shifted(rest, -1), words.from_bit(rest.bits[0])
        else:
            rest, digit = words.divide(gates, rest, words.constant(base))
        slots.append((there, lift(trace, str, words.settled(digit))))
    return _text(trace, [(word.bits[-1], "-"), *((TRUE, x) for x in prefix), *reversed(slots)])


def _binary(trace: Trace, number: Value) -> Value:
    return _digits(trace, number, 2, "0b") if type(number) is Word else lift(trace, bin, number)


def occurrences(trace: Trace, text: Value, part: Value) -> list[Bit]:
    """Return, for each place in a text, whether a part begins there."""
    gates, whole = trace.gates, rows.dense(trace, rows.row(trace, text)).slots
    wanted = rows.dense(trace, rows.row(trace, only(trace, str, part))).slots
    whole = whole + [(FALSE, "")] * len(wanted)
    return [
        gates.all(
            gates.either(needed ^ 1, gates.both(there, equal(trace, x, y)))
            for (there, x), (needed, y) in zip(whole[start:], wanted, strict=False)
        )
        for start in range(len(whole) - len(wanted) + 1)
    ]


def _put_off(
    trace: Trace,
    function: Callable[..., str],
    spell: Callable[[Trace], Value],
    arguments: tuple[Value, ...],
    keywords: dict[str, Value],
) -> Value:
    """Whether a template fails goes by the classes of integers and strings, not their values."""
    examples = {int: -1, str: "", bool: True}  # -1 fails as a character, which would go by value
    values = [*arguments, *keywords.values()]
    template = values[function is format]
    if type(template) is not str or any(mark in template for mark in ("[", ":{", "*")):
        return spell(trace)
    if not all(kind_of(each) in examples for each in values if isinstance(each, Symbolic)):
        return spell(trace)
    try:
        known = [examples[each.kind] if isinstance(each, Symbolic) else each for each in values]
        with_keywords(function, list(keywords), *known)
    except Exception:
        return spell(trace)
    return Text(spell)


def with_keywords(function: Callable[..., Any], names: list[str], *values: Any) -> Any:
    count = len(values) - len(names)
    return function(*values[:count], **dict(zip(names, values[count:], strict=True)))


def parts_of(value: Value) -> list[Value]:
    match value:
        case Choice():
            return [] if value.kind in (int, str) and value.plain else list(value.values)
        case Seq():
            return [item for _, item in value.slots]
        case Members():
            loose = [key for _, key in value.loose]
            return [*value.present, *loose, *value.values.values(), *value.loose_values]
        case Record():
            return list(value.fields.values())
        case tuple() | list() | set() | frozenset():
            return list(value)
    return list(fields_of(value).values()) if hasattr(value, "__dataclass_fields__") else []


def _is_printable(value: Value) -> bool:
    """Return whether making text of a value runs none of the user's code, so cannot fail."""
    kind = kind_of(value)
    if type(value) is Cell:
        return all(map(_is_printable, (held for held in value.versions())))
    methods = [written(kind, name) for name in FORMATTERS] if kind else []
    is_stock = all(
        not m or is_generated(getattr(m, "__wrapped__", m)) or m.__module__ == "collections"
        for m in methods
    )
    return is_stock and all(map(_is_printable, parts_of(value)))


def holds_a_set(value: Value) -> bool:
    return kind_of(value) in SETS or any(map(holds_a_set, parts_of(value)))


def _holds_a_cell(value: Value) -> bool:
    return type(value) is Cell or any(map(_holds_a_cell, parts_of(value)))


def _is_one_table(values: list[Value]) -> bool:
    return len({value.guards for value in values if type(value) is Choice}) <= 1


def _text(trace: Trace, slots: list[Slot]) -> Value:
    return rows.built(trace, str, slots)


def _join(trace: Trace, separator: Value, iterable: Value) -> Value:
    gates, between = trace.gates, rows.row(trace, separator).slots
    parts = [
        (guard, part)
        for guard, item in streams.gathered(trace, iterable).slots
        if (part := trace.under(guard, only, trace, str, item)) is not GONE
    ]

    def spell(trace: Trace) -> Value:
        slots: list[Slot] = []
        begun = FALSE
        for guard, part in parts:
            slots += [(gates.all([begun, guard, there]), each) for there, each in between]
            if (letters := trace.under(guard, rows.row, trace, part)) is not GONE:
                slots += [(gates.both(guard, there), each) for there, each in letters.slots]
            begun = gates.either(begun, guard)
        return _text(trace, slots)

    return Text(spell) if any(type(part) is Text for _, part in parts) else spell(trace)


def _mapped(function: Callable[..., str], trace: Trace, text: Value, *arguments: Value) -> Value:
    """Apply a method that treats each character by itself."""
    slots: list[Slot] = []
    for guard, letter in rows.row(trace, text).slots:
        if function is str.lower:  # but for a capital sigma, which goes by its neighbours
            trace.decline(trace.gates.both(guard, equal(trace, letter, "Σ")))
        if (image := trace.under(guard, lift, trace, function, letter, *arguments)) is not GONE:
            slots += [
                (trace.gates.both(guard, g), each) for g, each in rows.row(trace, image).slots
            ]
    return _text(trace, slots)


def _swap_case(trace: Trace, text: Value) -> Value:
    trace.decline(trace.gates.any(occurrences(trace, text, "Σ")))
    return _mapped(str.swapcase, trace, text)


def _of_every(function: Callable[[str], bool], trace: Trace, text: Value) -> Value:
    gates, slots = trace.gates, rows.row(trace, text).slots
    fails = [gates.both(g, truth(trace, lift(trace, function, each)) ^ 1) for g, each in slots]
    return boolean(gates.both(truth(trace, text), gates.any(fails) ^ 1))


def _is_letter(trace: Trace, value: Value) -> bool:
    return is_plain(value) and all(
        type(x) is str and len(x) == 1 for _, x in narrowed(trace, value)
    )


def _count(trace: Trace, text: Value, part: Value) -> Value:
    if not _is_letter(trace, part):
        return trace.call(recipes.count_text, text, part)
    slots = rows.row(trace, text).slots
    return words.count(trace.gates, [trace.gates.both(g, equal(trace, x, part)) for g, x in slots])


def _replace(trace: Trace, text: Value, old: Value, new: Value, count: Value = -1) -> Value:
    if _is_letter(trace, old) and is_plain(new) and type(count) is int and count < 0:
        return _mapped(str.replace, trace, text, old, new)
    return trace.call(recipes.replace, text, old, new, count)


MODELS: dict[Any, Callable[..., Value]] = {
    str.join: _join,
    bin: _binary,
    **{function: partial(formatted, function) for function in (str, repr, format, str.format)},
}
# These are for texts that are too many to tabulate.
LONG: dict[Any, Callable[..., Value]] = {
    str.count: _count,
    str.replace: _replace,
    str.swapcase: _swap_case,
    **{method: partial(_mapped, method) for method in (str.upper, str.lower, str.translate)},
    **{getattr(str, name): partial(_of_every, getattr(str, name)) for name in OF_EVERY_CHARACTER},
}
