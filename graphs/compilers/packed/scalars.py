"""Arithmetic that gives Python's answer, or NumPy's on its own scalars, or declines the state.

An answer's type is found by trying the operation on ones. The work is then done in 64 bits,
and the state is declined unless that type holds the operands and the answer exactly.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import library
from .emitter import Emitter, Flag
from .kinds import FLOAT, INT, LARGEST, SMALLEST, Number, Value, Word, integer, is_literal

Operation: TypeAlias = Callable[..., Any]

OVERFLOW = "an integer outgrows 64 bits. Keep every step between −2⁶³ and 2⁶³."
WIDE_SHIFT = "a shift is by less than 0 or more than 63. Test the count first."
NARROW = "a number does not fit its NumPy type. Convert a table's items with int() or float()."
INEXACT = "an integer beyond 2⁵³ is used as a float. Keep to smaller ones."
NOT_A_NUMBER = "a float is NaN or infinite. Test for that first."

COMPARISONS: dict[Operation, tuple[str, str]] = {  # of integers, and of floats
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "one"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}
ARITHMETIC: dict[Operation, str] = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
BITWISE: dict[Operation, str] = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}


def binary(out: Emitter, operation: Operation, left: Value, right: Value) -> Value | None:
    """Apply an operator to two numbers, or return None if that is not compiled."""
    kind = _answer_kind(out, operation, left, right)
    if operation in COMPARISONS:
        return out.boolean(_compare(out, operation, left, right), kind)
    if kind.is_float:
        return _float_binary(out, operation, kind, left, right)
    for operand in left, right:
        if operand.kind != kind:
            _fit(out, operand.word, kind)
    return _fit(out, _integer_binary(out, operation, left.word, right.word), kind)


def unary(out: Emitter, operation: Operation, number: Value) -> Value:
    """Apply +, -, ~ or abs."""
    kind, word = _answer_kind(out, operation, number), number.word
    if operation is operator.pos:
        return Value(kind, (word,))
    if kind.is_float:
        on_sign_bit = ("and", LARGEST) if operation is abs else ("xor", SMALLEST)
        return Value(kind, (out.compute(on_sign_bit[0], word, on_sign_bit[1]),))
    if operation is operator.invert:
        least, most = _limits(kind)
        all_ones = -1 if least < 0 or most == LARGEST else most
        return _fit(out, out.compute("xor", word, all_ones), kind)
    negated = checked(out, "sub", "0", word)
    if operation is abs:
        return _fit(out, out.select(out.compute("icmp slt", word, 0), negated, word), kind)
    return _fit(out, negated, kind)


def convert(out: Emitter, number: Value, kind: Number) -> Value:
    """Return `kind.type(number)`."""
    if kind.is_bool:
        if _is_float(number):
            return out.boolean(out.get(f"fcmp une double {as_double(out, number)}, 0.0"), kind)
        return out.boolean(out.compute("icmp ne", number.word, 0), kind)
    if kind.is_float:
        return from_double(out, as_double(out, number), kind)
    if not _is_float(number):
        return _fit(out, number.word, kind)
    double = as_double(out, number)
    out.require(out.get(f"fcmp olt double {double}, {float(2**63):f}"), NOT_A_NUMBER)
    out.require(out.get(f"fcmp oge double {double}, {float(SMALLEST):f}"), NOT_A_NUMBER)
    return _fit(out, out.get(f"fptosi double {double} to i64"), kind)


def count_bits(out: Emitter, method: Operation, number: Value) -> Value:
    """Apply `int.bit_count` or `int.bit_length`, which look at the absolute value."""
    size = out.get(f"call i64 @llvm.abs.i64(i64 {number.word}, i1 false)")
    if method is int.bit_count:
        return integer(out.get(f"call i64 @llvm.ctpop.i64(i64 {size})"))
    zeros = out.get(f"call i64 @llvm.ctlz.i64(i64 {size}, i1 false)")
    return integer(out.compute("sub", 64, zeros))


def checked(out: Emitter, instruction: str, left: Word, right: Word) -> Word:
    """Add, subtract or multiply, and decline on overflow."""
    function = f"@llvm.s{instruction}.with.overflow.i64"
    pair = out.get(f"call {{i64, i1}} {function}(i64 {left}, i64 {right})")
    overflowed = out.get(f"extractvalue {{i64, i1}} {pair}, 1")
    out.require(out.get(f"xor i1 {overflowed}, true"), OVERFLOW)
    return out.get(f"extractvalue {{i64, i1}} {pair}, 0")


def as_double(out: Emitter, number: Value, kind: Number = FLOAT) -> str:
    """Return a number as a double, and decline unless a float of this kind holds it exactly."""
    if _is_float(number):
        double = out.get(f"bitcast i64 {number.word} to double")
    else:
        from_least = out.compute("add", number.word, 2**53)
        out.require(out.compute("icmp ule", from_least, 2**54), INEXACT)
        double = out.get(f"sitofp i64 {number.word} to double")
    _fit_float(out, double, kind)
    return double


def from_double(out: Emitter, double: str, kind: Number = FLOAT) -> Value:
    _fit_float(out, double, kind)
    return Value(kind, (out.get(f"bitcast double {double} to i64"),))


def _is_float(number: Value) -> bool:
    return isinstance(number.kind, Number) and number.kind.is_float


def _answer_kind(out: Emitter, operation: Operation, *numbers: Value) -> Number:
    ones = [number.kind.type(1) for number in numbers]  # type: ignore[union-attr]
    try:
        return Number(type(operation(*ones)))
    except (TypeError, FloatingPointError):
        raise out.dead_end() from None


def _limits(kind: Number) -> tuple[int, int]:
    if kind.is_bool:
        return 0, 1
    limits = np.iinfo(np.int64 if kind == INT else kind.type)
    return limits.min, min(limits.max, LARGEST)


def _fit(out: Emitter, word: Word, kind: Number) -> Value:
    if kind != INT:
        least, most = _limits(kind)
        if least > SMALLEST:
            out.require(
                out.compute("icmp ule", out.compute("sub", word, least), most - least), NARROW
            )
    return Value(kind, (word,))


def _fit_float(out: Emitter, double: str, kind: Number) -> None:
    if kind.type is np.float32:
        rounded = out.get(f"fpext float {out.get(f'fptrunc double {double} to float')} to double")
        out.require(out.get(f"fcmp oeq double {double}, {rounded}"), NARROW)


def _compare(out: Emitter, operation: Operation, left: Value, right: Value) -> Flag:
    of_integers, of_floats = COMPARISONS[operation]
    if not (_is_float(left) or _is_float(right)):
        return out.compute(f"icmp {of_integers}", left.word, right.word)
    kind = _answer_kind(out, operator.add, left, right)
    doubles = f"double {as_double(out, left, kind)}, {as_double(out, right, kind)}"
    # In a tuple or a list, a NaN equals itself if it is the same object, which we cannot tell.
    out.require(out.get(f"fcmp ord {doubles}"), NOT_A_NUMBER)
    return out.get(f"fcmp {of_floats} {doubles}")


def _float_binary(
    out: Emitter, operation: Operation, kind: Number, left: Value, right: Value
) -> Value | None:
    if operation is not operator.truediv and operation not in ARITHMETIC:
        return None
    first, second = as_double(out, left, kind), as_double(out, right, kind)
    if operation is operator.truediv:
        out.require(out.get(f"fcmp une double {second}, 0.0"))
    answer = out.get(f"f{ARITHMETIC.get(operation, 'div')} double {first}, {second}")
    return from_double(out, answer, kind)


def _integer_binary(out: Emitter, operation: Operation, left: Word, right: Word) -> Word:
    if operation in BITWISE:
        return out.compute(BITWISE[operation], left, right)
    if operation in ARITHMETIC:
        return checked(out, ARITHMETIC[operation], left, right)
    if operation is operator.pow:
        return out.call(library.power, integer(left), integer(right)).word
    if operation in (operator.floordiv, operator.mod):
        quotient, remainder = _divide(out, left, right)
        return remainder if operation is operator.mod else quotient
    if not (is_literal(right) and 0 <= int(right) < 64):
        out.require(out.compute("icmp ult", right, 64), WIDE_SHIFT)
    if operation is operator.rshift:
        return out.compute("ashr", left, right)
    shifted = out.compute("shl", left, right)
    out.require(out.compute("icmp eq", out.compute("ashr", shifted, right), left), OVERFLOW)
    return shifted


def _divide(out: Emitter, left: Word, right: Word) -> tuple[Word, Word]:
    """Return the quotient and the remainder, rounding down where the processor rounds to 0."""
    if is_literal(right) and int(right) > 0 and int(right).bit_count() == 1:
        mask = int(right) - 1
        return out.compute("ashr", left, mask.bit_length()), out.compute("and", left, mask)
    out.require(out.compute("icmp ne", right, 0))
    usual = out.compute("icmp ne", left, SMALLEST), out.compute("icmp ne", right, -1)
    out.require(out.get("or i1 {}, {}".format(*usual)), OVERFLOW)
    quotient, remainder = out.compute("sdiv", left, right), out.compute("srem", left, right)
    signs_differ = out.compute("icmp slt", out.compute("xor", remainder, right), 0)
    rounded_up = out.get(f"and i1 {signs_differ}, {out.compute('icmp ne', remainder, 0)}")
    return (
        out.select(rounded_up, out.compute("sub", quotient, 1), quotient),
        out.select(rounded_up, out.compute("add", remainder, right), remainder),
    )
