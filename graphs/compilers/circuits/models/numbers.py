"""Arithmetic on integers that have too many values for a table."""

import operator
from functools import partial

from ..logic.gates import FALSE, Gates
from ..logic.trace import Trace, Value
from ..values import words
from ..values.cases import ALL_TRIED, lift, narrowed, plain, row_of, variety
from ..values.comparisons import INTEGERS, truth, wants_words
from ..values.kinds import Word, boolean, is_plain, kind_of
from ..values.merging import as_word

LOGIC = {"and": Gates.both, "or": Gates.either, "xor": Gates.differ}
COSTLY = "mul", "floordiv", "mod", "divmod", "lshift"  # in gates
WIDEST = 4096  # bits in a word
TOO_LONG = "this integer grows too long. Reduce it as you go."


def arithmetic(trace: Trace, name: str, a: Value, b: Value) -> Value:
    """Return `a + b` and so on, for two numbers."""
    gates = trace.gates
    if name in LOGIC and kind_of(a) is kind_of(b) is bool:
        return boolean(LOGIC[name](gates, truth(trace, a), truth(trace, b)))
    are_integers = kind_of(a) in INTEGERS and kind_of(b) in INTEGERS
    if are_integers and name in ("pow", "lshift"):  # a case that no state takes could be vast
        trace.decline(truth(trace, lift(trace, operator.gt, b, WIDEST)), TOO_LONG)
        b = lift(trace, min, b, WIDEST)
    suits_a_table = name in ("truediv", "pow", "matmul") or (
        name in COSTLY and variety(a, b) <= ALL_TRIED
    )
    if not are_integers or suits_a_table or not wants_words(a, b):
        return lift(trace, divmod if name == "divmod" else getattr(operator, f"__{name}__"), a, b)
    x, y = as_word(gates, a), as_word(gates, b)
    if max(len(x.bits), len(y.bits)) > WIDEST:
        trace.refuse(TOO_LONG)
    match name:
        case "add":
            result = words.add(gates, x, y)
        case "sub":
            result = words.subtract(gates, x, y)
        case "mul":
            result = words.multiply(gates, x, y)
        case "lshift" | "rshift":
            result = _shifted(trace, x, b, 1 if name == "lshift" else -1)
        case "floordiv" | "mod":
            quotient, remainder = _divided(trace, x, y)
            result = remainder if name == "mod" else quotient
        case "divmod":
            return row_of(trace, tuple, [*map(words.settled, _divided(trace, x, y))])
        case _:
            result = words.bitwise(partial(LOGIC[name], gates), x, y)
    return words.settled(result)


def unary(name: str, trace: Trace, value: Value) -> Value:
    """Return `-value` and so on, for the name of a method of int."""
    if is_plain(value):
        return lift(trace, lambda number: getattr(number, name)(), value)
    gates, word = trace.gates, as_word(trace.gates, value)
    match name:
        case "__neg__":
            word = words.subtract(gates, words.constant(0), word)
        case "__invert__":
            word = words.invert(word)
        case "__abs__":
            word = words.absolute(gates, word)
        case "bit_count":
            word = words.bit_count(gates, word)
        case "bit_length":
            word = words.bit_length(gates, word)
    return words.settled(word)


def _shifted(trace: Trace, word: Word, count: Value, direction: int) -> Word:
    gates, cases = trace.gates, narrowed(trace, plain(trace, count))
    trace.throw(gates.any([guard for guard, places in cases if places < 0]), ValueError)
    shifts = [(g, words.shifted(word, direction * n)) for g, n in cases if n >= 0]
    return words.selected(gates, shifts) if shifts else trace.refuse()


def _divided(trace: Trace, a: Word, b: Word) -> tuple[Word, Word]:
    gates = trace.gates
    if b.low == b.high > 0 and b.low.bit_count() == 1:
        places = b.low.bit_length() - 1
        return words.shifted(a, -places), words.word(a.bit, 0, b.low - 1)
    trace.throw(words.equal(gates, b, words.constant(0)), ZeroDivisionError)
    if b.bits[-1] != FALSE:
        trace.decline(b.bits[-1], "dividing by a negative number is not compiled. Negate both.")
    return words.divide(gates, a, b)
